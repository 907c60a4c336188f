// SPDX-License-Identifier: GPL-2.0
/*
 * Handlers that take a known share of the core which loads this module. In each
 * @every_ns, a timer's handler runs for @timer_ns and an interrupt's for @irq_ns.
 */
#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/module.h>

#include "../../driver/compat.h"
#include "hog.h"

static uint every_ns, timer_ns, irq_ns;
module_param(every_ns, uint, 0444);
module_param(timer_ns, uint, 0444);
module_param(irq_ns, uint, 0444);

static struct hrtimer hog_timer;
static int hog_irq;

static irqreturn_t hog_irq_handler(int irq, void *unused)
{
	hog_until(ktime_get_ns() + irq_ns);
	return IRQ_HANDLED;
}

/* The interrupt has no device. It is raised from here, as a GPIO controller raises a pin's. */
static enum hrtimer_restart hog_timer_handler(struct hrtimer *timer)
{
	if (irq_ns)
		generic_handle_irq(hog_irq);
	hog_until(ktime_get_ns() + timer_ns);
	hrtimer_forward_now(timer, every_ns);
	return HRTIMER_RESTART;
}

static int __init hog_handlers_init(void)
{
	int err;

	/* Leave enough of the core to unload this again. */
	if (every_ns < 100 * NSEC_PER_USEC || every_ns > HOG_MAX_NS ||
	    (u64)timer_ns + irq_ns > every_ns / 2)
		return -EINVAL;

	/* With no owner, or requesting it would keep this module loaded for good. */
	hog_irq = __irq_alloc_descs(-1, 1, 1, NUMA_NO_NODE, NULL, NULL);
	if (hog_irq < 0)
		return hog_irq;
	irq_set_chip_and_handler(hog_irq, &dummy_irq_chip, handle_simple_irq);
	irq_clear_status_flags(hog_irq, IRQ_NOREQUEST);
	err = request_irq(hog_irq, hog_irq_handler, IRQF_NO_THREAD, KBUILD_MODNAME, NULL);
	if (err) {
		irq_free_desc(hog_irq);
		return err;
	}

	hrtimer_setup(&hog_timer, hog_timer_handler, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	hrtimer_start(&hog_timer, every_ns, HRTIMER_MODE_REL_PINNED_HARD);
	return 0;
}

static void __exit hog_handlers_exit(void)
{
	hrtimer_cancel(&hog_timer);
	free_irq(hog_irq, NULL);
	irq_free_desc(hog_irq);
}

module_init(hog_handlers_init);
module_exit(hog_handlers_exit);

MODULE_DESCRIPTION("Handlers with a known share of a core, for minipmu's tests");
MODULE_LICENSE("GPL");
