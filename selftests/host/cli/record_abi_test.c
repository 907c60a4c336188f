// SPDX-License-Identifier: GPL-2.0
/* record says what to do if the module that is loaded is from release 1.0. */
#include <fcntl.h>
#include <stdarg.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "kselftest_harness.h"

#include "capture/capture.h"

/* These two stand in for the C library's, and for the module. */
int open(const char *path, int flags, ...)
{
	return syscall(SYS_openat, AT_FDCWD, strcmp(path, MINIPMU_DEVICE) ? path : "/dev/null",
		       flags, 0);
}

int ioctl(int fd, unsigned long request, ...)
{
	va_list arguments;

	if (fd < 0 || request != MINIPMU_IOC_INFO) {
		errno = ENOTTY;
		return -1;
	}
	va_start(arguments, request);
	*va_arg(arguments, struct minipmu_info *) = (struct minipmu_info){ .abi_version = 1 };
	va_end(arguments);
	return 0;
}

TEST(an_old_module_is_refused_with_the_remedy)
{
	static struct capture capture;
	char said[512] = "";
	int ends[2], status;

	ASSERT_EQ(0, pipe(ends));
	if (!fork()) {
		dup2(ends[1], STDERR_FILENO);
		target_set_command(&capture.options.target, (char *[]){ NULL });
		capture_create_meters(&capture);
		_exit(0);
	}
	close(ends[1]);
	ASSERT_GT(wait(&status), 0);
	ASSERT_GT(read(ends[0], said, sizeof(said) - 1), 0);
	EXPECT_EQ(W_EXITCODE(EXIT_FAILURE, 0), status);
	EXPECT_NE(NULL, strstr(said, "has ABI version 1"))
		TH_LOG("%s", said);
	EXPECT_NE(NULL, strstr(said, "rmmod minipmu"));
}

TEST_HARNESS_MAIN
