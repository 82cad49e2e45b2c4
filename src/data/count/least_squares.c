/*
 * Gathering, merging and finishing the factor of a regression.
 */
#include "data/count/least_squares.h"

#include "math/reflect.h"
#include "math/triangle.h"

LeastSquares *
least_squares_create(void)
{
	LeastSquares *squares = new_object(LeastSquares);

	squares->context = CurrentMemoryContext;
	squares->n = 1;
	squares->terms = copy_array(Regressor, (&(Regressor){-1, -1}), 1);
	squares->shifts = new_array(double, 1);
	squares->factor = new_array(double, 1);
	squares->noise = -1;
	return squares;
}

static int
variable_terms(const Variable *var)
{
	return var->kind == VAR_CATEGORICAL ? var->n_states : 1;
}

void
require_regressor(const Variable *var)
{
	if (var->kind != VAR_GAUSSIAN && var->kind != VAR_CATEGORICAL)
		fail(ERRCODE_DATATYPE_MISMATCH,
			 errmsg("column \"%s\" is of kind \"%s\", which regression does not take", var->name,
					kind_names[var->kind]),
			 errhint("Make it a number or a label, or list it in option \"exclude\"."));
}

static int
count_terms(const Schema *schema, int target, int noise)
{
	const Variable *widest = NULL;
	int64 n = 1;

	for (int v = 0; v < schema->n; v++)
	{
		const Variable *var = schema->vars[v];

		if ((v == target || v == noise) && var->kind != VAR_GAUSSIAN)
			fail(ERRCODE_DATATYPE_MISMATCH,
				 errmsg("the %s \"%s\" is not a number", v == target ? "target" : "noise",
						var->name),
				 errhint("Leave it out of options \"bins\" and \"states\"."));
		require_regressor(var);
		if (widest == NULL || variable_terms(var) > variable_terms(widest))
			widest = var;
		n += v == noise ? 0 : variable_terms(var);
	}
	if (n > MAX_TERMS + 2)
		too_large(errmsg("the regression has more than %d terms, %d of them for \"%s\"", MAX_TERMS,
						 variable_terms(widest), widest->name),
				  errhint("Each state is a term. List a measurement in option \"continuous\", and "
						  "an identifier in \"exclude\"."));
	return (int) n;
}

/* Makes room in the factor for new terms, each of which was zero in every row so far. */
static void
widen(LeastSquares *squares, int n)
{
	LeastSquares old = *squares;

	memory_require(sizeof(double) * (double) n * (n + REFLECT_ROWS), "the sums of the regression",
				   "use fewer columns or states");
	squares->terms = new_array_in(squares->context, Regressor, n);
	squares->shifts = new_array_in(squares->context, double, n);
	squares->factor = new_array_in(squares->context, double, (int64) n *n);
	for (int i = 0; i < old.n; i++)
	{
		squares->terms[i] = old.terms[i];
		squares->shifts[i] = old.shifts[i];
		memcpy(squares->factor + (size_t) i * n, old.factor + (size_t) i * old.n,
			   old.n * sizeof(double));
	}
	pfree(old.terms);
	pfree(old.shifts);
	pfree(old.factor);
}

static void
append_terms(LeastSquares *squares, const Schema *schema, int var, int from)
{
	for (int s = from; s < variable_terms(schema->vars[var]); s++)
		squares->terms[squares->n++] =
			(Regressor){var, schema->vars[var]->kind == VAR_CATEGORICAL ? s : -1};
}

/* Takes in the variables and states that the schema has gained. */
void
least_squares_grow(LeastSquares *squares, const Schema *schema, int target, int noise)
{
	int n = count_terms(schema, target, noise);
	int *present;

	squares->noise = noise;
	if (n == squares->n)
		return;
	present = new_array(int, schema->n);
	for (int i = 1; i < squares->n; i++)
		present[squares->terms[i].var]++;
	widen(squares, n);
	for (int v = 0; v < schema->n; v++)
		if (v != noise && v != target)
			append_terms(squares, schema, v, present[v]);
	if (target >= 0)
		append_terms(squares, schema, target, present[target]);
	pfree(present);
}

/* A LeastSquares with its terms in their finished order, and no rows counted. */
LeastSquares *
least_squares_shape(const Schema *schema, int target, int noise)
{
	LeastSquares *squares = least_squares_create();

	least_squares_grow(squares, schema, target, noise);
	return squares;
}

double
checked_noise(const Schema *schema, int noise, double sd)
{
	if (!(sd >= MIN_NOISE && sd <= MAX_NOISE))
		bad_data(errmsg("noise column \"%s\" has the value %s", schema->vars[noise]->name,
						number_text(sd)),
				 errhint("A standard deviation is a number from 1e-50 to 1e50."));
	return sd;
}

/* What each row is multiplied by: the root of its weight, over its noise. */
static void
row_scales(LeastSquares *squares, const Schema *schema, const Batch *batch, double *scales)
{
	for (int r = 0; r < batch->n_rows; r++)
		scales[r] = batch->weights[r] == 1 ? 1 : sqrt(batch->weights[r]);
	for (int r = 0; squares->noise >= 0 && r < batch->n_rows; r++)
	{
		double sd =
			checked_noise(schema, squares->noise, batch_column(batch, squares->noise)[r].number);

		scales[r] /= sd;
		squares->log_noise += batch->weights[r] * log(sd);
	}
}

