/*
 * Putting ratings and bands in order. A scale with any label that is not understood is left alone.
 */
#include "assess/codebook/ratings.h"

#include "assess/codebook/phrases.h"
#include "data/schema/scale.h"

/* Each is in order. A question uses some of the phrases of one. */
static const char *const ladders[] = {
	"never|almost never|hardly ever|very rarely|rarely|seldom|not often|once in a while|"
	"occasionally|sometimes|some of the time|about half the time|fairly often|often|frequently|"
	"usually|very often|very frequently|most of the time|almost always|nearly always|always|"
	"all the time|all of the time|",
	"never|less often|less than once a year|once a year|yearly|a few times a year|"
	"several times a year|less than once a month|less than monthly|once a month|monthly|"
	"once or twice a month|a few times a month|several times a month|less than once a week|"
	"once a week|weekly|once or twice a week|2 3 times a week|a few times a week|"
	"several times a week|4 6 times a week|most days|"
	"almost every day|once a day|daily|every day|several times a day|",
	"terrible|very poor|very bad|poor|bad|below average|fair|only fair|average|neutral|"
	"neither good nor bad|neither good nor poor|ok|above average|good|very good|excellent|"
	"outstanding|",
	"none|none at all|not at all|nothing at all|very little|not much|not very much|not too much|"
	"a little|only a little|some|somewhat|a moderate amount|a fair amount|quite a bit|quite a lot|"
	"a lot|very much|a great deal|",
	"far below average|moderately below average|somewhat below average|below average|"
	"slightly below average|average|slightly above average|above average|somewhat above average|"
	"moderately above average|far above average|",
	"very low|low|medium|moderate|average|high|very high|",
	"definitely not|definitely would not|definitely will not|probably not|probably would not|"
	"probably will not|might or might not|maybe|possibly|probably|probably yes|probably would|"
	"probably will|definitely|definitely yes|definitely would|definitely will|",
	"far too little|too little|about right|just right|too much|far too much|"};

/* From the weakest. The phrase "plain" stands for a rating that has none. */
static const char degrees[] = "slightly|a little|a bit|mildly|tend to|somewhat|moderately|fairly|"
							  "a moderate amount|rather|mostly|quite|plain|much|a lot|very|highly|"
							  "strongly|very strongly|a great deal|"
							  "extremely|completely|totally|";
static const char denials[] = "not very|not too|not so|not that|not really|not|not at all|";
static const char middles[] = "neither|neutral|undecided|about the same|the same|no change|"
							  "indifferent|moderate|";

/* The low end, then the high end. Other opposites are known by their prefix. */
static const char opposites[] =
	"oppose|support|oppose|favor|oppose|favour|difficult|easy|hard|easy|"
	"worse|better|bad|good|negative|positive|false|true|less|more|"
	"less likely|more likely|useless|useful|sad|happy|"
	"liberal|conservative|";

/* Removes the phrase that starts or ends the words, and returns its place in the list, or -1. */
static int
take_phrase(char **words, const char *phrases)
{
	int length = leading_phrase(*words, phrases);

	if (length > 0)
	{
		*words += length;
		return phrase_index(pnstrdup(*words - length, length), phrases);
	}
	for (char *rest = *words; *rest != '\0'; rest = strchr(rest, ' ') + 1)
	{
		int index = phrase_index(rest, phrases);

		if (index >= 0)
		{
			*rest = '\0';
			return index;
		}
	}
	return -1;
}

/* How strongly the words say their subject, such as "agree", which is all that is left of them. */
static int
take_strength(char **words)
{
	char *at_all = strstr(*words, " at all ");
	int index;

	if (leading_phrase(*words, middles) > 0)
	{
		**words = '\0';
		return 0;
	}
	/* As in "Not satisfied at all". */
	if (at_all != NULL && at_all[strlen(" at all ")] == '\0' && at_all > *words + strlen("not") &&
		leading_phrase(*words, "not|") > 0)
		*words = psprintf("not at all%s ", pnstrdup(*words + 3, at_all - *words - 3));
	index = take_phrase(words, denials);
	if (index >= 0)
		return -1 - index;
	index = take_phrase(words, degrees);
	return 1 + (index >= 0 ? index : phrase_index("plain ", degrees));
}

static bool
is_opposite(const char *low, const char *high)
{
	static const char *const prefixes[] = {"un", "dis", "in", "im", "ir"};

	for (size_t i = 0; i < lengthof(prefixes); i++)
		if (strcmp(low, psprintf("%s%s", prefixes[i], high)) == 0)
			return true;
	for (const char *pair = opposites; *pair != '\0';)
	{
		const char *second = strchr(pair, '|') + 1;
		const char *next = strchr(second, '|') + 1;

		if (phrase_index(low, pnstrdup(pair, second - pair)) == 0 &&
			phrase_index(high, pnstrdup(second, next - second)) == 0)
			return true;
		pair = next;
	}
	return false;
}

