/*
 * How options name columns. To let a new option take patterns, list it in naming_options and ask
 * naming_match about each column.
 */
#include "data/schema/naming.h"

#include "mb/pg_wchar.h"

const char *const naming_options[] = {"columns",
									  "exclude",
									  "categorical",
									  "ordinal",
									  "continuous",
									  "proportions",
									  "words",
									  "sets",
									  "bins",
									  "states",
									  "missing",
									  "missing_as_state",
									  "labels",
									  "state_labels",
									  "replicate_weights",
									  "covariates",
									  NULL};

/* How many names and patterns an option gives. As an array, "missing" lists codes instead. */
int
naming_count(const Json *options, const char *option)
{
	const Json *list = json_get(options, option);

	return list == NULL || (list->kind == JSON_ARRAY && strcmp(option, "missing") == 0) ? 0
																						: list->n;
}

const char *
naming_entry(const Json *options, const char *option, int index)
{
	const Json *list = json_get(options, option);

	return list->kind == JSON_OBJECT ? list->keys[index] : list->items[index]->text;
}

bool
name_is_pattern(const char *name)
{
	return strchr(name, '*') != NULL;
}

/* After a mismatch only the latest star need take more, so the work is at most quadratic. */
bool
pattern_matches(const char *pattern, const char *name)
{
	const char *after_star = NULL;
	const char *taken = NULL;

	while (*name != '\0')
	{
		if (*pattern == '*')
		{
			after_star = ++pattern;
			taken = name;
		}
		else if (*pattern == *name)
		{
			pattern++;
			name++;
		}
		else if (after_star == NULL)
			return false;
		else
		{
			CHECK_FOR_INTERRUPTS();
			pattern = after_star;
			taken += strnlen(taken, pg_encoding_mblen(GetDatabaseEncoding(), taken));
			name = taken;
		}
	}
	return pattern[strspn(pattern, "*")] == '\0';
}

bool
pattern_matches_any(const char *pattern, const Dictionary *names)
{
	for (int i = 0; i < names->n; i++)
		if (pattern_matches(pattern, names->words[i]))
			return true;
	return false;
}

static int
pattern_rank(const char *pattern)
{
	int rank = 1;

	for (; *pattern != '\0'; pattern++)
		rank += *pattern != '*';
	return rank;
}

Naming *
naming_create(const Json *options)
{
	Naming *naming = new_object(Naming);

	naming->options = options;
	for (const char *const *option = naming_options; *option != NULL; option++)
		for (int i = 0, n = naming_count(options, *option); i < n; i++)
		{
			const char *text = naming_entry(options, *option, i);

			if (!name_is_pattern(text))
				continue;
			reserve_array(CurrentMemoryContext, Pattern, naming->patterns, naming->capacity,
						  naming->n_patterns + 1);
			naming->patterns[naming->n_patterns++] = (Pattern){
				*option, text, {pattern_rank(text), json_get(json_get(options, *option), text)}};
		}
	return naming;
}

/* Given the row's columns, finds the entries with a star that are names after all. */
void
naming_settle(Naming *naming, const Dictionary *columns)
{
	for (int i = 0; i < naming->n_patterns; i++)
		naming->patterns[i].is_name =
			dictionary_find(columns, span_of(naming->patterns[i].text)) >= 0;
}

/* The same for a key that the first jsonb row lacked, unless it has served as a pattern already. */
void
naming_meet_key(Naming *naming, const char *key, const Dictionary *earlier)
{
	for (int i = 0; i < naming->n_patterns; i++)
	{
		Pattern *p = &naming->patterns[i];

		if (p->is_name || strcmp(p->text, key) != 0)
			continue;
		if (pattern_matches_any(key, earlier))
			fail(ERRCODE_AMBIGUOUS_COLUMN,
				 errmsg("\"%s\" in option \"%s\" is a key of some rows and a pattern in others",
						clipped(key), p->option),
				 errhint("Give every row that key, with null where it has no value."));
		p->is_name = true;
	}
}

void
naming_require_matches(const Naming *naming, const Dictionary *columns)
{
	for (int i = 0; i < naming->n_patterns; i++)
	{
		const Pattern *p = &naming->patterns[i];

		if (!pattern_matches_any(p->text, columns))
			fail(ERRCODE_UNDEFINED_COLUMN,
				 errmsg("no column of the row matches \"%s\", named in \"%s\"", clipped(p->text),
						p->option),
				 errdetail("A * stands for any characters. The rest must match, in case too."),
				 errhint_nearest(p->text, columns->words, columns->n, "columns"));
	}
}

/* Whether an entry of one of the naming options stands for other names than its own. */
bool
naming_is_pattern(const Naming *naming, const char *entry)
{
	for (int i = 0; name_is_pattern(entry) && i < naming->n_patterns; i++)
		if (strcmp(naming->patterns[i].text, entry) == 0)
			return !naming->patterns[i].is_name;
	return false;
}

static bool
same_value(const Json *a, const Json *b)
{
	return a == b || compareJsonbContainers(&json_to_jsonb(a)->root, &json_to_jsonb(b)->root) == 0;
}

/* The exact name wins, and then the pattern that spells out most. */
Match
naming_match(const Naming *naming, const char *option, const char *name)
{
	const Json *list = json_get(naming->options, option);
	const Pattern *best = NULL;
	const Pattern *rival = NULL;

	if (naming_count(naming->options, option) == 0)
		return (Match){0};
	if (json_lists(list, name) || json_get(list, name) != NULL)
		return (Match){RANK_EXACT, json_get(list, name)};
	for (int i = 0; i < naming->n_patterns; i++)
	{
		const Pattern *p = &naming->patterns[i];

		CHECK_FOR_INTERRUPTS();
		if (p->is_name || strcmp(p->option, option) != 0 || !pattern_matches(p->text, name))
			continue;
		if (best == NULL || p->match.rank > best->match.rank)
		{
			best = p;
			rival = NULL;
		}
		else if (p->match.rank == best->match.rank &&
				 !same_value(p->match.value, best->match.value))
			rival = p;
	}
	if (rival != NULL)
		bad_argument(errmsg("column \"%s\" matches both \"%s\" and \"%s\" in option \"%s\"",
							clipped(name), clipped(best->text), clipped(rival->text), option),
					 errhint("Give the column an entry under its own name."));
	return best != NULL ? best->match : (Match){0};
}
