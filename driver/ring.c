// SPDX-License-Identifier: GPL-2.0
/* A ring's memory. */
#include <linux/mm.h>
#include <linux/vmalloc.h>

#include "fault.h"
#include "ring.h"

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

/* From any CPU. A ring may run out of room for a large sample below the usual @level. */
bool mp_ring_wants_reading(const struct mp_ring *ring, u32 level)
{
	/* Pairs with mp_ring_init(). */
	const struct minipmu_ring *control = smp_load_acquire(&ring->control);

	return control && READ_ONCE(ring->head) - READ_ONCE(control->tail) >=
			  (READ_ONCE(ring->lost) ? 1 : level);
}
