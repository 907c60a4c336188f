/* SPDX-License-Identifier: MIT */
/*
 * The inside of minipmu_read(). Include <minipmu.h>, and use nothing here by
 * name. It is compiled into programs, so its layout can never change.
 */
#ifndef MINIPMU_DIRECT_H
#define MINIPMU_DIRECT_H

/**
 * struct minipmu_reader - the start of every struct minipmu
 * @owner: the token of the thread that may read. Zero if none may, as in a
 *	   forked child. A token is never reused, unlike a thread's id or address
 * @token_offset: where each thread has its token, from its thread pointer
 * @page: the meter's
 * @nr_events: the meter's
 */
struct minipmu_reader {
	unsigned long owner;
	uintptr_t token_offset;
	const struct minipmu_page *page;
	unsigned int nr_events;
};

#if defined(__aarch64__)
#define MINIPMU_GET_CYCLES	"mrs %0, pmccntr_el0"
#define MINIPMU_GET_COUNTER	"mrs %0, pmxevcntr_el0"
#define MINIPMU_GET_SELECTOR	"mrs %0, pmselr_el0"
#define MINIPMU_SET_SELECTOR	"msr pmselr_el0, %0"
#define MINIPMU_ISB		"isb"
#elif defined(__arm__) && (!defined(__thumb__) || defined(__thumb2__))
#define MINIPMU_GET_CYCLES	"mrc p15, 0, %0, c9, c13, 0"
#define MINIPMU_GET_COUNTER	"mrc p15, 0, %0, c9, c13, 2"
#define MINIPMU_GET_SELECTOR	"mrc p15, 0, %0, c9, c12, 5"
#define MINIPMU_SET_SELECTOR	"mcr p15, 0, %0, c9, c12, 5"
#if __ARM_ARCH >= 7
#define MINIPMU_ISB		"isb"
#else	/* Built for an older core, as on Raspberry Pi OS, but run on ARMv7. */
#define MINIPMU_ISB		".inst 0xf57ff06f"
#endif
#endif

#ifdef MINIPMU_ISB

/*
 * The memory clobbers hold the compiler to the order written here. An isb does
 * that for the core: one before a counter is read lets earlier code finish,
 * and one after the last keeps later code from starting.
 */
#define minipmu_asm_get(insn, out)	__asm__ __volatile__(insn : "=r" (out) : : "memory")
#define minipmu_asm_set(insn, in)	__asm__ __volatile__(insn : : "r" (in) : "memory")
#define minipmu_asm_isb()		__asm__ __volatile__(MINIPMU_ISB : : : "memory")

#define minipmu_thread_pointer()	((uintptr_t)__builtin_thread_pointer())

#define MINIPMU_INLINE static inline __attribute__((__always_inline__))

/* A volatile access keeps the two halves in one instruction. */
typedef volatile uint64_t __attribute__((__may_alias__)) minipmu_pair;

MINIPMU_INLINE void minipmu_direct_store(uint64_t *count, const struct minipmu_counter *counter,
					 uint32_t since)
{
	*(minipmu_pair *)count = *(const minipmu_pair *)&counter->total + since;
}

/* Fails if perf, called from another CPU, has moved PMSELR. */
MINIPMU_INLINE int minipmu_direct_one(uint64_t *count, const struct minipmu_counter *counter)
{
	union { uint64_t both; uint32_t last_and_index[2]; } fields;
	unsigned long now, index, selected;

	fields.both = *(const minipmu_pair *)&counter->last;
	index = fields.last_and_index[1];
	if (index == MINIPMU_INDEX_CYCLES) {
		minipmu_asm_isb();
		minipmu_asm_get(MINIPMU_GET_CYCLES, now);
	} else {
		minipmu_asm_set(MINIPMU_SET_SELECTOR, index);
		minipmu_asm_isb();
		minipmu_asm_get(MINIPMU_GET_COUNTER, now);
		minipmu_asm_get(MINIPMU_GET_SELECTOR, selected);
		if (__builtin_expect(selected != index, 0))
			return 0;
	}
	minipmu_direct_store(count, counter, now - fields.last_and_index[0]);
	return 1;
}

/*
 * The driver writes the page only on this thread's core, between two of its
 * instructions, so a second look at seq needs no memory barrier. An interrupted
 * read is not retried here: the ioctl that follows cannot be starved.
 */
MINIPMU_INLINE int minipmu_direct_read(const struct minipmu *meter, uint64_t *counts,
				       unsigned int nr)
{
	const struct minipmu_reader *reader = (const struct minipmu_reader *)(const void *)meter;
	const struct minipmu_page *page;
	unsigned long now, found;
	unsigned int i;
	uint32_t seq;

	if (!reader ||
	    reader->owner != *(unsigned long *)(minipmu_thread_pointer() + reader->token_offset))
		return 0;
	page = reader->page;
	seq = __atomic_load_n(&page->seq, __ATOMIC_RELAXED);

	if (nr == 1 && __builtin_expect(seq & MINIPMU_SEQ_CYCLES_FIRST, 1)) {
		minipmu_asm_isb();
		minipmu_asm_get(MINIPMU_GET_CYCLES, now);
		minipmu_direct_store(counts, page->counters, now - page->counters[0].last);
	} else if (seq && nr - 1 < reader->nr_events) {
		minipmu_asm_get(MINIPMU_GET_SELECTOR, found);
#pragma GCC unroll 8
		for (i = 0; i < nr; i++)
			if (!minipmu_direct_one(&counts[i], &page->counters[i]))
				break;
		minipmu_asm_set(MINIPMU_SET_SELECTOR, found);
		if (i < nr)
			return 0;
	} else {
		return 0;
	}
	minipmu_asm_isb();
	return seq == __atomic_load_n(&page->seq, __ATOMIC_RELAXED);
}

#else

#define minipmu_thread_pointer() 0
#define minipmu_direct_read(meter, counts, nr) ((void)(meter), (void)(counts), (void)(nr), 0)

#endif
#endif /* MINIPMU_DIRECT_H */
