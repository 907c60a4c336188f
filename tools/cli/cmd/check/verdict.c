// SPDX-License-Identifier: GPL-2.0
/* From the driver's self-test to faults, their likely causes and their remedies. */
#include <errno.h>

#include "capture/target.h"
#include "cmd/check/verdict.h"
#include "util/alloc.h"

#define BOOT_TO_OWN "boot with initcall_blacklist=armv7_pmu_driver_init,armv8_pmu_driver_init"
#define TIMER_PACES " Counts are unaffected, and a timer paces sampling."

const struct finding findings[NR_FINDINGS] = {
	[FINDING_NOT_LOADED] = {
		"not-loaded", true,
		"The minipmu module is not loaded.",
		"Nothing has loaded it since boot, or it refused to load because the cores "
			"have no PMU.",
		"As root, run 'modprobe minipmu' or 'insmod minipmu.ko'. If that fails, "
			"'dmesg' says why.",
	},
	[FINDING_NO_DEVICE] = {
		"no-device", true,
		"The module is loaded, but " MINIPMU_DEVICE " is missing or leads nowhere.",
		"This is a container or a chroot, or /dev is not a devtmpfs.",
		"Pass the device in, or make it with mknod from the numbers in "
			"/sys/class/misc/minipmu/dev.",
	},
	[FINDING_NOT_PERMITTED] = {
		"not-permitted", true,
		"You are not permitted to open " MINIPMU_DEVICE ".",
		"The device is root's, and the minipmu group's where the udev rule is installed.",
		"Run as root, or join the minipmu group and log in again.",
	},
	[FINDING_DRIVER_ERROR] = {
		"driver-error", true,
		"The driver refused a simple request.",
		NULL,
		"See to that cause; 'dmesg' may say more.",
	},
	[FINDING_PINNED] = {
		"pinned", true,
		"The PMU cannot be borrowed at the moment.",
		"A perf event is pinned to it, by a running perf or by the kernel's NMI watchdog.",
		"End that perf, or run 'sysctl kernel.nmi_watchdog=0', or " BOOT_TO_OWN,
	},
	[FINDING_NO_PMU] = {
		"no-pmu", true,
		"An online CPU has no PMU that minipmu can drive.",
		"It is a vendor's own design, or a hypervisor hides it.",
		"Keep what you measure on the other CPUs, with taskset or -C.",
	},
	[FINDING_NO_THREADS] = {
		"no-threads", false,
		"Whole CPUs can be measured, but not programs or threads.",
		TARGET_NO_THREADS_CAUSE,
		TARGET_NO_THREADS_REMEDY,
	},
	[FINDING_UNPRIVILEGED] = {
		"unprivileged", false,
		"You can measure only programs that you start, and see no kernel addresses.",
		"Whole CPUs and other processes need CAP_PERFMON.",
		"Run as root for those.",
	},
	[FINDING_UNTESTED] = {
		"untested", true,
		"The self-test has not run on these cores.",
		"The PMU was in perf's hands whenever the driver tried.",
		"Run 'minipmu check' again when perf has let go.",
	},
	[FINDING_CYCLES_DEAD] = {
		"cycles-dead", true,
		"The cycle counter does not count.",
		"The debug power domain is off, or firmware or a hypervisor has stopped the PMU.",
		"On OMAP and AM335x the PMU node must be enabled and in its stock place, so "
			"that runtime PM can power it. Some i.MX6 boards need JTAG_TCK clocked "
			"after power-on. In a virtual machine, turn the virtual PMU on.",
	},
	[FINDING_NO_COUNTERS] = {
		"no-counters", true,
		"No event counter is left to use.",
		"A hypervisor holds them back, or borrowing took the only one.",
		"Give the guest more counters, or " BOOT_TO_OWN,
	},
	[FINDING_EVENTS_NEED_SECURE_ACCESS] = {
		"events-need-secure-access", true,
		"The event counters stay at zero.",
		"Debug authentication forbids counting: DBGEN and NIDEN are low, or Linux "
			"runs in the Secure state and SDER does not allow it.",
		"If Linux runs in the Secure state, as is usual on i.MX, add "
			"secure-reg-access to the PMU node (the overlay minipmu-imx6q-secure does). "
			"Never add it for a Non-secure kernel, as is usual on TI's chips or with "
			"OP-TEE: that kernel would crash at boot. "
			"There the boot loader or firmware must raise DBGEN or NIDEN.",
	},
	[FINDING_EVENTS_NEED_DEBUG_SIGNAL] = {
		"events-need-debug-signal", true,
		"The event counters stay at zero, although the PMU node has secure-reg-access.",
		"The SoC holds DBGEN and NIDEN low, by a fuse or a register.",
		"The boot loader or firmware must raise DBGEN or NIDEN. On i.MX51 and "
			"i.MX53 the kernel does so, given CONFIG_ARM_PMU and the stock compatible.",
	},
	[FINDING_EVENTS_FORBIDDEN] = {
		"events-forbidden", true,
		"The event counters stay at zero.",
		"Firmware or a hypervisor forbids counting; it does by default if Linux "
			"runs in the Secure state.",
		"Have the firmware start Linux in the Non-secure state or set "
			"MDCR_EL3.SPME, or the hypervisor clear MDCR_EL2.HPMD.",
	},
	[FINDING_EVENTS_USER_ONLY] = {
		"events-user-only", false,
		"Events are counted in user mode only; results that ask for more are marked.",
		"In the Secure state, secure-reg-access allows no more than that.",
		"For events in the kernel too, the boot loader or firmware must raise "
			"SPNIDEN or SPIDEN.",
	},
	[FINDING_IRQ_NO_NODE] = {
		"irq-no-node", false,
		"The overflow interrupt is not known." TIMER_PACES,
		"The machine uses ACPI, or its device tree has no enabled PMU node for "
			"these cores.",
		"With a device tree, add the node by an overlay, as minipmu-qemu-virt does. "
			"Under ACPI, nothing.",
	},
	[FINDING_IRQ_NONE] = {
		"irq-none", false,
		"There is no overflow interrupt." TIMER_PACES,
		"The PMU node names none for these cores. OMAP4430 has none to name.",
		"If the SoC has one, add it to the node by an overlay, as minipmu-omap4460 does.",
	},
	[FINDING_IRQ_SHARED] = {
		"irq-shared", false,
		"The overflow interrupt is left off." TIMER_PACES,
		"One line serves several cores, as on i.MX6 and Ux500; enabling it could "
			"lock the board.",
		"Nothing, unless the SoC does have a line for each core: then list them all "
			"by an overlay.",
	},
	[FINDING_IRQ_UNAVAILABLE] = {
		"irq-unavailable", false,
		"The overflow interrupt cannot be had." TIMER_PACES,
		"Another driver has the line (see /proc/interrupts), or it cannot be routed "
			"to these cores.",
		"Correct the PMU node by an overlay.",
	},
	[FINDING_IRQ_SILENT] = {
		"irq-silent", false,
		"The overflow interrupt does not arrive." TIMER_PACES,
		"The PMU node gives a wrong number or a wrong interrupt-affinity, or the "
			"line is not connected. A borrowed one is also hidden by pseudo-NMIs, and "
			"by the 32-bit PMUv3 driver.",
		"Compare the node with the SoC's manual, and correct it by an overlay. If "
			"it is right and the PMU is borrowed, " BOOT_TO_OWN,
	},
	[FINDING_IRQ_STUCK] = {
		"irq-stuck", false,
		"The overflow interrupt was turned off, as it fired with no overflow." TIMER_PACES,
		"The PMU node names another device's line or another core's, or the wrong "
			"trigger type.",
		"Compare the node with the SoC's manual, and correct it by an overlay.",
	},
	[FINDING_READS_NEED_PARAMETER] = {
		"reads-need-parameter", false,
		"Each minipmu_read() in a program makes a system call.",
		"ARMv7 cannot let a thread read the counters without letting it write them, "
			"so by default that takes CAP_PERFMON.",
		"For direct reads, run with CAP_PERFMON, or load the module with user_access=1.",
	},
	[FINDING_READS_BORROWED] = {
		"reads-borrowed", false,
		"Each minipmu_read() in a program makes a system call.",
		"The PMU is borrowed from a 32-bit kernel's PMUv3 driver, which may take "
			"user access away.",
		"For direct reads, hand the PMU to minipmu by an overlay, or " BOOT_TO_OWN,
	},
};

