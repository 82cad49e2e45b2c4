/*
 * The points of an answer are the log of how many times likelier it is in a class than overall. So
 * a gap scores nothing, and points add up exactly if the questions are independent given the class.
 *
 * A state's points come from the inference engine, which sums out whatever is not on the card.
 */
#include "assess/typing/scorecard.h"

#include "infer/inference.h"
#include "math/special.h"
#include "model/logit/membership.h"
#include "model/nodes/scale.h"
#include "model/separation.h"

typedef struct Card
{
	const Model *model;
	int target;
	const Variable *classes;
	Inference *inference;
	Value *row;		/* all unknown, between questions */
	double *priors; /* the log share of each class */
	double *constants;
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

/* The logit of the card's row. Without its mean over the classes, it is linear in a number. */
static void
find_scores(const Card *card, double *scores)
{
	int k = card->classes->n_states;
	double mean;

	membership_logs(card->model->membership, card->row, scores);
	mean = sum_of(scores, k) / k;
	for (int c = 0; c < k; c++)
		scores[c] -= mean;
}

static void
put_covariate(Card *card, int index)
{
	const Variable *var = card->model->schema->vars[index];
	int k = card->classes->n_states;

	for (int s = 0; s < var->n_states; s++)
	{
		CHECK_FOR_INTERRUPTS();
		card->row[index].code = s;
		find_scores(card, card->logs);
		for (int c = 0; c < k; c++)
			put_line(card, c, "has", var->states[s], card->logs[c] - card->constants[c]);
	}
	if (var->kind == VAR_GAUSSIAN)
	{
		double centre = column_mean(var);
		double step = sqrt(column_variance(var));
		double *further = new_array(double, k);

		card->row[index].number = centre;
		find_scores(card, card->logs);
		card->row[index].number = centre + step;
		find_scores(card, further);
		for (int c = 0; c < k; c++)
		{
			double slope = (further[c] - card->logs[c]) / step;

			put_line(card, c, "x", NULL, slope);
			put_line(card, c, "known", NULL, card->logs[c] - slope * centre - card->constants[c]);
		}
	}
	card->row[index] = unknown_value(var->kind);
}

/*
 * A row without covariates starts from the classes' shares, and any other from the logit. One
 * covariate's points can carry the difference; with more, the constants must.
 */
static void
find_constants(Card *card, const Questions *questions)
{
	int n_covariates = 0;

	card->constants = copy_array(double, card->priors, card->classes->n_states);
	for (int i = 0; i < questions->n; i++)
		n_covariates += card->model->nodes[questions->vars[i]]->covariate;
	if (n_covariates < 2)
		return;
	find_scores(card, card->constants);
	ereport(NOTICE, errmsg("this card is only for respondents who give at least one covariate"),
			errhint("For the others, list only the items in option \"variables\"."));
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

	if (target != model->target)
		refuse_covariates(model, "a scorecard with option \"target\"");
	if (target != model->target || !model_is_star(model))
		require_independent(model, target, questions);
	find_log_posterior(&card, card.priors);
	find_constants(&card, questions);
	for (int c = 0; c < classes->n_states; c++)
		put_line(&card, c, "bias", NULL, card.constants[c]);
	for (int i = 0; i < questions->n; i++)
	{
		const Variable *var = model->schema->vars[questions->vars[i]];

		card.line.variable = var->name;
		if (model->nodes[questions->vars[i]]->covariate)
			put_covariate(&card, questions->vars[i]);
		else if (var->kind == VAR_CATEGORICAL)
			put_states(&card, questions->vars[i]);
		else
			put_terms(&card, questions->vars[i]);
	}
}
