/* SPDX-License-Identifier: GPL-2.0 */
/* The linker's mark on a file, by which a report knows again the very code that ran. */
#ifndef MINIPMU_BUILD_ID_H
#define MINIPMU_BUILD_ID_H

#include <libelf.h>
#include <stdbool.h>
#include <stdint.h>

/* A longer id is cut, as perf cuts it. */
#define BUILD_ID_BYTES 20

struct build_id {
	uint8_t size;			/* zero if there is none */
	uint8_t bytes[BUILD_ID_BYTES];	/* padded with zeros */
};

struct build_id build_id_from(const void *bytes, size_t size);
struct build_id build_id_of_elf(Elf *elf);
/* Of the running kernel's @module, given as "[name]"; or with NULL, of that kernel. */
struct build_id build_id_of_kernel(const char *module);

/* A missing id matches nothing. */
bool build_id_matches(struct build_id a, struct build_id b);

#endif
