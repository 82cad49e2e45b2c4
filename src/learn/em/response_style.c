/*
 * Adding a response style to a latent class model, starting it, and numbering its states.
 *
 * On each ordinal item, a style has a slope on the answer's distance from the middle of the scale.
 * So it does not control for a habit of agreeing. Styles are numbered from the most moderate.
 */
#include "learn/em/response_style.h"

#include "math/special.h"
#include "model/kinds/style.h"
#include "model/nodes/ordinal.h"

#define DEFAULT_STYLES 2
#define MOST_STYLES 5

/* With fewer, a style cannot be told from a link between two items. */
#define FEWEST_RATINGS 3

const OptionSpec response_style_option[] = {
	{STYLE_NAME, OPTION_BOOL | OPTION_INTEGER, "true", DEFAULT_STYLES, MOST_STYLES}, {NULL}};

static void
require_ratings(const Model *model)
{
	int n = 0;

	for (int v = 0; v < model->n_nodes; v++)
		n += model->nodes[v]->ordinal != NULL;
	if (n < FEWEST_RATINGS)
		bad_argument(errmsg("option \"%s\" needs at least %d ordinal items, but the model has %d",
							STYLE_NAME, FEWEST_RATINGS, n),
					 errdetail("Only a scale of %d or more points has a middle and ends.",
							   FEWEST_SCALE_POINTS),
					 errhint("List the rating scales in option \"ordinal\"."));
}

void
add_response_style(Model *model, const Json *options)
{
	Schema *schema = model->schema;
	int index = schema->n;
	int n_styles = option_int(options, STYLE_NAME,
							  option_bool(options, STYLE_NAME, false) ? DEFAULT_STYLES : 0);
	Variable *style;

	if (n_styles == 0)
		return;
	if (schema_find(schema, STYLE_NAME) >= 0)
		fail(ERRCODE_DUPLICATE_COLUMN,
			 errmsg("the column \"%s\" has the name of the hidden style", STYLE_NAME),
			 errhint("List it in option \"exclude\", or rename it in a subquery."));
	require_ratings(model);
	style = schema_add(schema, STYLE_NAME, VAR_CATEGORICAL);
	style->hidden = true;
	variable_number_states(style, n_styles);
	model_add(model, family_shape(schema, index, NULL, 0));
	for (int v = 0; v < model->n_nodes; v++)
	{
		ModelNode *node = model->nodes[v];
		int n = node->family->n_parents;
		int parents[MAX_PARENTS];

		if (node->ordinal == NULL)
			continue;
		if (n == MAX_PARENTS)
			too_large(errmsg("\"%s\" is linked to too many items to have a response style",
							 schema->vars[v]->name),
					  errhint("Give option \"linked\" fewer pairs."));
		memcpy(parents, node->family->parents, n * sizeof(int));
		parents[n] = index;
		node->family = family_shape(schema, v, parents, n + 1);
		node_make_ordinal(node, node->ordinal->positions);
	}
	style_set_scores(model);
}

/*
 * Each style starts from its class's first table, pulled the same way on every rating. Unrelated
 * pulls would invite the style to become another set of classes.
 */
void
start_styles(Model *model, Random *random)
{
	int style = model_style(model);
	double reach;
	int n_styles;

	if (style < 0)
		return;
	reach = 0.5 + random_uniform(random);
	n_styles = node_width(model->nodes[style]);
	for (int v = 0; v < model->n_nodes; v++)
	{
		const ModelNode *node = model->nodes[v];

		if (!node_has_style(model, node, style))
			continue;
		for (int config = node->family->n_configs - 1; config >= 0; config--)
		{
			int own = config % n_styles;
			double pull = reach * (2.0 * own / (n_styles - 1) - 1);
			double *params = node_block(node, config);

			CHECK_FOR_INTERRUPTS();
			memmove(params, node_block(node, config - own), node_width(node) * sizeof(double));
			for (int j = 0; j < node->ordinal->n_points; j++)
				params[node->ordinal->points[j]] *= exp(pull * extremities(node)[j]);
			normalize_sum(params, node_width(node));
		}
	}
}

/* From the most moderate to the most extreme, unless given tables say which is which. */
void
number_styles(EmTask *task)
{
	Model *model = task->model;
	int style = model_style(model);
	double moderation[MOST_STYLES] = {0};
	int n_styles;

	if (style < 0 || given_names_states(&task->given))
		return;
	n_styles = node_width(model->nodes[style]);
	for (int v = 0; v < model->n_nodes; v++)
	{
		const ModelNode *node = model->nodes[v];

		if (!node_has_style(model, node, style))
			continue;
		for (int config = 0; config < node->family->n_configs; config++)
			for (int j = 0; j < node->ordinal->n_points; j++)
				moderation[config % n_styles] -=
					node_block(node, config)[node->ordinal->points[j]] * extremities(node)[j];
	}
	model_move_states(model, style, places_by_size(moderation, n_styles));
}
