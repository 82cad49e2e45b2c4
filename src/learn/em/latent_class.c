/*
 * Latent classes and Gaussian mixtures: a hidden class that is the parent of every column.
 *
 * A full covariance matrix is a chain of regressions, each float on all those before it. Tying it
 * makes the classes share those slopes and variances, so the same EM fits every form.
 */
#include "data/schema/selection.h"
#include "learn/em/classes.h"
#include "learn/em/covariates.h"
#include "learn/em/em.h"
#include "learn/em/linked.h"
#include "learn/em/ordinal_items.h"
#include "learn/em/response_style.h"
#include "learn/learner.h"
#include "model/nodes/scale.h"

#define CLASS_NAME "class"
#define DEFAULT_STARTS 20
#define MOST_STARTS 100

/* With more distinct rows, a start takes long enough that the default number is not extended. */
#define QUICK_ROWS 20000

/* Spreading the means takes a pass over the rows for each class. */
#define MOST_SPREAD_CLASSES 50

static const OptionSpec mixture_options[] = {
	{"covariance", OPTION_TEXT, "\"full\"",
	 .choices = OPTION_CHOICES("diagonal", "equal", "full", "tied")},
	{"variance", OPTION_NUMBER, "1", 1e-100, 1e200},
	{"equal_weights", OPTION_BOOL, "true"},
	{"names", OPTION_NAMES, "[\"Settled\", \"Mobile\"]"},
	{NULL}};

static bool
is_measured(const Variable *var)
{
	return var->kind == VAR_GAUSSIAN && !variable_is_empty(var);
}

static bool
is_measured_item(const Model *model, int v)
{
	return is_measured(model->schema->vars[v]) && !model->nodes[v]->covariate;
}

/*
 * A row's distance from the nearest of the first n classes, in standard deviations squared; 1 if n
 * is 0.
 */
static double
distance_to_classes(const Model *model, const Batch *batch, int row, int n)
{
	double nearest = n > 0 ? INFINITY : 1;

	for (int c = 0; c < n; c++)
	{
		double distance = 0;

		for (int v = 0; v < batch->n_vars; v++)
		{
			const Variable *var = model->schema->vars[v];

			if (is_measured_item(model, v) && !isnan(batch_column(batch, v)[row].number))
				distance +=
					pow(batch_column(batch, v)[row].number - node_block(model->nodes[v], c)[0], 2) /
					column_variance(var);
		}
		nearest = fmin(nearest, distance);
	}
	return nearest;
}

/* Centres one class on a row, drawn in proportion to its distance from the earlier classes. */
static void
centre_class(NetworkEm *em, int class, Random *random)
{
	const Model *model = em->task.model;
	double total = 0;
	const Batch *batch;

	for (int b = 0; (batch = dataset_batch(em->step->rows->local, b)) != NULL; b++)
		for (int r = 0; r < batch->n_rows; r++)
		{
			double chance = batch->weights[r] * distance_to_classes(model, batch, r, class);

			if (random_uniform(random) * (total += chance) >= chance)
				continue;
			for (int v = 0; v < batch->n_vars; v++)
				if (is_measured_item(model, v) && !isnan(batch_column(batch, v)[r].number))
					node_block(model->nodes[v], class)[0] = batch_column(batch, v)[r].number;
		}
}

/* Two starts in three spread the means as k-means++ does (Arthur and Vassilvitskii 2007). */
static void
spread_means(NetworkEm *em, int index, Random *random)
{
	const Model *model = em->task.model;
	int k = model->schema->vars[model->target]->n_states;

	if (index % 3 == 2 || k > MOST_SPREAD_CLASSES)
		return;
	for (int c = 0; c < k; c++)
	{
		centre_class(em, c, random);
		for (int v = 0; v < model->n_nodes; v++)
			if (is_measured_item(model, v) && model->nodes[v]->variance == 0)
				node_block(model->nodes[v], c)[model->nodes[v]->family->dimension] /= k;
	}
}

static void
refine_start(NetworkEm *em, int index, Random *random)
{
	Model *model = em->task.model;
	bool has_floats = false;

	for (int v = 0; v < model->target; v++)
		has_floats |= is_measured_item(model, v);
	/* Spreading centres each class on a row, and no row may leave its shard. */
	if (has_floats && em->step->rows->local != NULL)
		spread_means(em, index, random);
	start_styles(model, random);
}

