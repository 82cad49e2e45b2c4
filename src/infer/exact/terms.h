/*
 * The functions that the engine's files share.
 */
#ifndef BAYES_TERMS_H
#define BAYES_TERMS_H

#include "infer/exact/gaussian.h"

/* terms.c */
extern void engine_slice(Engine *engine);
extern void term_assign(Engine *engine, const Term *term, int cell);
extern void term_release(Engine *engine, const Term *term);

/* direct.c */
extern bool direct_slice(Engine *engine);

/* forest.c */
extern bool forest_slice(Engine *engine);

/* tree.c */
extern double tree_bytes(Engine *engine);
extern double tree_collect(Engine *engine);
extern void tree_distribute(Engine *engine);
extern void term_posterior(Engine *engine, const Term *term, double weight, double *into);

/* mean_field.c */
extern double mean_field_collect(Engine *engine);
extern void mean_field_posterior(const Engine *engine, const Term *term, int depth, double weight,
								 double *into);

#endif
