/*
 * The points of an answer are the log of how many times likelier it is in a class than overall. So
 * a gap scores nothing, and points add up exactly if the questions are independent given the class.
 *
 * A state's points come from the inference engine, which sums out whatever is not on the card.
 */
#include "assess/typing/scorecard.h"

#include "infer/inference.h"
#include "model/logit/membership.h"
#include "model/separation.h"

typedef struct Card
{
	const Model *model;
	int target;
	const Variable *classes;
	Inference *inference;
	Value *row;		/* all unknown, between questions */
	double *priors; /* the log share of each class */
	double *logs;
	CardLine line;
	CardSink put;
	void *argument;
} Card;

static void
require_independent(const Model *model, int target, const Questions *questions)
{
	const Schema *schema = model->schema;
	bool *source = new_array(bool, schema->n);
	bool *given = new_array(bool, schema->n);

	given[target] = true;
	for (int i = 0; i < questions->n; i++)
	{
		int var = questions->vars[i];
		const bool *connected;

		source[var] = true;
		connected = d_connected(model, source, given);
		source[var] = false;
		for (int j = i + 1; j < questions->n; j++)
			if (connected[questions->vars[j]])
				unsupported(
					errmsg("\"%s\" and \"%s\" are linked within a class, so their points would not "
						   "add up",
						   schema->vars[var]->name, schema->vars[questions->vars[j]]->name),
					errhint("List unlinked questions in option \"variables\", or take the "
							"scorecard of a naive_bayes that is fitted to the predicted classes."));
	}
}

/* A gap must score nothing, which holds of a covariate only if the model has no other. */
static void
require_no_covariates(const Model *model, const Questions *questions)
{
	for (int i = 0; i < questions->n; i++)
	{
		const Variable *var = model->schema->vars[questions->vars[i]];

		if (model->nodes[questions->vars[i]]->covariate &&
			(model->membership->slots->n_inputs > 1 || var->kind != VAR_CATEGORICAL))
			unsupported(errmsg("the covariate \"%s\" has no points", var->name),
						errhint("List the items in option \"variables\"."));
	}
}

/* The log posterior of each class, given the card's row; all -inf if the row is impossible. */
static void
find_log_posterior(Card *card, double *logs)
{
	double total = infer(card->inference, &(Question){.row = card->row});

	for (int c = 0; c < card->classes->n_states; c++)
	{
		CHECK_FOR_INTERRUPTS();
		logs[c] = total > -INFINITY
					  ? infer_with_state(card->inference, card->row, card->target, c) - total
					  : -INFINITY;
	}
}

static void
put_line(Card *card, int class, const char *term, const char *state, double points)
{
	card->line.class = card->classes->states[class];
	card->line.term = term;
	card->line.state = state;
	card->line.points = points;
	card->put(card->argument, &card->line);
}

static void
put_states(Card *card, int index)
{
	const Variable *var = card->model->schema->vars[index];

	for (int s = 0; s < var->n_states; s++)
	{
		card->row[index].code = s;
		find_log_posterior(card, card->logs);
		for (int c = 0; c < card->classes->n_states; c++)
			put_line(card, c, "has", var->states[s],
					 card->priors[c] > -INFINITY ? card->logs[c] - card->priors[c] : 0);
	}
	card->row[index].code = UNKNOWN;
}

typedef struct ClassTerms
{
	Card *card;
	int class;
} ClassTerms;

static void
put_term(void *argument, const char *term, const char *state, double weight)
{
	const ClassTerms *terms = argument;

	if (!(weight < INFINITY))
		unsupported(errmsg("\"%s\" has an item with a probability of 0 or 1, which has no points",
						   terms->card->line.variable),
					errhint("Train with option \"alpha\" above 0."));
	put_line(terms->card, terms->class, term, state, weight);
}

/* Of a number or a bag: each class against one whose parameters are the average of them all. */
static void
put_terms(Card *card, int index)
{
	const Variable *var = card->model->schema->vars[index];
	const ModelNode *node = card->model->nodes[index];
	int width = node_width(node);
	ModelNode pair = *node;

	if (card->model->n_nodes != card->model->schema->n || node->family->n_parents != 1 ||
		node->family->parents[0] != card->target)
		unsupported(
			errmsg("\"%s\" has no points, since it is not categorical and does not depend "
				   "on the class alone",
				   var->name),
			errhint("Leave it out of option \"variables\", or give it \"bins\" in training."));
	pair.params = new_array(double, 2 * (int64) width);
	for (int c = 0; c < card->classes->n_states; c++)
		for (int i = 0; i < width; i++)
			pair.params[i] += exp(card->priors[c]) * node_block(node, c)[i];
	for (int c = 0; c < card->classes->n_states; c++)
	{
		CHECK_FOR_INTERRUPTS();
		memcpy(node_block(&pair, 1), node_block(node, c), width * sizeof(double));
		node->kind->log_odds_terms(&pair, var, put_term, &(ClassTerms){card, c});
	}
	pfree(pair.params);
}

void
scorecard_write(const Model *model, int target, const Questions *questions, CardSink put,
				void *argument)
{
	const Variable *classes = model->schema->vars[target];
	Card card = {.model = model,
				 .target = target,
				 .classes = classes,
				 .inference = inference_create(model),
				 .row = unknown_row(model->schema),
				 .priors = new_array(double, classes->n_states),
				 .logs = new_array(double, classes->n_states),
				 .put = put,
				 .argument = argument};

	if (model->membership != NULL)
		require_no_covariates(model, questions);
	if (target != model->target || !model_is_star(model))
		require_independent(model, target, questions);
	find_log_posterior(&card, card.priors);
	for (int c = 0; c < classes->n_states; c++)
		put_line(&card, c, "bias", NULL, card.priors[c]);
	for (int i = 0; i < questions->n; i++)
	{
		const Variable *var = model->schema->vars[questions->vars[i]];

		card.line.variable = var->name;
		if (var->kind == VAR_CATEGORICAL)
			put_states(&card, questions->vars[i]);
		else
			put_terms(&card, questions->vars[i]);
	}
}
