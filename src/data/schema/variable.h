/*
 * Variables, their values, and the schema that lists them.
 */
#ifndef BAYES_VARIABLE_H
#define BAYES_VARIABLE_H

#include "base/json.h"
#include "data/schema/label.h"
#include "data/schema/wording.h"

#define UNKNOWN (-1)

typedef enum VarKind
{
	VAR_CATEGORICAL,
	VAR_GAUSSIAN,
	VAR_BETA,  /* a proportion */
	VAR_WORDS, /* a multinomial bag */
	VAR_SET,   /* each item present or absent */

	/* Only in rows: a model describes one step, not the whole array. */
	VAR_SEQUENCE, /* labels in order */
	VAR_SERIES,	  /* numbers in order */
	N_VAR_KINDS
} VarKind;

extern const char *const kind_names[N_VAR_KINDS];

typedef struct BagItem
{
	int32 code;
	double amount;
} BagItem;

/*
 * The distinct items of a cell, in order of code; or the steps of a sequence, in their own order.
 * A step that is a number has code 0 and its value as the amount. An unknown step is {UNKNOWN, 0}.
 */
typedef struct Bag
{
	int n;
	BagItem items[FLEXIBLE_ARRAY_MEMBER];
} Bag;

/* Unknown is UNKNOWN, NaN or NULL. A row is an array of these, one for each variable. */
typedef union Value
{
	int32 code;
	double number;
	const Bag *bag;
} Value;

typedef struct Variable
{
	const char *name;
	VarKind kind;
	StateOrder order;
	int n_states;
	int64 capacity;
	const char **states;
	Dictionary keys; /* the states in the form in which labels are matched */

	/* How a cell becomes a value; stored in the model. */
	bool normalize;
	bool missing_as_state;
	bool hidden;
	bool truncated; /* rare words were dropped */
	int n_missing;
	const char **missing; /* folded */
	double *missing_numbers;
	int n_cuts;
	double *cuts; /* NULL unless binned */

	Wording *wording; /* for display, and stored too; NULL if it has none */

	/* Counts of this variable alone, over the rows that know it; NULL for a bag. */
	double *margin;

	/* Used while counting. */
	int quantiles;		 /* bins still to be cut; until then the variable is Gaussian */
	bool unconfirmed;	 /* the kind comes from the column's type, not from an option */
	bool seen;			 /* a column or key has this name */
	uint64 whole_values; /* a bit for each whole number met; all ones if not only a few */
} Variable;

typedef struct Schema
{
	MemoryContext context;
	int n;
	int64 capacity;
	Variable **vars;
	Dictionary names;
	bool from_json; /* rows were jsonb objects, so variables are ordered by name */
} Schema;

static inline bool
kind_is_number(VarKind kind)
{
	return kind == VAR_GAUSSIAN || kind == VAR_BETA;
}

static inline bool
kind_has_steps(VarKind kind)
{
	return kind == VAR_SEQUENCE || kind == VAR_SERIES;
}

static inline bool
kind_is_bag(VarKind kind)
{
	return kind == VAR_WORDS || kind == VAR_SET || kind_has_steps(kind);
}

/* The kind of one step of a sequence. Any other kind is its own. */
static inline VarKind
step_kind(VarKind kind)
{
	if (!kind_has_steps(kind))
		return kind;
	return kind == VAR_SERIES ? VAR_GAUSSIAN : VAR_CATEGORICAL;
}

static inline VarKind
sequence_kind(VarKind step)
{
	return step == VAR_GAUSSIAN ? VAR_SERIES : VAR_SEQUENCE;
}

/* Such a number is a date or a timestamp, in days; see days.h. */
static inline bool
variable_is_time(const Variable *var)
{
	return var->kind == VAR_GAUSSIAN && var->order == ORDER_DATE;
}

static inline Value
unknown_value(VarKind kind)
{
	if (kind == VAR_CATEGORICAL)
		return (Value){.code = UNKNOWN};
	return kind_is_number(kind) ? (Value){.number = NAN} : (Value){.bag = NULL};
}

static inline bool
value_is_known(Value value, VarKind kind)
{
	if (kind == VAR_CATEGORICAL)
		return value.code >= 0;
	return kind_is_number(kind) ? !isnan(value.number) : value.bag != NULL;
}

/* A gap in a column that awaits its quantile bins may yet become a state. */
static inline bool
variable_is_answered(const Variable *var, Value value)
{
	if (var->kind == VAR_CATEGORICAL)
		return value.code != UNKNOWN;
	return value_is_known(value, var->kind) || (var->quantiles > 0 && var->missing_as_state);
}

extern Bag *bag_create(MemoryContext context, int64 capacity);
extern void bag_sort(Bag *bag, VarKind kind);

extern int variable_find(const Variable *var, Span label);
extern int variable_intern(Variable *var, Span label);
extern void variable_number_states(Variable *var, int n);
extern bool variable_number(const Variable *var, Span label, double *number);
extern void variable_add_missing(Variable *var, const char *code);
extern void variable_set_cuts(Variable *var, const double *cuts, int n);
extern int variable_bin(const Variable *var, double x);
extern bool variable_is_empty(const Variable *var);
extern const char *value_label(const Variable *var, Value value);
extern const char **variable_state_labels(const Variable *var); /* NULL for a state without one */
extern Json *value_json(const Variable *var, Value value);

extern Schema *schema_create(void);
extern Variable *schema_add(Schema *schema, const char *name, VarKind kind);
extern Variable *schema_add_like(Schema *schema, const Variable *var);
extern Variable *schema_add_as(Schema *schema, const Variable *var, const char *name, VarKind kind);
extern Schema *schema_copy(const Schema *schema);
extern void schema_share(Schema *schema, Variable *var);
extern int schema_find(const Schema *schema, const char *name);
extern int schema_require(const Schema *schema, const char *name, const char *where);
extern int state_require(const Variable *var, const char *label);
extern Value *unknown_row(const Schema *schema);

/* Whether this is the state that option "missing_as_state" gives to gaps. */
static inline bool
state_is_gap(const Variable *var, int state)
{
	return var->missing_as_state && strcmp(var->states[state], MISSING_LABEL) == 0;
}

#endif
