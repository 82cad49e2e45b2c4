/*
 * Finished counts for every pair of features.
 */
#include "data/pairs/pairs.h"

#include "math/moments.h"

/* A smaller share of a table adds nothing to its information, and its ratios could overflow. */
#define NEGLIGIBLE_SHARE 1e-100

/* Whole counts up to this have their n log n in a table. */
#define SMALL_COUNT 1023

/* Less information than this in a table of small counts is the rounding of none. */
#define LEAST_INFORMATION 1e-10

static double
pair_cells(const Variable *a, const Variable *b)
{
	if (a->kind == VAR_GAUSSIAN && b->kind == VAR_GAUSSIAN)
		return moments_width(2);
	return (double) margin_width(a) * margin_width(b);
}

Pairs *
pairs_shape(const Schema *schema, int target)
{
	Pairs *pairs = new_object(Pairs);
	double cells = 0;
	int64 index = 0;
	int n = 0;

	pairs->schema = schema;
	pairs->target = target;
	pairs->n_classes = target >= 0 ? schema->vars[target]->n_states : 1;
	pairs->features = new_array(int, schema->n);
	pairs->positions = new_array(int, schema->n);
	for (int v = 0; v < schema->n; v++)
	{
		pairs->positions[v] = is_feature(schema, v, target) ? n : -1;
		if (pairs->positions[v] >= 0)
			pairs->features[n++] = v;
	}
	pairs->n_features = n;

	memory_require(0.5 * n * n * sizeof(int64), "the counts of all pairs", "use fewer columns");
	pairs->offsets = new_array(int64, (int64) n * (n - 1) / 2);
	for (int b = 0; b < n; b++)
	{
		CHECK_FOR_INTERRUPTS();
		for (int a = 0; a < b; a++)
		{
			pairs->offsets[index++] = (int64) fmin(cells, 1e18);
			cells += pairs->n_classes *
					 pair_cells(schema->vars[pairs->features[a]], schema->vars[pairs->features[b]]);
		}
	}
	memory_require(cells * sizeof(double), "the counts of all pairs",
				   "use fewer columns or states");
	pairs->n_cells = (int64) cells;
	return pairs;
}

Family *
pair_shape(const Schema *schema, int target, int parent, int child)
{
	int parents[] = {target, parent};

	return family_shape(schema, child, parents + (target < 0), 2 - (target < 0));
}

/* The family whose counts lie as those of the pair do in the flat array. */
Family *
pair_stored_shape(const Schema *schema, int target, int earlier, int later)
{
	return schema->vars[earlier]->kind == VAR_GAUSSIAN && schema->vars[later]->kind != VAR_GAUSSIAN
			   ? pair_shape(schema, target, later, earlier)
			   : pair_shape(schema, target, earlier, later);
}

static void
copy_moments(double *into, const double *from, const Family *family)
{
	if (family->n_inputs > 0 && family->inputs[0] > family->var)
		moments_select(into, from, 2, (int[]){1, 0}, 2);
	else
		memcpy(into, from, family->width * sizeof(double));
}

static void
fetch_table(const Pairs *pairs, int64 offset, bool transposed, Family *family)
{
	int size = family->sizes[family->n_given - 1];

	for (int config = 0; config < family->n_configs; config++)
	{
		int state = config % size;
		int64 start = offset + (int64) (config - state) * family->width;

		for (int s = 0; s < family->width; s++)
		{
			int64 cell = start + (transposed ? s * size + state : state * family->width + s);

			family_block(family, config)[s] = pairs->counts[cell];
			if (pairs->base != NULL)
				family->base[config] += pairs->base[cell];
		}
	}
}

/* The counts of the child given the class and the parent. */
Family *
pairs_family(const Pairs *pairs, int parent, int child)
{
	Family *family = pair_shape(pairs->schema, pairs->target, parent, child);
	int64 offset = pairs_offset(pairs, parent, child);

	family_allocate(family, pairs->schema, pairs->base != NULL);
	if (family->kind == VAR_CATEGORICAL)
	{
		fetch_table(pairs, offset, parent > child, family);
		return family;
	}
	for (int config = 0; config < family->n_configs; config++, offset += family->width)
	{
		copy_moments(family_block(family, config), pairs->counts + offset, family);
		if (pairs->base != NULL)
			family->base[config] = pairs->base[offset];
	}
	return family;
}

