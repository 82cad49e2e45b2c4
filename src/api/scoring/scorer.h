/*
 * Applying a model to evidence. A model is compiled once for each place in a query that uses it,
 * however many rows follow and, while memory allows, however many other models come between.
 */
#ifndef BAYES_SCORER_H
#define BAYES_SCORER_H

#include "api/convert/values.h"
#include "api/planner/planning.h"
#include "data/read/reader.h"
#include "infer/forecast.h"
#include "infer/inference.h"
#include "infer/logit/logit_engine.h"
#include "infer/sequences/sequence.h"

typedef struct Scorer Scorer;
typedef struct Operations Operations;

/* Which of the operations in operations.h a function needs. */
typedef enum Asks
{
	ASKS_FORM, /* none: it works on the engine of a network, or of a form in "takes" */
	ASKS_CLASS,
	ASKS_CLASS_OF_ROW, /* the same, for a row that also holds the true class */
	ASKS_POSTERIORS,   /* of any variable of a network, or of a conditional model's class */
	ASKS_MEAN,
	ASKS_LIKELIHOOD,
	ASKS_EXPLANATION
} Asks;

/* What one SQL function asks of a model. */
typedef struct Use
{
	const OptionSpec *const *options;
	bool needs_target;
	bool hides_target; /* a single value of it in the evidence is not read */

	/* May be NULL. Runs once for each model and options, and may set the scorer's "prepared". */
	void (*prepare)(Scorer *scorer);
	bool takes_soft; /* jsonb evidence may be soft */
	Asks asks;
	int takes; /* with ASKS_FORM: the forms, besides networks, that it has a meaning for */
} Use;

typedef enum EvidenceForm
{
	EVIDENCE_UNCHECKED,
	EVIDENCE_ROW,
	EVIDENCE_JSONB,
	EVIDENCE_TEXT,	 /* json or text */
	EVIDENCE_LITERAL /* an untyped constant, passed as a C string */
} EvidenceForm;

struct Scorer
{
	Model *model;
	const Operations *operations;

	/* What their "compile" has built, by the model's form. */
	union
	{
		Inference *inference; /* a network or an average */
		SequenceEngine *sequences;
		const Regression *regression;
		LogitEngine *logit;
	};
	Notices *notices;
	EvidenceForm evidence;

	/* These follow from the options, and live in "binding". */
	MemoryContext binding;
	Span options_bytes;
	const Json *options;
	int target; /* or -1 */
	Reader *reader;
	Batch *batch;
	bool *forced; /* NULL without option "do" */
	Value *forced_row;
	void *prepared;
};

extern const OptionSpec strict_option[];
extern const OptionSpec do_option[];

/*
 * The model must not be NULL. The options may be absent or NULL. The scorer and its model last only
 * until the next call, from any place, so they must not be used after running a user's SQL.
 */
extern Scorer *scorer_get(FunctionCallInfo fcinfo, int model_index, int options_index,
						  const Use *use);

/* For the "bind" of a form. The first is all that a model of rows needs, and calls the second. */
extern void scorer_bind_row(Scorer *scorer, const Json *options, const Use *use);
extern void scorer_bind_reader(Scorer *scorer, Schema *schema, const Json *options);

/* Reads a row, a jsonb object or JSON text. NULL if the reader skips it. */
extern Value *scorer_read(Scorer *scorer, FunctionCallInfo fcinfo, int index);

extern Jsonb *parsed_evidence(const char *json); /* which must be an object */

/* For a model of sequences: reads an array, or a row or object that holds one. */
extern Question scorer_steps_question(Scorer *scorer, FunctionCallInfo fcinfo, int index);
extern const Bag *question_steps(const Question *question); /* never NULL */

/* The evidence as a question, with any soft evidence and interventions. */
extern Question scorer_question(Scorer *scorer, FunctionCallInfo fcinfo, int index);
extern Question scorer_object_question(Scorer *scorer, Jsonb *object);

/* The likelihood of each class under a list or soft evidence on the target itself; or NULL. */
extern const double *target_likelihoods(const Scorer *scorer, const Question *question);

extern Variable *categorical_target(const Scorer *scorer);

#endif
