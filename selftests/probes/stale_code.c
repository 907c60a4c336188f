// SPDX-License-Identifier: GPL-2.0
/*
 * Is this silicon? Prints how often, in 1,000 tries, the core ran an instruction
 * that had just been overwritten. A real core does, from its pipeline or its
 * instruction cache. An emulator has neither, and prints 0.
 */
#include <err.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#define TRIES 1000

/* A branch to "return 0" or to "return 1". The architecture lets a branch change under a core. */
#ifdef __aarch64__
static const uint32_t branch_to[] = { 0x14000001, 0x14000003 };
static const uint32_t returns[] = { 0x52800000, 0xd65f03c0, 0x52800020, 0xd65f03c0 };
#else
static const uint32_t branch_to[] = { 0xeaffffff, 0xea000001 };
static const uint32_t returns[] = { 0xe3a00000, 0xe12fff1e, 0xe3a00001, 0xe12fff1e };
#endif

int main(void)
{
	size_t bytes = sizeof(branch_to[0]) + sizeof(returns);
	uint32_t *code = mmap(NULL, bytes, PROT_READ | PROT_WRITE | PROT_EXEC,
			      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int stale = 0;

	if (code == MAP_FAILED)
		err(1, "cannot map code");
	code[0] = branch_to[0];
	memcpy(code + 1, returns, sizeof(returns));
	__builtin___clear_cache((char *)code, (char *)code + bytes);

	for (int i = 0; i < TRIES; i++) {
		*(volatile uint32_t *)code = branch_to[i % 2];
		stale += ((int (*)(void))code)() != i % 2;
	}
	printf("%d\n", stale);
	return 0;
}
