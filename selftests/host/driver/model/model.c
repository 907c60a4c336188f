// SPDX-License-Identifier: GPL-2.0
/* The model's interrupts, timer and workload, and the driver's upper layers in brief. */
#include <stdlib.h>

#include "irq.h"
#include "pmu.h"
#include "probe.h"
#include "sched.h"
#include "seat.h"

enum { PMU_IRQ = 1, TIMER_IRQ, DEVICE_IRQ };

#define RECORD_NS		1000
/* An interrupt finds the caches cold, and causes misses of its own. */
#define KERNEL_MISSES_PER_NS	0.005

struct task_struct model_task;
struct pt_regs model_regs;
struct irqaction model_pmu_action;
unsigned int hrtimer_resolution;
bool model_irqs_on;

static const struct scenario *scenario;
static const struct board *board;
static struct outcome outcome;
static struct mp_core *const core = &mp_cores;
static u64 began_ns, end_ns, timer_fires_ns;
static unsigned int handler_phase;
static bool line_is_dead;

static struct mp_seating seating;
static struct mp_thread thread;
static struct mp_seat *seat;

u64 ktime_get_mono_fast_ns(void)
{
	pmu_run(100, &world.in_kernel);
	return world.now - world.now % (board->clock_step_ns ?: 1);
}

static void program_timer(void)
{
	u64 step_ns = board->tick_ns ?: board->clock_step_ns ?: 1;
	u64 ns = max(core->timer.expires_ns, world.now + (board->least_delay_ns ?: US));

	timer_fires_ns = core->timer.queued ? (ns + step_ns - 1) / step_ns * step_ns : NEVER;
}

void model_start_timer(struct hrtimer *timer, u64 expires_ns)
{
	timer->expires_ns = expires_ns;
	timer->queued = true;
	pmu_run(500, &world.in_kernel);
	program_timer();
}

static void work(u64 ns, const struct pmu_load *load, unsigned int phase)
{
	outcome.phases[phase].events += pmu_run(ns, load);
	outcome.phases[phase].idle = scenario->phases[phase].activity == IDLE;
}

static void run_hrtimer(struct hrtimer *timer, enum hrtimer_restart *restart)
{
	u64 now = ktime_get_mono_fast_ns();

	pmu_run(200, &world.in_kernel);
	if (!board->untraced)
		mp_irq_enter_timer(core, timer, now);
	*restart = timer->function(timer);
	if (!board->untraced && timer != &core->timer)
		mp_irq_leave(core);
}

static irqreturn_t on_device(int irq, void *data)
{
	work(scenario->phases[handler_phase].ns, &world.in_kernel, handler_phase);
	return IRQ_HANDLED;
}

static enum hrtimer_restart on_device_timer(struct hrtimer *timer)
{
	on_device(0, NULL);
	return HRTIMER_NORESTART;
}

/* With @data, it is the workload's timer that has expired. */
static irqreturn_t on_timer(int irq, void *data)
{
	enum hrtimer_restart restart;

	if (data) {
		run_hrtimer(data, &restart);
		return IRQ_HANDLED;
	}
	run_hrtimer(&core->timer, &restart);
	core->timer.queued = restart == HRTIMER_RESTART;
	pmu_run(500, &world.in_kernel);
	program_timer();
	return IRQ_HANDLED;
}

static void interrupt(int irq, irqreturn_t (*handler)(int, void *), void *data)
{
	bool bracketed = !board->untraced && irq != PMU_IRQ;
	u64 entry_ns = board->entry_ns ?: US;

	/* How long it takes depends on the caches. */
	pmu_run(entry_ns + get_random_u32() % (entry_ns / 2), &world.in_kernel);
	if (bracketed)
		mp_irq_enter_handler(core, irq, &(struct irqaction){ handler });
	handler(irq, data);
	if (bracketed)
		mp_irq_leave(core);
	pmu_run(board->exit_ns ?: US, &world.in_kernel);
}

