/*
 * Packing and reading parcels.
 */
#include "base/parcel.h"

#include "miscadmin.h"

static int64
write_some(Parcel *parcel, const char *bytes, int64 size)
{
	if (parcel->next_part != NULL)
	{
		if (parcel->length == PARCEL_PART_BYTES)
			parcel->next_part(parcel);
		size = Min(size, PARCEL_PART_BYTES - parcel->length);
	}
	reserve_array(parcel->context, char, parcel->data, parcel->capacity, parcel->length + size);
	memory_fill(parcel->data + parcel->length, bytes, size);
	parcel->length += size;
	return size;
}

static int64
read_some(Parcel *parcel, char *bytes, int64 size)
{
	if (parcel->cursor == parcel->length && parcel->next_part != NULL)
		parcel->next_part(parcel);
	size = Min(size, parcel->length - parcel->cursor);
	if (size == 0)
		elog(ERROR, "a message between parallel processes is cut short");
	memory_fill(bytes, parcel->data + parcel->cursor, size);
	parcel->cursor += size;
	return size;
}

void
parcel_bytes(Parcel *parcel, void *bytes, size_t size)
{
	char *at = bytes;

	for (int64 done = 0; done < (int64) size;)
		done += parcel->is_read ? read_some(parcel, at + done, (int64) size - done)
								: write_some(parcel, at + done, (int64) size - done);
}

void *
parcel_items(Parcel *parcel, const void *items, int64 n, size_t size)
{
	bool is_present = items != NULL;
	void *own = unconstify(void *, items);

	parcel_value(parcel, is_present);
	if (!is_present)
		return NULL;
	if (parcel->is_read)
		own = memory_zeroed(CurrentMemoryContext, n, size);
	parcel_bytes(parcel, own, n * size);
	return own;
}

void
parcel_string(Parcel *parcel, const char **string)
{
	int64 size = !parcel->is_read && *string != NULL ? (int64) strlen(*string) + 1 : 0;

	parcel_value(parcel, size);
	parcel_array(parcel, *string, size);
}

/* Unlike jsonb, this keeps the order of an object's keys. */
void
parcel_json(Parcel *parcel, const Json **json)
{
	Json *own = parcel_items(parcel, *json, 1, sizeof(Json));

	check_stack_depth();
	CHECK_FOR_INTERRUPTS();
	*json = own;
	if (own == NULL)
		return;
	if (parcel->is_read)
	{
		own->capacity = own->n;
		own->index = NULL;
	}
	parcel_string(parcel, &own->text);
	parcel_array(parcel, own->items, own->n);
	parcel_array(parcel, own->keys, own->n);
	for (int i = 0; i < own->n; i++)
	{
		parcel_json(parcel, &own->items[i]);
		if (own->keys != NULL)
			parcel_string(parcel, &own->keys[i]);
	}
}
