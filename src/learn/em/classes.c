/*
 * Numbering and checking the classes of a mixture.
 */
#include "learn/em/classes.h"

#include "math/special.h"

/* Classes coincide when each explains the other's rows to within this many nats a row. */
#define COINCIDENT 1e-3

const OptionSpec k_option[] = {{"k", OPTION_INTEGER, "3", 1, MAX_CLASSES}, {NULL}};

int
class_count(const Counts *counts, const Json *options)
{
	int k = option_int(options, "k", 0);

	if (k > fmax(counts->totals.rows, totals_size(&counts->totals)))
		bad_argument(errmsg("k is %d, but there are only %.0f rows", k, counts->totals.rows),
					 errhint("Ask for fewer classes."));
	return k;
}

void
name_classes(Variable *class, const Json *names)
{
	Json *labels = json_new_object();
	Dictionary seen;

	if (names == NULL)
		return;
	if (names->n != class->n_states)
		bad_argument(errmsg("option \"names\" must have one name for each class"),
					 errdetail("It has %d, and k is %d.", names->n, class->n_states),
					 errhint("List the names in the order of the classes' numbers."));
	dictionary_init(&seen, CurrentMemoryContext);
	for (int c = 0; c < names->n; c++)
	{
		Span name = label_trim(span_of(names->items[c]->text));

		if (name.length == 0 || dictionary_find(&seen, name) >= 0)
			bad_argument(errmsg("option \"names\" gives class %d a blank or repeated name", c + 1),
						 errhint("Give each class a name of its own."));
		dictionary_add(&seen, name);
		json_add(labels, class->states[c], json_string(span_string(name)));
	}
	wording_add_codes(&class->wording, class->keys.context, labels);
}

/* The log likelihood of one class's rows under another's parameters; "params" is by node. */
static double
cross_fit(const Model *model, double *const *params, int rows_of, int params_of)
{
	double sum = 0;

	CHECK_FOR_INTERRUPTS();
	for (int i = 0; i < model->n_nodes; i++)
	{
		const ModelNode *node = model->nodes[i];
		int share = node->family->n_configs / model->schema->vars[model->target]->n_states;

		if (node->family->n_given == 0 || node->family->given[0] != model->target ||
			params[i] == NULL)
			continue;
		for (int c = 0; c < share; c++)
		{
			double fit = node->kind->log_likelihood(node, rows_of * share + c,
													params[i] + (size_t) (params_of * share + c) *
																	node_width(node));

			sum += isnan(fit) ? 0 : fmax(fit, -1e100);
		}
	}
	return sum;
}

/* Pairs each class with one of "init", the best-matched pair first. */
static int *
places_as_before(const EmTask *task, int k)
{
	const Model *model = task->model;
	const double *sizes = model->nodes[model->target]->family->counts;
	double *match = new_array(double, (int64) k *k);
	int *places = new_array(int, k);

	for (int c = 0; c < k; c++)
	{
		for (int old = 0; old < k; old++)
			match[c * k + old] =
				cross_fit(model, task->given.params, c, old) / fmax(sizes[c], 1e-100);
		normalize_logs(match + (size_t) c * k, k);
	}
	for (int round = 0; round < k; round++)
	{
		int best = first_largest(match, k * k);

		CHECK_FOR_INTERRUPTS();
		places[best / k] = best % k;
		for (int i = 0; i < k; i++)
			match[best / k * k + i] = match[i * k + best % k] = -1;
	}
	return places;
}

int *
number_classes(EmTask *task)
{
	Model *model = task->model;
	const Family *classes = model->nodes[model->target]->family;
	int *places;

	/* A fixed table or zero says which class is which, and so does a single start from "init". */
	if (given_names_states(&task->given) ||
		(task->given.has_init && option_int(model->meta, "starts", 1) == 1))
		return NULL;
	places = task->given.has_init ? places_as_before(task, classes->width)
								  : places_by_size(classes->counts, classes->width);
	model_move_states(model, model->target, places);
	return places;
}

/* Whether two classes are nearly the same. "own" is each class's log likelihood on its own rows. */
static bool
coincide(const Model *model, double *const *params, const double *own, int a, int b)
{
	const double *sizes = model->nodes[model->target]->family->counts;
	double loss = own[a] - cross_fit(model, params, a, b) + own[b] - cross_fit(model, params, b, a);

	return loss < COINCIDENT * (sizes[a] + sizes[b]);
}

void
warn_of_weak_classes(const Model *model, Notices *notices)
{
	const Family *classes = model->nodes[model->target]->family;
	double **params = new_array(double *, model->n_nodes);
	double *own = new_array(double, classes->width);
	bool coincident = false;

	for (int i = 0; i < model->n_nodes; i++)
		params[i] = model->nodes[i]->params;
	for (int b = 0; b < classes->width; b++)
	{
		bool empty =
			classes->counts[b] < 1e-2 * fmin(1, totals_size(&model->totals) / model->totals.rows);

		if (empty && notice_is_new(notices, "empty", ""))
			ereport(WARNING, errcode(ERRCODE_WARNING),
					errmsg("class %d of %d is empty", b + 1, classes->width),
					errhint("The data support fewer classes."));
		own[b] = cross_fit(model, params, b, b);
		for (int a = 0; a < b && !empty && !coincident; a++)
		{
			coincident = coincide(model, params, own, a, b);
			if (coincident && notice_is_new(notices, "coincide", ""))
				ereport(WARNING, errcode(ERRCODE_WARNING),
						errmsg("classes %d and %d of %d coincide", a + 1, b + 1, classes->width),
						errhint("The data support fewer classes."));
		}
	}
}

/* Relative entropy: 1 when every row's class is certain, and 0 when the rows tell nothing. */
void
record_entropy(Model *model, double entropy)
{
	int k = model->schema->vars[model->target]->n_states;

	if (k > 1)
		json_set(model->meta, "entropy",
				 json_number(fmax(1 - entropy / (totals_size(&model->totals) * log(k)), 0)));
}
