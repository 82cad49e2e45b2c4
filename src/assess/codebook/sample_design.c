/*
 * Finding the strata, the clusters and the replicate weights. A wrong design gives wrong intervals,
 * so a column that is in doubt is only left out.
 */
#include "assess/codebook/codebook.h"

#include "assess/codebook/phrases.h"

#define FEWEST_CLUSTERS 10	 /* fewer, without strata, may be numbered within unknown ones */
#define MOST_SEGMENTS 20	 /* a column named "cluster" may hold the segments of an analysis */
#define FEWEST_REPLICATES 8	 /* under a name such as "rep_1" */
#define MOST_WAVES 27		 /* a panel numbers its weights too */
#define NEARLY_THE_SAME 1.25 /* as a ratio */

typedef struct Candidates
{
	int n;
	Entry **entries;
} Candidates;

static bool
is_labelled(const Entry *entry, const char *phrases)
{
	const char *label = entry->tally->label;

	return label != NULL && strchr(label, '?') == NULL && strlen(label) < 60 &&
		   has_phrase(plain_words(label), phrases);
}

static bool
names_strata(const Entry *entry)
{
	return entry_is_named(entry, "stratum|strata|stratumid|strataid|samplestratum|samplingstratum|"
								 "sdmvstra|vstrat|vstratum|varstr|varstrat|ststr|pstrat|") ||
		   is_labelled(entry, "pseudo stratum|sample stratum|sampling stratum|variance stratum|"
							  "sample strata|sampling strata|");
}

static bool
names_clusters(const Entry *entry)
{
	return entry_is_named(entry, "psu|psuid|sdmvpsu|vpsu|varpsu|ppsu|") ||
		   is_labelled(entry, "pseudo psu|primary sampling unit|") ||
		   (entry->distinct > MOST_SEGMENTS && entry_is_named(entry, "cluster|clusterid|"));
}

static Candidates
candidates_by(Codebook *codebook, bool (*is_named)(const Entry *))
{
	Candidates found = {0, new_array(Entry *, codebook->n)};

	for (Entry *entry = codebook->entries; entry < codebook->entries + codebook->n; entry++)
		if (!entry->is_settled && entry->n_answers > 0 && entry->distinct >= 2 &&
			(tally_is_number(entry->tally) || tally_is_text(entry->tally)) && is_named(entry))
			found.entries[found.n++] = entry;
	return found;
}

/* Why the role cannot be given to a column, or NULL. */
static const char *
doubt_about(Candidates found, int64 rows)
{
	if (found.n > 1)
		return "several columns have such a name";
	if (found.n == 1 && found.entries[0]->tally->answered < rows)
		return psprintf("some rows lack \"%s\"", found.entries[0]->tally->name);
	return NULL;
}

static void
leave_out(Candidates found, const char *what, const char *doubt)
{
	for (int i = 0; i < found.n; i++)
		entry_exclude(found.entries[i], "design",
					  psprintf("It seems to hold %s, but %s.", what, doubt));
}

static void
offer(Entry *entry, const Json *options, const char *advice)
{
	entry_add(entry, "design", REMEDY_DESIGN, advice)->labels = options;
	entry->is_settled = !entry->is_target;
}

static Json *
option_of(const char *option, const char *value)
{
	Json *options = json_new_object();

	json_add(options, option, json_string(value));
	return options;
}

/* The length of a name without the number that ends it; 0 if it has none. */
static size_t
stem_length(const char *name)
{
	size_t length = strlen(name);

	while (length > 0 && isdigit((unsigned char) name[length - 1]))
		length--;
	return name[length] != '\0' ? length : 0;
}

static bool
is_near(double a, double b)
{
	return a < b * NEARLY_THE_SAME && b < a * NEARLY_THE_SAME;
}

/* The longest series of numbered columns that each add up to about what the weight does. */
static Candidates
find_series(Codebook *codebook, const Entry *weight)
{
	Candidates best = {0, new_array(Entry *, codebook->n)};
	Candidates series = {0, new_array(Entry *, codebook->n)};

	for (Entry *first = codebook->entries; first < codebook->entries + codebook->n; first++)
	{
		size_t stem = stem_length(first->tally->name);
		bool says_so = strstr(first->hints, "rep") != NULL ||
					   has_phrase(first->hints, "brr|jk|jackknife|boot|bootstrap|bsw|fay|");

		CHECK_FOR_INTERRUPTS();
		if (stem == 0 || !(says_so || named_weight(first->hints) > 0))
			continue;
		series.n = 0;
		for (Entry *entry = first; entry < codebook->entries + codebook->n; entry++)
			if (entry != weight && !entry->is_target && tally_is_number(entry->tally) &&
				stem_length(entry->tally->name) == stem &&
				strncmp(entry->tally->name, first->tally->name, stem) == 0 &&
				is_near(entry->tally->moments[1], weight->tally->moments[1]))
				series.entries[series.n++] = entry;
		if (series.n > best.n && series.n >= (says_so ? FEWEST_REPLICATES : MOST_WAVES + 1))
		{
			best.n = series.n;
			memcpy(best.entries, series.entries, series.n * sizeof(Entry *));
		}
	}
	return best;
}

