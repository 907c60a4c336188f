/* SPDX-License-Identifier: GPL-2.0 */
/* What `check` learns about a machine, and what it makes of that. */
#ifndef MINIPMU_VERDICT_H
#define MINIPMU_VERDICT_H

#include <stdbool.h>
#include <stdio.h>

#include <minipmu.h>

/**
 * struct surveyed_cpu - one CPU
 * @error: the errno of minipmu_get_core(), or zero
 * @core: valid if there was no error
 */
struct surveyed_cpu {
	int error;
	struct minipmu_core core;
};

/**
 * struct survey - all that the verdict rests on
 * @module_loaded: sysfs lists the module
 * @device_error: the errno of minipmu_get_info(), or zero
 * @meter_error: the errno of opening a meter for cycles, or zero
 * @error_text: the library's sentence for either error
 * @info: all zero after a @device_error
 * @cpus: &minipmu_info.nr_cpus of them
 */
struct survey {
	bool module_loaded;
	int device_error;
	int meter_error;
	char error_text[384];
	struct minipmu_info info;
	struct surveyed_cpu *cpus;
};

enum finding_id {
	FINDING_NOT_LOADED,
	FINDING_NO_DEVICE,
	FINDING_NOT_PERMITTED,
	FINDING_DRIVER_ERROR,
	FINDING_PINNED,
	FINDING_NO_PMU,
	FINDING_NO_THREADS,
	FINDING_UNPRIVILEGED,
	FINDING_UNTESTED,
	FINDING_CYCLES_DEAD,
	FINDING_NO_COUNTERS,
	FINDING_EVENTS_NEED_SECURE_ACCESS,
	FINDING_EVENTS_NEED_DEBUG_SIGNAL,
	FINDING_EVENTS_FORBIDDEN,
	FINDING_EVENTS_USER_ONLY,
	FINDING_IRQ_NO_NODE,
	FINDING_IRQ_NONE,
	FINDING_IRQ_SHARED,
	FINDING_IRQ_UNAVAILABLE,
	FINDING_IRQ_SILENT,
	FINDING_IRQ_STUCK,
	FINDING_READS_NEED_PARAMETER,
	FINDING_READS_BORROWED,
	NR_FINDINGS
};

/* A set of findings is a mask of these. */
#define FOUND(id) (1U << (id))

/**
 * struct finding - something that a user should know
 * @name: never changes, so that scripts can match it
 * @fault: cycles or events cannot be counted; otherwise this is only a limit
 * @summary: what was found
 * @cause: the likely one, or NULL for &survey.error_text
 * @remedy: what to do
 */
struct finding {
	const char *name;
	bool fault;
	const char *summary;
	const char *cause;
	const char *remedy;
};

extern const struct finding findings[NR_FINDINGS];

unsigned int verdict_on_machine(const struct survey *survey);
unsigned int verdict_on_core(const struct minipmu_core *core);

/* Whether cycles and events can be counted now, on every online CPU. */
bool verdict_is_good(const struct survey *survey);

void verdict_print(FILE *out, const struct survey *survey);
void verdict_print_json(FILE *out, const struct survey *survey);

#endif
