/*
 * The kind of model that bayes.classifier learns. Its nodes are only the margins of its columns.
 */
#include "model/logit/answers.h"
#include "model/logit/spread.h"
#include "model/stored/stored.h"

/* The model's "own" is its Logit. */
static Model *
classifier_load(const ModelKind *kind, const Stored *stored)
{
	Model *model = model_load_nodes(kind, stored);
	Logit *logit = logit_load(model, binned_slots);

	logit->spread = spread_load(model, logit->slots);
	model->own = logit;
	answers_load(model, logit->slots);
	input_design_load(model, logit->slots);
	meta_number(model->meta, "held_out_log_loss", 0, 1e100, 0, "model");
	meta_number(model->meta, "base_log_loss", 0, 1e100, 0, "model");
	return model;
}

/* Its effects are shrunk and its trees are stopped early, so no count of them suits AIC or BIC. */
static double
classifier_parameters(const Model *model)
{
	return NAN;
}

const ModelKind classifier_kind = {
	.name = "classifier",
	.title = "Classifier",
	.form = FORM_LOGIT,
	.format = FORMAT_WITH_ARRAYS,
	.conditional = true,
	.noun = "a classifier",
	.hint =
		"It models only its target. Use bayes.predict_proba, bayes.explain, bayes.importance or "
		"bayes.effects, or learn a bayes.tan for other questions.",
	.load = classifier_load,
	.store = model_store_nodes,
	.parameters = classifier_parameters};
