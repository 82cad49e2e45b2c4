/*
 * Gathering what the findings need, a row at a time.
 */
#include "assess/codebook/census.h"

#include "assess/codebook/phrases.h"
#include "common/hashfn.h"
#include "data/schema/selection.h"
#include "math/moments.h"
#include "mb/pg_wchar.h"
#include "utils/array.h"
#include "utils/datum.h"

#define SAMPLED_ROWS 4096
#define ROWS_BETWEEN_CHECKS 64

Census *
census_create(int n_columns)
{
	Census *census = new_object(Census);

	census->context = memory_context(CurrentMemoryContext);
	census->n = n_columns;
	census->tallies = new_array(Tally, n_columns);
	census->row = new_array(uint8, n_columns);
	return census;
}

/*
 * -1 to -9; 7, 8 and 9; 66, 777 and the like; 95 to 98, 995 to 998 and so on; and 99.9, 999.99 and
 * the like. Each may have either sign.
 */
bool
number_is_suspect(double x)
{
	int64 digits;
	int last;

	if (!(fabs(x) <= 1e10))
		return false;
	if (x != rint(x))
	{
		double round = pow(10, rint(log10(fabs(x))));

		return round >= 100 &&
			   (fabs(x) == (10 * round - 1) / 10 || fabs(x) == (100 * round - 1) / 100);
	}
	digits = (int64) fabs(x);
	last = (int) (digits % 10);
	if (digits < 10)
		return x < 0 || last >= 7;
	if (last < 5)
		return false;
	digits /= 10;
	last = last >= 6 && digits % 10 == last ? last : 9;
	while (digits % 10 == last)
		digits /= 10;
	return digits == 0;
}

static ValueForm
form_of_number(const Tally *tally, double x)
{
	if (!(fabs(x) <= MAX_VALUE) || declared_missing(&tally->declared, NULL, x))
		return VALUE_DECLARED;
	return number_is_suspect(x) ? VALUE_SUSPECT : VALUE_NUMBER;
}

static ValueForm
form_of_text(const Tally *tally, Span text, double *number)
{
	const char *trimmed;

	if (text.length > LONGEST_VALUE)
		return VALUE_LONG;
	trimmed = span_string(label_trim(text));
	if (label_number(text, number) && isfinite(*number))
		return form_of_number(tally, *number);
	*number = NAN;
	if (declared_missing(&tally->declared, trimmed, NAN))
		return VALUE_DECLARED;
	if (reads_as_refusal(trimmed))
		return VALUE_REFUSAL;
	if (reads_as_header(trimmed))
		return VALUE_HEADER;
	if (reads_as_time(trimmed))
		return VALUE_TIME;
	return reads_as_formatted(trimmed) ? VALUE_FORMATTED : VALUE_WORDS;
}

/* An item can be a code for no answer, but is never a number or a time. */
static ValueForm
form_of_item(const Tally *tally, Span text)
{
	ValueForm form = form_of_text(tally, text, &(double){0});

	return form == VALUE_REFUSAL || form == VALUE_DECLARED ? form : VALUE_WORDS;
}

/*
 * The item of a text array that has just one; otherwise its data is NULL. Only such an item can
 * stand for no answer, since "refused" among others is a word.
 */
static Span
lone_item(const CellType *type, Datum cell)
{
	ArrayType *array;

	if (!type->is_array || (type->form != CELL_TEXT && type->form != CELL_PADDED))
		return (Span){0};
	array = DatumGetArrayTypeP(cell);
	if (ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array)) != 1 || array_contains_nulls(array))
		return (Span){0};
	return cell_label(type, PointerGetDatum(ARR_DATA_PTR(array)));
}

static void
note_extreme(Extreme *extreme, double x, bool is_beyond)
{
	if (extreme->count == 0 || is_beyond)
		*extreme = (Extreme){x, 0};
	extreme->count += x == extreme->number;
}

static void
note_cell(Tally *tally, ValueForm form, double x)
{
	tally->answered++;
	tally->forms[form]++;
	if (form == VALUE_NUMBER || form == VALUE_SUSPECT)
		moments_add(tally->moments, 1, &x, 1);
	if (form != VALUE_NUMBER)
		return;
	note_extreme(&tally->low, x, x < tally->low.number);
	note_extreme(&tally->high, x, x > tally->high.number);
	tally->has_fractions |= x != rint(x);
}

static uint64
hash_of(const void *bytes, int length)
{
	return hash_bytes_extended(bytes, length, 0);
}

static Kept *
find_value(const Tally *tally, uint64 hash)
{
	Kept *kept = distinct_find(&tally->numbers, hash);

	if (kept == NULL)
		kept = distinct_find(&tally->words, hash);
	return kept != NULL ? kept : distinct_find(&tally->codes, hash);
}

