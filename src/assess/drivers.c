/*
 * Information about the target.
 *
 * Both figures are averages, over the rows that the model expects, of how far an answer moves the
 * target's posterior: from the prior, and from the posterior given all the other answers. Few
 * enough possible rows are enumerated; otherwise they are drawn.
 */
#include "assess/drivers.h"

#include "infer/sampling/forward.h"
#include "infer/lone_answer.h"
#include "math/moments.h"
#include "math/special.h"
#include "math/tails.h"
#include "base/culprits.h"

#define MOST_SAMPLES 20000
#define FEWEST_SAMPLES 200
/* Table cells visited for the default number of samples. */
#define WORK_BUDGET 1e8
/* For a junction tree that holds every driver. */
#define TOGETHER_SHARE_OF_MEMORY 0.25
/* A figure below this share of the target's entropy misleads nobody. */
#define NOTABLE_SHARE 0.05

const OptionSpec driver_options[] = {
	SEED_OPTION, {"samples", OPTION_INTEGER, "100000", 2, 1e9}, {NULL}};

typedef struct DriverSums
{
	Inference *inference;
	int target;
	int n_classes;
	double *prior;
	int n;
	Driver *drivers;
	Lone **lone;		/* for each driver that is not categorical; otherwise NULL */
	double (*alone)[3]; /* moments, for each driver */
	double (*given_others)[3];
} DriverSums;

static double
divergence(const double *posterior, const double *from, int n)
{
	double sum = 0;

	for (int s = 0; posterior != NULL && from != NULL && s < n; s++)
		sum += x_log_y(posterior[s], posterior[s] / fmax(from[s], 1e-300));
	return fmax(sum, 0);
}

/*
 * Adds each driver's divergences for one row, which knows the drivers and nothing else. What a
 * categorical one tells alone is found exactly, without rows.
 */
static void
add_row(DriverSums *sums, Value *row, double weight)
{
	const Schema *schema = sums->inference->model->schema;
	const double *full =
		copy_array(double, infer_variable(sums->inference, row, sums->target), sums->n_classes);

	for (int i = 0; i < sums->n; i++)
	{
		int var = sums->drivers[i].var;
		Value answer = row[var];
		double x;

		CHECK_FOR_INTERRUPTS();
		if (sums->lone[i] != NULL)
		{
			x = divergence(lone_posterior(sums->lone[i], answer), sums->prior, sums->n_classes);
			moments_add(sums->alone[i], 1, &x, weight);
		}
		row[var] = unknown_value(schema->vars[var]->kind);
		x = divergence(full, infer_variable(sums->inference, row, sums->target), sums->n_classes);
		moments_add(sums->given_others[i], 1, &x, weight);
		row[var] = answer;
	}
}

/* Row number "index" of all that are possible; returns its probability. */
static double
enumerated_row(const DriverSums *sums, int index, Value *row)
{
	for (int i = 0; i < sums->n; i++)
	{
		int var = sums->drivers[i].var;
		int size = sums->inference->model->schema->vars[var]->n_states;

		row[var].code = index % size;
		index /= size;
	}
	return exp(infer(sums->inference, &(Question){.row = row}));
}

static void
drawn_row(const DriverSums *sums, const Ancestry *ancestry, Random *random, Value *row)
{
	const Schema *schema = ancestry->model->schema;
	Value *drawn = unknown_row(schema);

	if (ancestry->model->kind->undirected)
	{
		Question question = {.row = unknown_row(schema)};

		infer(sums->inference, &question);
		inferred_choice(sums->inference, random, drawn);
	}
	else
		draw_forward(ancestry, NULL, random, drawn);
	for (int i = 0; i < sums->n; i++)
		row[sums->drivers[i].var] = drawn[sums->drivers[i].var];
}

/* Returns the number of rows drawn, or 0 if all were enumerated. */
static int
sum_over_rows(DriverSums *sums, const Json *options)
{
	const Model *model = sums->inference->model;
	const Ancestry *ancestry = ancestry_create(model);
	Random random = random_stream(option_seed(options), 0);
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	double work = (double) sums->n * sums->n * sums->n_classes;
	double possible = 1;
	int samples;

	for (int i = 0; i < sums->n; i++)
	{
		const Variable *var = model->schema->vars[sums->drivers[i].var];

		possible *= var->kind == VAR_CATEGORICAL ? (double) var->n_states : INFINITY;
		work += var->n_states;
	}
	samples = option_int(options, "samples",
						 (int) fmax(FEWEST_SAMPLES, fmin(WORK_BUDGET / work, MOST_SAMPLES)));
	for (int i = 0; i < (int) fmin(samples, possible); i++)
	{
		Value *row = unknown_row(model->schema);
		double weight = possible <= samples ? enumerated_row(sums, i, row) : 1;

		if (possible > samples)
			drawn_row(sums, ancestry, &random, row);
		if (weight > 0)
			add_row(sums, row, weight);
		MemoryContextReset(scratch);
	}
	MemoryContextSwitchTo(caller);
	return possible > samples ? samples : 0;
}

