/*
 * A report's table for each question, and the findings that they support.
 */
#ifndef BAYES_REPORT_QUESTIONS_H
#define BAYES_REPORT_QUESTIONS_H

#include "formats/report/section.h"

/* The target's own shares, if they were counted. */
extern void report_target(const Report *report, const Model *model);

/* Spoils a Markov network for any other use. */
extern void report_questions(const Report *report, const Model *model);

#endif
