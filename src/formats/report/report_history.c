/*
 * The report reads no table, so the registry's record reaches it as an option. That may have been
 * written by hand, and so any part of it may be missing or of another type.
 */
#include "formats/report/report_history.h"

#include "formats/report/charts.h"

#define LISTED_RUNS 10
#define DRAWN_COLUMNS 4

/* A smaller distance is of no practical interest, however many rows show it. */
#define NOTABLE_DISTANCE 0.05

/* A fall in the share of rows that answer, beyond chance, that is worth a finding. */
#define NOTABLE_LOSS 0.1

typedef struct Metric
{
	const char *name;
	const char *title;
} Metric;

static const Metric metrics[] = {{"log_loss", "Log loss (lower is better)"},
								 {"brier", "Brier score (lower is better)"},
								 {"rmse", "Root mean squared error (lower is better)"},
								 {"accuracy", "Accuracy (higher is better)"},
								 {"auc", "AUC (higher is better)"},
								 {"log_likelihood", "Log likelihood of a row (higher is better)"}};

static const char *
text_in(const Json *object, const char *key)
{
	const Json *value = json_get(object, key);

	return value != NULL && value->kind == JSON_STRING ? value->text : "";
}

static bool
has_text(const Json *object, const char *key, const char *text)
{
	return strcmp(text_in(object, key), text) == 0;
}

static void
judge_runs(const Report *report, const Json *history, const Json *runs)
{
	const char *verdict = "<strong>The model is up to date.</strong>";
	double live = number_in(history, "live_version");
	int rejected = 0;
	int failed = 0;
	int all = 0;

	for (int i = 0; i < runs->n; i++)
	{
		rejected += has_text(runs->items[i], "outcome", "rejected");
		failed += has_text(runs->items[i], "outcome", "failed");
		all += json_get(runs->items[i], "by_hand") == NULL;
	}
	if (has_text(history, "status", "failing"))
		verdict = "<strong>The latest retraining failed.</strong>";
	else if (has_text(history, "status", "rejected"))
		verdict = "<strong>The latest retraining was rejected.</strong>";
	else if (!has_text(history, "status", "ok"))
		verdict = "<strong>The model is overdue for retraining.</strong>";
	report_finding(
		report, "%s%s%s", verdict,
		isnan(live) ? "" : psprintf(" Version %s is live.", html_count(live)),
		all < 2
			? ""
			: psprintf(" Of the last %d runs, %d went live, %d %s rejected and %d failed.", all,
					   all - rejected - failed, rejected, rejected == 1 ? "was" : "were", failed));
}

/* Runs or versions are evenly spaced, and the ends of the axis are their times. */
static Axis
axis_of(const Json *events, const char *title)
{
	return (Axis){title, .ends = {text_in(events->items[0], "time"),
								  text_in(events->items[events->n - 1], "time")}};
}

static double *
places_of(const Json *events)
{
	double *places = new_array(double, events->n);

	for (int i = 0; i < events->n; i++)
		places[i] = i;
	return places;
}

/* The runs that were scored as the latest was, since other metrics have other units. */
static void
put_scores(const Report *report, const Json *runs)
{
	Json *scored = json_new_array();
	const Metric *metric = NULL;
	double *scores = new_array(double, runs->n);
	double *live = new_array(double, runs->n);
	Series series[2];
	bool has_live = false;

	for (int i = 0; i < runs->n; i++)
		for (size_t m = 0; m < lengthof(metrics); m++)
			if (has_text(runs->items[i], "metric", metrics[m].name))
				metric = &metrics[m];
	for (int i = 0; metric != NULL && i < runs->n; i++)
		if (has_text(runs->items[i], "metric", metric->name))
		{
			scores[scored->n] = number_in(runs->items[i], "score");
			live[scored->n] = number_in(runs->items[i], "live_score");
			has_live = has_live || !isnan(live[scored->n]);
			json_append(scored, runs->items[i]);
		}
	if (metric == NULL || scored->n < 2)
		return;
	series[0] = (Series){"The new version", scored->n, places_of(scored), scores, .dots = true};
	series[1] = (Series){"The version that was live", scored->n, series[0].x, live, .dots = true};
	html_heading(report->out, report->level + 1, "Score on held-out rows");
	chart_lines(report->out, series, 1 + has_live, axis_of(scored, "Runs"), (Axis){metric->title});
}

/* A reason can quote the source's answers and counts, so a page that withholds any has none. */
static void
put_runs(const Report *report, const Json *runs)
{
	int shown = Min(runs->n, Min(LISTED_RUNS, report->most_rows));
	bool withholds = report->min_base > 0 || report->min_count > 0;
	StringInfo out = report->out;

	html_table(out, 2, HEADINGS("Started (UTC)", "Outcome", "Version", "Rows", "Score"));
	for (int i = runs->n - 1; i >= runs->n - shown; i--)
	{
		const Json *run = runs->items[i];
		const char *outcome = has_text(run, "outcome", "promoted")	 ? "Went live"
							  : has_text(run, "outcome", "rejected") ? "<strong>Rejected</strong>"
																	 : "<strong>Failed</strong>";

		appendStringInfoString(out, "<tr>");
		html_label_cell(out, text_in(run, "time"));
		appendStringInfo(out, "<td class=\"label\">%s</td>", outcome);
		html_number_cell(out, number_in(run, "version"));
		html_cell(out, html_count(number_in(run, "rows")), 0);
		html_number_cell(out, number_in(run, "score"));
		appendStringInfoString(out, "</tr>\n");
		if (!withholds && text_in(run, "reason")[0] != '\0')
			appendStringInfo(
				out, "<tr><td class=\"label\" colspan=\"5\"><small>Reason: %s</small></td></tr>\n",
				html_text(text_in(run, "reason")));
	}
	html_table_end(out);
	html_left_out(out, shown, runs->n, "runs, the earliest", "bayes.runs");
}

