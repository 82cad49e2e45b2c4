/*
 * A learner's state as bytes, to pass between processes. It holds no OID, and goes through the same
 * checks as a stored value when read.
 */
#include "api/training/training.h"

#include "api/convert/wire.h"
#include "libpq/pqformat.h"
#include "model/kinds/regression.h"

static void
send_stored(StringInfo bytes, const Stored *stored)
{
	pq_sendint32(bytes, stored->format);
	send_string(bytes, stored->target);
	send_json(bytes, stored->meta);
	send_numbers(bytes, stored->pairs);
	send_numbers(bytes, stored->pair_rows);
	pq_sendint32(bytes, stored->n_nodes);
	for (const StoredNode *node = stored->nodes; node < stored->nodes + stored->n_nodes; node++)
	{
		send_string(bytes, node->name);
		send_string(bytes, node->kind);
		send_strings(bytes, node->states);
		send_strings(bytes, node->parents);
		send_numbers(bytes, node->counts);
		send_json(bytes, node->meta);
	}
}

static Stored *
receive_stored(StringInfo bytes)
{
	Stored *stored = new_object(Stored);

	stored->format = (int) receive_integer(bytes, 4);
	stored->target = receive_string(bytes, true);
	stored->meta = receive_json(bytes);
	stored->pairs = receive_numbers(bytes);
	stored->pair_rows = receive_numbers(bytes);
	stored->n_nodes = receive_count(bytes, 24);
	stored->nodes = new_array(StoredNode, stored->n_nodes);
	for (StoredNode *node = stored->nodes; node < stored->nodes + stored->n_nodes; node++)
	{
		node->name = receive_string(bytes, false);
		node->kind = receive_string(bytes, false);
		node->states = receive_strings(bytes);
		node->parents = receive_strings(bytes);
		node->counts = receive_numbers(bytes);
		node->meta = receive_json(bytes);
	}
	return stored;
}

void
send_model(StringInfo bytes, const Model *model)
{
	const Stored *stored = model_store(model);

	send_stored(bytes, stored);
	send_string(bytes, stored->kind);
	for (int i = 0; i < stored->n_nodes; i++)
		send_numbers(bytes, stored->nodes[i].params);
}

Model *
receive_model(StringInfo bytes)
{
	Stored *stored = receive_stored(bytes);

	stored->kind = receive_string(bytes, false);
	for (int i = 0; i < stored->n_nodes; i++)
		stored->nodes[i].params = receive_numbers(bytes);
	return model_load(stored);
}

typedef struct RowWriter
{
	StringInfo bytes;
	const Schema *schema;
} RowWriter;

static void
send_row(void *argument, Value *row, double weight, double repeats)
{
	const RowWriter *writer = argument;
	StringInfoData packed;

	initStringInfo(&packed);
	row_pack(&packed, writer->schema, row);
	wire_make_room(writer->bytes, packed.len);
	record_write(writer->bytes, (Span){packed.data, packed.len}, weight, repeats);
}

static void
send_layer_row(void *argument, int layer, Value *row, double weight)
{
	pq_sendint32(((RowWriter *) argument)->bytes, layer);
	send_row(argument, row, weight, 1);
}

/* They end with the layer -1. */
static LayerRows *
receive_layer_rows(StringInfo bytes, const Counts *counts)
{
	LayerRows *rows = new_object(LayerRows);
	Value *row = unknown_row(counts->schema);
	int layer;

	*rows = (LayerRows){layer_store_create(counts->schema), NULL, 1};
	while ((layer = (int32) receive_integer(bytes, 4)) != -1)
	{
		double weights[2];
		StringInfoData packed = record_read(bytes, &weights[0], &weights[1]);

		CHECK_FOR_INTERRUPTS();
		if (layer < 0 || layer >= design_layers(counts->totals.design))
			bad_value("a row lies outside its design");
		check_weights(weights, 2, "a row");
		row_unpack(&packed, counts->schema, row);
		layer_store_add(rows->store, layer, row, weights[0]);
	}
	return rows;
}

static Rows *
receive_rows(StringInfo bytes, const Schema *schema)
{
	Rows *rows = new_object(Rows);
	Value *row = unknown_row(schema);

	rows->store = row_store_create(schema);
	rows->scale = 1;
	while (bytes->cursor < bytes->len)
	{
		double weights[2];
		StringInfoData packed;

		CHECK_FOR_INTERRUPTS();
		packed = record_read(bytes, &weights[0], &weights[1]);
		check_weights(weights, 2, "a row");
		row_unpack(&packed, schema, row);
		row_store_add(rows->store, row, weights[0], weights[1]);
	}
	return rows;
}

