// SPDX-License-Identifier: GPL-2.0
/* Finding the very file that was recorded, and its debug file, on this machine alone. */
#include <elfutils/libdwelf.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "symbols/image.h"
#include "util/cli.h"
#include "util/text.h"

#define DEBUG_FOLDER "/usr/lib/debug"

/* Paths come from the recording, so nothing but a regular file is ever opened. */
static int __attribute__((__format__(__printf__, 2, 3)))
open_in_root(const struct image *image, const char *format, ...)
{
	char name[PATH_MAX], path[PATH_MAX];
	struct stat status;
	va_list args;

	va_start(args, format);
	vsnprintf(name, sizeof(name), format, args);
	va_end(args);

	errno = ENAMETOOLONG;
	if (snprintf(path, sizeof(path), "%s%s", image->images->symfs ?: "", name) >= PATH_MAX ||
	    stat(path, &status))
		return -1;
	errno = ENOEXEC;
	return S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
}

static struct build_id build_id_of(Elf *elf)
{
	const void *bytes;
	ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);

	return size > 0 ? build_id_from(bytes, size) : (struct build_id){};
}

static bool has_build_id(Elf *elf, struct build_id wanted)
{
	struct build_id id = build_id_of(elf);

	return !memcmp(&id, &wanted, sizeof(id));
}

/* The checksum of a debug link. */
static uint32_t crc32_of(Elf *elf)
{
	size_t size = 0;
	const uint8_t *bytes = (const uint8_t *)elf_rawfile(elf, &size);
	uint32_t crc = ~0U;

	for (size_t i = 0; i < size; i++) {
		crc ^= bytes[i];
		for (int bit = 0; bit < CHAR_BIT; bit++)
			crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
	}
	return ~crc;
}

/* Returns @fd if it is the image's debug file; otherwise closes it. */
static int check_debug_file(const struct image *image, int fd, uint32_t crc)
{
	struct build_id id = build_id_of(image->elf);
	bool fits;
	Elf *elf;

	if (fd < 0)
		return -1;
	elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	fits = elf && (id.known ? has_build_id(elf, id) : crc32_of(elf) == crc);
	elf_end(elf);
	if (fits)
		return fd;
	warnx("%s: ignoring a debug file from another build", text_safe(image->path));
	close(fd);
	return -1;
}

static int open_debug_file_by_id(const struct image *image)
{
	char hex[2 * 64 + 1];
	const void *bytes;
	ssize_t size = dwelf_elf_gnu_build_id(image->elf, &bytes);

	if (size < 2 || (size_t)size > sizeof(hex) / 2)
		return -1;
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
		fd = open_in_root(image, "%s%.*s%s%s", around_folder[i][0], folder, image->path,
				  around_folder[i][1], link);
		fd = check_debug_file(image, fd, crc);
	}
	if (fd < 0 && image->images->symfs && strcmp(link, image->name))
		fd = check_debug_file(image, open_in_root(image, "/%s", link), crc);
	return fd;
}

/* In place of libdwfl's own search, which knows no --symfs and asks debuginfod servers. */
static int find_debug_file(Dwfl_Module *module, void **user_data,
			   const char *module_name __attribute__((__unused__)),
			   Dwarf_Addr base __attribute__((__unused__)),
			   const char *path __attribute__((__unused__)), const char *link,
			   GElf_Word crc, char **found_path __attribute__((__unused__)))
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

static bool is_for_recorded_machine(const struct reader *reader, const GElf_Ehdr *header)
{
	bool is_arm = header->e_machine == EM_ARM;

	if (!strncmp(reader->arch, "arm", 3) || !strcmp(reader->arch, "aarch64"))
		return is_arm || header->e_machine == EM_AARCH64;
	return true;
}

/* Times say something only about the original file, on the machine that recorded it. */
static bool is_newer_than_recording(const struct images *images, int fd)
{
	struct utsname machine;
	struct stat status;

	return !images->symfs && !uname(&machine) &&
	       !strcmp(machine.nodename, images->reader->hostname) && !fstat(fd, &status) &&
	       status.st_mtime > images->reader->modified;
}

static const char *check_file(const struct image *image, Elf *elf, int fd)
{
	GElf_Ehdr header;

	if (!gelf_getehdr(elf, &header) || (header.e_type != ET_EXEC && header.e_type != ET_DYN))
		return "not an ELF program or library";
	if (!is_for_recorded_machine(image->images->reader, &header))
		return "this machine's file is for another architecture";
	if (image->build_id.known && !has_build_id(elf, image->build_id))
		return "rebuilt since the recording (the build id differs)";
	if (!image->build_id.known && image->kind == IMAGE_FILE &&
	    is_newer_than_recording(image->images, fd))
		return "rebuilt since the recording (it has no build id, and is newer)";
	return NULL;
}

