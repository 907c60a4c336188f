// SPDX-License-Identifier: GPL-2.0
/* on_terminal COMMAND...: run it on a terminal of its own, and copy out what it writes there. */
#include <err.h>
#include <pty.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	int terminal, status;
	char bytes[256];
	ssize_t size;

	if (argc < 2)
		errx(2, "usage: on_terminal COMMAND...");
	switch (forkpty(&terminal, NULL, NULL, NULL)) {
	case -1:
		err(1, "forkpty");
	case 0:
		execvp(argv[1], argv + 1);
		err(127, "%s", argv[1]);
	}
	while ((size = read(terminal, bytes, sizeof(bytes))) > 0)
		fwrite(bytes, 1, size, stdout);
	return wait(&status) < 0 || !WIFEXITED(status) ? 1 : WEXITSTATUS(status);
}
