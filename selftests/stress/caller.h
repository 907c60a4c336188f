/* SPDX-License-Identifier: GPL-2.0 */
/* A random caller of everything that the device offers, alone or racing with others. */
#ifndef STRESS_CALLER_H
#define STRESS_CALLER_H

void bout_of_calls(void);
void bout_of_visits(void);
void bout_of_races(void);

#endif
