/*
 * bayes.labels: the words to show for each variable and state.
 */
#include "api/convert/output.h"

#include "data/read/coder.h"

typedef struct NumberLabel
{
	double number;
	const char *label;
} NumberLabel;

static void
put_row(Output *output, const Variable *var, const char *state, const char *label, double position)
{
	put_text(output, var->name);
	put_text(output, var->wording != NULL ? var->wording->label : NULL);
	put_text(output, state);
	put_text(output, label);
	put_integer(output, position);
	end_row(output);
}

static int
put_states(Output *output, const Variable *var)
{
	const char **labels = variable_state_labels(var);

	for (int s = 0; s < var->n_states; s++)
		put_row(output, var, var->states[s], labels[s], s + 1);
	return var->n_states;
}

static int
compare_numbers(const void *a, const void *b)
{
	const NumberLabel *x = a;
	const NumberLabel *y = b;

	return x->number != y->number ? (x->number > y->number ? 1 : -1) : strcmp(x->label, y->label);
}

/* A rating read as a number has no states, but its labelled values still belong in a list. */
static int
put_numbers(Output *output, const Variable *var)
{
	const Wording *wording = var->wording;
	NumberLabel *values;
	int n = 0;

	if (wording == NULL)
		return 0;
	values = new_array(NumberLabel, wording->codes.n);
	for (int i = 0; i < wording->codes.n; i++)
	{
		Span code = span_of(wording->codes.words[i]);
		double number;

		if (variable_number(var, code, &number) && fabs(number) <= MAX_VALUE &&
			!label_is_unknown(var, code))
			values[n++] = (NumberLabel){number, wording->code_labels[i]};
	}
	qsort(values, n, sizeof(NumberLabel), compare_numbers);
	for (int i = 0; i < n; i++)
		put_row(output, var, value_label(var, (Value){.number = values[i].number}), values[i].label,
				i + 1);
	return n;
}

SQL_FUNCTION(bayes_labels)
{
	const Schema *schema = any_model_from_datum(PG_GETARG_DATUM(0))->schema;
	Output output;

	output_begin(&output, fcinfo);
	for (int v = 0; v < schema->n; v++)
	{
		const Variable *var = schema->vars[v];

		if ((kind_is_number(var->kind) ? put_numbers(&output, var) : put_states(&output, var)) == 0)
			put_row(&output, var, NULL, NULL, NAN);
	}
	return (Datum) 0;
}
