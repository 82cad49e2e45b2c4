/*
 * The order in which findings are made, and those about how a variable's answers are to be read.
 */
#include "assess/codebook/codebook.h"

#include "assess/codebook/phrases.h"
#include "assess/codebook/ratings.h"
#include "data/schema/selection.h"

#define MOST_BANDS 30
#define MOST_STRAY_WORDS 10

/* Up to this many integers serve as states, which every learner takes. */
#define MOST_INTEGER_STATES 100

/* An age or a year with more values than this is a number, not a list of groups. */
#define MOST_NAMED_STATES 20

/* It may be spelt in several ways. */
static bool
has_one_answer(const Entry *entry)
{
	const char *first;

	if (entry->n_answers == 0 || entry->n_answers != entry->distinct)
		return false;
	if (entry->n_answers == 1 || !tally_is_text(entry->tally))
		return entry->n_answers == 1;
	first = span_string(label_fold(span_of(entry->answers[0]->bytes), false));
	for (int i = 0; i < entry->n_answers; i++)
		if (entry->answers[i]->form == VALUE_LONG ||
			strcmp(first, span_string(label_fold(span_of(entry->answers[i]->bytes), false))) != 0)
			return false;
	return true;
}

/* A box can be labelled "Don't know", but a column of NA is empty. */
static void
keep_lone_refusal(Entry *entry, double rows)
{
	if (entry->n_answers > 0 || entry->n_codes != 1 || entry->codes[0]->form != VALUE_REFUSAL ||
		strlen(entry->codes[0]->bytes) <= strlen("#NULL!") || entry->tally->answered == rows)
		return;
	entry->answers[entry->n_answers++] = entry->codes[--entry->n_codes];
	entry->cells = (double) entry->tally->answered;
	entry->distinct = 1;
}

static void
find_header(Entry *entry)
{
	for (int i = 0; i < entry->n_codes; i++)
		if (entry->codes[i]->form == VALUE_HEADER)
		{
			entry_add(entry, "header_row", REMEDY_NONE,
					  psprintf("\"%s\" comes from a further line of headers, loaded as a row. "
							   "Delete such rows, and look again.",
							   clipped(entry->codes[i]->bytes)))
				->is_urgent = true;
			return;
		}
}

static bool
is_clear_box(const Codebook *codebook, int c)
{
	return c >= 0 && c < codebook->n &&
		   (codebook->entries[c].is_checkbox ||
			(has_one_answer(&codebook->entries[c]) &&
			 codebook->entries[c].cells < 0.95 * (double) codebook->census->rows));
}

/* A column with one answer is a tick box, unless nearly all rows have it and it stands alone. */
static void
find_checkbox(Codebook *codebook, int c)
{
	Entry *entry = &codebook->entries[c];
	Kept *tick = entry->answers[0];
	double rows = (double) codebook->census->rows;

	if (entry->cells == rows || (!is_clear_box(codebook, c) && !is_clear_box(codebook, c - 1) &&
								 !is_clear_box(codebook, c + 1)))
	{
		entry_exclude(entry, "constant", "Every answer is the same.");
		return;
	}
	entry->is_checkbox = true;
	if (tick->number == 1 && entry->n_answers == 1 && entry->n_codes > 0 &&
		entry->codes[0]->number < 0)
	{
		/* The commonest negative code is the empty box. Any other is still no answer. */
		int empty = 0;

		for (int i = 1; i < entry->n_codes && entry->codes[i]->number < 0; i++)
			empty = entry->codes[i]->count > entry->codes[empty]->count ? i : empty;
		entry->answers[0] = entry->codes[empty];
		entry->answers[entry->n_answers++] = tick;
		entry->cells += (double) entry->codes[empty]->count;
		entry->distinct++;
		memmove(entry->codes + empty, entry->codes + empty + 1,
				(--entry->n_codes - empty) * sizeof(Kept *));
		entry_add(entry, "checkbox", REMEDY_CATEGORICAL,
				  psprintf("A tick box: 1 is ticked, and %s is not. Both are answers.",
						   value_text(entry->answers[0])));
		return;
	}
	entry->is_ticked_or_blank = true;
	entry_add(entry, "checkbox", REMEDY_GAP_IS_STATE,
			  "A tick box: a blank means not ticked, so it becomes a state.");
}

