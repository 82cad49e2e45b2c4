/*
 * The words that a variable is shown with.
 */
#include "data/schema/wording.h"

static Wording *
opened(Wording **wording, MemoryContext context)
{
	if (*wording == NULL)
	{
		*wording = new_array_in(context, Wording, 1);
		dictionary_init(&(*wording)->codes, context);
	}
	return *wording;
}

static void
keep_first(const char **kept, MemoryContext context, const char *label)
{
	if (*kept == NULL || strcmp(label, *kept) < 0)
		*kept = MemoryContextStrdup(context, label);
}

/* An empty label is none. */
void
wording_add_label(Wording **wording, MemoryContext context, const char *label)
{
	if (label != NULL && label[0] != '\0')
		keep_first(&opened(wording, context)->label, context, label);
}

static void
add_code(Wording *wording, const char *code, const char *label)
{
	MemoryContext context = wording->codes.context;
	int index = dictionary_find(&wording->codes, span_of(code));

	CHECK_FOR_INTERRUPTS();
	if (index < 0)
	{
		index = dictionary_add(&wording->codes, span_of(code));
		reserve_array(context, const char *, wording->code_labels, wording->capacity, index + 1);
		wording->code_labels[index] = NULL;
	}
	keep_first(&wording->code_labels[index], context, label);
}

/* "labels" is NULL, or an object of strings. */
void
wording_add_codes(Wording **wording, MemoryContext context, const Json *labels)
{
	for (int i = 0; labels != NULL && i < labels->n; i++)
		add_code(opened(wording, context), labels->keys[i], labels->items[i]->text);
}

void
wording_add_all(Wording **wording, MemoryContext context, const Wording *from)
{
	if (from == NULL)
		return;
	wording_add_label(wording, context, from->label);
	for (int i = 0; i < from->codes.n; i++)
		add_code(opened(wording, context), from->codes.words[i], from->code_labels[i]);
}

bool
is_object_of_strings(const Json *json)
{
	for (int i = 0; i < json->n; i++)
		if (json->items[i]->kind != JSON_STRING)
			return false;
	return json->kind == JSON_OBJECT;
}

void
wording_store(const Wording *wording, Json *meta)
{
	Json *labels;

	if (wording != NULL && wording->label != NULL)
		json_set(meta, "label", json_string(wording->label));
	if (wording == NULL || wording->codes.n == 0)
		return;
	labels = json_new_object();
	for (int i = 0; i < wording->codes.n; i++)
		json_add(labels, wording->codes.words[i], json_string(wording->code_labels[i]));
	json_set(meta, "state_labels", labels);
}
