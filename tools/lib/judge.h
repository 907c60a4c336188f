/* SPDX-License-Identifier: MIT */
/* Whether a zero is a measurement. The library and every command ask here. */
#ifndef MINIPMU_JUDGE_H
#define MINIPMU_JUDGE_H

#include "events.h"

/* The status bits that the library adds. They describe one reading, and do not last. */
#define MINIPMU_JUDGEMENTS \
	(MINIPMU_STATUS_NOT_STARTED | MINIPMU_STATUS_NOT_COUNTED | MINIPMU_STATUS_NOT_SUPPORTED)

/**
 * struct minipmu_evidence - one event's count, and what is known around it
 * @nature: the event's
 * @count: over some stretch of time
 * @running_ns: the part of that in which it had a counter
 * @filtered: it counts in one mode only
 * @mode_ran: code is known to have run in that mode meanwhile
 * @has_counted: it has been above zero at some time
 */
struct minipmu_evidence {
	enum minipmu_nature nature;
	uint64_t count;
	uint64_t running_ns;
	bool filtered;
	bool mode_ran;
	bool has_counted;
};

/* Zero, MINIPMU_STATUS_NOT_COUNTED or MINIPMU_STATUS_NOT_SUPPORTED. */
unsigned int minipmu_judge(const struct minipmu_evidence *evidence);

#endif
