/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MP_SAMPLER_H
#define MP_SAMPLER_H

#include "core.h"
#include "pace.h"
#include "record.h"

#define MP_SAMPLER_MAX_RATE_HZ 20000

enum mp_wake_cause {
	MP_WAKE_OVERFLOW,
	MP_WAKE_TIMER,
};

/* Why the driver runs in an interrupt, and what that interrupted. */
struct mp_wake {
	u64 now;
	struct pt_regs *regs;
	enum mp_wake_cause cause;
};

/* What a thread takes from sampler to sampler. */
struct mp_stride {
	u64 weight;
	struct mp_pace pace;
};

/**
 * struct mp_sampler - the sampling of one counter
 * @counter: which
 * @recorder: what samples hold
 * @vetting: of the running thread, if the meter is unprivileged
 * @spacing: how far apart samples are
 * @irq_trust: how well the overflow interrupt has done lately
 * @cost_ns: what a sample counts for against the rate limit
 * @until_timed: samples until that is measured again
 * @resume_ns: if throttled, when it may sample again
 * @weight: the thread's, while it is here; or the CPU's
 * @pace: likewise; but a frequency is always held here, so that threads too
 *	  short-lived for a sample of their own still add up to one
 * @ring: where samples go
 * @accounts: all but the fields that can be derived
 */
struct mp_sampler {
	struct mp_counter *counter;
	struct mp_recorder *recorder;
	const struct mp_vetting *vetting;
	struct mp_spacing spacing;
	int irq_trust;
	u32 cost_ns;
	u32 until_timed;
	u64 resume_ns;
	u64 weight;
	struct mp_pace pace;
	struct mp_ring ring;
	struct minipmu_accounts accounts;
};

void mp_sampler_init(struct mp_sampler *sampler, struct mp_counter *counter,
		     struct mp_recorder *recorder);
void mp_sampler_reset(struct mp_sampler *sampler);
void mp_sampler_rewind(const struct mp_sampler *sampler, struct mp_stride *stride);
void mp_sampler_retire(struct mp_sampler *sampler, struct mp_stride *stride);
void mp_sampler_sched_in(struct mp_core *core, struct mp_sampler *sampler, u64 now);
void mp_sampler_arm(struct mp_core *core, struct mp_sampler *sampler);
bool mp_sampler_service(struct mp_core *core, struct mp_sampler *sampler,
			const struct mp_wake *wake);
void mp_sampler_add_to(const struct mp_sampler *sampler, struct minipmu_result *result);

static inline void mp_sampler_update(struct mp_sampler *sampler, u32 events, u32 ns)
{
	sampler->weight += events;
	sampler->pace.at.events += events;
	sampler->pace.at.ns += ns;
}

static inline void mp_sampler_follow(struct mp_sampler *sampler, const struct mp_stride *stride,
				     const struct mp_vetting *vetting)
{
	sampler->vetting = vetting;
	sampler->weight = stride->weight;
	if (sampler->spacing.events)
		sampler->pace = stride->pace;
}

static inline void mp_sampler_unfollow(struct mp_sampler *sampler, struct mp_stride *stride)
{
	stride->weight = sampler->weight;
	if (sampler->spacing.events)
		stride->pace = sampler->pace;
}

#endif
