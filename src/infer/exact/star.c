/*
 * The direct E step for a star: laying out its tables, and handing back their counts.
 */
#include "infer/exact/star.h"
#include "infer/exact/star_layout.h"

#include "common/int.h"
#include "math/moments.h"
#include "math/special.h"
#include "model/kinds/style.h"

/* A larger table for two variables would crowd the processor's first cache. */
#define MOST_PAIRED_CELLS 36
#define MOST_LINKED_CELLS 4096

/* The one other item that an item of a latent class depends on, or -1. */
static int
linked_parent(const Model *model, const ModelNode *node, int style)
{
	const Family *family = node->family;
	Variable *const *vars = model->schema->vars;

	if (style >= 0 || node->kind->factor != FACTOR_TABLE || family->n_given != 2 ||
		!vars[family->given[0]]->hidden || vars[family->given[1]]->hidden ||
		model->nodes[family->given[1]]->covariate ||
		(1.0 + family->width) * (1.0 + family->sizes[1]) > MOST_LINKED_CELLS)
		return -1;
	return family->given[1];
}

static int
find_centre(const Model *model, int style)
{
	int centre = -1;

	for (int i = 0; i < model->n_nodes; i++)
		if (model->nodes[i]->family->n_given > 0)
			centre = model->nodes[i]->family->given[0];
	for (int i = 0; centre >= 0 && i < model->n_nodes; i++)
	{
		const Family *family = model->nodes[i]->family;
		int others = node_has_style(model, model->nodes[i], style) +
					 (linked_parent(model, model->nodes[i], style) >= 0);

		if (i == style || model->nodes[i]->covariate)
			continue;
		/* A hidden leaf has no column in the batches. */
		if ((model->nodes[i]->kind->factor != FACTOR_TABLE &&
			 model->nodes[i]->kind != &gaussian_node) ||
			(i == centre ? family->n_given > 0
						 : family->n_given != 1 + others || family->given[0] != centre ||
							   model->schema->vars[i]->hidden))
			return -1;
	}
	return style < 0 || centre == model->target ? centre : -1;
}

/* The configuration of a leaf or a Gaussian in one lane. */
static inline int
lane_config(const Star *star, const ModelNode *node, int c)
{
	return node->family->n_given > 1 ? c : c / star->styles;
}

static void
add_leaf(Star *star, const ModelNode *node)
{
	int var = node->family->var;
	int size = 1 + node->family->width;
	int parent = linked_parent(star->model, node, star->style);
	Leaf *last = star->leaves + Max(star->n_leaves - 1, 0);

	if (parent >= 0)
	{
		int others = 1 + node->family->sizes[1];

		star->leaves[star->n_leaves++] =
			(Leaf){2, {var, parent}, {size, others}, size * others, .is_link = true};
	}
	else if (last->n == 1 && (int64) last->width * size <= MOST_PAIRED_CELLS)
		*last = (Leaf){2, {last->vars[0], var}, {last->width, size}, last->width * size};
	else
		star->leaves[star->n_leaves++] = (Leaf){1, {var, var}, {size, 1}, size};
}

/* The cell with state s of the leaf's variable i, and place "other" of its other variable. */
static inline int
leaf_cell(const Leaf *leaf, int i, int s, int other)
{
	return leaf->first +
		   (i == 0 ? s + 1 + other * leaf->sizes[0] : other + (s + 1) * leaf->sizes[0]);
}

/* A gap in an item with several links would tie them together. */
static void
sort_links(Star *star)
{
	int *links = new_array(int, star->model->n_nodes);
	Leaf *end = star->leaves + star->n_leaves;

	star->chained = new_array(const Leaf *, star->n_leaves);
	for (const Leaf *leaf = star->leaves; leaf < end; leaf++)
		for (int i = 0; leaf->is_link && i < 2; i++)
			links[leaf->vars[i]]++;
	for (Leaf *leaf = star->leaves; leaf < end; leaf++)
	{
		leaf->is_alone = leaf->is_link && links[leaf->vars[1]] == 1;
		if (leaf->is_link && !leaf->is_alone)
			star->chained[star->n_chained++] = leaf;
	}
}

