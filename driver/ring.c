// SPDX-License-Identifier: GPL-2.0
/* A ring of records with one writer, its CPU, and a reader that is not trusted. */
#include <linux/mm.h>
#include <linux/vmalloc.h>

#include "driver.h"

int mp_ring_init(struct mp_ring *ring, u32 size)
{
	struct minipmu_ring *control;

	control = mp_fault_alloc(vmalloc_user(PAGE_SIZE + size));
	if (!control)
		return -ENOMEM;
	control->data_offset = PAGE_SIZE;
	control->data_bytes = size;
	ring->size = size;
	/* Pairs with the acquires of poll() and mmap(), which take no lock. */
	smp_store_release(&ring->control, control);
	return 0;
}

void mp_ring_free(struct mp_ring *ring)
{
	vfree(ring->control);
}

/* From any CPU. */
u32 mp_ring_filled(const struct mp_ring *ring)
{
	/* Pairs with mp_ring_init(). */
	const struct minipmu_ring *control = smp_load_acquire(&ring->control);

	return control ? READ_ONCE(ring->head) - READ_ONCE(control->tail) : 0;
}

/* Room for a record of up to @bytes in one piece, or NULL. A wild tail means no room. */
void *mp_ring_reserve(struct mp_ring *ring, u32 bytes)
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
u32 mp_ring_commit(struct mp_ring *ring, u32 bytes)
{
	u32 head = ring->head + bytes;

	WRITE_ONCE(ring->head, head);
	/* Pairs with the reader's acquire. */
	smp_store_release(&ring->control->head, head);
	return head - ring->tail;
}
