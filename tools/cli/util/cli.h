/* SPDX-License-Identifier: GPL-2.0 */
/* The commands, and what they all need. */
#ifndef MINIPMU_CLI_H
#define MINIPMU_CLI_H

#include <stddef.h>
#include <stdint.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))

#define NSEC_PER_MSEC	1000000ULL
#define NSEC_PER_SEC	1000000000ULL

/* The exit status for a command line that makes no sense. */
#define EXIT_USAGE 2

/* Each gets "minipmu NAME" as argv[0] and returns the exit status. */
int cmd_list(int argc, char **argv);
int cmd_stat(int argc, char **argv);
int cmd_check(int argc, char **argv);
int cmd_record(int argc, char **argv);
int cmd_report(int argc, char **argv);
int cmd_script(int argc, char **argv);

/* Such as "minipmu stat". */
extern const char *command_name;

/* Exit with EXIT_USAGE. A NULL @format is for when getopt() has said why. */
_Noreturn void usage_error(const char *format, ...) __attribute__((__format__(__printf__, 1, 2)));

/* Exit with EXIT_FAILURE and the sentence of the library call that failed. */
_Noreturn void library_error(void);

/* These exit when there is no memory. */
void *xcalloc(size_t nr, size_t size);
void *xreallocarray(void *array, size_t nr, size_t size);

uint64_t monotonic_ns(void);

/* Take the argument of the -e that getopt() has just returned. */
struct minipmu_event_list;
void event_option(struct minipmu_event_list *list, char **argv);

#endif
