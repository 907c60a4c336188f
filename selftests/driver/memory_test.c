// SPDX-License-Identifier: GPL-2.0
/* The limits that follow the machine's memory. */
#include <pthread.h>
#include <semaphore.h>

#include "device.h"
#include "test.h"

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

/* A child that uses memory until @spare bytes are left, if it can. It would be killed first. */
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
		while (available_bytes() > spare &&
		       mmap(NULL, 4 * MIB, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_LOCKED, -1,
			    0) != MAP_FAILED)
			;
		if (write(ready[1], "", 1) == 1)
			pause();
		_exit(1);
	}
	close(ready[1]);
	return read(ready[0], &byte, 1) == 1 ? child : -1;
}

FIXTURE(memory) {
	struct minipmu *meter;
	pid_t children[16];
	unsigned int nr_children;
};

FIXTURE_SETUP(memory)
{
}

FIXTURE_TEARDOWN(memory)
{
	minipmu_close(self->meter);
	while (self->nr_children)
		end_child(self->children[--self->nr_children]);
}

TEST_F_TIMEOUT(memory, a_ring_that_does_not_fit_kills_nobody, 300)
{
	struct minipmu_config on_threads = sampling_cycles(MINIPMU_SCOPE_THREADS, 0);
	struct minipmu_config on_cpus = sampling_cycles(MINIPMU_SCOPE_CPUS, 0);
	int fd;

	while (available_bytes() > 40 * MIB && self->nr_children < ARRAY_SIZE(self->children))
		self->children[self->nr_children++] = bystander(30 * MIB);
	on_threads.sampling.ring_bytes = 64 * MIB;
	on_cpus.sampling.ring_bytes = 64 * MIB;
	EXPECT_EQ(ENOMEM, verdict_on(on_threads));
	fd = configured(on_cpus);
	EXPECT_EQ(ENOMEM, add_cpu(fd, 0));
	EXPECT_EQ(0, verdict_on(sampling_cycles(MINIPMU_SCOPE_THREADS, 0)));
	ASSERT_EQ(0, waitpid(-1, NULL, WNOHANG));

	while (self->nr_children)
		end_child(self->children[--self->nr_children]);
	EXPECT_EQ(0, add_cpu(fd, 0));
}

static void *work_and_stay(void *done)
{
	spin(THREAD_WORK);
	sem_post(done);
	while (pause())
		;
	return NULL;
}

TEST_F_TIMEOUT(memory, six_thousand_live_threads_are_all_followed, 300)
{
	struct minipmu_config config = counting(MINIPMU_SCOPE_THREADS, CYCLES);
	struct minipmu_result result;
	unsigned int threads = 0;
	pthread_attr_t small;
	pthread_t thread;
	sem_t done;

	config.flags = MINIPMU_CONFIG_INHERIT;
	self->meter = started(config);
	ASSERT_METER(self->meter);

	sem_init(&done, 0, 0);
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 128 << 10);
	/* On a small board the kernel allows fewer. */
	for (; threads < MANY_THREADS && !pthread_create(&thread, &small, work_and_stay, &done);
	     threads++)
		sem_wait(&done);
	if (has("rig"))
		ASSERT_EQ(MANY_THREADS, (int)threads);

	result = result_of(self->meter);
	EXPECT_EQ(0U, result.status);
	EXPECT_EQ(threads + 1, result.nr_threads);
}

TEST_HARNESS_MAIN
