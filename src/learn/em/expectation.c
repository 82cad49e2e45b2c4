/*
 * One E step over some of the rows, the sum of such steps, and the M step that follows.
 */
#include "learn/em/expectation.h"

#include "model/logit/membership.h"
#include "model/nodes/estimates.h"
#include "model/stored/stored.h"

/* A model that travels as text can lose its last digits. */
#define SAME_PARAMETER 1e-12

/*
 * The last two serve EM on shards; see e_step.c. Pass "known" counts without inference, and pass
 * "counts" leaves out what only the finished model needs.
 */
const OptionSpec expectation_options[] = {
	{"method", OPTION_TEXT, "\"hard\"", .choices = OPTION_CHOICES("em", "hard")},
	{"pass", OPTION_TEXT, "\"all\"", .choices = OPTION_CHOICES("all", "counts", "known")},
	{"offsets", OPTION_OBJECT, "{\"coin\": [-0.1]}"},
	{NULL}};

void
require_e_step(const Model *model)
{
	require_form(model, FORM_NETWORK, "the E step");
	refuse_covariates(model, "a single step of EM");
	if (model->kind->undirected || model_parts(model) > 1 || model->n_nodes != model->schema->n)
		unsupported(errmsg("the E step needs a directed model with one table for each variable"),
					errhint("Markov networks and TANs with option \"per_class\" have none."));
}

/* Variational Bayes multiplies each configuration's density by a factor of at most one. */
static void
apply_offsets(ModelNode *node, const char *name, const Json *offsets)
{
	const Family *family = node->family;
	bool is_table = node->kind->sums_to_one;

	node->offsets = meta_numbers(offsets, name, family->n_configs, "offsets");
	node->params = copy_array(double, node->params, node_cells(node));
	for (int config = 0; is_table && node->offsets != NULL && config < family->n_configs; config++)
	{
		for (int s = 0; s < node_width(node); s++)
			node_block(node, config)[s] *= exp(fmin(node->offsets[config], 0));
		node->offsets[config] = 0;
	}
}

static void
count_margins(void *argument, Value *row, double weight, double repeats)
{
	for (Family **margin = argument; *margin != NULL; margin++)
		if (value_is_known(row[(*margin)->var], (*margin)->kind))
			family_count_row(*margin, 0, row, weight);
}

static Counts *
counts_of_store(Model *model, RowStore *store)
{
	Schema *schema = model->schema;
	Rows rows = {store, recoding_into(schema, schema), totals_scale(&model->totals)};
	Counts counts = {schema, model->target, model->totals, new_array(Family *, schema->n + 1),
					 .rows = copy_array(Rows, &rows, 1)};

	for (int v = 0; v < schema->n; v++)
		counts.families[v] = family_create(schema, v, NULL, 0, false);
	rows_visit(&rows, count_margins, counts.families);
	return copy_array(Counts, &counts, 1);
}

static void
run_pass(Expectation *result, EStep *step, const Json *options)
{
	const Model *model = result->model;

	result->sums.open_rows = step->open_rows;
	if (option_is(options, "pass", "known"))
	{
		for (int v = 0; v < model->n_nodes; v++)
		{
			family_add(model->nodes[v]->family, step->settled[v], NULL, 1);
			family_add(model->nodes[v]->family, step->available[v], NULL, 1);
		}
		return;
	}
	result->sums.log_likelihood =
		e_step_run(step, option_is(options, "method", "hard") ? FILL_LIKELIEST : FILL_EXPECTED,
				   NULL, (Focus){0});
	if (!option_is(options, "pass", "counts") && isfinite(result->sums.log_likelihood))
		result->sums.entropy = e_step_finish(step);
}

/* Of what the model recorded, only the prior and the number of steps hold for other counts. */
static Json *
lasting_meta(const Json *meta)
{
	static const char *const keys[] = {"alpha", "ess", "chosen"};
	Json *kept = json_new_object();

	for (size_t i = 0; i < lengthof(keys); i++)
		if (json_get(meta, keys[i]) != NULL)
			json_add(kept, keys[i], json_get(meta, keys[i]));
	json_add(kept, "iterations", json_number(meta_number(meta, "iterations", 0, 1e15, 0, "model")));
	return kept;
}

