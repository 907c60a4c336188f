/* SPDX-License-Identifier: MIT */
/* A meter's insides, and what the library's files share. */
#ifndef MINIPMU_METER_H
#define MINIPMU_METER_H

#include <pthread.h>

#include <minipmu_events.h>

/* For the fields that one thread may change while another reads the meter. */
#define shared_get(field)		__atomic_load_n(&(field), __ATOMIC_RELAXED)
#define shared_set(field, value)	__atomic_store_n(&(field), value, __ATOMIC_RELAXED)

/* One CPU's ring, mapped. */
struct minipmu_mapping {
	struct minipmu_ring *ring;
	size_t bytes;
	const char *data;
	uint32_t mask;
	uint32_t head;	/* as last seen */
	uint32_t tail;	/* ahead of the ring's own by the record that is lent out */
};

struct minipmu {
	struct minipmu_reader reader;	/* for the inline read */
	int fd;
	bool self;		/* its scope is MINIPMU_SCOPE_SELF */
	bool samples;		/* its first event is sampled */
	bool started;		/* it is running now */
	bool has_run;		/* it has been, since it was opened or reset */
	bool has_target;	/* it has been given a thread or a CPU */
	bool follows_opener;	/* the thread that opened it is among those that it measures */
	bool follows_program;	/* it measures a program from its exec on */
	bool misused;		/* some thread has taken it for its own, and was refused */
	uint32_t trusted;	/* a bit for each event that has counted, or needs no such proof */
	pthread_t opener;	/* the thread of a MINIPMU_SCOPE_SELF meter */
	struct minipmu *next_owned;		/* in the list of such meters */
	struct minipmu_mapping *mappings;	/* its rings */
	unsigned int nr_mappings;
	unsigned int nr_events;
	struct minipmu_event events[MINIPMU_MAX_EVENTS];	/* as they were asked for */
	enum minipmu_nature natures[MINIPMU_MAX_EVENTS];
	char names[MINIPMU_MAX_EVENTS][MINIPMU_NAME_BYTES];
};

/* device.c */
int minipmu_open_device(void);
int minipmu_fail_cpu(unsigned int cpu);
int minipmu_ask_info(int fd, struct minipmu_info *info);
int minipmu_ask_machine(int fd, struct minipmu_machine *machine);

/* error.c: set errno and the sentence for minipmu_error(), and return -1. */
int minipmu_fail(int error, const char *format, ...) __attribute__((__format__(__printf__, 2, 3)));

/* events.c */
struct minipmu *minipmu_create_named(const char *events, struct minipmu_config *config);

/* owner.c */
int minipmu_owner_init(struct minipmu *meter);
void minipmu_owner_exit(struct minipmu *meter);
bool minipmu_owner_is_caller(const struct minipmu *meter);
int minipmu_owner_check_begin(struct minipmu *meter);
int minipmu_owner_check_end(const struct minipmu *meter);

/* read.c */
int minipmu_check_nr(const struct minipmu *meter, unsigned int nr);
int minipmu_examine_events(struct minipmu *meter);
bool minipmu_awaits_proof(const struct minipmu *meter);

/* ring.c */
int minipmu_map_ring(struct minipmu *meter, unsigned int cpu);
void minipmu_unmap_rings(struct minipmu *meter);

#endif
