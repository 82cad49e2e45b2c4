/*
 * The multinomial logit by which covariates predict a latent class (Dayton and Macready 1988).
 *
 * A covariate's node holds only its margin, and the class's table only the classes' overall shares.
 * For a row that gives a covariate, the logit takes the place of that table.
 */
#ifndef BAYES_MEMBERSHIP_H
#define BAYES_MEMBERSHIP_H

#include "model/logit/slots.h"
#include "model/model.h"

#define MAX_MEMBERSHIP_PARAMETERS 2000

/*
 * Each slot that some row filled has a column, except the commonest state of each covariate. Each
 * column has a parameter for each class but the first. Numbers are centred and scaled.
 */
typedef struct Membership
{
	const Slots *slots;
	int k;
	int n_columns;
	int size; /* all parameters */
	double *parameters;
	double *covariance; /* or NULL; -1 on the diagonal if the data do not identify a parameter */

	/* For each slot. */
	int *columns;	 /* or -1 */
	double *bases;	 /* the rows that filled it */
	double *shares;	 /* a state's, among the rows that gave one; otherwise 0 */
	double *effects; /* on each class; a slot that no row filled has its covariate's average */

	/* While it is, even a row that gives no covariate goes through the logit. */
	bool being_fitted;
} Membership;

/* The slots of the nodes that are marked as covariates. */
extern Slots *membership_slots(const Model *model);

/* Its parameters are zero. */
extern Membership *membership_create(const Model *model, const Slots *slots, double *bases);
extern void membership_refresh(Membership *membership); /* after the parameters change */

/* Sets the log probability of each class, or returns false if the class's table applies. */
extern bool membership_logs(const Membership *membership, const Value *row, double *logs);

/* Sets the weight of each column in a slot's effect, measured from its covariate's average. */
extern void membership_centred(const Membership *membership, const Input *input, int place,
							   double *weights);

extern void membership_store(Model *model);
extern void membership_load(Model *model); /* does nothing to a model without covariates */

/* "what" cannot take covariates into account. */
extern void refuse_covariates(const Model *model, const char *what);

#endif
