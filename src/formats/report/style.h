/*
 * The report's style sheet.
 */
#ifndef BAYES_REPORT_STYLE_H
#define BAYES_REPORT_STYLE_H

extern const char report_style[];

#endif
