/*
 * Finding the sampling weight, and telling it from a body's or a parcel's.
 */
#include "assess/codebook/codebook.h"

#include "assess/codebook/phrases.h"

/* Weights are usually scaled to a mean of 1, and then rounded. */
#define NEARLY_ONE 0.002

static bool
has_part(const char *words, const char *const *parts)
{
	for (; *parts != NULL; parts++)
		if (strstr(words, *parts) != NULL)
			return true;
	return false;
}

/* 2 if the words name a survey's weight, 1 if some weight, and 0 if none. */
int
named_weight(const char *words)
{
	static const char *const parts[] = {"weight", "gewicht", "poids", "peso ", "wt ", NULL};
	static const char *const sure_parts[] = {"wgt",		"wght",	 "pweight", "dweight",
											 "finalwt", "perwt", "hhwt",	"wtss",
											 "wtmec",	"wtint", "ponder",	NULL};

	if (has_phrase(words, "kg|kgs|g|grams|lb|lbs|pounds|oz|body|birth|birthweight|bodyweight|bwt|"
						  "loss|gain|net|gross|overweight|your|"))
		return 0;
	if (has_phrase(words, "pw|") || (has_part(words, sure_parts) && !strstr(words, "responder")))
		return 2;
	if (!has_part(words, parts) && strncmp(words, "wt", 2) != 0)
		return 0;
	return 1 + has_phrase(words, "sampling|sample|survey|design|final|raked|rake|post|population|"
								 "replicate|rep|person|household|");
}

/* How sure it is that the column is a weight; 0 if it is not. */
static int
weight_evidence(const Entry *entry, bool has_height)
{
	const Tally *tally = entry->tally;
	const char *label = tally->label;
	double mean = tally->moments[1];
	double spread = sqrt(tally->moments[2] / tally->moments[0]) / mean;
	int named = named_weight(entry->hints);
	bool is_scaled = tally->has_fractions && fabs(mean - 1) < NEARLY_ONE;

	if (entry->is_settled || entry->is_target || entry->distinct < 2 || tally->is_key)
		return 0;
	if (label != NULL && strchr(label, '?') == NULL && strlen(label) < 60)
		named = Max(named, named_weight(plain_words(label)));

	/* With decimal commas, the name and a first digit of 0 are all there is to go by. */
	if (tally->forms[VALUE_FORMATTED] > entry->cells / 2)
		return named == 2 || (named == 1 && entry->answers[tally->numbers.n]->bytes[0] == '0');
	if (entry->number_cells < 0.9 * entry->cells || entry->low < 0 || entry->high > MAX_WEIGHT ||
		(!tally->has_fractions && entry->distinct < 20 && named < 2))
		return 0;
	if (named == 0)
		return is_scaled && entry->low > 0 && entry->cells >= 100 && spread > 0.15 &&
			   entry->distinct >= 6 && entry->high - 1 > 1.2 * (1 - entry->low);
	if (named == 1 && fabs(mean - 1) > 0.2 && (spread < 0.4 || has_height))
		return 0;
	return 2 + is_scaled + 2 * has_phrase(entry->hints, "final|finalwt|") +
		   4 * (strpbrk(entry->hints, "0123456789") == NULL);
}

/* Why no learner would take the column as its weight, or NULL. */
const char *
weight_obstacle(const Entry *entry, int64 rows)
{
	const Tally *tally = entry->tally;

	if (!tally_is_number(tally))
		return "It is stored as text: cast it to float8 in a view";
	if (tally->answered < rows || tally->forms[VALUE_DECLARED] > 0 ||
		(entry->n_codes > 0 && entry->codes[0]->number < 0))
		return "Some rows lack it: leave them out in a view, or give them 0";
	return NULL;
}

void
find_weights(Codebook *codebook)
{
	int *evidence = new_array(int, codebook->n);
	int64 rows = codebook->census->rows;
	bool has_height = false;
	int best = -1;

	for (int c = 0; c < codebook->n; c++)
		has_height |= has_phrase(codebook->entries[c].hints, "height|bmi|length|");
	for (int c = 0; c < codebook->n; c++)
	{
		evidence[c] = weight_evidence(&codebook->entries[c], has_height);
		if (evidence[c] > 0 && weight_obstacle(&codebook->entries[c], rows) == NULL &&
			(best < 0 || evidence[c] > evidence[best]))
			best = c;
	}
	for (int c = 0; c < codebook->n; c++)
	{
		Entry *entry = &codebook->entries[c];

		/* A mean of 1 alone is too little to drop a column for. */
		if (evidence[c] == 0 || (evidence[c] == 1 && best >= 0 && evidence[best] > 1))
			continue;
		if (c == best)
			entry_add(entry, "weight", REMEDY_WEIGHT,
					  psprintf("A sampling weight, from %.4g to %.4g with mean %.4g. It weights "
							   "the rows.",
							   entry->low, entry->high, entry->tally->moments[1]));
		else if (best >= 0)
			entry_exclude(
				entry, "weight",
				psprintf("Another weight. \"%s\" is used; check that it is the right one.",
						 codebook->entries[best].tally->name));
		else
			entry_exclude(entry, "weight",
						  psprintf("A sampling weight that cannot be used. %s.",
								   weight_obstacle(entry, rows)))
				->is_urgent = true;
		entry->is_settled = true;
	}
}
