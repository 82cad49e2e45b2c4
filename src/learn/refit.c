/*
 * Comparing how a model read its rows with how its "init" did.
 */
#include "learn/refit.h"

#include "base/culprits.h"
#include "data/schema/naming.h"
#include "lib/stringinfo.h"

typedef enum Rule
{
	RULE_KIND,
	RULE_BINS,
	RULE_MISSING,
	RULE_MISSING_AS_STATE,
	RULE_NORMALIZE,
	N_RULES
} Rule;

static const char *const rule_names[N_RULES] = {"The kind", "Option \"bins\"", "Option \"missing\"",
												"Option \"missing_as_state\"",
												"Option \"normalize\""};

static int
length_of(const Json *array)
{
	return array != NULL && array->kind == JSON_ARRAY ? array->n : 0;
}

/* Quantiles move with the rows, so only their number must agree. */
static bool
same_bins(const Variable *var, const Json *cuts, const Json *asked)
{
	bool same = length_of(cuts) == var->n_cuts;

	for (int i = 0; same && i < var->n_cuts && length_of(asked) > 0; i++)
		same = fabs(cuts->items[i]->number - var->cuts[i]) <= 1e-12 * fabs(var->cuts[i]);
	return same;
}

static bool
same_missing(const Variable *var, const Json *codes)
{
	bool same = length_of(codes) == var->n_missing;

	for (int i = 0; same && i < var->n_missing; i++)
		same = json_lists(codes, var->missing[i]);
	return same;
}

static void
compare_rules(const Variable *var, const Json *node, const Naming *naming, Culprits *differing)
{
	const Json *meta = json_get(node, "meta");
	const Json *asked = var->n_cuts > 0 ? naming_match(naming, "bins", var->name).value : NULL;

	if (!same_bins(var, json_get(meta, "cuts"), asked))
		culprits_add(&differing[RULE_BINS], var->name);
	else if (!option_is(node, "kind", kind_names[var->kind]))
		culprits_add(&differing[RULE_KIND], var->name);
	if (!same_missing(var, json_get(meta, "missing")))
		culprits_add(&differing[RULE_MISSING], var->name);
	if (option_bool(meta, "missing_as_state", false) != var->missing_as_state)
		culprits_add(&differing[RULE_MISSING_AS_STATE], var->name);
	if (option_bool(meta, "normalize", false) != var->normalize)
		culprits_add(&differing[RULE_NORMALIZE], var->name);
}

static void
compare_weights(const Model *model, const Json *meta, StringInfo detail)
{
	static const char *const given[N_WEIGHTINGS] = {"no weights", "option \"weight\"",
													"option \"sampling_weight\""};
	int before = WEIGHTING_NONE;

	for (int w = 0; w < N_WEIGHTINGS; w++)
		if (option_is(meta, "weighting", weighting_names[w]))
			before = w;
	if (json_get(meta, "rows") != NULL && before != (int) model->totals.weighting)
		appendStringInfo(detail, " That model had %s, and this one has %s.", given[before],
						 given[model->totals.weighting]);
}

void
warn_of_refit(const Model *model, const Json *options, Notices *notices)
{
	const Json *init = json_get(options, "init");
	const Json *nodes = json_get(init, "format") != NULL ? json_get(init, "nodes") : init;
	Culprits differing[N_RULES] = {{0}};
	StringInfo detail = makeStringInfo();
	Naming *naming = naming_create(options);

	naming_settle(naming, &model->schema->names);
	for (int i = 0; i < length_of(nodes); i++)
	{
		const Json *node = nodes->items[i];
		int var = schema_find(model->schema, option_text(node, "name", NULL));

		/* A table without counts was written by hand or imported, and has read no rows. */
		if (var >= 0 && !model->schema->vars[var]->hidden &&
			length_of(json_get(node, "counts")) > 0)
			compare_rules(model->schema->vars[var], node, naming, differing);
	}
	for (int rule = 0; rule < N_RULES; rule++)
		if (differing[rule].n > 0)
			appendStringInfo(detail, " %s differs for %s.", rule_names[rule],
							 culprits_text(&differing[rule]));
	compare_weights(model, json_get(init, "meta"), detail);
	if (detail->len > 0 && notice_is_new(notices, "refit", ""))
		ereport(WARNING, errcode(ERRCODE_WARNING),
				errmsg("this fit reads its rows differently from the model in option \"init\""),
				errdetail("%s", detail->data + 1),
				errhint("Repeat that model's options: \"init\" carries over only its tables."));
}