/* Ranks degrees of one subject and of its opposite. */
static bool
rank_by_degree(const char **labels, int n, int *ranks)
{
	char **subjects = new_array(char *, n);
	const char *high = "";

	for (int i = 0; i < n; i++)
	{
		subjects[i] = plain_words(labels[i]);
		ranks[i] = take_strength(&subjects[i]);
		if (*subjects[i] != '\0' && (*high == '\0' || is_opposite(high, subjects[i])))
			high = subjects[i];
	}
	for (int i = 0; i < n; i++)
	{
		if (*subjects[i] == '\0' || strcmp(subjects[i], high) == 0)
			continue;
		if (!is_opposite(subjects[i], high))
			return false;
		ranks[i] = -ranks[i];
	}
	return true;
}

static bool
rank_by_ladder(const char **labels, int n, const char *ladder, int *ranks)
{
	for (int i = 0; i < n; i++)
	{
		ranks[i] = phrase_index(plain_words(labels[i]), ladder);
		if (ranks[i] < 0)
			return false;
	}
	return true;
}

/* Refuses a tie. */
static bool
sort_by_rank(const char **labels, int n, const int *ranks)
{
	const char **sorted = new_array(const char *, n);

	for (int i = 0; i < n; i++)
	{
		int place = 0;

		for (int j = 0; j < n; j++)
			place += ranks[j] < ranks[i];
		if (sorted[place] != NULL)
			return false;
		sorted[place] = labels[i];
	}
	memcpy(labels, sorted, n * sizeof(const char *));
	return true;
}

/* As in "Agree (4)". */
static bool
rank_by_bracket(const char **labels, int n, int *ranks)
{
	for (int i = 0; i < n; i++)
	{
		const char *open = strrchr(labels[i], '(');
		size_t digits = open != NULL ? strspn(open + 1, "0123456789") : 0;

		if (digits < 1 || digits > 2 || strcmp(open + 1 + digits, ")") != 0)
			return false;
		ranks[i] = (int) strtol(open + 1, NULL, 10);
	}
	return true;
}

/* Brackets may number any list of answers, so the words must be a rating without them. */
static bool
order_bracketed(const char **labels, int n, int *ranks)
{
	const char **words = new_array(const char *, n);

	for (int i = 0; i < n; i++)
		words[i] = pnstrdup(labels[i], strrchr(labels[i], '(') - labels[i]);
	return order_ratings(words, n) && sort_by_rank(labels, n, ranks);
}

bool
order_ratings(const char **labels, int n)
{
	int *ranks = new_array(int, n);

	if (n > 0 && rank_by_bracket(labels, n, ranks))
		return order_bracketed(labels, n, ranks);
	for (size_t i = 0; i < lengthof(ladders); i++)
		if (rank_by_ladder(labels, n, ladders[i], ranks))
			return sort_by_rank(labels, n, ranks);
	return rank_by_degree(labels, n, ranks) && sort_by_rank(labels, n, ranks);
}

/* "6 months" is not more than "2 years". */
static bool
mixes_units(const char **labels, int n)
{
	static const char *const units[] = {"minute|minutes|min|", "hour|hours|",	"day|days|",
										"week|weeks|",		   "month|months|", "year|years|"};
	uint32 first = 0;

	for (int i = 0; i < n; i++)
	{
		const char *words = name_words(labels[i]);
		uint32 found = 0;

		if (has_phrase(words, "m|million|"))
			return true;
		for (size_t u = 0; u < lengthof(units); u++)
			found |= (uint32) has_phrase(words, units[u]) << u;
		if (first != 0 && found != 0 && found != first)
			return true;
		first |= found;
	}
	return false;
}

/* A band starts with its number or with a bound, unlike "Store 12". */
static bool
is_band(const char *label)
{
	const char *words = plain_words(label);

	while (IS_HIGHBIT_SET(*words) || *words == ' ')
		words++;
	return (*words >= '0' && *words <= '9') ||
		   leading_phrase(words, "under|below|less than|fewer than|lt|up to|younger than|between|"
								 "over|above|more than|greater than|at least|older than|") > 0;
}

bool
order_bands(const char **labels, int n)
{
	Variable var = {.n_states = n, .states = labels, .unconfirmed = true};
	int *codes = new_array(int, n);
	int *ranks = new_array(int, n);

	for (int i = 0; i < n; i++)
		if (!is_band(labels[i]))
			return false;
	if (mixes_units(labels, n) || variable_scale(&var, codes) < n)
		return false;
	for (int i = 0; i < n; i++)
		ranks[codes[i]] = i;
	return sort_by_rank(labels, n, ranks);
}
