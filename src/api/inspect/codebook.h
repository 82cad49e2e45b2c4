/*
 * The codebook of a table or view.
 */
#ifndef BAYES_SOURCE_CODEBOOK_H
#define BAYES_SOURCE_CODEBOOK_H

#include "assess/codebook/codebook.h"

extern char *source_name(Oid source); /* qualified and quoted */
extern Codebook *source_codebook(Oid source, const Json *options);

#endif
