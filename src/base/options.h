/*
 * Options: each function lists the ones it takes, checks the caller's against the list once, and
 * then reads them by name.
 */
#ifndef BAYES_OPTIONS_H
#define BAYES_OPTIONS_H

#include "base/json.h"

/* The forms that an option accepts; combine them with |. */
enum
{
	OPTION_BOOL = 1 << 0,
	OPTION_NUMBER = 1 << 1,
	OPTION_INTEGER = 1 << 2,
	OPTION_TEXT = 1 << 3,
	OPTION_NAMES = 1 << 4, /* an array of strings */
	OPTION_ARRAY = 1 << 5,
	OPTION_OBJECT = 1 << 6
};

/* A list of these ends with a NULL name. */
typedef struct OptionSpec
{
	const char *name;
	int forms;
	const char *example; /* a valid value, for the hint */
	double low;			 /* the range of a number */
	double high;
	const char *const *choices; /* of a text, ending with NULL; or NULL for any */
	double otherwise; /* the default of a number or a flag, if no data or other option decides it */
} OptionSpec;

#define OPTION_CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define OPTION_LISTS(...) ((const OptionSpec *const[]){__VA_ARGS__, NULL})
#define SEED_OPTION                                                                                \
	{                                                                                              \
		"seed", OPTION_INTEGER, "42", -9e15, 9e15                                                  \
	}

extern void options_check(const Json *options, const OptionSpec *const *lists);
extern bool options_include(const OptionSpec *const *lists, const char *name);
extern const OptionSpec *option_spec(const OptionSpec *const *lists,
									 const char *name); /* or an error */
extern void options_exclusive(const Json *options, const char *one, const char *other);

/* The option's value, or else the default in its spec. That of a text is its first choice. */
extern bool spec_bool(const Json *options, const OptionSpec *list, const char *name);
extern double spec_number(const Json *options, const OptionSpec *list, const char *name);
extern const char *spec_choice(const Json *options, const OptionSpec *list, const char *name);

/* For a default that depends on the data or on other options, and for any other JSON object. */
extern bool option_bool(const Json *options, const char *name, bool otherwise);
extern double option_number(const Json *options, const char *name, double otherwise);
extern int option_int(const Json *options, const char *name, int otherwise);
extern const char *option_text(const Json *options, const char *name, const char *otherwise);
extern bool option_is(const Json *options, const char *name, const char *value);
extern uint64 option_seed(const Json *options);

#endif