WIDEST_LANES static void
fill_numbers(double *column, const Value *cells, double shift, const double *scales, int n)
{
	int r = 0;

	for (; r + LANES <= n; r += LANES)
	{
		Lanes x;

		memcpy(&x, cells + r, sizeof(x));
		*(Lanes *) (column + r) = (x - shift) * *(const Lanes *) (scales + r);
	}
	for (; r < n; r++)
		column[r] = (cells[r].number - shift) * scales[r];
}

static void
fill_column(double *column, const LeastSquares *squares, int index, const Batch *batch, int first,
			const double *scales, int n)
{
	Regressor term = squares->terms[index];
	const Value *cells = batch_column(batch, Max(term.var, 0)) + first;

	if (term.var < 0)
		memcpy(column, scales, n * sizeof(double));
	else if (term.state < 0)
		fill_numbers(column, cells, squares->shifts[index], scales, n);
	else
		for (int r = 0; r < n; r++)
			column[r] = ((cells[r].code == term.state) - squares->shifts[index]) * scales[r];
}

/* The rows must be complete. */
void
least_squares_count(LeastSquares *squares, const Schema *schema, const Batch *batch)
{
	double scales[MAX_BATCH_ROWS];
	char *space = palloc(sizeof(double) * squares->n * REFLECT_ROWS + sizeof(Lanes));
	double *block = (double *) TYPEALIGN(sizeof(Lanes), space);

	row_scales(squares, schema, batch, scales);
	for (int i = 1; squares->factor[0] == 0 && batch->n_rows > 0 && i < squares->n; i++)
	{
		Regressor term = squares->terms[i];
		Value first = batch_column(batch, term.var)[0];

		squares->shifts[i] = term.state < 0 ? first.number : first.code == term.state;
	}
	for (int first = 0; first < batch->n_rows; first += REFLECT_ROWS)
	{
		int n = Min(batch->n_rows - first, REFLECT_ROWS);
		int height = (int) TYPEALIGN(REFLECT_STEP, n);

		for (int i = 0; i < squares->n; i++)
		{
			double *column = block + (size_t) i * height;

			fill_column(column, squares, i, batch, first, scales + first, n);
			memset(column + n, 0, (height - n) * sizeof(double));
		}
		reflect_block(squares->factor, squares->n, block, height);
	}
	pfree(space);
}

/* Where each term of one LeastSquares lies in another. */
int *
term_places(const LeastSquares *into, const LeastSquares *from, const Recoding *recoding)
{
	int *places = new_array(int, from->n);

	for (int i = 1; i < from->n; i++)
	{
		Regressor term = from->terms[i];
		int var = recoding->vars[term.var];
		int state = term.state < 0 ? -1 : recoded_state(recoding, term.var, term.state);

		for (int j = 1; j < into->n; j++)
			if (into->terms[j].var == var && into->terms[j].state == state)
				places[i] = j;
	}
	return places;
}

/*
 * Adds another factor, by counting its rows in place of the data that it came from. Only its first
 * row depends on the shifts, and so needs adjusting.
 */
void
least_squares_absorb(LeastSquares *into, const LeastSquares *from, const Recoding *recoding,
					 double scale)
{
	int *places = term_places(into, from, recoding);
	double *shifts = new_array(double, into->n);
	double *row = new_array(double, into->n);

	for (int i = 1; i < from->n; i++)
		shifts[places[i]] = from->shifts[i];
	if (into->factor[0] == 0)
		memcpy(into->shifts, shifts, into->n * sizeof(double));
	for (int i = 0; i < from->n; i++)
	{
		for (int j = 0; j < into->n; j++)
			row[j] = i == 0 ? sqrt(scale) * from->factor[0] * (shifts[j] - into->shifts[j]) : 0;
		for (int j = i; j < from->n; j++)
			row[places[j]] += sqrt(scale) * from->factor[(size_t) i * from->n + j];
		triangle_add_row(into->factor, into->n, row);
	}
	into->log_noise += scale * from->log_noise;
}

/* Moves each shift to its term's mean; the first row keeps what rounding the mean loses. */
static void
centre(LeastSquares *squares)
{
	for (int i = 1; squares->factor[0] > 0 && i < squares->n; i++)
	{
		double mean = squares->shifts[i] + squares->factor[i] / squares->factor[0];

		squares->factor[i] -= squares->factor[0] * (mean - squares->shifts[i]);
		squares->shifts[i] = mean;
	}
}

void
refuse_large_sums(void)
{
	fail(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE, errmsg("the sums of the regression are too large"),
		 errhint("Rescale the columns, the weights or the noise."));
}

/* A finished copy that, up to rounding, does not depend on the order of the rows. */
LeastSquares *
least_squares_finish(const LeastSquares *squares, int target, const Recoding *recoding,
					 double scale)
{
	LeastSquares *finished = least_squares_shape(
		recoding->to, target, squares->noise >= 0 ? recoding->vars[squares->noise] : -1);

	least_squares_absorb(finished, squares, recoding, scale);
	for (int64 i = 0; i < (int64) finished->n * finished->n; i++)
		if (!(fabs(finished->factor[i]) <= MAX_FACTOR))
			refuse_large_sums();
	triangle_settle(finished->factor, finished->n, COLLINEAR);
	centre(finished);
	return finished;
}
