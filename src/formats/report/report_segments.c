/*
 * A report's segments.
 */
#include "formats/report/report_segments.h"

#include "formats/report/report_tables.h"

void
report_segments(const Report *report, const Model *model)
{
	report_profiles(report, model);
}
