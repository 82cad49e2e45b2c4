/*
 * The effects of covariates on a latent class, measured as those of a logistic regression are.
 */
#include "api/inspect/membership_effects.h"

#include "math/special.h"
#include "math/vector.h"
#include "model/logit/membership.h"
#include "model/nodes/estimates.h"

typedef struct Listing
{
	Output *output;
	const Model *model;
	const Membership *membership;
	double reach;
	double *columns; /* the weight of each in the contrast at hand */
} Listing;

static Listing
listing_of(Output *output, const Model *model, double level)
{
	double freedom = errors_freedom(model);

	if (model->membership->covariance == NULL)
		notice_missing_errors(model);
	return (Listing){output, model, model->membership,
					 freedom > 0 ? student_upper_quantile((1 - level) / 2, freedom) : NAN,
					 new_array(double, model->membership->n_columns)};
}

/* NaN if the contrast involves a parameter that the data do not identify. */
static double
contrast_variance(const Membership *membership, const double *x)
{
	size_t n = membership->size;
	double variance = 0;

	if (membership->covariance == NULL)
		return NAN;
	for (size_t a = 0; a < n; a++)
		if (x[a] != 0)
			variance += membership->covariance[a * n + a] < 0
							? NAN
							: x[a] * dot(membership->covariance + a * n, x, (int64) n);
	return variance;
}

/* Of two classes, the second against the first; of more, one against the mean of them all. */
static void
put_contrast(const Listing *listing, int class, bool known)
{
	const Membership *membership = listing->membership;
	int m = membership->k - 1;
	double *x = new_array(double, membership->size);
	double mean;
	double sd;

	CHECK_FOR_INTERRUPTS();
	for (int i = 0; i < membership->size; i++)
		x[i] = listing->columns[i / m] * (m == 1 ? 1 : (i % m + 1 == class) - 1.0 / (m + 1));
	mean = known ? dot(x, membership->parameters, membership->size) : NAN;
	sd = known && !isnan(listing->reach) ? sqrt(contrast_variance(membership, x)) : NAN;
	put_number(listing->output, mean);
	put_number(listing->output, sd);
	put_number(listing->output, mean - listing->reach * sd);
	put_number(listing->output, mean + listing->reach * sd);
	pfree(x);
}

/* Writes a slot's variable and state, and makes the contrast its effect, in a number's own units.
 */
static void
begin_slot(const Listing *listing, const Input *input, int place)
{
	const Variable *var = listing->model->schema->vars[input->var];
	bool is_slope = input->kind == INPUT_LINE && place == 0;

	put_text(listing->output, var->name);
	if (place == input_gap(input))
		put_text(listing->output, MISSING_LABEL);
	else
		put_text(listing->output, is_slope ? NULL : var->states[place]);
	membership_centred(listing->membership, input, place, listing->columns);
	if (is_slope)
		scale_by(listing->columns, 1 / input->scale, listing->membership->n_columns);
}

static bool
is_listed(const Membership *membership, const Input *input, int place)
{
	return place != input_gap(input) || membership->bases[input->first + place] > 0;
}

void
put_membership_effects(Output *output, const Model *model, double level)
{
	Listing listing = listing_of(output, model, level);
	const Membership *membership = model->membership;
	const Slots *slots = membership->slots;

	for (int class = membership->k <= 2; class < membership->k; class ++)
		for (const Input *input = slots->inputs; input < slots->inputs + slots->n_inputs; input++)
			for (int place = 0; place < input->size; place++)
			{
				double base = membership->bases[input->first + place];

				if (!is_listed(membership, input, place))
					continue;
				put_text(output, model->schema->vars[model->target]->states[class]);
				begin_slot(&listing, input, place);
				put_contrast(&listing, class, base > 0);
				put_number(output, base);
				end_row(output);
			}
}

/* Adds a covariate's effect at its origin: a number's zero, or the first state that has rows. */
static void
add_origin(const Listing *listing, const Input *input, double sign)
{
	const Membership *membership = listing->membership;
	int slot = input->first;

	while (membership->bases[slot] == 0 && slot < input->first + input_gap(input))
		slot++;
	if (membership->columns[slot] >= 0)
		listing->columns[membership->columns[slot]] +=
			sign * input_multiplier(input, (Value){.number = 0});
}

void
put_membership_coefficients(Output *output, const Model *model, double level)
{
	Listing listing = listing_of(output, model, level);
	const Membership *membership = model->membership;
	const Slots *slots = membership->slots;

	if (membership->k != 2)
		unsupported(errmsg("bayes.coefficients needs two classes, not %d", membership->k),
					errhint("Use bayes.effects, which has a set of effects for each class."));
	listing.columns[0] = 1;
	for (const Input *input = slots->inputs; input < slots->inputs + slots->n_inputs; input++)
		add_origin(&listing, input, 1);
	put_text(output, NULL);
	put_text(output, NULL);
	put_contrast(&listing, 1, true);
	end_row(output);
	for (const Input *input = slots->inputs; input < slots->inputs + slots->n_inputs; input++)
		for (int place = 0; place < input->size; place++)
		{
			int slot = input->first + place;

			if (!is_listed(membership, input, place))
				continue;
			begin_slot(&listing, input, place);
			if (input->kind != INPUT_LINE || place == input_gap(input))
			{
				set_zero(listing.columns, membership->n_columns);
				if (membership->columns[slot] >= 0)
					listing.columns[membership->columns[slot]] = 1;
				add_origin(&listing, input, -1);
			}
			put_contrast(&listing, 1, membership->bases[slot] > 0);
			end_row(output);
		}
}
