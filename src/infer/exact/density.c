/*
 * Preparing the densities of a whole model.
 */
#include "infer/exact/density.h"

void
model_freeze(Model *model)
{
	for (int i = 0; i < model->n_members; i++)
		model_freeze(model->members[i]);
	for (int i = 0; model->kind->form == FORM_NETWORK && i < model->n_nodes; i++)
	{
		Density *density = new_object(Density);

		density_init(density, model->nodes[i]);
		model->nodes[i]->density = density;
	}
}
