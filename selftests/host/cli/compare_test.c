// SPDX-License-Identifier: GPL-2.0
/*
 * `minipmu compare` against a model of the library: its output, its statuses and its baselines.
 * A command says what it is to count by giving the file "count" that size.
 */
#include <jansson.h>
#include <kselftest_harness.h>
#include <pty.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <minipmu_events.h>

#undef ARRAY_SIZE
#include "cmd/commands.h"
#include "util/alloc.h"

#include "said.h"

#define A7	0x410fc075
#define A15	0x412fc0f1

#define USUAL	"truncate -s 1000 count"
#define SLOWER	"truncate -s 1030 count"
#define FASTER	"truncate -s 900 count"

static struct {
	uint32_t midr;
	unsigned int status;
	unsigned int swing;	/* added to two runs in four */
	unsigned int nr_runs;
} model = { .midr = A15 };

struct minipmu {
	struct minipmu_reader reader;
	unsigned int nr_events;
	uint64_t cycles;
};

#define UNUSED __attribute__((__unused__))

int minipmu_get_info(struct minipmu_info *info)
{
	*info = (struct minipmu_info){ .nr_cpus = 1, .flags = MINIPMU_INFO_THREADS };
	return 0;
}

/* The PC's CPUs have no part in the model. */
int sched_getaffinity(pid_t pid UNUSED, size_t size, cpu_set_t *cpus)
{
	CPU_ZERO_S(size, cpus);
	CPU_SET_S(0, size, cpus);
	return 0;
}

int sched_setaffinity(pid_t pid UNUSED, size_t size UNUSED, const cpu_set_t *cpus UNUSED)
{
	return 0;
}

int minipmu_get_core(unsigned int cpu UNUSED, struct minipmu_core *core)
{
	*core = (struct minipmu_core){
		.midr = model.midr, .pmu_version = 2, .nr_usable = 4, .flags = MINIPMU_CORE_FILTER,
	};
	return 0;
}

int minipmu_probe_machine(struct minipmu_machine *machine)
{
	*machine = (struct minipmu_machine){ };
	return minipmu_get_core(0, machine->kinds);
}

struct minipmu *minipmu_create(const struct minipmu_config *config)
{
	struct minipmu *meter = xcalloc(1, sizeof(*meter));

	meter->nr_events = config->nr_events;
	return meter;
}

void minipmu_close(struct minipmu *meter)
{
	free(meter);
}

#define SUCCEEDS(name, ...) \
	int minipmu_##name(struct minipmu *m UNUSED, ##__VA_ARGS__) { return 0; }
SUCCEEDS(add_thread, pid_t tid UNUSED, unsigned int flags UNUSED)
SUCCEEDS(add_process, pid_t pid UNUSED)
SUCCEEDS(add_cpu, unsigned int cpu UNUSED)
SUCCEEDS(start)
SUCCEEDS(stop)

int minipmu_fd(const struct minipmu *meter UNUSED)
{
	return -1;
}

int minipmu_read_ioctl(struct minipmu *meter, uint64_t *counts, unsigned int nr UNUSED)
{
	meter->cycles += 10000;
	*counts = meter->cycles;
	return 0;
}

int minipmu_get_usage(struct minipmu *meter UNUSED, struct minipmu_usage *usage)
{
	*usage = (struct minipmu_usage){ .page_faults = 33 };
	return 0;
}

/* The first event counts a thousand for each byte, the second half as much, and so on. */
int minipmu_get_result(struct minipmu *meter, unsigned int cpu UNUSED,
		       struct minipmu_result *result)
{
	unsigned int swing = model.nr_runs++ & 2 ? model.swing : 0;
	struct stat count = { };

	stat("count", &count);
	*result = (struct minipmu_result){ .status = model.status };
	for (unsigned int i = 0; i < meter->nr_events; i++)
		result->counts[i] = (count.st_size + swing) * 1000 >> i;
	return 0;
}

