/* SPDX-License-Identifier: GPL-2.0 */
/*
 * News of CPUs that come and go. The driver follows them by itself, but a perf
 * event on a CPU ends when that goes offline, and cannot be opened until it is back.
 * There is no news in some containers, nor of the CPUs that a suspend takes down.
 */
#ifndef MINIPMU_HOTPLUG_H
#define MINIPMU_HOTPLUG_H

/* A file to poll(), or -1. */
int hotplug_open(void);

/* The next CPU that came or went, or -1 if there is none for now. */
int hotplug_next(int fd);

#endif