static double
mean_square(const Tally *tally)
{
	return pow(tally->moments[1], 2) + tally->moments[2] / tally->moments[0];
}

/*
 * Under any method, the squares of a row's relative changes of weight add up, over the replicates,
 * to about 1 over the method's scale. With f the ratio of a replicate to the weight, (f - 1)^2 is
 * (f^2 - 1) - 2 (f - 1), and the columns' moments give the means of both terms.
 */
static const char *
replicate_method(Candidates replicates, const Tally *weight)
{
	double changes = 0;

	for (int r = 0; r < replicates.n; r++)
	{
		const Tally *tally = replicates.entries[r]->tally;

		changes += mean_square(tally) / mean_square(weight) - 1 -
				   2 * (tally->moments[1] / weight->moments[1] - 1);
	}
	if (is_near(changes, 1))
		return "jackknife";
	if (is_near(changes, replicates.n / 4.0))
		return "fay";
	if (!is_near(changes, replicates.n))
		return NULL;
	return strstr(replicates.entries[0]->hints, "boot") != NULL ? "bootstrap" : "brr";
}

/* Returns whether they are offered. */
static bool
find_replicates(Codebook *codebook, const Entry *weight, bool has_clusters)
{
	Candidates replicates = find_series(codebook, weight);
	const char *method = replicate_method(replicates, weight->tally);
	const char *doubt = NULL;

	if (method == NULL)
		doubt = "its spread fits no \"replicate_method\": look up the survey's \"replicate_scale\"";
	for (int r = 0; r < replicates.n; r++)
	{
		Entry *entry = replicates.entries[r];

		if (weight_obstacle(entry, codebook->census->rows) != NULL || entry->low < 0)
			doubt = psprintf("\"%s\" has gaps or negative values", entry->tally->name);

		/* It may have been taken for another weight. */
		entry->findings = NIL;
	}
	if (has_clusters)
		doubt = "the clusters are used instead";
	if (doubt != NULL)
	{
		leave_out(replicates, "a replicate weight", doubt);
		return false;
	}
	for (int r = 0; r < replicates.n; r++)
	{
		Json *options = option_of("replicate_method", method);

		json_add(options, "replicate_weights",
				 json_strings(&replicates.entries[r]->tally->name, 1));
		offer(
			replicates.entries[r], options,
			psprintf("One of %d replicate weights. Their spread suggests the method \"%s\"; check "
					 "that in the survey's documentation.",
					 replicates.n, method));
	}
	return true;
}

static const Entry *
chosen_weight(const Codebook *codebook)
{
	for (const Entry *entry = codebook->entries; entry < codebook->entries + codebook->n; entry++)
		for (int i = 0; i < list_length(entry->findings); i++)
			if (((const Finding *) list_nth(entry->findings, i))->remedy == REMEDY_WEIGHT)
				return entry;
	return NULL;
}

void
find_design(Codebook *codebook)
{
	const Entry *weight = chosen_weight(codebook);
	Candidates strata = candidates_by(codebook, names_strata);
	Candidates clusters = candidates_by(codebook, names_clusters);
	const char *doubt = doubt_about(strata, codebook->census->rows);

	/* Outside surveys a stratum may be a layer of rock, and a PSU a power supply. */
	if (weight == NULL && (strata.n == 0 || clusters.n == 0))
		return;
	if (doubt == NULL)
		doubt = doubt_about(clusters, codebook->census->rows);
	if (doubt == NULL && strata.n == 0 && clusters.n == 1 &&
		clusters.entries[0]->distinct < FEWEST_CLUSTERS)
		doubt = "so few may be numbered within strata, and no column names those";
	if (weight != NULL && find_replicates(codebook, weight, doubt == NULL && clusters.n == 1))
		doubt = "the replicate weights are used instead";
	if (doubt != NULL)
	{
		leave_out(strata, "the sample's strata", doubt);
		leave_out(clusters, "the sample's clusters", doubt);
		return;
	}
	if (strata.n == 1)
	{
		Json *options = option_of("strata", strata.entries[0]->tally->name);

		json_add(options, "single_cluster", json_string("centre"));
		offer(strata.entries[0], options,
			  "The sample's strata. Intervals allow for them, and centre any that has only one "
			  "cluster.");
	}
	if (clusters.n == 1)
		offer(clusters.entries[0], option_of("cluster", clusters.entries[0]->tally->name),
			  "The sample's clusters. Intervals and cross-validation allow for them.");
}
