// SPDX-License-Identifier: GPL-2.0
/*
 * A scaled count is a ratio estimate: the events of some turns, over their time,
 * times the whole time. Its variance comes from the residuals, by which each
 * turn's count differs from what the mean rate gives for that turn's length.
 *
 * Every round has turns of every set, so a slow change of rate is no error. The
 * variance is therefore taken from the steps between successive residuals, whose
 * mean square is twice that of the residuals themselves, less the slow changes.
 */
#include <math.h>

#include "cmd/stat/margin.h"
#include "util/alloc.h"

#define NORMAL_95 1.96

/*
 * A command starts and exits once, in one set's turn, and the other sets cannot
 * tell from theirs. So every margin allows for the events of this much time.
 */
#define UNSEEN_NS 2e6

static double square(double number)
{
	return number * number;
}

void stat_tally_add(struct stat_tally *tally, uint64_t count, uint64_t ns)
{
	double step;

	/* Threads that slept through a turn show nothing of their rate. */
	if (!ns)
		return;
	tally->count += count;
	tally->ns += ns;
	/* The rate so far stands in for the final one, so that no turn need be kept. */
	step = count - tally->last_count - tally->count / tally->ns * (ns - tally->last_ns);
	if (tally->nr_turns++) {
		tally->squares += square(step);
		tally->fourth_powers += square(square(step));
	}
	tally->last_count = count;
	tally->last_ns = ns;
}

/*
 * The degrees of freedom are the number of steps that matter, squares^2 over
 * fourth_powers: a single burst among many quiet turns has two.
 */
struct stat_spread stat_tally_spread(const struct stat_tally *tally, uint64_t whole_ns,
				     uint64_t gaps_ns)
{
	double unseen_share = fmax(1 - tally->ns / whole_ns, 0);
	double weight = square(whole_ns / tally->ns) * unseen_share *
			tally->nr_turns / (2.0 * (tally->nr_turns - 1));
	double rate = tally->count / tally->ns;

	return (struct stat_spread){
		.variance = weight * tally->squares + square(rate * UNSEEN_NS / NORMAL_95),
		.unsureness = square(weight) * tally->fourth_powers,
		/* Gaps are no random sample: on its own CPU, they hold only stat's work. */
		.bias = rate * gaps_ns,
	};
}

/* The Cornish-Fisher series in 1 / degrees of freedom, with a last term fitted to one degree. */
static double student_95(double inverse)
{
	static const double terms[] = { 1.4, 1.59, 2.556, 2.823, 2.372, NORMAL_95 };
	double sum = 0;

	for (unsigned int i = 0; i < ARRAY_SIZE(terms); i++)
		sum = sum * inverse + terms[i];
	return sum;
}

/* The degrees of freedom of a sum are those of Welch and Satterthwaite. */
double stat_margin(struct stat_spread spread)
{
	if (!spread.variance)
		return 0;
	return student_95(spread.unsureness / square(spread.variance)) * sqrt(spread.variance) +
	       spread.bias;
}
