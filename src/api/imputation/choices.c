/*
 * A learner can refuse a column that it cannot use. Here every column must come back, so those that
 * are no questions pass through, and a notice names each kind of gap that stays.
 */
#include "api/imputation/choices.h"

#include "api/inspect/codebook.h"
#include "data/schema/selection.h"
#include "lib/stringinfo.h"

#define MOST_SKIPS_SHOWN 10

/* A warning needs this many gaps out of reach, this share of them, and this many times chance. */
#define FEWEST_BEYOND 10
#define LEAST_SHARE_BEYOND 0.2
#define TIMES_CHANCE 5

typedef struct Choices
{
	const Selection *given;
	Json *options;
	double rows;

	/* Columns for the notices. */
	Json *passed;
	Json *boxes;
	Json *coded;
} Choices;

static void
list_in(Json *options, const char *option, const char *name)
{
	const Json *before = json_get(options, option);
	Json *list = json_new_array();

	for (int i = 0; before != NULL && i < before->n; i++)
		json_append(list, before->items[i]);
	json_append(list, json_string(name));
	json_set(options, option, list);
}

static const Finding *
finding_with(const Entry *entry, Remedy remedy)
{
	for (int i = 0; i < list_length(entry->findings); i++)
		if (((const Finding *) list_nth(entry->findings, i))->remedy == remedy)
			return list_nth(entry->findings, i);
	return NULL;
}

/* A number does no harm as a predictor, whatever it is; but nobody should get another's identifier.
 */
static bool
passes_through(const Entry *entry, double rows)
{
	const Finding *finding = finding_with(entry, REMEDY_EXCLUDE);
	const Tally *tally = entry->tally;

	if (tally->is_key || tally->type.is_array || tally->type.form == CELL_TSVECTOR ||
		tally->answered == 0 || (tally->type.form == CELL_OTHER && !cell_is_time(&tally->type)))
		return true;
	if (finding == NULL || strcmp(finding->name, "constant") == 0)
		return false;
	if (!tally_is_number(tally) || strcmp(finding->name, "many_states") == 0)
		return true;
	return strcmp(finding->name, "identifier") == 0 && (double) tally->answered < rows;
}

static void
choose_reading(Choices *choices, const Entry *entry)
{
	const Naming *naming = choices->given->naming;
	const Tally *tally = entry->tally;
	const char *name = tally->name;
	bool keeps_gaps = naming_match(naming, "missing_as_state", name).rank > 0;
	bool has_kind = selection_names_kind(choices->given, name);
	bool is_named = has_kind || naming_match(naming, "columns", name).rank == RANK_EXACT;

	if (!is_named && passes_through(entry, choices->rows))
	{
		list_in(choices->options, "exclude", name);
		if ((double) tally->answered < choices->rows)
			json_append(choices->passed, json_string(name));
		return;
	}

	/* If the code of an empty box is declared missing, every donor has ticked it. */
	if (!is_named && !keeps_gaps &&
		(entry->is_ticked_or_blank ||
		 (entry->is_checkbox && json_get(choices->options, "missing") != NULL)))
	{
		list_in(choices->options, "missing_as_state", name);
		json_append(choices->boxes, json_string(name));
	}
	if (!has_kind && entry->is_measured && (keeps_gaps || tally_is_text(tally)))
		list_in(choices->options, "continuous", name);
	else if (!has_kind && finding_with(entry, REMEDY_CATEGORICAL) != NULL)
		list_in(choices->options, "categorical", name);
	if (finding_with(entry, REMEDY_NORMALIZE) != NULL &&
		json_get(choices->options, "normalize") == NULL)
		json_add(choices->options, "normalize", json_bool(true));
	if (finding_with(entry, REMEDY_MISSING) != NULL &&
		json_get(choices->options, "missing") == NULL)
		json_append(choices->coded, json_string(name));
}

static void
notice_choices(const Choices *choices)
{
	if (choices->passed->n > 0)
		ereport(NOTICE, errmsg("gaps in %s are left as they are", listed(choices->passed)),
				errhint("Identifiers, free text, times, arrays and empty columns are not imputed; "
						"see bayes.codebook. To impute one, list it in option \"categorical\" or "
						"\"continuous\"."));
	if (choices->boxes->n > 0)
		ereport(
			NOTICE,
			errmsg("blanks in %s are left as they are, as boxes that were not ticked",
				   listed(choices->boxes)),
			errhint("To fill a column with its only answer, list it in option \"categorical\"."));
	if (choices->coded->n > 0)
		ereport(NOTICE,
				errmsg("what may be codes for no answer in %s count as answers",
					   listed(choices->coded)),
				errhint("To impute them, list them in option \"missing\", as bayes.suggest does."));
}

