// SPDX-License-Identifier: GPL-2.0
/*
 * The tables of ARM's exception-handling ABI, which elfutils does not interpret.
 * They are what -funwind-tables gives 32-bit code, and they survive strip.
 */
#include <string.h>

#include "unwind/frame.h"
#include "util/search.h"

#define ENTRY_BYTES	8
#define CANNOT_UNWIND	1
#define COMPACT		0x80000000
#define OP_FINISH	0xb0

/* Opcodes are packed into words, the most significant byte first. */
struct opcodes {
	const uint8_t *words;
	unsigned int next;
	unsigned int end;
};

/* The target of the 31-bit relative pointer @word, which lies at @address. */
static uint32_t follow(uint32_t address, uint32_t word)
{
	return address + ((int32_t)(word << 1) >> 1);
}

struct index {
	const uint8_t *bytes;
	uint32_t address;
};

static uint64_t function_start(const void *items, size_t entry)
{
	const struct index *index = items;
	uint32_t word;

	memcpy(&word, index->bytes + entry * ENTRY_BYTES, sizeof(word));
	return follow(index->address + entry * ENTRY_BYTES, word);
}

/* The address of the last entry that starts at or before @address, or zero. */
static uint64_t find_entry(const struct image *image, uint64_t address)
{
	const GElf_Phdr *segment = image_segment(image, PT_ARM_EXIDX);
	struct index index;
	size_t above;

	if (!segment)
		return 0;
	index.address = segment->p_vaddr;
	index.bytes = image_bytes(image, segment->p_vaddr, segment->p_filesz);
	above = search_above(&index, index.bytes ? segment->p_filesz / ENTRY_BYTES : 0, address,
			     function_start);
	return above ? index.address + (above - 1) * ENTRY_BYTES : 0;
}

static bool find_opcodes(const struct image *image, uint64_t entry, struct opcodes *opcodes)
{
	uint64_t at = entry + 4;
	unsigned int more_words;
	uint32_t word;

	if (!image_word(image, at, 4, &word) || word == CANNOT_UNWIND)
		return false;
	if (!(word & COMPACT)) {
		at = follow(at, word);
		if (!image_word(image, at, 4, &word))
			return false;
	}

	if (!(word & COMPACT)) {
		/* A personality routine; GCC's and LLVM's are followed by a count and opcodes. */
		at += 4;
		if (!image_word(image, at, 4, &word))
			return false;
		more_words = word >> 24;
		opcodes->next = 1;
	} else {
		bool is_long = word >> 24 & 0xf;

		more_words = is_long ? word >> 16 & 0xff : 0;
		opcodes->next = is_long ? 2 : 1;
	}
	opcodes->end = 4 * (1 + more_words);
	opcodes->words = image_bytes(image, at, opcodes->end);
	return opcodes->words;
}

static unsigned int next_opcode(struct opcodes *opcodes)
{
	return opcodes->next < opcodes->end ? opcodes->words[opcodes->next++ ^ 3] : OP_FINISH;
}

/* While the opcodes run, @rule's offsets are from its base register. */
static bool pop(struct frame_rule *rule, uint32_t list)
{
	for (unsigned int reg = 0; reg <= ARM_PC; reg++) {
		if (list >> reg & 1) {
			rule->saved[reg] = rule->cfa_offset;
			rule->cfa_offset += 4;
		}
	}
	return list && !(list >> ARM_SP & 1);
}

static bool skip(struct frame_rule *rule, int32_t bytes)
{
	rule->cfa_offset += bytes;
	return frame_fits(rule->cfa_offset);
}

static bool skip_far(struct frame_rule *rule, struct opcodes *opcodes)
{
	uint32_t words = 0;

	for (unsigned int shift = 0; shift < 28; shift += 7) {
		unsigned int byte = next_opcode(opcodes);

		words |= (byte & 0x7f) << shift;
		if (!(byte & 0x80))
			return skip(rule, 0x204 + 4 * words);
	}
	return false;
}

static bool rebase(struct frame_rule *rule, unsigned int reg)
{
	for (unsigned int i = 0; i <= ARM_PC; i++) {
		if (rule->saved[i] != SAVED_IN_PLACE)
			return false;
	}
	rule->cfa_reg = reg;
	rule->cfa_offset = 0;
	return true;
}

static bool run_opcode(struct frame_rule *rule, unsigned int op, struct opcodes *opcodes)
{
	switch (op) {
	case 0x00 ... 0x3f:
		return skip(rule, 4 * op + 4);
	case 0x40 ... 0x7f:
		return skip(rule, -4 * (int)(op & 0x3f) - 4);
	case 0x80 ... 0x8f:
		return pop(rule, (op & 0xf) << 12 | next_opcode(opcodes) << 4);
	case 0x90 ... 0x9f:
		return rebase(rule, op & 0xf);
	case 0xa0 ... 0xaf:
		return pop(rule, ((2 << (op & 7)) - 1) << 4 | (op >> 3 & 1) << ARM_LR);
	case 0xb1:
		return pop(rule, next_opcode(opcodes) & 0xf);
	case 0xb2:
		return skip_far(rule, opcodes);
	/* The rest pop floating-point registers; the old FSTMX form has a word more. */
	case 0xb3:
		return skip(rule, 8 * (next_opcode(opcodes) & 0xf) + 12);
	case 0xb8 ... 0xbf:
		return skip(rule, 8 * (op & 7) + 12);
	case 0xc8 ... 0xc9:
		return skip(rule, 8 * (next_opcode(opcodes) & 0xf) + 8);
	case 0xd0 ... 0xd7:
		return skip(rule, 8 * (op & 7) + 8);
	default:
		return false;
	}
}

void frame_rule_from_exidx(const struct image *image, uint64_t address, struct frame_rule *rule)
{
	uint64_t entry = image->machine == EM_ARM ? find_entry(image, address) : 0;
	struct opcodes opcodes;
	unsigned int op;

	*rule = (struct frame_rule){ .cfa_reg = ARM_SP, .return_reg = ARM_LR };
	if (!entry || !find_opcodes(image, entry, &opcodes))
		return;
	for (unsigned int reg = 0; reg < FRAME_REGS; reg++)
		rule->saved[reg] = SAVED_IN_PLACE;
	while ((op = next_opcode(&opcodes)) != OP_FINISH) {
		if (!run_opcode(rule, op, &opcodes))
			return;
	}

	for (unsigned int reg = 0; reg < FRAME_REGS; reg++) {
		if (rule->saved[reg] != SAVED_IN_PLACE)
			rule->saved[reg] -= rule->cfa_offset;
	}
	if (rule->saved[ARM_PC] != SAVED_IN_PLACE)
		rule->return_reg = ARM_PC;
	rule->known = true;
}
