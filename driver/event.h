/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MP_EVENT_H
#define MP_EVENT_H

#include <linux/minipmu.h>

#define MP_EVENT_MODES (MINIPMU_EVENT_USER_ONLY | MINIPMU_EVENT_KERNEL_ONLY)

int mp_event_type(const struct minipmu_event *event, const struct minipmu_core *info, u32 *type);

#endif
