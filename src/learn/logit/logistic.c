/*
 * The learner bayes.logistic.
 */
#include "model/kinds/logistic.h"

#include "data/schema/selection.h"
#include "learn/learner.h"
#include "learn/logit/logistic_design.h"
#include "learn/logit/slot_tally.h"
#include "math/triangle.h"
#include "math/vector.h"
#include "model/class_prior.h"
#include "model/evidence/evidence.h"

/* Sums of products cannot show that a column keeps less of its square than this. */
#define COLLINEAR_SQUARE 1e-11

/* A standard deviation of 2.5, the scale that Gelman and others (2008) find few log-odds to pass.
 */
#define WEAK_PRECISION 0.16

static bool
has_order(const Variable *target)
{
	double number;

	for (int s = 0; target->order == ORDER_MIXED && s < target->n_states; s++)
		if (!label_number(span_of(target->states[s]), &number))
			return false;
	return target->order != ORDER_TEXT;
}

static void
check_target(const Variable *target, bool ordinal)
{
	if (target->n_states < 2)
		bad_data(errmsg("the target \"%s\" has only one state", target->name),
				 errhint("Check the rows, or list all its states in option \"states\"."));
	if (ordinal && target->missing_as_state)
		bad_argument(errmsg("a gap has no place in the order of the target \"%s\"", target->name),
					 errhint("Leave it out of option \"missing_as_state\"."));
	if (ordinal && target->n_states > 2 && !has_order(target))
		bad_argument(errmsg("the states of the target \"%s\" have no order", target->name),
					 errhint("List them from lowest to highest in option \"states\", as in "
							 "{\"states\": {\"%s\": [\"low\", \"mid\", \"high\"]}}.",
							 target->name));
}

/* Adds each row's columns, by its weight, to the sums of its class. */
static void
add_class_sums(Logistic *logistic, const SlotRows *page)
{
	const int *columns = logistic->predictors->columns;
	size_t n_classes = page->slots->n_classes;

	for (int r = 0; r < page->n; r++)
	{
		double *sums = logistic->class_covariances + page->classes[r];

		if (columns[0] >= 0)
			sums[0] += page->weights[r];
		for (int32 i = page->starts[r]; i < page->starts[r + 1]; i++)
			sums[columns[page->filled[i]] * n_classes] += page->weights[r] * page->values[i];
	}
}

/* Sets the counts and the design's covariance. Returns the rank of the design, with its constant.
 */
static int
describe_rows(Logistic *logistic, DatasetPages *pages)
{
	const Predictors *predictors = logistic->predictors;
	const Slots *slots = predictors->slots;
	size_t n = predictors->n_columns;
	double *counts = logistic->logit.counts =
		new_array(double, (int64) slots->n * slots->n_classes);
	double *products = new_array(double, (int64) (n * n));
	double *design = new_array(double, (int64) (n * n));
	double *means = new_array(double, (int64) n);
	const SlotRows *page;

	logistic->class_covariances = new_array(double, (int64) n * slots->n_classes);
	for (int i = 0; (page = dataset_page(pages, i)) != NULL; i++)
	{
		slot_rows_add_counts(page, counts);
		page_add_products(predictors, page, products);
		add_class_sums(logistic, page);
	}
	sums_unfold(pages->rows, counts, slots->n_classes);
	for (int64 i = 0; i < (int64) slots->n * slots->n_classes; i++)
		counts[i] = fmax(counts[i], 0);

	for (int slot = 0; slot < slots->n; slot++)
		if (predictors->columns[slot] >= 0)
			means[predictors->columns[slot]] = predictors->means[slot];
	for (size_t i = 0; i < n; i++)
	{
		for (size_t j = i; j < n; j++)
			design[i * n + j] = design[j * n + i] =
				products[i * n + j] / pages->dataset->weight - means[i] * means[j];
		design[i * n + i] = fmax(design[i * n + i], 0);
		add_scaled(logistic->class_covariances + i * slots->n_classes, counts, -means[i],
				   slots->n_classes);
	}
	logistic->design = design;
	scale_by(logistic->class_covariances, 1 / pages->dataset->weight, (int64) n * slots->n_classes);

	/* Thresholds do the work of a constant. */
	if (predictors->n_thresholds > 0)
		set_equal(products, design, (int64) (n * n));
	return symmetric_rank(products, (int) n, COLLINEAR_SQUARE);
}

