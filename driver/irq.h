/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MP_IRQ_H
#define MP_IRQ_H

#include <linux/interrupt.h>

#include "core.h"

int mp_irq_request(int irq, struct mp_core *core);
void mp_irq_free(int irq, struct mp_core *core);
int mp_irq_request_percpu(int irq, const struct cpumask *cpus);
void mp_irq_free_percpu(int irq);
void mp_irq_enable(struct mp_core *core, int lent_irq);
void mp_irq_disable(struct mp_core *core);
irqreturn_t mp_irq_overflow(struct mp_core *core);
enum hrtimer_restart mp_irq_timer(struct hrtimer *timer);

/* The brackets, in hard interrupts only, around all handlers but the core's own two. */
void mp_irq_enter_handler(struct mp_core *core, int irq, const struct irqaction *action);
void mp_irq_enter_timer(struct mp_core *core, struct hrtimer *timer);
void mp_irq_leave(struct mp_core *core);

#endif