/* In a process of its own. Returns its status, and leaves all its output in said[]. */
static int run_compare(char **argv)
{
	int output[2], status;
	ssize_t got, length = 0;

	fflush(NULL);
	if (pipe(output))
		return -1;
	if (!fork()) {
		dup2(output[1], STDOUT_FILENO);
		dup2(output[1], STDERR_FILENO);
		exit(cmd_compare(argv));
	}
	close(output[1]);
	while ((got = read(output[0], said + length, sizeof(said) - 1 - length)) > 0)
		length += got;
	said[length] = '\0';
	close(output[0]);
	wait(&status);
	return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

#define COMPARE(...) run_compare((char *[]){ "minipmu compare", "-qw0", __VA_ARGS__, NULL })
#define SAVE(...) COMPARE("-r10", "--save", "base.json", __VA_ARGS__)
#define GATE(...) COMPARE("--baseline", "base.json", __VA_ARGS__)

#define EXPECT_SAID(text)	EXPECT_TRUE(has_said(text))
#define EXPECT_UNSAID(text)	EXPECT_EQ(NULL, strstr(said, text))
#define EXPECT_SHELL(line)	EXPECT_EQ(0, system(line))

FIXTURE(compare) {
	char folder[32];
};

FIXTURE_SETUP(compare)
{
	ASSERT_EQ(0, chdir(mkdtemp(strcpy(self->folder, "/tmp/compare.XXXXXX"))));
}

FIXTURE_TEARDOWN(compare)
{
	char line[64];

	snprintf(line, sizeof(line), "rm -r %s", self->folder);
	EXPECT_SHELL(line);
}

TEST_F(compare, text_has_medians_ratios_and_verdicts)
{
	EXPECT_EQ(0, COMPARE("-r22", "-ecycles,page-faults,instructions", USUAL, SLOWER, FASTER));
	EXPECT_SAID("A: " USUAL "\nB: " SLOWER "\nC: " FASTER "\n22 runs of each on Cortex-A15.\n");
	EXPECT_SAID("\ncycles         1,000,000  1,030,000  1.0300  1.0300-1.0300  3.0% slower\n"
		    "page-faults           33         33  1.0000  1.0000-1.0000  same within 1%\n"
		    "instructions     500,000    515,000  1.0300  1.0300-1.0300  3.0% more\n"
		    "duration_time ");
	EXPECT_SAID("  10.0% faster\n");
	EXPECT_UNSAID("shell");
}

TEST_F(compare, json_has_the_same)
{
	const char *event, *verdict, *gate;
	json_int_t first, second;
	double ratio, low, high;
	json_t *whole;

	EXPECT_EQ(3, COMPARE("--json", "--limit", "2%", USUAL, SLOWER));
	whole = json_loads(said, 0, NULL);
	ASSERT_EQ(0, json_unpack(whole, "{s:s, s:[{s:s, s:[{s:I}, {s:I, s:f, s:f, s:f, s:s}]}]}",
				 "gate", &gate, "rows", "event", &event, "results",
				 "median", &first, "median", &second, "ratio", &ratio, "low", &low,
				 "high", &high, "verdict", &verdict));
	EXPECT_STREQ("regression", gate);
	EXPECT_STREQ("cycles", event);
	EXPECT_STREQ("higher", verdict);
	EXPECT_TRUE(first == 1000000 && second == 1030000);
	EXPECT_TRUE(ratio == 1.03 && low == 1.03 && high == 1.03);
	json_decref(whole);
}

TEST_F(compare, a_count_that_was_zero_has_no_ratio)
{
	EXPECT_EQ(3, COMPARE("-j", "--limit", "2", "truncate -s 0 count", USUAL));
	EXPECT_SAID("\"ratio\": null");
}

TEST_F(compare, markdown_keeps_a_command_text)
{
	EXPECT_EQ(0, COMPARE("--markdown", "--limit=3", USUAL " || <b>`x`\n\033 || :", SLOWER));
	EXPECT_SAID("- A: " USUAL " \\|\\| \\<b\\>\\`x\\`\\\\x0a\\\\x1b \\|\\| :\n");
	EXPECT_SAID("\n| event | median A | median B | B/A | 95% interval | verdict on B | gate |\n"
		    "|---|--:|--:|--:|--:|---|---|\n"
		    "| cycles | 1,000,000 | 1,030,000 | 1.0300 | 1.0300-1.0300 | "
		    "3.0% slower | pass |\n");
	EXPECT_SAID("| duration_time |");
	EXPECT_SAID("- Note: the counts include a shell");
}

TEST_F(compare, quotes_need_no_shell)
{
	EXPECT_EQ(0, COMPARE("-r1", " touch 'a b'\t\"it's\"c''d\r", "test -z ''"));
	EXPECT_UNSAID("shell");
	EXPECT_SHELL("test -e 'a b' && test -e \"it'scd\" && test $(ls | wc -l) = 2");
	EXPECT_EQ(0, COMPARE("-r1", "true", "WORD=yes printenv WORD"));
	EXPECT_SAID("shell");
	EXPECT_EQ(1, COMPARE("true", "touch 'open"));
}

TEST_F(compare, a_failed_run_is_an_error)
{
	EXPECT_EQ(1, COMPARE(USUAL, "echo >>runs; [ $(wc -l <runs) != 3 ] || "
				    "{ echo oh >&2; exit 3; }"));
	EXPECT_SAID("oh\n");
	EXPECT_SAID("failed with status 3");
	EXPECT_UNSAID("median");
	EXPECT_EQ(1, SAVE("sh", "-c", "kill -9 $$"));
	EXPECT_SAID("Killed");
	EXPECT_EQ(1, COMPARE("true", "100"));
	EXPECT_SAID("put each in quotes");
	EXPECT_SHELL("test ! -e base.json");
}

TEST_F(compare, a_signal_gives_the_runs_so_far_and_saves_nothing)
{
	EXPECT_EQ(128 + SIGTERM, SAVE("echo >>runs; [ $(wc -l <runs) != 4 ] || kill $PPID"));
	EXPECT_SAID("3 runs on Cortex-A15, until a signal came.");
	EXPECT_SHELL("test ! -e base.json");
}

/* The first line is due after 0.2 s. */
TEST_F(compare, a_terminal_shows_progress)
{
	char *words[6] = { "minipmu compare", "-w0", "-r1", "sleep 0.25", "true" };
	ssize_t got, length = 0;
	int terminal;

	fflush(NULL);
	if (!forkpty(&terminal, NULL, NULL, NULL)) {
		unsetenv("TERM");
		exit(cmd_compare(words));
	}
	while ((got = read(terminal, said + length, sizeof(said) - 1 - length)) > 0)
		length += got;
	wait(NULL);
	EXPECT_SAID(" s, 0 rounds]\033[K\r");
	EXPECT_SAID("\033[KA: sleep");
}

TEST_F(compare, the_gate_has_a_status_for_each_answer)
{
	ASSERT_EQ(0, SAVE("truncate", "-s", "1000", "count"));
	EXPECT_EQ(0, GATE(USUAL));
	EXPECT_EQ(0, GATE(FASTER));
	EXPECT_EQ(3, GATE(SLOWER));
	EXPECT_SAID("Regression: a count is over the limit of 1%.");
	EXPECT_EQ(4, GATE("-r4", USUAL));
	EXPECT_SAID("at least 9 runs");
	model.swing = 100;
	EXPECT_EQ(4, GATE(USUAL));
	model.status = MINIPMU_STATUS_DISTURBED;
	EXPECT_EQ(5, GATE(SLOWER));
	EXPECT_SAID(minipmu_status_text(MINIPMU_STATUS_DISTURBED));
	EXPECT_EQ(5, COMPARE("-r2", USUAL, USUAL));
}

TEST_F(compare, a_baseline_of_another_core_or_other_events_is_refused)
{
	ASSERT_EQ(0, SAVE("-e", "cycles:u,instructions:u", USUAL));
	EXPECT_EQ(0, GATE("-e", "Instructions:u,cpu-cycles:u", USUAL));
	EXPECT_EQ(1, GATE("-e", "cycles:u", USUAL));
	EXPECT_EQ(1, GATE("-e", "cycles,instructions", USUAL));
	EXPECT_SAID("other events");
	EXPECT_EQ(1, GATE("--regions", USUAL));
	EXPECT_SAID("no regions");
	model.midr = A15 + 1;
	EXPECT_EQ(0, GATE(USUAL));
	model.midr = A7;
	EXPECT_EQ(1, GATE(USUAL));
	EXPECT_SAID("another core");
}

static void write_version_1(const char *edit)
{
	FILE *sed;

	setenv("EDIT", edit, 1);
	sed = popen("sed \"$EDIT\" >base.json", "w");
	fputs("{\"format\": \"minipmu-baseline\", \"version\": 1, \"command\": \"./old\",\n"
	      " \"cores\": {\"0x4100c0f0\": \"Cortex-A15\"}, \"events\": [\"cycles\"],\n"
	      " \"regions\": false, \"runs\": 8, \"load\": [1, 1, 1, 1, 1, 1, 1, 1.1], \"rows\": [\n"
	      " {\"event\": \"cycles\", \"values\": [1000000, 1e6, 1e6, 1e6, 1e6, 1e6, 1e6, 1e6]},\n"
	      " {\"event\": \"duration_time\", \"values\": [9, 9, 9, 9, 9, 9, 9, 9]}]}\n", sed);
	pclose(sed);
}

TEST_F(compare, version_1_is_read_and_damage_is_named)
{
	static const char * const damages[][2] = {
		{ "d", "not JSON" },
		{ "$d", "not JSON" },
		{ "s/minipmu-//", "not written by" },
		{ "s/n\": 1/n\": 2/", "version 2" },
		{ "s/\"command\"/\"x\"/", "command" },
		{ "s/\\[\"cycles/[\"cycels/", "cycels" },
		{ "s/\"runs\": 8/\"runs\": 9/", "9 runs, but 8 values" },
		{ "s/1000000/-5/", "value 1 of cycles is -5" },
		{ "s/1000000/\"1\"/", "value 1 of cycles" },
		{ "s/1\\.1/0/", "value 8 of the load" },
		{ "s/\"load\"/\"x\"/", "0 values of the load" },
		{ "4d", "lacks a row for cycles" },
		{ "4p", "two rows for cycles" },
	};

	write_version_1("1s/^/\xef\xbb\xbf/; s/$/\r/; s/1\\.1/1/");
	EXPECT_EQ(3, GATE(SLOWER));
	for (size_t i = 0; i < ARRAY_SIZE(damages); i++) {
		write_version_1(damages[i][0]);
		EXPECT_EQ(1, GATE("touch ran"));
		EXPECT_SAID(damages[i][1]);
	}
	EXPECT_SHELL("test ! -e ran");
}

TEST_F(compare, saving_loses_nothing)
{
	EXPECT_SHELL("echo precious >program");
	EXPECT_EQ(1, COMPARE("--save", "program", "true"));
	EXPECT_SHELL("grep -q precious program");
	EXPECT_EQ(1, COMPARE("--save", "nowhere/base.json", "touch ran"));
	EXPECT_SHELL("test ! -e ran");

	write_version_1("");
	EXPECT_SHELL("mv base.json real.json && ln -s real.json base.json");
	EXPECT_EQ(1, SAVE("false"));
	EXPECT_EQ(4, SAVE("-r3", "true"));
	model.status = MINIPMU_STATUS_PARTIAL;
	EXPECT_EQ(5, SAVE("true"));
	model.status = 0;
	EXPECT_SHELL("grep -q /old real.json");
	EXPECT_EQ(0, SAVE("true"));
	EXPECT_SHELL("grep -q '\"true' real.json && test -L base.json");

	signal(SIGXFSZ, SIG_IGN);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 100, 100 });
	EXPECT_EQ(1, SAVE("sleep 0"));
	EXPECT_SAID("cannot write");
	EXPECT_SHELL("grep -q '\"true' real.json && test $(ls | wc -l) = 3");
}

TEST_F(compare, senseless_command_lines_are_refused)
{
	EXPECT_EQ(2, COMPARE("true"));
	EXPECT_EQ(2, COMPARE("true", " "));
	EXPECT_EQ(2, COMPARE("true", "true", "--json"));
	EXPECT_EQ(2, COMPARE("--json", "--markdown", "true", "true"));
	EXPECT_EQ(2, COMPARE("-e", "cycles,cycles", "true", "true"));
	EXPECT_EQ(2, SAVE("--baseline", "other.json", "true"));
}

TEST_HARNESS_MAIN
