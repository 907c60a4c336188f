// SPDX-License-Identifier: MIT
/* Failures and doubts, in words. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include <minipmu.h>

#include "error.h"

static __thread char sentence[MINIPMU_SENTENCE_BYTES];

int minipmu_fail(int error, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(sentence, sizeof(sentence), format, args);
	va_end(args);
	errno = error;
	return -1;
}

const char *minipmu_error(void)
{
	return sentence;
}

const char *minipmu_status_text(unsigned int status)
{
	switch (status & -status) {
	case 0:
		return "the counts are exact";
	case MINIPMU_STATUS_PARTIAL:
		return "other meters had the counters, or a core lacked the event, for part of the "
		       "time";
	case MINIPMU_STATUS_DISTURBED:
		return "something else, such as perf, changed the PMU, and counts were dropped";
	case MINIPMU_STATUS_OVERDUE:
		return "a core was held up for so long that a counter may have wrapped unseen";
	case MINIPMU_STATUS_THREADS_LOST:
		return "there were too many threads to follow, and some were left out";
	case MINIPMU_STATUS_SETUID:
		return "a setuid program was left out; run as root to measure it";
	case MINIPMU_STATUS_KERNEL_HIDDEN:
		return "this board lets event counters count in user mode only, so the kernel's "
		       "share is missing";
	case MINIPMU_STATUS_NOT_STARTED:
		return "the meter was never started, or has no thread or CPU to measure";
	case MINIPMU_STATUS_NOT_COUNTED:
		return "the counter stayed at zero while code ran, so this core does not count "
		       "instructions by that event; if it is not r08, try that";
	case MINIPMU_STATUS_NOT_SUPPORTED:
		return "this core has no such event by the tables, and it counted nothing";
	default:
		return "the driver doubts the counts, for a reason newer than this library";
	}
}
