/*
 * Stored values as to_jsonb writes them, which is how a model or a table gets into an option.
 */
#include "model/stored/stored.h"

#include "model/kinds/undirected.h"

static Strings
json_labels(const Json *node, const char *key, const char *owner)
{
	const Json *list = json_get(node, key);
	Strings strings = {list != NULL ? list->n : 0};

	strings.items = new_array(const char *, strings.n);
	for (int i = 0; i < strings.n; i++)
		if ((strings.items[i] = list->items[i]->text) == NULL)
			bad_value("the %s of \"%s\" must be an array of labels", key, owner);
	return strings;
}

static Numbers
json_floats(const Json *node, const char *key, const char *owner)
{
	const Json *list = json_get(node, key);

	if (list == NULL || list->kind == JSON_NULL)
		return (Numbers){0};
	return (Numbers){list->n, meta_numbers(node, key, -1, owner)};
}

StoredNode
node_from_json(const Json *node)
{
	const char *name = option_text(node, "name", NULL);
	const Json *meta = json_get(node, "meta");

	if (name == NULL)
		bad_value("a table in an option has no name");
	refuse_potential(meta, name);
	return (StoredNode){name,
						option_text(node, "kind", NULL),
						json_labels(node, "states", name),
						json_labels(node, "parents", name),
						json_floats(node, "params", name),
						json_floats(node, "counts", name),
						meta != NULL && meta->kind == JSON_OBJECT ? meta : NULL};
}
