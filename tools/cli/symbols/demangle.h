/* SPDX-License-Identifier: GPL-2.0 */
/* From a symbol's name in a file to the one in its source. */
#ifndef MINIPMU_DEMANGLE_H
#define MINIPMU_DEMANGLE_H

/* Lasts until the next call. It is @name itself if that is plain, damaged or too costly. */
const char *demangle(const char *name);

#endif
