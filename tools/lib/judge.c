// SPDX-License-Identifier: MIT
/* A counter that is given a number it does not know stays at zero, and gives no other sign. */
#include <minipmu_events.h>

unsigned int minipmu_judge(const struct minipmu_evidence *evidence)
{
	if (evidence->count || !evidence->running_ns)
		return 0;

	switch (evidence->nature) {
	case MINIPMU_NATURE_INSTRUCTIONS:
		/* Nothing runs without instructions, but one mode may go unused for a while. */
		return !evidence->filtered || evidence->mode_ran ? MINIPMU_STATUS_NOT_COUNTED : 0;
	case MINIPMU_NATURE_UNLISTED:
		return evidence->has_counted ? 0 : MINIPMU_STATUS_NOT_SUPPORTED;
	default:
		return 0;
	}
}
