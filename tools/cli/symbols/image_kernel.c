// SPDX-License-Identifier: GPL-2.0
/*
 * Names in the kernel and its modules, from kallsyms. The list may be from
 * another boot, so the kernel's symbols are moved until the anchor is where it
 * was recorded, and a module's are taken relative to its first page.
 */
#include <ctype.h>
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "symbols/image.h"
#include "util/alloc.h"
#include "util/search.h"
#include "util/text.h"

#define SMALLEST_PAGE		4096
/* kallsyms has no sizes. A function ends at the next symbol, or after this much. */
#define MAX_FUNCTION_BYTES	(128 * 1024)

#define NO_NAMES "showing kernel addresses instead of names"

struct kernel_symbol {
	uint64_t address;	/* first, for compare_keys() */
	const char *name;
	const char *module;	/* as "[name]", or empty */
	bool is_code;
};

bool image_is_running(const struct image *image)
{
	const char *module = image->kind == IMAGE_MODULE ? image->name : NULL;

	return build_id_matches(image->build_id, build_id_of_kernel(module));
}

static void parse_line(struct images *images, const char *line)
{
	char type, name[512], module[64] = "";
	struct kernel_symbol symbol;

	if (sscanf(line, "%" SCNx64 " %c %511s %63s", &symbol.address, &type, name, module) < 3 ||
	    !symbol.address || name[0] == '$' || tolower(type) == 'a')
		return;
	symbol.name = table_intern(&images->strings, name);
	symbol.module = table_intern(&images->strings, module);
	symbol.is_code = strchr("tTwW", type) && strcmp(name, "_etext") &&
			 strcmp(name, "_einittext");
	array_append(images->kernel_symbols, images->nr_kernel_symbols, symbol);
}

static void read_list(struct images *images, const char *path)
{
	char line[1024];
	FILE *file;

	images->kallsyms_read = true;
	if (!images->kallsyms && images->kernel->build_id.size &&
	    !image_is_running(images->kernel)) {
		warnx("the recording is of another kernel; " NO_NAMES " (see --kallsyms)");
		return;
	}
	file = fopen(path, "re");
	if (!file) {
		warn(NO_NAMES ": %s", text_safe(path));
		return;
	}
	while (fgets(line, sizeof(line), file))
		parse_line(images, line);
	fclose(file);

	if (images->nr_kernel_symbols)
		qsort(images->kernel_symbols, images->nr_kernel_symbols,
		      sizeof(*images->kernel_symbols), compare_keys);
	else
		warnx("%s has no addresses (only root may see them); " NO_NAMES, text_safe(path));
}

/* How far to move the kernel's symbols. Returns false if they cannot be trusted. */
static bool find_kernel_shift(const struct images *images, uint64_t *shift)
{
	/* Without a build id, only an anchor that has not moved shows it to be this kernel. */
	bool identified = images->kallsyms || images->kernel->build_id.size;

	*shift = 0;
	if (!images->anchor_address)
		return images->kallsyms;
	for (size_t i = 0; i < images->nr_kernel_symbols; i++) {
		const struct kernel_symbol *symbol = &images->kernel_symbols[i];

		if (symbol->name == images->anchor && !*symbol->module) {
			*shift = images->anchor_address - symbol->address;
			return identified ? *shift % SMALLEST_PAGE == 0 : !*shift;
		}
	}
	return false;
}

static bool find_module_shift(const struct image *image, uint64_t *shift)
{
	const struct images *images = image->images;

	if (!find_kernel_shift(images, shift) ||
	    (!images->kallsyms && image->build_id.size && !image_is_running(image)))
		return false;
	for (size_t i = 0; i < images->nr_kernel_symbols; i++) {
		const struct kernel_symbol *symbol = &images->kernel_symbols[i];

		if (symbol->module == image->path && symbol->is_code) {
			*shift = -(symbol->address - symbol->address % SMALLEST_PAGE);
			return true;
		}
	}
	return false;
}

static void add_symbols(struct image *image, const char *module, uint64_t shift)
{
	uint64_t above = UINT64_MAX, current = UINT64_MAX;

	for (size_t i = image->images->nr_kernel_symbols; i--;) {
		const struct kernel_symbol *symbol = &image->images->kernel_symbols[i];
		struct symbol function = { symbol->address + shift, .raw_name = symbol->name };

		if (symbol->address != current)
			above = current;
		current = symbol->address;
		if (!symbol->is_code || strcmp(symbol->module, module))
			continue;
		function.end = function.start + MIN(above - current, MAX_FUNCTION_BYTES);
		array_append(image->symbols, image->nr_symbols, function);
	}
}

void image_read_kallsyms(struct image *image)
{
	bool is_module = image->kind == IMAGE_MODULE;
	struct images *images = image->images;
	const char *path = images->kallsyms ?: "/proc/kallsyms";
	uint64_t shift;

	if (!images->kallsyms_read)
		read_list(images, path);
	if (!images->nr_kernel_symbols)
		return;
	if (is_module ? find_module_shift(image, &shift) : find_kernel_shift(images, &shift))
		add_symbols(image, is_module ? image->path : "", shift);
	else
		warnx("%s does not match the recorded %s; " NO_NAMES " (see --kallsyms)",
		      text_safe(path), is_module ? text_safe(image->name) : "kernel");
}
