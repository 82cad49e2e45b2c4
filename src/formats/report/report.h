/*
 * A model of any form as one web page, whose size is bounded whatever the model's.
 */
#ifndef BAYES_REPORT_H
#define BAYES_REPORT_H

#include "formats/report/section.h"

extern const OptionSpec report_options[];

/* Spoils a Markov network for any other use. */
extern char *model_to_report(const Model *model, const Json *options, ModelRows rows_of);

#endif
