/*
 * What each variable tells about a categorical target, in nats.
 */
#ifndef BAYES_DRIVERS_H
#define BAYES_DRIVERS_H

#include "model/model.h"

typedef struct Driver
{
	int var;
	double alone;
	double share; /* "alone" over the target's entropy */
	double given_others;
	double error; /* the standard error of given_others; 0 if it is exact */
} Driver;

extern const OptionSpec driver_options[];

/* The most informative first. */
extern Driver *model_drivers(const Model *model, int target, const Json *options, int *n);

/* Roughly, the chance that an unrelated variable would tell as much alone; NaN if unknown. */
extern double driver_p_value(const Model *model, int target, const Driver *driver);

/* Warns of large figures that a column unrelated to the target would also get. */
extern void warn_of_chance(const Model *model, int target, const Driver *drivers, int n,
						   Notices *notices);

#endif
