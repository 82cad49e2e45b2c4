/*
 * Dates and timestamps as numbers: the days since 1970-01-01 00:00 UTC, with a fraction for the
 * time of day. Nothing here depends on the settings DateStyle and TimeZone.
 */
#ifndef BAYES_DAYS_H
#define BAYES_DAYS_H

#include "data/schema/label.h"

#include "utils/date.h"

extern double days_of_date(DateADT date);
extern double days_of_timestamp(Timestamp timestamp);
extern bool label_days(Span label, double *days);
extern const char *days_text(double days);

#endif
