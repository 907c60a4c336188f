// SPDX-License-Identifier: GPL-2.0
/* Where the kernel and its modules are, and which builds they are. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "capture/tracker.h"
#include "util/alloc.h"

static void add_text(struct sink *sink, const char *name, const char *module,
		     uint64_t start, uint64_t end, uint64_t pgoff)
{
	sink->put(sink, &(struct record){ RECORD_MAPPING, .mapping = {
		.stamp.pid = -1,
		.in_kernel = true,
		.start = start,
		.len = end - start,
		.pgoff = pgoff,
		.prot = PROT_READ | PROT_EXEC,
		.path = name,
		.build_id = build_id_of_kernel(module),
	} });
}

/* It is among the first symbols. The rest would cost more than most recordings. */
static uint64_t find_stext(void)
{
	FILE *symbols = fopen("/proc/kallsyms", "re");
	uint64_t address = 0;
	char line[256];

	if (!symbols)
		return 0;
	while (fgets(line, sizeof(line), symbols)) {
		if (strstr(line, " _stext\n")) {
			address = strtoull(line, NULL, 16);
			break;
		}
	}
	fclose(symbols);
	return address;
}

struct module {
	char name[64];	/* as "[name]" */
	uint64_t start;
	uint64_t size;
};

/* Where what starts at @start must end: at the next module, or else at @end. */
static uint64_t end_before_modules(const struct module *modules, size_t nr, uint64_t start,
				   uint64_t end)
{
	for (size_t i = 0; i < nr; i++)
		if (modules[i].start > start && modules[i].start < end)
			end = modules[i].start;
	return end;
}

static size_t read_modules(struct module **modules)
{
	FILE *list = fopen("/proc/modules", "re");
	struct module module = { .name = "[" };
	size_t nr = 0;

	*modules = NULL;
	while (list && fscanf(list, "%61s %" SCNu64 " %*s %*s %*s %" SCNx64 "%*[^\n]",
			      module.name + 1, &module.size, &module.start) == 3) {
		if (!module.start)
			continue;
		strcat(module.name, "]");
		*modules = xreallocarray(*modules, nr + 1, sizeof(module));
		(*modules)[nr++] = module;
	}
	if (list)
		fclose(list);
	return nr;
}

bool tracker_add_kernel(struct sink *sink)
{
	uint64_t stext = find_stext(), top = stext > UINT32_MAX ? UINT64_MAX : UINT32_MAX;
	struct module *modules;
	size_t nr = read_modules(&modules);

	add_text(sink, PERF_FILE_KERNEL "_stext", NULL, stext,
		 stext ? end_before_modules(modules, nr, stext, top) : 0, stext);

	for (const struct module *module = modules; module < modules + nr; module++) {
		/* The size includes data, which since Linux 6.4 lies elsewhere. */
		uint64_t end = end_before_modules(modules, nr, module->start,
						  module->start + module->size);

		add_text(sink, module->name, module->name, module->start, end, 0);
	}
	free(modules);
	return stext;
}
