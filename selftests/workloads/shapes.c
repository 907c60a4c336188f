// SPDX-License-Identifier: GPL-2.0
/* Loads of different shapes for sampling. Their work is done in spin(). */
#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define PASS_INSTRUCTIONS 100

static unsigned long nr_passes;
static int repeats;

/* 98 nops, a subtraction and a branch in each pass. */
static __attribute__((__noipa__)) void spin(unsigned long passes)
{
	asm volatile("1:\n\t.rept 98\n\tnop\n\t.endr\n\tsubs %0, %0, #1\n\tbne 1b"
		     : "+r" (passes) : : "cc");
}

static __attribute__((__noipa__)) void loop(void)
{
	spin(nr_passes);
	/* Not a tail call, so that this function is on the stack. */
	asm volatile("");
}

static void *worker(void *name)
{
	prctl(PR_SET_NAME, name);
	loop();
	return NULL;
}

static void threads(void)
{
	pthread_t left, right;

	if (pthread_create(&left, NULL, worker, "left") ||
	    pthread_create(&right, NULL, worker, "right"))
		exit(1);
	pthread_join(left, NULL);
	pthread_join(right, NULL);
}

static void children(void)
{
	for (int i = 0; i < repeats; i++) {
		if (!fork()) {
			loop();
			_exit(0);
		}
		if (wait(NULL) < 0)
			exit(1);
	}
}

static void library(void)
{
	double (*cube_root)(double value);

	loop();
	cube_root = dlsym(dlopen("libm.so.6", RTLD_NOW), "cbrt");
	if (!cube_root)
		exit(1);
	for (int i = 0; i < repeats; i++)
		cube_root(i);
}

static long long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static void naps(void)
{
	for (int i = 0; i < repeats; i++) {
		long long start_ns = now_ns();

		loop();
		usleep((now_ns() - start_ns) / 1000);
	}
}

/* User instructions come fast, then slowly for as long, then fast again. */
static void phases(void)
{
	long long start_ns = now_ns(), end_ns;

	loop();
	end_ns = 2 * now_ns() - start_ns;
	while (now_ns() < end_ns)
		for (int i = 0; i < 100; i++)
			syscall(SYS_sched_yield);
	loop();
}

static const struct shape {
	const char *name;
	void (*run)(void);
	const char *meaning;
} shapes[] = {
	{ "loop", loop, "once" },
	{ "threads", threads, "in each of two threads, called left and right" },
	{ "children", children, "in each of REPEATS children, one at a time" },
	{ "library", library, "once, then open libm and call it REPEATS times" },
	{ "naps", naps, "REPEATS times, sleeping as long after each" },
	{ "phases", phases, "twice, with system calls for as long in between" },
	{ }
};

int main(int argc, char **argv)
{
	double instructions = argc > 2 ? atof(argv[2]) * atof(getenv("SHAPES_SCALE") ?: "1") : 0;
	double passes = instructions / PASS_INSTRUCTIONS;

	nr_passes = passes < UINT_MAX ? passes : UINT_MAX;
	repeats = argc > 3 ? atof(argv[3]) : 0;
	for (const struct shape *shape = shapes; shape->name; shape++) {
		if (nr_passes && !strcmp(argv[1], shape->name)) {
			shape->run();
			return 0;
		}
	}

	fputs("usage: shapes SHAPE INSTRUCTIONS [REPEATS]\n"
	      "Run that many instructions, times $SHAPES_SCALE:\n", stderr);
	for (const struct shape *shape = shapes; shape->name; shape++)
		fprintf(stderr, "  %-9s %s\n", shape->name, shape->meaning);
	return 2;
}