static const Json *
changes_of(const Json *version)
{
	const Json *changes = json_get(version, "changes");

	return changes != NULL && changes->kind == JSON_OBJECT ? changes : json_new_object();
}

static double
distance_of(const Json *version, const char *variable)
{
	return number_in(json_get(changes_of(version), variable), "distance");
}

static bool
has_drifted(const Json *change)
{
	return number_in(change, "distance") >
		   fmax(NOTABLE_DISTANCE, number_in(change, "distance_chance"));
}

static bool
has_emptied(const Json *change)
{
	return number_in(change, "answered_then") - number_in(change, "answered") >
		   NOTABLE_LOSS + number_in(change, "answered_chance");
}

/* Markup that names the first few columns that pass a test; NULL if none does. */
static const char *
name_columns(const Model *model, const Json *changes, const int *order, bool (*test)(const Json *))
{
	const char *names[DRAWN_COLUMNS + 1];
	int n = 0;

	for (int i = 0; i < changes->n; i++)
		if (test(changes->items[order[i]]) && n++ < DRAWN_COLUMNS)
			names[n - 1] = html_quoted(question_named(model, changes->keys[order[i]]));
	if (n > DRAWN_COLUMNS)
		names[DRAWN_COLUMNS] = psprintf("%d more", n - DRAWN_COLUMNS);
	return n > 0 ? html_list(names, Min(n, DRAWN_COLUMNS + 1), "and") : NULL;
}

static void
judge_drift(const Report *report, const Model *model, const Json *versions, const int *order)
{
	const Json *newest = versions->items[versions->n - 1];
	const char *drifted = name_columns(model, changes_of(newest), order, has_drifted);
	const char *emptied = name_columns(model, changes_of(newest), order, has_emptied);
	const char *span = psprintf("from version %s to version %s",
								html_count(number_in(versions->items[0], "version")),
								html_count(number_in(newest, "version")));

	if (drifted != NULL)
		report_finding(report, "<strong>The answers have shifted</strong> %s, in %s.", span,
					   drifted);
	else
		report_finding(report, "No question's answers have clearly shifted %s.", span);
	if (emptied != NULL)
		report_finding(report, "<strong>Far fewer rows now answer</strong> %s.", emptied);
}

/* The columns that the newest version finds furthest, those beyond chance first. */
static void
put_drift(const Report *report, const Model *model, const Json *versions)
{
	const Json *latest = changes_of(versions->items[versions->n - 1]);
	double *ranks = new_array(double, latest->n);
	Series series[DRAWN_COLUMNS];
	int shown = Min(latest->n, DRAWN_COLUMNS);
	const int *order;

	if (shown == 0)
		return;
	for (int i = 0; i < latest->n; i++)
		ranks[i] = number_in(latest->items[i], "distance") + has_drifted(latest->items[i]);
	order = largest_first(ranks, latest->n);
	judge_drift(report, model, versions, order);
	for (int s = 0; s < shown; s++)
	{
		const char *variable = latest->keys[order[s]];
		double *distances = new_array(double, versions->n);

		for (int v = 1; v < versions->n; v++)
			distances[v] = distance_of(versions->items[v], variable);
		series[s] = (Series){question_named(model, variable), versions->n, places_of(versions),
							 distances, .dots = true};
	}
	html_heading(report->out, report->level + 1, "Drift");
	html_note(
		report->out,
		psprintf("How far the answers that each version learnt from lie from those of version "
				 "%s, for the questions that have moved most. The distance is 0 if they agree, "
				 "and 1 if they have nothing in common.",
				 html_count(number_in(versions->items[0], "version"))));
	chart_lines(report->out, series, shown, axis_of(versions, "Versions"),
				(Axis){"Hellinger distance"});
}

void
report_history(const Report *report, const Model *model)
{
	const Json *history = json_get(report->options, "history");
	const Json *runs = items_in(history, "runs");
	const Json *versions = items_in(history, "versions");

	if (history == NULL)
	{
		if (model->totals.rows > 0 && model->kind != &profile_kind)
			report_offer(report, "a registered model's runs and drift",
						 "<code>bayes.history(name)</code> as the options");
		return;
	}
	if (text_in(history, "name")[0] == '\0' || text_in(history, "status")[0] == '\0')
		bad_argument(errmsg("option \"history\" is not the history of a model"),
					 errhint("Give the result of bayes.history(name) as the options."));
	judge_runs(report, history, runs);
	html_heading(report->out, report->level, "Over time");
	html_note(report->out, psprintf("The runs of the registered model %s, the latest first.",
									html_quoted(text_in(history, "name"))));
	put_runs(report, runs);
	put_scores(report, runs);
	if (versions->n > 1)
		put_drift(report, model, versions);
	else
		html_note(report->out, "Drift is shown once two versions are kept.");
}
