/*
 * A model's named arrays. Each is stored as a node that has only a name and parameters.
 */
#include "model/stored/stored.h"

#include "math/special.h"

#define MAX_ARRAYS 100

static NamedArray **
array_link(NamedArray **link, const char *name)
{
	while (*link != NULL && strcmp((*link)->name, name) != 0)
		link = &(*link)->next;
	return link;
}

/* It replaces any array of that name. */
void
model_add_array(Model *model, const char *name, double *items, int64 n)
{
	NamedArray **link = array_link(&model->arrays, name);

	if (*link == NULL)
		*link = new_object(NamedArray);
	(*link)->name = name;
	(*link)->numbers = (Numbers){n, items};
}

const Numbers *
model_find_array(const Model *model, const char *name)
{
	NamedArray *first = model->arrays;
	const NamedArray *array = *array_link(&first, name);

	return array != NULL ? &array->numbers : NULL;
}

Numbers
model_array(const Model *model, const char *name, int64 n, double low, double high)
{
	const Numbers *numbers = model_find_array(model, name);

	if (numbers == NULL)
		bad_value("it lacks the array \"%s\"", name);
	if (n >= 0 && numbers->n != n)
		bad_value("its array \"%s\" has the wrong length", name);
	for (int64 i = 0; i < numbers->n; i++)
		if (!is_within(numbers->items[i], low, high))
			bad_value("its array \"%s\" holds %s", name, number_text(numbers->items[i]));
	return *numbers;
}

void
arrays_store(Stored *stored, const Model *model)
{
	int64 capacity = stored->n_nodes;

	for (const NamedArray *array = model->arrays; array != NULL; array = array->next)
	{
		reserve_array(CurrentMemoryContext, StoredNode, stored->nodes, capacity,
					  stored->n_nodes + 1);
		stored->nodes[stored->n_nodes++] = (StoredNode){.name = array->name,
														.kind = ARRAY_KIND,
														.params = array->numbers,
														.meta = json_new_object()};
		stored->format = Max(stored->format, FORMAT_WITH_ARRAYS);
	}
}

int
nodes_before_arrays(const Stored *stored)
{
	int n = stored->n_nodes;

	while (stored->format >= FORMAT_WITH_ARRAYS && n > 0 && stored->nodes[n - 1].kind != NULL &&
		   strcmp(stored->nodes[n - 1].kind, ARRAY_KIND) == 0)
		n--;
	return n;
}

void
arrays_load(Model *model, const Stored *stored)
{
	int first = nodes_before_arrays(stored);

	if (stored->n_nodes - first > MAX_ARRAYS)
		bad_value("it has more than %d arrays", MAX_ARRAYS);
	for (const StoredNode *node = stored->nodes + first; node < stored->nodes + stored->n_nodes;
		 node++)
	{
		if (node->name == NULL || model_find_array(model, node->name) != NULL)
			bad_value("its arrays do not each have a name of their own");
		model_add_array(model, node->name, node->params.items, node->params.n);
	}
}