static enum finding_id why_no_device(const struct survey *survey)
{
	switch (survey->device_error) {
	case ENOENT:
	case ENODEV:
	case ENXIO:
		return survey->module_loaded ? FINDING_NO_DEVICE : FINDING_NOT_LOADED;
	case EACCES:
	case EPERM:
		return FINDING_NOT_PERMITTED;
	default:
		return FINDING_DRIVER_ERROR;
	}
}

static unsigned int why_no_meter(const struct survey *survey)
{
	switch (survey->meter_error) {
	case 0:
	case EIO:	/* a failed self-test, which the cores explain */
		return 0;
	case EBUSY:
		return FOUND(FINDING_PINNED);
	default:
		return FOUND(FINDING_DRIVER_ERROR);
	}
}

unsigned int verdict_on_machine(const struct survey *survey)
{
	unsigned int found;

	if (survey->device_error)
		return FOUND(why_no_device(survey));

	found = why_no_meter(survey);
	if (!(survey->info.flags & MINIPMU_INFO_THREADS))
		found |= FOUND(FINDING_NO_THREADS);
	if (!(survey->info.flags & MINIPMU_INFO_PRIVILEGED))
		found |= FOUND(FINDING_UNPRIVILEGED);

	for (unsigned int cpu = 0; cpu < survey->info.nr_cpus; cpu++)
		if (survey->cpus[cpu].error == ENOENT)
			found |= FOUND(FINDING_NO_PMU);
	return found;
}

