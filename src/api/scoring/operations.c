/*
 * The scoring operations of each form of model.
 */
#include "api/scoring/operations.h"

#include "api/scoring/explain.h"
#include "math/special.h"

/* Networks, directed or not, and averages of them. */

static void
network_compile(Scorer *scorer)
{
	scorer->inference = inference_create(scorer->model);
}

/* The log probability of the evidence. */
static double
infer_target(Scorer *scorer, Question *question)
{
	question->n_wanted = 1;
	question->wanted = &scorer->target;
	return infer(scorer->inference, question);
}

static const double *
network_class_posterior(Scorer *scorer, Question *question)
{
	return infer_target(scorer, question) > -INFINITY
			   ? inferred_marginal(scorer->inference, scorer->target)
			   : NULL;
}

static double
network_class_log_posterior(Scorer *scorer, Value *row, int state)
{
	double total = infer_target(scorer, &(Question){.row = row});

	return infer_with_state(scorer->inference, row, scorer->target, state) - total;
}

static double
network_mean(Scorer *scorer, Question *question)
{
	double mean = NAN;
	double variance;

	if (infer_target(scorer, question) > -INFINITY)
		inferred_moments(scorer->inference, scorer->target, &mean, &variance);
	return mean;
}

static double
network_log_likelihood(Scorer *scorer, Question *question)
{
	return infer(scorer->inference, question);
}

#define BY_INFERENCE                                                                               \
	.compile = network_compile, .bind = scorer_bind_row, .read = scorer_question,                  \
	.class_posterior = network_class_posterior,                                                    \
	.class_log_posterior = network_class_log_posterior, .mean = network_mean,                      \
	.log_likelihood = network_log_likelihood

static const Operations network_operations = {BY_INFERENCE, .explain = explain_network};
static const Operations average_operations = {BY_INFERENCE};

/* Models of sequences. */

static void
sequences_compile(Scorer *scorer)
{
	scorer->sequences = sequence_engine_create(scorer->model);
}

static void
sequences_bind(Scorer *scorer, const Json *options, const Use *use)
{
	scorer->target = use->needs_target ? sequence_target(scorer->model, options) : -1;
	scorer_bind_reader(scorer, sequence_row_schema(scorer->model), options);
}

static const double *
sequences_class_posterior(Scorer *scorer, Question *question)
{
	return sequence_posterior(scorer->sequences, question_steps(question), scorer->target);
}

static double
sequences_mean(Scorer *scorer, Question *question)
{
	return sequence_next_mean(scorer->sequences, question_steps(question));
}

static double
sequences_log_likelihood(Scorer *scorer, Question *question)
{
	return sequence_log_likelihood(scorer->sequences, question_steps(question));
}

static const Operations sequences_operations = {.compile = sequences_compile,
												.bind = sequences_bind,
												.read = scorer_steps_question,
												.class_posterior = sequences_class_posterior,
												.mean = sequences_mean,
												.log_likelihood = sequences_log_likelihood};

/* Linear regression. */

static void
linear_compile(Scorer *scorer)
{
	scorer->regression = regression_of(scorer->model);
}

/* A regression takes no soft evidence, and its mean does not need the column of the noise. */
static void
linear_bind(Scorer *scorer, const Json *options, const Use *use)
{
	scorer_bind_row(scorer, options, use);
	scorer->reader->soft = NULL;
	if (use->asks == ASKS_MEAN)
		scorer->reader->optional = scorer->regression->squares->noise;
}

static double
linear_mean(Scorer *scorer, Question *question)
{
	return forecast(scorer->regression, question->row, false).mean;
}

static double
linear_log_likelihood(Scorer *scorer, Question *question)
{
	return forecast_log_density(scorer->regression, question->row);
}

static const Operations linear_operations = {.compile = linear_compile,
											 .bind = linear_bind,
											 .read = scorer_question,
											 .mean = linear_mean,
											 .log_likelihood = linear_log_likelihood};

/* The classifier and logistic regression. */

static void
logit_compile(Scorer *scorer)
{
	scorer->logit = logit_engine_create(scorer->model);
}

static void
logit_bind(Scorer *scorer, const Json *options, const Use *use)
{
	scorer_bind_row(scorer, options, use);
	scorer->reader->soft = NULL;
	scorer->reader->given = new_array(Given, scorer->model->schema->n);
}

/*
 * Fills in the posterior under evidence on the class, and returns the log probability of that
 * evidence. It works in logs, since the classes that are left may all be very unlikely.
 */
static double
logit_weigh(Scorer *scorer, const Question *question, const double *likelihoods, double **posterior)
{
	int n = categorical_target(scorer)->n_states;
	double *logs = *posterior = new_array(double, n);

	for (int k = 0; k < n; k++)
	{
		CHECK_FOR_INTERRUPTS();
		logs[k] = likelihoods[k] > 0
					  ? log(likelihoods[k]) + logit_log_posterior(scorer->logit, question, k)
					  : -INFINITY;
	}
	return normalize_logs(logs, n);
}

static const double *
logit_class_posterior(Scorer *scorer, Question *question)
{
	const double *likelihoods = target_likelihoods(scorer, question);
	double *posterior;

	if (likelihoods == NULL)
		return logit_posterior(scorer->logit, question);
	return logit_weigh(scorer, question, likelihoods, &posterior) > -INFINITY ? posterior : NULL;
}

static double
logit_class_log_posterior(Scorer *scorer, Value *row, int state)
{
	return logit_log_posterior(
		scorer->logit, &(Question){.row = row, .given = reader_given(scorer->reader)}, state);
}

static double
logit_log_likelihood(Scorer *scorer, Question *question)
{
	int class = question->row[scorer->model->target].code;
	const double *likelihoods = target_likelihoods(scorer, question);
	double *posterior;

	if (likelihoods != NULL)
		return logit_weigh(scorer, question, likelihoods, &posterior);
	return class >= 0 ? logit_log_posterior(scorer->logit, question, class) : NAN;
}

static const Operations logit_operations = {.compile = logit_compile,
											.bind = logit_bind,
											.read = scorer_question,
											.class_posterior = logit_class_posterior,
											.class_log_posterior = logit_class_log_posterior,
											.log_likelihood = logit_log_likelihood,
											.explain = explain_logit};

const Operations *
operations_of(const Model *model)
{
	switch (model->kind->form)
	{
		case FORM_NETWORK:
			return &network_operations;
		case FORM_AVERAGE:
			return &average_operations;
		case FORM_SEQUENCES:
			return &sequences_operations;
		case FORM_LINEAR:
			return &linear_operations;
		case FORM_LOGIT:
			return &logit_operations;
	}
	pg_unreachable();
}

bool
scorer_serves(const Scorer *scorer, const Use *use)
{
	const ModelKind *kind = scorer->model->kind;
	const Operations *operations = scorer->operations;
	bool classifies = operations->class_posterior != NULL;

	switch (use->asks)
	{
		case ASKS_FORM:
			return (kind->form & ~use->takes) == 0;
		case ASKS_CLASS:
			return classifies;
		case ASKS_CLASS_OF_ROW:
			return classifies && kind->form != FORM_SEQUENCES;
		case ASKS_POSTERIORS:
			return kind->form == FORM_NETWORK || (classifies && kind->conditional);
		case ASKS_MEAN:
			return classifies || operations->mean != NULL;
		case ASKS_LIKELIHOOD:
			return operations->log_likelihood != NULL;
		case ASKS_EXPLANATION:
			return operations->explain != NULL;
	}
	pg_unreachable();
}
