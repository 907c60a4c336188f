/* SPDX-License-Identifier: GPL-2.0 */
/* Giving up with a sentence that says why. */
#ifndef MINIPMU_CLI_ERROR_H
#define MINIPMU_CLI_ERROR_H

/* The exit status for a command line that makes no sense. */
#define EXIT_USAGE 2

/* Such as "minipmu stat". */
extern const char *command_name;

/* Exit with EXIT_USAGE, and point to the command's help. */
_Noreturn void usage_error(const char *format, ...) __attribute__((__format__(__printf__, 1, 2)));

/* Exit with EXIT_FAILURE and the sentence of the library call that failed. */
_Noreturn void library_error(void);

/* Returns @status, which becomes a failure if standard output cannot be written. */
int finish_output(int status);

#endif
