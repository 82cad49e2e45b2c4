/*
 * Lists of questions, and the options that name them.
 */
#include "assess/typing/questions.h"

#include "data/schema/naming.h"

static bool
can_be_asked(const Model *model, int target, int var)
{
	return var != target && !model->schema->vars[var]->hidden &&
		   !variable_is_empty(model->schema->vars[var]);
}

Questions
questions_none(const Model *model)
{
	return (Questions){0, new_array(int, model->schema->n), new_array(bool, model->schema->n)};
}

void
questions_add(Questions *questions, int var)
{
	if (!questions->listed[var])
		questions->vars[questions->n++] = var;
	questions->listed[var] = true;
}

Questions
questions_all(const Model *model, int target)
{
	Questions questions = questions_none(model);

	for (int v = 0; v < model->schema->n; v++)
		if (can_be_asked(model, target, v))
			questions_add(&questions, v);
	return questions;
}

Questions
questions_named(const Model *model, int target, const Json *options, const char *option)
{
	const Schema *schema = model->schema;
	Questions questions = questions_none(model);

	for (int i = 0; i < naming_count(options, option); i++)
	{
		const char *entry = naming_entry(options, option, i);
		int var;

		CHECK_FOR_INTERRUPTS();
		if (schema_find(schema, entry) < 0 && pattern_matches_any(entry, &schema->names))
		{
			for (int v = 0; v < schema->n; v++)
				if (can_be_asked(model, target, v) && pattern_matches(entry, schema->vars[v]->name))
					questions_add(&questions, v);
			continue;
		}
		var = schema_require(schema, entry, psprintf("option \"%s\"", option));
		if (!can_be_asked(model, target, var))
			bad_argument(errmsg("\"%s\", named in option \"%s\", is not a question", entry, option),
						 errdetail("It is the class, is hidden, or had no answers in training."),
						 errhint("Leave it out of the list."));
		questions_add(&questions, var);
	}
	return questions;
}
