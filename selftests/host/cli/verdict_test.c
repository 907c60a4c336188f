// SPDX-License-Identifier: GPL-2.0
/* What `check` says about made-up machines, among them those that QEMU cannot be. */
#include <errno.h>
#include <jansson.h>

#include <kselftest_harness.h>

#include "cmd/check/verdict.h"

#define CPUS		6
#define CYCLES_ONLY	(MINIPMU_CORE_TESTED | MINIPMU_CORE_CYCLES_COUNT)
#define EVENTS_ONLY	(MINIPMU_CORE_TESTED | MINIPMU_CORE_EVENTS_COUNT)
#define SECURE_USER	(MINIPMU_CORE_SECURE_ACCESS | MINIPMU_CORE_USER_EVENTS_ONLY)
#define COUNTS		(CYCLES_ONLY | EVENTS_ONLY)

static const struct minipmu_core healthy_a53 = {
	.flags = COUNTS | MINIPMU_CORE_FILTER,
	.midr = 0x410fd034,
	.pmu_version = 3,
	.nr_counters = 6,
	.nr_usable = 6,
};

FIXTURE(machine) {
	struct surveyed_cpu cpus[CPUS];
	struct survey survey;
	char *text;
	json_t *json;
};

FIXTURE_SETUP(machine)
{
	for (unsigned int cpu = 0; cpu < CPUS; cpu++) {
		self->cpus[cpu].core = healthy_a53;
		self->cpus[cpu].core.cpu = cpu;
	}
	self->survey = (struct survey){
		.module_loaded = true,
		.info.flags = MINIPMU_INFO_THREADS | MINIPMU_INFO_PRIVILEGED,
		.info.nr_cpus = CPUS,
		.cpus = self->cpus,
	};
}

FIXTURE_TEARDOWN(machine)
{
	free(self->text);
	json_decref(self->json);
}

static char *printed(void (*print)(FILE *, const struct survey *), const struct survey *survey)
{
	size_t size;
	char *text;
	FILE *out = open_memstream(&text, &size);

	print(out, survey);
	fclose(out);
	return text;
}

static void render(FIXTURE_DATA(machine) * self)
{
	char *json = printed(verdict_print_json, &self->survey);

	free(self->text);
	json_decref(self->json);
	self->text = printed(verdict_print, &self->survey);
	self->json = json_loads(json, JSON_REJECT_DUPLICATES, NULL);
	free(json);
}

/* One member of the object, or of its nth group of cores, as compact JSON. */
static const char *member(json_t *object, const char *key)
{
	static char text[256];
	size_t size = json_dumpb(json_object_get(object, key), text, sizeof(text) - 1,
				 JSON_COMPACT | JSON_ENCODE_ANY);

	text[size < sizeof(text) ? size : 0] = '\0';
	return text;
}

static json_t *group(json_t *root, size_t nth)
{
	return json_array_get(json_object_get(root, "cores"), nth);
}

static const char *ids(json_t *object)
{
	static char text[256];
	json_t *finding;
	size_t i;

	text[0] = '\0';
	json_array_foreach(json_object_get(object, "findings"), i, finding)
		sprintf(strchr(text, '\0'), "%s%s", i ? " " : "",
			json_string_value(json_object_get(finding, "id")));
	return text;
}

TEST_F(machine, healthy)
{
	render(self);
	EXPECT_STREQ("CPU 0-5: Cortex-A53 (MIDR 0x410fd034)\n"
		     "  PMU        PMUv3, owned\n"
		     "  Counters   the cycle counter, and 6 of 6 event counters\n"
		     "  Cycles     count\n"
		     "  Events     count\n"
		     "  Modes      user and kernel are counted together or apart\n"
		     "  Interrupt  arrives\n"
		     "  Reads      direct, with no system call\n"
		     "\n"
		     "OK: cycles and events count.\n", self->text);
	EXPECT_STREQ("true", member(self->json, "ok"));
	EXPECT_STREQ("", ids(self->json));
}