/* From the unsmoothed counts of the pair, where the model has them; otherwise NaN. */
static double
counted_information(const Model *model, int var, int target)
{
	const ModelNode *node = model->nodes[var];
	Family *family = node->family;

	if (target == model->target && json_get(node->meta, "information") != NULL)
		return option_number(node->meta, "information", NAN);
	if (node->when >= 0 || family->counts == NULL || family->n_parents != 1 ||
		family->parents[0] != target)
		return NAN;
	return family_information(family, model->schema, target, 0);
}

/* Adds the mutual information of one variable with each of n others, going through its states. */
static void
add_information(Inference *inference, int given, const int *others, int n, double *information)
{
	const Schema *schema = inference->model->schema;
	Value *row = unknown_row(schema);
	Question question = {.row = row, .n_wanted = n, .wanted = others, .relative = true};
	int n_states = schema->vars[given]->n_states;
	const double *shares = copy_array(double, infer_variable(inference, row, given), n_states);
	const double **margins = new_array(const double *, n);

	infer(inference, &question);
	for (int i = 0; i < n; i++)
		margins[i] = copy_array(double, inferred_marginal(inference, others[i]),
								schema->vars[others[i]]->n_states);
	for (int s = 0; s < n_states; s++)
	{
		CHECK_FOR_INTERRUPTS();
		row[given].code = s;
		if (infer(inference, &question) == -INFINITY)
			continue;
		for (int i = 0; i < n; i++)
			information[i] += shares[s] * divergence(inferred_marginal(inference, others[i]),
													 margins[i], schema->vars[others[i]]->n_states);
	}
}

/* Whether one junction tree for all the variables costs less than a smaller one for each. */
static bool
is_cheaper_together(const DriverSums *sums, const int *vars, int n)
{
	const Schema *schema = sums->inference->model->schema;
	Value *row = unknown_row(schema);
	Question question = {.row = row, .n_wanted = n, .wanted = vars};
	double together;
	double apart = 0;

	row[sums->target].code = 0;
	together = inference_bytes(sums->inference, &question);
	if (together * sums->inference->n_parts > TOGETHER_SHARE_OF_MEMORY * memory_limit())
		return false;
	question.n_wanted = 1;
	for (question.wanted = vars; question.wanted < vars + n; question.wanted++)
	{
		CHECK_FOR_INTERRUPTS();
		apart += Min(schema->vars[*question.wanted]->n_states, sums->n_classes) *
				 inference_bytes(sums->inference, &question);
	}
	return sums->n_classes * together < apart;
}

/* What each driver tells alone: from the rows drawn, from counts, or else from the tables. */
static void
find_information(const DriverSums *sums)
{
	const Model *model = sums->inference->model;
	int *vars = new_array(int, sums->n);
	double *information = new_array(double, sums->n);
	int n = 0;

	for (int i = 0; i < sums->n; i++)
	{
		Driver *driver = &sums->drivers[i];

		driver->alone = sums->lone[i] != NULL
							? sums->alone[i][1]
							: counted_information(model, driver->var, sums->target);
		if (sums->lone[i] == NULL && isnan(driver->alone))
			vars[n++] = driver->var;
	}
	if (n > 1 && is_cheaper_together(sums, vars, n))
		add_information(sums->inference, sums->target, vars, n, information);
	else
		for (int i = 0; i < n; i++)
		{
			if (model->schema->vars[vars[i]]->n_states <= sums->n_classes)
				add_information(sums->inference, vars[i], &sums->target, 1, &information[i]);
			else
				add_information(sums->inference, sums->target, &vars[i], 1, &information[i]);
		}
	for (int i = 0, next = 0; next < n; i++)
		if (sums->drivers[i].var == vars[next])
			sums->drivers[i].alone = information[next++];
}

static int
compare_drivers(const void *a, const void *b)
{
	const Driver *x = a;
	const Driver *y = b;

	return x->alone != y->alone ? (x->alone < y->alone ? 1 : -1) : x->var - y->var;
}

