/*
 * Reading ReadStat's metadata.
 */
#include "assess/codebook/metadata.h"

#include "assess/codebook/phrases.h"
#include "base/options.h"
#include "data/schema/label.h"

static bool
is_absent_or(const Json *json, JsonKind kind)
{
	return json == NULL || json->kind == kind;
}

void
metadata_check(const Json *metadata)
{
	const Json *variables = json_get(metadata, "variables");
	bool valid = variables != NULL && variables->kind == JSON_ARRAY;

	for (int i = 0; valid && i < variables->n; i++)
	{
		const Json *variable = variables->items[i];
		const Json *missing = json_get(variable, "missing");

		valid = option_text(variable, "name", NULL) != NULL &&
				is_absent_or(json_get(variable, "categories"), JSON_ARRAY) &&
				is_absent_or(missing, JSON_OBJECT) &&
				is_absent_or(json_get(missing, "values"), JSON_ARRAY);
	}
	if (!valid)
		bad_argument(errmsg("option \"metadata\" is not as ReadStat's extract_metadata writes it"),
					 errhint("For example: {\"metadata\": {\"variables\": [{\"name\": \"q1\", "
							 "\"categories\": [{\"code\": 9, \"label\": \"Refused\"}]}]}}."));
}

bool
metadata_find(const Json *metadata, const char *name, Declared *declared)
{
	const Json *variables = json_get(metadata, "variables");
	const Json *found = NULL;

	for (int i = 0; variables != NULL && i < variables->n; i++)
	{
		const char *other = option_text(variables->items[i], "name", "");

		CHECK_FOR_INTERRUPTS();
		if (found == NULL ? pg_strcasecmp(other, name) == 0 : strcmp(other, name) == 0)
			found = variables->items[i];
	}
	*declared = (Declared){option_text(found, "label", NULL), json_get(found, "categories"),
						   json_get(found, "missing")};
	return found != NULL;
}

/* NaN unless it is a number, or a string that holds one. */
static double
number_of(const Json *code)
{
	double number;

	if (code != NULL && code->kind == JSON_NUMBER)
		return code->number;
	return code != NULL && code->text != NULL && label_number(span_of(code->text), &number) ? number
																							: NAN;
}

static bool
is_code(const Json *code, const char *text, double number)
{
	if (!isnan(number))
		return number_of(code) == number;
	return code != NULL && code->text != NULL && text != NULL &&
		   spans_equal(label_trim(span_of(code->text)), label_trim(span_of(text)));
}

const char *
declared_label(const Declared *declared, const char *text, double number)
{
	for (int i = 0; declared->categories != NULL && i < declared->categories->n; i++)
	{
		CHECK_FOR_INTERRUPTS();
		if (is_code(json_get(declared->categories->items[i], "code"), text, number))
			return option_text(declared->categories->items[i], "label", NULL);
	}
	return NULL;
}

/* A value labelled as a refusal counts too, since few files declare all of theirs. */
bool
declared_missing(const Declared *declared, const char *text, double number)
{
	const Json *missing = declared->missing;
	const Json *values = json_get(missing, "values");
	const char *label = declared_label(declared, text, number);

	if (label != NULL && reads_as_refusal(label))
		return true;
	for (int i = 0; values != NULL && i < values->n; i++)
		if (is_code(values->items[i], text, number))
			return true;
	return missing != NULL && (is_code(json_get(missing, "discrete-value"), text, number) ||
							   (number >= number_of(json_get(missing, "low")) &&
								number <= number_of(json_get(missing, "high"))));
}
