/* SPDX-License-Identifier: GPL-2.0 */
/* Hooks that do nothing. A test build (MINIPMU_TEST=y) takes them from selftests/faults/. */
#ifndef MP_FAULT_H
#define MP_FAULT_H

#include <linux/errno.h>
#include <linux/minipmu.h>

#ifdef MINIPMU_TEST
#include <faults/inject.h>
#else
struct mp_core;

static inline int mp_fault_error(void) { return 0; }
static inline bool mp_fault_drop(void) { return false; }
static inline u64 mp_fault_clock(u64 ns) { return ns; }
static inline void mp_fault_disguise(struct minipmu_core *info) { }
static inline void mp_fault_count_access(void) { }
static inline void mp_tamper_stick(struct mp_core *core) { }
static inline long mp_tamper_ioctl(unsigned int cmd, unsigned long arg) { return -ENOTTY; }
#endif

#define mp_fault_alloc(allocation) (mp_fault_error() ? NULL : (allocation))

#endif