TEST_F(machine, json_keys_are_a_promise)
{
	static const char promised[] =
		"{\"ok\": true, \"offline_cpus\": [], \"cpus_without_pmu\": [], \"findings\": [],\n"
		" \"cores\": [{\"cpus\": [0], \"kind\": 0, \"name\": \"Cortex-A53\",\n"
		"  \"midr\": 1091555380, \"pmu\": \"PMUv3\", \"mode\": \"owned\", \"counters\": 6,\n"
		"  \"usable_counters\": 6, \"cycles_count\": true, \"events_count\": true,\n"
		"  \"mode_filter\": true, \"secure_reg_access\": false, \"interrupt\": \"works\",\n"
		"  \"direct_reads\": true, \"findings\": []}]}";
	json_t *expected = json_loads(promised, 0, NULL);

	self->survey.info.nr_cpus = 1;
	render(self);
	EXPECT_TRUE(json_equal(self->json, expected));
	json_decref(expected);
}

TEST_F(machine, each_state_of_one_core)
{
	static const struct {
		unsigned int flags, version, counters, irq, direct;
		const char *ids, *word;
		bool good;
	} cases[] = {
		{ 0, 3, 5, MINIPMU_IRQ_UNTESTED, 0, "untested", "not tested", false },
		{ MINIPMU_CORE_TESTED, 1, 4, 0, 0, "cycles-dead", "runtime PM", false },
		{ EVENTS_ONLY, 1, 4, 0, 0, "cycles-dead", "do not count", false },
		{ CYCLES_ONLY, 1, 6, 0, 0, "events-need-secure-access", "SDER", false },
		{ CYCLES_ONLY | MINIPMU_CORE_SECURE_ACCESS, 2, 6, 0, 0, "events-need-debug-signal",
		  "DBGEN", false },
		{ CYCLES_ONLY | SECURE_USER, 1, 6, 0, 0, "events-need-debug-signal",
		  "fuse", false },
		{ COUNTS | SECURE_USER, 1, 6, 0, 0, "events-user-only", "count in user", true },
		{ CYCLES_ONLY, 3, 6, 0, 0, "events-forbidden", "MDCR_EL3.SPME", false },
		{ CYCLES_ONLY, 3, 0, 0, 0, "no-counters", "hypervisor", false },
		{ CYCLES_ONLY | MINIPMU_CORE_BORROWED, 3, 1, 0, 0, "no-counters", "0 of 1", false },
		{ COUNTS, 3, 6, MINIPMU_IRQ_NO_NODE, 0, "irq-no-node", "ACPI", true },
		{ COUNTS, 1, 6, MINIPMU_IRQ_NONE, 0, "irq-none", "OMAP4430", true },
		{ COUNTS, 1, 6, MINIPMU_IRQ_SHARED, 0, "irq-shared", "i.MX6", true },
		{ COUNTS, 3, 6, MINIPMU_IRQ_UNAVAILABLE, 0, "irq-unavailable", "overlay", true },
		{ COUNTS, 3, 6, MINIPMU_IRQ_SILENT, 0, "irq-silent", "overlay", true },
		{ COUNTS, 3, 6, MINIPMU_IRQ_STUCK, 0, "irq-stuck", "overlay", true },
		{ COUNTS, 99, 6, 99, 99, "", "newer than this program", true },
		{ COUNTS, 2, 6, 0, MINIPMU_DIRECT_NEEDS_PARAMETER, "reads-need-parameter",
		  "user_access=1", true },
		{ COUNTS | MINIPMU_CORE_BORROWED, 3, 5, 0, MINIPMU_DIRECT_BORROWED,
		  "reads-borrowed", "armv8_pmu_driver_init", true },
		{ CYCLES_ONLY, 1, 5, MINIPMU_IRQ_SHARED, MINIPMU_DIRECT_NEEDS_PARAMETER,
		  "events-need-secure-access irq-shared reads-need-parameter", "Fault:", false },
	};
	struct minipmu_core *core = &self->cpus[3].core;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		core->flags = cases[i].flags;
		core->pmu_version = cases[i].version;
		core->nr_counters = cases[i].counters;
		core->nr_usable = core->flags & MINIPMU_CORE_EVENTS_COUNT ? core->nr_counters : 0;
		core->irq = cases[i].irq;
		core->direct = cases[i].direct;
		render(self);

		EXPECT_STREQ("[0,1,2,4,5]", member(group(self->json, 0), "cpus"));
		EXPECT_STREQ("", ids(group(self->json, 0)));
		EXPECT_STREQ(cases[i].ids, ids(group(self->json, 1)));
		EXPECT_EQ(cases[i].good, verdict_is_good(&self->survey))
			TH_LOG("%s", cases[i].ids);
		EXPECT_NE(NULL, strstr(self->text, cases[i].word))
			TH_LOG("no '%s' in:\n%s", cases[i].word, self->text);
	}
}

