// SPDX-License-Identifier: GPL-2.0
/* Call chains, and copies of the user stack. In an interrupt, so nothing may fault. */
#include <linux/minipmu.h>
#include <linux/stacktrace.h>
#include <linux/uaccess.h>
#include <asm/stacktrace.h>

#include "stack.h"

#define MP_ARM_REGS	16
#define MP_ARM_FP	11
#define MP_ARM64_FP	29

/* Room for the frames of the interrupt itself, above the interrupted ones. */
#define MP_IRQ_FRAMES	24
/* No believable stack frame is larger. */
#define MP_MAX_FRAME	(8 << 20)

/*
 * With this option Raspberry Pi's kernels copy 64 bytes or more under the lock of
 * the page table, which the interrupted code may hold.
 */
#define MP_MAX_FETCH	(IS_ENABLED(CONFIG_UACCESS_WITH_MEMCPY) ? 32 : PAGE_SIZE)

#ifdef CONFIG_ARM_UNWIND
struct mp_chain {
	u64 *entries;
	unsigned int nr;
	unsigned int room;
};

static bool mp_stack_add_caller(void *data, unsigned long pc)
{
	struct mp_chain *chain = data;

	chain->entries[chain->nr++] = pc;
	return chain->nr < chain->room;
}

/* Not stack_trace_save(): a Thumb-2 kernel cannot unwind out of its interrupt stack. */
unsigned int mp_stack_walk_kernel(u64 *entries, unsigned int room, struct pt_regs *regs)
{
	struct mp_chain chain = { .entries = entries, .room = room };
	struct stackframe frame;

	arm_get_current_stackframe(regs, &frame);
	walk_stackframe(&frame, mp_stack_add_caller, &chain);
	return chain.nr;
}
#else
unsigned int mp_stack_walk_kernel(u64 *chain, unsigned int room, struct pt_regs *regs)
{
	unsigned long pc = instruction_pointer(regs);
	unsigned int nr = 0;
#ifdef CONFIG_STACKTRACE
	unsigned long frames[MP_IRQ_FRAMES + MINIPMU_MAX_CALLERS];
	unsigned int i, found = stack_trace_save(frames, ARRAY_SIZE(frames), 0);

	/* Exception entry links the interrupted instruction into the chain. */
	for (i = 0; i < found && nr < room; i++)
		if (nr || frames[i] == pc)
			chain[nr++] = frames[i];
#endif
	chain[0] = pc;
	return max(nr, 1U);
}
#endif

/*
 * Not copy_from_user_nofault(): on some kernels its hardening looks @to up under
 * the vmalloc lock, which the interrupted code may hold.
 */
static bool mp_stack_fetch(void *to, unsigned long address, size_t bytes)
{
	const void __user *from = (const void __user *)address;
	bool copied;

	pagefault_disable();
	copied = access_ok(from, bytes) && !raw_copy_from_user(to, from, bytes);
	pagefault_enable();
	return copied;
}

/* With page faults off. For a few words this is far quicker than a copy. */
#define mp_stack_get(word, address) (!get_user(word, (const typeof(word) __user *)(address)))

static bool mp_stack_links(unsigned long next, unsigned long fp)
{
	return next > fp && next - fp < MP_MAX_FRAME && IS_ALIGNED(next, 4);
}

/*
 * 32-bit compilers disagree on where the caller's frame pointer is saved, but
 * only the right word points a little way up the stack. The return address is at
 * fp for gcc and just below it for APCS. A gcc leaf keeps it in lr instead.
 */
static unsigned int mp_stack_walk_user32(u64 *chain, unsigned long fp)
{
	enum { APCS_FP = 12, APCS_SP = 8, BELOW_FP = 4 };
	unsigned int nr = 0;
	u32 next, lr, sp;

	if (mp_stack_get(next, fp) && mp_stack_links(next, fp))
		fp = next;

	while (nr < MINIPMU_MAX_CALLERS - 1 && mp_stack_get(next, fp - BELOW_FP) &&
	       mp_stack_get(lr, fp)) {
		if (unlikely(!mp_stack_links(next, fp)) && mp_stack_get(sp, fp - APCS_SP) &&
		    sp - (u32)fp - sizeof(sp) <= 4 * sizeof(sp)) {
			lr = next;
			if (!mp_stack_get(next, fp - APCS_FP))
				break;
		}
		/* Without a good link there is no telling that this is a frame at all. */
		if (!mp_stack_links(next, fp) && !nr)
			break;
		chain[nr++] = lr;
		if (!mp_stack_links(next, fp))
			break;
		fp = next;
	}
	return nr;
}

static unsigned int mp_stack_walk_user64(u64 *chain, unsigned long fp)
{
	unsigned long next, lr;
	unsigned int nr = 0;

	while (nr < MINIPMU_MAX_CALLERS - 1 && mp_stack_get(next, fp) &&
	       mp_stack_get(lr, fp + sizeof(fp)) && lr) {
		chain[nr++] = mp_stack_strip_lr(lr);
		if (!mp_stack_links(next, fp))
			break;
		fp = next;
	}
	return nr;
}

unsigned int mp_stack_walk_user(u64 *chain, struct pt_regs *regs)
{
	unsigned int callers = 0;

	*chain++ = instruction_pointer(regs);
	pagefault_disable();
	/* Thumb code keeps nothing at a fixed offset from its frame pointer. */
	if (!mp_stack_is_32bit(regs))
		callers = mp_stack_walk_user64(chain, mp_stack_reg(regs, MP_ARM64_FP));
	else if (!mp_stack_is_thumb(regs))
		callers = mp_stack_walk_user32(chain, (u32)mp_stack_reg(regs, MP_ARM_FP));
	pagefault_enable();
	return 1 + callers;
}

unsigned int mp_stack_copy_regs(u64 *to, struct pt_regs *regs)
{
	bool narrow = mp_stack_is_32bit(regs);
	unsigned int i, nr = narrow ? MP_ARM_REGS : MP_STACK_MAX_REGS;

	for (i = 0; i < nr - 2; i++)
		to[i] = narrow ? (u32)mp_stack_reg(regs, i) : mp_stack_reg(regs, i);
	to[i++] = narrow ? (u32)mp_stack_reg(regs, MP_ARM_LR) : user_stack_pointer(regs);
	to[i] = instruction_pointer(regs);
	return nr;
}

/* Page by page at most, as a copy that faults does not say how far it came. */
u32 mp_stack_copy(void *to, unsigned long sp, u32 bytes)
{
	u32 done, part;

	for (done = 0; done < bytes; done += part) {
		part = min_t(u32, bytes - done, MP_MAX_FETCH - (sp + done) % MP_MAX_FETCH);
		if (!mp_stack_fetch(to + done, sp + done, part))
			break;
	}
	return round_down(done, sizeof(u64));
}
