/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MP_SCHED_H
#define MP_SCHED_H

#include "core.h"
#include "sampler.h"

void mp_sched_program(struct mp_core *core);
void mp_sched_check(struct mp_core *core);
void mp_sched_update(struct mp_core *core);
void mp_sched_service(struct mp_core *core, const struct mp_wake *wake);
void mp_sched_wipe(struct mp_core *core);
void mp_sched_in(struct mp_core *core, struct list_head *after);
void mp_sched_out(struct mp_core *core, bool cpu_meters_too);

#endif
