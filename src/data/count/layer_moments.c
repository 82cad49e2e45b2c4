/*
 * Gathering, merging and finishing the moments of a regression's layers.
 */
#include "data/count/layer_moments.h"

#include "math/lanes.h"
#include "math/quads.h"

/*
 * Limits on the products of four: the terms, the cells in all strata, and the variables times the
 * terms, whose square is in proportion to the time for a row. None depends on a setting, so the
 * same rows always give the same model.
 */
#define MAX_FOURTH_TERMS 52
#define MAX_FOURTH_CELLS 2e6
#define MAX_FOURTH_WORK 1100

/* A smaller sum of fourth powers may have underflowed. */
#define LEAST_FOURTH 1e-200

static int64
sorted_place(const int *terms, int order)
{
	int64 place = terms[0] + seconds_of(terms[1]);

	return order == 2 ? place
					  : place + seconds_of(terms[2]) * (terms[2] + 2) / 3 + fourths_of(terms[3]);
}

int64
product_place(int *terms, int order)
{
	for (int i = 1; i < order; i++)
		for (int j = i; j > 0 && terms[j - 1] > terms[j]; j--)
		{
			int later = terms[j - 1];

			terms[j - 1] = terms[j];
			terms[j] = later;
		}
	return sorted_place(terms, order);
}

static int
order_for(const LeastSquares *squares, const Schema *schema, const Design *design)
{
	int n = squares->n;

	return design->kind <= DESIGN_STRATA && n <= MAX_FOURTH_TERMS &&
				   schema->n * n <= MAX_FOURTH_WORK &&
				   (double) fourths_of(n) * design->stratum_names.n <= MAX_FOURTH_CELLS
			   ? 4
			   : 2;
}

static void
resize(const LeastSquares *squares, const Design *design, int n_layers)
{
	LayerMoments *moments = squares->layers;
	LayerMoments old = *moments;
	LayerMoments wider = {old.order, squares->n, n_layers, old.has_rows};

	memory_require(sizeof(double) * (double) (all_seconds(&wider) + all_fourths(&wider)),
				   design_is_declared(design)
					   ? psprintf("the sums of the regression in each of %d %s",
								  design_layers(design) / (1 + (design->kind == DESIGN_STRATA)),
								  design_kind_names[design->kind])
					   : "the sums of the regression",
				   "use fewer columns or states");
	wider.shifts = new_array_in(squares->context, double, wider.n);
	wider.seconds = new_array_in(squares->context, double, all_seconds(&wider));
	wider.fourths = new_array_in(squares->context, double, all_fourths(&wider));
	for (int j = 0; j < old.n; j++)
		wider.shifts[j] = old.shifts[j];
	for (int layer = 0; old.order > 0 && layer < old.n_layers; layer++)
	{
		memcpy(layer_seconds(&wider, layer), layer_seconds(&old, layer),
			   seconds_of(old.n) * sizeof(double));
		if (old.order == 4 && layer_is_squared(design, layer))
			memcpy(layer_fourths(&wider, layer), layer_fourths(&old, layer),
				   fourths_of(old.n) * sizeof(double));
	}
	*moments = wider;
	memory_free(old.shifts);
	memory_free(old.seconds);
	memory_free(old.fourths);
}

void
layer_moments_grow(LeastSquares *squares, const Schema *schema, const Design *design)
{
	LayerMoments *moments = squares->layers;
	int needed = design_layers(design);

	if (moments == NULL)
	{
		moments = squares->layers = new_array_in(squares->context, LayerMoments, 1);
		moments->order = 4;
	}
	moments->order = Min(moments->order, order_for(squares, schema, design));

	/* Clusters keep arriving in a table that is sorted by them, so leave room for more. */
	if (needed > moments->n_layers)
		resize(squares, design, Max(needed, moments->n_layers + moments->n_layers / 4));
	else if (squares->n > moments->n)
		resize(squares, design, moments->n_layers);
}

