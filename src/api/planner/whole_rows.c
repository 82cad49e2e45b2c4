/*
 * Cheaper whole rows for a learner or a scoring function that reads from a table.
 *
 * The server evaluates a table's alias by taking the stored tuple apart and building it again,
 * which costs more than all our reading, counting or scoring. So a scan's expressions are compiled
 * again, with a parameter in place of the whole row, whose callback copies the tuple. The values
 * are the same, and the plan and its checks of rights are untouched. A call of an SQL function in
 * that place would need the right to execute it, and could not reach the tuple.
 */
#include "api/planner/whole_rows.h"

#include "access/htup_details.h"
#include "access/transam.h"
#include "api/settings.h"
#include "executor/execExpr.h"
#include "executor/executor.h"
#include "executor/nodeAgg.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

/* A query's own parameters are numbered from 1. */
#define STORED_ROW_PARAM 0

#define CACHE_LINE 64
#define PREFETCHED_BYTES 512

extern PGDLLEXPORT Datum bayes_learn_step(PG_FUNCTION_ARGS);
extern PGDLLEXPORT Datum bayes_scoring_support(PG_FUNCTION_ARGS);

static ExecutorRun_hook_type next_executor_run;

static void
copy_stored_row(ExprState *state, ExprEvalStep *step, ExprContext *context)
{
	TupleDesc descriptor = context->ecxt_scantuple->tts_tupleDescriptor;
	HeapTuple tuple = ExecFetchSlotHeapTuple(context->ecxt_scantuple, false, NULL);

	/* A page fills from its end, so the next row of a scan usually lies just before this one. */
	for (size_t back = 0; back < Min(tuple->t_len, PREFETCHED_BYTES); back += CACHE_LINE)
		__builtin_prefetch((const char *) tuple->t_data - tuple->t_len + back);

	/* It lacks the columns that were added after it was written. */
	if ((int) HeapTupleHeaderGetNatts(tuple->t_data) < descriptor->natts)
		tuple = heap_expand_tuple(tuple, descriptor);
	*step->resvalue = heap_copy_tuple_as_datum(tuple, descriptor);
	*step->resnull = false;
}

/* Compiles the stored row's parameter, and the query's own as the server would. */
static void
compile_param(ParamListInfo params, Param *param, ExprState *state, Datum *value, bool *is_null)
{
	ParamListInfo own = params->paramCompileArg;
	ExprEvalStep step = {.resvalue = value, .resnull = is_null};

	if (param->paramid == STORED_ROW_PARAM)
	{
		step.opcode = EEOP_PARAM_CALLBACK;
		step.d.cparam.paramfunc = copy_stored_row;
	}
	else if (own != NULL && own->paramCompile != NULL)
	{
		own->paramCompile(own, param, state, value, is_null);
		return;
	}
	else
	{
		step.opcode = EEOP_PARAM_EXTERN;
		step.d.param.paramid = param->paramid;
		step.d.param.paramtype = param->paramtype;
	}
	ExprEvalPushStep(state, &step);
}

static bool
is_whole_row(const Node *node, const ScanState *scan)
{
	return IsA(node, Var) && ((Var *) node)->varattno == InvalidAttrNumber &&
		   ((Var *) node)->vartype == scan->ss_ScanTupleSlot->tts_tupleDescriptor->tdtypeid;
}

static bool
has_whole_row(Node *node, ScanState *scan)
{
	return node != NULL &&
		   (is_whole_row(node, scan) || expression_tree_walker(node, has_whole_row, scan));
}

static Node *
with_stored_rows(Node *node, ScanState *scan)
{
	Param *param;

	if (node == NULL || !is_whole_row(node, scan))
		return expression_tree_mutator(node, with_stored_rows, scan);
	param = makeNode(Param);
	param->paramkind = PARAM_EXTERN;
	param->paramid = STORED_ROW_PARAM;
	param->paramtype = ((Var *) node)->vartype;
	param->paramtypmod = -1;
	param->location = -1;
	return (Node *) param;
}

/* A partition's row is converted to its parent's type, which does not count. */
static bool
computes(Node *node, void *unused)
{
	if (IsA(node, List) || IsA(node, TargetEntry) || IsA(node, ConvertRowtypeExpr))
		return expression_tree_walker(node, computes, unused);
	return !IsA(node, Var);
}

/*
 * Whether to compile a scan's expressions again, which is done once. A subplan must not be set up
 * twice, and a function that has run would lose what it keeps between rows.
 */
static bool
can_replace(ScanState *scan, const ExprState *present, List *planned, bool has_run)
{
	return present->expr == (Expr *) planned && has_whole_row((Node *) planned, scan) &&
		   !(has_run ? computes((Node *) planned, NULL) : contain_subplans((Node *) planned));
}

