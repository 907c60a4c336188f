// SPDX-License-Identifier: GPL-2.0
/* A module that does wrong on request, to show that the rig notices. */
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/slab.h>

static char *fault = "";
module_param(fault, charp, 0);

static DEFINE_SPINLOCK(lock);
static char *buffer;

static int __init bad_init(void)
{
	if (!strcmp(fault, "leak")) {
		/* Many, since a stale pointer on some stack can hide one. */
		for (int i = 0; i < 16; i++)
			WRITE_ONCE(buffer, kmalloc(64, GFP_KERNEL));
	} else if (!strcmp(fault, "use-after-free")) {
		WRITE_ONCE(buffer, kmalloc(64, GFP_KERNEL));
		kfree(buffer);
		WRITE_ONCE(*READ_ONCE(buffer), 1);
	} else if (!strcmp(fault, "sleep")) {
		spin_lock(&lock);
		msleep(20);
		spin_unlock(&lock);
	} else {
		WARN_ON(1);
	}
	return 0;
}
module_init(bad_init);

MODULE_DESCRIPTION("Faults for testing minipmu's test rig");
MODULE_LICENSE("GPL");
