/*
 * One run of a learner: the state of its aggregate.
 */
#ifndef BAYES_TRAINING_H
#define BAYES_TRAINING_H

#include "api/convert/values.h"
#include "api/planner/planning.h"
#include "data/read/reader.h"
#include "learn/learner.h"

typedef struct Training
{
	const Learner *learner;
	const Json *options; /* checked, and with the learner's own argument among them */
	Counter *counter;

	/* Only where rows are read. */
	Reader *reader;
	bool rows_are_json;
	Oid array_type;			/* of a sequence passed in place of a row, or InvalidOid */
	bool argument_by_value; /* the one after the row is an integer */
	Constancy constancy[2]; /* of the arguments after the row */
	Span arguments[2];		/* those that can change, as first passed */
} Training;

extern MemoryContext aggregate_context(FunctionCallInfo fcinfo);
extern Datum state_unchanged(FunctionCallInfo fcinfo);
extern Training *training_create(const Learner *learner, const Json *options);
extern Reader *training_reader(const Learner *learner, const Json *options, Schema *schema);

/* Creates the state if it is NULL. The options are those of the part, and must not change. */
extern Training *training_absorb(Training *training, const Learner *learner, const Json *options,
								 const Counts *counts, MemoryContext context);

/* Whether an argument holds rows or jsonb objects; anything else is an error. */
extern bool row_type_is_json(Oid type);

/* For a parallel worker: counts, with the learner and its options. */
typedef struct PartialState
{
	const Learner *learner;
	const Json *options;
	const Counts *counts;
} PartialState;

extern bytea *partial_state_write(const PartialState *partial);
extern PartialState *partial_state_read(const bytea *bytes);

/* A model as bytes, in the stored form that a partial state uses. It must not be an average. */
extern void send_model(StringInfo bytes, const Model *model);
extern Model *receive_model(StringInfo bytes);

#endif
