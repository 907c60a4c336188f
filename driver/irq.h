/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MP_IRQ_H
#define MP_IRQ_H

#include "core.h"

int mp_irq_request(int irq, struct mp_core *core);
void mp_irq_free(int irq, struct mp_core *core);
int mp_irq_request_percpu(int irq, const struct cpumask *cpus);
void mp_irq_free_percpu(int irq);
void mp_irq_enable(struct mp_core *core);
void mp_irq_disable(struct mp_core *core);
void mp_irq_borrowed(void);
enum hrtimer_restart mp_irq_timer(struct hrtimer *timer);

#endif
