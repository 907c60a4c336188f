// SPDX-License-Identifier: GPL-2.0
/*
 * Code without names is cut into ranges where functions seem to start. A range
 * depends on the file alone, so two profiles of one file can be compared. A wrong
 * guess splits a function or joins two; the range still holds its samples.
 */
#include <stdlib.h>
#include <string.h>

#include "symbols/image.h"
#include "symbols/instruction.h"
#include "util/alloc.h"
#include "util/search.h"

/* The size of a range where there is no code to look at. */
#define BLIND_RANGE_BYTES	256
#define GUESS_BYTES		64

/* Most ARM instructions have the condition "always"; few pairs of Thumb ones look so. */
bool image_looks_thumb(const struct image *image, uint64_t address)
{
	const uint8_t *code = image_bytes(image, address & ~3ULL, GUESS_BYTES) ?:
			      image_bytes(image, (address & ~3ULL) - GUESS_BYTES, GUESS_BYTES);
	unsigned int always = 0;

	for (size_t i = 3; code && i < GUESS_BYTES; i += 4)
		always += code[i] >> 4 == 0xe;
	return always < GUESS_BYTES / 4 / 2;
}

static void add_start(struct image *image, uint64_t address)
{
	array_append(image->starts, image->nr_starts, address);
}

/* The linker's index of .eh_frame, in the one encoding that linkers use. */
static bool add_indexed_functions(struct image *image)
{
	static const uint8_t usual_encoding[] = { 1, 0x1b, 0x03, 0x3b };
	const GElf_Phdr *segment = image_segment(image, PT_GNU_EH_FRAME);
	const uint8_t *index;
	int32_t start;

	index = segment ? image_bytes(image, segment->p_vaddr, segment->p_filesz) : NULL;
	if (!index || segment->p_filesz < 20 || memcmp(index, usual_encoding, 4))
		return false;
	for (size_t at = 12; at + 8 <= segment->p_filesz; at += 8) {
		memcpy(&start, index + at, sizeof(start));
		add_start(image, segment->p_vaddr + start);
	}
	return true;
}

/* Whatever is called, and whatever opens a frame by saving the link register. */
static void add_seen_functions(struct image *image, const GElf_Phdr *segment)
{
	uint64_t address = segment->p_vaddr, next_guess = address;
	struct instruction instruction;
	enum isa isa = ISA_A64;

	for (; address - segment->p_vaddr < segment->p_filesz; address += instruction.size) {
		if (image->machine == EM_ARM && address >= next_guess && address % 4 == 0) {
			isa = image_looks_thumb(image, address) ? ISA_THUMB : ISA_ARM;
			next_guess = address + GUESS_BYTES / 2;
		}
		if (!instruction_at(image, address, isa, &instruction))
			return;
		if (instruction.flow == FLOW_CALL &&
		    instruction.target - segment->p_vaddr < segment->p_filesz)
			add_start(image, instruction.target);
		if (instruction.sp_change < 0 && instruction_stores(&instruction, isa_regs[isa].lr))
			add_start(image, address);
	}
}

static void find_starts(struct image *image)
{
	/* 32-bit ARM has other tables, so its .eh_frame covers few functions if any. */
	bool indexed = add_indexed_functions(image) && image->machine != EM_ARM;

	add_start(image, image->entry);
	for (size_t i = 0; i < image->nr_segments; i++) {
		const GElf_Phdr *segment = &image->segments[i];

		if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
			continue;
		add_start(image, segment->p_vaddr);
		add_start(image, segment->p_vaddr + segment->p_memsz);
		if (!indexed && machine_is_arm(image->machine))
			add_seen_functions(image, segment);
	}
	qsort(image->starts, image->nr_starts, sizeof(*image->starts), compare_keys);
}

static uint64_t start_at(const void *starts, size_t index)
{
	return ((const uint64_t *)starts)[index];
}

struct symbol image_range(struct image *image, uint64_t address)
{
	uint64_t block = address - address % BLIND_RANGE_BYTES;
	size_t above;

	if (image->elf && !image->starts)
		find_starts(image);
	above = search_above(image->starts, image->nr_starts, address, start_at);
	if (!above || above == image->nr_starts)
		return (struct symbol){ .start = block, .end = block + BLIND_RANGE_BYTES };
	return (struct symbol){ .start = image->starts[above - 1], .end = image->starts[above] };
}
