/*
 * Putting a schema in order, and merging one into another.
 */
#include "data/schema/recoding.h"

typedef struct Ranking
{
	const char *const *labels;
	StateOrder order;
	const double *counts; /* if not NULL, the commonest come first */
} Ranking;

static int
compare_ranked(const int *a, const int *b, const Ranking *ranking)
{
	int order;

	/* Single precision hides the rounding of weighted sums, which varies with row order. */
	if (ranking->counts != NULL && (float) ranking->counts[*a] != (float) ranking->counts[*b])
		return ranking->counts[*a] > ranking->counts[*b] ? -1 : 1;
	order = label_compare(ranking->labels[*a], ranking->labels[*b], ranking->order);
	return order != 0 ? order : *a - *b;
}

#define ST_SORT sort_ranked
#define ST_ELEMENT_TYPE int
#define ST_COMPARE compare_ranked
#define ST_COMPARE_ARG_TYPE const Ranking
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

static int *
first_integers(int n)
{
	int *integers = new_array(int, n);

	for (int i = 0; i < n; i++)
		integers[i] = i;
	return integers;
}

static Recoding *
recoding_create(const Schema *from, const Schema *to)
{
	Recoding *recoding = new_object(Recoding);

	recoding->from = from;
	recoding->to = to;
	recoding->vars = new_array(int, from->n);
	recoding->states = new_array(int *, from->n);
	return recoding;
}

static int *
sort_states(const Variable *from, Variable *to, const double *counts, int max_words)
{
	int *codes = new_array(int, from->n_states);
	int *sorted = first_integers(from->n_states);
	int kept = from->n_states;

	if (counts != NULL && kept > max_words)
	{
		sort_ranked(sorted, kept, &(Ranking){from->states, from->order, counts});
		kept = max_words;
		to->truncated = true;
	}
	sort_ranked(sorted, kept, &(Ranking){from->states, from->order, NULL});
	for (int i = 0; i < from->n_states; i++)
		codes[sorted[i]] =
			i < kept ? variable_intern(to, span_of(from->states[sorted[i]])) : UNKNOWN;
	pfree(sorted);
	return codes;
}

/*
 * A recoding to a new schema in canonical order. A variable with word_counts keeps its commonest
 * words.
 */
Recoding *
recoding_sorted(const Schema *from, double *const *word_counts, int max_words)
{
	Schema *to = schema_create();
	Recoding *recoding = recoding_create(from, to);
	int *sorted = first_integers(from->n);

	to->from_json = from->from_json;
	if (from->from_json)
		sort_ranked(sorted, from->n, &(Ranking){from->names.words, ORDER_TEXT, NULL});
	for (int i = 0; i < from->n; i++)
	{
		int v = sorted[i];
		Variable *var = schema_add_like(to, from->vars[v]);

		recoding->vars[v] = i;
		recoding->states[v] = sort_states(from->vars[v], var, word_counts[v], max_words);
	}
	return recoding;
}

static int
declared_states(const Variable *var)
{
	return var->n_states -
		   (var->missing_as_state && variable_find(var, span_of(MISSING_LABEL)) >= 0);
}

static bool
same_strings(const char *const *a, int n_a, const char *const *b, int n_b)
{
	for (int i = 0; n_a == n_b && i < n_a; i++)
		if (strcmp(a[i], b[i]) != 0)
			return false;
	return n_a == n_b;
}

/* What keeps two variables of one name from being merged, or NULL. */
static const char *
difference(const Variable *a, const Variable *b)
{
	if (a->kind != b->kind || a->order != b->order || a->hidden != b->hidden)
		return "its type";
	if (a->normalize != b->normalize)
		return "option \"normalize\"";
	if (a->missing_as_state != b->missing_as_state)
		return "option \"missing_as_state\"";
	if (!same_strings(a->missing, a->n_missing, b->missing, b->n_missing))
		return "option \"missing\"";
	if ((a->cuts == NULL) != (b->cuts == NULL) || a->n_cuts != b->n_cuts ||
		a->quantiles != b->quantiles)
		return "its cut points";
	if (a->order == ORDER_DECLARED &&
		!same_strings(a->states, declared_states(a), b->states, declared_states(b)))
		return a->cuts != NULL ? "its cut points" : "its declared states";
	return NULL;
}

