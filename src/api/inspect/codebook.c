/*
 * bayes.codebook and bayes.suggest, which read their source once, with the caller's rights.
 */
#include "api/inspect/codebook.h"

#include "access/htup_details.h"
#include "access/sysattr.h"
#include "api/convert/output.h"
#include "catalog/pg_class.h"
#include "catalog/pg_constraint.h"
#include "commands/comment.h"
#include "executor/spi.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#define ROWS_PER_FETCH 64

static const OptionSpec codebook_specs[] = {
	{"target", OPTION_TEXT, "\"vote\""},
	{"metadata", OPTION_OBJECT, "{\"variables\": [{\"name\": \"q1\", \"label\": \"Age\"}]}"},
	{NULL}};

static Census *
describe_columns(Oid source, TupleDesc descriptor, const Json *options)
{
	Census *census = census_create(descriptor->natts);
	const Json *metadata = json_get(options, "metadata");
	const char *target = option_text(options, "target", NULL);
	Json *names = json_new_object();
	Oid constraint;
	Bitmapset *key = get_primary_key_attnos(source, true, &constraint);
	bool is_declared = false;

	for (int c = 0; c < census->n; c++)
	{
		Form_pg_attribute attribute = TupleDescAttr(descriptor, c);
		Tally *tally = &census->tallies[c];
		AttrNumber number = get_attnum(source, NameStr(attribute->attname));

		tally->name = pstrdup(NameStr(attribute->attname));
		tally->type = cell_type(attribute->atttypid);
		tally->length = attribute->attlen;
		tally->by_value = attribute->attbyval;
		tally->is_key = bms_num_members(key) == 1 &&
						bms_is_member(number - FirstLowInvalidHeapAttributeNumber, key);
		is_declared |= metadata_find(metadata, tally->name, &tally->declared);
		tally->label = GetComment(source, RelationRelationId, number);
		if (tally->declared.label != NULL && tally->declared.label[0] != '\0')
			tally->label = tally->declared.label;
		json_add(names, tally->name, json_null());
	}
	if (target != NULL && json_get(names, target) == NULL)
		fail(ERRCODE_UNDEFINED_COLUMN,
			 errmsg("the source has no column \"%s\", named in \"target\"", clipped(target)),
			 errhint_nearest(target, names->keys, names->n, "columns"));
	if (metadata != NULL && !is_declared)
		bad_argument(errmsg("option \"metadata\" describes none of the source's columns"),
					 errhint("The columns must keep the names of the file's variables."));
	return census;
}

static void
read_rows(Portal portal, Census *census)
{
	Datum *cells = new_array(Datum, census->n);
	bool *nulls = new_array(bool, census->n);
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	MemoryContext caller = CurrentMemoryContext;
	uint64 fetched;

	do
	{
		SPI_cursor_fetch(portal, true, ROWS_PER_FETCH);
		fetched = SPI_processed;
		MemoryContextSwitchTo(scratch);
		for (uint64 r = 0; r < fetched; r++)
		{
			heap_deform_tuple(SPI_tuptable->vals[r], SPI_tuptable->tupdesc, cells, nulls);
			census_add(census, cells, nulls);
			MemoryContextReset(scratch);
		}
		MemoryContextSwitchTo(caller);
		SPI_freetuptable(SPI_tuptable);
	} while (fetched > 0);
	MemoryContextDelete(scratch);
}

Codebook *
source_codebook(Oid source, const Json *options)
{
	const char *query = psprintf("SELECT * FROM %s", source_name(source));
	MemoryContext caller = CurrentMemoryContext;
	Portal portal;
	Census *census;

	if (json_get(options, "metadata") != NULL)
		metadata_check(json_get(options, "metadata"));
	SPI_connect();
	portal =
		SPI_cursor_open_with_args(NULL, query, 0, NULL, NULL, NULL, true, CURSOR_OPT_NO_SCROLL);
	MemoryContextSwitchTo(caller);
	census = describe_columns(source, portal->tupDesc, options);
	read_rows(portal, census);
	SPI_cursor_close(portal);
	SPI_finish();
	return codebook_create(census, option_text(options, "target", NULL));
}

static Codebook *
read_codebook(FunctionCallInfo fcinfo)
{
	const Json *options = options_argument(fcinfo, 1, OPTION_LISTS(codebook_specs));

	if (PG_ARGISNULL(0))
		fail(ERRCODE_NULL_VALUE_NOT_ALLOWED, errmsg("the source must not be NULL"),
			 errhint("Give the name of a table or view."));
	return source_codebook(PG_GETARG_OID(0), options);
}

static void
put_finding(Output *output, const Entry *entry, const Finding *finding)
{
	const Tally *tally = entry->tally;

	put_text(output, tally->name);
	put_text(output, tally->label);
	put_text(output, format_type_be(tally->type.declared));
	put_integer(output, tally_distinct(tally));
	put_integer(output, (double) tally->answered);
	put_text(output, finding != NULL ? finding->name : NULL);
	put_text(output, finding != NULL ? finding->advice : NULL);
	put_json(output, finding != NULL ? finding_options(entry, finding) : NULL);
	end_row(output);
}

SQL_FUNCTION(bayes_codebook)
{
	const Codebook *codebook = read_codebook(fcinfo);
	Output output;

	output_begin(&output, fcinfo);
	for (const Entry *entry = codebook->entries; entry < codebook->entries + codebook->n; entry++)
	{
		if (entry->findings == NIL)
			put_finding(&output, entry, NULL);
		for (int i = 0; i < list_length(entry->findings); i++)
			put_finding(&output, entry, list_nth(entry->findings, i));
	}
	return 0;
}

/* Whoever skips the codebook must still hear, once, of each thing that options cannot mend. */
SQL_FUNCTION(bayes_suggest)
{
	const Codebook *codebook = read_codebook(fcinfo);
	Notices *notices = notices_create(CurrentMemoryContext);

	for (const Entry *entry = codebook->entries; entry < codebook->entries + codebook->n; entry++)
		for (int i = 0; i < list_length(entry->findings); i++)
		{
			const Finding *finding = list_nth(entry->findings, i);

			if (finding->is_urgent && notice_is_new(notices, finding->name, ""))
				ereport(WARNING, errcode(ERRCODE_WARNING),
						errmsg("no option mends the finding \"%s\" in column \"%s\"", finding->name,
							   entry->tally->name),
						errhint("%s", finding->advice));
		}
	return json_to_datum(codebook_options(codebook));
}