static void read_segments(struct image *image)
{
	GElf_Ehdr header;
	GElf_Phdr segment;

	gelf_getehdr(image->elf, &header);
	image->machine = header.e_machine;
	image->entry = header.e_entry - (header.e_machine == EM_ARM && header.e_entry & 1);
	while (gelf_getphdr(image->elf, image->nr_segments, &segment)) {
		image->segments = array_grow(image->segments, image->nr_segments, sizeof(segment));
		image->segments[image->nr_segments++] = segment;
	}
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
		read_segments(image);
	return NULL;
}

/* Takes over @fd, which may be a failure of open(). Returns why it will not do. */
static const char *try_file(struct image *image, int fd)
{
	const char *problem;
	Elf *elf;

	if (fd < 0)
		return strerror(errno);
	elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	problem = check_file(image, elf, fd);
	elf_end(elf);
	problem = problem ?: adopt(image, fd);
	if (problem)
		close(fd);
	return problem;
}

/* A copy of this process's vDSO, which ends with its section headers. */
static int open_own_vdso(void)
{
	const void *start = (const void *)getauxval(AT_SYSINFO_EHDR);
	const Elf32_Ehdr *narrow = start;
	const Elf64_Ehdr *wide = start;
	ssize_t size;
	int fd;

	if (!start)
		return -1;
	size = sizeof(start) == 8 ? wide->e_shoff + wide->e_shnum * sizeof(Elf64_Shdr) :
				    narrow->e_shoff + narrow->e_shnum * sizeof(Elf32_Shdr);
	fd = memfd_create("vdso", MFD_CLOEXEC);
	if (fd >= 0 && write(fd, start, size) != size) {
		close(fd);
		return -1;
	}
	return fd;
}

/* Where else a copy tends to be. Only a build id can show that it is one. */
static bool try_elsewhere(struct image *image)
{
	const char *path = image->path;

	if (!image->build_id.known)
		return false;
	if (!try_file(image, strncmp(path, "/usr/", 5) ? open_in_root(image, "/usr%s", path) :
							 open_in_root(image, "%s", path + 4)))
		return true;
	return image->images->symfs && !try_file(image, open_in_root(image, "/%s", image->name));
}

void image_open_file(struct image *image)
{
	const char *symfs = image->images->symfs, *problem;

	elf_version(EV_CURRENT);
	if (image->kind == IMAGE_VDSO) {
		if (image->build_id.known || images_kernel_is_running(image->images))
			try_file(image, open_own_vdso());
		return;
	}
	problem = try_file(image, open_in_root(image, "%s", image->path));
	if (problem && !try_elsewhere(image))
		warnx("%s%s: %s; showing offsets instead of names%s", text_safe(symfs ?: ""),
		      text_safe(image->path), problem, symfs ? "" : " (see --symfs)");
}

const GElf_Phdr *image_segment(const struct image *image, unsigned int type)
{
	for (size_t i = 0; i < image->nr_segments; i++) {
		if (image->segments[i].p_type == type)
			return &image->segments[i];
	}
	return NULL;
}

const uint8_t *image_bytes(const struct image *image, uint64_t address, uint64_t size)
{
	for (size_t i = 0; i < image->nr_segments; i++) {
		const GElf_Phdr *segment = &image->segments[i];
		uint64_t skip = address - segment->p_vaddr, offset = segment->p_offset + skip;
		size_t file_size = 0;
		const char *file;

		if (segment->p_type != PT_LOAD || skip >= segment->p_filesz ||
		    size > segment->p_filesz - skip)
			continue;
		file = elf_rawfile(image->elf, &file_size);
		if (offset < file_size && size <= file_size - offset)
			return (const uint8_t *)file + offset;
	}
	return NULL;
}

static Dwarf_Line *find_line(Dwfl_Module *module, uint64_t address)
{
	Dwarf_Addr bias;
	Dwarf_Die *unit = dwfl_module_addrdie(module, address, &bias);

	/* That lookup needs .debug_aranges, which clang leaves out. */
	if (!unit || dwarf_haspc(unit, address - bias) <= 0) {
		unit = NULL;
		do
			unit = dwfl_module_nextcu(module, unit, &bias);
		while (unit && dwarf_haspc(unit, address - bias) <= 0);
	}
	return unit ? dwarf_getsrc_die(unit, address - bias) : NULL;
}

const char *place_line(struct place *place)
{
	struct image *image = place->image;
	char text[PATH_MAX + 16];
	const char *path;
	Dwarf_Line *line;
	int number;

	if (place->line)
		return place->line;
	place->line = place->symbol->name;
	line = image->elf ? find_line(image->module, place->address) : NULL;
	path = dwarf_linesrc(line, NULL, NULL);
	if (path && !dwarf_lineno(line, &number)) {
		snprintf(text, sizeof(text), "%s:%d", path, number);
		place->line = table_intern(&image->images->strings, text);
	}
	return place->line;
}
