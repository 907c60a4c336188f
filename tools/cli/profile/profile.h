/* SPDX-License-Identifier: GPL-2.0 */
/* A recording as report and script see it: samples with names and callers. */
#ifndef MINIPMU_PROFILE_H
#define MINIPMU_PROFILE_H

#include "profile/tasks.h"
#include "symbols/image.h"
#include "util/doubts.h"

#define MAX_FRAMES 1024

/* Between a function and a label under it, where they share a line. */
#define LABEL_SEPARATOR " > "

/* Why a stack does not reach the start of its thread. */
enum cut {
	CUT_NONE,
	CUT_NO_TABLES,
	CUT_NO_FRAME_POINTER,
	CUT_THUMB,
	CUT_STACK_COPY,
	CUT_DEPTH,
	CUT_NO_FILE,
	CUT_BAD_RETURN,
};

struct frame {
	uint64_t ip;
	struct place *place;	/* for a caller, the last byte of its call */
	bool is_caller;
	const struct symbol *label;	/* shown instead of the place's symbol, or NULL */
};

struct stack {
	struct frame frames[MAX_FRAMES];	/* from the sample's address outwards */
	size_t nr;
	enum cut cut;
	const struct image *cut_by;
};

/* Zero it, pass it the options, and open it. */
struct profile {
	const char *input;
	struct source *source;
	const struct stream *stream;	/* the source's */
	bool ended;
	struct images images;
	struct tasks tasks;
	struct image *unknown;
	struct table irqs_off_labels;	/* to struct symbol, from the one it is under */
	struct table facts;		/* of struct unwind_facts */
	bool on_arm;			/* where it was recorded */
	struct record record;
	uint64_t nr_samples;
	struct sample_sums *sums;	/* for each of the stream's events */
};

void option_symfs(void *to, const char *folder);
void option_kallsyms(void *to, const char *path);

#define PROFILE_OPTIONS(profile)							\
	{ "-i, --input FILE", "the recording (default: perf.data)",			\
	  option_text, &(profile)->input, CHOOSE_FILE },				\
	{ "--symfs DIR", "find programs and libraries under DIR instead of /",		\
	  option_symfs, &(profile)->images.symfs, CHOOSE_FOLDER },			\
	{ "--kallsyms FILE", "a copy of the recorded kernel's /proc/kallsyms",		\
	  option_kallsyms, &(profile)->images.kallsyms, CHOOSE_FILE }

/* @words are those after the options: at most the file's name. */
bool profile_open(struct profile *profile, char **words);
/* The same for any source, which the profile takes over. */
void profile_start(struct profile *profile, struct source *source);

/* Due even if opening failed. Returns the exit status, which is a failure without samples. */
int profile_close(struct profile *profile);

/* The next sample, which lasts until the one after; or NULL. */
const struct sample *profile_next(struct profile *profile);

/* After the last sample: as from doubts_find(). */
json_t *profile_doubts(const struct profile *profile, const struct stream_event *event);

/* The mappings that go with the sample's user registers, of which @pc is one. */
const struct address_space *profile_space(const struct profile *profile,
					  const struct sample *sample, uint64_t pc);
struct place *profile_user_place(struct profile *profile, const struct address_space *space,
				 uint64_t address);
struct place *profile_kernel_place(struct profile *profile, uint64_t address);

static inline struct place *mapping_place(const struct mapping *mapping, uint64_t address)
{
	return image_place(mapping->image, address - mapping->start + mapping->offset);
}

static inline const struct sample_sums *profile_sums(const struct profile *profile,
						     const struct stream_event *event)
{
	return &profile->sums[event - profile->stream->events];
}

static inline bool event_has_callers(const struct stream_event *event)
{
	return event->attr.sample_type & (PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER);
}

static inline const struct symbol *frame_symbol(const struct frame *frame)
{
	return frame->label ?: frame->place->symbol;
}

/*
 * unwind.c: there is always the sampled address, and its callers only @with_callers.
 * If interrupts were off, a copy of that frame comes first, with a label.
 */
void profile_stack(struct profile *profile, const struct sample *sample, bool with_callers,
		   struct stack *stack);

#endif
