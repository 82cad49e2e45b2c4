/*
 * The settings that only the SQL entry points read; module.c defines them.
 */
#ifndef BAYES_SETTINGS_H
#define BAYES_SETTINGS_H

#include "base/base.h"

/* bayes.enable_shortcuts: whether the shortcuts in docs/architecture.md may act. */
extern bool bayes_enable_shortcuts;

#endif
