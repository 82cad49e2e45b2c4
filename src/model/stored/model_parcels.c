/*
 * The stored form, field by field.
 */
#include "model/stored/model_parcels.h"

#include "model/stored/stored.h"

static void
parcel_strings(Parcel *parcel, Strings *strings)
{
	parcel_array(parcel, strings->items, strings->n);
	for (int i = 0; i < strings->n; i++)
		parcel_string(parcel, &strings->items[i]);
}

static Stored *
parcel_stored(Parcel *parcel, Stored *stored)
{
	parcel_array(parcel, stored, 1);
	if (stored == NULL)
		return NULL;
	parcel_string(parcel, &stored->kind);
	parcel_string(parcel, &stored->target);
	parcel_json(parcel, &stored->meta);
	parcel_array(parcel, stored->pairs.items, stored->pairs.n);
	parcel_array(parcel, stored->pair_rows.items, stored->pair_rows.n);
	parcel_array(parcel, stored->nodes, stored->n_nodes);
	for (StoredNode *node = stored->nodes; node < stored->nodes + stored->n_nodes; node++)
	{
		parcel_string(parcel, &node->name);
		parcel_string(parcel, &node->kind);
		parcel_strings(parcel, &node->states);
		parcel_strings(parcel, &node->parents);
		parcel_array(parcel, node->params.items, node->params.n);
		parcel_array(parcel, node->counts.items, node->counts.n);
		parcel_json(parcel, &node->meta);
	}
	return stored;
}

void
parcel_model(Parcel *parcel, const Model **model)
{
	const Stored *stored =
		parcel_stored(parcel, !parcel->is_read && *model != NULL ? model_store(*model) : NULL);

	if (parcel->is_read)
		*model = stored != NULL ? model_load(stored) : NULL;
}

Counts *
parcel_counts(Parcel *parcel, const Counts *counts)
{
	const Stored *stored =
		parcel_stored(parcel, parcel->is_read ? NULL : counts_store(counts, json_new_object()));
	Counts *own = parcel->is_read ? counts_load(stored, false) : unconstify(Counts *, counts);

	/* The stored form has no use for some of these, and keeps a margin only to rounding. */
	parcel_value(parcel, own->totals.weight);
	parcel_value(parcel, own->totals.squares);
	for (int v = 0; v < own->schema->n; v++)
	{
		Variable *var = own->schema->vars[v];

		parcel_value(parcel, var->unconfirmed);
		parcel_value(parcel, var->seen);
		parcel_value(parcel, var->whole_values);
		parcel_array(parcel, var->margin, margin_width(var));
	}
	return own;
}
