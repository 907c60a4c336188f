// SPDX-License-Identifier: GPL-2.0
/* Whatever keeps a report from being the whole truth, in sentences. */
#include <ctype.h>
#include <inttypes.h>

#include "cmd/report/report.h"
#include "util/text.h"

#define MAX_CAUSES_SHOWN	5

#define add_note(notes, ...) json_array_append_new(notes, json_sprintf(__VA_ARGS__))

#define USE_FRAME_POINTERS	"build it with -marm -fno-omit-frame-pointer"
#define OR_USE_TABLES		", or with -funwind-tables and record with --call-graph dwarf"

const char *cut_name(enum cut cut)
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

const char *cut_advice(const struct stream *stream, const struct cut_cause *cause)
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

json_t *report_file_notes(const struct report *report)
{
	const struct stream *stream = report->profile.stream;
	json_t *notes = json_array();

	if (stream->lost && !stream->has_accounts)
		add_note(notes, "%" PRIu64 " samples (%.1f%%) were lost to a full ring; "
			 "record with a larger -m", stream->lost,
			 percent(stream->lost, stream->lost + report->profile.nr_samples));
	if (stream->throttles)
		add_note(notes, "The kernel throttled sampling %" PRIu64 " times, "
			 "and those stretches are missing", stream->throttles);
	return notes;
}

static void note_cuts(json_t *notes, const struct stream *stream, const struct section *section)
{
	uint64_t samples = section->total.samples;

	add_note(notes, "%.1f%% of stacks were cut short%s", percent(section->cut_short, samples),
		 section->cut_short ? ":" : "");
	for (size_t i = 0; i < section->cuts.nr && i < MAX_CAUSES_SHOWN; i++) {
		const struct tally *tally = section->cuts.values[i];
		const struct cut_cause *cause = table_key(tally);

		add_note(notes, "  %5.1f%% in %s: %s", percent(tally->samples, samples),
			 text_safe(cause->image->name), cut_advice(stream, cause));
	}
	if (section->cuts.nr > MAX_CAUSES_SHOWN)
		add_note(notes, "  and in %zu more places, which --json lists",
			 section->cuts.nr - MAX_CAUSES_SHOWN);
}

static void note_doubts(json_t *notes, json_t *doubts)
{
	for (size_t i = 0; i < json_array_size(doubts); i++) {
		const char *text = doubt_text(doubts, i);

		add_note(notes, "%c%s", toupper(*text), text + 1);
	}
	json_decref(doubts);
}

static void note_few_samples(json_t *notes, const struct section *section)
{
	double worth = shares_effective_samples(section);

	if (2 * worth < section->total.samples)
		add_note(notes, "Too few samples to rank the rows: "
			 "unequal weights make them worth %.0f", worth);
	else
		add_note(notes, "Too few samples to rank the rows; record for longer or raise -F");
}

static const char *why_unmapped(const struct stream *stream)
{
	if (stream->polled_mappings)
		return ": mappings came from /proc, which misses brief processes";
	return stream->lost_mappings ? ": the kernel dropped records of mappings" : "";
}

json_t *report_section_notes(const struct report *report, const struct section *section)
{
	const struct perf_event_attr *attr = &section->event->attr;
	json_t *notes = json_array();

	note_doubts(notes, profile_doubts(&report->profile, section->event));
	if (section->event->totals.flags & PERF_FILE_EVENT_KERNEL_IN_PERIOD)
		add_note(notes, "The weights include kernel work, "
			 "charged to the user address that it interrupted");
	if (shares_are_too_unsure(section))
		note_few_samples(notes, section);
	if (section->idle_weight && !report_can_place_idle(report))
		add_note(notes, "%.1f%% of the events were in idle, and are in no row",
			 percent(section->idle_weight, section->total.weight));
	if (section->unmapped)
		add_note(notes, "%.1f%% of the samples are in no known mapping%s",
			 percent(section->unmapped, section->total.samples),
			 why_unmapped(report->profile.stream));
	if (attr->sample_type & PERF_SAMPLE_READ && attr->read_format & PERF_FORMAT_GROUP)
		add_note(notes, "The counts of the group's other events cannot be read");
	if (event_has_callers(section->event))
		note_cuts(notes, report->profile.stream, section);
	else if (report->folded)
		add_note(notes, "There are no callers; record with -g or --call-graph dwarf");
	return notes;
}
