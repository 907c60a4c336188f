/* SPDX-License-Identifier: GPL-2.0 */
/* A bout is one short go at the driver, which a process of its own repeats. These are its tools. */
#ifndef STRESS_BOUT_H
#define STRESS_BOUT_H

#include <sys/file.h>

#include <kselftest.h>

#include "device.h"

/* Ends the process, which fails the test. */
#define CHECK(condition) do {							\
	if (!(condition)) {							\
		dprintf(STDERR_FILENO, "# %s:%d: not so: %s (errno: %m)\n",	\
			__FILE__, __LINE__, #condition);			\
		_exit(1);							\
	}									\
} while (0)

#define ANY_OF(array) ({ __auto_type all = &(array); (*all)[below(ARRAY_SIZE((*all)))]; })

extern __thread unsigned int seed;

unsigned int setting(const char *name, unsigned int usual);
unsigned int crowd_seconds(void);
uint32_t random_word(void);
uint32_t below(uint32_t limit);
bool one_in(uint32_t chances);
uint32_t any_size(unsigned int bits);
void hold_capabilities(bool held);
unsigned int nr_cpus(void);
int lock_cpus(int how);

#endif
