/* SPDX-License-Identifier: GPL-2.0 */
/* What the hooks of driver/fault.h are in a test build. */
#ifndef MP_INJECT_H
#define MP_INJECT_H

#include <linux/minipmu.h>

struct mp_core;

int mp_fault_error(void);
bool mp_fault_drop(void);
u64 mp_fault_clock(u64 ns);
void mp_fault_disguise(struct minipmu_core *info);

extern unsigned int mp_fault_accesses;
static inline void mp_fault_count_access(void) { mp_fault_accesses++; }

void mp_tamper_stick(struct mp_core *core);
long mp_tamper_ioctl(unsigned int cmd, unsigned long arg);

#endif
