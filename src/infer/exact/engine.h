/*
 * Exact inference: the one engine behind scoring, queries and the E step.
 *
 * A model is compiled once, into log tables and an elimination order. For each row, the known
 * values slice the tables, nodes that cannot matter are dropped, and the junction tree of that
 * order is run over the variables that remain unknown. A variable whose neighbours are all known
 * needs no tree: its posterior is a sum of logs.
 */
#ifndef BAYES_ENGINE_H
#define BAYES_ENGINE_H

#include "infer/exact/question.h"
#include "model/model.h"

/* With a network for each class, the engine of one part holds the target at that class. */
extern Engine *engine_create(const Model *model, int part);
extern void engine_refresh(Engine *engine); /* after the parameters change */
extern const Density *engine_density(const Engine *engine, int var);

/* The memory that the question's junction tree would take, which is also a measure of its time. */
extern double engine_bytes(Engine *engine, const Question *question);

/* The log probability of the evidence. Unless it is -inf, the functions below may follow. */
extern double engine_collect(Engine *engine, const Question *question);

/* Fills the gaps in a copy of the row: by a draw, or with no generator by the maximum. */
extern void engine_choose(Engine *engine, Random *random, Value *row);

/* After a sum. The joint has the last wanted variable running fastest, and is added to. */
extern const double *engine_marginal(Engine *engine, int var);
extern void engine_joint(Engine *engine, double weight, double *joint);
extern void engine_moments(Engine *engine, int var, double *mean, double *variance);

/* The memory of the junction tree. Once it is freed, only marginals already read can be read. */
extern double engine_tree_memory(const Engine *engine);
extern void engine_free_tree(Engine *engine);

/* Adds the row's expected counts to the nodes that it bears on. */
extern void engine_expect(Engine *engine, double weight);

/*
 * For a Markov network. The first sums over every row, and returns the log of the normaliser. After
 * any sum, the second adds the posterior of a node's clique to an array laid out as its potential.
 */
extern double engine_run_free(Engine *engine, const char *remedy);
extern void engine_clique_margin(Engine *engine, int node, double weight, double *into);

/* Raises an error if the model cannot answer such a question. */
extern void question_check(const Question *question, const Model *model);
extern void refuse_ranges(const Question *question, const Schema *schema); /* of Gaussians */

#endif
