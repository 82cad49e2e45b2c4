/*
 * The words, quoted strings and punctuation of a BIF file.
 */
#ifndef BAYES_BIF_TOKENS_H
#define BAYES_BIF_TOKENS_H

#include "formats/exchange/draft.h"

#define BIF_MARKS "{}()[],;|"

typedef enum TokenKind
{
	TOKEN_END,
	TOKEN_MARK,
	TOKEN_WORD,
	TOKEN_QUOTED
} TokenKind;

/* The current token. A copy of this is a place to come back to. */
typedef struct Tokens
{
	TokenKind kind;
	Span text; /* without its quotes */
	int line;
	const char *rest;
} Tokens;

/* Labels may hold spaces, and lists may lack commas, so a list has two readings. */
typedef struct LabelList
{
	Strings phrases; /* split at commas */
	Strings words;	 /* and at spaces */
} LabelList;

extern Tokens tokens_begin(const char *content);
extern void tokens_advance(Tokens *tokens);
extern bool tokens_at(const Tokens *tokens, const char *syntax); /* in any letter case */
extern bool tokens_accept(Tokens *tokens, const char *syntax);
extern void tokens_expect(Tokens *tokens, const char *syntax);
extern void tokens_refuse(const Tokens *tokens, const char *expected) __attribute__((noreturn));
extern const char *tokens_property(Tokens *tokens); /* takes one and gives its text; or NULL */

/* Stops at one of the marks in "ends", without taking it. */
extern LabelList tokens_labels(Tokens *tokens, const char *ends);

#endif