/* The posterior of a link's unknown parent. Returns the log probability of the item's state. */
static double
sum_out_parent(const Star *star, const Leaf *leaf, int class, int s, double *posterior)
{
	const ModelNode *item = star->model->nodes[leaf->vars[0]];
	const double *prior = node_block(star->model->nodes[leaf->vars[1]], class);
	int n = leaf->sizes[1] - 1;

	for (int p = 0; p < n; p++)
		posterior[p] = log(prior[p]) + log(node_block(item, class * n + p)[s]);
	return normalize_logs(posterior, n);
}

/* A known parent has its own probability in another leaf. */
static void
fill_link(const Star *star, const Leaf *leaf, int class)
{
	const ModelNode *item = star->model->nodes[leaf->vars[0]];
	double posterior[MOST_LINKED_CELLS / 2];
	int n = leaf->sizes[1] - 1;

	for (int s = 0; s < leaf->sizes[0] - 1; s++)
	{
		for (int p = 0; p < n; p++)
			*lane(star->logs, star->n_cells, leaf_cell(leaf, 0, s, 1 + p), class) =
				log(node_block(item, class * n + p)[s]);
		if (leaf->is_alone)
			*lane(star->logs, star->n_cells, leaf_cell(leaf, 0, s, 0), class) =
				sum_out_parent(star, leaf, class, s, posterior);
	}
}

static void
finish_link(const Star *star, const Leaf *leaf, int class)
{
	const Family *item = star->model->nodes[leaf->vars[0]]->family;
	const Family *parent = star->model->nodes[leaf->vars[1]]->family;
	double posterior[MOST_LINKED_CELLS / 2];
	int n = leaf->sizes[1] - 1;

	for (int s = 0; s < leaf->sizes[0] - 1; s++)
	{
		double without_parent = *lane(star->counts, star->n_cells, leaf_cell(leaf, 0, s, 0), class);

		for (int p = 0; p < n; p++)
			family_block(item, class * n + p)[s] +=
				*lane(star->counts, star->n_cells, leaf_cell(leaf, 0, s, 1 + p), class);
		if (without_parent == 0)
			continue;
		sum_out_parent(star, leaf, class, s, posterior);
		for (int p = 0; p < n; p++)
		{
			family_block(item, class * n + p)[s] += without_parent * posterior[p];
			family_block(parent, class)[p] += without_parent * posterior[p];
		}
	}
}

static void
fill_leaf(const Star *star, const Leaf *leaf)
{
	for (int c = 0; leaf->is_link && c < star->k; c++)
		fill_link(star, leaf, c);
	for (int c = 0; !leaf->is_link && c < star->k; c++)
		for (int i = 0; i < leaf->n; i++)
			for (int s = 0; s < leaf->sizes[i] - 1; s++)
			{
				const ModelNode *node = star->model->nodes[leaf->vars[i]];
				double term = log(node_block(node, lane_config(star, node, c))[s]);

				for (int other = 0; other < leaf->sizes[1 - i]; other++)
					*lane(star->logs, star->n_cells, leaf_cell(leaf, i, s, other), c) += term;
			}
}

static void
fill_leaves(Star *star)
{
	for (Leaf *leaf = star->leaves; leaf < star->leaves + star->n_leaves; leaf++)
	{
		leaf->first = star->n_cells;
		if (pg_add_s32_overflow(star->n_cells, leaf->width, &star->n_cells))
			too_large(errmsg("the columns have too many states in all"),
					  errhint("Use fewer columns, or columns with fewer states."));
	}
	star->logs = new_lanes((int64) star->blocks * star->n_cells);
	star->counts = new_lanes((int64) star->blocks * star->n_cells);
	star->cells = new_array(int, (int64) star->n_leaves *DATASET_BATCH_ROWS);
	for (int i = 0; i < star->n_leaves; i++)
		fill_leaf(star, &star->leaves[i]);
}

static void
finish_leaf(const Star *star, const Leaf *leaf, int class)
{
	for (int i = 0; i < leaf->n; i++)
	{
		const ModelNode *node = star->model->nodes[leaf->vars[i]];
		double *counts = family_block(node->family, lane_config(star, node, class));

		for (int s = 0; s < leaf->sizes[i] - 1; s++)
			for (int other = 0; other < leaf->sizes[1 - i]; other++)
				counts[s] +=
					*lane(star->counts, star->n_cells, leaf_cell(leaf, i, s, other), class);
	}
}

