/* SPDX-License-Identifier: GPL-2.0 */
/* What an instruction does to the flow of control, the stack and the link register. */
#ifndef MINIPMU_INSTRUCTION_H
#define MINIPMU_INSTRUCTION_H

#include "symbols/image.h"

enum isa {
	ISA_ARM,
	ISA_THUMB,
	ISA_A64,
};

/* DWARF and perf agree on these numbers. */
enum {
	THUMB_FP = 7,
	ARM_FP = 11,
	ARM_SP = 13,
	ARM_LR = 14,
	ARM_PC = 15,
	A64_FP = 29,
	A64_LR = 30,
	A64_SP = 31,
};

extern const struct isa_registers {
	unsigned int fp, lr, sp;
	int bytes;	/* of each */
} isa_regs[];

enum flow {
	FLOW_NEXT,
	FLOW_BRANCH,
	FLOW_CONDITIONAL,
	FLOW_CALL,
	FLOW_RETURN,	/* to the link register; a jump through the PLT comes to the same */
	FLOW_LOST,	/* a computed jump, or a trap */
};

#define NO_TARGET UINT64_MAX

struct instruction {
	unsigned int size;
	enum flow flow;
	uint64_t target;

	/* Registers moved to or from consecutive stack slots, the first at sp + @offset. */
	uint8_t regs[16];
	unsigned int nr_regs;
	bool loads;
	int32_t offset;

	int32_t sp_change;
	bool loses_sp;		/* it changes in a way that is not followed */
	bool loses_lr;		/* it gets a value that is not from the stack */
	bool sets_fp;		/* to sp + @offset */
};

/* Returns false if the image has no code there. */
bool instruction_at(const struct image *image, uint64_t address, enum isa isa,
		    struct instruction *instruction);

bool instruction_stores(const struct instruction *instruction, unsigned int reg);

/* Whether a call would leave @address, without its Thumb bit, in the link register. */
bool instruction_follows_call(const struct image *image, uint64_t address, enum isa isa);

#endif
