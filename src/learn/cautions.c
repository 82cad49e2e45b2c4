/*
 * Warnings of a model that will mislead, although it is what was asked for.
 */
#include "learn/cautions.h"

#include "base/culprits.h"
#include "learn/refit.h"
#include "math/moments.h"
#include "math/special.h"

/* In fewer rows, a class may share one value by chance. */
#define FEWEST_CLASS_ROWS 5
/* A class's variance has collapsed below this share of the widest class's. */
#define COLLAPSED_SHARE 1e-6

/* Smoothing copes with a small model on few rows, so both the number and the ratio must be large.
 */
#define MANY_PARAMETERS 500
#define TABLE_PARAMETERS_PER_ROW 1.5
#define MODEL_PARAMETERS_PER_ROW 20

/* The weight of the rows that know the variable, if they all give one value; otherwise 0. */
static double
weight_of_only_value(const Variable *var)
{
	if (var->hidden)
		return 0;
	if (var->kind == VAR_CATEGORICAL)
		return var->n_states == 1 && var->order != ORDER_DECLARED ? var->margin[0] : 0;
	return var->kind == VAR_GAUSSIAN && var->margin[2] == 0 ? var->margin[0] : 0;
}

static void
warn_of_one_class(const Counts *counts, Notices *notices)
{
	const Variable *target = counts->target >= 0 ? counts->schema->vars[counts->target] : NULL;

	if (target != NULL && target->kind == VAR_CATEGORICAL && weight_of_only_value(target) > 0 &&
		notice_is_new(notices, "one class", ""))
		ereport(
			WARNING, errcode(ERRCODE_WARNING),
			errmsg("the target \"%s\" has only one state, \"%s\", so it is always predicted",
				   target->name, clipped(target->states[0])),
			errhint("If a blank means \"no\", list the target in option \"missing_as_state\"."));
}

static void
warn_of_one_state(const Counts *counts, bool is_part, Notices *notices)
{
	Culprits boxes = {0};
	Culprits constants = {0};
	bool has_number = false;

	for (int v = 0; v < counts->schema->n; v++)
	{
		const Variable *var = counts->schema->vars[v];
		double answered = v != counts->target ? weight_of_only_value(var) : 0;

		if (answered > 0 && answered < totals_size(&counts->totals) * (1 - 1e-9))
		{
			culprits_add(&boxes, var->name);
			has_number |= var->kind == VAR_GAUSSIAN;
		}
		else if (answered > 0 && !is_part)
			culprits_add(&constants, var->name);
	}
	if (culprits_are_new(&boxes, notices, "tick box"))
		ereport(WARNING, errcode(ERRCODE_WARNING),
				errmsg("%s %s only one state and gaps, and so %s the model nothing",
					   culprits_text(&boxes), culprits_word(&boxes, "has", "have"),
					   culprits_word(&boxes, "tells", "tell")),
				errhint("If a blank means \"not ticked\", set option \"missing_as_state\": %s%s.",
						culprits_json(&boxes),
						has_number ? ", and list the numbers in \"categorical\" too" : ""));
	if (culprits_are_new(&constants, notices, "constant"))
		ereport(
			NOTICE,
			errmsg("%s %s the same value in every row", culprits_text(&constants),
				   culprits_word(&constants, "has", "have")),
			errhint("Check the source, or set option \"exclude\": %s.", culprits_json(&constants)));
}

/* A configuration of the categorical parents in which a varying number is constant, or -1. */
static int
collapsed_config(const Family *family, const Variable *var)
{
	int squares = moments_product(family->dimension, 0, 0);
	double widest = 0;

	for (int config = 0; config < family->n_configs; config++)
		if (family_weight(family, config) > 0)
			widest =
				fmax(widest, family_block(family, config)[squares] / family_weight(family, config));
	for (int config = 0; config < family->n_configs && var->margin[2] > 0; config++)
	{
		const double *block = family_block(family, config);
		double rows = family->base != NULL ? fmin(family->base[config], block[0]) : block[0];

		if (rows >= FEWEST_CLASS_ROWS && block[squares] / block[0] <= COLLAPSED_SHARE * widest)
			return config;
	}
	return -1;
}