static void
send_clues(StringInfo bytes, const Clues *clues, const Schema *schema)
{
	int n = (int) Min(clues->capacity, schema->n);

	pq_sendbyte(bytes, clues->fractional_weights);
	pq_sendfloat8(bytes, clues->least_weight);
	pq_sendint32(bytes, n);
	for (int v = 0; v < n; v++)
	{
		const Extent *extent = &clues->extents[v];

		pq_sendbyte(bytes, extent->has_scale);
		pq_sendfloat8(bytes, extent->low);
		pq_sendfloat8(bytes, extent->high);
		for (int sign = 0; sign < 2; sign++)
		{
			pq_sendint64(bytes, extent->met[sign]);
			pq_sendint64(bytes, extent->met_again[sign]);
		}
	}
}

static double
receive_double(StringInfo bytes)
{
	int64 bits = receive_integer(bytes, 8);
	double x;

	memcpy(&x, &bits, sizeof(x));
	return x;
}

/* Clues only decide warnings, so any values are safe. */
static void
receive_clues(StringInfo bytes, Clues *clues, const Schema *schema)
{
	int n;

	clues->fractional_weights = receive_integer(bytes, 1) != 0;
	clues->least_weight = receive_double(bytes);
	n = receive_count(bytes, 49);
	for (int v = 0; v < n; v++)
	{
		Extent *extent = clues_extent(clues, schema, v);

		extent->has_scale = receive_integer(bytes, 1) != 0;
		extent->low = receive_double(bytes);
		extent->high = receive_double(bytes);
		for (int sign = 0; sign < 2; sign++)
		{
			extent->met[sign] = receive_integer(bytes, 8);
			extent->met_again[sign] = receive_integer(bytes, 8);
		}
	}
}

bytea *
partial_state_write(const PartialState *partial)
{
	const Counts *counts = partial->counts;
	Json *meta = json_new_object();
	StringInfoData bytes;

	least_squares_store(meta, counts);
	pq_begintypsend(&bytes);
	send_string(&bytes, partial->learner->name);
	send_json(&bytes, partial->options);
	send_stored(&bytes, counts_store(counts, meta));
	for (int v = 0; v < counts->schema->n; v++)
	{
		const Variable *var = counts->schema->vars[v];

		pq_sendint32(&bytes, var->quantiles);
		pq_sendbyte(&bytes, var->unconfirmed);
		pq_sendbyte(&bytes, var->seen);
		pq_sendint64(&bytes, var->whole_values);
	}
	send_clues(&bytes, &counts->clues, counts->schema);
	if (counts->squares != NULL && counts->totals.design != NULL)
	{
		const LayerMoments *moments = counts->squares->layers;

		send_numbers(&bytes, (Numbers){all_seconds(moments), moments->seconds});
		send_numbers(&bytes, (Numbers){all_fourths(moments), moments->fourths});
	}
	if (counts->layer_rows != NULL)
		layer_rows_visit(counts->layer_rows, send_layer_row, &(RowWriter){&bytes, counts->schema});
	if (counts->totals.design != NULL)
		pq_sendint32(&bytes, -1);
	if (counts->rows != NULL)
		rows_visit(counts->rows, send_row, &(RowWriter){&bytes, counts->schema});
	return pq_endtypsend(&bytes);
}

PartialState *
partial_state_read(const bytea *bytes)
{
	StringInfoData wire = wire_of(bytes);
	PartialState *partial = new_object(PartialState);
	Counts *counts;
	const Stored *stored;
	CountPlan plan;

	partial->learner = learner_named(receive_string(&wire, false));
	partial->options = receive_json(&wire);
	options_check(partial->options, partial->learner->options);
	plan = count_plan(partial->learner->gather, partial->options);
	stored = receive_stored(&wire);
	partial->counts = counts = counts_load(stored, plan_gathers(&plan) == GATHER_PAIRS);
	for (int v = 0; v < counts->schema->n; v++)
	{
		Variable *var = counts->schema->vars[v];

		var->quantiles = (int) receive_integer(&wire, 4);
		var->unconfirmed = receive_integer(&wire, 1) != 0;
		var->seen = receive_integer(&wire, 1) != 0;
		var->whole_values = receive_integer(&wire, 8);
		if (var->quantiles < 0 || var->quantiles > (var->kind == VAR_GAUSSIAN ? MAX_STATES : 0))
			bad_value("\"%s\" cannot have %d bins", var->name, var->quantiles);
	}
	receive_clues(&wire, &counts->clues, counts->schema);
	if (plan_leaves_out_gaps(&plan))
		least_squares_load(counts, stored->meta, &plan);
	if (counts->squares != NULL && counts->totals.design != NULL)
	{
		Numbers seconds = receive_numbers(&wire);

		layer_moments_load(counts->squares, counts->totals.design, seconds, receive_numbers(&wire));
	}
	if (counts->totals.design != NULL)
		counts->layer_rows = receive_layer_rows(&wire, counts);
	if (plan_gathers(&plan) == GATHER_ROWS)
		counts->rows = receive_rows(&wire, counts->schema);
	return partial;
}
