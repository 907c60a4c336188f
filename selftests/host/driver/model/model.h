/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The driver's sampler on a model of a board, in the model's own time. It has what
 * an emulator hides: counters that stop in idle, slow interrupts, coarse timers and
 * lost overflow flags. The model keeps the true counts. Runs are seeded.
 */
#ifndef MODEL_H
#define MODEL_H

#include <linux/minipmu.h>
#include <stdbool.h>
#include <stdint.h>

#define US 1000ULL
#define MS (1000 * US)

#define MODEL_PHASES	8
/* The one event besides cycles. Each phase has its own rate of them. */
#define MODEL_MISSES	0x03

/* All zero is a quick board at 1 GHz, with an interrupt of our own and fine timers. */
struct board {
	double ghz;
	double later_ghz;		/* from half way through the run */
	uint64_t entry_ns, exit_ns;	/* of every interrupt */
	uint64_t line_delay_ns;		/* the longest from an overflow to its interrupt */
	bool a8;			/* PMUv1, which drops writes to running cycles */
	bool counts_in_idle;
	bool borrowed;
	bool untraced;
	bool no_line;
	uint64_t clock_step_ns;
	uint64_t least_delay_ns;	/* of the timer */
	uint64_t tick_ns;		/* if timers fire only on ticks */
	unsigned int loses_first;	/* so many overflow flags, from the self-test's on */
	unsigned int loses_one_in;	/* of those after it */
	bool line_dies;			/* after the self-test; the flags still rise */
	uint64_t heals_ns;		/* those two faults end so far into the run */
};

enum activity {
	END,
	USER,
	KERNEL,
	IRQS_OFF,
	IRQ_HANDLER,	/* interrupts the phase before it */
	TIMER_HANDLER,	/* likewise */
	IDLE,		/* until the round is so old */
	AWAY,		/* the same, but a measured thread is switched out */
	REPLACED,	/* the thread exits, and a new one takes over */
};

struct phase {
	enum activity activity;
	uint64_t ns;
	double misses_per_us;
};

struct scenario {
	struct board board;
	struct phase phases[MODEL_PHASES];	/* a round, which is repeated */
	uint64_t run_ns;
	struct minipmu_event event;		/* cycles, if the code is zero */
	uint64_t period;			/* 4,000 a second, if this is zero */
	uint32_t flags;
	uint32_t seed;
};

struct outcome {
	struct minipmu_result result;
	struct {
		double events;		/* the true count, without interrupts' own */
		bool idle;
		uint64_t weight;
		uint64_t samples;
		uint64_t irqs_off_weight;
	} phases[MODEL_PHASES];
	double events;			/* the true count */
	uint64_t ns;			/* the whole run */
	uint64_t interrupt_ns;		/* of that, in the driver's interrupts */
	uint64_t interrupts;
	uint64_t stray_weight;		/* given to handlers that are not the workload's */
	uint64_t last_by_timer_ns;	/* how far into the run such samples last came */
	uint64_t last_throttled_ns;
	uint64_t flags_lost;
};

struct outcome model_run(const struct scenario *scenario);

#endif
