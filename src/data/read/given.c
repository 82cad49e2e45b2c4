/*
 * Evidence that allows several values of one variable.
 */
#include "data/read/given.h"

typedef struct Choice
{
	Value value;
	double likelihood;
	double rank; /* equal for equal values */
} Choice;

static Choice
read_choice(Coder *coder, const Json *list, int index)
{
	const Json *item = list->items[index];
	bool is_array = list->kind == JSON_ARRAY;
	const char *label = is_array ? item->text : list->keys[index];
	Choice choice = {.likelihood = is_array ? 1 : item->number};

	CHECK_FOR_INTERRUPTS();
	if (label == NULL || (!is_array && (item->kind != JSON_NUMBER ||
										!(item->number >= 0 && item->number <= MAX_VALUE))))
		bad_argument(
			errmsg("the evidence for \"%s\" is neither a state nor soft evidence",
				   coder->var->name),
			errhint(
				"List the possible states in an array, or map states to likelihoods of 0 or more."));
	choice.value = code_label(coder, span_of(label), is_array && item->kind == JSON_NUMBER);
	if (coder->var->kind == VAR_CATEGORICAL)
		choice.rank = choice.value.code;
	else
		choice.rank = isnan(choice.value.number) ? -INFINITY : choice.value.number;
	return choice;
}

double *
state_likelihoods(Coder *coder, const Json *list)
{
	double *likelihoods = new_array(double, coder->var->n_states);

	for (int i = 0; i < list->n; i++)
	{
		Choice choice = read_choice(coder, list, i);

		if (choice.value.code >= 0)
			likelihoods[choice.value.code] = choice.likelihood;
	}
	return likelihoods;
}

#define ST_SORT sort_choices
#define ST_ELEMENT_TYPE Choice
#define ST_COMPARE(a, b) (((a)->rank > (b)->rank) - ((a)->rank < (b)->rank))
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

/* A value that is listed twice, as two numbers in one bin are, keeps its larger likelihood. */
Given
given_list(Coder *coder, const Json *list)
{
	Choice *choices = new_array(Choice, list->n);
	Value *values = new_array(Value, list->n);
	double *likelihoods = new_array(double, list->n);
	int n_choices = 0;
	int n = 0;

	for (int i = 0; i < list->n; i++)
	{
		Choice choice = read_choice(coder, list, i);

		if (choice.likelihood > 0 && !value_is_unseen(choice.value, coder->var->kind))
			choices[n_choices++] = choice;
	}
	sort_choices(choices, n_choices);
	for (int i = 0; i < n_choices; i++)
	{
		if (i == 0 || choices[i].rank > choices[i - 1].rank)
			values[n++] = choices[i].value;
		likelihoods[n - 1] = Max(likelihoods[n - 1], choices[i].likelihood);
	}
	return (Given){n == 0, n, values, likelihoods};
}
