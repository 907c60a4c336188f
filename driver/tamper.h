/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MP_TAMPER_H
#define MP_TAMPER_H

#include "core.h"

#ifdef MINIPMU_TEST
void mp_tamper_stick(struct mp_core *core);
long mp_tamper_ioctl(unsigned int cmd, unsigned long arg);
#else
static inline void mp_tamper_stick(struct mp_core *core) { }
static inline long mp_tamper_ioctl(unsigned int cmd, unsigned long arg) { return -ENOTTY; }
#endif

#endif
