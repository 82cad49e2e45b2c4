/*
 * Applying a model to evidence. A model is compiled once for each place in a query that uses it,
 * however many rows follow and, while memory allows, however many other models come between.
 */
#ifndef BAYES_SCORER_H
#define BAYES_SCORER_H

#include "api/convert/values.h"
#include "data/read/reader.h"
#include "infer/forecast.h"
#include "infer/inference.h"
#include "infer/sequences/sequence.h"
#include "model/kinds/form.h"

typedef struct Scorer Scorer;

/* What one SQL function asks of a model. */
typedef struct Use
{
	const OptionSpec *const *options;
	bool needs_target;
	bool hides_target; /* its value in the evidence is not read */

	/* May be NULL. Runs once for each model and options, and may set the scorer's "prepared". */
	void (*prepare)(Scorer *scorer);
	bool takes_soft; /* jsonb evidence may be soft */
	int takes;		 /* the forms of model, besides networks, that it has a meaning for */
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
	Inference *inference; /* NULL for another form of model, which has one of the next */
	SequenceEngine *sequences;
	const Regression *regression;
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

typedef enum Constancy
{
	MAY_CHANGE,
	CHANGES_WITH_NEW_STATE, /* only in a call that starts an aggregate's state */
	NEVER_CHANGES
} Constancy;

/* What is sure about an argument from one call to the next; in planning.c. */
extern Constancy argument_constancy(FunctionCallInfo fcinfo, int index);

/*
 * The model must not be NULL. The options may be absent or NULL. The scorer and its model last only
 * until the next call, from any place, so they must not be used after running a user's SQL.
 */
extern Scorer *scorer_get(FunctionCallInfo fcinfo, int model_index, int options_index,
						  const Use *use);

/* Reads a row, a jsonb object or JSON text. NULL if the reader skips it. */
extern Value *scorer_read(Scorer *scorer, FunctionCallInfo fcinfo, int index);

/* For a model of sequences: reads an array, or a row or object that holds one. Never NULL. */
extern const Bag *scorer_steps(Scorer *scorer, FunctionCallInfo fcinfo, int index);

/* The evidence as a question, with any soft evidence and interventions. */
extern Question scorer_question(Scorer *scorer, FunctionCallInfo fcinfo, int index);
extern Question scorer_object_question(Scorer *scorer, Jsonb *object);

extern Variable *categorical_target(const Scorer *scorer);

#endif
