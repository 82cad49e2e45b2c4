/*
 * The codebook of a table or view.
 */
#ifndef BAYES_SOURCE_CODEBOOK_H
#define BAYES_SOURCE_CODEBOOK_H

#include "api/convert/source_rows.h"
#include "assess/codebook/codebook.h"

extern Codebook *source_codebook(Oid source, const Json *options);

#endif
