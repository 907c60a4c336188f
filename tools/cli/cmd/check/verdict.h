/* SPDX-License-Identifier: GPL-2.0 */
/* What `check` learns about a machine, and what it makes of that. */
#ifndef MINIPMU_VERDICT_H
#define MINIPMU_VERDICT_H

#include <stdbool.h>
#include <stdio.h>

#include <minipmu.h>

struct surveyed_cpu {
	int error;			/* the errno of minipmu_get_core(), or zero */
	struct minipmu_core core;	/* valid if there was no error */
};

/* All that the verdict rests on. */
struct survey {
	bool module_loaded;		/* sysfs lists the module */
	int device_error;		/* the errno of minipmu_get_info(), or zero */
	int meter_error;		/* the errno of opening a meter for cycles, or zero */
	char error_text[384];		/* the library's sentence for either error */
	struct minipmu_info info;	/* all zero after a @device_error */
	struct surveyed_cpu *cpus;	/* @info.nr_cpus of them */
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

/* Something that a user should know. */
struct finding {
	const char *name;	/* never changes, so that scripts can match it */
	bool fault;		/* cycles or events cannot be counted; else this is only a limit */
	const char *summary;
	const char *cause;	/* the likely one, or NULL for &survey.error_text */
	const char *remedy;
};

extern const struct finding findings[NR_FINDINGS];

/* How the overflow interrupt fared. */
struct irq_state {
	const char *name;	/* in JSON */
	const char *text;
	unsigned int found;
};

struct irq_state irq_state(const struct minipmu_core *core);

unsigned int verdict_on_machine(const struct survey *survey);
unsigned int verdict_on_core(const struct minipmu_core *core);

/* Whether cycles and events can be counted now, on every online CPU. */
bool verdict_is_good(const struct survey *survey);

void verdict_print(FILE *out, const struct survey *survey);
void verdict_print_json(FILE *out, const struct survey *survey);

#endif