/* Numbers that learners would take as states. A few words among them count as codes. */
static bool
is_measurement(const Entry *entry)
{
	static const char amounts[] = "age|ppage|year|years|months|weeks|days|hours|minutes|";
	const Tally *tally = entry->tally;
	int labelled = tally->declared.categories != NULL ? tally->declared.categories->n : 0;

	if (entry_is_numbered_name(entry))
		return false;
	if (tally_is_number(tally) && form_is_float(tally->type.form))
		return tally->has_fractions || entry->distinct > Max(MOST_POINTS, labelled);
	if (tally_is_number(tally))
		return entry->distinct >
			   Max(has_phrase(entry->hints, amounts) ? MOST_NAMED_STATES : MOST_INTEGER_STATES,
				   labelled);
	if (!tally_is_text(tally) || entry->number_cells < 0.95 * entry->cells ||
		tally->words.level > 0 || tally->words.n > MOST_STRAY_WORDS ||
		tally->forms[VALUE_LONG] > 0 || tally->forms[VALUE_FORMATTED] > 0)
		return false;

	/* Postcodes and the like keep their leading zeros. */
	for (int i = 0; i < entry->n_answers; i++)
		if (entry->answers[i]->bytes[0] == '0' && entry->answers[i]->number >= 1)
			return false;

	/* As labels, "1" and "1.0" would be two states. */
	for (int i = 1; i < entry->n_answers; i++)
		if (entry->answers[i]->number == entry->answers[i - 1]->number &&
			label_trim(span_of(entry->answers[i]->bytes)).length !=
				label_trim(span_of(entry->answers[i - 1]->bytes)).length)
			return true;
	return entry->distinct - tally->words.n > Max(MOST_POINTS + 1, labelled);
}

static void
find_codes(Entry *entry)
{
	Json *codes = value_list(entry->codes, entry->n_codes);
	int64 cells = 0;

	for (int i = 0; i < entry->n_codes; i++)
		cells += entry->codes[i]->count;
	for (int i = 0; entry->is_measured && i < entry->n_answers; i++)
		if (isnan(entry->answers[i]->number))
		{
			json_append(codes, json_string(entry->answers[i]->bytes));
			cells += entry->answers[i]->count;
		}
	if (entry->tally->codes.level > 0 || codes->n > MAX_MISSING_CODES)
		entry_exclude(entry, "missing_code",
					  "Too many values mean no answer to list them. Make them NULL in a view.");
	else if (codes->n > 0)
		entry_add(entry, "missing_code", REMEDY_MISSING,
				  psprintf("No answer is written as %s, in %lld %s. That counts as a blank.",
						   listed(codes), (long long) cells, cells == 1 ? "row" : "rows"))
			->labels = codes;
}

/* Gives the commonest spelling of each answer, and returns how many they are. */
static int
find_spellings(Entry *entry, const char **labels)
{
	Kept **commonest = new_array(Kept *, entry->n_answers);
	Dictionary folded;
	bool found = false;

	dictionary_init(&folded, CurrentMemoryContext);
	for (int i = 0; i < entry->n_answers; i++)
	{
		Kept *value = entry->answers[i];
		Span key = label_fold(span_of(value->bytes), false);
		int same = dictionary_find(&folded, key);

		if (same >= 0 && !found && value->form != VALUE_LONG)
			found = entry_add(entry, "spelling", REMEDY_NORMALIZE,
							  psprintf("\"%s\" and \"%s\" differ only in case or spacing. They "
									   "count as one.",
									   clipped(labels[same]), clipped(value->bytes)));
		if (same < 0)
			same = dictionary_add(&folded, key);
		if (commonest[same] == NULL || value->count > commonest[same]->count)
			commonest[same] = value;
		labels[same] = commonest[same]->bytes;
	}
	return folded.n;
}

static void
add_scale(Entry *entry, const char *what, const Json *states)
{
	entry_add(entry, "scale", REMEDY_STATES, psprintf("%s, in the order %s.", what, listed(states)))
		->labels = states;
}

static void
find_worded_scale(Entry *entry)
{
	const char **labels = new_array(const char *, entry->n_answers);
	int n = find_spellings(entry, labels);
	bool is_bytewise = true;

	if (n < 3 || n > MOST_BANDS || entry->tally->forms[VALUE_LONG] > 0)
		return;
	if (order_ratings(labels, n))
	{
		add_scale(entry, "A rating in words", json_strings(labels, n));
		return;
	}
	if (!order_bands(labels, n))
		return;

	/* Learners find the order of such labels by themselves, but list them bytewise. */
	for (int i = 1; i < n; i++)
		is_bytewise &= strcmp(labels[i - 1], labels[i]) < 0;
	if (!is_bytewise)
		add_scale(entry, "Numbered answers or bands", json_strings(labels, n));
}

