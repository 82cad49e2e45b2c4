/*
 * The column "given" of tables and crosstabs.
 */
#include "api/inspect/given.h"

Json *
family_given(const Family *family, const Schema *schema, int config)
{
	Json *given = json_new_object();
	int states[MAX_PARENTS];

	family_states(family, config, states);
	for (int i = 0; i < family->n_given; i++)
	{
		const Variable *parent = schema->vars[family->given[i]];

		json_add(given, parent->name, json_string(parent->states[states[i]]));
	}
	return given;
}
