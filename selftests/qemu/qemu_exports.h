/* SPDX-License-Identifier: GPL-2.0 */
/* What whole_returns.c takes from QEMU 10, for which Debian ships no headers. */
#ifndef QEMU_EXPORTS_H
#define QEMU_EXPORTS_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

/* QEMU's own mutex starts with a pthread's. */
extern void (*bql_mutex_lock_func)(pthread_mutex_t *lock, const char *file, int line);
void qemu_mutex_lock_impl(pthread_mutex_t *lock, const char *file, int line);

bool qemu_in_vcpu_thread(void);
void *qemu_get_cpu(int index);
void arm_register_pre_el_change_hook(void *cpu, void (*hook)(void *cpu, void *bit), void *bit);
void arm_register_el_change_hook(void *cpu, void (*hook)(void *cpu, void *bit), void *bit);
void qemu_plugin_register_vcpu_init_cb(uint64_t id, void (*init)(uint64_t id, unsigned int index));

#endif
