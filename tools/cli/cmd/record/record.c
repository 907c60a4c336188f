// SPDX-License-Identifier: GPL-2.0
/* `minipmu record`: a capture whose sink is a file. */
#include <stdio.h>

#include "cmd/commands.h"
#include "cmd/record/record.h"
#include "util/clock.h"
#include "util/error.h"

/* The most that kill -9 can take from the file. */
#define FLUSH_NS (500 * NSEC_PER_MSEC)

static void describe_cpus(struct writer *writer, const struct minipmu_machine *machine)
{
	static char text[MINIPMU_MAX_KINDS * MINIPMU_NAME_BYTES];
	size_t length = 0;

	for (unsigned int kind = 0; kind < MINIPMU_MAX_KINDS; kind++) {
		uint32_t midr = machine->kinds[kind].midr;

		if (!midr)
			continue;
		length += snprintf(text + length, sizeof(text) - length, "%s%s", length ? ", " : "",
				   minipmu_core_name(midr));
		writer->midr = writer->midr ?: midr;
	}
	writer->cpu_description = text;
}

static void open_file(struct writer *writer, const struct capture *capture, char **command_line)
{
	const struct target *target = &capture->options.target;

	writer->stream = &capture->stream;
	writer->command_line = command_line;
	writer->nr_cpus = target->nr_cpus;
	writer->nr_online_cpus = target->nr_cpus - target->offline.nr;
	describe_cpus(writer, &capture->machine);
	writer_open(writer);
}

/* Our trouble with the disk is no reason to end the user's command. */
static void let_command_end(struct target *target)
{
	while (target->command && target_wait(target, NULL, 0, -1))
		;
}

int cmd_record(char **argv)
{
	static struct recording recording;
	struct capture *capture = &recording.capture;
	struct target *target = &capture->options.target;
	struct writer *writer = &recording.writer;

	record_parse_options(&recording, argv);
	capture_open(capture);
	open_file(writer, capture, argv);
	if (capture_start(capture, &writer->sink)) {
		writer_close(writer);
		library_error();
	}
	if (!target_release(target)) {
		writer_close(writer);
		return target_finish(target);
	}
	while (capture_run(capture, FLUSH_NS)) {
		writer_flush(writer);
		record_show_progress(&recording);
	}
	capture_finish(capture);
	writer_close(writer);
	record_clear_progress(&recording);
	record_summarize(&recording);
	let_command_end(target);
	return target_finish(target) ?: writer->sink.error || !writer->nr_samples;
}
