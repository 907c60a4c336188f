// SPDX-License-Identifier: GPL-2.0
/*
 * Where the counts go. A file is opened before the command starts, to show that
 * it can be written, but keeps its contents until there are counts to replace them.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/stat/stat.h"
#include "util/text.h"

/* A file that we made, for as long as it has no counts. */
static const char *unused_path;
/* The file still has what the counts will replace. */
static bool stale;

static void remove_unused(void)
{
	if (unused_path)
		unlink(unused_path);
}

static _Noreturn void cannot_write(const struct stat_session *stat)
{
	err(EXIT_FAILURE, "cannot write '%s'", text_safe(stat->path));
}

static bool is_also(int fd, const struct stat *file)
{
	struct stat other;

	return !fstat(fd, &other) && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

/* Through a name such as /dev/stdout, the file is the command's too. */
static bool is_replaceable(int fd)
{
	struct stat file;

	return !fstat(fd, &file) && S_ISREG(file.st_mode) && !is_also(STDOUT_FILENO, &file) &&
	       !is_also(STDERR_FILENO, &file);
}

static FILE *open_file(struct stat_session *stat)
{
	int flags = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC;
	int fd = open(stat->path, flags | O_EXCL, 0666);

	if (fd >= 0) {
		unused_path = stat->path;
		atexit(remove_unused);
	} else if (errno == EEXIST) {
		fd = open(stat->path, flags, 0666);
	}
	if (fd < 0)
		return NULL;
	stale = !stat->append && is_replaceable(fd);
	return fdopen(fd, "a");
}

void stat_output_open(struct stat_session *stat)
{
	if (!stat->path) {
		/* Whole lines, as the command may be writing there too. */
		setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
		stat->out = stderr;
		return;
	}
	stat->out = strcmp(stat->path, "-") ? open_file(stat) : stdout;
	if (!stat->out)
		cannot_write(stat);
}

void stat_output_begin(struct stat_session *stat)
{
	if (stale && ftruncate(fileno(stat->out), 0))
		cannot_write(stat);
	stale = false;
	unused_path = NULL;
}
