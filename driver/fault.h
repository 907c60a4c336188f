/* SPDX-License-Identifier: GPL-2.0 */
/* Where a test build (MINIPMU_TEST=y) can misbehave on request. Otherwise, nothing. */
#ifndef MP_FAULT_H
#define MP_FAULT_H

#include <linux/errno.h>
#include <linux/minipmu.h>

struct mp_core;

#ifdef MINIPMU_TEST
int mp_fault_error(void);
bool mp_fault_drop(struct mp_core *core);
void mp_fault_stick(struct mp_core *core);
u64 mp_fault_clock(u64 ns);
void mp_fault_disguise(struct minipmu_core *info);
long mp_fault_ioctl(unsigned int cmd, unsigned long arg);
#else
static inline int mp_fault_error(void) { return 0; }
static inline bool mp_fault_drop(struct mp_core *core) { return false; }
static inline void mp_fault_stick(struct mp_core *core) { }
static inline u64 mp_fault_clock(u64 ns) { return ns; }
static inline void mp_fault_disguise(struct minipmu_core *info) { }
static inline long mp_fault_ioctl(unsigned int cmd, unsigned long arg) { return -ENOTTY; }
#endif

#define mp_fault_alloc(allocation) (mp_fault_error() ? NULL : (allocation))

#endif
