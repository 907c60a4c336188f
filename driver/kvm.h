/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MP_KVM_H
#define MP_KVM_H

#include "core.h"

#ifdef CONFIG_KVM
void mp_kvm_follow_unload(void);
#else
static inline void mp_kvm_follow_unload(void) { }
#endif

/* From the switch hook, in the thread that leaves. */
static inline void mp_kvm_switch(void)
{
	if (unlikely(mp_core_has_guest()))
		mp_kvm_follow_unload();
}

#endif
