/* SPDX-License-Identifier: GPL-2.0 */
/* Where a test build (MINIPMU_TEST=y) can misbehave on request. Otherwise, nothing. */
#ifndef MP_FAULT_H
#define MP_FAULT_H

#include <linux/errno.h>
#include <linux/minipmu.h>

#ifdef MINIPMU_TEST
int mp_fault_error(void);
bool mp_fault_drop(void);
u64 mp_fault_clock(u64 ns);
void mp_fault_disguise(struct minipmu_core *info);

extern unsigned int mp_fault_accesses;
static inline void mp_fault_count_access(void) { mp_fault_accesses++; }
#else
static inline int mp_fault_error(void) { return 0; }
static inline bool mp_fault_drop(void) { return false; }
static inline u64 mp_fault_clock(u64 ns) { return ns; }
static inline void mp_fault_disguise(struct minipmu_core *info) { }
static inline void mp_fault_count_access(void) { }
#endif

#define mp_fault_alloc(allocation) (mp_fault_error() ? NULL : (allocation))

#endif
