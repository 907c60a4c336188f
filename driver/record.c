// SPDX-License-Identifier: GPL-2.0
/*
 * What a sample says about the interrupted code. The record lies in memory that
 * user space can write, so nothing is ever read back from it.
 */
#include <linux/pid_namespace.h>
#include <linux/sched/task_stack.h>
#include <linux/stacktrace.h>
#include <linux/uaccess.h>
#include <asm/irq_regs.h>
#include <asm/stacktrace.h>

#include "driver.h"

#define MP_ARM_REGS	16
#define MP_ARM_FP	11
#define MP_ARM_LR	14
#define MP_ARM64_REGS	33
#define MP_ARM64_FP	29
#define MP_ARM64_LR	30

/* Room for the frames of the interrupt itself, above the interrupted ones. */
#define MP_IRQ_FRAMES	24
/* No believable stack frame is larger. */
#define MP_MAX_FRAME	(8 << 20)

#ifdef CONFIG_ARM64
#define mp_is_32bit(regs)	compat_user_mode(regs)
#define mp_is_thumb(regs)	compat_thumb_mode(regs)
#define mp_reg(pt, n)		((pt)->regs[n])
#define mp_strip_lr(lr)		ptrauth_strip_user_insn_pac(lr)
#else
#define mp_is_32bit(regs)	((void)(regs), true)
#define mp_is_thumb(regs)	thumb_mode(regs)
#define mp_reg(pt, n)		((pt)->uregs[n])
#define mp_strip_lr(lr)		(lr)
#endif

u32 mp_record_max_bytes(const struct minipmu_sampling *sampling)
{
	u32 words = 0;

	if (sampling->flags & MINIPMU_SAMPLING_KERNEL_CHAIN)
		words += MINIPMU_MAX_CALLERS;
	if (sampling->flags & MINIPMU_SAMPLING_USER_CHAIN)
		words += MINIPMU_MAX_CALLERS;
	if (sampling->stack_bytes)
		words += MP_ARM64_REGS;
	return sizeof(struct minipmu_sample) + words * sizeof(u64) + sampling->stack_bytes;
}

#ifdef CONFIG_ARM_UNWIND
struct mp_chain {
	u64 *entries;
	unsigned int nr;
};

static bool mp_add_caller(void *data, unsigned long pc)
{
	struct mp_chain *chain = data;

	chain->entries[chain->nr++] = pc;
	return chain->nr < MINIPMU_MAX_CALLERS;
}

