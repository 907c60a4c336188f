/* SPDX-License-Identifier: GPL-2.0 */
/* Ordinary users in the crowd: their numbers must be right, or say why not. */
#ifndef STRESS_WITNESS_H
#define STRESS_WITNESS_H

void bout_of_counting(void);
void bout_of_sampling(void);

#endif
