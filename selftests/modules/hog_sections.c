// SPDX-License-Identifier: GPL-2.0
/*
 * Code outside any handler that runs with interrupts off for a known share of
 * its time. Write "OFF_NS EVERY_NS ROUNDS" to the parameter @run, and the writer
 * spends the first OFF_NS of each round so.
 */
#include <linux/irqflags.h>
#include <linux/module.h>
#include <linux/sched/signal.h>

#include "hog.h"

static noinline void hog_irqs_off(unsigned int ns)
{
	local_irq_disable();
	hog_until(ktime_get_ns() + ns);
	local_irq_enable();
	/* A real core runs on a little before it takes a pending interrupt. */
	asm volatile(".rept 64\n\tnop\n\t.endr");
}

static noinline void hog_irqs_on(u64 end_ns)
{
	hog_until(end_ns);
}

static int hog_run(const char *text, const struct kernel_param *param)
{
	unsigned int off_ns, every_ns, rounds;
	u64 end_ns = ktime_get_ns();

	if (sscanf(text, "%u %u %u", &off_ns, &every_ns, &rounds) != 3 ||
	    off_ns > every_ns / 2 || every_ns > HOG_MAX_NS)
		return -EINVAL;

	while (rounds--) {
		end_ns += every_ns;
		hog_irqs_off(off_ns);
		hog_irqs_on(end_ns);
		if (signal_pending(current))
			return -EINTR;
		cond_resched();
	}
	return 0;
}

static const struct kernel_param_ops hog_run_ops = { .set = hog_run };
module_param_cb(run, &hog_run_ops, NULL, 0200);

MODULE_DESCRIPTION("Sections of a known length with interrupts off, for minipmu's tests");
MODULE_LICENSE("GPL");
