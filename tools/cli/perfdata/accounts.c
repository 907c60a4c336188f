// SPDX-License-Identifier: GPL-2.0
/*
 * A healthy run has a few late samples, and weights that only come close to its
 * count. So a doubt takes a share of the whole, and more than chance explains.
 * Figures are added as doubles, because those of a damaged file would wrap.
 */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include <minipmu.h>

#include "perfdata/accounts.h"

#define NOTABLE_PERCENT		5
/* For what never happens in a healthy run. */
#define FAULT_PERCENT		1
#define STANDARD_DEVIATIONS	4

void sample_sums_add(struct sample_sums *sums, const struct sample *sample)
{
	sums->samples++;
	if (__builtin_add_overflow(sums->weight, sample->weight, &sums->weight))
		sums->weight = UINT64_MAX;
	sums->by_timer += !!(sample->misc & PERF_FILE_MISC_BY_TIMER);
	sums->throttled += !!(sample->misc & PERF_FILE_MISC_THROTTLED);
}

/* One sample is no share, however few there are. */
static bool is_share(double part, double whole, double least_percent)
{
	return part > 1 && percent(part, whole) >= least_percent;
}

static double nr_kept(const struct perf_file_totals *totals)
{
	return (double)totals->accounts.delivered + totals->accounts.lost;
}

static double kept_weight(const struct perf_file_totals *totals)
{
	return (double)totals->accounts.delivered_weight + totals->accounts.lost_weight;
}

static double mean_weight(const struct perf_file_totals *totals)
{
	return nr_kept(totals) ? kept_weight(totals) / nr_kept(totals) : 0;
}

/* In samples. One at a random point of each period varies less than a Poisson count does. */
static double tolerance(const struct perf_file_totals *totals, double samples)
{
	return totals->flags & PERF_FILE_EVENT_JITTER ? STANDARD_DEVIATIONS * sqrt(samples) : 0;
}

/* How far chance alone can take the weights of the kept samples from the events they stand for. */
static double weight_tolerance(const struct perf_file_totals *totals)
{
	return tolerance(totals, nr_kept(totals)) * mean_weight(totals);
}

static void doubt_file(json_t *doubts, const struct minipmu_accounts *accounts,
		       const struct sample_sums *sums, bool known_incomplete)
{
	if (sums->samples == accounts->delivered && sums->weight == accounts->delivered_weight)
		return;
	if (!known_incomplete || sums->weight > accounts->delivered_weight)
		doubts_add(doubts, "damaged", "the file has %" PRIu64 " samples that weigh %" PRIu64
			   ", but its accounts have %" PRIu64 " that weigh %" PRIu64
			   "; it is damaged, and any share may be wrong",
			   sums->samples, sums->weight,
			   (uint64_t)accounts->delivered, (uint64_t)accounts->delivered_weight);
}

/* The counter may have counted all that was dropped, or none of it. */
static void doubt_weights(json_t *doubts, const struct perf_file_totals *totals)
{
	double least = kept_weight(totals) + totals->accounts.unsampled_weight;
	double most = least + totals->dropped_weight, count = totals->count;
	double gap = fmax(least - count, count - most);

	if (nr_kept(totals) && gap > weight_tolerance(totals) &&
	    gap >= count * NOTABLE_PERCENT / 100)
		doubts_add(doubts, "weights", "the weights add up to %.0f events, but %.0f were "
			   "counted; some code has too %s a share", count > most ? most : least,
			   count, count > most ? "small" : "large");
}

static void doubt_delivery(json_t *doubts, const struct stream_event *event)
{
	const struct perf_file_totals *totals = &event->totals;
	const struct minipmu_accounts *accounts = &totals->accounts;
	double taken = nr_kept(totals), due = taken + accounts->late;
	/* A rate cannot have more samples than there were events. */
	double expected = fmin(accounts->expected, totals->count);
	double missing = expected - due - accounts->throttled - totals->dropped;

	if (is_share(accounts->lost, taken, FAULT_PERCENT))
		doubts_add(doubts, "lost", "%" PRIu64 " samples (%.1f%%) were lost to a full ring; "
			   "raise -m or sample less often", (uint64_t)accounts->lost,
			   percent(accounts->lost, taken));
	if (is_share(accounts->late, due, NOTABLE_PERCENT))
		doubts_add(doubts, "late", "%.1f%% of the samples were late, so their events are "
			   "charged to later code, or to none", percent(accounts->late, due));
	if (is_share(missing, expected, NOTABLE_PERCENT) && missing > tolerance(totals, expected))
		doubts_add(doubts, "undelivered", "%.1f%% of the expected samples were never "
			   "taken%s", percent(missing, expected),
			   event->attr.freq ? "; the event may be too uneven for a rate" : "");
	if (is_share(accounts->missed_irqs, due + totals->dropped, FAULT_PERCENT))
		doubts_add(doubts, "missed-interrupts", "the overflow interrupt was missed for "
			   "%.1f%% of the samples; see 'minipmu check'",
			   percent(accounts->missed_irqs, due + totals->dropped));
}

