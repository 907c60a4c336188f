// SPDX-License-Identifier: GPL-2.0
/* A mapping's record, with the build id by which a reader knows its file again. */
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "capture/tracker.h"
#include "util/cli.h"

#define CACHED_FILES 127

struct build_id {
	uint8_t size;
	uint8_t bytes[PERF_FILE_BUILD_ID_BYTES];
};

static const struct build_id matches_no_file = { .size = PERF_FILE_BUILD_ID_BYTES };

/* Most mappings are of the same few libraries. */
static struct cached_file {
	dev_t device;
	ino_t inode;
	int64_t changed_ns;
	struct build_id id;
} cache[CACHED_FILES];

static int64_t to_ns(struct timespec time)
{
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

/* Ends @elf. A longer id than perf has room for is cut, as perf cuts it. */
static struct build_id take_build_id(Elf *elf)
{
	struct build_id id = { };
	const void *bytes;
	ssize_t size = elf ? dwelf_elf_gnu_build_id(elf, &bytes) : 0;

	if (size > 0) {
		id.size = size < PERF_FILE_BUILD_ID_BYTES ? size : PERF_FILE_BUILD_ID_BYTES;
		memcpy(id.bytes, bytes, id.size);
	}
	elf_end(elf);
	return id;
}

static struct build_id read_build_id(const char *path, const struct stat *file)
{
	struct cached_file *cached = &cache[file->st_ino % CACHED_FILES];
	int fd;

	if (cached->device == file->st_dev && cached->inode == file->st_ino &&
	    cached->changed_ns == to_ns(file->st_ctim))
		return cached->id;

	fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return (struct build_id){ };
	*cached = (struct cached_file){
		.device = file->st_dev,
		.inode = file->st_ino,
		.changed_ns = to_ns(file->st_ctim),
		.id = take_build_id(elf_begin(fd, ELF_C_READ, NULL)),
	};
	close(fd);
	return cached->id;
}

/* On a board with no clock, every file is from the future; that is not a change. */
static bool changed_since(const struct stat *file, uint64_t time_ns)
{
	struct timespec now;
	int64_t age_ns;

	clock_gettime(CLOCK_REALTIME, &now);
	age_ns = to_ns(now) - to_ns(file->st_ctim);
	return time_ns && age_ns >= 0 && (uint64_t)age_ns < monotonic_ns() - time_ns;
}

/* The path is from the process's root, which in a container is not ours. */
static struct build_id file_build_id(const char *path, uint64_t inode,
				     const struct writer_stamp *stamp)
{
	char rooted[sizeof("/proc/4294967295/root") + PATH_MAX];
	struct stat file;

	if (stat(path, &file) || file.st_ino != inode) {
		snprintf(rooted, sizeof(rooted), "/proc/%u/root%s", stamp->pid, path);
		if (!stat(rooted, &file))
			path = rooted;
		else if (stat(path, &file))
			return (struct build_id){ };
	}
	if (!S_ISREG(file.st_mode))
		return (struct build_id){ };
	if (changed_since(&file, stamp->time_ns))
		return matches_no_file;
	/* Stacked file systems renumber inodes, so only a guess at the path needs the proof. */
	if (file.st_ino != inode && path != rooted)
		return (struct build_id){ };
	return read_build_id(path, &file);
}

/* Every process of our word size has the same vDSO as we do. */
static struct build_id vdso_build_id(const struct tracker_mapping *mapping)
{
	uint64_t ours = getauxval(AT_SYSINFO_EHDR);

	if (!ours || !(ours >> 32) != !(mapping->start >> 32))
		return (struct build_id){ };
	return take_build_id(elf_memory((char *)(uintptr_t)ours, mapping->len));
}

void tracker_add_mapping(struct writer *writer, const struct tracker_mapping *mapping,
			 const char *path, const struct writer_stamp *stamp)
{
	struct perf_file_mmap2 record = {
		.header = { PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER, sizeof(record) },
		.pid = stamp->pid,
		.tid = stamp->tid,
		.start = mapping->start,
		.len = mapping->len,
		.pgoff = mapping->pgoff,
		.prot = mapping->prot,
		.flags = mapping->flags,
	};
	struct build_id id = { };

	elf_version(EV_CURRENT);
	if (mapping->inode)
		id = file_build_id(path, mapping->inode, stamp);
	else if (!strcmp(path, "[vdso]"))
		id = vdso_build_id(mapping);
	if (id.size) {
		record.header.misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
		record.build_id_size = id.size;
		memcpy(record.build_id, id.bytes, id.size);
	}
	writer_add(writer, &record.header, path, stamp);
}
