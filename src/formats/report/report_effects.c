/*
 * Few readers think in log-odds. So each effect is shown as the points by which it moves a chance
 * from its base rate, with a question's answers placed so that their chances average to that rate.
 */
#include "formats/report/report_effects.h"

#include "assess/drift.h"
#include "formats/report/charts.h"
#include "formats/report/withholding.h"
#include "math/special.h"
#include "math/vector.h"
#include "model/logit/logit.h"
#include "model/logit/membership.h"

#define MOST_QUESTIONS 6
#define MOST_ANSWERS 12
#define MOST_CLASSES 6
#define FINDINGS 2
#define MOST_ROUNDS 200

/* A move of this much has the deepest shade. */
#define DEEPEST 0.15

/* A finding does not rest on an answer that fewer rows gave. */
#define LEAST_BASE 30

/* In standard errors. A page has many gaps, so this is stricter than its intervals. */
#define TELLING_GAP 3

/* The rows of bayes.effects come class by class, each with the same answers. */
typedef struct Effects
{
	const Report *report;
	const Model *model;
	const Variable *target;
	const BaseRates *rates;
	const Json *rows;
	int n_scores; /* 1 if only the last class has rows */
	int n_answers;
	int n_classes; /* that are shown */
	int classes[MOST_CLASSES];
	double *shifts; /* for each score, added to the effects of one question */
} Effects;

/* What one answer does to each class that is shown. */
typedef struct Move
{
	const char *label;
	bool is_step; /* of a number, and not an answer */
	double base;
	bool withheld;
	double change[MOST_CLASSES];
	bool clear[MOST_CLASSES];
	Bounds bounds; /* of the change, if there is one score */
} Move;

static double
figure_of(const Effects *effects, int score, int answer, const char *column)
{
	return number_in(effects->rows->items[score * effects->n_answers + answer], column);
}

static const Input *
input_of(const Model *model, const Variable *var)
{
	const Input *input = model->membership != NULL ? model->membership->slots->inputs
												   : ((const Logit *) model->own)->slots->inputs;

	while (model->schema->vars[input->var] != var)
		input++;
	return input;
}

/* -1 for a range of numbers or an item. */
static int
slot_of(const Model *model, const Variable *var, const char *state)
{
	const Input *input = input_of(model, var);

	for (int s = 0; input->kind == INPUT_STATES && s < var->n_states; s++)
		if (strcmp(var->states[s], state) == 0)
			return input->first + s;
	return strcmp(state, MISSING_LABEL) == 0 ? input->first + input_gap(input) : -1;
}

/* Its share of the rows, up to a factor. A range of numbers or a covariate has only its base. */
static double
answer_weight(const Effects *effects, const Variable *var, int answer)
{
	const Json *row = effects->rows->items[answer];
	int slot =
		effects->model->membership == NULL && input_of(effects->model, var)->kind == INPUT_STATES
			? slot_of(effects->model, var, option_text(row, "state", ""))
			: -1;

	return slot >= 0 ? fmax(slot_weight(effects->model->own, slot), 0) : number_in(row, "base");
}

/*
 * Effects average to zero in log-odds, so added to the base rates they would overstate a rare
 * class. This finds the shifts that restore those rates, by iterative proportional fitting. A
 * question's answers are the "n" from "first".
 */
static void
fit_shifts(Effects *effects, const Variable *var, int first, int n)
{
	int width = effects->target->n_states;
	int skipped = width - effects->n_scores;
	const double *rates = effects->rates->shares;
	double *scores = new_array(double, (int64) n *width);
	double *weights = new_array(double, n);
	double *shifts = new_array(double, width);
	double *chances = new_array(double, width);
	double *means = new_array(double, width);
	double gap = INFINITY;
	double common;

	for (int a = 0; a < n; a++)
	{
		CHECK_FOR_INTERRUPTS();
		weights[a] = answer_weight(effects, var, first + a);
		for (int k = 0; k < width; k++)
			scores[(size_t) a * width + k] =
				log(rates[k]) +
				(k < skipped ? 0 : figure_of(effects, k - skipped, first + a, "effect"));
	}
	normalize_sum(weights, n);
	for (int round = 0; round < MOST_ROUNDS && gap > 1e-6; round++)
	{
		set_zero(means, width);
		for (int a = 0; a < n; a++)
		{
			CHECK_FOR_INTERRUPTS();
			set_equal(chances, shifts, width);
			add_scaled(chances, scores + (size_t) a * width, 1, width);
			normalize_logs(chances, width);
			add_scaled(means, chances, weights[a], width);
		}
		gap = 0;
		for (int k = 0; k < width; k++)
			if (means[k] > 0)
			{
				shifts[k] += log(rates[k] / means[k]);
				gap = fmax(gap, fabs(rates[k] - means[k]));
			}
	}
	common = skipped > 0 ? shifts[largest_first(rates, skipped)[0]] : sum_of(shifts, width) / width;
	for (int k = skipped; k < width; k++)
		effects->shifts[k - skipped] = shifts[k] - common;
	pfree(scores);
}

