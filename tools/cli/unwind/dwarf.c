// SPDX-License-Identifier: GPL-2.0
/* DWARF call frame information, in the forms that compilers emit for ordinary functions. */
#include <dwarf.h>
#include <stdlib.h>

#include "unwind/frame.h"

static Dwarf_Frame *find_frame(Dwfl_Module *module, uint64_t address)
{
	Dwarf_Frame *frame;
	Dwarf_Addr bias;
	Dwarf_CFI *cfi;

	cfi = dwfl_module_eh_cfi(module, &bias);
	if (cfi && !dwarf_cfi_addrframe(cfi, address - bias, &frame))
		return frame;
	cfi = dwfl_module_dwarf_cfi(module, &bias);
	if (cfi && !dwarf_cfi_addrframe(cfi, address - bias, &frame))
		return frame;
	return NULL;
}

static int32_t find_saved(Dwarf_Frame *frame, int reg, bool *undefined)
{
	Dwarf_Op room[3], *ops;
	size_t nr;

	*undefined = false;
	if (dwarf_frame_register(frame, reg, room, &ops, &nr))
		return SAVED_NOWHERE;
	if (!nr) {
		*undefined = ops;
		return ops ? SAVED_NOWHERE : SAVED_IN_PLACE;
	}
	if (ops[0].atom == DW_OP_call_frame_cfa && nr == 1)
		return 0;
	if (ops[0].atom == DW_OP_call_frame_cfa && nr == 2 && ops[1].atom == DW_OP_plus_uconst &&
	    frame_fits(ops[1].number))
		return ops[1].number;
	return SAVED_NOWHERE;
}

static void read_rule(Dwarf_Frame *frame, struct frame_rule *rule)
{
	int return_reg = dwarf_frame_info(frame, NULL, NULL, NULL);
	bool undefined;
	Dwarf_Op *cfa;
	size_t nr;

	if (return_reg < 0 || return_reg >= FRAME_REGS || dwarf_frame_cfa(frame, &cfa, &nr) ||
	    nr != 1 || cfa->atom != DW_OP_bregx || cfa->number >= FRAME_REGS ||
	    !frame_fits(cfa->number2))
		return;
	rule->known = true;
	rule->return_reg = return_reg;
	rule->cfa_reg = cfa->number;
	rule->cfa_offset = cfa->number2;
	for (int reg = 0; reg < FRAME_REGS; reg++) {
		rule->saved[reg] = find_saved(frame, reg, &undefined);
		if (reg == return_reg)
			rule->outermost = undefined;
	}
}

void frame_rule_from_dwarf(const struct image *image, uint64_t address, struct frame_rule *rule)
{
	Dwarf_Frame *frame = find_frame(image->module, address);

	*rule = (struct frame_rule){};
	if (frame)
		read_rule(frame, rule);
	free(frame);
}
