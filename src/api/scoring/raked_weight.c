/*
 * A row's weight after raking.
 */
#include "api/scoring/scorer.h"
#include "model/kinds/raking.h"

static void
prepare_raking(Scorer *scorer)
{
	if (scorer->model->kind != &rake_kind)
		unsupported(
			errmsg("a model of kind \"%s\" holds no raked weights", scorer->model->kind->name),
			errhint("Pass the result of bayes.rake."));

	/* Otherwise a column that is absent, or a new value, would get the weight of a gap. */
	scorer->reader = reader_for_scoring(scorer->model->schema, true, scorer->notices);
	scorer->reader->marks_unseen = true;
	scorer->reader->strict_keys = false;
}

static const Use raking_use = {OPTION_LISTS(strict_option), .prepare = prepare_raking, .takes = ~0};

static void
refuse_row(const Raking *raking, const Value *row)
{
	for (int v = 0; v < raking->schema->n; v++)
		if (v != raking->start &&
			(row[v].code == UNSEEN_STATE || raking->factors[v][1 + row[v].code] < 0))
			bad_data(errmsg("the row has %s in column \"%s\", which no raked row had",
							row[v].code == UNKNOWN ? "a gap" : "a value",
							raking->schema->vars[v]->name),
					 errhint("Rake the same rows that you weight."));
}

SQL_FUNCTION(bayes_raked_weight)
{
	Scorer *scorer = scorer_get(fcinfo, 0, 2, &raking_use);
	const Raking *raking = scorer->model->own;
	const Value *row = scorer_read(scorer, fcinfo, 1);

	if (row == NULL)
		PG_RETURN_NULL();
	refuse_row(raking, row);
	PG_RETURN_FLOAT8(raking_weight(raking, row, raking_start(raking, row)));
}
