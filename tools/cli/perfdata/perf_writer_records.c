// SPDX-License-Identifier: GPL-2.0
/* Laying out records as perf expects them. */
#include <limits.h>
#include <string.h>
#include <time.h>

#include "perfdata/perf_writer.h"

#define ARM_REGS	(PERF_FILE_ARM_PC + 1)
#define ARM64_REGS	(PERF_FILE_ARM64_PC + 1)

static uint64_t register_mask(const struct writer *writer)
{
	if (writer->call_graph == CALL_GRAPH_DWARF)
		return (1ULL << (writer->arm64 ? ARM64_REGS : ARM_REGS)) - 1;
	if (writer->arm64)
		return 1ULL << PERF_FILE_ARM64_LR | 1ULL << PERF_FILE_ARM64_PC;
	return 1ULL << PERF_FILE_ARM_LR | 1ULL << PERF_FILE_ARM_PC;
}

void writer_describe_records(const struct writer *writer, struct perf_event_attr *attr)
{
	attr->sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			    PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD;
	if (writer->nr_events > 1)
		attr->sample_type |= PERF_SAMPLE_IDENTIFIER;
	if (writer->call_graph != CALL_GRAPH_NONE) {
		attr->sample_type |= PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER;
		attr->sample_regs_user = register_mask(writer);
	}
	if (writer->call_graph == CALL_GRAPH_DWARF) {
		attr->sample_type |= PERF_SAMPLE_STACK_USER;
		attr->exclude_callchain_user = 1;
	}
	attr->sample_id_all = 1;
	attr->mmap = 1;
	attr->mmap2 = 1;
	attr->comm = 1;
	attr->comm_exec = 1;
	attr->task = 1;
	attr->use_clockid = 1;
	attr->clockid = CLOCK_MONOTONIC;
}

static void add_record(struct writer *writer, unsigned int event,
		       const struct perf_event_header *body, const char *name,
		       const struct writer_stamp *stamp)
{
	char *at = mempcpy(writer_space(writer), body, body->size);
	uint64_t id = event + 1;

	if (name) {
		size_t length = strnlen(name, PATH_MAX - 1), padding = 8 - length % 8;

		at = mempcpy(at, name, length);
		at = memset(at, 0, padding) + padding;
	}
	at = mempcpy(at, stamp, sizeof(*stamp));
	if (writer->nr_events > 1)
		at = mempcpy(at, &id, sizeof(id));
	writer_commit(writer, at);
}

void writer_add(struct writer *writer, const struct perf_event_header *body, const char *name,
		const struct writer_stamp *stamp)
{
	add_record(writer, 0, body, name, stamp);
}

void writer_add_lost(struct writer *writer, unsigned int event, uint64_t lost,
		     const struct writer_stamp *stamp)
{
	struct perf_file_lost record = {
		.header = { .type = PERF_RECORD_LOST, .size = sizeof(record) },
		.id = event + 1,
		.lost = lost,
	};

	add_record(writer, event, &record.header, NULL, stamp);
	writer->events[event].lost_written += lost;
}

static uint16_t sample_misc(unsigned int flags)
{
	return (flags & MINIPMU_SAMPLE_USER_IP ? PERF_RECORD_MISC_USER : PERF_RECORD_MISC_KERNEL) |
	       (flags & MINIPMU_SAMPLE_IN_HANDLER ? PERF_FILE_MISC_IN_HANDLER : 0) |
	       (flags & MINIPMU_SAMPLE_IRQS_OFF ? PERF_FILE_MISC_IRQS_OFF : 0) |
	       (flags & MINIPMU_SAMPLE_BY_TIMER ? PERF_FILE_MISC_BY_TIMER : 0) |
	       (flags & MINIPMU_SAMPLE_THUMB ? PERF_FILE_MISC_THUMB : 0) |
	       (flags & MINIPMU_SAMPLE_32BIT ? PERF_FILE_MISC_32BIT : 0) |
	       (flags & MINIPMU_SAMPLE_IN_KERNEL ? PERF_FILE_MISC_IN_KERNEL : 0) |
	       (flags & MINIPMU_SAMPLE_THROTTLED ? PERF_FILE_MISC_THROTTLED : 0);
}