/* Counts a value that is not among those kept, and returns its code. */
static uint8
add_value(Census *census, Tally *tally, uint64 hash, Span text, double number)
{
	ValueForm form = isnan(number) ? VALUE_WORDS : form_of_number(tally, number);
	Distinct *distinct;
	Kept *kept;

	if (tally_is_text(tally))
		form = form_of_text(tally, text, &number);
	else if (tally->type.is_array && text.data != NULL)
		form = form_of_item(tally, text);
	note_cell(tally, form, number);
	distinct = form == VALUE_NUMBER ? &tally->numbers : &tally->words;
	kept = distinct_add(form >= VALUE_SUSPECT ? &tally->codes : distinct, hash, DEFAULT_MAX_STATES,
						census->context);
	if (kept == NULL)
		return LAST_CODE;
	tally->n_codes = Min(tally->n_codes + 1, LAST_CODE);
	kept->code = (uint8) tally->n_codes;
	kept->count = 1;
	kept->form = (uint8) form;
	kept->number = number;
	if (text.data != NULL)
	{
		int length = pg_mbcliplen(text.data, text.length, LONGEST_VALUE);

		kept->bytes = memcpy(new_array_in(census->context, char, length + 1), text.data, length);
	}
	return kept->code;
}

/* Returns the cell's code, and gives its hash unless it is blank. */
static uint8
add_cell(Census *census, Tally *tally, Datum cell, uint64 *hash)
{
	const CellType *type = &tally->type;
	Span text = {0};
	double number = NAN;
	Kept *kept;

	if (tally_is_number(tally))
	{
		/* Adding zero turns -0 into 0. A long integer has more digits than a double. */
		number = cell_number(type, cell) + 0.0;
		if (isnan(number))
			return BLANK_CODE;
		*hash = type->form == CELL_INT8 ? hash_of(&cell, sizeof(cell))
										: hash_of(&number, sizeof(number));
	}
	else if (type->is_array || type->form == CELL_OTHER || type->form == CELL_TSVECTOR)
	{
		text = lone_item(type, cell);
		*hash = text.data != NULL ? hash_of(text.data, text.length)
								  : hash_bytes_uint32_extended(
										datum_image_hash(cell, tally->by_value, tally->length), 0);
	}
	else
	{
		text = cell_label(type, cell);
		if (label_trim(text).length == 0)
			return BLANK_CODE;
		*hash = hash_of(text.data, text.length);
	}
	kept = find_value(tally, *hash);
	if (kept == NULL)
		return add_value(census, tally, *hash, text, number);
	kept->count++;
	note_cell(tally, kept->form, kept->number);
	return kept->code;
}

void
census_add(Census *census, const Datum *cells, const bool *nulls)
{
	uint64 row_hash = 0;
	Kept *kept;

	CHECK_FOR_INTERRUPTS();
	for (int c = 0; c < census->n; c++)
	{
		uint64 hashes[2] = {row_hash, 0};

		census->row[c] =
			nulls[c] ? BLANK_CODE : add_cell(census, &census->tallies[c], cells[c], &hashes[1]);
		row_hash = hash_of(hashes, sizeof(hashes));
	}
	kept = distinct_find(&census->sample, row_hash);
	if (kept == NULL)
		kept = distinct_add(&census->sample, row_hash, SAMPLED_ROWS, census->context);
	if (kept != NULL && kept->count++ == 0)
		kept->bytes =
			memcpy(new_array_in(census->context, char, census->n), census->row, census->n);
	if (census->rows++ % ROWS_BETWEEN_CHECKS == 0)
		memory_require((double) MemoryContextMemAllocated(census->context, true),
					   "the values of the source's columns", "give a view of fewer columns");
}

/* Where the values kept never repeat, it is likely that none does. */
static double
estimate(const Distinct *distinct, int64 cells)
{
	Kept **list;
	bool repeats = false;

	if (distinct->level == 0)
		return distinct->n;
	list = distinct_list(distinct);
	for (int i = 0; i < distinct->n; i++)
		repeats |= list[i]->count > 1;
	pfree(list);
	if (!repeats && distinct_estimate(distinct) > 0.85 * (double) cells)
		return (double) cells;
	return fmin(fmax(distinct_estimate(distinct), DEFAULT_MAX_STATES + 1), (double) cells);
}

double
tally_distinct(const Tally *tally)
{
	int64 words = 0;

	for (int form = VALUE_FORMATTED; form < VALUE_SUSPECT; form++)
		words += tally->forms[form];
	return estimate(&tally->numbers, tally->forms[VALUE_NUMBER]) + estimate(&tally->words, words) +
		   estimate(&tally->codes, tally->answered - words - tally->forms[VALUE_NUMBER]);
}
