// SPDX-License-Identifier: GPL-2.0
/* Whether a thread may read the counters itself, and the page that it needs for that. */
#include <linux/gfp.h>
#include <linux/moduleparam.h>

#include "direct.h"

static bool user_access;
module_param(user_access, bool, 0644);
MODULE_PARM_DESC(user_access, "allow anybody direct reads on ARMv7, where they also allow writes");

enum minipmu_direct mp_direct_state(const struct mp_core *core, bool privileged)
{
	if (core->userenr_on == MP_USERENR_ALL && !privileged && !READ_ONCE(user_access))
		return MINIPMU_DIRECT_NEEDS_PARAMETER;
	return core->userenr_on ? MINIPMU_DIRECT_ON : MINIPMU_DIRECT_BORROWED;
}

int mp_direct_init(struct mp_direct *direct, enum minipmu_direct state)
{
	direct->page = mp_fault_alloc((void *)get_zeroed_page(GFP_KERNEL));
	if (!direct->page)
		return -ENOMEM;
	direct->page->direct = state;
	direct->seq = MP_DIRECT_SEQ_STEP / 2;
	direct->on = state == MINIPMU_DIRECT_ON;
	return 0;
}

void mp_direct_free(struct mp_direct *direct)
{
	free_page((unsigned long)direct->page);
}