static void
replace_expressions(ScanState *scan, bool has_run)
{
	PlanState *node = &scan->ps;
	Plan *plan = node->plan;
	ParamListInfo own = node->state->es_param_list_info;
	bool targets = node->ps_ProjInfo != NULL &&
				   can_replace(scan, &node->ps_ProjInfo->pi_state, plan->targetlist, has_run);
	bool filter = node->qual != NULL && can_replace(scan, node->qual, plan->qual, has_run);

	if (!targets && !filter)
		return;
	node->state->es_param_list_info = makeParamList(0);
	node->state->es_param_list_info->paramCompile = compile_param;
	node->state->es_param_list_info->paramCompileArg = own;
	if (targets)
		node->ps_ProjInfo = ExecBuildProjectionInfo(
			(List *) with_stored_rows((Node *) plan->targetlist, scan), node->ps_ExprContext,
			node->ps_ResultTupleSlot, node, scan->ss_ScanTupleSlot->tts_tupleDescriptor);
	if (filter)
		node->qual = ExecInitQual((List *) with_stored_rows((Node *) plan->qual, scan), node);
	node->state->es_param_list_info = own;
	ereport(DEBUG1, errmsg("bayes: rows are copied whole from \"%s\"",
						   RelationGetRelationName(scan->ss_currentRelation)));
}

/* Visits every node below one that has not run. Below one that has, only partitions. */
static bool
visit(PlanState *node, bool *has_run)
{
	if ((IsA(node, SeqScanState) || IsA(node, IndexScanState) || IsA(node, BitmapHeapScanState)) &&
		TTS_IS_BUFFERTUPLE(((ScanState *) node)->ss_ScanTupleSlot))
		replace_expressions((ScanState *) node, *has_run);
	return (!*has_run || IsA(node, AppendState)) && planstate_tree_walker(node, visit, has_run);
}

static void
hasten_below(PlanState *top, bool has_run)
{
	MemoryContext caller = MemoryContextSwitchTo(top->state->es_query_cxt);

	visit(top, &has_run);
	MemoryContextSwitchTo(caller);
}

void
hasten_whole_rows(FunctionCallInfo fcinfo)
{
	PlanState *aggregate = (PlanState *) fcinfo->context;

	if (bayes_enable_shortcuts && aggregate != NULL && IsA(aggregate, AggState))
		hasten_below(outerPlanState(aggregate), true);
}

/* The scoring functions are those that have our planner support. */
static bool
is_scoring_function(Oid function)
{
	Oid support = function >= FirstNormalObjectId ? get_func_support(function) : InvalidOid;
	FmgrInfo info;

	if (!OidIsValid(support))
		return false;
	fmgr_info(support, &info);
	return info.fn_addr == bayes_scoring_support;
}

static bool
expression_scores(Node *node, void *unused)
{
	return node != NULL &&
		   ((IsA(node, FuncExpr) && is_scoring_function(((FuncExpr *) node)->funcid)) ||
			expression_tree_walker(node, expression_scores, unused));
}

static bool
plan_scores(PlanState *node, void *unused)
{
	return expression_scores((Node *) node->plan->targetlist, NULL) ||
		   expression_scores((Node *) node->plan->qual, NULL) ||
		   (IsA(node, NestLoopState) &&
			expression_scores((Node *) ((Join *) node->plan)->joinqual, NULL)) ||
		   planstate_tree_walker(node, plan_scores, unused);
}

/* A sort has read every row before a learner above it meets the first. */
static bool
hasten_sorted_groups(PlanState *node, void *unused)
{
	if (IsA(node, AggState) && IsA(outerPlanState(node), SortState))
		for (int i = 0; i < ((AggState *) node)->numtrans; i++)
			if (((AggState *) node)->pertrans[i].transfn.fn_addr == bayes_learn_step)
				hasten_below(outerPlanState(node), false);
	return planstate_tree_walker(node, hasten_sorted_groups, unused);
}

static void
hasten_query(QueryDesc *query)
{
	if (!bayes_enable_shortcuts || query->already_executed)
		return;
	if (plan_scores(query->planstate, NULL))
		hasten_below(query->planstate, false);
	else
		hasten_sorted_groups(query->planstate, NULL);
}

/* The executor's start is what loads the library for a learner, so a hook there would be too late.
 */
#if PG_VERSION_NUM >= 180000
static void
run_executor(QueryDesc *query, ScanDirection direction, uint64 count)
{
	hasten_query(query);
	next_executor_run(query, direction, count);
}
#else
static void
run_executor(QueryDesc *query, ScanDirection direction, uint64 count, bool once)
{
	hasten_query(query);
	next_executor_run(query, direction, count, once);
}
#endif

void
hasten_queries(void)
{
	next_executor_run = ExecutorRun_hook != NULL ? ExecutorRun_hook : standard_ExecutorRun;
	ExecutorRun_hook = run_executor;
}
