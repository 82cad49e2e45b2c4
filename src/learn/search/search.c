/*
 * Learning a network's structure: one search for complete rows, structural EM (Friedman 1997) for
 * rows with gaps, and the bootstrap (Friedman, Goldszmidt and Wyner 1999) for the strength of
 * edges.
 *
 * Each round of structural EM fits the present graph, draws the gaps from its posterior and
 * searches the filled rows. It stops when a round does not improve the BIC (or AIC) of the known
 * cells. The final tables come from EM on the rows as given.
 */
#include "learn/search/search.h"

#include "data/schema/selection.h"
#include "learn/em/em_driver.h"
#include "learn/learner.h"
#include "learn/resampling.h"
#include "model/evidence/evidence.h"

#define DEFAULT_ROUNDS 10

/* Between searches, the tables only have to be good enough to fill gaps. */
#define ROUND_TOLERANCE 1e-5

typedef struct Search
{
	const Json *options;
	const Constraints *constraints;
	bool has_gaps;
	size_t n_pairs;
	Random random;
} Search;

static Json *
structure_of(const Schema *schema, const bool *graph)
{
	Json *structure = json_new_object();

	for (int child = 0; child < schema->n; child++)
	{
		Json *parents = json_new_array();

		for (int parent = 0; parent < schema->n; parent++)
			if (graph[EDGE(schema->n, parent, child)])
				json_append(parents, json_string(schema->vars[parent]->name));
		json_add(structure, schema->vars[child]->name, parents);
	}
	return structure;
}

static void
pass_option(Json *to, const Json *from, const char *name)
{
	if (json_get(from, name) != NULL)
		json_set(to, name, json_get(from, name));
}

/* With no notices, it is a rough fit whose warnings would only mislead. */
static Model *
fit_by_em(const Search *search, const Counts *counts, const bool *graph, Notices *notices)
{
	static const char *const shared[] = {"alpha", "ess", "seed", "target"};
	Json *options = json_new_object();

	json_set(options, "structure", structure_of(counts->schema, graph));
	for (size_t i = 0; i < lengthof(shared); i++)
		pass_option(options, search->options, shared[i]);
	if (notices == NULL)
	{
		json_set(options, "tolerance", json_number(ROUND_TOLERANCE));
		json_set(options, "intervals", json_bool(false));
		return em_learner.fit(counts, options, NULL);
	}
	pass_option(options, search->options, "max_iterations");
	pass_option(options, search->options, "tolerance");
	pass_option(options, search->options, "intervals");
	return em_learner.fit(counts, options, notices);
}

/* The score of the known cells alone. BIC stands in for the marginal likelihoods. */
static double
observed_score(const Search *search, const Model *model)
{
	double penalty =
		option_is(search->options, "score", "aic") ? 1 : log(totals_size(&model->totals)) / 2;

	return option_number(model->meta, "log_likelihood", -INFINITY) -
		   penalty * model_parameters(model);
}

