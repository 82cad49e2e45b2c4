/*
 * Telling at plan time that a model is the same for every row.
 *
 * A model that is computed in the query arrives whole, and comparing it with the cached one would
 * cost its full size on every row. Where the planner's tree proves that it cannot change, the
 * argument is wrapped in bayes.fixed, which the cache then trusts.
 */
#include "api/scorer.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "nodes/pathnodes.h"
#include "nodes/supportnodes.h"
#include "optimizer/optimizer.h"
#include "parser/parse_func.h"
#include "parser/parsetree.h"

/* No call of bayes.fixed that a user writes has this form. */
#define PLANNERS_CALL COERCE_SQL_SYNTAX

typedef struct Nesting
{
	Index depth;
	bool at_top; /* the enclosing query is the outermost, so its CTEs depend on no row */
} Nesting;

static Oid
fixed_function(void)
{
	Oid model = type_named("model");

	return LookupFuncName(list_make2(makeString("bayes"), makeString("fixed")), 1, &model, false);
}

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

/* The query behind a column of a subquery or of one of this query's CTEs; or NULL. */
static Query *
source_query(const PlannerInfo *root, const Var *var)
{
	const RangeTblEntry *source;
	ListCell *cell;

	if (var->varlevelsup > 0 || var->varno < 1 || var->varno > list_length(root->parse->rtable))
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

/* An uncorrelated scalar subquery runs once. So, in effect, does an aggregate without groups. */
static bool
cannot_change(const PlannerInfo *root, Node *model)
{
	Nesting nesting = {0, root->query_level == 1};
	Query *query;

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
	Node *model;

	if (!IsA(request, SupportRequestSimplify) || request->root == NULL ||
		request->root->parse == NULL)
		PG_RETURN_POINTER(NULL);
	model = linitial(request->fcall->args);
	if (!cannot_change(request->root, model))
		PG_RETURN_POINTER(NULL);
	call = copyObject(request->fcall);
	linitial(call->args) =
		makeFuncExpr(fixed_function(), exprType(model), list_make1(linitial(call->args)),
					 InvalidOid, InvalidOid, PLANNERS_CALL);
	PG_RETURN_POINTER(call);
}

SQL_FUNCTION(bayes_fixed)
{
	return PG_GETARG_DATUM(0);
}

Constancy
argument_constancy(FunctionCallInfo fcinfo, int index)
{
	const Aggref *aggregate = AggGetAggref(fcinfo);
	const Node *call = fcinfo->flinfo->fn_expr;
	const Node *argument;

	/* A user's own aggregate can pass its state to a scoring function. */
	if (aggregate != NULL && index == 0)
		return MAY_CHANGE;
	if (aggregate != NULL)
		argument = (Node *) list_nth_node(TargetEntry, aggregate->args, index - 1)->expr;
	else if (call != NULL && IsA(call, FuncExpr))
		argument = list_nth(((const FuncExpr *) call)->args, index);
	else
		return MAY_CHANGE;
	if (IsA(argument, Const) ||
		(IsA(argument, FuncExpr) && ((const FuncExpr *) argument)->funcformat == PLANNERS_CALL &&
		 ((const FuncExpr *) argument)->funcid == fixed_function()))
		return NEVER_CHANGES;
	/* A parameter changes only between scans, and a new scan starts every group afresh. */
	return aggregate != NULL && IsA(argument, Param) ? CHANGES_WITH_NEW_STATE : MAY_CHANGE;
}
