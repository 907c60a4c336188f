// SPDX-License-Identifier: GPL-2.0
/*
 * A plugin for QEMU 10, which keeps its timers out of exception returns.
 *
 * QEMU parks a core's counters before a return and resumes them after it, and
 * lets go of its big lock in between. If the timer that stands for an overflow
 * runs just then, it parks them a second time, which sets them all to zero.
 * While QEMU counts instructions its timers run on the cores' own thread, and
 * this cannot happen.
 */
#include "qemu_exports.h"

const int qemu_plugin_version = 4;

/* A bit for each core whose counters are parked. Under the big lock. */
static uintptr_t parked;
static pthread_cond_t none_parked = PTHREAD_COND_INITIALIZER;

static void park(void *cpu, void *bit)
{
	parked |= (uintptr_t)bit;
}

static void resume(void *cpu, void *bit)
{
	parked &= ~(uintptr_t)bit;
	if (!parked)
		pthread_cond_broadcast(&none_parked);
}

static void take_big_lock(pthread_mutex_t *lock, const char *file, int line)
{
	qemu_mutex_lock_impl(lock, file, line);
	while (parked && !qemu_in_vcpu_thread())
		pthread_cond_wait(&none_parked, lock);
}

static void watch_core(uint64_t id, unsigned int index)
{
	void *cpu = qemu_get_cpu(index), *bit = (void *)(1UL << index);

	arm_register_pre_el_change_hook(cpu, park, bit);
	arm_register_el_change_hook(cpu, resume, bit);
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
	bql_mutex_lock_func = take_big_lock;
	qemu_plugin_register_vcpu_init_cb(id, watch_core);
	return 0;
}
