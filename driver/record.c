// SPDX-License-Identifier: GPL-2.0
/*
 * Writing a record about a thread whose memory this CPU sees. It lies in memory
 * that user space can write, so nothing is ever read back from it.
 */
#include <linux/pid_namespace.h>
#include <linux/sched/task_stack.h>

#include "record.h"

u32 mp_record_max_bytes(const struct minipmu_sampling *sampling)
{
	u32 words = 0;

	if (sampling->flags & MINIPMU_SAMPLING_KERNEL_CHAIN)
		words += MINIPMU_MAX_CALLERS;
	if (sampling->flags & MINIPMU_SAMPLING_USER_CHAIN)
		words += MINIPMU_MAX_CALLERS;
	if (sampling->stack_bytes)
		words += MP_STACK_MAX_REGS;
	if (sampling->flags & MINIPMU_SAMPLING_WAITS)
		words += sizeof(struct minipmu_wait) / sizeof(u64);
	return sizeof(struct minipmu_sample) + words * sizeof(u64) + sampling->stack_bytes;
}

static void mp_record_wake_now(struct irq_work *work)
{
	struct mp_recorder *recorder = container_of(work, struct mp_recorder, wake);

	if (recorder->news)
		mp_news_hasten(recorder->news);
	wake_up_interruptible_all(&recorder->wait);
}

static void mp_record_wake(struct mp_recorder *recorder)
{
	/* The barrier in here pairs with the one in mp_chardev_poll(). */
	if (wq_has_sleeper(&recorder->wait))
		irq_work_queue(&recorder->wake);
}

void mp_record_init(struct mp_recorder *recorder, const struct minipmu_sampling *sampling,
		    struct task_struct *reader)
{
	recorder->sampling = *sampling;
	recorder->max_bytes = mp_record_max_bytes(sampling);
	recorder->pid_ns = get_pid_ns(task_active_pid_ns(reader));
	recorder->bare = recorder->max_bytes == sizeof(struct minipmu_sample) &&
			 recorder->pid_ns == &init_pid_ns &&
			 !(sampling->flags & MINIPMU_SAMPLING_NEWS);
	init_waitqueue_head(&recorder->wait);
	init_irq_work(&recorder->wake, mp_record_wake_now);
}

/* Once no CPU can write. */
void mp_record_exit(struct mp_recorder *recorder)
{
	irq_work_sync(&recorder->wake);
	mp_news_destroy(recorder->news);
	put_pid_ns(recorder->pid_ns);
}

/* The user registers point into memory that an exec has replaced, or an exit given up. */
static bool mp_record_program_is_gone(const struct task_struct *task)
{
	return task->in_execve || !task->mm;
}

/* Returns the bytes written to sample->data. Either set of registers may be NULL. */
static noinline u32 mp_record_stacks(struct minipmu_sample *sample,
				     const struct minipmu_sampling *sampling,
				     struct task_struct *task, unsigned long handler,
				     struct pt_regs *kernel, struct pt_regs *user)
{
	unsigned int nr_kernel = 0, nr_user = 0, nr_regs = 0;
	u64 *data = sample->data;
	u32 stack_bytes = 0;

	if (mp_record_program_is_gone(task))
		user = NULL;

	if (handler && sampling->flags & MINIPMU_SAMPLING_KERNEL_CHAIN)
		data[nr_kernel++] = handler;
	if (kernel && sampling->flags & MINIPMU_SAMPLING_KERNEL_CHAIN)
		nr_kernel += mp_stack_walk_kernel(data + nr_kernel, MINIPMU_MAX_CALLERS - nr_kernel,
						  task, kernel);
	data += nr_kernel;
	if (user && sampling->flags & MINIPMU_SAMPLING_USER_CHAIN)
		nr_user = mp_stack_walk_user(data, user,
					     sampling->flags & MINIPMU_SAMPLING_FULL_CHAIN);
	data += nr_user;
	if (user && sampling->stack_bytes) {
		nr_regs = mp_stack_copy_regs(data, user);
		data += nr_regs;
		stack_bytes = mp_stack_copy(data, user_stack_pointer(user), sampling->stack_bytes);
	}

	sample->nr_kernel = nr_kernel;
	sample->nr_user = nr_user;
	sample->nr_regs = nr_regs;
	sample->stack_bytes = stack_bytes;
	return (data - sample->data) * sizeof(*data) + stack_bytes;
}

