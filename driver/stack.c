// SPDX-License-Identifier: GPL-2.0
/* Call chains, and copies of the user stack. In an interrupt, so nothing may fault. */
#include <linux/minipmu.h>
#include <linux/sched/task_stack.h>
#include <linux/stacktrace.h>
#include <linux/uaccess.h>
#include <asm/sections.h>
#include <asm/stacktrace.h>

#include "stack.h"

#define MP_ARM_REGS	16
#define MP_ARM_FP	11
#define MP_ARM_SP	13
#define MP_ARM64_FP	29

/* The least that the frame of a signal takes. */
#define MP_SIGNAL_BYTES_32 744

#define MP_PSR_MODE	0x1f
#define MP_PSR_USER	0x10
#define MP_PSR_THUMB	0x20

/* Room for the frames of the interrupt itself, above the interrupted ones. */
#define MP_IRQ_FRAMES	24
/* No believable stack frame is larger. */
#define MP_MAX_FRAME	(8 << 20)

/*
 * With this option Raspberry Pi's kernels copy 64 bytes or more under the lock of
 * the page table, which the interrupted code may hold.
 */
#define MP_MAX_FETCH	(IS_ENABLED(CONFIG_UACCESS_WITH_MEMCPY) ? 32 : PAGE_SIZE)

#ifdef CONFIG_ARM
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

static unsigned int mp_stack_walk_from(u64 *entries, unsigned int room, struct task_struct *task,
				       struct pt_regs *regs)
{
	struct mp_chain chain = { .entries = entries, .room = room };
	/* With frame pointers, arm_get_current_stackframe() needs symbols that modules lack. */
	struct stackframe frame = {
		.fp = frame_pointer(regs),
		.sp = regs->ARM_sp,
		.lr = regs->ARM_lr,
		.pc = regs->ARM_pc,
#if defined(CONFIG_KRETPROBES) && defined(MP_HAVE_kr_cur)
		.tsk = task,
#endif
	};

	walk_stackframe(&frame, mp_stack_add_caller, &chain);
	return chain.nr;
}
#else
/* Only for a task that is asleep, for which the kernel's own walk is not exported everywhere. */
static unsigned int mp_stack_walk_from(u64 *chain, unsigned int room, struct task_struct *task,
				       struct pt_regs *regs)
{
	unsigned long *frame = (void *)thread_saved_fp(task), *below = task_stack_page(task);
	unsigned int nr = 1;

	for (; nr < room && frame > below && frame + 2 <= (unsigned long *)task_pt_regs(task);
	     below = frame, frame = (void *)READ_ONCE_NOCHECK(frame[0]))
		chain[nr++] = ptrauth_strip_kernel_insn_pac(READ_ONCE_NOCHECK(frame[1]));
	return nr;
}
#endif

static unsigned int mp_stack_walk_running(u64 *chain, unsigned int room, unsigned long pc)
{
	unsigned int nr = 0;
#ifdef CONFIG_STACKTRACE
	unsigned long frames[MP_IRQ_FRAMES + MINIPMU_MAX_CALLERS];
	unsigned int i, found = stack_trace_save(frames, ARRAY_SIZE(frames), 0);

	/* Exception entry links the interrupted instruction into the chain. */
	for (i = 0; i < found && nr < room; i++)
		if (nr || frames[i] == pc)
			chain[nr++] = frames[i];
#endif
	return nr;
}

unsigned int mp_stack_walk_kernel(u64 *chain, unsigned int room, struct task_struct *task,
				  struct pt_regs *regs)
{
	unsigned long pc = instruction_pointer(regs);
	unsigned int nr;

	/* With unwind tables, a Thumb-2 kernel cannot find its way out of its interrupt stack. */
	if (task != current || IS_ENABLED(CONFIG_ARM_UNWIND))
		nr = mp_stack_walk_from(chain, room, task, regs);
	else
		nr = mp_stack_walk_running(chain, room, pc);
	chain[0] = pc;
	return max(nr, 1U);
}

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

/* The user half of a chain, while it is being walked. */
struct mp_walk {
	u64 *next;
	u64 *end;
	bool full;	/* as MINIPMU_SAMPLING_FULL_CHAIN */
};

/* The end of the registers in a signal's frame. */
struct mp_regs32 {
	u32 fp, ip, sp, lr, pc, cpsr;
};

struct mp_regs64 {
	u64 fp, lr, sp, pc;
};

/* Returns whether there is room for more. */
static bool mp_stack_add(struct mp_walk *walk, u64 entry)
{
	if (walk->next < walk->end)
		*walk->next++ = entry;
	return walk->next < walk->end;
}

static noinline bool mp_stack_read_signal32(unsigned long top, u32 fp, struct mp_regs32 *regs)
{
	enum { INFO = 128, REGS = 76, NO_INFO = 0x5ac3c35a };
	struct mp_regs32 saved;
	u32 flags;

	if (!mp_stack_get(flags, top))
		return false;
	if (flags != NO_INFO) {
		top += INFO;
		if (!mp_stack_get(flags, top) || flags)
			return false;
	}
	if (!mp_stack_fetch(&saved, top + REGS, sizeof(saved)) || saved.fp != fp ||
	    (saved.cpsr & MP_PSR_MODE) != MP_PSR_USER || saved.sp - (u32)top < MP_SIGNAL_BYTES_32)
		return false;
	*regs = saved;
	return true;
}

/*
 * Whether a signal's frame lies at @top, where a handler's own frame ends, and
 * holds the frame pointer @fp that the handler found. If so, fill in @regs.
 */
static __always_inline bool mp_stack_meets_signal32(const struct mp_walk *walk, unsigned long top,
						    u32 fp, struct mp_regs32 *regs)
{
	return unlikely(fp - (u32)top >= MP_SIGNAL_BYTES_32) && walk->full &&
	       mp_stack_read_signal32(top, fp, regs);
}

