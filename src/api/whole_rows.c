/*
 * Cheaper whole rows for an aggregate that reads straight from a table.
 *
 * The server evaluates a table's alias by taking the stored tuple apart and building it again,
 * which costs more than all our reading and counting. So the scan below the aggregate is given a
 * projection that copies the tuple instead. The values are the same, and the plan, its filters and
 * its checks of rights are untouched. Any other shape of plan is left as it is.
 */
#include "api/whole_rows.h"

#include "access/htup_details.h"
#include "api/values.h"
#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "nodes/makefuncs.h"
#include "parser/parse_func.h"

SQL_FUNCTION(bayes_stored_row)
{
	TupleTableSlot *slot = ((ExprContext *) PG_GETARG_POINTER(0))->ecxt_scantuple;
	TupleDesc descriptor = slot->tts_tupleDescriptor;
	HeapTuple tuple = ExecFetchSlotHeapTuple(slot, false, NULL);

	/* It lacks the columns that were added after it was written. */
	if ((int) HeapTupleHeaderGetNatts(tuple->t_data) < descriptor->natts)
		tuple = heap_expand_tuple(tuple, descriptor);
	return heap_copy_tuple_as_datum(tuple, descriptor);
}

static Expr *
stored_row_call(const ScanState *scan, Oid row_type)
{
	Oid argument = INTERNALOID;
	Oid function = LookupFuncName(list_make2(makeString("bayes"), makeString("stored_row")), 1,
								  &argument, false);
	Const *context = makeConst(INTERNALOID, -1, InvalidOid, sizeof(Datum),
							   PointerGetDatum(scan->ps.ps_ExprContext), false, true);

	return (Expr *) makeFuncExpr(function, row_type, list_make1(context), InvalidOid, InvalidOid,
								 COERCE_EXPLICIT_CALL);
}

static void
replace_projection(ScanState *scan)
{
	const TupleTableSlot *slot = scan->ss_ScanTupleSlot;
	List *targets = copyObject(scan->ps.plan->targetlist);
	bool replaced = false;
	ListCell *cell;

	if (scan->ps.ps_ProjInfo == NULL || !TTS_IS_BUFFERTUPLE(slot))
		return;
	foreach(cell, targets)
	{
		Expr **value = &lfirst_node(TargetEntry, cell)->expr;

		/* A partition's row is converted to its parent's type. */
		while (IsA(*value, ConvertRowtypeExpr))
			value = &((ConvertRowtypeExpr *) *value)->arg;
		if (!IsA(*value, Var))
			return;
		if (((Var *) *value)->varattno != InvalidAttrNumber ||
			((Var *) *value)->vartype != slot->tts_tupleDescriptor->tdtypeid)
			continue;
		*value = stored_row_call(scan, slot->tts_tupleDescriptor->tdtypeid);
		replaced = true;
	}
	if (replaced)
		scan->ps.ps_ProjInfo =
			ExecBuildProjectionInfo(targets, scan->ps.ps_ExprContext, scan->ps.ps_ResultTupleSlot,
									&scan->ps, slot->tts_tupleDescriptor);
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

	if (aggregate == NULL || !IsA(aggregate, AggState))
		return;
	caller = MemoryContextSwitchTo(aggregate->state->es_query_cxt);
	visit(outerPlanState(aggregate));
	MemoryContextSwitchTo(caller);
}
