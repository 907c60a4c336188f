/* SPDX-License-Identifier: GPL-2.0 */
/* The CLI over storms of tasks, left to finish or killed at any moment. */
#ifndef STRESS_TOOLS_H
#define STRESS_TOOLS_H

#include <sys/prctl.h>

#include "bout.h"

#define ENDLESS_STORM "workloads/storm forks 100000000"

static const char *const recorders[] = {
	"record", "record -g", "record -c 100000", "record -F max -m 4",
	"record --call-graph dwarf,1024 -F 500", "record -a -g -F 500",
};

/* A folder for the tool's files, which is this process's own. */
static char folder[32];

/* Start a command of plain words, in a process group of its own, with its output to @log. */
static __attribute__((__format__(__printf__, 2, 3))) pid_t launch(int log, const char *format, ...)
{
	char line[256], *rest = line, *words[32] = {};
	va_list args;
	pid_t child;

	va_start(args, format);
	vsnprintf(line, sizeof(line), format, args);
	va_end(args);
	dprintf(log, "%s\n", line);
	for (int i = 0; rest; i++)
		words[i] = strsep(&rest, " ");

	child = fork();
	CHECK(child >= 0);
	setpgid(child, 0);
	if (child)
		return child;
	dup2(log, STDOUT_FILENO);
	dup2(log, STDERR_FILENO);
	execvp(words[0], words);
	_exit(127);
}

/* Returns the log. */
static int begin_tools(void)
{
	/* Orphans come here, so that none outlives the bout. */
	CHECK(!prctl(PR_SET_CHILD_SUBREAPER, 1));
	strcpy(folder, "/tmp/stress.XXXXXX");
	CHECK(mkdtemp(folder));
	return memfd_create("log", MFD_CLOEXEC);
}

static void end_tools(int log)
{
	while (wait(NULL) > 0)
		;
	CHECK(reap(launch(log, "rm -r %s", folder)) == 0);
	close(log);
}

/* The others may take every counter, and a tool that is left with nothing exits with 1. */
static void check_tool(pid_t tool, int log, const char *last_words)
{
	int status = reap(tool);
	char text[4096] = {};
	bool ended_well;

	CHECK(pread(log, text, sizeof(text) - 1, 0) > 0);
	ended_well = (status == 0 || status == 1) && strstr(text, last_words);
	for (char *line, *rest = text; !ended_well && (line = strsep(&rest, "\n"));)
		dprintf(STDERR_FILENO, "# status %d: %s\n", status, line);
	CHECK(ended_well);
}

static void record_storm(const char *kind, unsigned int count)
{
	int log = begin_tools();

	check_tool(launch(log, "minipmu %s -o %s/data workloads/storm %s %u", ANY_OF(recorders),
			  folder, kind, count), log, "\ndone\n");
	end_tools(log);
}

static void bout_of_forks(void)
{
	record_storm("forks", 60);
}

static void bout_of_threads(void)
{
	record_storm("threads", setting("STRESS_THREADS", 2000));
}

static void kill_at_any_moment(pid_t victim)
{
	usleep(1000 * any_size(12));
	CHECK(!kill(victim, SIGKILL));
}

static void bout_of_killing_the_tool(void)
{
	int log = begin_tools();
	pid_t tool = launch(log, "minipmu %s -o %s/data " ENDLESS_STORM,
			    one_in(3) ? "stat" : ANY_OF(recorders), folder);

	kill_at_any_moment(tool);
	/* The storm goes on for a while with the meter closing under it. */
	usleep(any_size(17));
	kill(-tool, SIGKILL);
	end_tools(log);
}

/* The tool must end by itself. */
static void bout_of_killing_the_target(void)
{
	int log = begin_tools();
	pid_t target = launch(log, ENDLESS_STORM);
	pid_t tool = launch(log, "minipmu %s -o %s/data -p %d", one_in(3) ? "stat" : "record -g",
			    folder, target);

	kill_at_any_moment(-target);
	reap(target);
	check_tool(tool, log, "");
	end_tools(log);
}

#endif