/*
 * Thumb code keeps nothing at a fixed offset from its frame pointer, but its leaves may
 * spare r11. Such are libgcc's divisions, after each of which lies its remainder routine.
 */
static bool mp_stack_leave_thumb(struct mp_walk *walk, const struct mp_regs32 *regs)
{
	enum { NEAR = 1024, POP_R1_R2_LR = 0x4006e8bd, PUSHED_LR = 8 };
	u32 code, caller;

	if (!walk->full || !mp_stack_links(regs->fp, regs->sp))
		return false;
	if (regs->lr & 1 && regs->lr - regs->pc < NEAR &&
	    mp_stack_fetch(&code, regs->lr - 1, sizeof(code)) && code == POP_R1_R2_LR &&
	    mp_stack_get(caller, (unsigned long)regs->sp + PUSHED_LR)) {
		mp_stack_add(walk, regs->lr);
		mp_stack_add(walk, caller);
	}
	return true;
}

/*
 * 32-bit compilers disagree on where the caller's frame pointer is saved, but
 * only the right word points a little way up the stack. The return address is at
 * fp for gcc and just below it for APCS. A gcc leaf keeps it in lr instead.
 *
 * Returns true at a signal, with the interrupted registers in @regs.
 */
static bool mp_stack_walk_frames32(struct mp_walk *walk, struct mp_regs32 *regs)
{
	enum { APCS_FP = 12, APCS_SP = 8, BELOW_FP = 4, ABOVE_FP = 4 };
	unsigned long fp = regs->fp;
	bool first = true;
	u32 next, lr, sp;

	if (mp_stack_meets_signal32(walk, regs->sp, fp, regs))
		return true;
	if ((regs->cpsr & MP_PSR_THUMB && !mp_stack_leave_thumb(walk, regs)) ||
	    !mp_stack_get(next, fp))
		return false;
	if (mp_stack_meets_signal32(walk, fp + ABOVE_FP, next, regs))
		return true;
	if (mp_stack_links(next, fp))
		fp = next;

	for (; mp_stack_get(next, fp - BELOW_FP) && mp_stack_get(lr, fp); first = false) {
		if (unlikely(!mp_stack_links(next, fp)) && mp_stack_get(sp, fp - APCS_SP) &&
		    sp - (u32)fp - sizeof(sp) <= 4 * sizeof(sp)) {
			lr = next;
			if (!mp_stack_get(next, fp - APCS_FP))
				break;
		}
		if (mp_stack_meets_signal32(walk, fp + ABOVE_FP, next, regs))
			return mp_stack_add(walk, lr);
		if (unlikely(!mp_stack_links(next, fp))) {
			/* Without one good link there is no telling that this is a frame at all. */
			if (!first)
				mp_stack_add(walk, lr);
			break;
		}
		if (!mp_stack_add(walk, lr))
			break;
		fp = next;
	}
	return false;
}

static void mp_stack_walk_user32(struct mp_walk *walk, struct pt_regs *user)
{
	struct mp_regs32 regs = {
		.fp = mp_stack_reg(user, MP_ARM_FP),
		.sp = mp_stack_reg(user, MP_ARM_SP),
		.lr = mp_stack_reg(user, MP_ARM_LR),
		.pc = instruction_pointer(user),
		.cpsr = mp_stack_is_thumb(user) ? MP_PSR_THUMB : 0,
	};

	while (mp_stack_walk_frames32(walk, &regs) && mp_stack_add(walk, MINIPMU_CHAIN_SIGNAL) &&
	       mp_stack_add(walk, regs.pc | (regs.cpsr & MP_PSR_THUMB ? 1 : 0)) &&
	       mp_stack_add(walk, regs.lr))
		;
}

/*
 * The kernel tops a signal's frame with a record of the interrupted x29 and x30. Only
 * for very long vector registers is the frame larger, and then it goes unnoticed.
 */
static void mp_stack_walk_user64(struct mp_walk *walk, struct pt_regs *user)
{
	enum { SIGNAL_FRAME = 4688, BELOW_RECORD = 4144 };
	unsigned long fp = mp_stack_reg(user, MP_ARM64_FP), below = user_stack_pointer(user);
	unsigned long next, lr;
	struct mp_regs64 saved;
	bool signal;

	while (mp_stack_get(next, fp) && mp_stack_get(lr, fp + sizeof(fp))) {
		signal = unlikely(mp_stack_links(fp, below + SIGNAL_FRAME - 1)) && walk->full &&
			 mp_stack_fetch(&saved, fp - BELOW_RECORD, sizeof(saved)) &&
			 saved.fp == next && saved.lr == lr && saved.pc;
		if (signal) {
			mp_stack_add(walk, MINIPMU_CHAIN_SIGNAL);
			mp_stack_add(walk, saved.pc);
		}
		if (!(lr || signal) || !mp_stack_add(walk, mp_stack_strip_lr(lr)))
			break;
		/* The handler may have had a stack of its own. */
		below = signal ? saved.sp - 2 * sizeof(fp) : fp;
		if (!mp_stack_links(next, below))
			break;
		fp = next;
	}
}

unsigned int mp_stack_walk_user(u64 *entries, struct pt_regs *regs, bool full)
{
	struct mp_walk walk = { entries, entries + MINIPMU_MAX_CALLERS, full };

	mp_stack_add(&walk, instruction_pointer(regs));
	pagefault_disable();
	if (mp_stack_is_32bit(regs))
		mp_stack_walk_user32(&walk, regs);
	else
		mp_stack_walk_user64(&walk, regs);
	pagefault_enable();
	return walk.next - entries;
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