TEST_F(machine, untested_is_neither_true_nor_false)
{
	self->cpus[0].core.flags = 0;
	render(self);
	EXPECT_STREQ("null", member(group(self->json, 0), "cycles_count"));
	EXPECT_STREQ("null", member(group(self->json, 0), "events_count"));
}

TEST_F(machine, two_kinds_of_core_and_an_offline_one)
{
	for (unsigned int cpu = 1; cpu <= 2; cpu++) {
		self->cpus[cpu].core.kind = 1;
		self->cpus[cpu].core.midr = 0x410fd082;
	}
	self->cpus[5].error = ENODEV;
	render(self);
	EXPECT_NE(NULL, strstr(self->text, "CPU 0,3-4: Cortex-A53"));
	EXPECT_NE(NULL, strstr(self->text, "CPU 1-2: Cortex-A72"));
	EXPECT_NE(NULL, strstr(self->text, "CPU 5: offline"));
	EXPECT_STREQ("[1,2]", member(group(self->json, 1), "cpus"));
	EXPECT_EQ(NULL, group(self->json, 2));
	EXPECT_STREQ("[5]", member(self->json, "offline_cpus"));
	EXPECT_STREQ("true", member(self->json, "ok"));
}

TEST_F(machine, a_cpu_without_a_pmu_is_a_fault)
{
	self->cpus[0].error = ENOENT;
	self->cpus[1].error = ENXIO;
	render(self);
	EXPECT_STREQ("no-pmu", ids(self->json));
	EXPECT_STREQ("[0]", member(self->json, "cpus_without_pmu"));
	EXPECT_EQ(NULL, strstr(self->text, "CPU 1"));
	EXPECT_STREQ("false", member(self->json, "ok"));
}

TEST_F(machine, each_reason_for_no_device)
{
	static const struct {
		int error;
		bool loaded;
		const char *ids, *word;
	} cases[] = {
		{ ENOENT, false, "not-loaded", "modprobe" },
		{ ENODEV, false, "not-loaded", "dmesg" },
		{ ENOENT, true, "no-device", "mknod" },
		{ EACCES, true, "not-permitted", "group" },
		{ EPERM, true, "not-permitted", "root" },
		{ ENOTTY, true, "driver-error", "the library's own words" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		self->survey = (struct survey){
			.device_error = cases[i].error,
			.module_loaded = cases[i].loaded,
			.error_text = "the library's own words",
		};
		render(self);
		EXPECT_STREQ(cases[i].ids, ids(self->json));
		EXPECT_STREQ("false", member(self->json, "ok"));
		EXPECT_STREQ("[]", member(self->json, "cores"));
		EXPECT_NE(NULL, strstr(self->text, cases[i].word));
	}
}

TEST_F(machine, pinned_by_perf)
{
	self->survey.meter_error = EBUSY;
	render(self);
	EXPECT_STREQ("pinned", ids(self->json));
	EXPECT_STREQ("false", member(self->json, "ok"));
}

TEST(secure_access_is_not_advised_without_its_danger)
{
	const char *remedy = findings[FINDING_EVENTS_NEED_SECURE_ACCESS].remedy;

	EXPECT_NE(NULL, strstr(remedy, "Never add it for a Non-secure kernel"));
}

TEST_F(machine, no_threads_and_no_privilege_are_only_limits)
{
	self->survey.info.flags = 0;
	render(self);
	EXPECT_STREQ("no-threads unprivileged", ids(self->json));
	EXPECT_STREQ("true", member(self->json, "ok"));
}

TEST_F(machine, lines_fit_a_terminal)
{
	self->survey.meter_error = EBUSY;
	self->cpus[0].core.flags = MINIPMU_CORE_TESTED;
	self->cpus[0].core.irq = MINIPMU_IRQ_UNAVAILABLE;
	render(self);
	for (char *line = strtok(self->text, "\n"); line; line = strtok(NULL, "\n"))
		EXPECT_GT(80, strlen(line));
}

TEST_HARNESS_MAIN
