// SPDX-License-Identifier: GPL-2.0
/*
 * rhythms MODE WORK ROUNDS [EXTRA]: programs whose profile is known, and whose
 * rhythm a sampler can fall into step with. WORK is in instructions a round.
 *
 *	loop		a70, b20 and c10 get those percentages of the work
 *	clock		the same, woken for a round every EXTRA nanoseconds
 *	poll		as clock, but it watches the time and never sleeps
 *	syscalls	as loop, after one to three reads of EXTRA bytes
 *	threads		brief runs WORK in a new thread, then steady runs as much
 *	forks		the same with a new process
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "shares.h"

#define NSEC_PER_SEC	1000000000UL
#define MOST		2000000000UL	/* half as much again still fits in 32 bits */

static unsigned long work, extra;

/* Mostly in long blocks, which an emulator runs many times faster than a tight loop. */
static inline __attribute__((__always_inline__)) void burn(unsigned long instructions)
{
	unsigned long blocks = instructions / 100;

	if (blocks)
		asm volatile("1: .rept 98\n\tnop\n\t.endr\n\t"
			     "subs %0, %0, #1\n\tbne 1b" : "+r"(blocks) : : "cc");
	spin(instructions % 100 / 2);
}

static APART void a70(unsigned long instructions)
{
	burn(instructions);
}

static APART void b20(unsigned long instructions)
{
	burn(instructions);
}

static APART void c10(unsigned long instructions)
{
	burn(instructions);
}

static APART void brief(unsigned long instructions)
{
	burn(instructions);
}

static APART void steady(unsigned long instructions)
{
	burn(instructions);
}

static void stages(unsigned long instructions)
{
	a70(instructions / 10 * 7);
	b20(instructions / 10 * 2);
	c10(instructions / 10);
}

/* Within half of WORK either way. Each second call makes up for the first, so the mean is exact. */
static unsigned long uneven_work(void)
{
	static unsigned long owed;
	unsigned long now = owed ?: work / 2 + random() % work;

	owed = owed ? 0 : 2 * work - now;
	return now;
}

static void loop_round(void)
{
	stages(work);
}

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

/* A round that starts late does not move the later ones. */
static uint64_t next_start_ns(void)
{
	static uint64_t start;

	start = (start ?: now_ns()) + extra;
	return start;
}

static void clock_round(void)
{
	uint64_t ns = next_start_ns();
	struct timespec start = { ns / NSEC_PER_SEC, ns % NSEC_PER_SEC };

	errno = clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &start, NULL);
	if (errno)
		err(1, "clock_nanosleep");
	stages(work);
}

static void poll_round(void)
{
	uint64_t start = next_start_ns(), now;

	/* Reading the clock is slow, so first spend a safe part of what is left. */
	while ((now = now_ns()) < start)
		burn((start - now) / 8);
	stages(work);
}

static void syscalls_round(void)
{
	static char *buffer;
	static int zeros;

	if (!buffer) {
		buffer = malloc(extra);
		zeros = open("/dev/zero", O_RDONLY);
		if (!buffer || zeros < 0)
			err(1, "cannot prepare to read /dev/zero");
	}
	for (int reads = 1 + random() % 3; reads; reads--)
		if (read(zeros, buffer, extra) < 0)
			err(1, "/dev/zero");
	stages(uneven_work());
}

static void *brief_thread(void *unused)
{
	brief(work);
	return unused;
}

static void threads_round(void)
{
	pthread_t thread;

	errno = pthread_create(&thread, NULL, brief_thread, NULL) ?: pthread_join(thread, NULL);
	if (errno)
		err(1, "cannot run a thread");
	steady(uneven_work());
}

static void forks_round(void)
{
	pid_t child = fork();

	if (!child) {
		brief(work);
		_exit(0);
	}
	if (child < 0 || waitpid(child, NULL, 0) < 0)
		err(1, "cannot run a process");
	steady(uneven_work());
}

static const struct mode {
	const char *name;
	void (*round)(void);
	bool has_extra;
} modes[] = {
	{ "loop", loop_round, false },
	{ "clock", clock_round, true },
	{ "poll", poll_round, true },
	{ "syscalls", syscalls_round, true },
	{ "threads", threads_round, false },
	{ "forks", forks_round, false },
	{}
};

/* As in 20000 or 2e4. */
static unsigned long parse_argument(const char *name, const char *text, unsigned long least)
{
	char *end;
	double value = strtod(text, &end);

	if (*end || !(value >= least && value <= MOST) || value != (unsigned long)value)
		errx(2, "%s is a whole number from %lu to %lu, not '%s'", name, least, MOST, text);
	return value;
}

int main(int argc, char **argv)
{
	const struct mode *mode = modes;
	unsigned long rounds;

	while (argc > 1 && mode->name && strcmp(mode->name, argv[1]))
		mode++;
	if (!mode->name || argc != 4 + mode->has_extra)
		errx(2, "usage: rhythms loop|threads|forks WORK ROUNDS\n"
			"    or: rhythms clock|poll WORK ROUNDS NANOSECONDS\n"
			"    or: rhythms syscalls WORK ROUNDS BYTES");
	work = parse_argument("WORK", argv[2], 100);
	rounds = parse_argument("ROUNDS", argv[3], 1);
	if (mode->has_extra)
		extra = parse_argument("EXTRA", argv[4], 1);
	if (prctl(PR_SET_TIMERSLACK, 1))
		err(1, "prctl");

	while (rounds--)
		mode->round();
	return 0;
}
