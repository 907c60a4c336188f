// SPDX-License-Identifier: GPL-2.0
/* Where the kernel and its modules are, and which builds they are. */
#include <elf.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "capture/tracker.h"
#include "util/cli.h"

#define NOTE_ALIGN(size) (((uint64_t)(size) + 3) & ~3ULL)

/* @path holds bare notes, whose layout is the same for 32 and 64 bits. */
static void find_build_id(const char *path, struct perf_file_mmap2 *record)
{
	FILE *notes = fopen(path, "re");
	char body[256];
	Elf32_Nhdr note;

	if (!notes)
		return;
	while (fread(&note, sizeof(note), 1, notes)) {
		uint64_t size = NOTE_ALIGN(note.n_namesz) + NOTE_ALIGN(note.n_descsz);

		if (size > sizeof(body) || fread(body, 1, size, notes) != size)
			break;
		if (note.n_type != NT_GNU_BUILD_ID || note.n_descsz > sizeof(record->build_id) ||
		    note.n_namesz != sizeof(ELF_NOTE_GNU) ||
		    memcmp(body, ELF_NOTE_GNU, note.n_namesz))
			continue;
		record->header.misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
		record->build_id_size = note.n_descsz;
		memcpy(record->build_id, body + note.n_namesz, note.n_descsz);
	}
	fclose(notes);
}

static void add_text(struct writer *writer, const char *name, const char *notes,
		     uint64_t start, uint64_t end, uint64_t pgoff)
{
	struct perf_file_mmap2 record = {
		.header = { PERF_RECORD_MMAP2, PERF_RECORD_MISC_KERNEL, sizeof(record) },
		.pid = -1,
		.start = start,
		.len = end - start,
		.pgoff = pgoff,
		.prot = PROT_READ | PROT_EXEC,
	};

	find_build_id(notes, &record);
	writer_add(writer, &record.header, name, &(struct writer_stamp){ .pid = -1 });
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
	char name[64];
	uint64_t start;
	uint64_t size;
};

static bool next_module(FILE *modules, struct module *module)
{
	return modules && fscanf(modules, "%63s %" SCNu64 " %*s %*s %*s %" SCNx64 "%*[^\n]",
				 module->name, &module->size, &module->start) == 3;
}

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
	struct module module;
	size_t nr = 0;

	*modules = NULL;
	while (next_module(list, &module)) {
		if (!module.start)
			continue;
		*modules = xreallocarray(*modules, nr + 1, sizeof(module));
		(*modules)[nr++] = module;
	}
	if (list)
		fclose(list);
	return nr;
}

bool tracker_add_kernel(struct writer *writer)
{
	uint64_t stext = find_stext(), top = stext > UINT32_MAX ? UINT64_MAX : UINT32_MAX;
	struct module *modules;
	size_t nr = read_modules(&modules);

	add_text(writer, "[kernel.kallsyms]_stext", "/sys/kernel/notes", stext,
		 stext ? end_before_modules(modules, nr, stext, top) : 0, stext);

	for (const struct module *module = modules; module < modules + nr; module++) {
		/* The size includes data, which since Linux 6.4 lies elsewhere. */
		uint64_t end = end_before_modules(modules, nr, module->start,
						  module->start + module->size);
		char name[sizeof(module->name) + 2], notes[128];

		snprintf(name, sizeof(name), "[%s]", module->name);
		snprintf(notes, sizeof(notes), "/sys/module/%s/notes/.note.gnu.build-id",
			 module->name);
		add_text(writer, name, notes, module->start, end, 0);
	}
	free(modules);
	return stext;
}
