/*
 * Structures as users write them.
 */
#include "data/schema/structure.h"

#include "math/graph.h"

#define STRUCTURE_HINT                                                                             \
	"Map each child to an array of its parents, as in '{\"a\": [], \"c\": [\"a\", \"b\"]}'."

static int
name_index(Dictionary *names, const char *name)
{
	int index = dictionary_find(names, span_of(name));

	return index >= 0 ? index : dictionary_add(names, span_of(name));
}

/* Adds every key and every string in the arrays below it. */
void
structure_names(const Json *structure, Dictionary *names)
{
	for (int i = 0; i < structure->n; i++)
	{
		const Json *list = structure->items[i];

		if (structure->kind == JSON_OBJECT)
			name_index(names, structure->keys[i]);
		for (int j = 0; j < list->n; j++)
			if (list->items[j]->kind == JSON_STRING)
				name_index(names, list->items[j]->text);
	}
}

static Parents
checked_parents(const char *child, const Json *list, Dictionary *names)
{
	int *parents = new_array(int, list->n);
	bool valid = list->kind == JSON_ARRAY;

	for (int j = 0; j < list->n; j++)
		valid &= list->items[j]->kind == JSON_STRING;
	if (!valid)
		bad_argument(errmsg("the parents of \"%s\" must be an array of names", clipped(child)),
					 errhint(STRUCTURE_HINT));
	if (list->n > MAX_PARENTS)
		too_large(errmsg("\"%s\" has more than %d parents", clipped(child), MAX_PARENTS),
				  errhint("Give it fewer parents."));
	for (int j = 0; j < list->n; j++)
	{
		parents[j] = name_index(names, list->items[j]->text);
		for (int earlier = 0; earlier < j; earlier++)
			if (parents[earlier] == parents[j])
				bad_argument(errmsg("\"%s\" is listed twice as a parent of \"%s\"",
									clipped(list->items[j]->text), clipped(child)),
							 errhint("List each parent once."));
	}
	return (Parents){list->n, parents};
}

void
structure_check(const Json *structure)
{
	Dictionary names;
	Parents *parents;

	if (structure->kind != JSON_OBJECT || structure->n == 0)
		bad_argument(errmsg("the structure must be a JSON object that names a variable"),
					 errhint(STRUCTURE_HINT));
	dictionary_init(&names, CurrentMemoryContext);
	structure_names(structure, &names);
	parents = new_array(Parents, names.n);
	for (int i = 0; i < structure->n; i++)
		parents[name_index(&names, structure->keys[i])] =
			checked_parents(structure->keys[i], structure->items[i], &names);
	graph_order(parents, names.n, names.words);
}

/* The structure must have been checked. */
int *
structure_parents(const Json *structure, const Schema *schema, int var, int *n)
{
	const Json *list = json_get(structure, schema->vars[var]->name);
	int *parents;

	*n = list != NULL ? list->n : 0;
	parents = new_array(int, *n);
	for (int i = 0; i < *n; i++)
		parents[i] = schema_require(schema, list->items[i]->text, "the structure");
	return parents;
}