/* False for a row with a gap. The first that has none sets the shifts. */
static bool
read_terms(const LeastSquares *squares, const Schema *schema, const Batch *batch, int row,
		   double *x)
{
	LayerMoments *moments = squares->layers;

	for (int v = 0; v < batch->n_vars; v++)
		if (!variable_is_answered(schema->vars[v], batch_column(batch, v)[row]))
			return false;
	x[0] = 1;
	for (int j = 1; j < squares->n; j++)
	{
		Regressor term = squares->terms[j];
		Value value = batch_column(batch, term.var)[row];

		if (!moments->has_rows && term.state < 0)
			moments->shifts[j] = value.number;
		x[j] = term.state < 0 ? value.number - moments->shifts[j] : value.code == term.state;
	}
	moments->has_rows = true;
	return true;
}

WIDEST_LANES static void
add_seconds(double *sums, const double *x, int n, double weight)
{
	for (int a = 0; a < n; sums += ++a)
		if (x[a] != 0)
			add_scaled(sums, x, weight * x[a], a + 1);
}

/* The products that end in terms b and a are those two times the first products of two. */
WIDEST_LANES static void
add_fourths(double *sums, const double *x, int n, double weight)
{
	double pairs[MAX_FOURTH_TERMS * (MAX_FOURTH_TERMS + 1) / 2];

	memset(pairs, 0, seconds_of(n) * sizeof(double));
	add_seconds(pairs, x, n, 1);
	for (int a = 0; a < n; a++)
		for (int b = 0; x[a] != 0 && b <= a; b++)
			if (x[b] != 0)
				add_scaled(sums + sorted_place((int[]){0, 0, b, a}, 4), pairs, weight * x[a] * x[b],
						   (int) seconds_of(b + 1));
}

void
layer_moments_count(const LeastSquares *squares, const Schema *schema, const Design *design,
					const Batch *batch, const int *layers, const double *weights)
{
	const LayerMoments *moments = squares->layers;
	double x[MAX_TERMS + 2];

	for (int r = 0; moments != NULL && moments->order > 0 && r < batch->n_rows; r++)
	{
		double precision = 1;

		CHECK_FOR_INTERRUPTS();
		if (weights[r] == 0 || !read_terms(squares, schema, batch, r, x))
			continue;
		if (squares->noise >= 0)
			precision = pow(batch_column(batch, squares->noise)[r].number, -2);
		add_seconds(layer_seconds(moments, layers[r]), x, squares->n, weights[r] * precision);
		if (moments->order == 4 && layer_is_squared(design, layers[r]))
			add_fourths(layer_fourths(moments, layers[r]), x, squares->n,
						weights[r] * precision * precision);
	}
}

/* How to add one part's sums to another's. */
typedef struct Transfer
{
	int n;
	const int *places;
	double *moves; /* what the change of shifts adds to each term */
} Transfer;

/* Multiplies out the product of the moved terms. Term 0 is the ones, which stand in for the rest.
 */
static double
moved_sum(const Transfer *transfer, const double *sums, const int *terms, int order)
{
	double sum = 0;

	for (int kept = 0; kept < 1 << order; kept++)
	{
		int others[4] = {0};
		int next = order;
		double factor = 1;

		for (int i = order - 1; i >= 0; i--)
			if (kept >> i & 1)
				others[--next] = terms[i];
			else
				factor *= transfer->moves[terms[i]];
		if (factor != 0)
			sum += factor * sums[sorted_place(others, order)];
	}
	return sum;
}

static void
transfer_sums(const Transfer *transfer, double *into, const double *from, int order, double scale)
{
	int terms[4] = {0};

	CHECK_FOR_INTERRUPTS();
	while (from[0] > 0 && terms[order - 1] < transfer->n)
	{
		int places[4] = {0};
		int i = 0;

		for (int j = 0; j < order; j++)
			places[j] = transfer->places[terms[j]];
		into[product_place(places, order)] += scale * moved_sum(transfer, from, terms, order);
		for (; i < order - 1 && terms[i] == terms[i + 1]; i++)
			terms[i] = 0;
		terms[i]++;
	}
}

