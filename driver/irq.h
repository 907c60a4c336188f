/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MP_IRQ_H
#define MP_IRQ_H

#include <linux/interrupt.h>

#include "core.h"

int mp_irq_request(int irq, struct mp_core *core);
void mp_irq_free(int irq, struct mp_core *core);
void mp_irq_enable(struct mp_core *core, int lent_irq);
void mp_irq_disable(struct mp_core *core);
irqreturn_t mp_irq_overflow(struct mp_core *core);
irqreturn_t mp_irq_handle(int irq, void *core);
enum hrtimer_restart mp_irq_timer(struct hrtimer *timer);

/* The brackets, in hard interrupts only, around all handlers but the core's own. */
void mp_irq_enter_timer(struct mp_core *core, struct hrtimer *timer, u64 began_ns);
void mp_irq_bracket(struct mp_core *core, unsigned long handler);

static __always_inline void mp_irq_enter(struct mp_core *core, unsigned long function, int irq,
					 bool foreign)
{
	struct mp_handler *outer = core->innermost;
	struct mp_handler *inner = outer + (outer != core->handlers + MP_CORE_MAX_DEPTH);

	inner->function = function;
	inner->irq = irq;
	inner->foreign = foreign;
	core->innermost = inner;
	if (outer->foreign)
		mp_irq_bracket(core, outer->function);
	else if (foreign || core->armed)
		mp_irq_bracket(core, 0);
}

/*
 * The interrupt that runs our timer counts as ours, unless it turns out to run another
 * too. Its first act is to read the clock, so mp_irq_enter_timer() has its time for free.
 */
static inline void mp_irq_enter_handler(struct mp_core *core, int irq,
					const struct irqaction *action)
{
	if (core->sampled)
		mp_irq_enter(core, (unsigned long)action->handler, irq, irq != core->timer_irq);
}

/* The end of an interrupt's handler, or of a timer's. */
static inline void mp_irq_leave(struct mp_core *core)
{
	struct mp_handler *handler = core->innermost;

	if (handler == core->handlers)
		return;
	core->innermost = handler - 1;
	if (handler->foreign)
		mp_irq_bracket(core, handler->function);
}

#endif
