/*
 * Telling at plan time that a model is the same for every row.
 *
 * A model that is computed in the query arrives whole, and comparing it with the cached one would
 * cost its full size on every row. Where the planner's tree proves that it cannot change, the call
 * is marked, and the cache then trusts it. The mark is a field of the call, not another function,
 * so it needs no right of its own.
 */
#include "api/planner/planning.h"

#include "api/planner/row_estimates.h"
#include "api/settings.h"
#include "nodes/nodeFuncs.h"
#include "nodes/pathnodes.h"
#include "nodes/supportnodes.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"

/* The parser gives this format only to built-in functions with a syntax of their own. */
#define MARKED_CALL COERCE_SQL_SYNTAX

typedef struct Nesting
{
	Index depth;
	bool at_top; /* the enclosing query is the outermost, so its CTEs depend on no row */
} Nesting;

typedef struct ColumnSearch
{
	const Var *var;
	bool in_sublink;
} ColumnSearch;

/* Whether a query depends on anything outside itself. */
static bool
looks_outside(Node *node, Nesting *nesting)
{
	bool found;

	if (node == NULL)
		return false;
	if (IsA(node, Var))
		return ((Var *) node)->varlevelsup >= nesting->depth;
	if (IsA(node, PlaceHolderVar) || IsA(node, GroupingFunc) || IsA(node, SubPlan) ||
		(IsA(node, Param) && ((Param *) node)->paramkind == PARAM_EXEC) ||
		(IsA(node, Aggref) && ((Aggref *) node)->agglevelsup >= nesting->depth))
		return true;
	if (IsA(node, RangeTblEntry))
		return ((RangeTblEntry *) node)->rtekind == RTE_CTE && !nesting->at_top &&
			   ((RangeTblEntry *) node)->ctelevelsup >= nesting->depth;
	if (!IsA(node, Query))
		return expression_tree_walker(node, looks_outside, nesting);
	nesting->depth++;
	found = query_tree_walker((Query *) node, looks_outside, nesting, QTW_EXAMINE_RTES_BEFORE);
	nesting->depth--;
	return found;
}

/* Whether a sublink has a column with the same numbers, in a range table of its own. */
static bool
sublink_has_column(Node *node, ColumnSearch *search)
{
	ColumnSearch inside = {search->var, true};

	if (node == NULL)
		return false;
	if (IsA(node, Var))
		return search->in_sublink && ((Var *) node)->varlevelsup == 0 &&
			   ((Var *) node)->varno == search->var->varno &&
			   ((Var *) node)->varattno == search->var->varattno;
	if (IsA(node, Query))
		return query_tree_walker((Query *) node, sublink_has_column, search, 0);
	return expression_tree_walker(node, sublink_has_column, IsA(node, SubLink) ? &inside : search);
}

/*
 * Whether a column must be one of this query's. The planner also simplifies parts of a sublink,
 * such as the condition of a hashed EXISTS, under the outer query's root; a column's numbers then
 * refer to another range table. Until it is planned, such a sublink is in the query or in the
 * columns of a flattened UNION ALL.
 */
static bool
is_own_column(const PlannerInfo *root, const Var *var)
{
	ColumnSearch search = {var, false};

	return var->varlevelsup == 0 && var->varno >= 1 &&
		   var->varno <= list_length(root->parse->rtable) &&
		   !sublink_has_column((Node *) root->parse, &search) &&
		   !sublink_has_column((Node *) root->append_rel_list, &search);
}

/* The query behind a column of a subquery or of one of this query's CTEs; or NULL. */
static Query *
source_query(const PlannerInfo *root, const Var *var)
{
	const RangeTblEntry *source;
	ListCell *cell;

	if (!is_own_column(root, var))
		return NULL;
	source = rt_fetch(var->varno, root->parse->rtable);
	if (source->rtekind == RTE_SUBQUERY)
		return source->subquery;
	foreach(cell, root->parse->cteList)
	{
		CommonTableExpr *cte = lfirst(cell);

		if (source->rtekind == RTE_CTE && source->ctelevelsup == 0 &&
			strcmp(cte->ctename, source->ctename) == 0)
			return (Query *) cte->ctequery;
	}
	return NULL;
}

/* PL/pgSQL keeps the state of an expression without FROM from one value of a variable to the next.
 */
static bool
has_from_clause(const Query *query)
{
	ListCell *cell;

	foreach(cell, query->rtable)
		if (lfirst_node(RangeTblEntry, cell)->rtekind != RTE_RESULT)
			return true;
	return false;
}

/* An uncorrelated scalar subquery runs once. So, in effect, does an aggregate without groups. */
static bool
cannot_change(const PlannerInfo *root, Node *model)
{
	Nesting nesting = {0, root->query_level == 1};
	Query *query;

	if (IsA(model, Param))
		return ((Param *) model)->paramkind == PARAM_EXTERN && has_from_clause(root->parse);
	if (IsA(model, SubLink))
		return ((SubLink *) model)->subLinkType == EXPR_SUBLINK &&
			   !looks_outside(((SubLink *) model)->subselect, &nesting);
	query = IsA(model, Var) ? source_query(root, (Var *) model) : NULL;
	return query != NULL && query->hasAggs && query->groupClause == NIL &&
		   query->groupingSets == NIL && !query->hasTargetSRFs &&
		   !looks_outside((Node *) query, &nesting) && !contain_volatile_functions((Node *) query);
}

SQL_FUNCTION(bayes_scoring_support)
{
	const SupportRequestSimplify *request = (SupportRequestSimplify *) PG_GETARG_POINTER(0);
	FuncExpr *call;

	if (IsA(request, SupportRequestRows))
		PG_RETURN_POINTER(estimate_rows((SupportRequestRows *) request));
	if (!bayes_enable_shortcuts || !IsA(request, SupportRequestSimplify) || request->root == NULL ||
		request->root->parse == NULL ||
		!cannot_change(request->root, linitial(request->fcall->args)))
		PG_RETURN_POINTER(NULL);
	call = copyObject(request->fcall);
	call->funcformat = MARKED_CALL;
	PG_RETURN_POINTER(call);
}

static Constancy
aggregate_constancy(const Aggref *aggregate, int index)
{
	const Expr *argument;

	/* A user's own aggregate can pass its state to a scoring function. */
	if (index == 0)
		return MAY_CHANGE;
	argument = list_nth_node(TargetEntry, aggregate->args, index - 1)->expr;
	if (IsA(argument, Const))
		return NEVER_CHANGES;
	/* A parameter changes only between scans, and a new scan starts every group afresh. */
	return IsA(argument, Param) ? CHANGES_WITH_NEW_STATE : MAY_CHANGE;
}

Constancy
argument_constancy(FunctionCallInfo fcinfo, int index)
{
	const Aggref *aggregate = AggGetAggref(fcinfo);
	const FuncExpr *call = (FuncExpr *) fcinfo->flinfo->fn_expr;

	/* A plan may have been marked before the setting changed. */
	if (!bayes_enable_shortcuts)
		return MAY_CHANGE;
	if (aggregate != NULL)
		return aggregate_constancy(aggregate, index);
	if (call == NULL || !IsA(call, FuncExpr))
		return MAY_CHANGE;
	if (index == 0 && call->funcformat == MARKED_CALL)
	{
		ereport(DEBUG1, errmsg("bayes: the model is the same for every row"));
		return NEVER_CHANGES;
	}
	return IsA(list_nth(call->args, index), Const) ? NEVER_CHANGES : MAY_CHANGE;
}