/* The reverse of pairs_family, for a Gaussian child. */
void
pairs_store(Pairs *pairs, const Family *family)
{
	int64 offset = pairs_offset(pairs, family->parents[family->n_parents - 1], family->var);

	for (int config = 0; config < family->n_configs; config++, offset += family->width)
	{
		copy_moments(pairs->counts + offset, family_block(family, config), family);
		if (pairs->base != NULL)
			pairs->base[offset] = family->base[config];
	}
}

/* Copies one configuration between a layer of a family and that layer of the pair's flat cells. */
static void
transfer_block(const Family *family, int config, double *block, double *cells, bool storing)
{
	int parent = family->parents[family->n_parents - 1];
	int64 step = 1;

	cells += (int64) config * family->width;
	if (family->kind != VAR_CATEGORICAL)
	{
		copy_moments(storing ? cells : block, storing ? block : cells, family);
		return;
	}
	if (parent > family->var)
	{
		step = family->sizes[family->n_given - 1];
		cells -= config % step * (family->width - 1);
	}
	for (int s = 0; s < family->width; s++)
		if (storing)
			cells[s * step] = block[s];
		else
			block[s] = cells[s * step];
}

static void
transfer_layers(const Pairs *pairs, const Family *family, bool storing)
{
	int64 offset = pairs_offset(pairs, family->parents[family->n_parents - 1], family->var);

	for (int layer = 0; layer < family->n_layers; layer++)
	{
		CHECK_FOR_INTERRUPTS();
		for (int config = 0; config < family->n_configs; config++)
			transfer_block(family, config, family_layer(family, config, layer),
						   pairs->layers + layer * pairs->n_cells + offset, storing);
	}
}

Family *
pairs_layered_family(const Pairs *pairs, int parent, int child)
{
	Family *family = pairs_family(pairs, parent, child);

	family_reserve_layers(family, pairs->schema, pairs->n_layers);
	transfer_layers(pairs, family, false);
	return family;
}

void
pairs_store_layers(Pairs *pairs, const Family *family)
{
	transfer_layers(pairs, family, true);
}

/* The mutual information of a table times its weight, which is added to "total". */
static double
table_information(const double *table, int height, int width, double *columns, double *total)
{
	double weight = 0;
	double sum = 0;

	for (int j = 0; j < width; j++)
	{
		double column = 0;

		for (int i = 0; i < height; i++)
			column += table[(int64) i * width + j];
		columns[j] = column;
		weight += column;
	}
	for (int i = 0; i < height; i++, table += width)
	{
		double row = 0;

		for (int j = 0; j < width; j++)
			row += table[j];
		for (int j = 0; j < width; j++)
			if (table[j] > NEGLIGIBLE_SHARE * weight)
				sum += table[j] * log(table[j] / row / (columns[j] / weight));
	}
	*total += weight;
	return sum;
}

static const double *
n_log_n_table(void)
{
	static double terms[SMALL_COUNT + 1];

	if (terms[SMALL_COUNT] == 0)
		for (int n = 1; n <= SMALL_COUNT; n++)
			terms[n] = n * log(n);
	return terms;
}

/*
 * The same with no logarithm to compute, as in a small group. False, with nothing added, unless the
 * counts are whole and their sum is small.
 */