/* Fills the gaps under one graph and searches for the next, until that brings no gain. */
static void
structural_em(Search *search, const Counts *counts, Dataset *rows, bool *best)
{
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	bool *graph = copy_array(bool, best, search->n_pairs);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	int rounds = option_int(search->options, "rounds", DEFAULT_ROUNDS);
	double best_score = -INFINITY;

	for (int round = 0;; round++)
	{
		const Model *model = fit_by_em(search, counts, graph, NULL);
		double score = observed_score(search, model);
		Dataset *completed;

		if (round > 0 && score <= best_score + ROUND_TOLERANCE * fabs(best_score))
			break;
		best_score = score;
		memcpy(best, graph, search->n_pairs * sizeof(bool));
		if (round == rounds)
			break;
		completed =
			search_dataset(rows_completed(rows, model, search->constraints, &search->random));
		search_graph(graph,
					 scores_create(counts, completed, search->constraints, search->options, false),
					 search->constraints, search->options, &search->random);
		MemoryContextReset(scratch);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}

/* Fills the graph, and for complete rows gives the scores that chose it. */
static void
find_graph(Search *search, const Counts *counts, Dataset *rows, bool *graph, Scores **scores)
{
	memcpy(graph, search->constraints->required, search->n_pairs * sizeof(bool));
	if (search->has_gaps)
	{
		structural_em(search, counts, rows, graph);
		return;
	}
	*scores = scores_create(counts, rows, search->constraints, search->options, true);
	search_graph(graph, *scores, search->constraints, search->options, &search->random);
}

/* A model whose tables are known to fit in memory, but are not yet allocated. */
static Model *
model_of_graph(const Counts *counts, const bool *graph)
{
	Schema *schema = counts->schema;
	Model *model = model_create(&learn_network_kind, schema, counts->target, counts->totals);
	int parents[MAX_PARENTS];

	for (int v = 0; v < schema->n; v++)
		model_add(model,
				  family_shape(schema, v, parents, graph_parents(graph, schema->n, v, parents)));
	model_require_tables(model, 1, "the tables of the network");
	return model;
}

static void
count_in_layer(void *argument, int layer, Value *row, double weight)
{
	const Model *model = argument;
	Batch one = {.n_vars = model->schema->n, .n_rows = 1, .stride = 1, .values = row};

	for (int v = 0; v < model->n_nodes; v++)
		family_count_layers(model->nodes[v]->family, &one, &layer, &weight);
}

/* These give the tables the same intervals as bayes.network would. */
static void
count_layers(Model *model, const Counts *counts)
{
	int layers = design_layers(counts->totals.design);

	model_require_tables(model, 1 + layers, "the tables of the network under its design");
	for (int v = 0; v < model->n_nodes; v++)
		family_reserve_layers(model->nodes[v]->family, model->schema, layers);
	layer_rows_visit(counts->layer_rows, count_in_layer, model);
}

static Model *
fit_by_counting(const Search *search, const Counts *counts, Dataset *rows, const bool *graph,
				const Scores *scores)
{
	Schema *schema = counts->schema;
	Model *model = model_of_graph(counts, graph);
	const Batch *batch;

	for (int v = 0; v < schema->n; v++)
		family_allocate(model->nodes[v]->family, schema,
						counts->totals.weighting != WEIGHTING_NONE);
	for (int b = 0; (batch = dataset_batch(rows, b)) != NULL; b++)
		for (int v = 0; v < schema->n; v++)
			family_count(model->nodes[v]->family, batch);
	if (counts->layer_rows != NULL)
		count_layers(model, counts);
	for (int v = 0; v < schema->n; v++)
		model->nodes[v]->pooled = scores_pooled(scores, model->nodes[v]->family);
	model_estimate(model, prior_of(search->options, LAPLACE_PRIOR));
	return model;
}

typedef struct EdgeBootstrap
{
	Resampling resampling;
	const Search *search;
	int *found; /* for each edge, the number of replicates whose graph has it */
} EdgeBootstrap;

static void *
refit_graph(const Resampling *resampling, int number, const Counts *counts, Random *random)
{
	Search search = *((const EdgeBootstrap *) resampling)->search;
	bool *graph = new_array(bool, search.n_pairs);
	Scores *scores;

	search.random = *random;
	find_graph(&search, counts, search_dataset(counts->rows), graph, &scores);
	return graph;
}

static void
count_edges(Resampling *resampling, int number, const void *result)
{
	EdgeBootstrap *edges = (EdgeBootstrap *) resampling;
	const bool *graph = result;

	for (size_t edge = 0; edge < edges->search->n_pairs; edge++)
		edges->found[edge] += graph[edge];
}

static void
parcel_search(Parcel *parcel, Resampling *resampling)
{
	EdgeBootstrap *edges = (EdgeBootstrap *) resampling;
	Search *search = parcel_items(parcel, edges->search, 1, sizeof(Search));

	edges->search = search;
	parcel_json(parcel, &search->options);
	if (parcel->is_read)
		search->constraints = constraints_create(resampling->counts, search->options);
}

static const Resampling edge_resampling = {.draw = bootstrap_rows,
										   .refit = refit_graph,
										   .collect = count_edges,
										   .parcel_own = parcel_search,
										   .unpacker = "bayes_unpack_edges"};

WORK_UNPACKER(bayes_unpack_edges)
{
	return resampling_unpack(
		state, &copy_array(EdgeBootstrap, &(EdgeBootstrap){edge_resampling}, 1)->resampling);
}

/* An edge's strength is the share of replicates whose graph joins its ends, either way round. */
static void
bootstrap(const Search *search, const Counts *counts, Dataset *rows, Model *model, int replicates,
		  Notices *notices)
{
	int n = counts->schema->n;
	int *found = new_array(int, search->n_pairs);
	EdgeBootstrap edges = {edge_resampling, search, found};

	edges.resampling.counts = counts;
	edges.resampling.rows = rows;
	edges.resampling.seed = option_seed(search->options);
	edges.resampling.result_bytes = search->n_pairs * sizeof(bool);
	edges.resampling.own_bytes = search_bytes(n) + em_bytes(model);
	if (design_is_declared(counts->totals.design) &&
		counts->totals.design->kind != DESIGN_CLUSTERS &&
		notice_is_new(notices, "resampled rows", ""))
		ereport(
			NOTICE,
			errmsg(
				"edge strengths resample single rows, whatever their strata or replicate weights"),
			errhint("Give option \"cluster\" to resample clusters within strata."));
	resampling_run(&edges.resampling, replicates);
	for (int v = 0; v < n; v++)
	{
		const Family *family = model->nodes[v]->family;
		double strengths[MAX_PARENTS];

		for (int p = 0; p < family->n_parents; p++)
			strengths[p] = (double) (found[EDGE(n, family->parents[p], v)] +
									 found[EDGE(n, v, family->parents[p])]) /
						   replicates;
		json_set(model->nodes[v]->meta, "strengths", json_numbers(strengths, family->n_parents));
	}
	json_set(model->meta, "bootstrap", json_number(replicates));
}

static Model *
fit_network(const Counts *counts, const Json *options, Notices *notices)
{
	const Constraints *constraints = constraints_create(counts, options);
	Dataset *rows = search_dataset(counts->rows);
	Search search = {options, constraints, rows_have_gaps(rows, constraints),
					 EDGE(constraints->n, 0, constraints->n),
					 random_stream(option_seed(options), 0)};
	bool *graph = new_array(bool, search.n_pairs);
	int replicates = option_int(options, "bootstrap", 0);
	Scores *scores = NULL;
	Model *model;

	/* Required edges whose tables cannot fit are refused before the search. */
	model_of_graph(counts, constraints->required);
	find_graph(&search, counts, rows, graph, &scores);
	model = search.has_gaps ? fit_by_em(&search, counts, graph, notices)
							: fit_by_counting(&search, counts, rows, graph, scores);
	model->kind = &learn_network_kind;
	json_set(model->meta, "score", json_string(option_text(options, "score", "bic")));
	notice_ignored_design(model, "the score of the search", notices);
	if (replicates > 0)
		bootstrap(&search, counts, rows, model, replicates, notices);
	return model;
}

static void
check_options(Json *options)
{
	constraints_check(options);
	if (option_is(options, "score", "bdeu") && option_number(options, "ess", 1) < 1e-100)
		bad_argument(errmsg("the score \"bdeu\" needs a positive \"ess\""),
					 errhint("Raise \"ess\", or leave it out."));
}

static const OptionSpec search_options[] = {
	{"score", OPTION_TEXT, "\"bic\"", 0, 0, OPTION_CHOICES("bic", "aic", "bdeu", "k2")},
	{"require", OPTION_ARRAY, "[[\"age\", \"vote\"]]"},
	{"forbid", OPTION_ARRAY, "[[\"vote\", \"age\"]]"},
	{"tiers", OPTION_ARRAY, "[[\"age\", \"sex\"], [\"vote\"]]"},
	{"max_parents", OPTION_INTEGER, "3", 0, MAX_PARENTS},
	{"tabu", OPTION_INTEGER, "10", 0, 10000},
	{"rounds", OPTION_INTEGER, "10", 1, 10000},
	{"bootstrap", OPTION_INTEGER, "100", 0, 1e6},
	{"intervals", OPTION_BOOL, "false"},
	{NULL}};

const Learner learn_network_learner = {
	.name = "learn_network",
	.gather = GATHER_ROWS,
	.options = OPTION_LISTS(column_options, weight_options, design_options, prior_options,
							target_option, iteration_options, search_options),
	.prepare = check_options,
	.fit = fit_network};
