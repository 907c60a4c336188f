// SPDX-License-Identifier: GPL-2.0
/*
 * How long interrupts stay off on the core that loads this, to within WATCH_NS: a timer
 * notes how late it is. The parameter @longest_ns has the most since it was last zeroed.
 */
#include <linux/module.h>

#include "../../driver/compat.h"

#define WATCH_NS (3 * NSEC_PER_USEC)

static unsigned int longest_ns;
module_param(longest_ns, uint, 0644);

static struct hrtimer watch_timer;

static enum hrtimer_restart watch_look(struct hrtimer *timer)
{
	ktime_t now = ktime_get();

	longest_ns = max_t(s64, longest_ns, now - hrtimer_get_expires(timer));
	hrtimer_set_expires(timer, now + WATCH_NS);
	return HRTIMER_RESTART;
}

static int __init watch_init(void)
{
	hrtimer_setup(&watch_timer, watch_look, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	hrtimer_start(&watch_timer, WATCH_NS, HRTIMER_MODE_REL_PINNED_HARD);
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
