/*
 * How a report looks on a screen, on a phone and on A4.
 */
#include "formats/report/style.h"

#include "formats/pictures/diagram.h"

/* clang-format off */
const char report_style[] =
	"body{font:15px/1.45 Helvetica,Arial,sans-serif;color:" TEXT_COLOR ";background:#fff;max-width:860px;"
	"margin:36px auto;padding:0 16px;overflow-wrap:break-word;"
	"-webkit-print-color-adjust:exact;print-color-adjust:exact}"
	"h1{font-size:28px;line-height:1.2;margin:0 0 6px}"
	"h2{font-size:20px;margin:36px 0 10px;padding-bottom:4px;border-bottom:1px solid " FAINT_COLOR "}"
	"h3{font-size:16px;margin:26px 0 6px}h4{margin:20px 0 4px}"
	"p{color:" EDGE_COLOR ";margin:6px 0}.omitted{color:#8a5a12;font-size:13px}"
	".caption{font-size:13px;margin:0}.narrow{max-width:480px}.narrow.grid .label{width:45%}"
	"q{quotes:'\\201C' '\\201D'}"

	/* Findings, and tiles of figures */
	".findings{background:#f3f6fa;border-left:4px solid #2f6bab;margin:20px 0;padding:14px 18px 8px}"
	".findings h2{margin:0;border:0}.findings ul{margin:0;padding-left:18px;font-size:16px}li{margin:7px 0}"
	"dl{display:grid;grid-template-columns:repeat(auto-fill,minmax(150px,1fr));gap:8px}"
	"dl div{background:#f3f6fa;border-radius:6px;padding:8px 12px}dd{margin:0;font-size:17px}"
	"dt,small{font-size:12px;font-weight:400;color:" EDGE_COLOR "}small{display:block;white-space:normal}"

	/* Tables */
	".wide,.network{overflow-x:auto;margin:8px 0}.network svg{max-width:100%;height:auto}"
	"table{border-collapse:collapse;font-variant-numeric:tabular-nums}"
	"th,td{padding:4px 8px;text-align:right;border-bottom:1px solid #e4e9ef}td{white-space:nowrap}"
	"thead th{font-size:13px;border-bottom:2px solid " FAINT_COLOR ";vertical-align:bottom}"
	"tbody th{font-weight:400}.label{text-align:left;white-space:normal;overflow-wrap:anywhere;min-width:70px}"
	".grid{width:100%;table-layout:fixed;margin:8px 0}.grid .label{width:27%}"
	".glance .label{width:40%}"
	".grid td,.grid thead th:not(.label){text-align:center;white-space:normal;padding:4px 2px}"
	".grid small{font-size:11px}.grid .base>*{font-size:12px;color:" EDGE_COLOR "}"
	"sup{font-size:10px;font-weight:700;line-height:1;vertical-align:2px;margin-left:2px}"

	/* Charts */
	".bars{width:100%;table-layout:fixed;margin:8px 0}.bars .label{width:42%}.figure{width:120px}"
	".track div{position:relative;height:16px}.track span{position:absolute;top:0;height:16px}"
	".up{background:#6f9dcd}.down{background:#e2a071}.faint{background:" FAINT_COLOR "}"
	".track .zero{top:-4px;height:24px;border-left:1px solid #8795a5}"
	".track .range{top:7px;height:2px;background:" TEXT_COLOR "}"
	".chart{display:grid;grid-template-columns:auto minmax(0,1fr);gap:8px;max-width:640px;"
	"margin:12px 4px 12px 0;font-size:12px;color:" EDGE_COLOR "}.chart svg{overflow:visible}"
	"polyline{fill:none;stroke-width:2;vector-effect:non-scaling-stroke}"
	".legend{grid-column:span 2;display:flex;flex-wrap:wrap;gap:0 14px}"
	".x,.y{display:flex;justify-content:space-between}.x{grid-column:2;gap:8px}"
	".y{flex-direction:column;text-align:right;margin:-8px 0}"

	/*
	 * On a phone a row's label takes a line of its own, which leaves the whole width to the figures.
	 * A wide picture scrolls, since it could not be read if it shrank to fit.
	 */
	"@media screen and (max-width:600px){body{margin:20px auto;padding:0 12px}h1{font-size:23px}"
	".findings{padding:10px 12px 6px}.findings ul{font-size:15px}.wide{font-size:13px}.wide td,.wide th{padding:4px}"
	".network svg{max-width:1000px;zoom:.7}"
	".grid,.bars,.grid>*,.bars>*{display:block}.grid tr,.bars tr{display:flex;flex-wrap:wrap}"
	".grid tr>*,.track{flex:1 1 0;min-width:0}.grid td{font-size:14px}.grid thead th{font-size:11px}"
	".grid small{font-size:10px}.grid thead tr>*{display:flex;flex-direction:column;justify-content:end}"
	".grid tr>.label,.bars .label{flex:0 0 100%;border:0;padding:6px 0 0;font-size:14px}"
	".narrow tr>.label{flex:0 0 40%;padding:4px 0;border-bottom:1px solid #e4e9ef}.track{padding-left:0}.figure{width:84px}}"

	"@page{size:A4;margin:16mm 14mm}"
	"@media print{body{font-size:13px;margin:0;padding:0;max-width:none}.findings ul{font-size:14px}"
	"h2,h3,h4,h2+p,h3+p{break-after:avoid}tr,figure,dl,.grid{break-inside:avoid}"
	".wide,.network{overflow:visible}.network svg{max-height:230mm}}";
/* clang-format on */