Expectation *
expectation_of(Model *model, RowStore *store, Totals totals, const Json *options)
{
	Expectation *result = new_object(Expectation);
	double **params = new_array(double *, model->n_nodes);
	const Counts *counts;
	EStep *step;

	result->model = model;
	model->totals = totals;
	model->meta = lasting_meta(model->meta);
	for (int v = 0; v < model->n_nodes; v++)
	{
		ModelNode *node = model->nodes[v];

		params[v] = node->params;
		node->meta = json_new_object();
		node->family->base = NULL;
		family_allocate(node->family, model->schema, false);
		apply_offsets(node, model->schema->vars[v]->name, json_get(options, "offsets"));
	}
	counts = counts_of_store(model, store);
	step = e_step_create(model, counts, options);
	step->may_cut = false;
	run_pass(result, step, options);
	for (int v = 0; v < model->n_nodes; v++)
	{
		Variable *var = model->schema->vars[v];

		model->nodes[v]->params = params[v];
		var->margin = var->hidden || kind_is_bag(var->kind) ? NULL : counts->families[v]->counts;
	}
	return result;
}

static bool
same_node(const Model *a, const Model *b, int v)
{
	const ModelNode *x = a->nodes[v];
	const ModelNode *y = b->nodes[v];
	bool same = strcmp(a->schema->vars[v]->name, b->schema->vars[v]->name) == 0 &&
				variables_code_alike(a->schema->vars[v], b->schema->vars[v]) &&
				x->family->n_parents == y->family->n_parents && node_cells(x) == node_cells(y);

	for (int p = 0; same && p < x->family->n_parents; p++)
		same = x->family->parents[p] == y->family->parents[p];
	for (int64 i = 0; same && i < node_cells(x); i++)
		same = fabs(x->params[i] - y->params[i]) <= SAME_PARAMETER * fabs(x->params[i]) + 1e-300;
	return same;
}

void
expectation_require_model(const Expectation *expectation, const Model *model)
{
	bool same = expectation->model->n_nodes == model->n_nodes &&
				expectation->model->totals.weighting == model->totals.weighting;

	for (int v = 0; same && v < model->n_nodes; v++)
		same = same_node(expectation->model, model, v);
	if (!same)
		bad_argument(errmsg("cannot merge expected counts of different models or kinds of weight"),
					 errhint("Give every part the same model and options."));
}

/* A part's own scale is undone, and that of the sum applied. */
static void
merge_families(Family *into, const Family *from, const Schema *schema, const double *scales)
{
	Family own = *into;

	into->base = NULL;
	family_allocate(into, schema, own.base != NULL && from->base != NULL);
	family_add(into, &own, NULL, scales[0]);
	family_add(into, from, NULL, scales[1]);
}

static Family *
margin_family(const Schema *schema, int v)
{
	Family *margin = family_shape(schema, v, NULL, 0);

	margin->counts = schema->vars[v]->margin;
	return margin;
}

void
expectation_add(Expectation *sum, const Expectation *part)
{
	Model *model = sum->model;
	const Totals own = model->totals;
	const Totals *other = &part->model->totals;
	double scales[2];

	expectation_require_model(part, model);
	model->totals = (Totals){own.weighting, own.rows + other->rows, own.weight + other->weight,
							 own.squares + other->squares};
	scales[0] = totals_scale(&model->totals) / totals_scale(&own);
	scales[1] = totals_scale(&model->totals) / totals_scale(other);
	for (int v = 0; v < model->n_nodes; v++)
	{
		Family *margin = margin_family(model->schema, v);

		merge_families(model->nodes[v]->family, part->model->nodes[v]->family, model->schema,
					   scales);
		if (kind_is_bag(margin->kind))
			continue;
		merge_families(margin, margin_family(part->model->schema, v), model->schema, scales);
		model->schema->vars[v]->margin = margin->counts;
	}
	sum->sums.log_likelihood =
		scales[0] * sum->sums.log_likelihood + scales[1] * part->sums.log_likelihood;
	sum->sums.entropy = scales[0] * sum->sums.entropy + scales[1] * part->sums.entropy;
	sum->sums.open_rows += part->sums.open_rows;
}

Model *
expectation_maximize(Expectation *expectation)
{
	Model *model = expectation->model;

	if (!isfinite(expectation->sums.log_likelihood))
		bad_data(errmsg("some rows are impossible under the model"),
				 errhint("EM cannot leave a zero. Start from smoothed tables."));
	model->meta = lasting_meta(model->meta);
	json_set(model->meta, "iterations",
			 json_number(option_number(model->meta, "iterations", 0) + 1));
	if (model->kind != &latent_class_kind)
		model->kind = &em_kind;
	model_update(model, node_estimate);
	forget_errors(model);
	return model;
}
