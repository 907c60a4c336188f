/* SPDX-License-Identifier: GPL-2.0 */
/* What the rest of the system does meanwhile: hotplug, perf, loading, and running out of memory. */
#ifndef STRESS_SYSTEM_H
#define STRESS_SYSTEM_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <sys/types.h>

#include <minipmu.h>

void bout_of_hotplug(void);
void bout_of_rare_hotplug(void);
void bout_of_perf(void);
void bout_of_pinned_perf(void);
void bout_of_no_memory(void);

int open_perf(struct perf_event_attr attr, pid_t pid, int cpu);
int load_module(bool test_build, const char *parameters);
int unload_module(void);
int live_a_meter(enum minipmu_scope scope);
unsigned int fail_each_allocation(const char *countdown, enum minipmu_scope scope);
const char *kernel_countdown(void);

#endif
