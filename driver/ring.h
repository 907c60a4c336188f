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
	u32 runway;	/* bytes from the head on that need no checks; see mp_ring_look_ahead() */
};

int mp_ring_init(struct mp_ring *ring, u32 size);
void mp_ring_free(struct mp_ring *ring);
bool mp_ring_wants_reading(const struct mp_ring *ring, u32 level);

static inline void *mp_ring_at_head(const struct mp_ring *ring)
{
	return (void *)ring->control + PAGE_SIZE + (ring->head & (ring->size - 1));
}

/* Room for a record of up to @bytes in one piece, or NULL. A wild tail means no room. */
static inline void *mp_ring_reserve(struct mp_ring *ring, u32 bytes)
{
	u32 rest = ring->size - (ring->head & (ring->size - 1));
	u32 padding = rest < bytes ? rest : 0;

	/* Pairs with the reader's release: it has finished with what we overwrite. */
	ring->tail = smp_load_acquire(&ring->control->tail);
	if (ring->head - ring->tail > ring->size - padding - bytes)
		return NULL;
	if (unlikely(padding)) {
		*(struct minipmu_record *)mp_ring_at_head(ring) = (struct minipmu_record){
			.size = padding,
			.type = MINIPMU_RECORD_PADDING,
		};
		WRITE_ONCE(ring->head, ring->head + padding);
	}
	return mp_ring_at_head(ring);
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

/* Note how much can be written in one piece, and still leave the ring less full than @level. */
static inline void mp_ring_look_ahead(struct mp_ring *ring, u32 level)
{
	u32 fill = ring->head - ring->tail;

	ring->runway = fill < level ? min(level - fill - 1, -ring->head & (ring->size - 1)) : 0;
}

#endif