static u64 next_interrupt(const struct pmu_load *load)
{
	return min(timer_fires_ns, line_is_dead ? NEVER : pmu_next_interrupt(load));
}

/* When both are pending, the PMU's line loses to the timer's. */
static void take_interrupts(const struct pmu_load *load)
{
	while (next_interrupt(load) <= world.now && world.now < end_ns) {
		u64 from_ns = world.now;

		if (timer_fires_ns <= world.now)
			interrupt(TIMER_IRQ, on_timer, NULL);
		else
			interrupt(PMU_IRQ, model_pmu_action.handler, core);
		outcome.interrupts++;
		outcome.interrupt_ns += world.now - from_ns;
	}
}

/* With interrupts on, until it has run for @ns or the time is @until_ns. */
static void run(u64 ns, u64 until_ns, const struct pmu_load *load, unsigned int phase)
{
	until_ns = min(until_ns, end_ns);
	for (take_interrupts(load); ns && world.now < until_ns; take_interrupts(load)) {
		u64 step_ns = min(ns, min(until_ns, next_interrupt(load)) - world.now);

		work(step_ns, load, phase);
		ns -= step_ns;
	}
}

void udelay(unsigned int us)
{
	if (model_irqs_on)
		run(us * US, NEVER, &world.in_kernel, 0);
	else
		pmu_run(us * US, &world.in_kernel);
}

bool mp_record_write(struct mp_recorder *recorder, struct mp_ring *ring,
		     const struct mp_record_context *context)
{
	unsigned int phase = context->handler ? handler_phase : context->regs->phase;

	pmu_run(RECORD_NS, &world.in_kernel);
	if (context->flags & MINIPMU_SAMPLE_BY_TIMER)
		outcome.last_by_timer_ns = world.now - began_ns;
	if (context->flags & MINIPMU_SAMPLE_THROTTLED)
		outcome.last_throttled_ns = world.now - began_ns;
	if (context->handler && context->handler != (unsigned long)on_device &&
	    context->handler != (unsigned long)on_device_timer) {
		outcome.stray_weight += context->weight;
		return true;
	}
	outcome.phases[phase].samples++;
	outcome.phases[phase].weight += context->weight;
	if (context->flags & MINIPMU_SAMPLE_IRQS_OFF)
		outcome.phases[phase].irqs_off_weight += context->weight;
	return true;
}

enum mp_verdict mp_access_vet(struct mp_vetting *vetting, const struct task_struct *task,
			      const struct cred *owner)
{
	return vetting->verdict;
}

static void sit_down(void)
{
	seat->next = NULL;
	core->seats = seat;
	mp_sched_in(core, seat);
}

static void run_phase(unsigned int index, u64 round_ns)
{
	const struct phase *phase = &scenario->phases[index];
	struct pmu_load load = {
		world.in_kernel.cycles_per_ns, phase->misses_per_us / US, phase->activity == USER,
	};

	if (phase->activity == IRQ_HANDLER || phase->activity == TIMER_HANDLER) {
		handler_phase = index;
		if (phase->activity == IRQ_HANDLER)
			interrupt(DEVICE_IRQ, on_device, NULL);
		else
			interrupt(TIMER_IRQ, on_timer, &(struct hrtimer){ on_device_timer });
		take_interrupts(&world.in_kernel);
		return;
	}

	model_regs = (struct pt_regs){ index, load.user };
	model_task.idle = phase->activity == IDLE;
	switch (phase->activity) {
	case IRQS_OFF:
		work(phase->ns, &load, index);
		take_interrupts(&load);
		break;
	case IDLE:
		if (!board->counts_in_idle)
			load.cycles_per_ns = 0;
		run(NEVER, round_ns + phase->ns, &load, index);
		break;
	case AWAY:
	case REPLACED:
		mp_sched_out(core);
		if (phase->activity == REPLACED) {
			mp_sampler_retire(&seat->sampler, &thread.stride);
			thread.stride = (struct mp_stride){};
		}
		run(NEVER, round_ns + phase->ns, &load, index);
		sit_down();
		/* The rest of the switch. */
		run(US, NEVER, &load, index);
		break;
	default:
		run(phase->ns, NEVER, &load, index);
	}
}

