/*
 * The predictive distribution of a regression.
 */
#include "infer/forecast.h"

#include "math/special.h"

double
forecast_noise(const Regression *regression, const Value *row)
{
	int noise = regression->squares->noise;
	double sd = noise >= 0 ? row[noise].number : 1;

	if (!isnan(sd))
		checked_noise(regression->model->schema, noise, sd);
	return regression->variance * sd * sd;
}

Normal
forecast(const Regression *regression, const Value *row, bool with_noise)
{
	const LeastSquares *squares = regression->squares;
	double x[MAX_TERMS];
	Normal answer;

	for (int j = 0; j < regression->p; j++)
	{
		Regressor term = squares->terms[j + 1];
		Value value = row[term.var];

		if (!value_is_known(value, term.state < 0 ? VAR_GAUSSIAN : VAR_CATEGORICAL))
			return (Normal){NAN, NAN};
		x[j] = term.state < 0 ? value.number : value.code == term.state;
	}
	answer = regression_line(regression, x);
	if (with_noise)
		answer.variance += forecast_noise(regression, row);
	return answer;
}

double
forecast_log_density(const Regression *regression, const Value *row)
{
	Normal answer = forecast(regression, row, true);
	double error = row[regression->model->target].number - answer.mean;

	return -(LOG_TWO_PI + log(answer.variance) + error * error / answer.variance) / 2;
}
