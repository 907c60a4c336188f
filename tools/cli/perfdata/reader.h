/* SPDX-License-Identifier: GPL-2.0 */
/* A perf.data file, ours or perf's, as a source of records. Nothing in the file is trusted. */
#ifndef MINIPMU_READER_H
#define MINIPMU_READER_H

#include "perfdata/stream.h"

/* "-" is standard input. On failure this says why, and returns NULL. */
struct source *reader_open(const char *path);

#endif
