/* SPDX-License-Identifier: MIT */
#ifndef MINIPMU_METER_H
#define MINIPMU_METER_H

#include <minipmu.h>

/* One CPU's ring, mapped. */
struct minipmu_mapping {
	struct minipmu_ring *ring;
	size_t bytes;
	const char *data;
	uint32_t mask;
	uint32_t head;	/* as last seen */
	uint32_t tail;	/* ahead of the ring's own by the sample that is lent out */
};

struct minipmu {
	struct minipmu_reader reader;
	int fd;
	int samples;
	int unguarded;	/* perf may zero the counters unseen */
	struct minipmu_mapping *mappings;
	unsigned int nr_mappings;
};

/* device.c */
int minipmu_open_device(void);
int minipmu_perf_may_zero_counters(void);

/* meter.c */
int minipmu_check_nr(const struct minipmu *meter, unsigned int nr);

/* ring.c */
int minipmu_map_ring(struct minipmu *meter, unsigned int cpu);
void minipmu_unmap_rings(struct minipmu *meter);

#endif
