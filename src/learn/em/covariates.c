/*
 * Covariates of class membership: choosing them, and what a fit with them adds to a plain one.
 */
#include "learn/em/covariates.h"

#include "base/culprits.h"
#include "data/schema/naming.h"
#include "learn/em/class_logit.h"
#include "learn/em/information.h"
#include "math/special.h"
#include "math/vector.h"

const OptionSpec covariates_option[] = {{"covariates", OPTION_NAMES, "[\"age\", \"region\"]"},
										{NULL}};

void
covariates_check_options(const Json *options)
{
	const char *method = option_text(options, "method", "em");

	if (naming_count(options, "covariates") == 0)
		return;
	if (strcmp(method, "em") != 0 && strcmp(method, "gradient") != 0)
		unsupported(errmsg("method \"%s\" cannot fit covariates", method),
					errhint("Use \"method\": \"em\" or \"gradient\"."));
	if (json_get(options, "evidence") != NULL && !option_is(options, "evidence", "bic"))
		unsupported(errmsg("with covariates, option \"evidence\" can only be \"bic\""),
					errhint("The other estimates need a proper prior on every parameter."));
	if (option_bool(options, "equal_weights", false))
		bad_argument(errmsg("options \"covariates\" and \"equal_weights\" cannot both be given"),
					 errhint("Covariates set the probability of each class. Leave out one."));
}

bool
covariate_add(Model *model, int v, const Counts *counts, const Json *options)
{
	const Variable *var = model->schema->vars[v];
	Naming *naming = naming_create(options);
	ModelNode *node;

	naming_settle(naming, &model->schema->names);
	if (naming_match(naming, "covariates", var->name).rank == 0)
		return false;
	if (counts->shards != NULL)
		unsupported(errmsg("covariates cannot be fitted on shards"),
					errdetail("Each step needs the covariates of single rows."),
					errhint("Learn the model from the rows in one place."));
	if (var->kind != VAR_CATEGORICAL && var->kind != VAR_GAUSSIAN)
		fail(ERRCODE_DATATYPE_MISMATCH,
			 errmsg("the covariate \"%s\" is neither categorical nor a plain number", var->name),
			 errhint("List it in option \"continuous\", or give each of its items a column."));
	if (variable_is_empty(var) || sum_of(var->margin, Max(var->n_states, 1)) == 0)
		bad_data(errmsg("the covariate \"%s\" has no known value", var->name),
				 errhint("Remove it from option \"covariates\"."));
	node = model_add(model, family_shape(model->schema, v, NULL, 0));
	node->covariate = node->fixed = true;
	return true;
}

static void
turn(EmTask *task)
{
	ClassLogit *logit = ((NetworkEm *) task)->step->logit;

	class_logit_settle(logit);
	class_logit_swap(logit);
}

static void
logit_parameters(const Model *model, double *estimates)
{
	set_equal(estimates, model->membership->parameters, model->membership->size);
}

static void
score_shares(EmTask *task, const Value *row, double *scores)
{
	const ClassLogit *logit = ((NetworkEm *) task)->step->logit;
	const Model *model = logit->model;
	bool answered = false;

	for (int v = 0; v < model->target; v++)
		answered |=
			!model->nodes[v]->covariate && value_is_known(row[v], model->schema->vars[v]->kind);
	if (!answered)
		return;
	membership_logs(logit->membership, row, scores);
	for (int c = 0; c < logit->membership->k; c++)
		scores[c] = (exp(scores[c]) - logit->table->params[c]) / logit->patterns->total;
}

/*
 * The classes' shares are means over the rows' covariates, which another sample would draw anew.
 * This is the covariance that comes from that alone, in a simple sample.
 */
static double *
covariance_of_mix(const ClassLogit *logit)
{
	int64 k = logit->membership->k;
	double *matrix = new_array(double, k *k);
	double *apart = new_array(double, k);

	for (int pattern = 0; pattern < logit->patterns->n; pattern++)
	{
		CHECK_FOR_INTERRUPTS();
		pattern_shares(logit->patterns, pattern, apart);
		for (int c = 0; c < k; c++)
			apart[c] = (apart[c] - logit->table->params[c]) / logit->patterns->total;
		for (int c = 0; c < k; c++)
			add_scaled(matrix + c * k, apart, logit->patterns->weights[pattern] * apart[c], k);
	}
	return matrix;
}

static const double *
record_logit(EmTask *task, Information *information)
{
	const EStep *step = ((NetworkEm *) task)->step;
	Membership *membership = step->logit->membership;
	int64 size = membership->size;
	const Spread *spread = information_spread(information, logit_parameters, size);

	membership->covariance = new_array(double, size *size);
	for (int64 a = 0; a < size; a++)
		for (int64 b = 0; b < size; b++)
		{
			double cell = spread_covariance(spread, a, b);

			CHECK_FOR_INTERRUPTS();
			membership->covariance[a * size + b] = isfinite(cell) ? cell : -(a == b);
		}
	return step->counts->totals.design != NULL ? information_of_shares(information)
											   : covariance_of_mix(step->logit);
}

static void
notice_gaps(const Model *model, Notices *notices)
{
	const Slots *slots = model->membership->slots;
	Culprits gapped = {0};

	for (const Input *input = slots->inputs; input < slots->inputs + slots->n_inputs; input++)
		if (model->membership->bases[input->first + input_gap(input)] > 0)
			culprits_add(&gapped, model->schema->vars[input->var]->name);
	if (culprits_are_new(&gapped, notices, "covariate gaps"))
		ereport(NOTICE,
				errmsg("%s in option \"covariates\" %s gaps", culprits_text(&gapped),
					   culprits_word(&gapped, "has", "have")),
				errdetail("Those rows are kept, and a gap has an effect of its own on the class."),
				errhint("To leave them out, add a WHERE clause."));
}

void
covariates_begin(NetworkEm *em, Notices *notices)
{
	Model *model = em->task.model;
	EStep *step = em->step;
	bool any = false;

	for (int v = 0; v < model->n_nodes; v++)
		any |= model->nodes[v]->covariate;
	if (!any)
		return;
	if (step->open_rows == 0)
		bad_data(errmsg("no row answers a column that is not a covariate"),
				 errhint("The classes need items. Leave those out of option \"covariates\"."));
	step->logit =
		class_logit_create(model, step->rows->local, prior_of(model->meta, (Prior){0}).count > 0);
	em->task.turn = turn;
	em->task.record_logit = record_logit;
	em->task.score_shares = score_shares;
	notice_gaps(model, notices);
}

/* The E step here, and that below, bring back the counts that other passes have replaced. */
void
covariates_renumber(NetworkEm *em, const int *places)
{
	if (em->step->logit == NULL)
		return;
	if (places != NULL)
		class_logit_move(em->step->logit, places);
	e_step_run(em->step, FILL_EXPECTED, NULL, (Focus){0});
}

void
covariates_finish(NetworkEm *em)
{
	Model *model = em->task.model;

	if (em->step->logit == NULL)
		return;
	e_step_run(em->step, FILL_EXPECTED, NULL, (Focus){0});
	for (int v = 0; v < model->n_nodes; v++)
	{
		ModelNode *node = model->nodes[v];

		if (!node->covariate)
			continue;
		node->family = family_create(model->schema, v, NULL, 0, node->family->base != NULL);
		family_add(node->family, em->step->counts->families[v], NULL, 1);
		node->alpha = 0;
		node_estimate(node, model->schema);
	}
	em->step->logit->membership->being_fitted = false;
	membership_store(model);
}
