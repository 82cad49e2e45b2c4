/*
 * Matching a label by its meaning. Letter case, spacing and the spelling of a number are tried
 * first, and then the words for true and false.
 */
#include "data/schema/matching.h"

#include <float.h>

#include "catalog/namespace.h"
#include "nodes/value.h"

#define NO_MATCH ((StateMatch){UNKNOWN, UNKNOWN})

typedef enum Style
{
	STYLE_BOOLEAN,
	STYLE_ANSWER,
	STYLE_DIGIT
} Style;

typedef struct Truth
{
	const char *key;
	bool value;
	Style style;
} Truth;

static const Truth truths[] = {{"true", true, STYLE_BOOLEAN}, {"false", false, STYLE_BOOLEAN},
							   {"t", true, STYLE_BOOLEAN},	  {"f", false, STYLE_BOOLEAN},
							   {"yes", true, STYLE_ANSWER},	  {"no", false, STYLE_ANSWER},
							   {"y", true, STYLE_ANSWER},	  {"n", false, STYLE_ANSWER},
							   {"1", true, STYLE_DIGIT},	  {"0", false, STYLE_DIGIT}};

struct Matcher
{
	const Variable *var;
	bool unicode; /* the server can lower the case of any letter */
	Dictionary keys;
	StateMatch *by_key;
	StateMatch by_truth[2];
	bool has_answers; /* some state is worded as yes or no */
};

/*
 * Digits that a double holds exactly, so that two long identifiers stay apart. An exponent needs
 * its sign, as a float prints it, since 2e1 is more likely a code.
 */
static bool
is_short_number(Span label)
{
	int digits = 0;

	for (int i = 0; i < label.length; i++)
	{
		char c = label.data[i];

		if (c == 'e')
			return digits <= DBL_DIG && i + 1 < label.length && strchr("+-", label.data[i + 1]);
		if (strchr("0123456789.+-", c) == NULL)
			return false;
		digits += c >= '0' && (digits > 0 || c != '0');
	}
	return digits <= DBL_DIG;
}

static Span
key_of(const Matcher *matcher, Span label)
{
	char *key = span_string(label_without_zeros(label_fold(label, matcher->unicode)));
	int length = 0;
	double number;

	if (is_short_number(span_of(key)) && label_number(span_of(key), &number) && isfinite(number))
		return span_of(number_text(number));
	for (const char *at = key; *at != '\0'; at++)
		if (at[0] != ' ' || at[1] != ' ')
			key[length++] = *at;
	return (Span){key, length};
}

static const Truth *
truth_of(Span key)
{
	for (size_t i = 0; i < lengthof(truths); i++)
		if (span_is(key, truths[i].key))
			return &truths[i];
	return NULL;
}

static void
add_candidate(StateMatch *match, int state)
{
	if (match->state == UNKNOWN)
		match->state = state;
	else if (match->rival == UNKNOWN)
		match->rival = state;
}

/*
 * Among other states, a word is a truth only beside its opposite: F next to M is not false. And 0
 * and 1 among others are points of a scale.
 */
static void
find_truths(Matcher *matcher)
{
	bool has_others = false;
	bool has_digits = false;

	matcher->by_truth[false] = matcher->by_truth[true] = NO_MATCH;
	for (int k = 0; k < matcher->keys.n; k++)
	{
		const Truth *truth = truth_of(span_of(matcher->keys.words[k]));

		has_others |= truth == NULL && strcmp(matcher->keys.words[k], MISSING_LABEL) != 0;
		if (truth == NULL)
			continue;
		has_digits |= truth->style == STYLE_DIGIT;
		matcher->has_answers |= truth->style == STYLE_ANSWER;
		add_candidate(&matcher->by_truth[truth->value], matcher->by_key[k].state);
		add_candidate(&matcher->by_truth[truth->value], matcher->by_key[k].rival);
	}
	if (has_others && (has_digits || matcher->by_truth[false].state == UNKNOWN ||
					   matcher->by_truth[true].state == UNKNOWN))
		matcher->by_truth[false] = matcher->by_truth[true] = NO_MATCH;
}

Matcher *
matcher_create(const Variable *var, MemoryContext context)
{
	Matcher *matcher = new_array_in(context, Matcher, 1);

	matcher->var = var;
	matcher->unicode = OidIsValid(
		get_collation_oid(list_make2(makeString("pg_catalog"), makeString("und-x-icu")), true));
	matcher->by_key = new_array_in(context, StateMatch, var->n_states);
	dictionary_init(&matcher->keys, context);
	for (int s = 0; s < var->n_states; s++)
	{
		Span key = key_of(matcher, span_of(var->states[s]));
		int index = dictionary_find(&matcher->keys, key);

		CHECK_FOR_INTERRUPTS();
		if (index < 0)
			matcher->by_key[dictionary_add(&matcher->keys, key)] = (StateMatch){s, UNKNOWN};
		else
			add_candidate(&matcher->by_key[index], s);
	}
	find_truths(matcher);
	return matcher;
}

StateMatch
matcher_find(const Matcher *matcher, Span label)
{
	int trimmed = variable_find(matcher->var, label_trim(label));
	const Truth *truth;
	Span key;
	int index;

	if (trimmed >= 0)
		return (StateMatch){trimmed, UNKNOWN};
	key = key_of(matcher, label);
	index = dictionary_find(&matcher->keys, key);
	if (index >= 0)
		return matcher->by_key[index];

	/* Questionnaires code yes and no as 1 and 2 in either order, so 1 need not mean yes. */
	truth = truth_of(key);
	if (truth == NULL || (truth->style == STYLE_DIGIT && matcher->has_answers))
		return NO_MATCH;
	return matcher->by_truth[truth->value];
}

void
match_report(const Variable *var, const char *label, StateMatch match, int level)
{
	if (match.rival == UNKNOWN)
		bad_argument(errmsg("variable \"%s\" has no state \"%s\"", var->name, clipped(label)),
					 errhint_nearest(label, var->states, var->n_states, "states"));
	ereport(level, errcode(level >= ERROR ? ERRCODE_INVALID_PARAMETER_VALUE : ERRCODE_WARNING),
			errmsg("\"%s\" could be the state \"%s\" or \"%s\" of \"%s\"%s", clipped(label),
				   clipped(var->states[match.state]), clipped(var->states[match.rival]), var->name,
				   level >= ERROR ? "" : ", so it counts as unknown"),
			errhint("Spell it as one of them, or train with one spelling. Option \"normalize\" "
					"joins states that differ in case."));
}

int
state_require(const Variable *var, const char *label)
{
	StateMatch match = {variable_find(var, span_of(label)), UNKNOWN};

	if (match.state == UNKNOWN)
		match = matcher_find(matcher_create(var, CurrentMemoryContext), span_of(label));
	if (match.state == UNKNOWN || match.rival != UNKNOWN)
		match_report(var, label, match, ERROR);
	return match.state;
}
