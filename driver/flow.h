/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MP_FLOW_H
#define MP_FLOW_H

#include <linux/cpumask.h>

int mp_flow_request(int irq, const struct cpumask *cpus);
void mp_flow_free(int irq);

#endif
