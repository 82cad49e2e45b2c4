/*
 * Whether models can be compared by their evidence. Models keep no rows, so "the same rows" means
 * the same sample size and the same counts of every variable.
 */
#include "model/evidence/evidence.h"

#include "math/special.h"
#include "model/nodes/scale.h"
#include "model/kinds/logistic.h"
#include "model/kinds/sequence.h"

static bool
is_modelled(const Model *model, int var)
{
	return !model->schema->vars[var]->hidden && model_explains(model, var);
}

static bool
close_to(double a, double b, double scale)
{
	return fabs(a - b) <= 1e-8 * fmax(scale, fmax(fabs(a), fabs(b)));
}

/* A bag has no margin of its own, so its counts are summed. NULL if there are none. */
const double *
model_margin(const Model *model, int var)
{
	const Variable *variable = model->schema->vars[var];
	double *margin;

	if (!kind_is_bag(variable->kind) || model->kind->form == FORM_AVERAGE)
		return variable->margin;
	margin = new_array(double, margin_width(variable));
	for (int i = 0; i < model->n_nodes; i++)
	{
		const Family *family = model->nodes[i]->family;

		for (int config = 0;
			 family->var == var && family->counts != NULL && config < family->n_configs; config++)
			family_merge_block(family, margin, family_block(family, config), 1);
	}
	return margin;
}

/* States that only one of the two declares must be unused. */
static bool
same_margin(const Variable *a, const double *x, const Variable *b, const double *y)
{
	int first = kind_is_bag(a->kind);
	double size = sum_of(x, kind_is_number(a->kind) ? 1 : margin_width(a));

	if (kind_is_number(a->kind))
		return close_to(x[0], y[0], 0) && close_to(x[1], y[1], sqrt(column_variance(a))) &&
			   (a->kind != VAR_GAUSSIAN || close_to(x[2], y[2], 1e-12 * x[0] * x[1] * x[1]));
	for (int s = 0; s < a->n_states; s++)
	{
		int other = variable_find(b, span_of(a->states[s]));

		CHECK_FOR_INTERRUPTS();
		if (!close_to(x[first + s], other >= 0 ? y[first + other] : 0, 1e-3 * size))
			return false;
	}
	return close_to(size, sum_of(y, margin_width(b)), 0);
}

static void
require_same_data(const Model *a, const char *name_a, const Model *b, const char *name_b)
{
	if (!close_to(totals_size(&a->totals), totals_size(&b->totals), 0) ||
		!close_to(model_observations(a), model_observations(b), 0))
		bad_argument(
			errmsg("models \"%s\" and \"%s\" were fitted to different rows", clipped(name_a),
				   clipped(name_b)),
			errdetail("Their sample sizes are %s and %s.", number_text(model_observations(a)),
					  number_text(model_observations(b))),
			errhint(
				"Fit both to the same rows. Classifiers skip rows without a target, and regressions rows with gaps."));
	for (int v = 0; v < a->schema->n; v++)
	{
		const Variable *var = a->schema->vars[v];
		int same = schema_find(b->schema, var->name);
		const double *x;
		const double *y;

		if (!is_modelled(a, v))
			continue;
		if (same < 0 || !is_modelled(b, same) || b->schema->vars[same]->kind != var->kind ||
			model_has_steps(a) != model_has_steps(b))
			bad_argument(
				errmsg("models \"%s\" and \"%s\" are of different variables", clipped(name_a),
					   clipped(name_b)),
				errdetail("\"%s\" is not explained by both, or not as the same kind of variable.",
						  var->name),
				errhint(
					"Evidence compares models of the same data. To leave a column unconnected, keep it in the structure with no parents."));
		x = model_margin(a, v);
		y = model_margin(b, same);
		if (x != NULL && y != NULL && !same_margin(var, x, b->schema->vars[same], y))
			bad_argument(
				errmsg("models \"%s\" and \"%s\" were fitted to different data", clipped(name_a),
					   clipped(name_b)),
				errdetail("Their counts of \"%s\" differ.", var->name),
				errhint(
					"Fit both to the same rows, with the same weights, \"bins\" and \"missing\"."));
	}
}

/* Models of sequences name their variables by their shape, so only the steps are compared. */
static void
require_same_steps(const Model *a, const char *name_a, const Model *b, const char *name_b)
{
	Model views[] = {*a, *b};

	for (int i = 0; i < 2; i++)
	{
		const Variable *steps = step_variable(&views[i]);
		Variable *like;

		views[i].schema = schema_create();
		like = schema_add(views[i].schema, "step", steps->kind);
		*like = *steps;
		like->name = "step";
	}
	require_same_data(&views[0], name_a, &views[1], name_b);
}

/* Under a sample design, a logistic model's evidence is discounted by its target's design effect.
 */
static void
require_same_discount(const Model *a, const char *name_a, const Model *b, const char *name_b)
{
	if (a->kind == &logistic_kind && b->kind == &logistic_kind &&
		!close_to(logistic_target_effect(a->own), logistic_target_effect(b->own), 0))
		bad_argument(
			errmsg("models \"%s\" and \"%s\" were fitted under different sample designs",
				   clipped(name_a), clipped(name_b)),
			errhint(
				"Give both the same design options, and the target's states in the same order."));
}

void
require_comparable(Model *const *models, const char *const *names, int n)
{
	for (int i = 0; i < n; i++)
		if (models[i]->kind == &classifier_kind)
			unsupported(errmsg("model \"%s\" is a classifier, which has no evidence to compare or "
							   "average by",
							   clipped(names[i])),
						errhint("Compare log losses from bayes.cross_validate, or from "
								"bayes.evaluate on held-out rows."));
	for (int i = 0; i < n; i++)
	{
		if (models[i]->totals.rows == 0)
			bad_argument(
				errmsg("model \"%s\" was not learnt from rows, so it has no evidence",
					   clipped(names[i])),
				errhint("Sum bayes.log_likelihood over the rows, and compare the figures."));
		if (model_has_steps(models[0]) && model_has_steps(models[i]))
			require_same_steps(models[0], names[0], models[i], names[i]);
		else
		{
			require_same_data(models[0], names[0], models[i], names[i]);
			require_same_data(models[i], names[i], models[0], names[0]);
			require_same_discount(models[0], names[0], models[i], names[i]);
		}
	}
}

double *
comparable_evidence(Model *const *models, const char *const *names, int n, const Json *options)
{
	double *logs = new_array(double, n);
	const char *first = NULL;
	bool warned = false;

	require_comparable(models, names, n);
	for (int i = 0; i < n; i++)
	{
		LogEvidence evidence = model_evidence(models[i], options);

		if (isnan(evidence.log))
			bad_argument(errmsg("model \"%s\" has no evidence", clipped(names[i])),
						 errhint("Learn it again, or leave it out."));
		logs[i] = evidence.log;
		first = i == 0 ? evidence.method : first;
		if (!warned &&
			(strcmp(evidence.method, first) != 0 || strstr(evidence.method, "available") != NULL))
		{
			warned = true;
			ereport(
				WARNING, errcode(ERRCODE_WARNING),
				strcmp(evidence.method, first) != 0
					? errmsg(
						  "the figures come from different approximations: \"%s\" for \"%s\", but \"%s\" for \"%s\"",
						  first, clipped(names[0]), evidence.method, clipped(names[i]))
					: errmsg(
						  "the evidence of \"%s\" is only estimated, because its parents have gaps",
						  clipped(names[i])),
				errhint(
					"Small differences mean little. Fit every structure with bayes.em and the same option \"evidence\"."));
		}
	}
	return logs;
}
