/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MP_RECORD_H
#define MP_RECORD_H

#include <linux/irq_work.h>
#include <linux/wait.h>

#include "access.h"
#include "news.h"
#include "ring.h"
#include "stack.h"

/**
 * struct mp_recorder - what a meter's records hold, and who waits for them
 * @sampling: as validated
 * @max_bytes: the most that one record takes
 * @bare: a sample in user mode holds nothing that mp_record_write_bare() would leave out
 * @pid_ns: in which records give ids
 * @news: of the sampled threads, or NULL
 * @wait: for poll()
 * @wake: wakes @wait from where that is not allowed
 */
struct mp_recorder {
	struct minipmu_sampling sampling;
	u32 max_bytes;
	bool bare;
	struct pid_namespace *pid_ns;
	struct mp_news *news;
	wait_queue_head_t wait;
	struct irq_work wake;
};

/**
 * struct mp_record_context - what a record says of a thread
 * @time_ns: when
 * @weight: how much it stands for
 * @regs: where the thread was, or NULL if that is not known
 * @handler: if not zero, the function that had interrupted it there
 * @task: the thread, or NULL for the running one
 * @wait: for MINIPMU_RECORD_WAIT, what ends the record
 * @vetting: of the thread, if the meter is unprivileged
 * @type: MINIPMU_RECORD_*
 * @flags: those of MINIPMU_SAMPLE_* that do not follow from the rest
 */
struct mp_record_context {
	u64 time_ns;
	u64 weight;
	struct pt_regs *regs;
	unsigned long handler;
	struct task_struct *task;
	const struct minipmu_wait *wait;
	const struct mp_vetting *vetting;
	u16 type;
	u16 flags;
};

u32 mp_record_max_bytes(const struct minipmu_sampling *sampling);
void mp_record_init(struct mp_recorder *recorder, const struct minipmu_sampling *sampling,
		    struct task_struct *reader);
void mp_record_exit(struct mp_recorder *recorder);
bool mp_record_write(struct mp_recorder *recorder, struct mp_ring *ring,
		     const struct mp_record_context *context);

static __always_inline void mp_record_clear_stacks(struct minipmu_sample *sample)
{
	sample->nr_kernel = 0;
	sample->nr_user = 0;
	sample->nr_regs = 0;
	sample->padding = 0;
	sample->stack_bytes = 0;
}

static __always_inline u16 mp_record_state_flags(const struct pt_regs *user)
{
	if (!mp_stack_is_32bit(user))
		return 0;
	return MINIPMU_SAMPLE_32BIT | (mp_stack_is_thumb(user) ? MINIPMU_SAMPLE_THUMB : 0);
}

/* Whether a sample in user mode may take the short cut below. */
static __always_inline bool mp_record_can_be_bare(const struct mp_ring *ring)
{
	return ring->runway >= sizeof(struct minipmu_sample);
}

/* What mp_record_write() would do for the commonest sample, at a third of the cost. */
static __always_inline void mp_record_write_bare(struct mp_ring *ring, struct pt_regs *user,
						 u32 cpu, u64 time_ns, u64 weight, u16 flags)
{
	struct minipmu_sample *sample = mp_ring_at_head(ring);

	ring->runway -= sizeof(*sample);
	sample->record.size = sizeof(*sample);
	sample->record.type = MINIPMU_RECORD_SAMPLE;
	sample->record.flags = flags | MINIPMU_SAMPLE_USER_IP | mp_record_state_flags(user);
	sample->ip = instruction_pointer(user);
	sample->time_ns = time_ns;
	sample->weight = weight;
	sample->user_lr = mp_stack_user_lr(user);
	sample->pid = task_tgid_nr(current);
	sample->tid = task_pid_nr(current);
	sample->cpu = cpu;
	sample->lost = 0;
	mp_record_clear_stacks(sample);
	mp_ring_commit(ring, sizeof(*sample));
}

#endif