static double
shifted(const Effects *effects, int score, int answer, const char *column, double step)
{
	return step * figure_of(effects, score, answer, column) + effects->shifts[score];
}

static double
binary_change(double rate, double effect)
{
	return 1 / (1 + exp(-(log(rate) - log1p(-rate) + effect))) - rate;
}

static void
find_changes(const Effects *effects, int answer, double step, Move *move)
{
	const double *shares = effects->rates->shares;
	double *chances = new_array(double, effects->n_scores);

	for (int k = 0; k < effects->n_scores; k++)
		chances[k] = log(shares[k]) + shifted(effects, k, answer, "effect", step);
	normalize_logs(chances, effects->n_scores);
	for (int c = 0; c < effects->n_classes; c++)
	{
		int class = effects->classes[c];
		int score = effects->n_scores == 1 ? 0 : class;
		double lower = shifted(effects, score, answer, "lower", step);
		double upper = shifted(effects, score, answer, "upper", step);

		if (effects->n_scores == 1)
		{
			move->change[c] =
				binary_change(shares[class], shifted(effects, 0, answer, "effect", step));
			move->bounds =
				(Bounds){binary_change(shares[class], lower), binary_change(shares[class], upper)};
		}
		else
			move->change[c] = chances[class] - shares[class];
		move->clear[c] = move->change[c] > 0 ? lower > 0 : upper < 0;
	}
	pfree(chances);
}

/* By how many standard errors a class is commoner among the rows with a gap than among the rest. */
static double
gap_contrast(const Model *model, const Variable *var, int class)
{
	const Logit *logit = model->own;
	int slot = slot_of(model, var, MISSING_LABEL);
	double total = slot_weight(logit, 0);
	double rate = slot_counts(logit, 0)[class] / total;
	double share = slot_weight(logit, slot) / total;

	return (slot_counts(logit, slot)[class] / total - rate * share) *
		   sqrt(totals_effective_size(&model->totals) / (rate * (1 - rate) * share * (1 - share)));
}

/*
 * A gap stands for a mix of answers, and the log-odds of a mix are not the mean of its parts'. So
 * even random gaps have an effect, which counts as clear only if their rows also differ outright.
 * Latent classes keep no counts that could show this.
 */
static void
doubt_gap(const Effects *effects, const Variable *var, Move *move)
{
	for (int c = 0; c < effects->n_classes; c++)
		move->clear[c] &=
			effects->model->membership == NULL &&
			copysign(1, move->change[c]) * gap_contrast(effects->model, var, effects->classes[c]) >
				TELLING_GAP;
}

/* A number that has one slope is moved by a standard deviation, since its unit can be anything. */
static Move
move_of(const Effects *effects, const Variable *var, int answer)
{
	const char *state = option_text(effects->rows->items[answer], "state", NULL);
	Move move = {.is_step = state == NULL, .base = figure_of(effects, 0, answer, "base")};
	double step = 1;

	CHECK_FOR_INTERRUPTS();
	if (move.is_step)
	{
		Baseline margin = baseline_of(effects->model, var);

		if (kind_is_number(var->kind) && margin.known > 0)
			step = sqrt(margin.counts[2] / margin.known);
		move.label = psprintf("Higher by %.3g%s", step, variable_is_time(var) ? " days" : "");
	}
	else if (is_tick_box(var))
		move.label = strcmp(state, MISSING_LABEL) == 0 ? "Not ticked" : "Ticked";
	else if (strcmp(state, MISSING_LABEL) == 0)
		move.label = "No answer";
	else
		move.label = answer_named(effects->model, var->name, state);
	find_changes(effects, answer, step, &move);
	if (state != NULL && !is_tick_box(var) && strcmp(state, MISSING_LABEL) == 0)
		doubt_gap(effects, var, &move);
	return move;
}

/* A question's moves average to zero, so one that is withheld needs a partner. */
static void
withhold_moves(const Report *report, Move *moves, int n)
{
	double *bases = new_array(double, n);
	bool *withheld = new_array(bool, n);
	int found = 0;

	for (int i = 0; i < n; i++)
		found += withheld[i] = base_is_withheld(report, bases[i] = moves[i].base);
	if (found == 1)
		withhold_partners(bases, 1, n, withheld);
	for (int i = 0; i < n; i++)
		moves[i].withheld = withheld[i];
}

