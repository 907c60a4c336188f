// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "profile/findings.h"
#include "util/text.h"

#define USE_FRAME_POINTERS	"build it with -marm -fno-omit-frame-pointer"
#define OR_USE_TABLES		", or with -funwind-tables and record with --call-graph dwarf"

/* Compared as bytes, so it has no padding. */
struct cause {
	const struct image *image;
	uintptr_t cut;		/* enum cut */
};

static const char *cut_name(enum cut cut)
{
	static const char *const names[] = {
		[CUT_NO_TABLES]		= "no-unwind-tables",
		[CUT_NO_FRAME_POINTER]	= "no-frame-pointer",
		[CUT_THUMB]		= "thumb",
		[CUT_STACK_COPY]	= "stack-copy",
		[CUT_DEPTH]		= "too-deep",
		[CUT_NO_FILE]		= "no-file",
		[CUT_BAD_RETURN]	= "bad-return-address",
	};

	return names[cut];
}

static const char *advise_frame_pointers(const struct stream *stream, const struct image *image)
{
	if (image->machine != EM_ARM)
		return "no frame pointer; build it with -fno-omit-frame-pointer, "
		       "or record with --call-graph dwarf";
	if (!stream->needs_apcs_frames)
		return "no frame pointer; " USE_FRAME_POINTERS OR_USE_TABLES;
	return "no frame that perf can walk; " USE_FRAME_POINTERS " -mapcs-frame" OR_USE_TABLES;
}

static const char *cut_advice(const struct stream *stream, const struct cause *cause)
{
	const struct image *image = cause->image;

	switch (cause->cut) {
	case CUT_NO_TABLES:
		if (image->machine == EM_ARM)
			return "no unwind tables; build it with -funwind-tables, "
			       "or install its debug file";
		return "no unwind tables; build it with -fasynchronous-unwind-tables, "
		       "or install its debug file";
	case CUT_NO_FRAME_POINTER:
		return advise_frame_pointers(stream, image);
	case CUT_THUMB:
		return "Thumb frames cannot be walked; " USE_FRAME_POINTERS OR_USE_TABLES;
	case CUT_STACK_COPY:
		return "the copy of the stack ends; record with a larger --call-graph dwarf,SIZE";
	case CUT_DEPTH:
		return "the stack is deeper than a call chain or the report can be";
	case CUT_BAD_RETURN:
		return "it does not return to a call, as with a signal handler";
	default:
		if (image->kind == IMAGE_VDSO)
			return "its code is only in the recorded kernel; run the report there";
		return image->kind == IMAGE_FILE ? "the file is not at hand; see --symfs" :
						   "the code is not from a file";
	}
}

void findings_add_cut(struct findings *findings, enum cut cut, const struct image *image)
{
	struct cause cause = { image, cut };
	uint64_t *stacks = table_get(&findings->cuts, &cause, sizeof(cause), sizeof(*stacks));

	++*stacks;
	findings->cut_short++;
}

static int compare_cuts(const void *left, const void *right)
{
	uint64_t a = **(uint64_t *const *)left, b = **(uint64_t *const *)right;

	return (a < b) - (a > b);
}

void findings_finish(struct findings *findings)
{
	if (findings->cuts.nr)
		qsort(findings->cuts.values, findings->cuts.nr, sizeof(void *), compare_cuts);
}

json_t *findings_cuts_json(const struct findings *findings, const struct stream *stream)
{
	json_t *cuts = json_array();

	for (size_t i = 0; i < findings->cuts.nr; i++) {
		const uint64_t *stacks = findings->cuts.values[i];
		const struct cause *cause = table_key(stacks);
		json_t *cut = json_pack("{s:f, s:I, s:o, s:s, s:s}",
					"percent", percent(*stacks, findings->sums.samples),
					"samples", (json_int_t)*stacks,
					"dso", text_json(cause->image->name),
					"reason", cut_name(cause->cut),
					"advice", cut_advice(stream, cause));

		json_array_append_new(cuts, cut);
	}
	return cuts;
}

static const char *why_unmapped(const struct stream *stream)
{
	if (stream->polled_mappings)
		return ": mappings came from /proc, which misses brief processes";
	return stream->lost_mappings ? ": the kernel dropped records of mappings" : "";
}

void findings_doubt(json_t *doubts, const struct findings *findings, const struct stream *stream,
		    const struct stream_event *event)
{
	uint64_t samples = findings->sums.samples;

	if (findings->unmapped)
		doubts_add(doubts, "unmapped", "%.1f%% of the samples are in no known mapping%s",
			   percent(findings->unmapped, samples), why_unmapped(stream));
	if (samples && event->attr.sample_type & PERF_SAMPLE_READ &&
	    event->attr.read_format & PERF_FORMAT_GROUP)
		doubts_add(doubts, "group",
			   "the counts of the group's other events cannot be read");
	if (findings->cut_short)
		doubts_add(doubts, "cut-short", "%.1f%% of stacks were cut short",
			   percent(findings->cut_short, samples));
	for (size_t i = 0; i < findings->cuts.nr; i++) {
		const uint64_t *stacks = findings->cuts.values[i];
		const struct cause *cause = table_key(stacks);

		doubts_add_detail(doubts, "%5.1f%% in %s: %s", percent(*stacks, samples),
				  text_safe(cause->image->name), cut_advice(stream, cause));
	}
}
