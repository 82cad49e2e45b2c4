/*
 * Metrics and chart points from gathered outcomes. Each class is scored against the rest.
 */
#include "assess/evaluation.h"

#include "math/special.h"

#define CURVE_STEPS 100
#define CALIBRATION_BINS 10

/* The bins of one class, highest score first. */
typedef struct Ranking
{
	const ScoreBin *first;
	const ScoreBin *end;
	double positive;
	double negative;
} Ranking;

static Ranking *
rank_scores(const Evaluation *evaluation)
{
	Ranking *rankings = new_array(Ranking, evaluation->n_classes);
	int n;
	const ScoreBin *bins = evaluation_bins(evaluation, &n);

	for (const ScoreBin *bin = bins; bin < bins + n; bin++)
	{
		Ranking *ranking = &rankings[bin->key >> 32];

		ranking->first = ranking->first != NULL ? ranking->first : bin;
		ranking->end = bin + 1;
		ranking->positive += bin->positive;
		ranking->negative += bin->negative;
	}
	return rankings;
}

/* The chance that a positive row outscores a negative one; a tie counts half. NaN if either lacks.
 */
static double
area_under_curve(const Ranking *ranking)
{
	double above = 0;
	double area = 0;

	for (const ScoreBin *bin = ranking->first; bin < ranking->end; bin++)
	{
		area += bin->negative * (above + bin->positive / 2);
		above += bin->positive;
	}
	return area / ranking->positive / ranking->negative;
}

static double
weight_scale(const Evaluation *evaluation)
{
	return evaluation->rescaled ? evaluation->sums[SUM_ROWS] / evaluation->sums[SUM_WEIGHT] : 1;
}

static double
confused(const Evaluation *evaluation, int actual, int predicted)
{
	return evaluation->sums[N_SUMS + (size_t) actual * (evaluation->n_classes + 1) + predicted] *
		   weight_scale(evaluation);
}

static Json *
class_metrics(const Evaluation *evaluation, int class, double auc)
{
	Json *metrics = json_new_object();
	double right = confused(evaluation, class, class);
	double actual = 0;
	double predicted = 0;

	for (int other = 0; other <= evaluation->n_classes; other++)
	{
		actual += confused(evaluation, class, other);
		predicted += confused(evaluation, other, class);
	}
	json_add(metrics, "support", json_number(actual));
	json_add(metrics, "precision", json_number(right / predicted));
	json_add(metrics, "recall", json_number(right / actual));
	json_add(metrics, "f1", json_number(2 * right / (actual + predicted)));
	json_add(metrics, "auc", json_number(auc));
	return metrics;
}

static Json *
confusion_matrix(const Evaluation *evaluation)
{
	Json *matrix = json_new_object();

	for (int actual = 0; actual < evaluation->n_classes; actual++)
	{
		Json *line = json_new_object();

		for (int s = 0; s < evaluation->n_classes; s++)
			json_add(line, evaluation->labels[s], json_number(confused(evaluation, actual, s)));
		json_add(matrix, evaluation->labels[actual], line);
	}
	return matrix;
}

