/* SPDX-License-Identifier: GPL-2.0 */
/* What the kernel counts for each thread anyway, so that following it costs a switch nothing. */
#ifndef MP_USAGE_H
#define MP_USAGE_H

#include <linux/minipmu.h>
#include <linux/sched.h>

/* A thread's own counts, as last seen. They may wrap. */
struct mp_usage {
	unsigned long switches;
	unsigned long migrations;
	unsigned long faults;
};

struct mp_usage mp_usage_of(const struct task_struct *task);
void mp_usage_add(struct minipmu_usage *total, const struct mp_usage *from,
		  const struct mp_usage *to);

#endif
