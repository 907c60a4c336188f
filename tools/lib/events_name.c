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

bool minipmu_is_own_event(const struct minipmu_table_event *event)
{
	for (const struct minipmu_table_event *own = minipmu_own_events; own->name; own++)
		if (own == event)
			return true;
	return false;
}

const struct minipmu_table_event *minipmu_next_event(const struct minipmu_table_event *event)
{
	if (!event)
		return minipmu_arm_events;
	if (event[1].name)
		return event + 1;
	return minipmu_is_own_event(event) ? NULL : minipmu_own_events;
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

struct search {
	char typed[MINIPMU_NAME_BYTES];
	const char *found[MINIPMU_MAX_NEAREST];
	unsigned int nr_found;
	unsigned int best;
};

/* Offer every name, perf's first, until @visit returns true. Returns that name's meaning. */
static const char *visit_names(struct search *search,
			       bool (*visit)(struct search *, const char *, const char *))
{
	const struct minipmu_generic_event *generic;
	const struct minipmu_table_event *event = NULL;
	char folded[MINIPMU_NAME_BYTES];

	for (generic = minipmu_generic_events; generic->name; generic++) {
		fold_name(generic->name, folded);
		if (visit(search, generic->name, folded))
			return generic->name;
	}
	while ((event = minipmu_next_event(event))) {
		fold_name(event->name, folded);
		if (visit(search, event->name, folded))
			return event->name;
	}
	for (const struct minipmu_alias *alias = minipmu_aliases; alias->name; alias++) {
		fold_name(alias->name, folded);
		if (visit(search, alias->canonical, folded))
			return alias->canonical;
	}
	return NULL;
}

static bool is_same(struct search *search, const char *name, const char *folded)
{
	(void)name;
	return !strcmp(search->typed, folded);
}

const char *minipmu_canonical_name(const char *name)
{
	struct search search;

	fold_name(name, search.typed);
	return visit_names(&search, is_same);
}

/* A fragment of a name ranks behind a slip of one key, and ahead of two. */
static bool keep_if_nearest(struct search *search, const char *name, const char *folded)
{
	unsigned int score = 2 * distance(search->typed, folded);

	if (score > 3 && strlen(search->typed) > 2 && strstr(folded, search->typed))
		score = 3;
	if (score < search->best) {
		search->best = score;
		search->nr_found = 0;
	}
	if (score > search->best || search->nr_found == MINIPMU_MAX_NEAREST)
		return false;
	for (unsigned int i = 0; i < search->nr_found; i++)
		if (!strcmp(search->found[i], name))
			return false;
	search->found[search->nr_found++] = name;
	return false;
}

unsigned int minipmu_nearest_names(const char *name, const char *nearest[MINIPMU_MAX_NEAREST])
{
	/* With more than half of it wrong, a guess would not help. */
	struct search search = { .best = strlen(name) };

	fold_name(name, search.typed);
	visit_names(&search, keep_if_nearest);
	memcpy(nearest, search.found, sizeof(search.found));
	return search.nr_found;
}
