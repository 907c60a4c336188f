/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MP_HOOKS_H
#define MP_HOOKS_H

#include <linux/bits.h>

/* From hooks_trace.c, or else from hooks_arm.c. */
#define MP_HOOKS_EXIST (IS_ENABLED(CONFIG_TRACEPOINTS) || IS_ENABLED(CONFIG_ARM))

/* Switches, forks, execs and exits. */
#define MP_HOOKS_TASKS		BIT(0)
/* The kernel driver's interrupt. */
#define MP_HOOKS_BORROWED_IRQ	BIT(1)
/* Both ends of every handler. The whole system pays for these, so only while sampling. */
#define MP_HOOKS_BRACKETS	BIT(2)

/* mp_hooks_set() attaches those given, and detaches the rest. After an error, call it again. */
#if MP_HOOKS_EXIST
int mp_hooks_set(unsigned int hooks);
void mp_hooks_drain(void);
#else
static inline int mp_hooks_set(unsigned int hooks) { return 0; }
static inline void mp_hooks_drain(void) { }
#endif

#endif
