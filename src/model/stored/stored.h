/*
 * Models and counts in the form in which they are stored, field for field; see docs/storage.md.
 * Users can write such values by hand, so loading checks everything that later code relies on.
 */
#ifndef BAYES_STORED_H
#define BAYES_STORED_H

#include "model/model.h"

/* The highest format that this library reads. A value is written in the lowest that can hold it. */
#define HIGHEST_FORMAT 2

/* From this format, nodes of the kind ARRAY_KIND may follow the others; see NamedArray. */
#define FORMAT_WITH_ARRAYS 2
#define ARRAY_KIND "array"

/* From this format, the counts of a node may be followed by their layers; see design.h. */
#define FORMAT_WITH_LAYERS 2

/* From this format, a table may be ordinal. */
#define FORMAT_WITH_SCALES 2

typedef struct Strings
{
	int n;
	const char **items;
} Strings;

typedef struct StoredNode
{
	const char *name;
	const char *kind;
	Strings states;
	Strings parents;
	Numbers params;
	Numbers counts;
	const Json *meta;
} StoredNode;

/* A bayes.model, or a bayes.counts, which has no kind or parameters but has pairs. */
typedef struct Stored
{
	int format;
	const char *kind;
	const char *target;
	int n_nodes;
	StoredNode *nodes;
	Numbers pairs;
	Numbers pair_rows;
	const Json *meta;
} Stored;

extern Stored *model_store(const Model *model);
extern Stored *counts_store(const Counts *counts, const Json *meta);
extern Model *model_load(const Stored *stored);
extern Counts *counts_load(const Stored *stored, bool with_pairs);
extern void load_wording(Variable *var, const Json *meta);
extern StoredNode node_from_json(const Json *node);

/* For the "load" and "store" of a kind: the variables, their nodes, the totals and the meta. */
extern Model *model_load_nodes(const ModelKind *kind, const Stored *stored);
extern Stored *model_store_nodes(const Model *model);
extern void check_fit(const Json *meta);

/* arrays.c */
extern void arrays_store(Stored *stored, const Model *model);
extern int nodes_before_arrays(const Stored *stored);
extern void arrays_load(Model *model, const Stored *stored);

/* design_stored.c. Storing layers returns the format needed; loading returns the node's own counts.
 */
extern void design_store(Json *meta, const Design *design);
extern Design *design_load(const Json *meta, Weighting weighting);
extern int layers_store(StoredNode *stored, Json *meta, const Family *family, const Design *design);
extern Numbers layers_load(Family *family, const StoredNode *stored, const Design *design);
extern void check_layers(const Family *family, const char *owner);
extern void pair_layers_store(Stored *stored, const Pairs *pairs, const Design *design);
extern void pair_layers_load(Pairs *pairs, const Stored *stored, const Design *design);

/* scale_stored.c. Storing returns the format needed. */
extern int scale_store(Json *meta, const ModelNode *node);
extern void scale_load(ModelNode *node, const StoredNode *stored);

/* checks.c */
extern const Json *meta_field(const Json *meta, const char *key, JsonKind kind, const char *owner);
extern double meta_number(const Json *meta, const char *key, double low, double high,
						  double otherwise, const char *owner);
extern double *meta_numbers(const Json *meta, const char *key, int64 n, const char *owner);
extern int name_position(const char *name, const char *const *names, int n, const char *what);
extern void check_length(Numbers numbers, int64 expected, const char *what, const char *owner);
extern void check_weights(const double *weights, int64 n, const char *owner);
extern void check_counts(const Family *family, const char *owner);
extern void check_params(const ModelNode *node, const char *owner);

#endif
