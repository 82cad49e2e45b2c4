/*
 * Estimates come from the arguments that are known at plan time. An argument that is not known
 * counts as NaN, and so does any estimate made from it. Nothing is checked here: a bad argument is
 * for the function to refuse, if it comes to run.
 */
#include "api/planner/row_estimates.h"

#include "access/relation.h"
#include "api/convert/values.h"
#include "api/planner/value_shape.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/plancat.h"
#include "utils/array.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

/* For a source without statistics, such as a view. */
#define USUAL_SOURCE_ROWS 1000

typedef enum Rule
{
	/* From the value of the argument. */
	BY_NUMBER,
	BY_RANGE, /* from it to the next argument */
	BY_ELEMENTS,
	BY_KEYS,
	BY_OPTION,
	BY_COLUMNS, /* of the table that it names */
	BY_COPIES,	/* of the table whose type the first argument has */

	/* From the shape of the model or counts. */
	BY_VARIABLES,
	BY_PAIRS,
	BY_STATES,
	BY_STATES_AND_CLASSES,
	BY_PARAMETERS,
	BY_EDGES,
	BY_META /* the length of an array there */
} Rule;

typedef struct Estimator
{
	const char *function;
	Rule rule;
	int argument;
	const char *key; /* of the option, or in the meta */
} Estimator;

static const Estimator estimators[] = {
	{"boundary", BY_STATES},
	{"chow_liu_edges", BY_VARIABLES},
	{"codebook", BY_COLUMNS},
	{"coefficients", BY_STATES},
	{"compare", BY_ELEMENTS},
	{"compare_classes", BY_RANGE, 1},
	{"cross_validate", BY_OPTION, 3, "folds"},
	{"crosstab", BY_PARAMETERS},
	{"drift", BY_COLUMNS, 1},
	{"drivers", BY_VARIABLES},
	{"edges", BY_EDGES},
	{"effects", BY_STATES_AND_CLASSES},
	{"em_tables", BY_KEYS, 1},
	{"explain", BY_VARIABLES},
	{"importance", BY_VARIABLES},
	{"imputations", BY_COPIES, 1},
	{"inclusion", BY_VARIABLES},
	{"labels", BY_STATES},
	{"members", BY_META, 0, "members"},
	{"related", BY_PAIRS},
	{"residuals", BY_PAIRS},
	{"sample", BY_NUMBER, 1},
	{"scorecard", BY_STATES_AND_CLASSES},
	{"short_form", BY_OPTION, 2, "steps"},
	{"subsets", BY_OPTION, 1, "top"},
	{"tables", BY_PARAMETERS},
	{"trace", BY_META, 0, "trace"},
	{"validate_classes", BY_RANGE, 1},
};

/* NULL unless the argument is a constant other than NULL. */
static const Const *
constant_of(const Node *argument)
{
	return IsA(argument, Const) && !((Const *) argument)->constisnull ? (Const *) argument : NULL;
}

static double
number_of(PlannerInfo *root, Node *argument)
{
	const Const *number = constant_of(estimate_expression_value(root, argument));

	if (number == NULL)
		return NAN;
	return number->consttype == INT8OID ? (double) DatumGetInt64(number->constvalue)
										: DatumGetInt32(number->constvalue);
}

static double
elements_of(const Node *argument)
{
	const ArrayType *array;

	if (IsA(argument, ArrayExpr))
		return list_length(((ArrayExpr *) argument)->elements);
	if (constant_of(argument) == NULL)
		return NAN;
	array = DatumGetArrayTypeP(constant_of(argument)->constvalue);
	return ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));
}

static double
keys_of(const Const *jsonb)
{
	return jsonb != NULL ? (double) JB_ROOT_COUNT(DatumGetJsonbP(jsonb->constvalue)) : NAN;
}

