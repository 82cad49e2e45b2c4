/*
 * From findings to the options of a learner.
 */
#include "assess/codebook/codebook.h"

/* The array or object under this option, which is added if need be. */
static Json *
part(Json *options, const char *option, Json *(*create)(void) )
{
	if (json_get(options, option) == NULL)
		json_add(options, option, create());
	return unconstify(Json *, json_get(options, option));
}

static void
list_in(Json *options, const char *option, const char *name)
{
	Json *list = part(options, option, json_new_array);

	if (list->n == 0 || strcmp(list->items[list->n - 1]->text, name) != 0)
		json_append(list, json_string(name));
}

/* An array holds one name, which joins those already listed. */
static void
add_options(Json *options, const Json *more)
{
	for (int i = 0; i < more->n; i++)
		if (more->items[i]->kind == JSON_ARRAY)
			list_in(options, more->keys[i], more->items[i]->items[0]->text);
		else
			json_set(options, more->keys[i], more->items[i]);
}

static void
apply(Json *options, const Entry *entry, const Finding *finding)
{
	const Tally *tally = entry->tally;
	const char *name = tally->name;

	/*
	 * Whether a numeric target is a class or a number is for the learner to say. Its "states" leave
	 * that open, since a regression ignores them.
	 */
	bool keeps_kind = entry->is_target && tally_is_number(tally);

	switch (finding->remedy)
	{
		case REMEDY_NONE:
			break;
		case REMEDY_EXCLUDE:
			list_in(options, "exclude", name);
			break;
		case REMEDY_WEIGHT:
			json_set(options, "sampling_weight", json_string(name));
			break;
		case REMEDY_DESIGN:
			add_options(options, finding->labels);
			break;
		case REMEDY_MISSING:
			json_set(part(options, "missing", json_new_object), name, finding->labels);
			break;
		case REMEDY_STATES:
			json_set(part(options, "states", json_new_object), name, finding->labels);
			break;
		case REMEDY_GAP_IS_STATE:
			list_in(options, "missing_as_state", name);
			if (entry->is_checkbox && form_is_float(tally->type.form))
				list_in(options, "categorical", name);
			break;
		case REMEDY_CATEGORICAL:
			if (!keeps_kind && tally_is_number(tally))
				list_in(options, "categorical", name);
			else if (form_is_float(tally->type.form) && tally_is_exact(tally))
				json_set(part(options, "states", json_new_object), name,
						 value_list(entry->answers, entry->n_answers));
			break;
		case REMEDY_CONTINUOUS:
			if (!keeps_kind)
				list_in(options, "continuous", name);
			break;
		case REMEDY_NORMALIZE:
			json_set(options, "normalize", json_bool(true));
			break;
	}
}

Json *
finding_options(const Entry *entry, const Finding *finding)
{
	Json *options = json_new_object();

	apply(options, entry, finding);
	return options->n > 0 ? options : NULL;
}

static void
add_labels(Json *options, const Entry *entry)
{
	const Tally *tally = entry->tally;

	if (tally->label != NULL)
		json_set(part(options, "labels", json_new_object), tally->name, json_string(tally->label));
	if (entry->is_measured || tally->type.is_array)
		return;
	for (int i = 0; i < entry->n_answers; i++)
	{
		const Kept *value = entry->answers[i];
		const char *label = declared_label(&tally->declared, value->bytes, value->number);

		if (label != NULL)
			json_set(
				part(part(options, "state_labels", json_new_object), tally->name, json_new_object),
				value_text(value), json_string(label));
	}
}

Json *
codebook_options(const Codebook *codebook)
{
	Json *options = json_new_object();

	for (const Entry *entry = codebook->entries; entry < codebook->entries + codebook->n; entry++)
	{
		CHECK_FOR_INTERRUPTS();
		for (int i = 0; i < list_length(entry->findings); i++)
			apply(options, entry, list_nth(entry->findings, i));
		if (!entry->is_settled)
			add_labels(options, entry);
	}
	return options;
}
