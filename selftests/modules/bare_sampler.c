// SPDX-License-Identifier: GPL-2.0
/*
 * The least that a sample can cost: wake up, put the time, the address and the ids
 * into a ring, and ask for the next. It samples by a timer, or by the per-CPU interrupt of
 * a PMU that no driver holds. With @brackets, empty probes stand where the driver has its own.
 */
#include <linux/module.h>
#include <linux/of.h>
#include <linux/of_irq.h>
#include <linux/tracepoint.h>
#include <linux/vmalloc.h>
#include <asm/irq_regs.h>

/* Its accesses are not the driver's, and are not to be counted. */
#undef MINIPMU_TEST
#include "../../driver/compat.h"
#include "../../driver/regs.h"
#include "../../driver/ring.h"

#define BARE_PERIOD	250000
/* Nobody reads it, so it must hold the whole run. */
#define BARE_RING_BYTES	(2 << 20)

static bool by_timer, brackets;
module_param(by_timer, bool, 0444);
module_param(brackets, bool, 0444);

static unsigned int samples;
module_param(samples, uint, 0644);

static struct mp_ring bare_ring = { .size = BARE_RING_BYTES };
static DEFINE_PER_CPU(int, bare_device);
static struct hrtimer bare_timer;
static int bare_irq;

static __always_inline void bare_store(void)
{
	struct minipmu_sample *sample = mp_ring_reserve(&bare_ring, sizeof(*sample));

	if (!sample)
		return;
	*sample = (struct minipmu_sample){
		.record = { sizeof(*sample), MINIPMU_RECORD_SAMPLE },
		.time_ns = ktime_get_mono_fast_ns(),
		.ip = instruction_pointer(get_irq_regs()),
		.weight = BARE_PERIOD,
		.pid = current->tgid,
		.tid = current->pid,
		.cpu = smp_processor_id(),
	};
	mp_ring_commit(&bare_ring, sizeof(*sample));
	samples++;
}

static irqreturn_t bare_on_overflow(int irq, void *data)
{
	mp_write(pmovsclr, MP_CYCLES);
	mp_write(pmccntr, -(long)BARE_PERIOD);
	bare_store();
	return IRQ_HANDLED;
}

static enum hrtimer_restart bare_on_timer(struct hrtimer *timer)
{
	hrtimer_add_expires_ns(timer, BARE_PERIOD);
	bare_store();
	return HRTIMER_RESTART;
}

#ifdef CONFIG_TRACEPOINTS
static void bare_probe(void *data)
{
}

static void bare_bracket(struct tracepoint *point, void *attach)
{
	if (!strstarts(point->name, "irq_handler_") && !strstarts(point->name, "hrtimer_expire_e"))
		return;
	if (attach)
		tracepoint_probe_register(point, bare_probe, NULL);
	else
		tracepoint_probe_unregister(point, bare_probe, NULL);
}

static void bare_set_brackets(bool on)
{
	if (brackets)
		for_each_kernel_tracepoint(bare_bracket, on ? &brackets : NULL);
}
#else
static void bare_set_brackets(bool on)
{
}
#endif

static void bare_start_counter(void *unused)
{
	mp_write(pmcntenclr, U32_MAX);
	mp_regs_mask_overflows(U32_MAX);
	mp_write(pmccntr, -(long)BARE_PERIOD);
	mp_write(pmintenset, MP_CYCLES);
	mp_write(pmcr, MP_PMCR_RUN);
	mp_write(pmcntenset, MP_CYCLES);
	enable_percpu_irq(bare_irq, IRQ_TYPE_NONE);
}

static void bare_stop_counter(void *unused)
{
	mp_write(pmcntenclr, MP_CYCLES);
	mp_regs_mask_overflows(MP_CYCLES);
	disable_percpu_irq(bare_irq);
}

static int __init bare_request_irq(void)
{
	struct device_node *node = of_find_node_by_path("/pmu");

	bare_irq = node ? of_irq_get(node, 0) : 0;
	of_node_put(node);
	if (bare_irq <= 0 || !irq_is_percpu_devid(bare_irq))
		return -ENODEV;
	return request_percpu_irq(bare_irq, bare_on_overflow, KBUILD_MODNAME, &bare_device);
}

static int __init bare_init(void)
{
	int err;

	/* Probes of the wrong type are no matter to a bench, unless the kernel checks. */
	if (brackets && (IS_ENABLED(CONFIG_CFI_CLANG) || IS_ENABLED(CONFIG_CFI)))
		return -EOPNOTSUPP;
	bare_ring.control = vzalloc(PAGE_SIZE + BARE_RING_BYTES);
	if (!bare_ring.control)
		return -ENOMEM;
	err = by_timer ? 0 : bare_request_irq();
	if (err) {
		vfree(bare_ring.control);
		return err;
	}
	bare_set_brackets(true);
	hrtimer_setup(&bare_timer, bare_on_timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	if (by_timer)
		hrtimer_start(&bare_timer, BARE_PERIOD, HRTIMER_MODE_REL_PINNED_HARD);
	else
		on_each_cpu(bare_start_counter, NULL, true);
	return 0;
}
module_init(bare_init);

static void __exit bare_exit(void)
{
	hrtimer_cancel(&bare_timer);
	if (!by_timer) {
		on_each_cpu(bare_stop_counter, NULL, true);
		free_percpu_irq(bare_irq, &bare_device);
	}
	bare_set_brackets(false);
	tracepoint_synchronize_unregister();
	vfree(bare_ring.control);
}
module_exit(bare_exit);

MODULE_DESCRIPTION("A sampler that does nothing else, for minipmu's bench");
MODULE_LICENSE("GPL");