static double
columns_of(const Const *source)
{
	Relation table = source != NULL
						 ? try_relation_open(DatumGetObjectId(source->constvalue), AccessShareLock)
						 : NULL;
	int n = 0;

	if (table == NULL)
		return NAN;
	for (int i = 0; i < RelationGetNumberOfAttributes(table); i++)
		n += !TupleDescAttr(RelationGetDescr(table), i)->attisdropped;
	relation_close(table, AccessShareLock);
	return n;
}

static double
own_rows(Oid oid)
{
	Relation table = relation_open(oid, NoLock);
	BlockNumber pages;
	double rows = 0;
	double all_visible;

	if (table->rd_rel->relkind != RELKIND_PARTITIONED_TABLE)
		estimate_rel_size(table, NULL, &pages, &rows, &all_visible);
	relation_close(table, NoLock);
	return rows >= 0 ? rows : USUAL_SOURCE_ROWS;
}

/* With those of its partitions or children. The locks are kept, as the function will need them. */
static double
rows_of_type(Oid type)
{
	Relation table = try_relation_open(get_typ_typrelid(type), AccessShareLock);
	double rows = 0;
	ListCell *cell;

	if (table == NULL)
		return NAN;
	foreach(cell, find_all_inheritors(RelationGetRelid(table), AccessShareLock, NULL))
		rows += own_rows(lfirst_oid(cell));
	relation_close(table, NoLock);
	return rows;
}

/* A model is used only if it is a constant: to compute or load one would be the query's own work.
 */
static double
estimate_from_shape(const Estimator *estimator, const Const *value)
{
	ValueShape shape;

	if (value == NULL)
		return NAN;
	if (estimator->rule == BY_META)
		return meta_figure(value->constvalue, estimator->key);
	shape = value_shape(value->constvalue);
	switch (estimator->rule)
	{
		case BY_VARIABLES:
			return shape.variables;
		case BY_PAIRS:
			return shape.variables * (shape.variables - 1) / 2;
		case BY_STATES:
			return shape.states;
		case BY_STATES_AND_CLASSES:
			return shape.states * shape.classes;
		case BY_PARAMETERS:
			return shape.parameters;
		default:
			return shape.edges;
	}
}

static double
estimate(const Estimator *estimator, PlannerInfo *root, const List *arguments)
{
	Node *argument = list_nth(arguments, estimator->argument);
	const Const *value = constant_of(argument);

	switch (estimator->rule)
	{
		case BY_NUMBER:
			return number_of(root, argument);
		case BY_RANGE:
			return number_of(root, list_nth(arguments, estimator->argument + 1)) -
				   number_of(root, argument) + 1;
		case BY_ELEMENTS:
			return elements_of(argument);
		case BY_KEYS:
			return keys_of(value);
		case BY_OPTION:
			return value != NULL ? jsonb_figure(value->constvalue, estimator->key) : NAN;
		case BY_COLUMNS:
			return columns_of(value);
		case BY_COPIES:
			return number_of(root, argument) * rows_of_type(exprType(linitial(arguments)));
		default:
			return estimate_from_shape(estimator, value);
	}
}

SupportRequestRows *
estimate_rows(SupportRequestRows *request)
{
	const char *name = get_func_name(request->funcid);
	const FuncExpr *call = (FuncExpr *) request->node;

	if (request->root == NULL || !is_funcclause(call) ||
		list_length(call->args) != get_func_nargs(request->funcid))
		return NULL;
	for (const Estimator *each = estimators; each < estimators + lengthof(estimators); each++)
		if (strcmp(each->function, name) == 0)
		{
			request->rows = estimate(each, request->root, call->args);
			return isnan(request->rows) ? NULL : request;
		}
	return NULL;
}

SQL_FUNCTION(bayes_rows_support)
{
	SupportRequestRows *request = (SupportRequestRows *) PG_GETARG_POINTER(0);

	PG_RETURN_POINTER(IsA(request, SupportRequestRows) ? estimate_rows(request) : NULL);
}
