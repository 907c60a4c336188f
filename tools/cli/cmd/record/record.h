/* SPDX-License-Identifier: GPL-2.0 */
/* Between the parts of `minipmu record`. */
#ifndef MINIPMU_RECORD_H
#define MINIPMU_RECORD_H

#include "capture/capture.h"
#include "perfdata/writer.h"

struct recording {
	struct capture capture;
	struct writer writer;
	bool quiet;
};

/* Sets @capture.options, @writer.path and @quiet, or exits. */
void record_parse_options(struct recording *recording, char **argv);

void record_show_progress(const struct recording *recording);
void record_clear_progress(const struct recording *recording);
/* The accounts, and all that casts doubt on them. */
void record_summarize(const struct recording *recording);

#endif
