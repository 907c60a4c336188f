// SPDX-License-Identifier: GPL-2.0
/*
 * A healthy run has a few late samples, and weights that only come close to its
 * count. So a doubt takes a share of the whole, and more than chance explains.
 * Figures are added as doubles, because those of a damaged file would wrap.
 */
#include <err.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include <minipmu.h>

#include "util/doubts.h"
#include "util/text.h"

#define NOTABLE_PERCENT		5
/* For what never happens in a healthy run. */
#define FAULT_PERCENT		1
#define STANDARD_DEVIATIONS	4

#define add_doubt(doubts, reason, ...)							\
	json_array_append_new(doubts, json_pack("{s:s, s:o}", "reason", reason,		\
						"text", json_sprintf(__VA_ARGS__)))

void sample_sums_add(struct sample_sums *sums, uint64_t weight, bool by_timer, bool throttled)
{
	sums->samples++;
	if (__builtin_add_overflow(sums->weight, weight, &sums->weight))
		sums->weight = UINT64_MAX;
	sums->by_timer += by_timer;
	sums->throttled += throttled;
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

double doubts_weight_tolerance(const struct perf_file_totals *totals)
{
	return tolerance(totals, nr_kept(totals)) * mean_weight(totals);
}

static void doubt_file(json_t *doubts, const struct evidence *evidence)
{
	const struct minipmu_accounts *accounts = &evidence->totals->accounts;
	const struct sample_sums *sums = evidence->sums;

	if (sums->samples == accounts->delivered && sums->weight == accounts->delivered_weight)
		return;
	if (evidence->has_all_samples || sums->weight > accounts->delivered_weight)
		add_doubt(doubts, "damaged", "the file has %" PRIu64 " samples that weigh %" PRIu64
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

	if (nr_kept(totals) && gap > doubts_weight_tolerance(totals) &&
	    gap >= count * NOTABLE_PERCENT / 100)
		add_doubt(doubts, "weights", "the weights add up to %.0f events, but %.0f were "
			  "counted; some code has too %s a share", count > most ? most : least,
			  count, count > most ? "small" : "large");
}

static void doubt_delivery(json_t *doubts, const struct evidence *evidence)
{
	const struct perf_file_totals *totals = evidence->totals;
	const struct minipmu_accounts *accounts = &totals->accounts;
	double taken = nr_kept(totals), due = taken + accounts->late;
	/* A rate cannot have more samples than there were events. */
	double expected = fmin(accounts->expected, totals->count);
	double missing = expected - due - accounts->throttled - totals->dropped;

	if (is_share(accounts->lost, taken, FAULT_PERCENT))
		add_doubt(doubts, "lost", "%" PRIu64 " samples (%.1f%%) were lost to a full ring; "
			  "raise -m or sample less often", (uint64_t)accounts->lost,
			  percent(accounts->lost, taken));
	if (is_share(accounts->late, due, NOTABLE_PERCENT))
		add_doubt(doubts, "late", "%.1f%% of the samples were late, so their events are "
			  "charged to later code, or to none", percent(accounts->late, due));
	if (is_share(missing, expected, NOTABLE_PERCENT) && missing > tolerance(totals, expected))
		add_doubt(doubts, "undelivered", "%.1f%% of the expected samples were never "
			  "taken%s", percent(missing, expected),
			  evidence->attr->freq ? "; the event may be too uneven for a rate" : "");
	if (is_share(accounts->missed_irqs, due + totals->dropped, FAULT_PERCENT))
		add_doubt(doubts, "missed-interrupts", "the overflow interrupt was missed for "
			  "%.1f%% of the samples; see 'minipmu check'",
			  percent(accounts->missed_irqs, due + totals->dropped));
}

/* Any one task leaves up to a period unsampled. */
static void doubt_unsampled(json_t *doubts, const struct evidence *evidence)
{
	const struct perf_file_totals *totals = evidence->totals;
	bool on_grid = !evidence->attr->freq && !(totals->flags & PERF_FILE_EVENT_JITTER);
	double period = evidence->attr->freq ? mean_weight(totals) : evidence->attr->sample_period;
	double unsampled = totals->accounts.unsampled_weight;

	if (is_share(unsampled, totals->count, NOTABLE_PERCENT) &&
	    unsampled > period + doubts_weight_tolerance(totals))
		add_doubt(doubts, "unsampled", "%.1f%% of the events came after their thread's "
			  "last sample, and are in no row%s", percent(unsampled, totals->count),
			  on_grid ? "; for tasks shorter than a period, record with --jitter" : "");
}

/* A timer is as good as the event only for cycles, and only at random times. */
static void doubt_timer(json_t *doubts, const struct evidence *evidence)
{
	bool jitter = evidence->totals->flags & PERF_FILE_EVENT_JITTER;
	bool cycles = evidence->totals->flags & PERF_FILE_EVENT_CYCLES;
	const struct sample_sums *sums = evidence->sums;
	const char *effect = "only their weights come from the event";

	if ((cycles && jitter) || !is_share(sums->by_timer, sums->samples, NOTABLE_PERCENT))
		return;
	if (cycles)
		effect = evidence->attr->freq ? "their fixed rhythm can bias the shares" :
						"without --jitter that can bias the shares";
	add_doubt(doubts, "timer", "a timer placed %.1f%% of the samples, by time; %s",
		  percent(sums->by_timer, sums->samples), effect);
}

static void doubt_throttling(json_t *doubts, const struct evidence *evidence)
{
	const struct sample_sums *sums = evidence->sums;
	char limit[48] = "the rate limit";

	if (evidence->rate_limit_hz)
		snprintf(limit, sizeof(limit), "%u a second on each CPU", evidence->rate_limit_hz);
	if (is_share(sums->throttled, sums->samples, NOTABLE_PERCENT))
		add_doubt(doubts, "throttled", "%.1f%% of the samples were throttled to stay "
			  "within %s, and weigh more for it",
			  percent(sums->throttled, sums->samples), limit);
}

json_t *doubts_find(const struct evidence *evidence)
{
	json_t *doubts = json_array();

	if (evidence->has_accounts) {
		doubt_file(doubts, evidence);
		doubt_weights(doubts, evidence->totals);
		doubt_delivery(doubts, evidence);
		doubt_unsampled(doubts, evidence);
	}
	doubt_timer(doubts, evidence);
	doubt_throttling(doubts, evidence);
	for (unsigned int status = evidence->totals->status; status; status &= status - 1)
		add_doubt(doubts, "status", "%s", minipmu_status_text(status));
	return doubts;
}

void doubts_warn(const char *event_name, json_t *doubts)
{
	for (size_t i = 0; i < json_array_size(doubts); i++)
		warnx("%s: %s", text_safe(event_name), doubt_text(doubts, i));
	json_decref(doubts);
}
