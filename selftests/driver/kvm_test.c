// SPDX-License-Identifier: GPL-2.0
/* A KVM guest shares the core. A host at EL2 swaps PMUSERENR for it, after the switch hook. */
#include <pthread.h>
#include <sys/resource.h>

#include "device.h"
#include "test.h"

#ifdef __aarch64__

#include <linux/kvm.h>

#define TURNS		20

/* For the guests, whose memory is the first page alone. */
static const uint32_t spin_for_good[] = {
	0x14000000,	/* b . */
};

static const uint32_t spin_and_leave[] = {
	0xd2a00200,	/* mov x0, #0x100000 */
	0xf1000400,	/* subs x0, x0, #1 */
	0x54ffffe1,	/* b.ne .-4 */
	0xd2a00200,	/* mov x0, #0x100000 */
	0xb9000000,	/* str w0, [x0] */
	0x17fffffb,	/* b .-20 */
};

/* A processor that is about to run @program, or -1. */
static int new_vcpu(const uint32_t *program, size_t bytes)
{
	int machine = ioctl(open("/dev/kvm", O_RDWR), KVM_CREATE_VM, 0), vcpu;
	uint32_t *code = aligned_alloc(getpagesize(), getpagesize());
	struct kvm_userspace_memory_region memory = {
		.memory_size = getpagesize(),
		.userspace_addr = (uintptr_t)code,
	};
	struct kvm_vcpu_init init;

	memcpy(code, program, bytes);
	vcpu = ioctl(machine, KVM_CREATE_VCPU, 0);
	if (ioctl(machine, KVM_SET_USER_MEMORY_REGION, &memory) ||
	    ioctl(machine, KVM_ARM_PREFERRED_TARGET, &init) ||
	    ioctl(vcpu, KVM_ARM_VCPU_INIT, &init))
		return -1;
	return vcpu;
}

static struct minipmu *direct_cycles(void)
{
	struct minipmu_config config = counting(MINIPMU_SCOPE_SELF, CYCLES);

	config.flags = MINIPMU_CONFIG_DIRECT;
	return started(config);
}

/* The guest never leaves by itself, so it ends with the test's process. */
static void *run_guest(void *reads_directly)
{
	if (!reads_directly || direct_cycles())
		ioctl(new_vcpu(spin_for_good, sizeof(spin_for_good)), KVM_RUN, 0);
	abort();
}

static bool start_guest(bool reads_directly)
{
	pthread_t thread;

	return move_to(0, 0) &&
	       !pthread_create(&thread, NULL, run_guest, (void *)(uintptr_t)reads_directly);
}

static long turns_taken(void)
{
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nivcsw;
}

TEST(a_guest_disturbs_no_cpu_meter)
{
	struct minipmu_result result;
	struct minipmu *meter;

	NEED("kvm", "it runs a guest");
	ASSERT_TRUE(start_guest(false));
	meter = started(counting(MINIPMU_SCOPE_CPUS, CYCLES));
	ASSERT_METER(meter);
	usleep(350000);
	result = result_on(meter, 0);
	EXPECT_EQ(0U, result.status);
	if (has("exact"))
		EXPECT_WITHIN(result.counts[0], 350 * MILLION, 370 * MILLION);
}

TEST(a_direct_reader_takes_turns_with_a_guest)
{
	long end = turns_taken() + TURNS;
	uint64_t last = 0, count;
	struct minipmu *meter;

	NEED("kvm", "it runs a guest");
	meter = direct_cycles();
	ASSERT_EQ(NULL, minipmu_why_not_direct(meter));
	ASSERT_TRUE(start_guest(false));
	for (; turns_taken() < end; last = count) {
		ASSERT_EQ(0, minipmu_read(meter, &count, 1));
		ASSERT_LT(last, count);
		spin(10000);
	}
}

TEST(a_direct_reader_runs_a_guest_beside_another)
{
	struct minipmu *meter;
	uint64_t count;
	int vcpu;

	NEED("kvm", "it runs two guests");
	meter = direct_cycles();
	vcpu = new_vcpu(spin_and_leave, sizeof(spin_and_leave));
	ASSERT_TRUE(start_guest(false));
	for (long end = turns_taken() + TURNS; turns_taken() < end;) {
		ASSERT_EQ(0, ioctl(vcpu, KVM_RUN, 0));
		ASSERT_EQ(0, minipmu_read(meter, &count, 1));
	}
}

TEST(a_guests_thread_leaves_its_access_to_nobody)
{
	long end = turns_taken() + TURNS;
	uint64_t access;

	NEED("kvm", "it runs a guest");
	ASSERT_TRUE(start_guest(true));
	while (turns_taken() < end) {
		__asm__ __volatile__("mrs %0, pmuserenr_el0" : "=r" (access));
		ASSERT_EQ(0U, access);
		spin(10000);
	}
}

#else

TEST(guests)
{
	SKIP(return, "needs kvm: only a 64-bit program can run a guest");
}

#endif

TEST_HARNESS_MAIN
