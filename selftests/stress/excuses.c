// SPDX-License-Identifier: GPL-2.0
#include "bout.h"
#include "excuses.h"

/* About how often QEMU does it. A shorter run cannot tell its rate from a driver's. */
#define ZEROING_SECONDS	600
#define CANARY_PERIOD	(1U << 30)

/* Of the whole run, and shared by its processes. */
static struct {
	unsigned int allowed, nr;
	struct wrong_count list[];
} *excuses;

static bool emulator_races(void)
{
	return has("emulated") && !has("instructions") && !has("exact");
}

/* A sound driver exceeds the allowance in fewer than one run of 1,000. */
void allow_excuses(unsigned int seconds)
{
	unsigned int expected = emulator_races() ? seconds / ZEROING_SECONDS : 0;
	unsigned int allowed = expected ? 3 + 2 * expected : 0;

	excuses = mmap(NULL, sizeof(*excuses) + allowed * sizeof(*excuses->list),
		       PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	CHECK(excuses != MAP_FAILED);
	excuses->allowed = allowed;
}

/* Where the race can hit and may not be excused, a wrong count would prove nothing. */
bool counts_can_be_judged(void)
{
	return !emulator_races() || excuses->allowed;
}

/*
 * Given a working interrupt, the canary's counter is armed a whole period below
 * zero, so each zeroing makes it leap. NULL if the run allows no excuse.
 */
struct minipmu *start_canary(void)
{
	struct minipmu_config config = counting(MINIPMU_SCOPE_SELF, INCREMENTS);
	struct minipmu *canary;

	if (!excuses->allowed)
		return NULL;
	config.sampling.period = CANARY_PERIOD;
	config.sampling.ring_bytes = getpagesize();
	canary = started(config);
	CHECK(canary);
	return canary;
}

bool excuse(struct wrong_count wrong, struct minipmu *canary)
{
	uint64_t leap;

	if (excuses->nr == excuses->allowed)
		return false;
	leap = count_of(canary);
	if (leap < CANARY_PERIOD || leap % CANARY_PERIOD > wrong.made)
		return false;
	excuses->list[excuses->nr++] = wrong;
	return true;
}

void print_wrong_count(const char *verdict, struct wrong_count wrong)
{
	dprintf(STDERR_FILENO, "# %s: counted %" PRIu64 " of %" PRIu64 ", status %#x\n",
		verdict, wrong.count, wrong.made, wrong.status);
}

void print_excuses(void)
{
	if (!counts_can_be_judged()) {
		dprintf(STDERR_FILENO, "# no counts were judged: this emulator zeroes counters\n");
		return;
	}
	dprintf(STDERR_FILENO, "# %u wrong counts were excused, of %u allowed\n",
		excuses->nr, excuses->allowed);
	for (unsigned int i = 0; i < excuses->nr; i++)
		print_wrong_count("excused as QEMU's race", excuses->list[i]);
}
