/*
 * Choosing the ordinal items of a latent class model, and their scales.
 */
#include "learn/em/ordinal_items.h"

#include "assess/codebook/positions.h"
#include "base/culprits.h"
#include "data/schema/naming.h"
#include "lib/stringinfo.h"
#include "model/nodes/ordinal.h"

#define MOST_LISTED 6

const OptionSpec ordinal_option[] = {{"ordinal", OPTION_NAMES, "[\"q1\", \"q2_*\"]"}, {NULL}};

/* A pattern passes over what cannot be ordinal. */
static bool
is_chosen(const Model *model, const ModelNode *node, const Naming *naming)
{
	const Variable *var = node_variable(model, node);
	const Family *family = node->family;
	int rank = var->hidden ? 0 : naming_match(naming, "ordinal", var->name).rank;
	bool is_item = node->kind == &table_node && family->n_given > 0;

	if (rank == RANK_EXACT && !is_item)
		fail(ERRCODE_DATATYPE_MISMATCH,
			 errmsg("column \"%s\" is in option \"ordinal\" but is not a categorical item",
					var->name),
			 errhint("Take it out of the option that makes it something else, or give a number "
					 "\"bins\"."));
	return is_item && rank > 0;
}

static void
check_scale(const Variable *var, Positions positions)
{
	if (positions.n_points > MOST_SCALE_POINTS)
		too_large(errmsg("the ordinal item \"%s\" has %d points, but a scale can have at most %d",
						 var->name, positions.n_points, MOST_SCALE_POINTS),
				  errhint("Give it \"bins\", or list it in option \"continuous\" or \"exclude\"."));
	if (!positions.is_ordered)
		bad_argument(errmsg("the states of the ordinal item \"%s\" have no known order", var->name),
					 errhint("List them from lowest to highest in option \"states\". If they are "
							 "not a scale, leave the column out of \"ordinal\"."));
}

/* The states that were judged to be off the scale, as a message lists them; or NULL. */
static const char *
states_left_off(const Variable *var, const double *positions)
{
	StringInfo list = makeStringInfo();
	int n = 0;

	for (int s = 0; s < var->n_states && n <= MOST_LISTED; s++)
		if (isnan(positions[s]) && strcmp(var->states[s], MISSING_LABEL) != 0)
		{
			appendStringInfoString(list, n > 0 ? ", " : "");
			if (n++ < MOST_LISTED)
				appendStringInfo(list, "\"%s\"", clipped(var->states[s]));
			else
				appendStringInfoString(list, "and more");
		}
	return n > 0 ? list->data : NULL;
}

/* All of these integrate over a table's probabilities, under a prior that these tables lack. */
static void
check_method(const Json *options)
{
	static const char *const choices[][2] = {{"method", "variational"},
											 {"evidence", "variational"},
											 {"evidence", "laplace"},
											 {"alpha", "auto"},
											 {"ess", "auto"}};

	for (size_t i = 0; i < lengthof(choices); i++)
		if (option_is(options, choices[i][0], choices[i][1]))
			unsupported(errmsg("ordinal items cannot be fitted with \"%s\": \"%s\"", choices[i][0],
							   choices[i][1]),
						errdetail("It needs a conjugate prior, and they have none."),
						errhint("Leave out option \"%s\" or option \"ordinal\".", choices[i][0]));
}

void
make_items_ordinal(Model *model, const Json *options, Notices *notices)
{
	Naming *naming = naming_create(options);
	Culprits coded = {0};
	Culprits uneven = {0};
	const char *example = NULL;

	naming_settle(naming, &model->schema->names);
	for (int i = 0; i < model->n_nodes; i++)
	{
		const Variable *var = node_variable(model, model->nodes[i]);
		Positions positions;
		const char *left_off;

		if (!is_chosen(model, model->nodes[i], naming))
			continue;
		check_method(options);
		positions = scale_positions(var);
		if (positions.n_points >= FEWEST_SCALE_POINTS)
		{
			check_scale(var, positions);
			node_make_ordinal(model->nodes[i], positions.of_states);
			if (positions.is_uneven)
				culprits_add(&uneven, var->name);
		}
		left_off = states_left_off(var, positions.of_states);
		if (left_off != NULL && culprits_add(&coded, var->name))
			example =
				psprintf("In \"%s\", each class has its own share of %s.", var->name, left_off);
	}
	if (culprits_are_new(&coded, notices, "off the scale"))
		ereport(NOTICE,
				errmsg("%s %s codes for no answer, which are kept off the scale",
					   culprits_text(&coded), culprits_word(&coded, "has", "have")),
				errdetail("%s", example),
				errhint("List such codes in option \"missing\" to read them as gaps. If they are "
						"points of the scale, give its order in \"states\"."));
	if (culprits_are_new(&uneven, notices, "uneven scale"))
		ereport(
			NOTICE,
			errmsg("%s %s unevenly spaced numbers, which are read as equal steps",
				   culprits_text(&uneven), culprits_word(&uneven, "has", "have")),
			errhint("List any code for no answer in option \"missing\". If all are points of the "
					"scale, list them in \"states\"."));
}
