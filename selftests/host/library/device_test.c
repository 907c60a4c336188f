// SPDX-License-Identifier: GPL-2.0
/*
 * The library against a made-up driver, for what a real one cannot show: every
 * file and meter that a call opens, and records that are not samples.
 */
#include <fcntl.h>
#include <kselftest_harness.h>
#include <stdarg.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include <minipmu_events.h>

#define NR_CORES	2
#define RING_BYTES	256
#define NEWER_TYPE	77

#define UNTESTED	(MINIPMU_CORE_CYCLES_COUNT | MINIPMU_CORE_USER_EVENTS_ONLY)

/* Two Cortex-A9s whose event counters may count in user mode alone, as on an i.MX6. */
static struct {
	unsigned int files;	/* of any kind, ever opened */
	unsigned int meters;	/* ever configured */
	bool events_dead;
	int memory;		/* a page for direct reads, then one for each ring */
	char *pages;
} driver;

static struct minipmu_ring *ring_of(unsigned int cpu)
{
	return (void *)(driver.pages + (1 + cpu) * getpagesize());
}

int open(const char *path, int flags, ...)
{
	driver.files++;
	if (!strcmp(path, MINIPMU_DEVICE))
		return dup(driver.memory);
	return syscall(SYS_openat, AT_FDCWD, path, flags, 0600);
}

int ioctl(int fd __attribute__((__unused__)), unsigned long request, ...)
{
	struct minipmu_ring_info *ring;
	struct minipmu_core *core;
	va_list args;
	void *arg;

	va_start(args, request);
	arg = va_arg(args, void *);
	va_end(args);

	switch (request) {
	case MINIPMU_IOC_INFO:
		*(struct minipmu_info *)arg = (struct minipmu_info){ .nr_cpus = NR_CORES };
		break;
	case MINIPMU_IOC_CORE:
		core = arg;
		core->midr = 0x412fc09a;
		core->pmu_version = 1;
		core->nr_usable = 6;
		core->flags = UNTESTED | MINIPMU_CORE_TESTED;
		break;
	case MINIPMU_IOC_CONFIG:
		driver.meters++;
		break;
	case MINIPMU_IOC_COUNTS(1):
		*(uint64_t *)arg = !driver.events_dead;
		break;
	case MINIPMU_IOC_RING:
		ring = arg;
		ring->mmap_offset = (1 + ring->cpu) * getpagesize();
		ring->mmap_bytes = getpagesize();
		break;
	}
	return 0;
}

FIXTURE(device) {
	struct minipmu *sampler;
};

FIXTURE_SETUP(device)
{
	struct minipmu_config config = {
		.nr_events = 1,
		.events[0].code = MINIPMU_CODE_CYCLES,
		.sampling.period = 1000,
	};
	size_t bytes = (1 + NR_CORES) * getpagesize();

	driver.memory = memfd_create("driver", 0);
	ASSERT_EQ(0, ftruncate(driver.memory, bytes));
	driver.pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, driver.memory, 0);
	for (unsigned int cpu = 0; cpu < NR_CORES; cpu++) {
		ring_of(cpu)->data_offset = 1024;
		ring_of(cpu)->data_bytes = RING_BYTES;
	}
	driver.files = 0;
	self->sampler = minipmu_create(&config);
	ASSERT_NE(NULL, self->sampler);
}

FIXTURE_TEARDOWN(device)
{
	minipmu_close(self->sampler);
}

TEST_F(device, a_meter_opens_one_file_in_all_its_life)
{
	struct minipmu_result result;
	struct minipmu_usage usage;
	uint64_t count;

	EXPECT_EQ(0, minipmu_start(self->sampler));
	EXPECT_EQ(0, minipmu_read(self->sampler, &count, 1));
	EXPECT_EQ(0, minipmu_get_result(self->sampler, MINIPMU_ALL_CPUS, &result));
	EXPECT_EQ(0, minipmu_get_usage(self->sampler, &usage));
	EXPECT_EQ(1, minipmu_nr_events(self->sampler));
	EXPECT_NE(NULL, minipmu_event_name(self->sampler, 0));
	EXPECT_NE(NULL, minipmu_why_not_direct(self->sampler));
	EXPECT_EQ(NULL, minipmu_next_record(self->sampler));
	EXPECT_EQ(1U, driver.files);
	EXPECT_EQ(1U, driver.meters);
}

TEST_F(device, getting_the_machine_opens_the_device_once_and_no_meter)
{
	struct minipmu_machine machine;
	struct minipmu_info info;
	int first_free = dup(0);

	close(first_free);
	driver.files = 0;
	driver.meters = 0;
	ASSERT_EQ(0, minipmu_get_info(&info) ?: minipmu_get_machine(&machine));
	EXPECT_EQ(2U, driver.files);
	EXPECT_EQ(0U, driver.meters);
	EXPECT_EQ(first_free, dup(0));
	EXPECT_EQ(UNTESTED, machine.kinds[0].flags);
}

TEST_F(device, probing_tells_whether_user_events_count)
{
	struct minipmu_machine machine;
	struct minipmu_core core;

	driver.meters = 0;
	ASSERT_EQ(0, minipmu_probe_machine(&machine));
	EXPECT_EQ(1U, driver.meters);
	ASSERT_EQ(0, minipmu_get_core(0, &core));
	EXPECT_EQ(UNTESTED | MINIPMU_CORE_TESTED | MINIPMU_CORE_EVENTS_COUNT, core.flags);
	EXPECT_EQ(0, memcmp(&core, &machine.kinds[0], sizeof(core)));

	driver.events_dead = true;
	ASSERT_EQ(0, minipmu_probe_machine(&machine) ?: minipmu_get_core(0, &core));
	EXPECT_EQ(UNTESTED | MINIPMU_CORE_TESTED, core.flags);
	EXPECT_EQ(0U, core.nr_usable);
	EXPECT_EQ(0, memcmp(&core, &machine.kinds[0], sizeof(core)));
	EXPECT_EQ(EIO, minipmu_open("r04") ? 0 : errno);
}

