/*
 * Cheaper whole rows for an aggregate that reads straight from a table.
 *
 * The server evaluates a table's alias by taking the stored tuple apart and building it again,
 * which costs more than all our reading and counting. So the scan below the aggregate is given a
 * projection that copies the tuple instead. The values are the same, and the plan, its filters and
 * its checks of rights are untouched. Any other shape of plan is left as it is.
 */
#include "api/planner/whole_rows.h"

#include "access/htup_details.h"
#include "api/settings.h"
#include "executor/executor.h"
#include "utils/rel.h"

static Datum
stored_row(TupleTableSlot *slot)
{
	TupleDesc descriptor = slot->tts_tupleDescriptor;
	HeapTuple tuple = ExecFetchSlotHeapTuple(slot, false, NULL);

	/* It lacks the columns that were added after it was written. */
	if ((int) HeapTupleHeaderGetNatts(tuple->t_data) < descriptor->natts)
		tuple = heap_expand_tuple(tuple, descriptor);
	return heap_copy_tuple_as_datum(tuple, descriptor);
}

/*
 * Runs a projection in which the whole row is a CaseTestExpr, the server's placeholder for a value
 * that the caller supplies. A call of an SQL function there would need the right to execute it.
 */
static Datum
project_stored_row(ExprState *state, ExprContext *context, bool *is_null)
{
	ExprState *projection = state->evalfunc_private;

	context->caseValue_datum = stored_row(context->ecxt_scantuple);
	context->caseValue_isNull = false;
	return projection->evalfunc(projection, context, is_null);
}

/* The scan's targets with a placeholder for each whole row; NIL if it has none, or computes any. */
static List *
targets_with_placeholders(const ScanState *scan)
{
	Oid row_type = scan->ss_ScanTupleSlot->tts_tupleDescriptor->tdtypeid;
	List *targets = copyObject(scan->ps.plan->targetlist);
	CaseTestExpr *placeholder = NULL;
	ListCell *cell;

	foreach(cell, targets)
	{
		Expr **value = &lfirst_node(TargetEntry, cell)->expr;

		/* A partition's row is converted to its parent's type. */
		while (IsA(*value, ConvertRowtypeExpr))
			value = &((ConvertRowtypeExpr *) *value)->arg;
		if (!IsA(*value, Var))
			return NIL;
		if (((Var *) *value)->varattno != InvalidAttrNumber ||
			((Var *) *value)->vartype != row_type)
			continue;
		placeholder = makeNode(CaseTestExpr);
		placeholder->typeId = row_type;
		placeholder->typeMod = -1;
		*value = (Expr *) placeholder;
	}
	return placeholder != NULL ? targets : NIL;
}

static void
replace_projection(ScanState *scan)
{
	const ProjectionInfo *present = scan->ps.ps_ProjInfo;
	ProjectionInfo *inner;
	ProjectionInfo *outer;
	List *targets;

	if (present == NULL || present->pi_state.evalfunc == project_stored_row ||
		!TTS_IS_BUFFERTUPLE(scan->ss_ScanTupleSlot))
		return;
	targets = targets_with_placeholders(scan);
	if (targets == NIL)
		return;
	inner = ExecBuildProjectionInfo(targets, scan->ps.ps_ExprContext, scan->ps.ps_ResultTupleSlot,
									&scan->ps, scan->ss_ScanTupleSlot->tts_tupleDescriptor);
	outer = copy_array(ProjectionInfo, inner, 1);
	outer->pi_state.evalfunc = project_stored_row;
	outer->pi_state.evalfunc_private = &inner->pi_state;
	scan->ps.ps_ProjInfo = outer;
	ereport(DEBUG1, errmsg("bayes: rows are copied whole from \"%s\"",
						   RelationGetRelationName(scan->ss_currentRelation)));
}

static void
visit(PlanState *node)
{
	check_stack_depth();
	if (IsA(node, SeqScanState) || IsA(node, IndexScanState) || IsA(node, BitmapHeapScanState))
		replace_projection((ScanState *) node);
	for (int i = 0; IsA(node, AppendState) && i < ((AppendState *) node)->as_nplans; i++)
		visit(((AppendState *) node)->appendplans[i]);
}

void
hasten_whole_rows(FunctionCallInfo fcinfo)
{
	PlanState *aggregate = (PlanState *) fcinfo->context;
	MemoryContext caller;

	if (!bayes_enable_shortcuts || aggregate == NULL || !IsA(aggregate, AggState))
		return;
	caller = MemoryContextSwitchTo(aggregate->state->es_query_cxt);
	visit(outerPlanState(aggregate));
	MemoryContextSwitchTo(caller);
}
