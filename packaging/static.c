// SPDX-License-Identifier: GPL-2.0
/*
 * Stands in for dlopen() in the static CLI, where the real one would pull the board's C library
 * in beside ours. The C++ demangler, all that the CLI asks for, is linked in instead.
 */
#include <string.h>

extern char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);

static int cxx_library;

void *__wrap_dlopen(const char *file, int flags __attribute__((unused)))
{
	return strcmp(file, "libstdc++.so.6") ? NULL : &cxx_library;
}

void *__wrap_dlsym(void *library, const char *name)
{
	return library == &cxx_library && !strcmp(name, "__cxa_demangle") ? __cxa_demangle : NULL;
}
