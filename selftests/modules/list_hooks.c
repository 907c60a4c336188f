// SPDX-License-Identifier: GPL-2.0
/* The parameter @hooked names the kernel's tracepoints that have a probe, which no file shows. */
#include <linux/module.h>
#include <linux/tracepoint.h>

static void list_if_hooked(struct tracepoint *point, void *page)
{
	size_t length = strlen(page);

	if (rcu_access_pointer(point->funcs))
		snprintf(page + length, PAGE_SIZE - length, "%s\n", point->name);
}

static int list_hooked(char *page, const struct kernel_param *param)
{
	page[0] = '\0';
	for_each_kernel_tracepoint(list_if_hooked, page);
	return strlen(page);
}

static const struct kernel_param_ops list_hooked_ops = { .get = list_hooked };
module_param_cb(hooked, &list_hooked_ops, NULL, 0444);

MODULE_DESCRIPTION("Lists the tracepoints in use, for minipmu's tests");
MODULE_LICENSE("GPL");
