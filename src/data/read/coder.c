/*
 * From a cell to a value.
 */
#include "data/read/coder.h"

#include "port/pg_bitutils.h"

/* A float column with more whole values than this is taken to be a true measurement. */
#define FEW_WHOLE_VALUES 11

/* Answer codes match whatever their case and surrounding space. */
static bool
is_missing_code(const Variable *var, Span label)
{
	if (var->n_missing == 0)
		return false;
	label = label_without_zeros(label_fold(label, var->normalize));
	for (int i = 0; i < var->n_missing; i++)
		if (span_is(label, var->missing[i]))
			return true;
	return false;
}

bool
label_is_unknown(const Variable *var, Span label)
{
	return label_trim(label).length == 0 || is_missing_code(var, label);
}

static int
add_state(const Coder *coder, Span label)
{
	Variable *var = coder->var;
	int code;

	if (var->order == ORDER_DECLARED && !(var->missing_as_state && span_is(label, MISSING_LABEL)))
		bad_data(errmsg("column \"%s\" has the value \"%s\", which is not among its states",
						var->name, clipped(span_string(label))),
				 errhint("Add it to option \"states\" or \"missing\", or set \"normalize\" if only "
						 "its case or spacing differs."));
	code = variable_intern(var, label);
	if (step_kind(var->kind) == VAR_CATEGORICAL && var->order != ORDER_DECLARED &&
		var->n_states > coder->max_states)
		too_large(
			errmsg("column \"%s\" has more than %d states", var->name, coder->max_states),
			errhint("List an identifier or free text in option \"exclude\", and a measurement "
					"in \"continuous\" or \"bins\"; or raise \"max_states\"."));
	return code;
}

/* The one state that a label plainly means, or UNKNOWN. Words are matched only as they are spelt.
 */
static int
state_meant(Coder *coder, Span label)
{
	const Variable *var = coder->var;
	StateMatch match;

	if (var->kind == VAR_WORDS)
		return UNKNOWN;
	if (coder->matcher == NULL)
		coder->matcher = matcher_create(var, coder->context);
	match = matcher_find(coder->matcher, label);
	if (match.state != UNKNOWN && match.rival == UNKNOWN)
		return match.state;
	if (coder->unseen == UNSEEN_REFUSED)
		match_report(var, span_string(label), match, ERROR);
	if (match.rival != UNKNOWN && notice_is_new(coder->notices, "ambiguous", var->name))
		match_report(var, span_string(label), match, WARNING);
	return UNKNOWN;
}

static void
note_unmatched(Coder *coder, Span label)
{
	if (coder->unmatched++ == 0)
		coder->first_unmatched = MemoryContextStrdup(coder->context, clipped(span_string(label)));
	else if (!coder->unmatched_vary)
		coder->unmatched_vary = strcmp(clipped(span_string(label)), coder->first_unmatched) != 0;
	if (coder->on_unseen != NULL)
		coder->on_unseen(coder->on_unseen_argument, label);
}

static int
state_of(Coder *coder, Span label, bool is_number)
{
	Variable *var = coder->var;
	int code;

	/* Known labels go through add_state too, which keeps the shortest spelling of a number. */
	if (coder->unseen == UNSEEN_ADDED && var->order != ORDER_DECLARED)
		return add_state(coder, is_number && var->order == ORDER_MIXED ? label_without_zeros(label)
																	   : label);
	code = variable_find(var, label);
	if (code < 0 && is_number)
		code = variable_find(var, label_without_zeros(label));
	if (code < 0 && coder->unseen == UNSEEN_ADDED)
		return add_state(coder, label);
	if (code < 0)
		code = state_meant(coder, label);
	if (code >= 0)
	{
		coder->matched++;
		return code;
	}
	note_unmatched(coder, label);
	return coder->marks_unseen ? UNSEEN_STATE : UNKNOWN;
}

Value
code_null(Coder *coder)
{
	Variable *var = coder->var;

	if (!var->missing_as_state || var->kind != VAR_CATEGORICAL)
		return unknown_value(var->kind);
	if (coder->unseen == UNSEEN_ADDED)
		return (Value){.code = add_state(coder, span_of(MISSING_LABEL))};
	return (Value){.code = variable_find(var, span_of(MISSING_LABEL))};
}

