// SPDX-License-Identifier: GPL-2.0
/* Replaying a recording, so that each sample meets the mappings of its moment. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "profile/profile.h"
#include "util/cli.h"
#include "util/text.h"

#define KERNEL_NAME "[kernel.kallsyms]"

bool profile_option(struct profile *profile, int option, const char *argument)
{
	struct stat status;

	switch (option) {
	case 'i':
		profile->input = argument;
		return true;
	case OPTION_SYMFS:
		if (stat(argument, &status) || !S_ISDIR(status.st_mode))
			usage_error("--symfs: '%s' is not a directory", text_safe(argument));
		profile->images.symfs = argument;
		return true;
	case OPTION_KALLSYMS:
		if (access(argument, R_OK))
			err(EXIT_FAILURE, "--kallsyms: %s", text_safe(argument));
		profile->images.kallsyms = argument;
		return true;
	default:
		return false;
	}
}

static struct image *get_image(struct profile *profile, enum image_kind kind, const char *name,
			       const struct mapping_record *record)
{
	struct build_id id = record->build_id;

	if (!id.known)
		id = reader_build_id(&profile->reader, kind == IMAGE_KERNEL ? name : record->path);
	return images_get(&profile->images, kind, name, id);
}

bool profile_open(struct profile *profile, char **words)
{
	const struct mapping_record none = { .path = "" };

	if (*words && !profile->input)
		profile->input = *words++;
	if (*words)
		usage_error("unexpected argument '%s'", text_safe(*words));
	if (!reader_open(&profile->reader, profile->input ?: PERF_FILE_DEFAULT))
		return false;

	profile->on_arm = !strncmp(profile->reader.arch, "arm", 3) ||
			  !strcmp(profile->reader.arch, "aarch64");
	profile->sums = xcalloc(profile->reader.nr_events, sizeof(*profile->sums));
	profile->images.reader = &profile->reader;
	profile->images.kernel = get_image(profile, IMAGE_KERNEL, KERNEL_NAME, &none);
	profile->unknown = get_image(profile, IMAGE_UNKNOWN, "[unknown]", &none);
	return true;
}

int profile_close(struct profile *profile)
{
	if (profile->reader.scanned && !profile->nr_samples)
		reader_warn(&profile->reader, "the file has no samples");
	free(profile->sums);
	table_free(&profile->irqs_off_labels);
	table_free(&profile->facts);
	tasks_free(&profile->tasks);
	images_free(&profile->images);
	reader_close(&profile->reader);
	return profile->nr_samples ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* perf gives a module's file, such as /lib/modules/.../snd-pcm.ko.xz, for [snd_pcm]. */
static struct image *get_module(struct profile *profile, const struct mapping_record *record)
{
	const char *file = basename(record->path);
	char name[64];

	file += *file == '[';
	snprintf(name, sizeof(name), "[%.*s]", (int)strcspn(file, ".]"), file);
	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	return get_image(profile, IMAGE_MODULE, name, record);
}

static void map_kernel(struct profile *profile, const struct mapping_record *record)
{
	struct images *images = &profile->images;

	if (!strncmp(record->path, KERNEL_NAME, strlen(KERNEL_NAME))) {
		images->kernel = get_image(profile, IMAGE_KERNEL, KERNEL_NAME, record);
		images->anchor = table_intern(&images->strings, record->path + strlen(KERNEL_NAME));
		images->anchor_address = record->pgoff;
	} else if (record->start) {
		tasks_map(&profile->tasks, KERNEL_PID, (struct mapping){
			record->start, record->start + record->len, 0, get_module(profile, record)
		});
	}
}

static void map_user(struct profile *profile, const struct mapping_record *record)
{
	struct mapping mapping = {
		.start = record->start,
		.end = record->start + record->len,
		.offset = record->pgoff,
	};
	const char *path = record->path;

	if (!strcmp(path, "[vdso]")) {
		mapping.image = get_image(profile, IMAGE_VDSO, path, record);
		mapping.offset = 0;
	} else if (path[0] == '/' && path[1] != '/') {
		mapping.image = get_image(profile, IMAGE_FILE, path, record);
	} else {
		mapping.image = get_image(profile, IMAGE_UNKNOWN, *path == '[' ? path : "[anon]",
					  record);
		mapping.offset = record->start;
	}
	tasks_map(&profile->tasks, record->pid, mapping);
}

static void count_sample(struct profile *profile, const struct sample *sample)
{
	unsigned int marks = profile_marks(profile, sample);

	profile->nr_samples++;
	sample_sums_add(&profile->sums[sample->event - profile->reader.events], sample->weight,
			marks & PERF_FILE_MISC_BY_TIMER, marks & PERF_FILE_MISC_THROTTLED);
}

const struct sample *profile_next(struct profile *profile)
{
	struct record *record = &profile->record;

	while (reader_next(&profile->reader, record)) {
		unsigned int mode = record->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;

		if (record->header.type == PERF_RECORD_SAMPLE) {
			count_sample(profile, &record->sample);
			return &record->sample;
		}
		if (record->header.type == PERF_RECORD_COMM)
			tasks_rename(&profile->tasks, record);
		else if (record->header.type == PERF_RECORD_FORK)
			tasks_fork(&profile->tasks, record);
		else if (mode == PERF_RECORD_MISC_KERNEL)
			map_kernel(profile, &record->mapping);
		else if (mode == PERF_RECORD_MISC_USER)
			map_user(profile, &record->mapping);
	}
	return NULL;
}

json_t *profile_doubts(const struct profile *profile, const struct reader_event *event)
{
	const struct evidence evidence = {
		.attr = &event->attr,
		.totals = &event->totals,
		.sums = profile_sums(profile, event),
		.has_accounts = profile_has_accounts(profile),
		.has_all_samples = !profile->reader.incomplete,
	};

	return doubts_find(&evidence);
}

const struct address_space *profile_space(const struct profile *profile,
					  const struct sample *sample, uint64_t pc)
{
	const struct address_space *space = tasks_space(&profile->tasks, sample->pid);
	bool in_kernel = sample_mode(sample) == PERF_RECORD_MISC_KERNEL ||
			 profile_marks(profile, sample) & PERF_FILE_MISC_IN_KERNEL;

	/* Until exec returns, the user registers are still those of the program that called it. */
	if (in_kernel && !space_find(space, pc))
		return tasks_space_before_exec(&profile->tasks, sample->pid);
	return space;
}

static struct place *find_place(const struct address_space *space, uint64_t address,
				struct image *otherwise)
{
	const struct mapping *mapping = space_find(space, address);

	return mapping ? mapping_place(mapping, address) : image_place(otherwise, address);
}

struct place *profile_user_place(struct profile *profile, const struct address_space *space,
				 uint64_t address)
{
	return find_place(space, address, profile->unknown);
}

struct place *profile_kernel_place(struct profile *profile, uint64_t address)
{
	return find_place(tasks_space(&profile->tasks, KERNEL_PID), address,
			  profile->images.kernel);
}
