/*
 * The options of a design, and its strata and clusters.
 */
#include "data/design/design.h"

/* A cluster's key is its stratum's name, this byte and its own name, since clusters are nested. */
#define KEY_SEPARATOR '\x1f'

const char *const design_kind_names[N_DESIGN_KINDS] = {"weights", "strata", "clusters",
													   "replicates"};

const OptionSpec design_options[] = {
	{"strata", OPTION_TEXT, "\"stratum\""},
	{"cluster", OPTION_TEXT, "\"psu\""},
	{"fpc", OPTION_TEXT, "\"clusters_in_stratum\""},
	{"single_cluster", OPTION_TEXT, "\"centre\"",
	 .choices = OPTION_CHOICES("error", "centre", "center")},
	{"replicate_weights", OPTION_NAMES, "[\"rep_*\"]"},
	{"replicate_scale", OPTION_NUMBER, "0.05", 1e-9, 1e9},
	{"replicate_method", OPTION_TEXT, "\"jackknife\"",
	 .choices = OPTION_CHOICES("jackknife", "brr", "fay", "bootstrap")},
	{NULL}};

Design *
design_create(DesignKind kind)
{
	Design *design = new_object(Design);

	design->kind = kind;
	dictionary_init(&design->stratum_names, CurrentMemoryContext);
	dictionary_init(&design->cluster_keys, CurrentMemoryContext);
	return design;
}

static bool
has(const Json *options, const char *option)
{
	return json_get(options, option) != NULL;
}

static void
check_replicates(const Json *options)
{
	bool scaled = has(options, "replicate_scale") || has(options, "replicate_method");

	options_exclusive(options, "replicate_scale", "replicate_method");
	options_exclusive(options, "replicate_weights", "strata");
	options_exclusive(options, "replicate_weights", "cluster");
	options_exclusive(options, "replicate_weights", "fpc");
	if (scaled != has(options, "replicate_weights"))
		bad_argument(
			errmsg(
				"option \"replicate_weights\" goes with \"replicate_method\" or \"replicate_scale\""),
			errhint("The survey's documentation says how its replicates were made. For example: "
					"{\"replicate_weights\": [\"rep_*\"], \"replicate_method\": \"jackknife\"}."));
}

Design *
design_of(const Json *options)
{
	Design *design;

	check_replicates(options);
	if (has(options, "replicate_weights"))
		design = design_create(DESIGN_REPLICATES);
	else if (has(options, "cluster"))
		design = design_create(DESIGN_CLUSTERS);
	else if (has(options, "strata") || has(options, "fpc"))
		design = design_create(DESIGN_STRATA);
	else if (has(options, "sampling_weight"))
		design = design_create(DESIGN_WEIGHTS);
	else
		return NULL;
	design->centres = strcmp(spec_choice(options, design_options, "single_cluster"), "error") != 0;
	return design;
}

void
design_describe(const Design *design, Json *options)
{
	if (!design_is_declared(design))
		return;
	if (design->centres)
		json_set(options, "single_cluster", json_string("centre"));
	if (design->kind != DESIGN_REPLICATES)
		json_set(options, design->kind == DESIGN_CLUSTERS ? "cluster" : "strata", json_string(""));
	else
	{
		json_set(options, "replicate_weights", json_new_array());
		json_set(options, "replicate_scale", json_number(design->scale));
	}
}

bool
design_uses(const Json *options, const char *name)
{
	return option_is(options, "strata", name) || option_is(options, "cluster", name) ||
		   option_is(options, "fpc", name) || option_is(options, "subgroup", name);
}

static void
require_room(const Design *design)
{
	memory_require(2 * (design->stratum_names.bytes + design->cluster_keys.bytes),
				   "the strata and clusters", "check options \"strata\" and \"cluster\"");
}

int
design_stratum(Design *design, Span name)
{
	int stratum = dictionary_find(&design->stratum_names, name);

	if (stratum >= 0)
		return stratum;
	require_room(design);
	reserve_array(design->stratum_names.context, Stratum, design->strata, design->stratum_capacity,
				  design->stratum_names.n + 1);
	return dictionary_add(&design->stratum_names, name);
}

