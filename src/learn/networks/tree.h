/*
 * Chow-Liu trees and tree-augmented naive Bayes, from the counts of all pairs.
 */
#ifndef BAYES_TREE_H
#define BAYES_TREE_H

#include "learn/learner.h"
#include "model/edges.h"

extern const OptionSpec root_option[];
extern const OptionSpec per_class_option[];

/* The maximum spanning tree, parents first. Skip patterns can make it a forest. */
extern Edge *tree_edges(const Counts *counts, const Json *options, int *n);

/* A TAN if the counts have a target. */
extern Model *fit_tree(const Counts *counts, const Json *options, Notices *notices);

#endif
