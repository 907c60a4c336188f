/* SPDX-License-Identifier: GPL-2.0 */
/*
 * QEMU on the PC's clock zeroes a core's counters if its PMU timer fires during
 * an exception return. A driver that zeroed them would look the same, so only a
 * long run on such a board may excuse a wrong count, and it has to list each.
 */
#ifndef STRESS_EXCUSES_H
#define STRESS_EXCUSES_H

#include <stdbool.h>
#include <stdint.h>

#include <minipmu.h>

struct wrong_count {
	uint64_t count, made;
	int status;
};

void allow_excuses(unsigned int seconds);
bool counts_can_be_judged(void);
struct minipmu *start_canary(void);
bool excuse(struct wrong_count wrong, struct minipmu *canary);
void print_wrong_count(const char *verdict, struct wrong_count wrong);
void print_excuses(void);

#endif
