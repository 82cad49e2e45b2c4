/*
 * A sample design and its layers in the stored form; docs/storage.md gives the layout.
 */
#include "model/stored/stored.h"

/* Numbers in a meta are slow to read, so a larger table goes without its squared weights. */
#define MAX_SQUARES 20000

static Json *
strata_json(const Design *design)
{
	Json *strata = json_new_array();
	Json **clusters = new_array(Json *, design->stratum_names.n);

	for (int s = 0; s < design->stratum_names.n; s++)
	{
		Json *stratum = json_new_object();

		json_add(stratum, "name", json_string(design->stratum_names.words[s]));
		if (design->kind == DESIGN_CLUSTERS)
			json_add(stratum, "clusters", clusters[s] = json_new_array());
		else
			json_add(stratum, "size", json_number(design->strata[s].size));
		if (design->strata[s].fpc > 0)
			json_add(stratum, "fpc", json_number(design->strata[s].fpc));
		json_append(strata, stratum);
	}
	for (int c = 0; c < design->cluster_keys.n; c++)
		json_append(clusters[design->cluster_strata[c]], json_string(cluster_label(design, c)));
	return strata;
}

/* The design must be in canonical order, in which each stratum's clusters lie together. */
void
design_store(Json *meta, const Design *design)
{
	Json *stored;

	if (!design_is_declared(design))
		return;
	stored = json_new_object();
	json_add(stored, "kind", json_string(design_kind_names[design->kind]));
	if (design->centres)
		json_add(stored, "centres", json_bool(true));
	if (design->kind != DESIGN_REPLICATES)
		json_add(stored, "strata", strata_json(design));
	else
	{
		json_add(stored, "replicates", json_number(design->n_replicates));
		json_add(stored, "scale", json_number(design->scale));
	}
	json_set(meta, "design", stored);
}

static void
load_clusters(Design *design, Span stratum, const Json *clusters)
{
	StringInfoData key;

	initStringInfo(&key);
	if (clusters == NULL || clusters->n == 0)
		bad_value("a stratum of its design has no clusters");
	for (int c = 0; c < clusters->n; c++)
	{
		int next = design->cluster_keys.n;

		CHECK_FOR_INTERRUPTS();
		if (clusters->items[c]->kind != JSON_STRING ||
			design_cluster(design, stratum, span_of(clusters->items[c]->text), &key) != next)
			bad_value("the clusters of its design do not each have a name of their own");
	}
	pfree(key.data);
}

static void
load_stratum(Design *design, const Json *stored)
{
	const Json *name = meta_field(stored, "name", JSON_STRING, "design");
	int index = design->stratum_names.n;

	CHECK_FOR_INTERRUPTS();
	if (name == NULL || design_stratum(design, span_of(name->text)) != index)
		bad_value("the strata of its design do not each have a name of their own");
	design->strata[index].fpc = meta_number(stored, "fpc", 0, MAX_WEIGHT, 0, "design");
	if (design->kind == DESIGN_CLUSTERS)
		load_clusters(design, span_of(name->text),
					  meta_field(stored, "clusters", JSON_ARRAY, "design"));
	else
		design->strata[index].size = meta_number(stored, "size", 0, 1e80, 0, "design");
}

Design *
design_load(const Json *meta, Weighting weighting)
{
	const Json *stored = meta_field(meta, "design", JSON_OBJECT, "model");
	const Json *strata = meta_field(stored, "strata", JSON_ARRAY, "design");
	Design *design;

	if (stored == NULL)
		return weighting == WEIGHTING_SAMPLING ? design_create(DESIGN_WEIGHTS) : NULL;
	design = design_create(DESIGN_STRATA + name_position(option_text(stored, "kind", NULL),
														 design_kind_names + DESIGN_STRATA,
														 N_DESIGN_KINDS - DESIGN_STRATA,
														 "kind of design"));
	design->centres = meta_field(stored, "centres", JSON_BOOL, "design") != NULL &&
					  option_bool(stored, "centres", false);
	if (design->kind == DESIGN_REPLICATES)
	{
		design->n_replicates =
			(int) meta_number(stored, "replicates", 0, MAX_REPLICATES, 0, "design");
		design->scale = meta_number(stored, "scale", 0, 1e9, 0, "design");
	}
	else
		for (int s = 0; strata != NULL && s < strata->n; s++)
			load_stratum(design, strata->items[s]);
	return design;
}

int
layers_store(StoredNode *stored, Json *meta, const Family *family, const Design *design)
{
	int64 cells = family_cells(family);

	if (family->layers == NULL || design == NULL || cells == 0)
		return 1;
	if (design->kind == DESIGN_WEIGHTS)
	{
		if (cells <= MAX_SQUARES)
			json_set(meta, "squares", json_numbers(family->layers, (int) cells));
		return 1;
	}
	stored->counts =
		(Numbers){cells * (1 + family->n_layers), new_array(double, cells *(1 + family->n_layers))};
	memcpy(stored->counts.items, family->counts, cells * sizeof(double));
	memcpy(stored->counts.items + cells, family->layers, cells * family->n_layers * sizeof(double));
	return FORMAT_WITH_LAYERS;
}

/* Their weights may be the squares of others, so they are only kept from being negative or
 * infinite. */
void
check_layers(const Family *family, const char *owner)
{
	for (int64 i = 0; i < family_cells(family) * family->n_layers; i++)
		if (!isfinite(family->layers[i]) ||
			(family->layers[i] < 0 && (family->dimension == 0 || i % family->width == 0)))
			bad_value("the counts of \"%s\" under its design hold %s", owner,
					  number_text(family->layers[i]));
}

Numbers
layers_load(Family *family, const StoredNode *stored, const Design *design)
{
	int64 cells = family_cells(family);
	Numbers counts = stored->counts;

	if (design == NULL || cells == 0)
		return counts;
	if (design->kind == DESIGN_WEIGHTS)
		family->layers = meta_numbers(stored->meta, "squares", cells, stored->name);
	else if (counts.n > cells && (double) counts.n == (double) cells * (1 + design_layers(design)))
	{
		family->layers = counts.items + cells;
		counts.n = cells;
	}
	family->n_layers = family->layers != NULL ? design_layers(design) : 0;
	check_layers(family, stored->name);
	return counts;
}

/* The layers of a declared design must follow the counts in memory, as they do when stored. */
void
pair_layers_store(Stored *stored, const Pairs *pairs, const Design *design)
{
	if (pairs->n_layers == 0)
		return;
	if (design_is_declared(design))
	{
		Assert(pairs->layers == pairs->counts + pairs->n_cells);
		stored->pairs.n *= 1 + pairs->n_layers;
		stored->format = Max(stored->format, FORMAT_WITH_LAYERS);
	}
	else
		json_set(unconstify(Json *, stored->meta), "pair_squares",
				 json_numbers(pairs->layers, (int) pairs->n_cells));
}

/* Checks the length of the stored pairs, and finds their layers. */
void
pair_layers_load(Pairs *pairs, const Stored *stored, const Design *design)
{
	if (design_is_declared(design) && pairs->n_cells > 0)
		pairs->n_layers = design_layers(design);
	check_length(stored->pairs, pairs->n_cells * (1 + pairs->n_layers), "numbers", "pairs");
	if (pairs->n_layers > 0)
		pairs->layers = stored->pairs.items + pairs->n_cells;
	else if (design != NULL && design->kind == DESIGN_WEIGHTS && pairs->n_cells > 0)
	{
		pairs->layers = meta_numbers(stored->meta, "pair_squares", pairs->n_cells, "pairs");
		pairs->n_layers = pairs->layers != NULL;
	}
}