static inline bool
add_small_information(const double *table, int height, int width, const double *terms,
					  double *total, double *information)
{
	int weight = 0;
	double sum = 0;

	for (int i = 0; i < height; i++)
	{
		int row = 0;

		for (int j = 0; j < width; j++)
		{
			double cell = table[(int64) i * width + j];

			if (!(cell >= 0 && cell <= SMALL_COUNT - weight - row) || (int) cell != cell)
				return false;
			row += (int) cell;
			sum += terms[(int) cell];
		}
		weight += row;
		sum -= terms[row];
	}
	for (int j = 0; j < width; j++)
	{
		double column = 0;

		for (int i = 0; i < height; i++)
			column += table[(int64) i * width + j];
		sum -= terms[(int) column];
	}
	sum += terms[weight];
	*information += sum > LEAST_INFORMATION ? sum : 0;
	*total += weight;
	return true;
}

/* Counts that are whole and have a small sum. */
typedef struct SmallSum
{
	int weight;	  /* or -1 if they are not such counts */
	double terms; /* the sum of n log n */
} SmallSum;

static inline SmallSum
small_sum(const double *counts, int64 n, const double *terms)
{
	SmallSum sum = {0};

	for (int64 i = 0; i < n; i++)
	{
		if (!(counts[i] >= 0 && counts[i] <= SMALL_COUNT) || (int) counts[i] != counts[i] ||
			(sum.weight += (int) counts[i]) > SMALL_COUNT)
			return (SmallSum){-1};
		sum.terms += terms[(int) counts[i]];
	}
	return sum;
}

/*
 * Two features that are known in the same rows have their own counts as the margins of their
 * tables. This is one feature's share of the terms of those margins, in the classes from "first" to
 * "end".
 */
static SmallSum
margin_terms(const Family *family, int first, int end, const double *terms)
{
	SmallSum sum =
		small_sum(family_block(family, first), (int64) (end - first) * family->width, terms);

	for (int c = first; sum.weight > 0 && c < end; c++)
		sum.terms -= terms[(int) family_weight(family, c)] / 2;
	return sum;
}

/*
 * The mutual information of every two categorical features, by pairs_index, in nats for each row:
 * in one class, or given the class if that is -1. It is -1 if no row knows both. "families" has
 * each variable's counts given the class.
 */
double *
pairs_information(const Pairs *pairs, Family *const *families, int class)
{
	double *information = new_array(double, (int64) pairs->n_features *(pairs->n_features - 1) / 2);
	const double *terms = n_log_n_table();
	SmallSum *margins = new_array(SmallSum, pairs->n_features);
	int first = Max(class, 0);
	int end = class < 0 ? pairs->n_classes : class + 1;

	for (int b = 0; b < pairs->n_features; b++)
	{
		const Variable *later = pairs->schema->vars[pairs->features[b]];
		double *columns = new_array(double, later->n_states);

		if (later->kind == VAR_CATEGORICAL)
			margins[b] = margin_terms(families[pairs->features[b]], first, end, terms);
		for (int a = 0; later->kind == VAR_CATEGORICAL && a < b; a++)
		{
			const Variable *earlier = pairs->schema->vars[pairs->features[a]];
			int64 index = pairs_index(pairs, pairs->features[a], pairs->features[b]);
			int64 size = (int64) earlier->n_states * later->n_states;
			double total = 0;
			double sum = 0;

			if (earlier->kind != VAR_CATEGORICAL)
				continue;
			CHECK_FOR_INTERRUPTS();
			if (margins[a].weight > 0 && margins[a].weight == margins[b].weight)
			{
				SmallSum cells = small_sum(pairs->counts + pairs->offsets[index] + first * size,
										   (end - first) * size, terms);

				if (cells.weight == margins[a].weight)
				{
					double gain = cells.terms - (margins[a].terms + margins[b].terms);

					information[index] = gain > LEAST_INFORMATION ? gain / cells.weight : 0;
					continue;
				}
			}
			for (int c = first; c < end; c++)
			{
				const double *table = pairs->counts + pairs->offsets[index] + c * size;
				int height = earlier->n_states;

				if (!add_small_information(table, height, later->n_states, terms, &total, &sum))
					sum += table_information(table, height, later->n_states, columns, &total);
			}
			information[index] = total > 0 ? Max(sum / total, 0) : -1;
		}
		pfree(columns);
	}
	pfree(margins);
	return information;
}