Driver *
model_drivers(const Model *model, int target, const Json *options, int *n)
{
	const Schema *schema = model->schema;
	DriverSums sums = {inference_create(model), target, schema->vars[target]->n_states};
	double entropy = 0;
	int samples;

	/* Potentials written by hand may rule out every row, which this reports. */
	infer(sums.inference, &(Question){.row = unknown_row(schema)});
	sums.prior = copy_array(double, infer_variable(sums.inference, unknown_row(schema), target),
							sums.n_classes);
	sums.drivers = new_array(Driver, schema->n);
	sums.lone = new_array(Lone *, schema->n);
	sums.alone = palloc0(schema->n * sizeof(*sums.alone));
	sums.given_others = palloc0(schema->n * sizeof(*sums.given_others));
	for (int v = 0; v < schema->n; v++)
		if (v != target && !schema->vars[v]->hidden && !variable_is_empty(schema->vars[v]))
		{
			if (schema->vars[v]->kind != VAR_CATEGORICAL)
				sums.lone[sums.n] = lone_create(sums.inference, target, v);
			sums.drivers[sums.n++].var = v;
		}

	samples = sum_over_rows(&sums, options);
	find_information(&sums);
	for (int s = 0; s < sums.n_classes; s++)
		entropy -= x_log_y(sums.prior[s], sums.prior[s]);
	for (int i = 0; i < sums.n; i++)
	{
		Driver *driver = &sums.drivers[i];

		driver->share = entropy > 1e-12 ? fmin(driver->alone / entropy, 1) : 0;
		driver->given_others = sums.given_others[i][1];
		driver->error = samples > 0 ? sqrt(sums.given_others[i][2] / (samples - 1) / samples) : 0;
	}
	qsort(sums.drivers, sums.n, sizeof(Driver), compare_drivers);
	*n = sums.n;
	return sums.drivers;
}

static int
states_met(const Variable *var)
{
	int met = 0;

	for (int s = 0; s < var->n_states; s++)
		met += var->margin[s] > 0;
	return met;
}

static double
effective_rows(const Model *model, const Variable *var)
{
	return totals_effective_size(&model->totals) *
		   sum_of(var->margin, kind_is_number(var->kind) ? 1 : var->n_states) /
		   totals_size(&model->totals);
}

/* The G test. A number has a mean and a variance in each class. */
double
driver_p_value(const Model *model, int target, const Driver *driver)
{
	const Variable *class = model->schema->vars[target];
	const Variable *var = model->schema->vars[driver->var];
	double freedom;

	if (class->margin == NULL || var->margin == NULL || model->totals.rows == 0)
		return NAN;
	freedom = (states_met(class) - 1.0) * (kind_is_number(var->kind) ? 2 : states_met(var) - 1);
	if (!(freedom > 0 && driver->alone > 0))
		return 1;
	return f_tail(2 * effective_rows(model, var) * driver->alone / freedom, freedom, INFINITY);
}

/*
 * Unrelated variables show, on average, their degrees of freedom over twice the rows (Miller 1955).
 * A figure is suspect if that is half of it or more.
 */
void
warn_of_chance(const Model *model, int target, const Driver *drivers, int n, Notices *notices)
{
	const Variable *class = model->schema->vars[target];
	double total = class->margin != NULL ? sum_of(class->margin, class->n_states) : 0;
	double entropy = 0;
	Culprits suspects = {0};
	const char *example = NULL;

	if (class->margin == NULL || total == 0 || model->totals.rows == 0)
		return;
	for (int s = 0; s < class->n_states; s++)
		entropy -= x_log_y(class->margin[s] / total, class->margin[s] / total);
	for (const Driver *driver = drivers; driver < drivers + n; driver++)
	{
		const Variable *var = model->schema->vars[driver->var];
		double rows;
		double chance;

		if (var->kind != VAR_CATEGORICAL || var->margin == NULL ||
			driver->alone <= NOTABLE_SHARE * entropy)
			continue;
		rows = effective_rows(model, var);
		chance = fmin((states_met(var) - 1.0) * (states_met(class) - 1) / (2 * rows), entropy);
		if (rows > 0 && entropy > 0 && chance >= driver->alone / 2 &&
			culprits_add(&suspects, var->name))
			example =
				psprintf("With %d states in %.0f rows, \"%s\" would get about %.2g by chance; "
						 "it has %.2g.",
						 states_met(var), rows, var->name, chance, driver->alone);
	}
	if (culprits_are_new(&suspects, notices, "chance"))
		ereport(WARNING, errcode(ERRCODE_WARNING),
				errmsg("chance explains much of the information of %s", culprits_text(&suspects)),
				errdetail("%s", example),
				errhint("Use bayes.importance of a bayes.classifier, which allows for chance."));
}
