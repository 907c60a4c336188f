/* SPDX-License-Identifier: GPL-2.0 */
/* A ring of records with one writer, its CPU, and a reader that is not trusted. */
#ifndef MP_RING_H
#define MP_RING_H

#include <linux/minipmu.h>
#include <linux/mm.h>

#define MP_RING_MAX_BYTES (64 << 20)

/* The mapping is the reader's to scribble on, so all but the tail is kept here. */
struct mp_ring {
	struct minipmu_ring *control;
	u32 size;
	u32 head;
	u32 tail;	/* as last seen */
	u32 lost;	/* since the last record */
};

int mp_ring_init(struct mp_ring *ring, u32 size);
void mp_ring_free(struct mp_ring *ring);
bool mp_ring_wants_reading(const struct mp_ring *ring, u32 level);

/* Room for a record of up to @bytes in one piece, or NULL. A wild tail means no room. */
static inline void *mp_ring_reserve(struct mp_ring *ring, u32 bytes)
{
	void *data = (void *)ring->control + PAGE_SIZE;
	u32 offset = ring->head & (ring->size - 1);
	u32 padding = ring->size - offset < bytes ? ring->size - offset : 0;

	/* Pairs with the reader's release: it has finished with what we overwrite. */
	ring->tail = smp_load_acquire(&ring->control->tail);
	if (ring->head - ring->tail > ring->size - padding - bytes)
		return NULL;
	if (likely(!padding))
		return data + offset;

	*(struct minipmu_record *)(data + offset) = (struct minipmu_record){
		.size = padding,
		.type = MINIPMU_RECORD_PADDING,
	};
	WRITE_ONCE(ring->head, ring->head + padding);
	return data;
}

/* Hand over the @bytes that were used. Returns how full the ring is. */
static inline u32 mp_ring_commit(struct mp_ring *ring, u32 bytes)
{
	u32 head = ring->head + bytes;

	WRITE_ONCE(ring->head, head);
	/* Pairs with the reader's acquire. */
	smp_store_release(&ring->control->head, head);
	return head - ring->tail;
}

#endif
