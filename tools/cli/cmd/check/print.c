// SPDX-License-Identifier: GPL-2.0
/* The verdict, for people and as JSON. CPUs that fared alike are shown together. */
#include <errno.h>
#include <string.h>

#include <minipmu_events.h>

#include "cmd/check/verdict.h"
#include "util/alloc.h"
#include "util/text.h"

#define FINDING_INDENT 10

static const char *version_name(const struct minipmu_core *core)
{
	static const char *const names[] = {
		NULL, "PMUv1", "PMUv2", "PMUv3", "PMUv3p1", "PMUv3p4", "PMUv3p5", "PMUv3p7",
		"PMUv3p8", "PMUv3p9",
	};

	if (core->pmu_version && core->pmu_version < ARRAY_SIZE(names))
		return names[core->pmu_version];
	return "unknown";
}

static bool is_alike(const struct survey *survey, unsigned int cpu, const struct surveyed_cpu *to)
{
	struct minipmu_core renumbered = to->core;

	if (cpu >= survey->info.nr_cpus || survey->cpus[cpu].error != to->error)
		return false;
	renumbered.cpu = survey->cpus[cpu].core.cpu;
	return to->error || !memcmp(&survey->cpus[cpu].core, &renumbered, sizeof(renumbered));
}

static bool leads_group(const struct survey *survey, unsigned int cpu)
{
	for (unsigned int earlier = 0; earlier < cpu; earlier++)
		if (is_alike(survey, earlier, &survey->cpus[cpu]))
			return false;
	return true;
}

/* Such as "CPU 0-2,5", in the form that taskset and -C take. */
static void print_cpus(FILE *out, const struct survey *survey, const struct surveyed_cpu *like)
{
	const char *separator = "CPU ";

	for (unsigned int cpu = 0; cpu < survey->info.nr_cpus; cpu++) {
		unsigned int first = cpu;

		if (!is_alike(survey, cpu, like))
			continue;
		while (is_alike(survey, cpu + 1, like))
			cpu++;
		fprintf(out, "%s%u", separator, first);
		if (cpu > first)
			fprintf(out, "-%u", cpu);
		separator = ",";
	}
}

static void print_labelled(FILE *out, const char *label, const char *text)
{
	print_wrapped(out, fprintf(out, "%s", label), FINDING_INDENT, text);
}

static const char *cause_of(const struct survey *survey, const struct finding *finding)
{
	return finding->cause ?: survey->error_text;
}

static void print_findings(FILE *out, const struct survey *survey, unsigned int found)
{
	for (unsigned int id = 0; id < NR_FINDINGS; id++) {
		if (!(found & FOUND(id)))
			continue;
		print_labelled(out, findings[id].fault ? "Fault:" : "Note:", findings[id].summary);
		print_labelled(out, "  Cause:", cause_of(survey, &findings[id]));
		print_labelled(out, "  Remedy:", findings[id].remedy);
		fputc('\n', out);
	}
}

static const char *self_test_text(const struct minipmu_core *core, unsigned int flag)
{
	if (!(core->flags & MINIPMU_CORE_TESTED))
		return "not tested";
	if (!(core->flags & flag))
		return "do not count";
	if (flag == MINIPMU_CORE_EVENTS_COUNT && (core->flags & MINIPMU_CORE_USER_EVENTS_ONLY))
		return "count in user mode only";
	return "count";
}

static void print_core(FILE *out, const struct minipmu_core *core)
{
	fprintf(out, "%s (MIDR 0x%08x)\n", minipmu_core_name(core->midr), core->midr);
	fprintf(out, "  PMU        %s, %s\n", version_name(core),
		core->flags & MINIPMU_CORE_BORROWED ? "borrowed from the kernel" : "owned");
	fprintf(out, "  Counters   the cycle counter, and %u of %u event counters\n",
		core->nr_usable, core->nr_counters);
	fprintf(out, "  Cycles     %s\n", self_test_text(core, MINIPMU_CORE_CYCLES_COUNT));
	fprintf(out, "  Events     %s\n", self_test_text(core, MINIPMU_CORE_EVENTS_COUNT));
	fprintf(out, "  Modes      user and kernel are counted %s\n",
		core->flags & MINIPMU_CORE_FILTER ? "together or apart" : "only together");
	fprintf(out, "  Interrupt  %s\n", irq_state(core).text);
	fprintf(out, "  Reads      %s\n\n", core->direct == MINIPMU_DIRECT_ON ?
		"direct, with no system call" : "by system call");
}