/* Whether value labels show the numbers to be only names, such as those of regions. */
static bool
is_nominal(const Entry *entry)
{
	const char **labels = new_array(const char *, entry->n_answers);

	for (int i = 0; i < entry->n_answers; i++)
	{
		labels[i] = declared_label(&entry->tally->declared, NULL, entry->answers[i]->number);
		if (labels[i] == NULL)
			return false;
	}
	return entry->n_answers > MOST_BANDS ||
		   (entry->n_answers > 2 && !order_ratings(labels, entry->n_answers) &&
			!order_bands(labels, entry->n_answers));
}

static void
find_numbered_scale(Entry *entry)
{
	const Tally *tally = entry->tally;
	bool is_float = form_is_float(tally->type.form);

	if (entry_is_numbered_name(entry))
		entry_add(entry, "category", REMEDY_CATEGORICAL,
				  "Its numbers name places, people or groups, so they are read as states.");
	else if (is_nominal(entry))
		entry_add(entry, "category", REMEDY_CATEGORICAL,
				  "Its numbers stand for labels in no known order, so they are read as states.");
	else if (is_float && entry->high - entry->low <= Max(MOST_POINTS, entry->distinct) &&
			 entry->cells >= 3 * entry->distinct && tally_is_exact(tally) &&
			 fabs(entry->high) < 1e5)
		add_scale(entry, "A few whole numbers stored as floats. They are read as states",
				  value_list(entry->answers, entry->n_answers));
	else if (!is_float && entry->distinct >= MANY_NUMBERED_STATES)
		entry_add(entry, "many_states", REMEDY_NONE,
				  "Its integers could be amounts or codes, and most learners read them as states. "
				  "If they are amounts, list it in \"continuous\".");
	else
		entry->is_measured = is_float;
}

static void
find_reading(Entry *entry)
{
	const Tally *tally = entry->tally;

	find_codes(entry);
	if (entry->is_ticked_or_blank && entry->n_answers > 1)
		find_spellings(entry, new_array(const char *, entry->n_answers));
	if (entry->is_settled || entry->is_checkbox || entry->distinct < 2)
		return;
	if (entry->is_measured && !form_is_float(tally->type.form))
		entry_add(entry, "number", REMEDY_CONTINUOUS,
				  tally_is_text(tally)
					  ? "Numbers stored as text. They are read as numbers."
					  : "Too many integers to be states. They are read as numbers.");
	else if (!entry->is_measured && tally_is_number(tally))
		find_numbered_scale(entry);
	else if (tally_is_text(tally) && tally_is_exact(tally))
		find_worded_scale(entry);
}

Codebook *
codebook_create(const Census *census, const char *target)
{
	Codebook *codebook = new_object(Codebook);
	double rows = (double) census->rows;

	*codebook = (Codebook){census, census->n, new_array(Entry, census->n)};
	for (int c = 0; c < codebook->n; c++)
	{
		Entry *entry = &codebook->entries[c];

		CHECK_FOR_INTERRUPTS();
		entry_init(entry, &census->tallies[c]);
		entry->is_target = target != NULL && strcmp(target, entry->tally->name) == 0;
		keep_lone_refusal(entry, rows);
		entry->is_measured = entry->distinct > 1 && is_measurement(entry);
		find_header(entry);
	}

	/* Without rows there is no evidence. */
	if (rows == 0)
		return codebook;
	find_weights(codebook);
	find_design(codebook);
	find_fieldwork(codebook);
	for (int c = 0; c < codebook->n; c++)
	{
		Entry *entry = &codebook->entries[c];

		CHECK_FOR_INTERRUPTS();
		if (entry->n_answers == 0)
			entry_exclude(entry, "constant", "No row has an answer.");
		else if (!entry->is_settled)
			find_role(entry, rows);
		if (!entry->is_settled && has_one_answer(entry) && !entry->tally->type.is_array &&
			entry->tally->type.form != CELL_TSVECTOR)
			find_checkbox(codebook, c);
		if (!entry->is_settled)
			find_reading(entry);
	}
	find_routing(codebook);
	return codebook;
}
