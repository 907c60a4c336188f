// SPDX-License-Identifier: GPL-2.0
/* The limits that follow the machine's memory. */
#include <pthread.h>
#include <sys/sysinfo.h>

#include "device.h"

#define MIB		(1ULL << 20)
#define MANY_THREADS	6000
#define THREAD_WORK	10000

static uint64_t available_bytes(void)
{
	FILE *file = fopen("/proc/meminfo", "r");
	uint64_t kib = 0;
	char line[128];

	while (fgets(line, sizeof(line), file))
		if (sscanf(line, "MemAvailable: %" SCNu64, &kib) == 1)
			break;
	fclose(file);
	return kib << 10;
}

/* A child that uses all the memory but @spare bytes, and is the OOM killer's first choice. */
static pid_t bystander(uint64_t spare)
{
	int ready[2];
	pid_t child;
	char byte;

	if (pipe(ready))
		abort();
	child = fork();
	if (!child) {
		write_file("/proc/self/oom_score_adj", "1000");
		while (available_bytes() > spare)
			if (mmap(NULL, 4 * MIB, PROT_WRITE,
				 MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) == MAP_FAILED)
				_exit(1);
		if (write(ready[1], "", 1) == 1)
			pause();
		_exit(1);
	}
	close(ready[1]);
	return read(ready[0], &byte, 1) == 1 ? child : -1;
}

FIXTURE(memory) {
	struct minipmu *meter;
	pid_t child;
};

FIXTURE_SETUP(memory)
{
}

FIXTURE_TEARDOWN(memory)
{
	minipmu_close(self->meter);
	end_child(self->child);
}

TEST_F_TIMEOUT(memory, a_ring_that_does_not_fit_kills_nobody, 300)
{
	struct minipmu_config on_threads = sampling_cycles(MINIPMU_SCOPE_THREADS, 0);
	struct minipmu_config on_cpus = sampling_cycles(MINIPMU_SCOPE_CPUS, 0);
	int fd;

	if (sizeof(long) == 4 && available_bytes() > 2048 * MIB)
		SKIP(return, "needs arm64: one 32-bit process cannot fill this memory");
	self->child = bystander(30 * MIB);
	ASSERT_LT(0, self->child);
	on_threads.sampling.ring_bytes = 64 * MIB;
	on_cpus.sampling.ring_bytes = 64 * MIB;
	EXPECT_EQ(ENOMEM, verdict_on(on_threads));
	fd = configured(on_cpus);
	EXPECT_EQ(ENOMEM, add_cpu(fd, 0));
	EXPECT_EQ(0, verdict_on(sampling_cycles(MINIPMU_SCOPE_THREADS, 0)));
	ASSERT_EQ(0, waitpid(self->child, NULL, WNOHANG));

	end_child(self->child);
	self->child = 0;
	EXPECT_EQ(0, add_cpu(fd, 0));
}

static void *work_and_stay(void *barrier)
{
	spin(THREAD_WORK);
	pthread_barrier_wait(barrier);
	while (pause())
		;
	return NULL;
}

TEST_F_TIMEOUT(memory, six_thousand_live_threads_are_all_followed, 300)
{
	struct minipmu_config config = counting(MINIPMU_SCOPE_THREADS, CYCLES);
	struct minipmu_result result;
	pthread_barrier_t barrier;
	struct sysinfo system;
	pthread_attr_t small;
	pthread_t thread;

	ASSERT_EQ(0, sysinfo(&system));
	/* The kernel lets threads' stacks, of 16 KiB at most, have an eighth. */
	if ((uint64_t)system.totalram * system.mem_unit < 8 * 16384ULL * (MANY_THREADS + 500))
		SKIP(return, "needs memory: the kernel itself allows fewer threads");
	config.flags = MINIPMU_CONFIG_INHERIT;
	self->meter = started(config);
	ASSERT_METER(self->meter);

	pthread_barrier_init(&barrier, NULL, MANY_THREADS + 1);
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 128 << 10);
	for (int i = 0; i < MANY_THREADS; i++)
		ASSERT_EQ(0, pthread_create(&thread, &small, work_and_stay, &barrier));
	pthread_barrier_wait(&barrier);

	result = result_of(self->meter);
	EXPECT_EQ(0U, result.status);
	EXPECT_EQ(MANY_THREADS + 1U, result.nr_threads);
}

TEST_HARNESS_MAIN