/* Keeps, in their own order, the answers that move the most rows furthest. Returns how many. */
static int
keep_main_moves(Move *moves, int n, int most)
{
	double *sizes = new_array(double, n);
	bool *chosen = new_array(bool, n);
	const int *order;
	int kept = 0;

	for (int i = 0; i < n; i++)
		for (int c = 0; c < MOST_CLASSES && !moves[i].withheld; c++)
			sizes[i] += fabs(moves[i].change[c]) * sqrt(moves[i].base);
	order = largest_first(sizes, n);
	for (int i = 0; i < Min(n, most); i++)
		chosen[order[i]] = true;
	for (int i = 0; i < n; i++)
		if (chosen[i] && moves[i].base > 0)
			moves[kept++] = moves[i];
	return kept;
}

static const char *
points_markup(double change)
{
	if (!(fabs(change) >= 0.0005))
		return isnan(change) ? html_number(change) : "0.0";
	return psprintf("%s%.1f", change > 0 ? "+" : "&#8722;", 100 * fabs(change));
}

static const char *
base_markup(const Move *move)
{
	if (move->withheld)
		return NULL;
	return move->is_step ? "One standard deviation" : psprintf("Base %s", html_count(move->base));
}

static void
put_bars(StringInfo out, const Move *moves, int n, double reach)
{
	Bar bars[MOST_ANSWERS];

	for (int i = 0; i < n; i++)
		bars[i] = moves[i].withheld ? (Bar){moves[i].label, NAN, WITHHELD}
									: (Bar){moves[i].label,
											moves[i].change[0],
											points_markup(moves[i].change[0]),
											moves[i].bounds.lower,
											moves[i].bounds.upper,
											base_markup(&moves[i]),
											!moves[i].clear[0]};
	chart_bars(out, bars, n, -reach, reach);
}

static void
put_grid(const Effects *effects, const Move *moves, int n)
{
	StringInfo out = effects->report->out;

	appendStringInfoString(out, "<table class=\"grid\"><thead><tr><th class=\"label\"></th>");
	for (int c = 0; c < effects->n_classes; c++)
		appendStringInfo(out, "<th>%s<small>from %s</small></th>",
						 html_text(answer_text(effects->target, effects->classes[c])),
						 html_share(effects->rates->shares[effects->classes[c]]));
	appendStringInfoString(out, "</tr></thead><tbody>\n");
	for (const Move *move = moves; move < moves + n; move++)
	{
		appendStringInfo(out, "<tr><th class=\"label\">%s<small>%s</small></th>",
						 html_text(move->label), move->withheld ? "" : base_markup(move));
		for (int c = 0; c < effects->n_classes; c++)
			html_cell(out, move->withheld ? WITHHELD : points_markup(move->change[c]),
					  move->clear[c] && !move->withheld ? move->change[c] / DEEPEST : 0);
		appendStringInfoString(out, "</tr>\n");
	}
	appendStringInfoString(out, "</tbody></table>\n");
}

static const char *
move_markup(const Variable *var, const Move *move)
{
	if (move->is_step || is_tick_box(var))
		return psprintf("%s being %c%s", question_markup(var), pg_ascii_tolower(move->label[0]),
						move->label + 1);
	return psprintf("%s on %s", html_quoted(move->label), question_markup(var));
}

/* Returns false if no answer has a clear effect. */
static bool
name_largest_move(const Effects *effects, const Variable *var, const Move *moves, int n)
{
	const Move *best = NULL;
	int place = 0;
	double rate;

	for (const Move *move = moves; move < moves + n; move++)
		for (int c = 0; c < effects->n_classes && !move->withheld && move->base >= LEAST_BASE; c++)
			if (move->clear[c] &&
				fabs(move->change[c]) > (best != NULL ? fabs(best->change[place]) : 0.01))
			{
				best = move;
				place = c;
			}
	if (best == NULL)
		return false;
	rate = effects->rates->shares[effects->classes[place]];
	report_finding(
		effects->report,
		"Other answers being equal, %s goes with a chance of <strong>%s</strong> for %s, against a base rate of %s.",
		move_markup(var, best), html_share(rate + best->change[place]),
		answer_markup(effects->target, effects->classes[place]), html_share(rate));
	return true;
}

/* The classes that a question moves most, of those whose base rates may be shown, in their own
 * order. */