/* "key" is room to work in. */
int
design_cluster(Design *design, Span stratum, Span cluster, StringInfo key)
{
	int index;

	resetStringInfo(key);
	appendBinaryStringInfo(key, stratum.data, stratum.length);
	appendStringInfoCharMacro(key, KEY_SEPARATOR);
	appendBinaryStringInfo(key, cluster.data, cluster.length);
	index = dictionary_find(&design->cluster_keys, (Span){key->data, key->len});
	if (index >= 0)
		return index;
	require_room(design);
	index = design->cluster_keys.n;
	reserve_array(design->cluster_keys.context, int, design->cluster_strata,
				  design->cluster_capacity, index + 1);
	design->cluster_strata[index] = design_stratum(design, stratum);
	design->strata[design->cluster_strata[index]].size++;
	return dictionary_add(&design->cluster_keys, (Span){key->data, key->len});
}

const char *
cluster_label(const Design *design, int cluster)
{
	return design->cluster_keys.words[cluster] +
		   strlen(design->stratum_names.words[design->cluster_strata[cluster]]) + 1;
}

void
design_set_fpc(Design *design, int stratum, double fpc)
{
	double *own = &design->strata[stratum].fpc;

	if (*own != 0 && *own != fpc)
		bad_data(errmsg("the column in option \"fpc\" is both %s and %s within one stratum",
						number_text(Min(*own, fpc)), number_text(Max(*own, fpc))),
				 errhint("It must give each row the size of its stratum's population, in clusters "
						 "if there are any, or the fraction of that which was sampled."));
	*own = fpc;
}

static int
compare_words(const void *a, const void *b, void *words)
{
	return strcmp(((const char **) words)[*(const int *) a],
				  ((const char **) words)[*(const int *) b]);
}

static int *
word_order(const Dictionary *dictionary, bool sorted)
{
	int *order = new_array(int, dictionary->n);

	for (int i = 0; i < dictionary->n; i++)
		order[i] = i;
	if (sorted)
		qsort_interruptible(order, dictionary->n, sizeof(int), compare_words, dictionary->words);
	return order;
}

static void
add_replicates(Design *design, const Design *part)
{
	if (part->n_replicates == 0)
		return;
	if (design->n_replicates > 0 &&
		(design->n_replicates != part->n_replicates || design->scale != part->scale))
		bad_argument(errmsg("cannot merge parts whose replicate weights differ"),
					 errhint("Learn every part with the same replicate weights and method."));
	design->n_replicates = part->n_replicates;
	design->scale = part->scale;
}

static LayerMap *
add_design(Design *design, const Design *part, bool sorted)
{
	LayerMap *map = new_object(LayerMap);
	const int *strata = word_order(&part->stratum_names, sorted);
	const int *clusters = word_order(&part->cluster_keys, sorted);
	StringInfoData key;

	*map = (LayerMap){design, design_layers(part), new_array(int, design_layers(part))};
	add_replicates(design, part);
	for (int layer = 0; layer < map->n; layer++)
		map->layers[layer] = layer;
	for (int i = 0; i < part->stratum_names.n; i++)
	{
		const Stratum *from = &part->strata[strata[i]];
		int to = design_stratum(design, span_of(part->stratum_names.words[strata[i]]));

		CHECK_FOR_INTERRUPTS();
		design_set_fpc(design, to, from->fpc);
		if (part->kind != DESIGN_STRATA)
			continue;
		design->strata[to].size += from->size;
		for (int squared = 0; squared < 2; squared++)
			map->layers[2 * strata[i] + squared] = 2 * to + squared;
	}
	initStringInfo(&key);
	for (int i = 0; i < part->cluster_keys.n; i++)
	{
		const char *stratum = part->stratum_names.words[part->cluster_strata[clusters[i]]];

		CHECK_FOR_INTERRUPTS();
		map->layers[clusters[i]] = design_cluster(design, span_of(stratum),
												  span_of(cluster_label(part, clusters[i])), &key);
	}
	return map;
}

LayerMap *
design_absorb(Design *design, const Design *part)
{
	if (part->kind != design->kind)
		bad_value("its sample design is not that of its learner");
	return add_design(design, part, false);
}

LayerMap *
design_sorted(const Design *design)
{
	Design *sorted = design_create(design->kind);

	sorted->centres = design->centres;
	return add_design(sorted, design, true);
}
