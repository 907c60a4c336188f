// SPDX-License-Identifier: GPL-2.0
/*
 * How long interrupts stay off, to within WATCH_NS: a timer notes how late it is. Writing
 * the parameter @longest_ns starts it on that core, and reading stops it and gives the most.
 */
#include <linux/module.h>

#include "../../driver/compat.h"

#define WATCH_NS (3 * NSEC_PER_USEC)

static unsigned int longest_ns;
static struct hrtimer watch_timer;

static enum hrtimer_restart watch_look(struct hrtimer *timer)
{
	ktime_t now = ktime_get();

	longest_ns = max_t(s64, longest_ns, now - hrtimer_get_expires(timer));
	hrtimer_set_expires(timer, now + WATCH_NS);
	return HRTIMER_RESTART;
}

static int watch_start(const char *text, const struct kernel_param *param)
{
	longest_ns = 0;
	hrtimer_start(&watch_timer, WATCH_NS, HRTIMER_MODE_REL_PINNED_HARD);
	return 0;
}

static int watch_stop(char *page, const struct kernel_param *param)
{
	hrtimer_cancel(&watch_timer);
	return param_get_uint(page, param);
}

static const struct kernel_param_ops watch_ops = { .set = watch_start, .get = watch_stop };
module_param_cb(longest_ns, &watch_ops, &longest_ns, 0644);

static int __init watch_init(void)
{
	hrtimer_setup(&watch_timer, watch_look, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	return 0;
}
module_init(watch_init);

static void __exit watch_exit(void)
{
	hrtimer_cancel(&watch_timer);
}
module_exit(watch_exit);

MODULE_DESCRIPTION("Times the longest stretch with interrupts off, for minipmu's bench");
MODULE_LICENSE("GPL");
