/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MP_STANDIN_H
#define MP_STANDIN_H

#include "core.h"

#ifdef CONFIG_ARM_PMU
int mp_standin_begin(struct perf_event *guard);
void mp_standin_end(void);
#else
static inline int mp_standin_begin(struct perf_event *guard) { return 0; }
static inline void mp_standin_end(void) { }
#endif

#endif
