/* SPDX-License-Identifier: MIT */
#ifndef MINIPMU_ERROR_H
#define MINIPMU_ERROR_H

/* Set errno and the sentence for minipmu_error(), and return -1. */
int minipmu_fail(int error, const char *format, ...) __attribute__((__format__(__printf__, 2, 3)));

#endif