static void print_group(FILE *out, const struct survey *survey, const struct surveyed_cpu *leader)
{
	print_cpus(out, survey, leader);
	fputs(": ", out);
	if (leader->error) {
		fprintf(out, "%s\n\n", leader->error == ENOENT ? "no usable PMU" : "offline");
		return;
	}
	print_core(out, &leader->core);
	print_findings(out, survey, verdict_on_core(&leader->core));
}

void verdict_print(FILE *out, const struct survey *survey)
{
	for (unsigned int cpu = 0; cpu < survey->info.nr_cpus; cpu++)
		if (survey->cpus[cpu].error != ENXIO && leads_group(survey, cpu))
			print_group(out, survey, &survey->cpus[cpu]);

	print_findings(out, survey, verdict_on_machine(survey));
	fputs(verdict_is_good(survey) ? "OK: cycles and events count.\n" :
					"Not OK: see the faults above.\n", out);
}

static json_t *cpus_json(const struct survey *survey, const struct surveyed_cpu *like)
{
	json_t *cpus = json_array();

	for (unsigned int cpu = 0; cpu < survey->info.nr_cpus; cpu++)
		if (is_alike(survey, cpu, like))
			json_array_append_new(cpus, json_integer(cpu));
	return cpus;
}

static json_t *findings_json(const struct survey *survey, unsigned int found)
{
	json_t *array = json_array();

	for (unsigned int id = 0; id < NR_FINDINGS; id++) {
		const struct finding *finding = &findings[id];

		if (!(found & FOUND(id)))
			continue;
		json_array_append_new(array, json_pack("{s:s, s:b, s:s, s:s, s:s}",
						       "id", finding->name,
						       "fault", finding->fault,
						       "summary", finding->summary,
						       "cause", cause_of(survey, finding),
						       "remedy", finding->remedy));
	}
	return array;
}

static json_t *self_test_json(const struct minipmu_core *core, unsigned int flag)
{
	return core->flags & MINIPMU_CORE_TESTED ? json_boolean(core->flags & flag) : json_null();
}

static json_t *group_json(const struct survey *survey, const struct surveyed_cpu *leader)
{
	const struct minipmu_core *core = &leader->core;

	return json_pack("{s:o,s:i,s:s,s:I,s:s,s:s,s:i,s:i,s:o,s:o,s:b,s:b,s:s,s:b,s:o}",
			 "cpus", cpus_json(survey, leader),
			 "kind", core->kind,
			 "name", minipmu_core_name(core->midr),
			 "midr", (json_int_t)core->midr,
			 "pmu", version_name(core),
			 "mode", core->flags & MINIPMU_CORE_BORROWED ? "borrowed" : "owned",
			 "counters", core->nr_counters,
			 "usable_counters", core->nr_usable,
			 "cycles_count", self_test_json(core, MINIPMU_CORE_CYCLES_COUNT),
			 "events_count", self_test_json(core, MINIPMU_CORE_EVENTS_COUNT),
			 "mode_filter", core->flags & MINIPMU_CORE_FILTER,
			 "secure_reg_access", core->flags & MINIPMU_CORE_SECURE_ACCESS,
			 "interrupt", irq_state(core).name,
			 "direct_reads", core->direct == MINIPMU_DIRECT_ON,
			 "findings", findings_json(survey, verdict_on_core(core)));
}

void verdict_print_json(FILE *out, const struct survey *survey)
{
	const struct surveyed_cpu offline = { .error = ENODEV }, without_pmu = { .error = ENOENT };
	json_t *cores = json_array(), *root;

	for (unsigned int cpu = 0; cpu < survey->info.nr_cpus; cpu++)
		if (!survey->cpus[cpu].error && leads_group(survey, cpu))
			json_array_append_new(cores, group_json(survey, &survey->cpus[cpu]));

	root = json_pack("{s:b, s:o, s:o, s:o, s:o}",
			 "ok", verdict_is_good(survey),
			 "cores", cores,
			 "offline_cpus", cpus_json(survey, &offline),
			 "cpus_without_pmu", cpus_json(survey, &without_pmu),
			 "findings", findings_json(survey, verdict_on_machine(survey)));
	print_json_value(out, root, 2);
}
