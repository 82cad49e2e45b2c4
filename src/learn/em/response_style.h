/*
 * Option "response_style" of latent classes; model/kinds/style.h describes the model.
 */
#ifndef BAYES_RESPONSE_STYLE_H
#define BAYES_RESPONSE_STYLE_H

#include "learn/em/em_task.h"

extern const OptionSpec response_style_option[];

/*
 * In order: once the items are ordinal, and before they have counts; in each start; and after
 * em_run, before number_classes. They do nothing without the option.
 */
extern void add_response_style(Model *model, const Json *options);
extern void start_styles(Model *model, Random *random);
extern void number_styles(EmTask *task);

#endif
