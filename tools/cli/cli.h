/* SPDX-License-Identifier: GPL-2.0 */
/* The commands. Each gets its own name as argv[0] and returns the exit status. */
#ifndef MINIPMU_CLI_H
#define MINIPMU_CLI_H

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))

/* The exit status for a command line that makes no sense. */
#define EXIT_USAGE 2

#endif
