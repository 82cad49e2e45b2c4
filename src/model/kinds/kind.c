/*
 * The list of the kinds of model. Directed networks are described here, and each other kind in the
 * file that implements it.
 */
#include "model/kinds/kind.h"

#include "model/stored/stored.h"

#define DIRECTED_NETWORK                                                                           \
	.form = FORM_NETWORK, .format = 1, .exportable = true, .load = model_load_nodes,               \
	.store = model_store_nodes, .parameters = table_parameters

const ModelKind naive_bayes_kind = {"naive_bayes", "Naive Bayes", DIRECTED_NETWORK};
const ModelKind tan_kind = {"tan", "Tree-augmented naive Bayes", DIRECTED_NETWORK};
const ModelKind chow_liu_kind = {"chow_liu", "Chow-Liu tree", DIRECTED_NETWORK};
const ModelKind network_kind = {"network", "Bayesian network", DIRECTED_NETWORK};
const ModelKind learn_network_kind = {"learn_network", "Learnt Bayesian network", DIRECTED_NETWORK};
const ModelKind em_kind = {"em", "Network fitted by EM", DIRECTED_NETWORK};
const ModelKind latent_class_kind = {"latent_class", "Latent classes", DIRECTED_NETWORK};
const ModelKind profile_kind = {.name = "profile",
								.title = "Profile of latent classes",
								.form = FORM_NETWORK,
								.format = 2,
								.exportable = true,
								.load = model_load_nodes,
								.store = model_store_nodes,
								.parameters = table_parameters};

const ModelKind counts_kind = {.format = 1};

static const ModelKind *const kinds[] = {&naive_bayes_kind,	  &tan_kind,
										 &chow_liu_kind,	  &network_kind,
										 &learn_network_kind, &em_kind,
										 &latent_class_kind,  &markov_network_kind,
										 &hmm_kind,			  &markov_mixture_kind,
										 &linear_kind,		  &average_kind,
										 &classifier_kind,	  &logistic_kind,
										 &rake_kind,		  &profile_kind};

const ModelKind *
model_kind_named(const char *name)
{
	const char *names[lengthof(kinds)];

	for (size_t i = 0; i < lengthof(kinds); i++)
		names[i] = kinds[i]->name;
	return kinds[name_position(name, names, lengthof(kinds), "kind of model")];
}

void
refuse_model(const Model *model, const char *what)
{
	const ModelKind *kind = model->kind;

	Assert(kind->form != FORM_NETWORK);
	unsupported(kind->form == FORM_AVERAGE
					? errmsg("%s has no tables or graph of its own", kind->noun)
					: errmsg("%s does not apply to %s", what, kind->noun),
				errhint("%s", kind->hint));
}

void
require_form(const Model *model, int takes, const char *what)
{
	if ((model->kind->form & ~takes) != 0)
		refuse_model(model, what);
}