static int
place_in(const Cluster *cluster, int var)
{
	int place = 0;

	while (cluster->vars[place] != var)
		place++;
	return place;
}

static void
add_cluster(Star *star, const int *vars, int d)
{
	Cluster *cluster = &star->clusters[star->n_clusters++];
	Value *means = new_array(Value, d > 1 ? star->model->schema->n : 0);
	int width = moments_width(d);

	*cluster =
		(Cluster){d, copy_array(int, vars, d), width, new_lanes((int64) star->blocks * width),
				  new_lanes((int64) star->blocks * width)};
	for (int c = 0; c < star->k; c++)
		for (int i = 0; i < d; i++)
		{
			const ModelNode *node = star->model->nodes[vars[i]];
			int config = lane_config(star, node, c);
			double scale = 1 / sqrt(2 * node_variance(node, config));
			double mean = node_mean(node, config, means);

			if (d > 1)
				means[vars[i]].number = mean;
			*lane(cluster->params, width, 0, c) +=
				log(scale) - 0.5 * log(M_PI) + (node->offsets != NULL ? node->offsets[config] : 0);
			*lane(cluster->params, width, 1 + i, c) = mean;
			*lane(cluster->params, width, moments_product(d, i, i), c) = scale;
			for (int p = 0; p < node->family->n_inputs; p++)
				*lane(cluster->params, width,
					  moments_product(d, i, place_in(cluster, node->family->inputs[p])), c) =
					-scale * node_block(node, config)[1 + p];
		}
}

/* All Gaussians that have an edge form one cluster. Returns false if they are too many. */
static bool
add_nodes(Star *star)
{
	const Model *model = star->model;
	const int *order = part_order(model, model->nodes);
	bool *linked = new_array(bool, model->n_nodes);
	int vars[MAX_MOMENTS];
	int d = 0;

	for (int v = 0; v < model->n_nodes; v++)
		for (int p = 0; p < model->nodes[v]->family->n_inputs; p++)
			linked[v] = linked[model->nodes[v]->family->inputs[p]] = true;
	for (int i = 0; i < model->n_nodes; i++)
	{
		int v = order[i];

		if (model->nodes[v]->covariate)
			continue;
		if (linked[v] && d == MAX_MOMENTS)
			return false;
		if (linked[v])
			vars[d++] = v;
		else if (model->nodes[v]->kind == &gaussian_node)
			add_cluster(star, &v, 1);
		else if (v != star->centre && v != star->style)
			add_leaf(star, model->nodes[v]);
	}
	if (d > 0)
		add_cluster(star, vars, d);
	sort_links(star);
	fill_leaves(star);
	return true;
}

static Star *
star_of_items(const Model *model)
{
	Star *star = new_object(Star);

	star->model = model;
	star->style = model_style(model);
	star->centre = find_centre(model, star->style);
	if (star->centre < 0)
		return NULL;
	star->styles = star->style >= 0 ? node_width(model->nodes[star->style]) : 1;
	star->k = model->nodes[star->centre]->family->width * star->styles;
	star->blocks = (star->k + LANES - 1) / LANES;
	star->leaves = new_array(Leaf, model->n_nodes);
	star->clusters = new_array(Cluster, model->n_nodes);
	star->prior = new_lanes(star->blocks);
	star->sizes = new_lanes(star->blocks);
	star->shares = new_lanes((int64) star->blocks * GROUP * 2);
	star->deviations = (Lanes(*)[GROUP]) new_lanes((int64) MAX_MOMENTS * GROUP);
	for (int c = 0; c < star->blocks * LANES; c++)
		*lane(star->prior, 1, 0, c) =
			c < star->k ? log(model->nodes[star->centre]->params[c / star->styles]) : -INFINITY;
	for (int c = 0; star->style >= 0 && c < star->k; c++)
		*lane(star->prior, 1, 0, c) += log(model->nodes[star->style]->params[c % star->styles]);
	return add_nodes(star) ? star : NULL;
}

Star *
star_create(const Model *model)
{
	return model->membership == NULL ? star_of_items(model) : NULL;
}

