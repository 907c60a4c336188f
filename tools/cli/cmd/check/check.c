// SPDX-License-Identifier: GPL-2.0
/* minipmu check: survey the machine, and say what works on it. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "cmd/check/verdict.h"
#include "cmd/commands.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/options.h"

static const struct usage usage = {
	.before = "Usage: minipmu check [--json]\n"
		  "Say what the PMU of each kind of core can do here, and give the likely cause\n"
		  "and the remedy of whatever it cannot.\n",
	.after = "The exit status is 0 if cycles and events count on every online CPU, else 1.\n\n"
		 "Examples:\n"
		 "  minipmu check\n"
		 "  minipmu check >/dev/null && ./run-benchmarks\n"
		 "  minipmu check --json | jq -r '.cores[].interrupt'\n",
};

static int keep_error(struct survey *survey)
{
	int error = errno;

	snprintf(survey->error_text, sizeof(survey->error_text), "%s", minipmu_error());
	return error;
}

/* Only opening a meter shows that perf has pinned the PMU, or runs a self-test put off by that. */
static void try_meter(struct survey *survey)
{
	bool threads = survey->info.flags & MINIPMU_INFO_THREADS;
	struct minipmu_config config = {
		.scope = threads ? MINIPMU_SCOPE_SELF : MINIPMU_SCOPE_CPUS,
		.nr_events = 1,
		.events[0].code = MINIPMU_CODE_CYCLES,
	};
	struct minipmu *meter;

	/* Then this user can have no meter at all, which other findings explain. */
	if (!threads && !(survey->info.flags & MINIPMU_INFO_PRIVILEGED))
		return;
	meter = minipmu_create(&config);
	if (meter)
		minipmu_close(meter);
	else
		survey->meter_error = keep_error(survey);
}

static void survey_cpu(struct surveyed_cpu *it, unsigned int cpu)
{
	if (!minipmu_get_core(cpu, &it->core))
		return;
	if (errno != ENXIO && errno != ENODEV && errno != ENOENT)
		library_error();
	it->error = errno;
}

static void take_survey(struct survey *survey)
{
	survey->module_loaded = !access("/sys/module/minipmu", F_OK);
	if (minipmu_get_info(&survey->info)) {
		survey->device_error = keep_error(survey);
		return;
	}
	try_meter(survey);

	survey->cpus = xcalloc(survey->info.nr_cpus, sizeof(*survey->cpus));
	for (unsigned int cpu = 0; cpu < survey->info.nr_cpus; cpu++)
		survey_cpu(&survey->cpus[cpu], cpu);
}

int cmd_check(char **argv)
{
	bool json = false;
	const struct cli_option options[] = { JSON_OPTION(&json, "write one JSON object"), { } };
	static struct survey survey;

	options_parse(&usage, options, argv);
	take_survey(&survey);
	if (json)
		verdict_print_json(stdout, &survey);
	else
		verdict_print(stdout, &survey);
	return verdict_is_good(&survey) ? EXIT_SUCCESS : EXIT_FAILURE;
}