/* Returns MINIPMU_SAMPLE_NEWS if there may be some. */
static u16 mp_record_ids(struct minipmu_sample *sample, struct mp_recorder *recorder,
			 const struct mp_record_context *context, struct task_struct *task,
			 bool shows_program)
{
	u32 pid = task_tgid_nr(task), tid = task_pid_nr(task);

	if (unlikely(recorder->pid_ns != &init_pid_ns)) {
		pid = task_tgid_nr_ns(task, recorder->pid_ns);
		tid = task_pid_nr_ns(task, recorder->pid_ns);
	}
	sample->pid = pid;
	sample->tid = tid;
	if (likely(!recorder->news) ||
	    !mp_news_note(recorder->news, task, shows_program, pid, tid, context->time_ns))
		return 0;
	/* A wait may be written under the scheduler's lock, where nothing can be woken. */
	if (context->wait)
		irq_work_queue(&recorder->wake);
	else
		mp_news_hasten(recorder->news);
	return MINIPMU_SAMPLE_NEWS;
}

/* The user registers of a thread that is in the kernel, if it has any that may be shown. */
static struct pt_regs *mp_record_user_regs(struct task_struct *task,
					   const struct mp_vetting *vetting)
{
	if (!(task->mm || task->flags & PF_EXITING) || task->flags & (PF_KTHREAD | PF_IO_WORKER))
		return NULL;
	return vetting && mp_access_hides_program(vetting, task) ? NULL : task_pt_regs(task);
}

/* On the ring's CPU, with interrupts off. Returns false if the ring is full. */
bool mp_record_write(struct mp_recorder *recorder, struct mp_ring *ring,
		     const struct mp_record_context *context)
{
	const struct minipmu_sampling *sampling = &recorder->sampling;
	bool shows_kernel = !(sampling->flags & MINIPMU_SAMPLING_USER_IP);
	struct pt_regs *user = context->regs, *kernel = NULL;
	struct task_struct *task = context->task ?: current;
	struct minipmu_sample *sample;
	u32 size = sizeof(*sample);
	u16 flags = context->flags;
	unsigned long ip = 0, handler = 0;

	sample = mp_ring_reserve(ring, recorder->max_bytes);
	if (unlikely(!sample)) {
		WRITE_ONCE(ring->lost, ring->lost + (ring->lost != U32_MAX));
		ring->runway = 0;
		mp_record_wake(recorder);
		return false;
	}

	if (unlikely(!user || !user_mode(user))) {
		flags |= MINIPMU_SAMPLE_IN_KERNEL;
		if (shows_kernel)
			kernel = user;
		user = mp_record_user_regs(task, context->vetting);
		/* It is too late to tell what was at that address. */
		if (recorder->news && mp_record_program_is_gone(task))
			user = NULL;
	}
	/* Whoever may not have a handler's address still learns that interrupts were off. */
	if (unlikely(context->handler)) {
		if (shows_kernel)
			handler = mp_stack_entry_point(context->handler);
		flags |= MINIPMU_SAMPLE_IN_KERNEL |
			 (handler ? MINIPMU_SAMPLE_IN_HANDLER : MINIPMU_SAMPLE_IRQS_OFF);
	}
	if (user)
		flags |= mp_record_state_flags(user);
	if (unlikely(handler)) {
		ip = handler;
	} else if (kernel) {
		ip = instruction_pointer(kernel);
	} else if (user) {
		ip = instruction_pointer(user);
		flags |= MINIPMU_SAMPLE_USER_IP;
	}

	sample->ip = ip;
	sample->time_ns = context->time_ns;
	sample->weight = context->weight;
	sample->user_lr = user ? mp_stack_user_lr(user) : 0;
	flags |= mp_record_ids(sample, recorder, context, task, user);
	sample->cpu = smp_processor_id();
	sample->lost = ring->lost;
	mp_record_clear_stacks(sample);
	if (recorder->max_bytes > size) {
		size += mp_record_stacks(sample, sampling, task, handler, kernel, user);
		if (context->wait) {
			memcpy((void *)sample + size, context->wait, sizeof(*context->wait));
			size += sizeof(*context->wait);
		}
	}
	sample->record = (struct minipmu_record){ size, context->type, flags };
	WRITE_ONCE(ring->lost, 0);

	if (mp_ring_commit(ring, size) >= sampling->wakeup_bytes)
		mp_record_wake(recorder);
	if (recorder->bare)
		mp_ring_look_ahead(ring, sampling->wakeup_bytes);
	return true;
}
