/* SPDX-License-Identifier: GPL-2.0 */
/* Requests that only a test build answers. No part of the ABI. */
#ifndef MP_TAMPER_IOCTL_H
#define MP_TAMPER_IOCTL_H

#include <linux/minipmu.h>

/* Each acts on the calling thread's core, and takes a plain number. */

/* Write PMSWINC that many times. */
#define MP_TEST_IOC_INCREMENT	_IO(MINIPMU_IOC_MAGIC, 0x70)
/* Go through the power-down notifiers, with rubbish in the registers in between. */
#define MP_TEST_IOC_POWER_DOWN	_IO(MINIPMU_IOC_MAGIC, 0x71)
/* Change the PMU behind the driver's back. */
#define MP_TEST_IOC_TAMPER	_IO(MINIPMU_IOC_MAGIC, 0x72)
/* Return a register. */
#define MP_TEST_IOC_REGISTER	_IO(MINIPMU_IOC_MAGIC, 0x73)
/* Make the last look seem that many milliseconds older. */
#define MP_TEST_IOC_STALL	_IO(MINIPMU_IOC_MAGIC, 0x74)

enum mp_test_register {
	MP_TEST_PMCR,
	MP_TEST_ENABLES,
	MP_TEST_TYPES,		/* only for tampering */
	MP_TEST_INTERRUPTS,	/* only for reading */
	MP_TEST_USERENR,
};

#endif
