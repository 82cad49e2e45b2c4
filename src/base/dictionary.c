/*
 * Strings numbered in order of arrival.
 */
#include "base/dictionary.h"

#include "common/hashfn.h"

#define SCAN_LIMIT 8

typedef struct WordEntry
{
	Span word;
	uint32 hash;
	int code;
	char status;
} WordEntry;

#define SH_PREFIX words
#define SH_ELEMENT_TYPE WordEntry
#define SH_KEY_TYPE Span
#define SH_KEY word
#define SH_HASH_KEY(table, key) hash_bytes((const unsigned char *) (key).data, (key).length)
#define SH_EQUAL(table, a, b) spans_equal(a, b)
#define SH_STORE_HASH
#define SH_GET_HASH(table, entry) (entry)->hash
#define SH_SCOPE static inline pg_attribute_unused()
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

void
dictionary_init(Dictionary *dictionary, MemoryContext context)
{
	*dictionary = (Dictionary){.context = context};
}

int
dictionary_find(const Dictionary *dictionary, Span word)
{
	if (dictionary->index != NULL)
	{
		const WordEntry *entry = words_lookup(dictionary->index, word);

		return entry != NULL ? entry->code : -1;
	}
	for (int code = 0; code < dictionary->n; code++)
		if (span_is(word, dictionary->words[code]))
			return code;
	return -1;
}

static void
index_word(Dictionary *dictionary, int code)
{
	bool found;

	words_insert(dictionary->index, span_of(dictionary->words[code]), &found)->code = code;
}

int
dictionary_add(Dictionary *dictionary, Span word)
{
	int code = dictionary->n;
	char *copy = MemoryContextAllocHuge(dictionary->context, (size_t) word.length + 1);

	CHECK_FOR_INTERRUPTS();
	memcpy(copy, word.data, word.length);
	copy[word.length] = '\0';
	reserve_array(dictionary->context, const char *, dictionary->words, dictionary->capacity,
				  code + 1);
	dictionary->words[code] = copy;
	dictionary->n++;
	dictionary->bytes += word.length + 3.0 * sizeof(WordEntry);

	if (dictionary->index != NULL)
		index_word(dictionary, code);
	else if (dictionary->n > SCAN_LIMIT)
	{
		dictionary->index = words_create(dictionary->context, 2 * SCAN_LIMIT, NULL);
		for (int i = 0; i < dictionary->n; i++)
			index_word(dictionary, i);
	}
	return code;
}

void
dictionary_drop_index(Dictionary *dictionary)
{
	if (dictionary->index != NULL)
		words_destroy(dictionary->index);
	dictionary->index = NULL;
}

Notices *
notices_create(MemoryContext context)
{
	Notices *notices = new_array_in(context, Notices, 1);

	dictionary_init(&notices->topics, context);
	return notices;
}

bool
notice_is_new(Notices *notices, const char *topic, const char *name)
{
	Span key = span_of(psprintf("%s:%s", topic, name));

	if (notices == NULL || dictionary_find(&notices->topics, key) >= 0)
		return false;
	dictionary_add(&notices->topics, key);
	return !notices->are_withheld;
}