static void
choose_classes(Effects *effects, const Variable *var)
{
	int n = effects->target->n_states;
	const BaseRates *rates = effects->rates;
	double *moved = new_array(double, n);
	bool *chosen = new_array(bool, n);
	const int *order;

	for (int a = 0; a < effects->n_answers && effects->n_scores > 1; a++)
	{
		double base = figure_of(effects, 0, a, "base");

		CHECK_FOR_INTERRUPTS();
		if (!option_is(effects->rows->items[a], "variable", var->name) ||
			base_is_withheld(effects->report, base))
			continue;
		for (int k = 0; k < n; k++)
			moved[k] += base * rates->shares[k] * pow(figure_of(effects, k, a, "effect"), 2);
	}
	for (int k = 0; k < n; k++)
		if (rates->withheld[k] || !(rates->shares[k] > 0) || (effects->n_scores == 1 && k < n - 1))
			moved[k] = NAN;
	order = largest_first(moved, n);
	for (int i = 0; i < Min(n, MOST_CLASSES); i++)
		chosen[order[i]] = !isnan(moved[order[i]]);
	effects->n_classes = 0;
	for (int k = 0; k < n; k++)
		if (chosen[k])
			effects->classes[effects->n_classes++] = k;
}

typedef struct Question
{
	const Variable *var;
	Effects effects; /* with its own classes */
	Move *moves;
	int n;
	int all;
} Question;

static Question
question_of(const Effects *all, const Variable *var)
{
	Question question = {var, *all, new_array(Move, all->n_answers)};
	const Effects *effects = &question.effects;
	InputKind kind = input_of(all->model, var)->kind;
	int first = 0;
	int end;

	while (first < all->n_answers && !option_is(all->rows->items[first], "variable", var->name))
		first++;
	for (end = first;
		 end < all->n_answers && option_is(all->rows->items[end], "variable", var->name);)
		end++;
	choose_classes(&question.effects, var);
	question.effects.shifts = new_array(double, all->n_scores);
	if (end > first && (kind == INPUT_STATES || kind == INPUT_BINS))
		fit_shifts(&question.effects, var, first, end - first);
	for (int a = first; a < end; a++)
		if (figure_of(effects, 0, a, "base") > 0)
			question.moves[question.all++] = move_of(effects, var, a);
	withhold_moves(effects->report, question.moves, question.all);
	question.n = keep_main_moves(question.moves, question.all,
								 Min(MOST_ANSWERS, effects->report->most_rows));
	return question;
}

static void
put_key(const Effects *effects)
{
	const Report *report = effects->report;
	int class = effects->classes[0];

	html_heading(report->out, report->level, "What each answer does");
	if (effects->n_scores == 1)
		html_note(
			report->out,
			psprintf("The points by which each answer moves the chance of %s from its base rate "
					 "of %s, other answers being equal. Lines are 95%% intervals, and a grey "
					 "bar may be chance.",
					 answer_markup(effects->target, class),
					 html_share(effects->rates->shares[class])));
	else
		html_note(report->out,
				  "The points by which each answer moves the chance of each outcome from its base "
				  "rate, other answers being equal. Blue is a clear rise and orange a clear fall; "
				  "an unshaded figure may be chance.");
}

void
report_effects(const Report *report, const Model *model, const BaseRates *rates, const int *vars,
			   int n)
{
	Effects effects = {report, model, model->schema->vars[model->target], rates};
	int shown = Min(n, Min(MOST_QUESTIONS, report->most_tables));
	Question questions[MOST_QUESTIONS];
	double reach = 0;

	if (shown == 0 || (effects.rows = report->rows_of(model, "effects"))->n == 0)
		return;
	effects.n_scores = option_is(effects.rows->items[0], "class", effects.target->states[0])
						   ? effects.target->n_states
						   : 1;
	effects.n_answers = effects.rows->n / effects.n_scores;
	choose_classes(&effects, model->schema->vars[vars[0]]);
	if (effects.n_classes == 0)
		return;
	put_key(&effects);

	/* All the charts have one scale. */
	for (int q = 0; q < shown; q++)
	{
		questions[q] = question_of(&effects, model->schema->vars[vars[q]]);
		for (const Move *move = questions[q].moves; move < questions[q].moves + questions[q].n;
			 move++)
			if (!move->withheld)
				reach = fmax(reach, fmax(fabs(move->bounds.lower), fabs(move->bounds.upper)));
	}
	for (int q = 0, named = 0; q < shown; q++)
	{
		const Question *question = &questions[q];

		html_heading(report->out, report->level + 1, question_text(question->var));
		if (effects.n_scores == 1)
			put_bars(report->out, question->moves, question->n, reach);
		else
			put_grid(&question->effects, question->moves, question->n);
		html_left_out(report->out, question->n, question->all, "answers", "bayes.effects");
		if (named < FINDINGS)
			named +=
				name_largest_move(&question->effects, question->var, question->moves, question->n);
	}
	html_left_out(report->out, effects.n_classes, effects.n_scores, "classes in each table",
				  "bayes.effects");
	html_left_out(report->out, shown, n, "questions", "bayes.effects");
}
