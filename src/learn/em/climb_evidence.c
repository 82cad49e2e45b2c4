/*
 * The evidence of an iterative fit, by the methods that need its rows.
 */
#include "learn/em/climb.h"

#include "model/evidence/evidence.h"

/* Climbs on from the fit under the full prior, the target's table included. */
static Climb
climb_on(const Climb *best, const char *method)
{
	Model *model = best->task->model;
	Json *options = json_copy(best->options);
	Climb climb = *best;

	json_set(options, "method", json_string(method));
	json_set(options, "progress", json_bool(false));
	climb.options = options;
	climb.objectives = new_array(double, climb.max_iterations + 1);
	use_full_prior(model, method);
	climb_run(&climb);
	return climb;
}

/*
 * Records the evidence that the options ask for. The model has the best start's parameters, before
 * and after.
 */
void
climb_evidence(Climb *best, Notices *notices)
{
	Model *model = best->task->model;
	const char *method = option_text(best->options, "evidence", NULL);
	double *saved = new_array(double, best->size);
	double *alphas = new_array(double, model->n_nodes);
	double figure = climb_height(best);

	if (method == NULL && option_is(best->options, "method", "variational"))
		method = "variational";
	if (method == NULL || strcmp(method, "bic") == 0)
		return;
	if (best->task->coordinates != NULL ||
		(strcmp(method, "laplace") == 0 && option_is(best->options, "e_step", "mean_field")))
		unsupported(
			errmsg("this fit cannot give \"%s\" evidence", method),
			errhint(
				"Markov networks have only \"bic\", and the mean-field E step has no \"laplace\"."));

	copy_parameters(model, saved, true);
	for (int i = 0; i < model->n_nodes; i++)
		alphas[i] = model->nodes[i]->alpha;
	if (strcmp(method, "laplace") == 0)
	{
		Climb climb = climb_on(best, "em");

		figure = laplace_evidence(&climb);
	}
	else if (!option_is(best->options, "method", "variational"))
	{
		Climb climb = climb_on(best, method);

		figure = climb_height(&climb);
	}
	copy_parameters(model, saved, false);
	for (int i = 0; i < model->n_nodes; i++)
		model->nodes[i]->alpha = alphas[i];

	if (isfinite(figure))
		record_evidence(model, (LogEvidence){figure, method});
	else if (notice_is_new(notices, "singular", ""))
		ereport(
			WARNING, errcode(ERRCODE_WARNING),
			errmsg(
				"the Hessian is singular, so Laplace's method does not apply and the evidence is from BIC"),
			errdetail("The data do not determine every parameter."),
			errhint("Use fewer hidden states, or \"evidence\": \"variational\"."));
}