static void run_rounds(void)
{
	u64 round_ns = began_ns;

	while (world.now < end_ns) {
		bool healed = board->heals_ns && world.now - began_ns >= board->heals_ns;
		u64 length_ns = 0;

		world.loses_one_in = healed ? 0 : board->loses_one_in;
		line_is_dead = board->no_line || (board->line_dies && !healed);
		if (board->later_ghz && world.now - began_ns >= scenario->run_ns / 2)
			world.in_kernel.cycles_per_ns = board->later_ghz;
		for (unsigned int i = 0; scenario->phases[i].activity != END; i++) {
			run_phase(i, round_ns);
			if (scenario->phases[i].activity >= IDLE)
				length_ns = scenario->phases[i].ns;
		}
		/* A round that waits keeps to the clock, like a control loop. */
		round_ns += length_ns;
	}
}

/* As when the module is loaded. */
static void boot(void)
{
	world = (struct pmu_world){
		.now = NSEC_PER_SEC,
		.random = scenario->seed,
		.in_kernel = { board->ghz ?: 1, KERNEL_MISSES_PER_NS },
		.line_delay_ns = board->line_delay_ns ?: 50,
		.loses_first = board->loses_first,
	};
	model_is_a8 = board->a8;
	model_task.idle = false;
	hrtimer_resolution = board->tick_ns ?: 1;
	line_is_dead = board->no_line;
	timer_fires_ns = NEVER;
	end_ns = NEVER;
	pmu_power_up();

	*core = (struct mp_core){ .irq = PMU_IRQ, .irq_is_ours = !board->borrowed };
	core->info.irq = board->no_line ? MINIPMU_IRQ_NONE : MINIPMU_IRQ_UNTESTED;
	mp_core_init(0, mp_irq_timer);
	mp_irq_request(PMU_IRQ, core);
	if (board->borrowed)
		mp_write(pmcr, MP_PMCR_E);
	mp_probe_identify(core);
	mp_core_claim(core, board->borrowed ? (void *)core : ERR_PTR(-ENOENT));
	mp_irq_enable(core, PMU_IRQ);
	mp_probe_test(core);
	core->usable = mp_probe_usable(core);
}

struct outcome model_run(const struct scenario *given)
{
	struct minipmu_config config = { .nr_events = 1, .events = { given->event } };
	struct mp_recorder recorder = { .sampling = { given->period, given->flags } };

	scenario = given;
	board = &given->board;
	boot();

	config.events[0].code = given->event.code ?: MINIPMU_CODE_CYCLES;
	if (!given->period) {
		recorder.sampling.period = 4000;
		recorder.sampling.flags |= MINIPMU_SAMPLING_FREQUENCY;
	}
	if (recorder.sampling.flags & MINIPMU_SAMPLING_FREQUENCY)
		recorder.sampling.flags |= MINIPMU_SAMPLING_JITTER;
	config.sampling = recorder.sampling;
	seating = (struct mp_seating){ .samples = true, .config = &config };
	thread = (struct mp_thread){};
	seat = calloc(1, sizeof(*seat) + sizeof(*seat->counters));
	mp_seat_init(seat, &seating, &recorder);
	seat->thread = &thread;

	outcome = (struct outcome){};
	world.events = 0;
	began_ns = world.now;
	end_ns = began_ns + given->run_ns;
	sit_down();
	run_rounds();
	mp_sched_out_all(core);

	mp_seat_add_to(seat, &outcome.result);
	outcome.events = world.events;
	outcome.flags_lost = world.flags_lost;
	outcome.ns = world.now - began_ns;
	free(seat);
	return outcome;
}