void
layer_moments_absorb(const LeastSquares *into, const LeastSquares *from, const Recoding *recoding,
					 double scale)
{
	const LayerMap *map = recoding->layers;
	const LayerMoments *part = from->layers;
	LayerMoments *moments = into->layers;
	Transfer transfer = {from->n, term_places(into, from, recoding), new_array(double, from->n)};

	moments->order = Min(moments->order, part->order);
	if (moments->order == 0 || !part->has_rows)
		return;
	for (int j = 1; j < from->n; j++)
	{
		if (!moments->has_rows)
			moments->shifts[transfer.places[j]] = part->shifts[j];
		transfer.moves[j] = part->shifts[j] - moments->shifts[transfer.places[j]];
	}
	moments->has_rows = true;
	for (int layer = 0; layer < map->n; layer++)
	{
		int to = map->layers[layer];
		double factor = layer_scale(map->to, layer, scale);

		transfer_sums(&transfer, layer_seconds(moments, to), layer_seconds(part, layer), 2, factor);
		if (moments->order == 4 && layer_is_squared(map->to, layer))
			transfer_sums(&transfer, layer_fourths(moments, to), layer_fourths(part, layer), 4,
						  factor);
	}
}

/* Finished sums are about the means of the numbers. */
static void
take_shifts(const LeastSquares *squares)
{
	for (int j = 1; j < squares->n; j++)
		squares->layers->shifts[j] = squares->terms[j].state < 0 ? squares->shifts[j] : 0;
	squares->layers->has_rows = squares->factor[0] > 0;
}

static bool
all_finite(const double *numbers, int64 n)
{
	for (int64 i = 0; i < n; i++)
		if (!isfinite(numbers[i]))
			return false;
	return true;
}

static bool
fourths_in_range(const LeastSquares *squares, const Design *design)
{
	const LayerMoments *moments = squares->layers;

	for (int j = 1; j < squares->n; j++)
	{
		double sum = 0;

		for (int layer = 0; layer < moments->n_layers; layer++)
			if (layer_is_squared(design, layer))
				sum += layer_fourths(moments, layer)[fourths_of(j + 1) - 1];
		if (sum < LEAST_FOURTH && squares->factor[(size_t) j * (squares->n + 1)] > 0)
			return false;
	}
	return all_finite(moments->fourths, all_fourths(moments));
}

void
layer_moments_finish(LeastSquares *finished, const LeastSquares *squares, const Recoding *recoding,
					 double scale)
{
	const Design *design = recoding->layers->to;
	LayerMoments *moments;

	layer_moments_grow(finished, recoding->to, design);
	moments = finished->layers;
	take_shifts(finished);
	layer_moments_absorb(finished, squares, recoding, scale);
	if (moments->order == 4 && !fourths_in_range(finished, design))
		moments->order = 2;
	if (all_finite(moments->seconds, all_seconds(moments)))
		return;
	if (design_is_declared(design))
		refuse_large_sums();
	moments->order = 0;
}

void
layer_moments_load(LeastSquares *squares, const Design *design, Numbers seconds, Numbers fourths)
{
	LayerMoments *moments = squares->layers = new_object(LayerMoments);

	*moments = (LayerMoments){.order = seconds.n > 0 || design_is_declared(design) ? 2 : 0,
							  .n = squares->n,
							  .n_layers = design_layers(design),
							  .shifts = new_array(double, squares->n),
							  .seconds = seconds.items,
							  .fourths = fourths.items};
	if (fourths.n > 0 && design->kind <= DESIGN_STRATA && squares->n <= MAX_FOURTH_TERMS)
		moments->order = 4;
	if (seconds.n != all_seconds(moments) || fourths.n != all_fourths(moments) ||
		!all_finite(seconds.items, seconds.n) || !all_finite(fourths.items, fourths.n))
		bad_value("the sums of its regression do not suit its sample design");
	take_shifts(squares);
}
