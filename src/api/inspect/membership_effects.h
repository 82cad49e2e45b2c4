/*
 * bayes.effects and bayes.coefficients for the covariates of latent classes.
 */
#ifndef BAYES_MEMBERSHIP_EFFECTS_H
#define BAYES_MEMBERSHIP_EFFECTS_H

#include "api/convert/output.h"
#include "model/model.h"

extern void put_membership_effects(Output *output, const Model *model, double level);
extern void put_membership_coefficients(Output *output, const Model *model, double level);

#endif
