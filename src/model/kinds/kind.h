/*
 * The kinds of model. Every model points to the description of its kind, which says what it can do
 * and holds the operations in which kinds differ. Those of scoring are in api/scoring/operations.h.
 */
#ifndef BAYES_KIND_H
#define BAYES_KIND_H

#include "base/json.h"

struct Model;
struct Stored;

/*
 * Kinds of one form are scored alike. Most are networks, directed or not, which every function
 * takes. A function refuses any other form unless it says otherwise. Combine them with |.
 */
typedef enum ModelForm
{
	FORM_NETWORK = 0,
	FORM_SEQUENCES = 1 << 0,
	FORM_LINEAR = 1 << 1,
	FORM_AVERAGE = 1 << 2,
	FORM_LOGIT = 1 << 3
} ModelForm;

typedef struct ModelKind
{
	const char *name;  /* as stored */
	const char *title; /* in a report */
	ModelForm form;
	int format; /* the lowest stored format that can hold it, in which it is written */

	bool exportable;	/* its tables alone define it, so BIF and XMLBIF can carry it */
	bool undirected;	/* its nodes are potentials; see undirected.h */
	bool conditional;	/* it models only its target, given the rest; its nodes are only margins */
	bool complete_rows; /* it is learnt only from rows without gaps */

	/* Unless it is a network: how an error names it, and the hint on what to use in its place. */
	const char *noun;
	const char *hint;

	/*
	 * "load" checks all that later code relies on, and may set the model's "own". A kind with more
	 * to check or store than its nodes wraps model_load_nodes and model_store_nodes.
	 */
	struct Model *(*load)(const struct ModelKind *kind, const struct Stored *stored);
	struct Stored *(*store)(const struct Model *model);

	/* How many free parameters it has, for the summary and for BIC; NaN if that has no meaning. */
	double (*parameters)(const struct Model *model);
} ModelKind;

extern const ModelKind naive_bayes_kind;
extern const ModelKind tan_kind;
extern const ModelKind chow_liu_kind;
extern const ModelKind network_kind;
extern const ModelKind learn_network_kind;
extern const ModelKind em_kind;
extern const ModelKind latent_class_kind;
extern const ModelKind profile_kind;
extern const ModelKind markov_network_kind;
extern const ModelKind hmm_kind;
extern const ModelKind markov_mixture_kind;
extern const ModelKind linear_kind;
extern const ModelKind logistic_kind;
extern const ModelKind average_kind;
extern const ModelKind classifier_kind;
extern const ModelKind rake_kind;

/* Counts are stored as a model without parameters. This kind has no name, and is not listed. */
extern const ModelKind counts_kind;

extern const ModelKind *model_kind_named(const char *name);

/* "what" names the function or option that has no meaning for the model. */
extern void refuse_model(const struct Model *model, const char *what) __attribute__((noreturn));

/* Refuses the model unless it is a network or of a form in "takes". */
extern void require_form(const struct Model *model, int takes, const char *what);

#endif
