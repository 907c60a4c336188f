/* SPDX-License-Identifier: GPL-2.0 */
/* An image is something that holds code: a program, a library, the kernel or a module. */
#ifndef MINIPMU_IMAGE_H
#define MINIPMU_IMAGE_H

#include <elfutils/libdwfl.h>
#include <time.h>

#include "util/build_id.h"
#include "util/table.h"

enum image_kind {
	IMAGE_UNKNOWN,	/* no mapping, or one without a file */
	IMAGE_FILE,
	IMAGE_VDSO,
	IMAGE_KERNEL,
	IMAGE_MODULE,
};

/* A function, or a range of addresses that has no name. */
struct symbol {
	uint64_t start;
	uint64_t end;		/* @start if the size is not known */
	const char *raw_name;	/* NULL for a range */
	char *name;		/* set for the symbol of any place */
	bool thumb;
	const struct symbol *under;	/* for a label: the function that it belongs to */
};

/* One address in an image, and all that has been worked out about it. */
struct place {
	struct image *image;
	uint64_t address;	/* as objdump shows it; if the file is unreadable, the offset */
	const struct symbol *symbol;
	const char *line;	/* see place_line() */
	const struct unwind_facts *facts;
};

struct image {
	struct images *images;
	enum image_kind kind;
	const char *path;	/* as recorded */
	const char *name;	/* without the folder */
	struct build_id build_id;
	bool loaded;

	/* From the ELF file; all zero if there is none that fits. */
	Dwfl *dwfl;
	Dwfl_Module *module;
	Elf *elf;
	unsigned int machine;
	uint64_t entry;
	GElf_Phdr *segments;
	size_t nr_segments;

	struct symbol *symbols;	/* in rising order */
	size_t nr_symbols;
	uint64_t *starts;	/* likewise: where functions seem to start */
	size_t nr_starts;
	struct table ranges;
	struct table places;
};

/* The images of one recording. Set the first group and zero the rest. */
struct images {
	bool from_arm;		/* so programs for other machines are not the ones that ran */
	const char *hostname;	/* where it was made; empty if that is not known */
	time_t recorded;
	const char *symfs;	/* or NULL */
	const char *kallsyms;	/* or NULL */

	struct image *kernel;
	const char *anchor;	/* a kernel symbol, and where it was during the recording */
	uint64_t anchor_address;

	struct table all;
	struct table strings;
	struct kernel_symbol *kernel_symbols;
	size_t nr_kernel_symbols;
	bool kallsyms_read;
};

/* Each file calls only those that stand below it here. */

/* image.c */
struct image *images_get(struct images *images, enum image_kind kind, const char *path,
			 struct build_id build_id);
void images_free(struct images *images);
/* The first use of an image reads it, or warns that it has no names. */
struct place *image_place(struct image *image, uint64_t offset);
/* "path:line", or the symbol's name if that is not known. Equal lines are the same pointer. */
const char *place_line(struct place *place);

/* image_file.c */
void image_open_file(struct image *image);

/* image_kernel.c */
void image_read_kallsyms(struct image *image);
/* Whether this kernel or module is the one that this machine runs. */
bool image_is_running(const struct image *image);

/* image_symbols.c */
void image_read_symbols(struct image *image);
void image_sort_symbols(struct image *image);
const struct symbol *image_symbol(struct image *image, uint64_t address);

/* image_stripped.c */
/* The stretch of code around @address that looks like one function. */
struct symbol image_range(struct image *image, uint64_t address);
bool image_looks_thumb(const struct image *image, uint64_t address);

/* image_segments.c */
void image_read_segments(struct image *image);
const GElf_Phdr *image_segment(const struct image *image, unsigned int type);
/* Where the file's byte at @offset is loaded; @offset itself if it is not. */
uint64_t image_address(const struct image *image, uint64_t offset);
/* The file's bytes at @address, or NULL. */
const uint8_t *image_bytes(const struct image *image, uint64_t address, uint64_t size);
/* Up to four of them, as a little-endian number. Returns false if there are none. */
bool image_word(const struct image *image, uint64_t address, size_t size, uint32_t *word);

static inline bool machine_is_arm(unsigned int machine)
{
	return machine == EM_ARM || machine == EM_AARCH64;
}

#endif
