// SPDX-License-Identifier: MIT
/*
 * Which thread a MINIPMU_SCOPE_SELF meter belongs to.
 *
 * The inline read knows its thread by a token, a word at a fixed distance from
 * the thread pointer. A thread-local variable of ours is at a fixed distance only
 * as static TLS, and musl's dlopen() refuses a library that has any. So the token
 * is a word of the C library's own thread descriptor, which we only read.
 */
#include <errno.h>

#include "meter.h"

/* The ELF ABI puts a pointer at offset zero, so no thread's token there is this. */
#define NO_TOKEN 1

static pthread_once_t once = PTHREAD_ONCE_INIT;
static uintptr_t token_offset;
static int setup_error;

/* A descriptor is reused when its thread has ended, so that thread's meters must forget it. */
static pthread_key_t exit_hook;
static bool has_exit_hook;
static pthread_mutex_t owned_lock = PTHREAD_MUTEX_INITIALIZER;
static struct minipmu *owned;

static __thread bool was_refused;

/*
 * A pointer from the descriptor into itself is never zero, and differs between
 * live threads. In musl the first word points to itself. In glibc one points back,
 * to the thread's first keys; those of its robust mutexes, which change, do not.
 */
static uintptr_t find_token_offset(void)
{
	uintptr_t start = (uintptr_t)pthread_self(), end = minipmu_thread_pointer();

	for (uintptr_t at = start; at < end; at += sizeof(uintptr_t)) {
		uintptr_t word = *(const uintptr_t *)at;

		if (at == start ? word == start : word > start && word < at)
			return at - end;
	}
	return 0;
}

static void lock_owned(void)
{
	pthread_mutex_lock(&owned_lock);
}

static void unlock_owned(void)
{
	pthread_mutex_unlock(&owned_lock);
}

static void disown_meters(__attribute__((__unused__)) void *unused)
{
	lock_owned();
	for (struct minipmu *meter = owned; meter; meter = meter->next_owned)
		if (minipmu_owner_is_caller(meter))
			shared_set(meter->reader.owner, 0);
	unlock_owned();
}

static void set_up(void)
{
	token_offset = find_token_offset();
	setup_error = pthread_atfork(lock_owned, unlock_owned, unlock_owned) ?:
		      pthread_key_create(&exit_hook, disown_meters);
	shared_set(has_exit_hook, !setup_error);
}

/* Threads may end after dlclose() has taken this code away. */
static __attribute__((__destructor__)) void remove_exit_hook(void)
{
	if (__atomic_exchange_n(&has_exit_hook, false, __ATOMIC_RELAXED))
		pthread_key_delete(exit_hook);
}

/* Every meter needs this, since the inline read looks at the token of any. */
int minipmu_owner_init(struct minipmu *meter)
{
	pthread_once(&once, set_up);
	meter->reader.token_offset = token_offset;
	if (!meter->self)
		return 0;

	errno = shared_get(has_exit_hook) ? pthread_setspecific(exit_hook, &owned) : setup_error;
	if (errno)
		return minipmu_fail(errno, "cannot tie the meter to its thread (%m): "
				    "free memory, or delete some pthread keys");

	meter->opener = pthread_self();
	meter->reader.owner = token_offset ?
			      *(const unsigned long *)(minipmu_thread_pointer() + token_offset) :
			      NO_TOKEN;
	lock_owned();
	meter->next_owned = owned;
	owned = meter;
	unlock_owned();
	return 0;
}

void minipmu_owner_exit(struct minipmu *meter)
{
	lock_owned();
	for (struct minipmu **link = &owned; *link; link = &(*link)->next_owned) {
		if (*link == meter) {
			*link = meter->next_owned;
			break;
		}
	}
	unlock_owned();
}

bool minipmu_owner_is_caller(const struct minipmu *meter)
{
	return shared_get(meter->reader.owner) && pthread_equal(meter->opener, pthread_self());
}

static int refuse(void)
{
	return minipmu_fail(EPERM, "the meter counts the thread that opened it, and not this one: "
			    "open one in each thread, or use minipmu_open_process()");
}

/* Whoever begins a region means to measure its own work. */
int minipmu_owner_check_begin(struct minipmu *meter)
{
	if (!meter->self || minipmu_owner_is_caller(meter))
		return 0;
	was_refused = true;
	shared_set(meter->misused, true);
	return refuse();
}

/*
 * Any thread may end one, unless it tried to begin it: programs check only the read.
 * The meter is asked first, as a thread's first use of TLS may allocate.
 */
int minipmu_owner_check_end(const struct minipmu *meter)
{
	return shared_get(meter->misused) && !minipmu_owner_is_caller(meter) && was_refused ?
	       refuse() : 0;
}