Value
code_gap(Coder *coder)
{
	VarKind kind = coder->var->kind;

	return kind_has_steps(kind) ? unknown_value(step_kind(kind)) : code_null(coder);
}

void
add_step(Bag *steps, const Variable *var, Value step)
{
	BagItem *item = &steps->items[steps->n++];

	CHECK_FOR_INTERRUPTS();
	if (!value_is_known(step, step_kind(var->kind)))
		*item = (BagItem){UNKNOWN, 0};
	else
		*item = var->kind == VAR_SERIES ? (BagItem){0, step.number} : (BagItem){step.code, 1};
}

static void
note_whole_value(Variable *var, double x)
{
	/*
	 * Each whole number sets a bit. The modulus is prime, so that 10, 20 and 30 get different ones.
	 */
	if (x == rint(x))
		var->whole_values |= UINT64CONST(1) << (int) fmod(fabs(x), 61);
	if (x != rint(x) || pg_popcount64(var->whole_values) > FEW_WHOLE_VALUES)
		var->whole_values = PG_UINT64_MAX;
}

Value
code_number(Coder *coder, double x)
{
	Variable *var = coder->var;

	if (isnan(x))
		return code_gap(coder);
	for (int i = 0; i < var->n_missing; i++)
		if (x == var->missing_numbers[i] || x == (float) var->missing_numbers[i])
			return code_gap(coder);

	if (fabs(x) > MAX_VALUE)
		fail(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE,
			 errmsg("column \"%s\" has %s", var->name,
					isinf(x) ? "an infinite value" : "a value beyond 1e100"),
			 errhint("Replace it with NULL, or list it in option \"missing\"."));
	if (var->cuts != NULL)
		return (Value){.code = variable_bin(var, x)};
	if (var->kind == VAR_BETA && (x < 0 || x > 1))
		fail(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE,
			 errmsg("column \"%s\" has the value %s, which is not a proportion", var->name,
					number_text(x)),
			 errhint(
				 "Option \"proportions\" takes values from 0 to 1; divide a percentage by 100."));
	if (coder->unseen == UNSEEN_ADDED && var->whole_values != PG_UINT64_MAX)
		note_whole_value(var, x);
	return (Value){.number = x == 0 ? 0 : x};
}

Value
code_label(Coder *coder, Span label, bool is_number)
{
	const Variable *var = coder->var;
	double x;

	if (label_is_unknown(var, label))
		return code_gap(coder);
	if (!coder_takes_numbers(coder))
		return (Value){.code = state_of(coder, label, is_number)};

	if (variable_number(var, label, &x))
		return code_number(coder, x);
	if (variable_is_time(var))
		fail(ERRCODE_INVALID_DATETIME_FORMAT,
			 errmsg("column \"%s\" has the value \"%s\", which is not a date", var->name,
					clipped(span_string(label))),
			 errhint("Write it as 2024-03-31, 2024-03-31 14:30 or 2024-03-31T14:30:00+02:00."));
	if (var->cuts == NULL || variable_find(var, label) < 0)
		fail(ERRCODE_INVALID_TEXT_REPRESENTATION,
			 errmsg("column \"%s\" has the value \"%s\", which is not a number", var->name,
					clipped(span_string(label))),
			 errhint("Write numbers with a decimal point and no separators, and list answer codes "
					 "in option \"missing\"."));
	return (Value){.code = variable_find(var, label)};
}

void
code_item(BagCoder *items, Span label, double amount)
{
	int code;

	CHECK_FOR_INTERRUPTS();
	if (label_trim(label).length == 0)
		return;
	if (is_missing_code(items->coder->var, label))
	{
		items->refused = true;
		return;
	}
	items->answered = true;
	code = state_of(items->coder, label, false);
	if (code != UNKNOWN)
		items->bag->items[items->bag->n++] = (BagItem){code, amount};
}

/* A cell that holds only "refused" is unknown; an empty one means that none was chosen. */
Value
code_bag(BagCoder *items)
{
	bag_sort(items->bag, items->coder->var->kind);
	return (Value){.bag = items->refused && !items->answered ? NULL : items->bag};
}
