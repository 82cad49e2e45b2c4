/*
 * The parts of a serialised aggregate state. Reading checks every length, and the encoding of text.
 */
#ifndef BAYES_WIRE_H
#define BAYES_WIRE_H

#include "api/convert/values.h"

extern StringInfoData wire_of(const bytea *value);
extern void wire_make_room(StringInfo bytes, int64 more);
extern int64 receive_integer(StringInfo bytes, int size);
extern int receive_count(StringInfo bytes, int size);
extern void send_string(StringInfo bytes, const char *string);
extern const char *receive_string(StringInfo bytes, bool nullable);
extern void send_strings(StringInfo bytes, Strings strings);
extern Strings receive_strings(StringInfo bytes);
extern void send_numbers(StringInfo bytes, Numbers numbers);
extern Numbers receive_numbers(StringInfo bytes);
extern void send_json(StringInfo bytes, const Json *json);
extern const Json *receive_json(StringInfo bytes);

#endif