static Model *
mixture_model(const Counts *counts, const Json *options, Notices *notices)
{
	Schema *schema = schema_copy(counts->schema);
	Model *model = model_create(&latent_class_kind, schema, counts->schema->n, counts->totals);
	bool chained =
		option_is(options, "covariance", "full") || option_is(options, "covariance", "tied");
	bool pooled =
		option_is(options, "covariance", "equal") || option_is(options, "covariance", "tied");
	int parents[MAX_PARENTS + 1] = {model->target};
	int n_parents = 1;
	Variable *class;

	if (schema_find(schema, CLASS_NAME) >= 0)
		fail(ERRCODE_DUPLICATE_COLUMN,
			 errmsg("the column \"%s\" has the name of the hidden class", CLASS_NAME),
			 errhint("List it in option \"exclude\", or rename it in a subquery."));
	class = schema_add(schema, CLASS_NAME, VAR_CATEGORICAL);
	class->hidden = true;
	variable_number_states(class, class_count(counts, options));
	name_classes(class, json_get(options, "names"));
	for (int v = 0; v < model->target; v++)
	{
		bool measured = is_measured(schema->vars[v]);
		ModelNode *node;

		if (covariate_add(model, v, counts, options))
			continue;
		if (measured && n_parents > MAX_PARENTS)
			too_large(
				errmsg("a full or tied covariance takes at most %d Gaussian columns", MAX_PARENTS),
				errhint("Use \"covariance\": \"diagonal\", or fewer columns."));
		node = model_add(model, family_shape(schema, v, parents, measured ? n_parents : 1));
		node->pooled = measured && pooled;
		node->variance = measured ? option_number(options, "variance", 0) : 0;
		if (measured && chained)
			parents[n_parents++] = v;
	}
	model_add(model, family_shape(schema, model->target, NULL, 0))->fixed =
		option_bool(options, "equal_weights", false);
	link_items(model, options);
	make_items_ordinal(model, options, notices);
	add_response_style(model, options);
	em_allocate(model);
	model_set_prior(model, prior_of(options, MIXTURE_PRIOR));
	return model;
}

static void
warn_if_unidentified(const Model *model, Notices *notices)
{
	double parameters = model_parameters(model);
	double most =
		fmin(model_patterns(model) - 1, fmax(totals_size(&model->totals), model->totals.rows));

	if (parameters > most && notice_is_new(notices, "unidentified", ""))
		ereport(WARNING, errcode(ERRCODE_WARNING),
				errmsg("the model has %.0f parameters, but the data can identify at most %.0f",
					   parameters, most),
				errhint("Use fewer classes, or more columns or rows."));
}

static NetworkEm *
mixture_em(const Counts *counts, const Json *options, Notices *notices)
{
	NetworkEm *em = network_em_create(mixture_model(counts, options, notices), counts, options);
	bool several = option_int(options, "k", 1) > 1;

	em->task.default_starts = several ? DEFAULT_STARTS : 1;
	em->task.most_starts = several && em->step->open_rows <= QUICK_ROWS ? MOST_STARTS : 0;
	em->refine_start = refine_start;
	em->task.origin = (EmOrigin){"bayes_unpack_latent_class", counts, options};
	covariates_begin(em, notices);
	return em;
}

static EmTask *
mixture_task(const Counts *counts, const Json *options)
{
	NetworkEm *em = mixture_em(counts, options, NULL);

	class_logit_swap(em->step->logit);
	return &em->task;
}

WORK_UNPACKER(bayes_unpack_latent_class)
{
	return em_unpack_starts(state, mixture_task);
}

static Model *
fit_latent_class(const Counts *counts, const Json *options, Notices *notices)
{
	NetworkEm *em = mixture_em(counts, options, notices);
	Model *model = em->task.model;

	network_em_run(em, options, notices);
	record_entropy(model, em->entropy);
	number_styles(&em->task);
	covariates_renumber(em, number_classes(&em->task));
	network_em_record_errors(em, options);
	covariates_finish(em);
	warn_if_unidentified(model, notices);
	warn_of_weak_classes(model, notices);
	return model;
}

static void
check_mixture_options(Json *options)
{
	covariates_check_options(options);
	if (strcmp(spec_choice(options, mixture_options, "covariance"), "diagonal") != 0)
		options_exclusive(options, "covariance", "variance");
	linked_check(options);
}

const Learner latent_class_learner = {
	.name = "latent_class",
	.argument = "k",
	.gather = GATHER_ROWS,
	.sharded_passes = true,
	.options =
		OPTION_LISTS(column_options, weight_options, design_options, prior_options, k_option,
					 iteration_options, method_options, given_options, mixture_options,
					 linked_option, ordinal_option, response_style_option, covariates_option),
	.prepare = check_mixture_options,
	.fit = fit_latent_class};