/* Hidden classes have no counts until they are fitted, so the EM driver watches those itself. */
static void
warn_of_collapse(const Counts *counts, const Model *model, Notices *notices)
{
	const Schema *schema = counts->schema;
	Culprits collapsed = {0};
	const char *example = NULL;

	for (int v = 0; v < schema->n; v++)
	{
		const Family *family = counts->families[v];
		int own = schema_find(model->schema, schema->vars[v]->name);
		int states[MAX_PARENTS];
		int config;

		if (family->kind != VAR_GAUSSIAN || family->n_given == 0 || own < 0 ||
			model->nodes[own]->pooled > 0 || model->nodes[own]->variance > 0)
			continue;
		config = collapsed_config(family, schema->vars[v]);
		if (config < 0 || !culprits_add(&collapsed, schema->vars[v]->name))
			continue;
		family_states(family, config, states);
		example = psprintf("\"%s\" is %g", schema->vars[v]->name, family_block(family, config)[1]);
		for (int p = 0; p < family->n_given; p++)
			example = psprintf("%s %s \"%s\" is \"%s\"", example, p == 0 ? "wherever" : "and",
							   schema->vars[family->given[p]]->name,
							   clipped(schema->vars[family->given[p]]->states[states[p]]));
	}
	if (culprits_are_new(&collapsed, notices, "class variance"))
		ereport(WARNING, errcode(ERRCODE_WARNING),
				errmsg("%s %s no variance within a class, and so can override every other column",
					   culprits_text(&collapsed), culprits_word(&collapsed, "has", "have")),
				errdetail("Column %s.", example),
				errhint("Give such a column \"bins\", or use bayes.classifier."));
}

/* A bag of words is left out, since it is meant to have more parameters than rows. */
static void
warn_of_parameters(const Model *model, Notices *notices)
{
	double rows = totals_size(&model->totals);
	double total = 0;
	double largest = 0;
	const Variable *blamed = NULL;

	for (int i = 0; i < model->n_nodes; i++)
	{
		const ModelNode *node = model->nodes[i];
		const Variable *var = node_variable(model, node);

		if (kind_is_bag(var->kind) || variable_is_empty(var) || node->fixed || node->tied_to >= 0)
			continue;
		total += node_parameters(node);
		if (node_parameters(node) > largest)
		{
			largest = node_parameters(node);
			blamed = var;
		}
	}

	/* The nodes of a regression are only margins, and its parameters are all fitted together. */
	if (model->kind->form != FORM_NETWORK)
		total = largest = model_parameters(model);
	if (blamed != NULL &&
		(largest > fmax(MANY_PARAMETERS, TABLE_PARAMETERS_PER_ROW * rows) ||
		 total > fmax(MANY_PARAMETERS, MODEL_PARAMETERS_PER_ROW * rows)) &&
		notice_is_new(notices, "parameters", ""))
		ereport(
			WARNING, errcode(ERRCODE_WARNING),
			errmsg("the model has %.0f parameters for %.0f rows, and column \"%s\" has the most",
				   total, rows, blamed->name),
			errhint("Give columns with many states \"bins\", or list them in option "
					"\"exclude\"; or use bayes.classifier."));
}

Model *
fit_with_cautions(const Learner *learner, const Counts *counts, const Json *options, bool is_part,
				  Notices *notices)
{
	/*
	 * The classifier gives a gap an effect, bins its numbers and shrinks what it cannot support.
	 * Raking estimates nothing, and its starting weights may well be equal.
	 */
	bool is_robust = learner == &classifier_learner || learner == &rake_learner;
	Model *model;

	/* Counts are kept to be merged with others. */
	is_part |= learner->fit == NULL;
	if (counts->totals.rows >= FEWEST_ROWS_JUDGED)
	{
		if (!is_part)
			warn_of_one_class(counts, notices);
		if (!is_robust)
			warn_of_one_state(counts, is_part, notices);
	}
	if (learner->fit == NULL)
		return NULL;
	model = learner->fit(counts, options, notices);
	warn_of_refit(model, options, notices);
	if (is_robust || model->kind->form == FORM_SEQUENCES || model->kind->form == FORM_AVERAGE)
		return model;
	warn_of_collapse(counts, model, notices);
	warn_of_parameters(model, notices);
	return model;
}
