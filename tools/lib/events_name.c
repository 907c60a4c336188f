// SPDX-License-Identifier: MIT
/* Finding a core or an event in the tables, however its name is spelt. */
#include <fnmatch.h>
#include <string.h>

#include "events_table.h"

/* The implementer and the part number. */
#define MIDR_MODEL_MASK 0xff00fff0

static const struct minipmu_model *find_model(uint32_t midr)
{
	for (const struct minipmu_model *model = minipmu_models; model->name; model++)
		if (!((model->core.midr ^ midr) & MIDR_MODEL_MASK))
			return model;
	return NULL;
}

const char *minipmu_core_name(uint32_t midr)
{
	const struct minipmu_model *model = find_model(midr);

	return model ? model->name : "unknown core";
}

const struct minipmu_model *minipmu_model_of(const struct minipmu_core *core)
{
	const struct minipmu_model *model = find_model(core->midr);

	if (model)
		return model;
	model = minipmu_models;
	while (model->set != (core->pmu_version < 3 ? OTHER_V7 : OTHER_V8))
		model++;
	return model;
}

const struct minipmu_generic_event *minipmu_find_generic(const char *canonical)
{
	const struct minipmu_generic_event *generic;

	for (generic = minipmu_generic_events; generic->name; generic++)
		if (!strcmp(generic->name, canonical))
			return generic;
	return NULL;
}

/* One spelling for all that mean the same: lower case, '_' for '-', _rd and _wr at the end. */
static void fold_name(const char *name, char folded[MINIPMU_NAME_BYTES])
{
	size_t length;
	char *suffix;

	/* Not tolower(), which follows the caller's locale. */
	for (length = 0; name[length] && length < MINIPMU_NAME_BYTES - 1; length++) {
		char c = name[length];

		folded[length] = c == '-' ? '_' : c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
	}
	folded[length] = '\0';

	suffix = strrchr(folded, '_');
	if (suffix && !strcmp(suffix, "_ld"))
		memcpy(suffix, "_rd", 3);
	else if (suffix && !strcmp(suffix, "_st"))
		memcpy(suffix, "_wr", 3);
}

bool minipmu_event_matches(const char *name, const char *pattern)
{
	char whole[MINIPMU_NAME_BYTES], part[MINIPMU_NAME_BYTES];

	fold_name(name, whole);
	fold_name(pattern, part);
	return strcasestr(name, pattern) || strstr(whole, part) || !fnmatch(part, whole, 0) ||
	       !fnmatch(pattern, name, FNM_CASEFOLD);
}

/* Edits that turn @a into @b; swapping two neighbours is one. */
static unsigned int distance(const char *a, const char *b)
{
	unsigned char edits[MINIPMU_NAME_BYTES][MINIPMU_NAME_BYTES];
	size_t rows = strlen(a), columns = strlen(b);

	for (size_t i = 0; i <= rows; i++) {
		for (size_t j = 0; j <= columns; j++) {
			int best = i + j;

			if (i && j)
				best = edits[i - 1][j - 1] + (a[i - 1] != b[j - 1]);
			if (i && edits[i - 1][j] < best)
				best = edits[i - 1][j] + 1;
			if (j && edits[i][j - 1] < best)
				best = edits[i][j - 1] + 1;
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1] &&
			    edits[i - 2][j - 2] < best)
				best = edits[i - 2][j - 2] + 1;
			edits[i][j] = best;
		}
	}
	return edits[rows][columns];
}

const char *minipmu_next_name(struct minipmu_name_walk *walk)
{
	const char *canonical;

	if (walk->generic->name) {
		canonical = walk->generic++->name;
		fold_name(canonical, walk->folded);
	} else if (walk->event->name) {
		canonical = walk->event++->name;
		fold_name(canonical, walk->folded);
	} else {
		canonical = walk->alias->canonical;
		if (canonical)
			fold_name(walk->alias++->name, walk->folded);
	}
	return canonical;
}

const char *minipmu_canonical_name(const char *name)
{
	struct minipmu_name_walk walk = MINIPMU_ALL_NAMES;
	char typed[MINIPMU_NAME_BYTES];
	const char *canonical;

	fold_name(name, typed);
	do
		canonical = minipmu_next_name(&walk);
	while (canonical && strcmp(typed, walk.folded));
	return canonical;
}

/* A fragment of a name ranks behind a slip of one key, and ahead of two. */
static unsigned int remoteness(const char *typed, const char *folded)
{
	unsigned int score = 2 * distance(typed, folded);

	return score > 3 && strlen(typed) > 2 && strstr(folded, typed) ? 3 : score;
}

unsigned int minipmu_nearest_names(const char *name, const char *nearest[MINIPMU_MAX_NEAREST])
{
	struct minipmu_name_walk walk = MINIPMU_ALL_NAMES;
	/* With more than half of it wrong, a guess would not help. */
	unsigned int best = strlen(name), nr = 0;
	char typed[MINIPMU_NAME_BYTES];
	const char *canonical;

	fold_name(name, typed);
	while ((canonical = minipmu_next_name(&walk))) {
		unsigned int score = remoteness(typed, walk.folded), i = 0;

		if (score < best) {
			best = score;
			nr = 0;
		}
		while (i < nr && strcmp(nearest[i], canonical))
			i++;
		if (score == best && i == nr && nr < MINIPMU_MAX_NEAREST)
			nearest[nr++] = canonical;
	}
	return nr;
}