/* Not stack_trace_save(): a Thumb-2 kernel cannot unwind out of its interrupt stack. */
static unsigned int mp_walk_kernel(u64 *entries, struct pt_regs *regs)
{
	struct mp_chain chain = { .entries = entries };
	struct stackframe frame;

	arm_get_current_stackframe(regs, &frame);
	walk_stackframe(&frame, mp_add_caller, &chain);
	return chain.nr;
}
#else
static unsigned int mp_walk_kernel(u64 *chain, struct pt_regs *regs)
{
	unsigned long pc = instruction_pointer(regs);
	unsigned int nr = 0;
#ifdef CONFIG_STACKTRACE
	unsigned long frames[MP_IRQ_FRAMES + MINIPMU_MAX_CALLERS];
	unsigned int i, found = stack_trace_save(frames, ARRAY_SIZE(frames), 0);

	/* Exception entry links the interrupted instruction into the chain. */
	for (i = 0; i < found && nr < MINIPMU_MAX_CALLERS; i++)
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
static bool mp_peek_user(void *to, unsigned long address, size_t bytes)
{
	const void __user *from = (const void __user *)address;
	bool copied;

	pagefault_disable();
	copied = access_ok(from, bytes) && !raw_copy_from_user(to, from, bytes);
	pagefault_enable();
	return copied;
}

static bool mp_frame_follows(unsigned long next, unsigned long fp)
{
	return next > fp && next - fp < MP_MAX_FRAME && IS_ALIGNED(next, 4);
}

/*
 * 32-bit compilers disagree on where the caller's frame pointer is saved, but
 * only the right word points a little way up the stack. The return address is at
 * fp for gcc and just below it for APCS. A gcc leaf keeps it in lr instead.
 */
static unsigned int mp_walk_user32(u64 *chain, u32 fp)
{
	enum { APCS_FP, APCS_SP, BELOW_FP, AT_FP, WORDS };
	unsigned int nr = 0;
	u32 frame[WORDS];

	if (mp_peek_user(frame, fp, sizeof(fp)) && mp_frame_follows(frame[0], fp))
		fp = frame[0];

	while (nr < MINIPMU_MAX_CALLERS - 1 &&
	       mp_peek_user(frame, fp - AT_FP * sizeof(fp), sizeof(frame))) {
		bool apcs = !mp_frame_follows(frame[BELOW_FP], fp) &&
			    frame[APCS_SP] - fp - sizeof(fp) <= 4 * sizeof(fp);
		u32 next = frame[apcs ? APCS_FP : BELOW_FP];

		/* Without a good link there is no telling that this is a frame at all. */
		if (!mp_frame_follows(next, fp) && !nr)
			break;
		chain[nr++] = frame[apcs ? BELOW_FP : AT_FP];
		if (!mp_frame_follows(next, fp))
			break;
		fp = next;
	}
	return nr;
}

static unsigned int mp_walk_user64(u64 *chain, unsigned long fp)
{
	struct { unsigned long fp, lr; } frame;
	unsigned int nr = 0;

	while (nr < MINIPMU_MAX_CALLERS - 1 && mp_peek_user(&frame, fp, sizeof(frame)) &&
	       frame.lr) {
		chain[nr++] = mp_strip_lr(frame.lr);
		if (!mp_frame_follows(frame.fp, fp))
			break;
		fp = frame.fp;
	}
	return nr;
}

static unsigned int mp_walk_user(u64 *chain, struct pt_regs *regs)
{
	*chain++ = instruction_pointer(regs);
	if (!mp_is_32bit(regs))
		return 1 + mp_walk_user64(chain, mp_reg(regs, MP_ARM64_FP));
	/* Thumb code keeps nothing at a fixed offset from its frame pointer. */
	return 1 + (mp_is_thumb(regs) ? 0 : mp_walk_user32(chain, mp_reg(regs, MP_ARM_FP)));
}

static unsigned int mp_copy_regs(u64 *to, struct pt_regs *regs)
{
	unsigned int i, nr = mp_is_32bit(regs) ? MP_ARM_REGS : MP_ARM64_REGS;

	for (i = 0; i < nr - 2; i++)
		to[i] = mp_is_32bit(regs) ? (u32)mp_reg(regs, i) : mp_reg(regs, i);
	to[i++] = mp_is_32bit(regs) ? (u32)mp_reg(regs, MP_ARM_LR) : user_stack_pointer(regs);
	to[i] = instruction_pointer(regs);
	return nr;
}

/* Page by page, as a copy that faults does not say how far it came. */
static u32 mp_copy_stack(void *to, unsigned long sp, u32 bytes)
{
	u32 done, part;

	for (done = 0; done < bytes; done += part) {
		part = min_t(u32, bytes - done, PAGE_SIZE - offset_in_page(sp + done));
		if (!mp_peek_user(to + done, sp + done, part))
			break;
	}
	return round_down(done, sizeof(u64));
}

/* Returns the bytes written to sample->data. Either set of registers may be NULL. */
static noinline u32 mp_record_stacks(struct minipmu_sample *sample,
				     const struct minipmu_sampling *sampling,
				     struct pt_regs *kernel, struct pt_regs *user)
{
	unsigned int nr_kernel = 0, nr_user = 0, nr_regs = 0;
	u64 *data = sample->data;
	u32 stack_bytes = 0;

	/* During exec, the old program's registers point into the new one's memory. */
	if (current->in_execve)
		user = NULL;

	if (kernel && sampling->flags & MINIPMU_SAMPLING_KERNEL_CHAIN)
		nr_kernel = mp_walk_kernel(data, kernel);
	data += nr_kernel;
	if (user && sampling->flags & MINIPMU_SAMPLING_USER_CHAIN)
		nr_user = mp_walk_user(data, user);
	data += nr_user;
	if (user && sampling->stack_bytes) {
		nr_regs = mp_copy_regs(data, user);
		data += nr_regs;
		stack_bytes = mp_copy_stack(data, user_stack_pointer(user), sampling->stack_bytes);
	}

	sample->nr_kernel = nr_kernel;
	sample->nr_user = nr_user;
	sample->nr_regs = nr_regs;
	sample->stack_bytes = stack_bytes;
	return (data - sample->data) * sizeof(*data) + stack_bytes;
}

static void mp_record_ids(struct minipmu_sample *sample, struct pid_namespace *ns)
{
	if (likely(ns == &init_pid_ns)) {
		sample->pid = task_tgid_nr(current);
		sample->tid = task_pid_nr(current);
	} else {
		sample->pid = task_tgid_nr_ns(current, ns);
		sample->tid = task_pid_nr_ns(current, ns);
	}
}

/* The user registers of a thread that was interrupted in the kernel, if it has any. */
static struct pt_regs *mp_user_regs(const struct mp_seat *seat)
{
	if (!current->mm || current->flags & (PF_KTHREAD | PF_IO_WORKER))
		return NULL;
	/* The program may be a setuid one yet to be vetted; if its exec failed, it never is. */
	if (seat->meter->owner &&
	    (current->in_execve || seat->thread->exec_id != (u32)current->self_exec_id))
		return NULL;
	return task_pt_regs(current);
}

static void mp_record_wake(struct mp_meter *meter)
{
	/* The barrier in here pairs with the one in mp_poll(). */
	if (wq_has_sleeper(&meter->wait))
		irq_work_queue(&meter->wake);
}

/* In an interrupt, with the seat just folded. Returns false if the ring is full. */
bool mp_record_sample(struct mp_seat *seat, u16 flags)
{
	struct pt_regs *user = get_irq_regs(), *kernel = NULL;
	const struct minipmu_sampling *sampling;
	struct mp_meter *meter = seat->meter;
	struct minipmu_sample *sample;
	u32 size = sizeof(*sample);
	u64 ip = 0, lr = 0;

	sample = mp_ring_reserve(&seat->ring, meter->sample_bytes);
	if (unlikely(!sample)) {
		WRITE_ONCE(seat->ring.lost, seat->ring.lost + (seat->ring.lost != U32_MAX));
		mp_record_wake(meter);
		return false;
	}

	sampling = &meter->config.sampling;
	if (unlikely(!user || !user_mode(user))) {
		flags |= MINIPMU_SAMPLE_IN_KERNEL;
		if (!(sampling->flags & MINIPMU_SAMPLING_USER_IP))
			kernel = user;
		user = mp_user_regs(seat);
	}
	if (user && mp_is_32bit(user)) {
		flags |= MINIPMU_SAMPLE_32BIT | (mp_is_thumb(user) ? MINIPMU_SAMPLE_THUMB : 0);
		lr = (u32)mp_reg(user, MP_ARM_LR);
	} else if (user) {
		lr = mp_strip_lr(mp_reg(user, MP_ARM64_LR));
	}
	if (kernel) {
		ip = instruction_pointer(kernel);
	} else if (user) {
		ip = instruction_pointer(user);
		flags |= MINIPMU_SAMPLE_USER_IP;
	}

	sample->ip = ip;
	sample->time_ns = seat->updated_ns;
	sample->weight = seat->weight;
	sample->user_lr = lr;
	mp_record_ids(sample, meter->pid_ns);
	sample->cpu = smp_processor_id();
	sample->lost = seat->ring.lost;
	sample->nr_kernel = 0;
	sample->nr_user = 0;
	sample->nr_regs = 0;
	sample->padding = 0;
	sample->stack_bytes = 0;
	if (meter->sample_bytes > size)
		size += mp_record_stacks(sample, sampling, kernel, user);
	sample->record = (struct minipmu_record){ size, MINIPMU_RECORD_SAMPLE, flags };
	WRITE_ONCE(seat->ring.lost, 0);

	if (mp_ring_commit(&seat->ring, size) >= sampling->wakeup_bytes)
		mp_record_wake(meter);
	return true;
}