/* Any one task leaves up to a period unsampled. */
static void doubt_unsampled(json_t *doubts, const struct stream_event *event)
{
	const struct perf_file_totals *totals = &event->totals;
	bool on_grid = !event->attr.freq && !(totals->flags & PERF_FILE_EVENT_JITTER);
	double period = event->attr.freq ? mean_weight(totals) : event->attr.sample_period;
	double unsampled = totals->accounts.unsampled_weight;

	if (is_share(unsampled, totals->count, NOTABLE_PERCENT) &&
	    unsampled > period + weight_tolerance(totals))
		doubts_add(doubts, "unsampled", "%.1f%% of the events came after their thread's "
			   "last sample, and are in no row%s", percent(unsampled, totals->count),
			   on_grid ? "; for tasks shorter than a period, record with --jitter" :
				     "");
}

/* A timer is as good as the event only for cycles, and only at random times. */
static void doubt_timer(json_t *doubts, const struct stream_event *event,
			const struct sample_sums *sums)
{
	bool jitter = event->totals.flags & PERF_FILE_EVENT_JITTER;
	bool cycles = event->totals.flags & PERF_FILE_EVENT_CYCLES;
	const char *effect = "only their weights come from the event";

	if ((cycles && jitter) || !is_share(sums->by_timer, sums->samples, NOTABLE_PERCENT))
		return;
	if (cycles)
		effect = event->attr.freq ? "their fixed rhythm can bias the shares" :
					    "without --jitter that can bias the shares";
	doubts_add(doubts, "timer", "a timer placed %.1f%% of the samples, by time; %s",
		   percent(sums->by_timer, sums->samples), effect);
}

static void doubt_throttling(json_t *doubts, const struct sample_sums *sums, unsigned int limit_hz)
{
	char limit[48] = "the rate limit";

	if (limit_hz)
		snprintf(limit, sizeof(limit), "%u a second on each CPU", limit_hz);
	if (is_share(sums->throttled, sums->samples, NOTABLE_PERCENT))
		doubts_add(doubts, "throttled", "%.1f%% of the samples were throttled to stay "
			   "within %s, and weigh more for it",
			   percent(sums->throttled, sums->samples), limit);
}

json_t *accounts_doubts(const struct stream *stream, const struct stream_event *event,
			const struct sample_sums *sums, unsigned int rate_limit_hz)
{
	json_t *doubts = json_array();

	if (stream->has_accounts) {
		doubt_file(doubts, &event->totals.accounts, sums, stream->incomplete);
		doubt_weights(doubts, &event->totals);
		doubt_delivery(doubts, event);
		doubt_unsampled(doubts, event);
	}
	doubt_timer(doubts, event, sums);
	doubt_throttling(doubts, sums, rate_limit_hz);
	for (unsigned int status = event->totals.status; status; status &= status - 1)
		doubts_add(doubts, "status", "%s", minipmu_status_text(status));
	if (event->totals.flags & PERF_FILE_EVENT_KERNEL_IN_PERIOD)
		doubts_add(doubts, "kernel-work", "the weights include kernel work, "
			   "charged to the user address that it interrupted");
	return doubts;
}

/*
 * Where the counter stops in idle, the count still exceeds the other weights
 * half of the time, by chance. A gap is idle's only if chance cannot explain it,
 * or if it is nearer to all that was dropped than to nothing.
 */
uint64_t accounts_idle_weight(const struct perf_file_totals *totals)
{
	double gap = totals->count - kept_weight(totals);
	double dropped = fmin(totals->dropped_weight, 0x1p62);

	if (!(totals->flags & PERF_FILE_EVENT_DROPS_IDLE) || !totals->dropped ||
	    gap <= fmin(weight_tolerance(totals), dropped / 2))
		return 0;
	return fmin(gap, dropped);
}
