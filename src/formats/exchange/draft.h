/*
 * A network as a file declares it. The readers of all formats fill one, so that they make the same
 * checks and name the line at fault in the same way.
 */
#ifndef BAYES_DRAFT_H
#define BAYES_DRAFT_H

#include "formats/exchange/formats.h"

typedef struct DraftNode
{
	const char *name;
	int line; /* of the declaration, and then of the table */
	Dictionary states;
	Strings properties;
	int declared; /* the line of the declaration */
	int n_parents;
	struct DraftNode **parents;
	int n_configs;
	double *params; /* in the stored order; NULL until the table opens */
	bool *filled;	/* for each configuration */
} DraftNode;

typedef struct Draft
{
	Dictionary names;
	int64 capacity;
	DraftNode **nodes;
	double cells;
} Draft;

extern Draft *draft_create(void);
extern DraftNode *draft_declare(Draft *draft, const char *name, Strings states, int line);
extern DraftNode *draft_open_table(Draft *draft, const char *name, Strings parents, int line);
extern double draft_probability(Span word, int line);
extern void draft_check_count(const DraftNode *node, int64 found, int64 expected, int line);

/* The probabilities of the states lie "stride" apart. */
extern void draft_fill(DraftNode *node, int config, const double *row, int stride, int line);
extern Stored *draft_finish(const Draft *draft);

#endif
