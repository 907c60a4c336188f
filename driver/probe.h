/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MP_PROBE_H
#define MP_PROBE_H

#include "core.h"

bool mp_probe_identify(struct mp_core *core);
void mp_probe_test(struct mp_core *core);
u32 mp_probe_usable(struct mp_core *core);

#endif
