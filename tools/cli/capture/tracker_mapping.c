// SPDX-License-Identifier: GPL-2.0
/* The records of user and kernel mappings, with the build ids by which a reader knows them. */
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/tracker.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/elf_file.h"

#define CACHED_FILES 127

static const struct build_id matches_no_file = { .size = BUILD_ID_BYTES };

/* Most mappings are of the same few libraries. */
static struct cached_file {
	struct stat file;
	struct build_id id;
} cache[CACHED_FILES];

static struct build_id read_build_id(const char *path, const struct stat *file)
{
	struct cached_file *cached = &cache[file->st_ino % CACHED_FILES];
	struct elf_file elf;

	if (cached->file.st_dev == file->st_dev && cached->file.st_ino == file->st_ino &&
	    timespec_ns(cached->file.st_ctim) == timespec_ns(file->st_ctim))
		return cached->id;

	elf = elf_file_open(path);
	if (elf.fd < 0)
		return (struct build_id){ };
	*cached = (struct cached_file){ *file, elf.build_id };
	close(elf.fd);
	return cached->id;
}

/* On a board with no clock, every file is from the future; that is not a change. */
static bool changed_since(const struct stat *file, uint64_t time_ns)
{
	struct timespec now;
	int64_t age_ns;

	clock_gettime(CLOCK_REALTIME, &now);
	age_ns = timespec_ns(now) - timespec_ns(file->st_ctim);
	return time_ns && age_ns >= 0 && (uint64_t)age_ns < monotonic_ns() - time_ns;
}

/* The path is from the process's root, which in a container is not ours. */
static struct build_id file_build_id(const struct mapping_record *mapping)
{
	char rooted[sizeof("/proc/4294967295/root") + PATH_MAX];
	const char *path = mapping->path;
	struct stat file;

	if (stat(path, &file) || file.st_ino != mapping->inode) {
		snprintf(rooted, sizeof(rooted), "/proc/%d/root%s", mapping->stamp.pid, path);
		if (!stat(rooted, &file))
			path = rooted;
		else if (stat(path, &file))
			return (struct build_id){ };
	}
	if (!S_ISREG(file.st_mode))
		return (struct build_id){ };
	if (changed_since(&file, mapping->stamp.time_ns))
		return matches_no_file;
	/* Stacked file systems renumber inodes, so only a guess at the path needs the proof. */
	if (file.st_ino != mapping->inode && path != rooted)
		return (struct build_id){ };
	return read_build_id(path, &file);
}

/* Every process of our word size has the same vDSO as we do. */
static struct build_id vdso_build_id(const struct mapping_record *mapping)
{
	static struct elf_file ours;
	static bool tried;

	if (sizeof(void *) == 8 ? mapping->start <= UINT32_MAX : mapping->start > UINT32_MAX)
		return (struct build_id){ };
	if (!tried) {
		tried = true;
		ours = elf_file_open_vdso();
		close(ours.fd);
	}
	return ours.build_id;
}

void tracker_add_mapping(struct sink *sink, struct mapping_record mapping)
{
	if (mapping.inode)
		mapping.build_id = file_build_id(&mapping);
	else if (!strcmp(mapping.path, "[vdso]"))
		mapping.build_id = vdso_build_id(&mapping);
	sink->put(sink, &(struct record){ RECORD_MAPPING, .mapping = mapping });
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

/* The kernel's code, or a module's. */
struct text {
	char name[64];	/* a module's is "[name]" */
	uint64_t start;
	uint64_t size;	/* at most */
};

/* Append to the @nr @texts, and return their new number. */
static size_t read_modules(struct text **texts, size_t nr)
{
	FILE *list = fopen("/proc/modules", "re");
	struct text module = { .name = "[" };

	if (!list)
		return nr;
	while (fscanf(list, "%61s %" SCNu64 " %*s %*s %*s %" SCNx64 "%*[^\n]",
		      module.name + 1, &module.size, &module.start) == 3) {
		if (!module.start)
			continue;
		strcat(module.name, "]");
		array_append(*texts, nr, module);
	}
	fclose(list);
	return nr;
}

bool tracker_add_kernel(struct sink *sink)
{
	uint64_t stext = find_stext(), top = stext > UINT32_MAX ? UINT64_MAX : UINT32_MAX;
	struct text kernel = { PERF_FILE_KERNEL "_stext", stext, stext ? top - stext : 0 };
	struct text *texts = NULL;
	size_t nr = 0;

	array_append(texts, nr, kernel);
	nr = read_modules(&texts, nr);
	for (struct text *text = texts; text < texts + nr; text++) {
		/* A module's size includes data, which since Linux 6.4 lies elsewhere. */
		for (const struct text *module = texts + 1; module < texts + nr; module++)
			if (module->start > text->start && module->start - text->start < text->size)
				text->size = module->start - text->start;

		sink->put(sink, &(struct record){ RECORD_MAPPING, .mapping = {
			.stamp.pid = -1,
			.in_kernel = true,
			.start = text->start,
			.len = text->size,
			.pgoff = text == texts ? stext : 0,
			.prot = PROT_READ | PROT_EXEC,
			.path = text->name,
			.build_id = build_id_of_kernel(text == texts ? NULL : text->name),
		} });
	}
	free(texts);
	return stext;
}