TEST_F(device, a_meter_keeps_the_names_that_were_typed)
{
	struct minipmu *meter = minipmu_open("Cycles, {instructions,0x04}:u");

	ASSERT_EQ(3, minipmu_nr_events(meter));
	EXPECT_STREQ("Cycles", minipmu_event_name(meter, 0));
	EXPECT_STREQ("instructions:u", minipmu_event_name(meter, 1));
	EXPECT_STREQ("0x04:u", minipmu_event_name(meter, 2));
	EXPECT_EQ(EINVAL, minipmu_event_name(meter, 3) ? 0 : errno);
	minipmu_close(meter);

	EXPECT_EQ(-1, minipmu_nr_events(NULL));
	EXPECT_EQ(NULL, minipmu_event_name(NULL, 0));
	EXPECT_STREQ("the meter has no event 3: ask for 0 to 2", minipmu_error());
}

TEST_F(device, a_meter_names_the_numbers_that_it_was_given)
{
	struct minipmu *meter = minipmu_create(&(struct minipmu_config){
		.nr_events = 3,
		.events = {
			{ .code = 0x68, .flags = MINIPMU_EVENT_USER_ONLY },
			{ .code = 0xfd, .flags = MINIPMU_EVENT_KERNEL_ONLY },
			{ .flags = MINIPMU_EVENT_PER_KIND, .kind_code = { 0x04, 0x03 } },
		},
	});

	ASSERT_EQ(3, minipmu_nr_events(meter));
	EXPECT_STREQ("INST_RENAMED:u", minipmu_event_name(meter, 0));
	EXPECT_STREQ("rfd:k", minipmu_event_name(meter, 1));
	EXPECT_STREQ("L1D_CACHE", minipmu_event_name(meter, 2));
	minipmu_close(meter);
}

/* Every record but a sample is 32 bytes, and has @time_ns where a sample would. */
static void put(unsigned int cpu, unsigned int type, uint64_t time_ns)
{
	struct minipmu_ring *ring = ring_of(cpu);
	struct minipmu_sample sample = { .record.type = type, .time_ns = time_ns };

	sample.record.size = type == MINIPMU_RECORD_SAMPLE ? sizeof(sample) : 32;
	memcpy((char *)ring + ring->data_offset + ring->head % RING_BYTES, &sample,
	       sample.record.size);
	ring->head += sample.record.size;
}

static void fill_rings(void)
{
	put(0, MINIPMU_RECORD_SAMPLE, 10);
	put(0, MINIPMU_RECORD_PADDING, 0);
	put(0, MINIPMU_RECORD_SAMPLE, 30);
	put(1, MINIPMU_RECORD_SAMPLE, 20);
	put(1, NEWER_TYPE, 99);
	put(1, MINIPMU_RECORD_SAMPLE, 25);
}

static uint64_t time_in(const void *record)
{
	return record ? ((const struct minipmu_sample *)record)->time_ns : UINT64_MAX;
}

TEST_F(device, every_record_but_padding_is_given)
{
	const struct minipmu_record *record;

	fill_rings();
	EXPECT_EQ(10U, time_in(minipmu_next_record(self->sampler)));
	EXPECT_EQ(20U, time_in(minipmu_next_record(self->sampler)));
	record = minipmu_next_record(self->sampler);
	ASSERT_NE(NULL, record);
	EXPECT_EQ(NEWER_TYPE, record->type);
	/* The driver may not have its place back while the caller holds it. */
	EXPECT_EQ(sizeof(struct minipmu_sample), ring_of(1)->tail);
	EXPECT_EQ(25U, time_in(minipmu_next_record(self->sampler)));
	EXPECT_EQ(30U, time_in(minipmu_next_record(self->sampler)));
	EXPECT_EQ(NULL, minipmu_next_record(self->sampler));
	EXPECT_EQ(NULL, minipmu_next_record(NULL));
}

TEST_F(device, asking_for_samples_skips_the_rest)
{
	fill_rings();
	put(1, NEWER_TYPE, 99);
	EXPECT_EQ(10U, time_in(minipmu_next_sample(self->sampler)));
	EXPECT_EQ(20U, time_in(minipmu_next_sample(self->sampler)));
	EXPECT_EQ(25U, time_in(minipmu_next_sample(self->sampler)));
	EXPECT_EQ(30U, time_in(minipmu_next_sample(self->sampler)));
	EXPECT_EQ(NULL, minipmu_next_sample(self->sampler));
	for (unsigned int cpu = 0; cpu < NR_CORES; cpu++)
		EXPECT_EQ(ring_of(cpu)->head, ring_of(cpu)->tail);
}

TEST(a_status_has_the_word_of_its_lowest_bit)
{
	EXPECT_STREQ("counted", minipmu_status_word(0));
	EXPECT_STREQ("setuid", minipmu_status_word(MINIPMU_STATUS_SETUID | MINIPMU_JUDGEMENTS));
	EXPECT_STREQ("not-started", minipmu_status_word(MINIPMU_JUDGEMENTS));
	EXPECT_STREQ("not-counted", minipmu_status_word(MINIPMU_STATUS_NOT_COUNTED));
	EXPECT_STREQ("not-supported", minipmu_status_word(MINIPMU_STATUS_NOT_SUPPORTED));
	EXPECT_STREQ("doubtful", minipmu_status_word(0x8000));
}

TEST_HARNESS_MAIN
