/*
 * Laying out the slots of a logit model.
 */
#include "model/logit/slots.h"

Slots *
slots_create(const Schema *schema, int target)
{
	Slots *slots = new_object(Slots);

	slots->n = 1;
	slots->n_classes = schema->vars[target]->n_states;
	slots->width = slots->n_classes == 2 ? 1 : slots->n_classes;
	slots->inputs = new_array(Input, schema->n);
	return slots;
}

void
slots_add(Slots *slots, const Schema *schema, int var, InputKind kind, double *cuts, int n_cuts)
{
	int known = kind == INPUT_BINS || kind == INPUT_LINE ? n_cuts + 1 : schema->vars[var]->n_states;

	if (((double) slots->n + known + 1) * slots->n_classes > MAX_TABLE_CELLS)
		too_large(errmsg("with column \"%s\", the model would have more than %d effects",
						 schema->vars[var]->name, MAX_TABLE_CELLS),
				  errhint("Use fewer columns, states or classes."));
	slots->inputs[slots->n_inputs++] = (Input){var, kind, slots->n, known + 1, cuts};
	slots->n += known + 1;
}