Star *
star_with_covariates(const Model *model)
{
	Star *star = star_of_items(model);

	if (star == NULL)
		return NULL;
	for (int c = 0; c < star->k; c++)
		*lane(star->prior, 1, 0, c) =
			star->style >= 0 ? log(model->nodes[star->style]->params[c % star->styles]) : 0;
	if (star->styles > 1)
	{
		star->row_priors = new_lanes((int64) star->blocks * DATASET_BATCH_ROWS);
		star->row_sizes = new_lanes((int64) star->blocks * DATASET_BATCH_ROWS);
	}
	return star;
}

double
star_expect_given(Star *star, const Batch *batch, bool *done, Lanes *priors, Lanes *posteriors)
{
	const int width = DATASET_BATCH_ROWS;
	double log_likelihood;

	memset(posteriors, 0, (star->k / star->styles + LANES - 1) / LANES * sizeof(Lanes) * width);
	if (star->styles == 1)
	{
		/* The caller's lanes are then the star's own. */
		star->row_priors = priors;
		star->row_sizes = posteriors;
		return star_expect(star, batch, done);
	}
	memset(star->row_sizes, 0, star->blocks * sizeof(Lanes) * width);
	for (int c = 0; c < star->k; c++)
		for (int r = 0; r < batch->n_rows; r++)
			*lane(star->row_priors, width, r, c) = *lane(priors, width, r, c / star->styles);
	log_likelihood = star_expect(star, batch, done);
	for (int c = 0; c < star->k; c++)
		for (int r = 0; r < batch->n_rows; r++)
			*lane(posteriors, width, r, c / star->styles) += *lane(star->row_sizes, width, r, c);
	return log_likelihood;
}

/* One class's sums, as moments about their own means. */
static void
cluster_moments(const Cluster *cluster, int class, double *moments)
{
	int d = cluster->d;

	for (int i = 0; i < cluster->width; i++)
		moments[i] = *lane(cluster->sums, cluster->width, i, class);
	for (int i = 0; i < d && moments[0] > 0; i++)
		for (int j = i; j >= 0; j--)
		{
			double *product = &moments[moments_product(d, i, j)];
			double limit = i == j ? INFINITY
								  : sqrt(moments[moments_product(d, i, i)]) *
										sqrt(moments[moments_product(d, j, j)]);

			/* Rounding must not leave a variance below 0 or a correlation above 1. */
			*product = fmax(fmin(*product - moments[1 + i] / moments[0] * moments[1 + j], limit),
							i == j ? 0 : -limit);
		}
	for (int i = 0; i < d && moments[0] > 0; i++)
		moments[1 + i] =
			*lane(cluster->params, cluster->width, 1 + i, class) + moments[1 + i] / moments[0];
}

static void
finish_cluster(const Star *star, const Cluster *cluster, int class)
{
	double *moments = new_array(double, 2 * (int64) cluster->width);
	double *own = moments + cluster->width;

	cluster_moments(cluster, class, moments);
	for (int i = 0; i < cluster->d; i++)
	{
		const Family *family = star->model->nodes[cluster->vars[i]]->family;
		int kept[MAX_MOMENTS] = {i};

		for (int p = 0; p < family->n_inputs; p++)
			kept[1 + p] = place_in(cluster, family->inputs[p]);
		moments_select(own, moments, cluster->d, kept, family->dimension);
		moments_merge(family_block(family, class / star->styles), own, family->dimension, 1);
	}
	pfree(moments);
}

void
star_finish(const Star *star)
{
	ModelNode *const *nodes = star->model->nodes;

	for (int c = 0; c < star->k; c++)
	{
		CHECK_FOR_INTERRUPTS();
		nodes[star->centre]->family->counts[c / star->styles] += *lane(star->sizes, 1, 0, c);
		if (star->style >= 0)
			nodes[star->style]->family->counts[c % star->styles] += *lane(star->sizes, 1, 0, c);
		for (const Leaf *leaf = star->leaves; leaf < star->leaves + star->n_leaves; leaf++)
			if (leaf->is_link)
				finish_link(star, leaf, c);
			else
				finish_leaf(star, leaf, c);
		for (int i = 0; i < star->n_clusters; i++)
			finish_cluster(star, &star->clusters[i], c);
	}
}