/* Whether every cell gets the same value under both. */
bool
variables_code_alike(const Variable *a, const Variable *b)
{
	return difference(a, b) == NULL && same_strings(a->states, a->n_states, b->states, b->n_states);
}

static void
refuse_merge(const char *name, const char *problem)
{
	bad_argument(errmsg("cannot merge parts that disagree on \"%s\"", name),
				 errdetail("They differ in %s.", problem),
				 errhint("Learn every part from the same columns with the same options, and give "
						 "\"bins\" cut points, not a number."));
}

/* A recoding to an existing schema, which gains the variables and states that it lacks. */
Recoding *
recoding_into(const Schema *from, Schema *to)
{
	Recoding *recoding = recoding_create(from, to);
	bool open = to->n == 0 || (to->from_json && from->from_json);

	if (to->n == 0)
		to->from_json = from->from_json;
	for (int v = 0; !open && v < to->n; v++)
		if (schema_find(from, to->vars[v]->name) < 0)
			refuse_merge(to->vars[v]->name, "whether it is a variable");

	for (int v = 0; v < from->n; v++)
	{
		const Variable *var = from->vars[v];
		int index = schema_find(to, var->name);
		const char *problem = index >= 0 ? difference(var, to->vars[index]) : NULL;
		Variable *same;

		if (problem != NULL || (index < 0 && !open))
			refuse_merge(var->name, index < 0 ? "whether it is a variable" : problem);
		recoding->vars[v] = index >= 0 ? index : to->n;
		same = index >= 0 ? to->vars[index] : schema_add_like(to, var);
		same->whole_values |= var->whole_values;
		same->seen |= var->seen;
		wording_add_all(&same->wording, same->keys.context, var->wording);
		recoding->states[v] = new_array(int, var->n_states);
		for (int s = 0; s < var->n_states; s++)
			recoding->states[v][s] = variable_intern(same, span_of(var->states[s]));
	}
	return recoding;
}

static const Bag *
recode_bag(const Bag *from, const int *codes, VarKind kind)
{
	Bag *to = bag_create(CurrentMemoryContext, from->n);

	for (int i = 0; i < from->n; i++)
		if (codes[from->items[i].code] != UNKNOWN)
			to->items[to->n++] = (BagItem){codes[from->items[i].code], from->items[i].amount};
	bag_sort(to, kind);
	return to;
}

static const Bag *
recode_steps(const Bag *from, const int *codes)
{
	Bag *to = bag_create(CurrentMemoryContext, from->n);

	for (; to->n < from->n; to->n++)
	{
		BagItem step = from->items[to->n];

		to->items[to->n] = step.code == UNKNOWN ? step : (BagItem){codes[step.code], step.amount};
	}
	return to;
}

/* Translates a row. The values of variables that only the new schema has are left as they were. */
void
recode_row(const Recoding *recoding, const Value *from, Value *to)
{
	for (int v = 0; v < recoding->from->n; v++)
	{
		VarKind kind = recoding->from->vars[v]->kind;
		Value value = from[v];

		if (kind == VAR_CATEGORICAL && value.code != UNKNOWN)
			value.code = recoding->states[v][value.code];
		else if (kind == VAR_SEQUENCE && value.bag != NULL)
			value.bag = recode_steps(value.bag, recoding->states[v]);
		else if (kind_is_bag(kind) && kind != VAR_SERIES && value.bag != NULL)
			value.bag = recode_bag(value.bag, recoding->states[v], kind);
		to[recoding->vars[v]] = value;
	}
}
