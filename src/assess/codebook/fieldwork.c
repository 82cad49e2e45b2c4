/*
 * Columns that record how the answers were collected. Only their names show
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
is_display_order(const Entry *entry)
{
	return has_phrase(entry->hints, "do|") && tally_is_text(entry->tally) &&
		   strchr(entry->answers[0]->bytes, '|') != NULL;
}

void
find_fieldwork(Codebook *codebook)
{
	int signs = 0;

	for (int c = 0; c < codebook->n; c++)
		signs += entry_is_named(&codebook->entries[c], platform_names) ||
				 entry_is_named(&codebook->entries[c], key_names);
	if (signs < 2)
		return;
	for (Entry *entry = codebook->entries; entry < codebook->entries + codebook->n; entry++)
	{
		if (entry->is_settled || entry->n_answers == 0 || entry->distinct < 2)
			continue;
		if (signs >= 3 && entry_is_named(entry, common_names))
			entry_exclude(entry, "paradata",
						  "The survey platform's record. Use it to filter out previews and "
						  "unfinished responses.");
		else if (entry_is_named(entry, platform_names) ||
				 has_phrase(entry->hints, question_parts) || is_display_order(entry))
			entry_exclude(entry, "paradata", "The survey platform's record, not an answer.");
	}
}