Json *
options_for_source(Oid source, const Json *options)
{
	const Codebook *codebook = source_codebook(source, json_new_object());
	Selection *given = selection_create(options, IMPUTATION_READING);
	Choices choices = {.given = given,
					   .options = json_copy(options),
					   .rows = (double) codebook->census->rows,
					   .passed = json_new_array(),
					   .boxes = json_new_array(),
					   .coded = json_new_array()};
	Dictionary names;

	dictionary_init(&names, CurrentMemoryContext);
	for (int c = 0; c < codebook->n; c++)
		dictionary_add(&names, span_of(codebook->entries[c].tally->name));
	selection_start(given, &names);
	selection_require_columns(given, &names);
	for (int c = 0; c < codebook->n; c++)
		if (selection_wants(given, names.words[c]))
			choose_reading(&choices, &codebook->entries[c]);
	notice_choices(&choices);
	return choices.options;
}

static void
describe_skip(StringInfo text, const Survey *survey, const SurveyItem *item)
{
	appendStringInfo(text, "%s\"%s\" is skipped where", text->len > 0 ? "\n" : "", item->var->name);
	for (int i = 0; i < list_length(item->filters); i++)
	{
		const Filter *filter = list_nth(item->filters, i);
		const SurveyItem *asked = &survey->items[filter->item];
		Json *labels = json_new_array();

		for (int level = 0; level < asked->n_levels; level++)
			if (filter->stops[level])
				json_append(labels, json_string(asked->labels[level]));
		appendStringInfo(text, "%s \"%s\" is %s", i > 0 ? ", or where" : "", asked->var->name,
						 listed(labels));
	}
	appendStringInfoChar(text, '.');
}

void
notice_skips(const Survey *survey)
{
	StringInfoData text;
	int n = 0;

	initStringInfo(&text);
	for (const SurveyItem *item = survey->items; item < survey->items + survey->n_items; item++)
		if (item->filters != NIL && n++ < MOST_SKIPS_SHOWN)
			describe_skip(&text, survey, item);
	if (n > 0)
		ereport(NOTICE,
				errmsg_plural("%d question stays blank where it was not asked",
							  "%d questions stay blank where they were not asked", n, n),
				errdetail("%s", text.data),
				errhint("To impute those gaps too, set option \"keep_skips\" to false."));
}

/* Whether the row may have been asked, for all that its own answers show. */
static bool
may_be_asked(const Survey *survey, const SurveyItem *item, int row)
{
	for (int i = 0; i < list_length(item->filters); i++)
	{
		const Filter *filter = list_nth(item->filters, i);
		const SurveyItem *earlier = &survey->items[filter->item];

		if (earlier->answered[row] && filter->stops[earlier->levels[row]])
			return false;
	}
	return true;
}

/* The share of a target's gaps in which a number is beyond every donor's; 0 if that is harmless. */
static double
share_beyond(const Survey *survey, const SurveyItem *target, const SurveyItem *by)
{
	double low = INFINITY, high = -INFINITY, donors = 0, gaps = 0, beyond = 0;

	CHECK_FOR_INTERRUPTS();
	for (int r = 0; r < survey->n_rows; r++)
		if (target->answered[r] && by->answered[r])
		{
			low = Min(low, by->numbers[r]);
			high = Max(high, by->numbers[r]);
			donors++;
		}
	for (int r = 0; r < survey->n_rows; r++)
		if (!target->answered[r] && may_be_asked(survey, target, r))
		{
			gaps++;
			beyond += by->answered[r] && (by->numbers[r] < low || by->numbers[r] > high);
		}
	if (beyond < FEWEST_BEYOND ||
		beyond < gaps * fmax(LEAST_SHARE_BEYOND, TIMES_CHANCE * 2 / (donors + 1)))
		return 0;
	return beyond / gaps;
}

void
notice_reach(const Survey *survey)
{
	for (int t = 0; t < survey->n_targets; t++)
	{
		const SurveyItem *target = &survey->items[survey->targets[t]];

		for (int p = 0; p < target->n_predictors; p++)
		{
			const SurveyItem *by = &survey->items[target->predictors[p].item];
			double share;

			if (target->predictors[p].level != PREDICTOR_NUMBER || by->var == NULL)
				continue;
			share = share_beyond(survey, target, by);
			if (share == 0)
				continue;
			ereport(WARNING, errcode(ERRCODE_WARNING),
					errmsg("in %.0f%% of the gaps in \"%s\", \"%s\" is beyond that of every row "
						   "that answers",
						   100 * share, target->var->name, by->var->name),
					errdetail("Those gaps take the nearest answers, which understates any trend."),
					errhint("If those rows were not asked, list \"%s\" in option "
							"\"missing_as_state\".",
							target->var->name));
			break;
		}
	}
}
