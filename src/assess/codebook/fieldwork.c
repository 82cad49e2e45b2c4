/*
 * Columns that record how the sample was drawn and the answers collected. Only their names show
 * it, and a name such as "status" counts only in a table that has other signs of a survey.
 */
#include "assess/codebook/codebook.h"

#include "assess/codebook/phrases.h"

/* Names, without their spaces, that Qualtrics and SurveyMonkey give and other tables seldom do. */
static const char platform_names[] =
	"durationinseconds|locationlatitude|locationlongitude|distributionchannel|userlanguage|"
	"recipientlastname|recipientfirstname|recipientemail|externalreference|collectorid|"
	"customdata1|qrecaptchascore|";
/* These are signs too, but have findings of their own. */
static const char key_names[] = "responseid|respondentid|recordeddate|";
static const char common_names[] = "status|progress|finished|";

/* Qualtrics adds these to a question's name, for its timer. */
static const char question_parts[] = "first click|last click|page submit|click count|";

static bool
is_named(const Entry *entry, const char *names)
{
	char *joined = palloc0(strlen(entry->hints) + 2);
	int n = 0;

	for (const char *c = entry->hints; *c != '\0'; c++)
		if (*c != ' ')
			joined[n++] = *c;
	joined[n] = ' ';
	return phrase_index(joined, names) >= 0;
}

static bool
is_display_order(const Entry *entry)
{
	return has_phrase(entry->hints, "do|") && tally_is_text(entry->tally) &&
		   strchr(entry->answers[0]->bytes, '|') != NULL;
}

static bool
has_weight(const Codebook *codebook)
{
	for (const Entry *entry = codebook->entries; entry < codebook->entries + codebook->n; entry++)
		for (int i = 0; i < list_length(entry->findings); i++)
			if (((const Finding *) list_nth(entry->findings, i))->remedy == REMEDY_WEIGHT)
				return true;
	return false;
}

void
find_fieldwork(Codebook *codebook)
{
	bool is_weighted = has_weight(codebook);
	int signs = 0;

	for (int c = 0; c < codebook->n; c++)
		signs += is_named(&codebook->entries[c], platform_names) ||
				 is_named(&codebook->entries[c], key_names);
	for (Entry *entry = codebook->entries; entry < codebook->entries + codebook->n; entry++)
	{
		if (entry->is_settled || entry->n_answers == 0 || entry->distinct < 2)
			continue;
		if (is_weighted && is_named(entry, "stratum|strata|psu|sdmvstra|sdmvpsu|vstrat|vpsu|"))
			entry_exclude(entry, "design", "The sample's strata or clusters, not an answer.");
		else if (signs < 2)
			continue;
		else if (signs >= 3 && is_named(entry, common_names))
			entry_exclude(entry, "paradata",
						  "The survey platform's record. Use it to filter out previews and "
						  "unfinished responses.");
		else if (is_named(entry, platform_names) || has_phrase(entry->hints, question_parts) ||
				 is_display_order(entry))
			entry_exclude(entry, "paradata", "The survey platform's record, not an answer.");
	}
}
