/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MP_HOOKS_H
#define MP_HOOKS_H

/* From hooks_trace.c, or else from hooks_arm.c. */
#define MP_HOOKS_EXIST (IS_ENABLED(CONFIG_TRACEPOINTS) || IS_ENABLED(CONFIG_ARM))

#if MP_HOOKS_EXIST
int mp_hooks_attach(void);
void mp_hooks_detach(void);
void mp_hooks_drain(void);
#else
static inline int mp_hooks_attach(void) { return 0; }
static inline void mp_hooks_detach(void) { }
static inline void mp_hooks_drain(void) { }
#endif

#endif
