// SPDX-License-Identifier: GPL-2.0
/*
 * The guest's way out, through Arm semihosting: the one channel that every board has, with no
 * driver, and far cheaper than an emulated UART.
 *
 *   semihost FILE   copy standard input to a file on the PC; ":tt" is QEMU's standard output
 *   semihost        end QEMU
 */
#include <string.h>
#include <unistd.h>

enum { SYS_OPEN = 0x01, SYS_WRITE = 0x05, SYS_EXIT_EXTENDED = 0x20 };
enum { OPEN_FOR_WRITING = 4, APPLICATION_EXIT = 0x20026 };

static long semihost(long operation, long first, long second, long third)
{
	long block[] = { first, second, third };
#ifdef __aarch64__
	register long result asm("x0") = operation;
	register long *arguments asm("x1") = block;

	asm volatile("hlt 0xf000" : "+r"(result) : "r"(arguments) : "memory");
#else
	register long result asm("r0") = operation;
	register long *arguments asm("r1") = block;

	/* The number for Thumb code, which is what the armhf compiler makes. */
	asm volatile("svc 0xab" : "+r"(result) : "r"(arguments) : "memory");
#endif
	return result;
}

int main(int argc, char **argv)
{
	static char buffer[65536];
	ssize_t length;
	long file;

	if (argc < 2)
		return semihost(SYS_EXIT_EXTENDED, APPLICATION_EXIT, 0, 0);

	file = semihost(SYS_OPEN, (long)argv[1], OPEN_FOR_WRITING, strlen(argv[1]));
	if (file < 0)
		return 1;
	while ((length = read(STDIN_FILENO, buffer, sizeof(buffer))) > 0)
		if (semihost(SYS_WRITE, file, (long)buffer, length))
			return 1;
	return length < 0;
}
