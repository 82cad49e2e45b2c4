/*
 * Checks on the fields and numbers of stored values. The bounds keep all arithmetic on them finite.
 */
#include "model/stored/stored.h"

#include "math/moments.h"
#include "math/special.h"
#include "model/kinds/undirected.h"

#define MAX_COUNT 1e80
#define MAX_SQUARES 1e280

/* NULL if the key is absent. */
const Json *
meta_field(const Json *meta, const char *key, JsonKind kind, const char *owner)
{
	const Json *field = json_get(meta, key);

	if (field != NULL && field->kind != kind)
		bad_value("\"%s\" in the meta of \"%s\" has the wrong type", key, owner);
	return field;
}

double
meta_number(const Json *meta, const char *key, double low, double high, double otherwise,
			const char *owner)
{
	const Json *field = meta_field(meta, key, JSON_NUMBER, owner);

	if (field != NULL && !(field->number >= low && field->number <= high))
		bad_value("\"%s\" in the meta of \"%s\" is out of range", key, owner);
	return field != NULL ? field->number : otherwise;
}

/* An array of finite numbers, of length n unless n is -1; NULL if the key is absent. */
double *
meta_numbers(const Json *meta, const char *key, int64 n, const char *owner)
{
	const Json *field = meta_field(meta, key, JSON_ARRAY, owner);
	double *numbers;

	if (field == NULL)
		return NULL;
	if (n >= 0 && field->n != n)
		bad_value("\"%s\" in the meta of \"%s\" has the wrong length", key, owner);
	numbers = new_array(double, field->n);
	for (int i = 0; i < field->n; i++)
	{
		numbers[i] = field->items[i]->number;
		if (field->items[i]->kind != JSON_NUMBER || !isfinite(numbers[i]))
			bad_value("\"%s\" in the meta of \"%s\" must hold numbers", key, owner);
	}
	return numbers;
}

int
name_position(const char *name, const char *const *names, int n, const char *what)
{
	for (int i = 0; name != NULL && i < n; i++)
		if (strcmp(names[i], name) == 0)
			return i;
	bad_value("\"%s\" is not a known %s", name != NULL ? clipped(name) : "", what);
}

void
check_length(Numbers numbers, int64 expected, const char *what, const char *owner)
{
	if (numbers.n != expected)
		bad_value("\"%s\" has " INT64_FORMAT
				  " %s, but its states and parents call for " INT64_FORMAT,
				  owner, numbers.n, what, expected);
}

void
check_weights(const double *weights, int64 n, const char *owner)
{
	for (int64 i = 0; i < n; i++)
		if (!is_within(weights[i], 0, MAX_COUNT))
			bad_value("\"%s\" has the count %s", owner, number_text(weights[i]));
}

static bool
moments_are_valid(const double *moments, int d)
{
	bool valid = is_within(moments[0], 0, MAX_COUNT);

	for (int i = 0; i < d; i++)
	{
		double squares = moments[moments_product(d, i, i)];

		valid &= fabs(moments[1 + i]) <= 2 * MAX_VALUE && is_within(squares, 0, MAX_SQUARES) &&
				 squares <= moments[0] * 1e3 * MAX_VALUE * MAX_VALUE;
		for (int j = 0; j < i; j++)
			valid &= fabs(moments[moments_product(d, i, j)]) <=
					 1.001 * sqrt(squares) * sqrt(moments[moments_product(d, j, j)]) + 1e-140;
	}
	return valid;
}

void
check_counts(const Family *family, const char *owner)
{
	if (family->base != NULL)
		check_weights(family->base, family->n_configs, owner);
	if (family->dimension == 0)
		check_weights(family->counts, family_cells(family), owner);
	for (int config = 0; family->dimension > 0 && config < family->n_configs; config++)
		if (!moments_are_valid(family_block(family, config), family->dimension))
			bad_value("the counts of \"%s\" are not the moments of any numbers", owner);
}

void
check_params(const ModelNode *node, const char *owner)
{
	refuse_potential(node->meta, owner);
	for (int config = 0; config < node->family->n_configs; config++)
	{
		CHECK_FOR_INTERRUPTS();
		node->kind->check(node, node_block(node, config), owner);
	}
}
