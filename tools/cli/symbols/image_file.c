// SPDX-License-Identifier: GPL-2.0
/* Finding the very file that was recorded, and its debug file, on this machine alone. */
#include <elfutils/libdwelf.h>
#include <err.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>
#include <zlib.h>

#include "symbols/image.h"
#include "util/alloc.h"
#include "util/elf_file.h"
#include "util/text.h"

#define DEBUG_FOLDER "/usr/lib/debug"

static struct elf_file __attribute__((__format__(__printf__, 2, 3)))
open_in_root(const struct image *image, const char *format, ...)
{
	char name[PATH_MAX], path[PATH_MAX];
	va_list args;

	va_start(args, format);
	vsnprintf(name, sizeof(name), format, args);
	va_end(args);

	errno = ENAMETOOLONG;
	if (snprintf(path, sizeof(path), "%s%s", image->images->symfs ?: "", name) >= PATH_MAX)
		return (struct elf_file){ .fd = -1 };
	return elf_file_open(path);
}

/* The checksum of a debug link. */
static uint32_t checksum(int fd)
{
	uint8_t bytes[BUFSIZ];
	uint32_t crc = 0;
	ssize_t size;

	for (off_t at = 0; (size = pread(fd, bytes, sizeof(bytes), at)) > 0; at += size)
		crc = crc32(crc, bytes, size);
	return crc;
}

/* Returns its descriptor if @file is the image's debug file; otherwise closes it. */
static int check_debug_file(const struct image *image, struct elf_file file, uint32_t crc)
{
	struct build_id id = build_id_of_elf(image->elf);

	if (file.fd < 0 ||
	    (id.size ? build_id_matches(id, file.build_id) : checksum(file.fd) == crc))
		return file.fd;
	warnx("%s: ignoring a debug file from another build", text_safe(image->path));
	close(file.fd);
	return -1;
}

/* Its name has the whole id, however long that is. */
static struct elf_file open_debug_file_by_id(const struct image *image)
{
	char hex[2 * 64 + 1];
	const void *bytes;
	ssize_t size = dwelf_elf_gnu_build_id(image->elf, &bytes);

	if (size < 2 || (size_t)size > sizeof(hex) / 2)
		return (struct elf_file){ .fd = -1 };
	for (ssize_t i = 0; i < size; i++)
		sprintf(hex + 2 * i, "%02x", ((const uint8_t *)bytes)[i]);
	return open_in_root(image, DEBUG_FOLDER "/.build-id/%.2s/%s.debug", hex, hex + 2);
}

static int open_debug_file_by_link(const struct image *image, const char *link, uint32_t crc)
{
	static const char *const around_folder[][2] = {
		{ DEBUG_FOLDER, "" }, { "", ".debug/" }, { "", "" },
	};
	/* The last place would hold the file itself if the link has its name. */
	size_t nr_places = ARRAY_SIZE(around_folder) - !strcmp(link, image->name);
	int folder = image->name - image->path, fd = -1;

	for (size_t i = 0; i < nr_places && fd < 0; i++) {
		struct elf_file file = open_in_root(image, "%s%.*s%s%s", around_folder[i][0],
						    folder, image->path, around_folder[i][1], link);

		fd = check_debug_file(image, file, crc);
	}
	if (fd < 0 && image->images->symfs && strcmp(link, image->name))
		fd = check_debug_file(image, open_in_root(image, "/%s", link), crc);
	return fd;
}

/* In place of libdwfl's own search, which knows no --symfs and asks debuginfod servers. */
static int find_debug_file(Dwfl_Module *module, void **user_data, const char *module_name,
			   Dwarf_Addr base, const char *path, const char *link, GElf_Word crc,
			   char **found_path)
{
	const struct image *image = *user_data;
	Dwarf_Addr debug_bias;
	int fd;

	/* Once there is DWARF, the question is about dwz's shared file: leave that to libdw. */
	dwfl_module_info(module, NULL, NULL, NULL, &debug_bias, NULL, NULL, NULL);
	if (debug_bias != (Dwarf_Addr)-1)
		return -1;

	fd = check_debug_file(image, open_debug_file_by_id(image), crc);
	if (fd < 0 && link)
		fd = open_debug_file_by_link(image, link, crc);
	errno = 0;	/* to libdwfl, anything else is worse than a file not found */
	return fd;
}

/* Times say something only about the original file, on the machine that recorded it. */
static bool is_newer_than_recording(const struct images *images, int fd)
{
	struct utsname machine;
	struct stat status;

	return !images->symfs && !uname(&machine) &&
	       !strcmp(machine.nodename, images->hostname) && !fstat(fd, &status) &&
	       status.st_mtime > images->recorded;
}

static const char *check_file(const struct image *image, const struct elf_file *file)
{
	if (file->type != ET_EXEC && file->type != ET_DYN)
		return "not an ELF program or library";
	if (image->images->from_arm && !machine_is_arm(file->machine))
		return "this machine's file is for another architecture";
	if (image->build_id.size && !build_id_matches(image->build_id, file->build_id))
		return "rebuilt since the recording (the build id differs)";
	if (!image->build_id.size && image->kind == IMAGE_FILE &&
	    is_newer_than_recording(image->images, file->fd))
		return "rebuilt since the recording (it has no build id, and is newer)";
	return NULL;
}

/* Each file has a Dwfl to itself, in which it lies at the addresses it was linked for. */
static const char *adopt(struct image *image, int fd)
{
	static const Dwfl_Callbacks callbacks = { .find_debuginfo = find_debug_file };
	Dwarf_Addr bias;
	void **user_data;

	image->dwfl = image->dwfl ?: dwfl_begin(&callbacks);
	image->module = dwfl_report_elf(image->dwfl, image->name, image->path, fd, 0, true);
	if (!image->module)
		return dwfl_errmsg(-1);
	dwfl_report_end(image->dwfl, NULL, NULL);
	dwfl_module_info(image->module, &user_data, NULL, NULL, NULL, NULL, NULL, NULL);
	*user_data = image;
	image->elf = dwfl_module_getelf(image->module, &bias);
	if (image->elf)
		image_read_segments(image);
	return NULL;
}

/* Takes over @file, which may have failed to open. Returns why it will not do. */
static const char *try_file(struct image *image, struct elf_file file)
{
	const char *problem;

	if (file.fd < 0)
		return strerror(errno);
	problem = check_file(image, &file) ?: adopt(image, file.fd);
	if (problem)
		close(file.fd);
	return problem;
}

/* Where else a copy tends to be. Only a build id can show that it is one. */
static bool try_elsewhere(struct image *image)
{
	const char *path = image->path;

	if (!image->build_id.size)
		return false;
	if (!try_file(image, strncmp(path, "/usr/", 5) ? open_in_root(image, "/usr%s", path) :
							 open_in_root(image, "%s", path + 4)))
		return true;
	return image->images->symfs && !try_file(image, open_in_root(image, "/%s", image->name));
}

void image_open_file(struct image *image)
{
	const char *symfs = image->images->symfs, *problem;

	if (image->kind == IMAGE_VDSO) {
		if (image->build_id.size || image_is_running(image->images->kernel))
			try_file(image, elf_file_open_vdso());
		return;
	}
	problem = try_file(image, open_in_root(image, "%s", image->path));
	if (problem && !try_elsewhere(image))
		warnx("%s%s: %s; showing offsets instead of names%s", text_safe(symfs ?: ""),
		      text_safe(image->path), problem, symfs ? "" : " (see --symfs)");
}