Json *
evaluation_metrics(const Evaluation *evaluation)
{
	const Ranking *rankings = rank_scores(evaluation);
	const double *sums = evaluation->sums;
	double weight = sums[SUM_WEIGHT] * weight_scale(evaluation);
	Json *metrics = json_new_object();
	Json *classes = json_new_object();
	Mixture auc = {0};
	double right = 0;

	for (int s = 0; s < evaluation->n_classes; s++)
	{
		double area = area_under_curve(&rankings[s]);

		if (!isnan(area))
			mixture_add(&auc, 1, area, 0);
		right += confused(evaluation, s, s);
		json_add(classes, evaluation->labels[s], class_metrics(evaluation, s, area));
	}
	json_add(metrics, "rows", json_number(sums[SUM_ROWS]));
	json_add(metrics, "weight", json_number(weight));
	json_add(metrics, "ruled_out", json_number(sums[SUM_RULED_OUT]));
	json_add(metrics, "accuracy", json_number(right / weight));
	json_add(metrics, "log_loss", json_number(sums[SUM_LOG_LOSS] / sums[SUM_WEIGHT]));
	/* With two classes, the Brier score usually counts the error of only one of them. */
	json_add(
		metrics, "brier",
		json_number(sums[SUM_BRIER] / sums[SUM_WEIGHT] / (evaluation->n_classes == 2 ? 2 : 1)));
	json_add(metrics, "auc", json_number(auc.weight > 0 ? auc.mean : NAN));
	if (evaluation->has_costs)
		json_add(metrics, "cost", json_number(sums[SUM_COST] / sums[SUM_WEIGHT]));
	json_add(metrics, "classes", classes);
	json_add(metrics, "confusion", confusion_matrix(evaluation));
	return metrics;
}

/* A point is the class, then the columns of its chart's function. */
static void
add_point(Json *chart, const char *label, const double *columns, int n)
{
	Json *point = json_new_array();

	json_append(point, json_string(label));
	for (int i = 0; i < n; i++)
		json_append(point, json_number(columns[i]));
	json_append(chart, point);
}

/* A point follows each further hundredth of the positive rows, or of the negative ones. */
static void
add_thresholds(Json *roc, Json *lift, const char *label, const Ranking *ranking)
{
	double positive = 0;
	double negative = 0;
	double steps = 0;

	if (ranking->positive == 0 || ranking->negative == 0)
		return;
	add_point(roc, label, (double[]){NAN, 0, 0}, 3);
	for (const ScoreBin *bin = ranking->first; bin < ranking->end; bin++)
	{
		double gain = (positive += bin->positive) / ranking->positive;
		double alarms = (negative += bin->negative) / ranking->negative;
		double depth = (positive + negative) / (ranking->positive + ranking->negative);
		double reached = floor(gain * CURVE_STEPS + 1e-9) + floor(alarms * CURVE_STEPS + 1e-9);

		if (reached == steps && bin + 1 < ranking->end)
			continue;
		steps = reached;
		add_point(roc, label, (double[]){bin->lowest, alarms, gain}, 3);
		add_point(lift, label, (double[]){bin->lowest, depth, gain, gain / depth}, 4);
	}
}

static void
add_calibration(Json *chart, const char *label, const Ranking *ranking, double scale)
{
	ScoreBin tenths[CALIBRATION_BINS] = {0};

	for (const ScoreBin *bin = ranking->first; bin < ranking->end; bin++)
	{
		ScoreBin *tenth = &tenths[(int) fmin(bin->lowest * CALIBRATION_BINS, CALIBRATION_BINS - 1)];

		tenth->positive += bin->positive;
		tenth->negative += bin->negative;
		tenth->predicted += bin->predicted;
	}
	for (int i = 0; i < CALIBRATION_BINS; i++)
	{
		double weight = tenths[i].positive + tenths[i].negative;

		if (weight > 0)
			add_point(chart, label,
					  (double[]){i + 1, tenths[i].predicted / weight, tenths[i].positive / weight,
								 weight * scale},
					  4);
	}
}

Json *
evaluation_curves(const Evaluation *evaluation)
{
	const Ranking *rankings = rank_scores(evaluation);
	Json *curves = json_new_object();
	Json *roc = json_new_array();
	Json *lift = json_new_array();
	Json *calibration = json_new_array();

	for (int s = 0; s < evaluation->n_classes; s++)
	{
		add_thresholds(roc, lift, evaluation->labels[s], &rankings[s]);
		add_calibration(calibration, evaluation->labels[s], &rankings[s], weight_scale(evaluation));
	}
	json_add(curves, "roc", roc);
	json_add(curves, "lift", lift);
	json_add(curves, "calibration", calibration);
	return curves;
}
