/*
 * What a cell, a name or a label reads as. The words known are English.
 *
 * A list of phrases is one string, in which each phrase ends with a bar.
 */
#ifndef BAYES_PHRASES_H
#define BAYES_PHRASES_H

#include "base/base.h"

/* In lower case, without apostrophes, and with one space after each word. */
extern char *plain_words(const char *text);
extern char *name_words(const char *name); /* also splits "RespId2" in three */

/* These take plain words. */
extern int phrase_index(const char *words, const char *phrases);   /* of the whole; or -1 */
extern int leading_phrase(const char *words, const char *phrases); /* the longest's length, or 0 */
extern bool has_phrase(const char *words, const char *phrases);

/* These take trimmed text. */
extern bool reads_as_refusal(const char *text);
extern bool reads_as_header(const char *text);
extern bool reads_as_time(const char *text);
extern bool reads_as_formatted(const char *text);

#endif