static enum finding_id why_no_events(const struct minipmu_core *core)
{
	unsigned int guards = !!(core->flags & MINIPMU_CORE_BORROWED);

	if (core->nr_counters <= guards)
		return FINDING_NO_COUNTERS;
	if (core->pmu_version >= 3)
		return FINDING_EVENTS_FORBIDDEN;
	if (core->flags & MINIPMU_CORE_SECURE_ACCESS)
		return FINDING_EVENTS_NEED_DEBUG_SIGNAL;
	return FINDING_EVENTS_NEED_SECURE_ACCESS;
}

static unsigned int verdict_on_counters(const struct minipmu_core *core)
{
	if (!(core->flags & MINIPMU_CORE_TESTED))
		return FOUND(FINDING_UNTESTED);
	/* Debug authentication spares the cycle counter, so it is not to blame for this. */
	if (!(core->flags & MINIPMU_CORE_CYCLES_COUNT))
		return FOUND(FINDING_CYCLES_DEAD);
	if (!(core->flags & MINIPMU_CORE_EVENTS_COUNT))
		return FOUND(why_no_events(core));
	if (core->flags & MINIPMU_CORE_USER_EVENTS_ONLY)
		return FOUND(FINDING_EVENTS_USER_ONLY);
	return 0;
}

struct irq_state irq_state(const struct minipmu_core *core)
{
	static const struct irq_state states[] = {
		[MINIPMU_IRQ_WORKS] = { "works", "arrives" },
		[MINIPMU_IRQ_UNTESTED] = { "untested", "not tested" },
		[MINIPMU_IRQ_NO_NODE] = { "no-node", "not described", FOUND(FINDING_IRQ_NO_NODE) },
		[MINIPMU_IRQ_NONE] = { "none", "none", FOUND(FINDING_IRQ_NONE) },
		[MINIPMU_IRQ_SHARED] = { "shared", "shared between cores, so left off",
					 FOUND(FINDING_IRQ_SHARED) },
		[MINIPMU_IRQ_UNAVAILABLE] = { "unavailable", "unavailable",
					      FOUND(FINDING_IRQ_UNAVAILABLE) },
		[MINIPMU_IRQ_SILENT] = { "silent", "does not arrive", FOUND(FINDING_IRQ_SILENT) },
		[MINIPMU_IRQ_STUCK] = { "stuck", "stuck, so turned off", FOUND(FINDING_IRQ_STUCK) },
	};

	if (core->irq < ARRAY_SIZE(states))
		return states[core->irq];
	return (struct irq_state){ "unknown", "in a state newer than this program" };
}

unsigned int verdict_on_core(const struct minipmu_core *core)
{
	unsigned int found = verdict_on_counters(core) | irq_state(core).found;

	if (core->direct == MINIPMU_DIRECT_NEEDS_PARAMETER)
		found |= FOUND(FINDING_READS_NEED_PARAMETER);
	if (core->direct == MINIPMU_DIRECT_BORROWED)
		found |= FOUND(FINDING_READS_BORROWED);
	return found;
}

bool verdict_is_good(const struct survey *survey)
{
	unsigned int found = verdict_on_machine(survey);

	for (unsigned int cpu = 0; cpu < survey->info.nr_cpus; cpu++)
		if (!survey->cpus[cpu].error)
			found |= verdict_on_core(&survey->cpus[cpu].core);

	for (unsigned int id = 0; id < NR_FINDINGS; id++)
		if ((found & FOUND(id)) && findings[id].fault)
			return false;
	return !survey->meter_error;
}