static __u64 *put_pair(__u64 *at, uint32_t first, uint32_t second)
{
	uint32_t pair[] = { first, second };

	return mempcpy(at, pair, sizeof(pair));
}

static __u64 *put_half_chain(__u64 *at, uint64_t context, const __u64 *addresses, unsigned int nr)
{
	if (!nr)
		return at;
	*at++ = context;
	return mempcpy(at, addresses, nr * sizeof(*at));
}

static __u64 *put_chain(__u64 *start, const struct minipmu_sample *sample)
{
	__u64 *at = start + 1;

	at = put_half_chain(at, PERF_CONTEXT_KERNEL, sample->data, sample->nr_kernel);
	at = put_half_chain(at, PERF_CONTEXT_USER, sample->data + sample->nr_kernel,
			    sample->nr_user);
	*start = at - start - 1;
	return at;
}

static uint64_t register_abi(const struct minipmu_sample *sample)
{
	if (!sample->nr_user && !sample->nr_regs)
		return PERF_SAMPLE_REGS_ABI_NONE;
	return sample->record.flags & MINIPMU_SAMPLE_32BIT ? PERF_SAMPLE_REGS_ABI_32 :
							     PERF_SAMPLE_REGS_ABI_64;
}

static __u64 *put_lr_and_pc(__u64 *at, const struct minipmu_sample *sample)
{
	*at++ = register_abi(sample);
	if (sample->nr_user) {
		*at++ = sample->user_lr;
		*at++ = sample->data[sample->nr_kernel];
	}
	return at;
}

static __u64 *put_registers(__u64 *at, const struct minipmu_sample *sample, bool arm64)
{
	const __u64 *regs = sample->data + sample->nr_kernel + sample->nr_user;

	*at++ = register_abi(sample);
	memcpy(at, regs, sample->nr_regs * sizeof(*at));
	if (!arm64 || sample->nr_regs != ARM_REGS)
		return at + sample->nr_regs;

	memset(at + ARM_REGS, 0, (ARM64_REGS - ARM_REGS) * sizeof(*at));
	at[PERF_FILE_ARM64_LR] = regs[PERF_FILE_ARM_LR];
	at[PERF_FILE_ARM64_SP] = regs[PERF_FILE_ARM_SP];
	at[PERF_FILE_ARM64_PC] = regs[PERF_FILE_ARM_PC];
	return at + ARM64_REGS;
}

/* A record's size has 16 bits, which can cost the outer end of a large copy. */
static __u64 *put_stack(__u64 *at, const struct minipmu_sample *sample, const void *record)
{
	const __u64 *stack = sample->data + sample->nr_kernel + sample->nr_user + sample->nr_regs;
	size_t room = record + WRITER_MAX_RECORD_BYTES - (void *)(at + 2);
	size_t size = sample->stack_bytes < room ? sample->stack_bytes : room;

	*at++ = size;
	if (!size)
		return at;
	at = mempcpy(at, stack, size);
	*at++ = size;
	return at;
}

void writer_add_sample(struct writer *writer, unsigned int event,
		       const struct minipmu_sample *sample)
{
	struct perf_event_header *record;
	__u64 *at;

	if (sample->lost)
		writer_add_lost(writer, event, sample->lost, &(struct writer_stamp){
			sample->pid, sample->tid, sample->time_ns, .cpu = sample->cpu });

	record = writer_space(writer);
	record->type = PERF_RECORD_SAMPLE;
	record->misc = sample_misc(sample->record.flags);
	at = (__u64 *)(record + 1);
	if (writer->nr_events > 1)
		*at++ = event + 1;
	*at++ = sample->ip;
	at = put_pair(at, sample->pid, sample->tid);
	*at++ = sample->time_ns;
	at = put_pair(at, sample->cpu, 0);
	*at++ = sample->weight;

	if (writer->call_graph == CALL_GRAPH_FP) {
		at = put_chain(at, sample);
		at = put_lr_and_pc(at, sample);
	} else if (writer->call_graph == CALL_GRAPH_DWARF) {
		at = put_chain(at, sample);
		at = put_registers(at, sample, writer->arm64);
		at = put_stack(at, sample, record);
	}
	writer_commit(writer, at);
}
