/*
 * The columns that share a fault, gathered so that one message names them all.
 */
#include "base/culprits.h"

#include "lib/stringinfo.h"
#include "utils/json.h"

#define CULPRITS_NAMED 3

bool
culprits_add(Culprits *culprits, const char *name)
{
	reserve_array(CurrentMemoryContext, const char *, culprits->names, culprits->capacity,
				  culprits->n + 1);
	culprits->names[culprits->n++] = name;
	return culprits->n == 1;
}

bool
culprits_are_new(const Culprits *culprits, Notices *notices, const char *topic)
{
	return culprits->n > 0 && notice_is_new(notices, topic, "");
}

char *
culprits_text(const Culprits *culprits)
{
	StringInfo text = makeStringInfo();
	int named = culprits->n > CULPRITS_NAMED + 1 ? CULPRITS_NAMED : culprits->n;

	appendStringInfoString(text, culprits_word(culprits, "column ", "columns "));
	for (int i = 0; i < named; i++)
	{
		if (i > 0)
			appendStringInfoString(text, i < culprits->n - 1 ? ", " : " and ");
		appendStringInfo(text, "\"%s\"", clipped(culprits->names[i]));
	}
	if (named < culprits->n)
		appendStringInfo(text, " and %d more", culprits->n - named);
	return text->data;
}

char *
culprits_json(const Culprits *culprits)
{
	StringInfo text = makeStringInfo();

	appendStringInfoChar(text, '[');
	for (int i = 0; i < culprits->n; i++)
	{
		if (i > 0)
			appendStringInfoString(text, ", ");
		escape_json(text, culprits->names[i]);
	}
	appendStringInfoChar(text, ']');
	return text->data;
}