static void
warn_of_separation(const Model *model, const Newton *newton, Notices *notices)
{
	int var = newton_separator(newton);
	const char *name = var >= 0 ? model->schema->vars[var]->name : NULL;

	if (name != NULL && notice_is_new(notices, "separation", name))
		ereport(
			WARNING, errcode(ERRCODE_WARNING),
			errmsg("column \"%s\" separates the classes of \"%s\"", name,
				   model->schema->vars[model->target]->name),
			errdetail("Alone or with other columns, it rules out a class in some rows, so only "
					  "the prior limits its coefficient."),
			errhint("Exclude the column if it follows from the target, or merge its rare states."));
}

static void
record(Model *model, const Newton *newton, const Json *options, int rank)
{
	const Predictors *predictors = newton->predictors;
	int contrasts = -1;

	for (int k = 0; k < predictors->slots->n_classes; k++)
		contrasts += newton->classes[k] > 0;
	for (const OptionSpec *spec = logistic_options; spec->name != NULL; spec++)
		if (spec->forms == OPTION_BOOL)
			json_set(model->meta, spec->name,
					 json_bool(spec_bool(options, logistic_options, spec->name)));
	json_set(model->meta, "prior_precision", json_number(newton->precision));
	json_set(model->meta, "parameters",
			 json_number(predictors->n_thresholds > 0 ? rank + contrasts : rank * contrasts));
	json_set(model->meta, "log_likelihood", json_number(newton->log_likelihood));
}

static Model *
fit_logistic(const Counts *counts, const Json *options, Notices *notices)
{
	Model *model = model_of_counts(&logistic_kind, counts);
	const Variable *target = require_categorical(model, model->target);
	Logistic logistic = {0};
	Logit *logit = &logistic.logit;
	const Predictors *predictors;
	DatasetPages *pages;
	Newton *newton;

	check_target(target, spec_bool(options, logistic_options, "ordinal"));
	model_set_class_prior(model, options, notices);
	predictors = logistic.predictors = logistic_predictors(model, options);
	newton = newton_create(predictors, target->margin, option_bool(options, "standardize", false));
	pages = dataset_pages(predictors, dataset_build(counts->rows, NULL, NULL));
	newton_use(newton, dataset_page, pages);
	newton_fit(newton, option_number(options, "prior_precision", WEAK_PRECISION));
	warn_of_separation(model, newton, notices);

	logit->slots = predictors->slots;
	logit->effects = new_array(double, (int64) logit->slots->n * logit->slots->width);
	logit->forest = forest_create(logit->slots->width);
	logit->thresholds = copy_array(double, newton->parameters + first_threshold(predictors),
								   predictors->n_thresholds);
	predictors_effects(predictors, newton->parameters, logit->effects);
	logistic.covariance = newton_covariance(newton);
	record(model, newton, options, describe_rows(&logistic, pages));
	for (int v = 0; v < model->n_nodes; v++)
		node_estimate(model->nodes[v], model->schema);
	logistic.bases = tally_slots(logit->slots, pages->dataset, counts->totals.weighting).bases;
	if (counts->totals.design != NULL)
		logistic_follow_design(&logistic, newton, counts);
	record_evidence(
		model, (LogEvidence){logistic.design_effects != NULL
								 ? newton_discounted_evidence(newton, logistic.design_effects[0])
								 : newton_log_evidence(newton),
							 "laplace"});
	logistic_store(model, &logistic);
	least_squares_store(model->meta, counts);
	return model;
}

static void
prepare_logistic(Json *options)
{
	if (json_get(options, "standardize") == NULL)
		json_set(options, "standardize", json_bool(json_get(options, "prior_precision") == NULL));
	if (spec_bool(options, logistic_options, "ordinal") &&
		!spec_bool(options, logistic_options, "intercept"))
		bad_argument(errmsg("an ordinal model cannot do without its thresholds"),
					 errhint("Leave out option \"intercept\"."));
}

const Learner logistic_learner = {.name = "logistic",
								  .argument = "target",
								  .gather = GATHER_COMPLETE_ROWS,
								  .conditional = true,
								  .options = OPTION_LISTS(column_options, weight_options,
														  design_options, target_option,
														  class_prior_option, logistic_options),
								  .prepare = prepare_logistic,
								  .fit = fit_logistic};
