/*
 * A model as a JSON file: its stored fields, whatever its kind; see docs/exchange.md.
 */
#ifndef BAYES_MODEL_JSON_H
#define BAYES_MODEL_JSON_H

#include "model/stored/stored.h"

extern char *model_json_write(const Stored *stored);
extern Stored *model_json_read(const char *content); /* the caller must still load it */

#endif
