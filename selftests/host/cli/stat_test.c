// SPDX-License-Identifier: GPL-2.0
/*
 * `minipmu stat` against a model of the library, for what no emulated board
 * shows: every status bit, two kinds of core, and events that miss.
 */
#include <ctype.h>
#include <jansson.h>
#include <kselftest_harness.h>
#include <math.h>
#include <pty.h>
#include <sys/socket.h>

#include <minipmu_events.h>

#undef ARRAY_SIZE
#include "cmd/commands.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/text.h"

#include "said.h"

#define A7	0x410fc075
#define A8	0x413fc082
#define A9	0x412fc09a
#define A15	0x412fc0f1
#define A53	0x410fd034
#define A55	0x411fd050
#define A72	0x410fd083
#define A76	0x414fd0b1

/* The time from any start to the next stop. By default, event n counts n times a microsecond. */
#define TURN_NS 1000000

/* Two CPUs, on which the threads spend half their time each. */
static struct {
	uint32_t midr[2];
	unsigned int nr_usable;
	unsigned int status;
	unsigned int silent_code;
	bool untraced;
	bool second_offline;	/* at the start */
	bool second_has_no_pmu;
	bool crowded;		/* other meters take the counters for half the time */
	unsigned int burst;	/* more of every event, on CPU 1 in a meter's third turn */
	unsigned int gap_ns;	/* the time from any stop to the next start */
	const unsigned int *paces;	/* for each meter in turn, a factor on its counts */
	const unsigned int *rates;	/* by event, in each microsecond */
	unsigned int nr_taken;
	uint64_t now_ns;
	bool in_turn;
} model = { .midr = { A15, A15 }, .nr_usable = 5, .silent_code = MINIPMU_CODE_ABSENT };

struct minipmu {
	struct minipmu_config config;
	unsigned int pace;
	unsigned int nr_turns;
	bool started;
	uint64_t started_ns;
	uint64_t enabled_ns;	/* until then */
};

int minipmu_get_info(struct minipmu_info *info)
{
	*info = (struct minipmu_info){
		.nr_cpus = 2,
		.flags = model.untraced ? 0 : MINIPMU_INFO_THREADS,
	};
	return 0;
}

/* The PC's own CPUs and perf events have no part in the model. */
int socket(int domain __attribute__((__unused__)), int type __attribute__((__unused__)),
	   int protocol __attribute__((__unused__)))
{
	errno = ENOSYS;
	return -1;
}

long syscall(long number __attribute__((__unused__)), ...)
{
	errno = ENOSYS;
	return -1;
}

int minipmu_get_core(unsigned int cpu, struct minipmu_core *core)
{
	if (cpu == 1 && (model.second_offline || model.second_has_no_pmu)) {
		errno = model.second_offline ? ENODEV : ENOENT;
		return -1;
	}
	*core = (struct minipmu_core){
		.kind = model.midr[cpu] != model.midr[0],
		.midr = model.midr[cpu],
		.pmu_version = 2,
		.nr_usable = model.nr_usable,
		.flags = MINIPMU_CORE_FILTER,
	};
	return 0;
}

int minipmu_probe_machine(struct minipmu_machine *machine)
{
	struct minipmu_core core;

	*machine = (struct minipmu_machine){ .some_offline = model.second_offline };
	for (unsigned int cpu = 0; cpu < 2 && !minipmu_get_core(cpu, &core); cpu++)
		machine->kinds[core.kind] = core;
	return 0;
}

struct minipmu *minipmu_create(const struct minipmu_config *config)
{
	struct minipmu *meter = xcalloc(1, sizeof(*meter));

	meter->config = *config;
	meter->pace = model.paces ? *model.paces++ : 1;
	return meter;
}

void minipmu_close(struct minipmu *meter)
{
	free(meter);
}

int minipmu_add_thread(struct minipmu *meter, pid_t tid, unsigned int flags)
{
	return meter->config.scope != MINIPMU_SCOPE_THREADS || !tid ||
	       flags != MINIPMU_TARGET_ON_EXEC;
}

int minipmu_add_cpu(struct minipmu *meter, unsigned int cpu)
{
	return meter->config.scope != MINIPMU_SCOPE_CPUS || cpu > 1;
}

int minipmu_add_process(struct minipmu *meter, pid_t pid)
{
	return minipmu_add_thread(meter, pid, 0);
}

int minipmu_get_usage(struct minipmu *meter, struct minipmu_usage *usage)
{
	*usage = (struct minipmu_usage){
		.context_switches = 11, .cpu_migrations = 22, .page_faults = 33,
	};
	return meter->config.scope != MINIPMU_SCOPE_THREADS;
}

int minipmu_fd(const struct minipmu *meter __attribute__((__unused__)))
{
	return -1;
}

static unsigned int counters_of(const struct minipmu *meter)
{
	unsigned int nr = 0;

	for (unsigned int i = 0; i < meter->config.nr_events; i++)
		nr += meter->config.events[i].code != MINIPMU_CODE_CYCLES;
	return nr;
}

/* Fails if stat asks for more counters than there are. */
int minipmu_start(struct minipmu *meter)
{
	if (!model.in_turn)
		model.now_ns += model.gap_ns;
	model.in_turn = true;
	meter->nr_turns++;
	meter->started = true;
	meter->started_ns = model.now_ns;
	model.nr_taken += counters_of(meter);
	return model.nr_taken > model.nr_usable;
}

int minipmu_stop(struct minipmu *meter)
{
	if (model.in_turn)
		model.now_ns += TURN_NS;
	model.in_turn = false;
	meter->started = false;
	meter->enabled_ns += model.now_ns - meter->started_ns;
	model.nr_taken -= counters_of(meter);
	return 0;
}

static unsigned int code_on(const struct minipmu_event *event, unsigned int cpu)
{
	return event->flags & MINIPMU_EVENT_PER_KIND ? event->kind_code[cpu] : event->code;
}

static void add_share(const struct minipmu *meter, unsigned int cpu, struct minipmu_result *result)
{
	uint64_t ns = (meter->enabled_ns + meter->started * (model.now_ns - meter->started_ns)) / 2;

	result->enabled_ns += ns;
	if (cpu == 1 && model.second_has_no_pmu)
		return;
	for (unsigned int i = 0; i < meter->config.nr_events; i++)
		if (code_on(&meter->config.events[i], cpu) == MINIPMU_CODE_ABSENT)
			return;
	ns /= 1 + model.crowded;
	result->running_ns += ns;
	ns *= meter->pace;
	for (unsigned int i = 0; i < meter->config.nr_events; i++) {
		unsigned int code = code_on(&meter->config.events[i], cpu);

		if (code != model.silent_code)
			result->counts[i] += (model.rates ? model.rates[code] : code) * ns / 1000;
	}
	if (cpu == 1 && meter->nr_turns >= 3)
		for (unsigned int i = 0; i < meter->config.nr_events; i++)
			result->counts[i] += model.burst;
}

int minipmu_get_result(struct minipmu *meter, unsigned int cpu, struct minipmu_result *result)
{
	*result = (struct minipmu_result){ .status = model.status };
	for (unsigned int each = 0; each < 2; each++)
		if (cpu == each || cpu == MINIPMU_ALL_CPUS)
			add_share(meter, each, result);
	if (result->running_ns < result->enabled_ns)
		result->status |= MINIPMU_STATUS_PARTIAL;
	return 0;
}

/* Run stat in a process of its own. Returns its status, and leaves its stderr in said[]. */
static int run_stat(char **argv)
{
	FILE *log = tmpfile();
	int status;

	fflush(NULL);
	if (!fork()) {
		dup2(fileno(log), STDERR_FILENO);
		exit(cmd_stat(argv));
	}
	wait(&status);
	rewind(log);
	said[fread(said, 1, sizeof(said) - 1, log)] = '\0';
	fclose(log);
	return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

#define STAT(...) run_stat((char *[]){ "minipmu stat", __VA_ARGS__, NULL })

#define EXPECT_SAID(text)	EXPECT_TRUE(has_said(text))
#define EXPECT_UNSAID(text)	EXPECT_EQ(NULL, strstr(said, text))

TEST(columns_are_perfs)
{
	EXPECT_EQ(0, STAT("-x;", "-e", "cycles,", "instructions,", "r4", "-eref-cycles", "true"));
	EXPECT_STREQ("17000;;cycles;1000000;100.00;0.017;GHz\n"
		     "8000;;instructions;1000000;100.00;0.471;insn per cycle\n"
		     "4000;;r4;1000000;100.00;4.000;M/sec\n"
		     "<not supported>;;ref-cycles;0;100.00;;"
		     "not-supported (this Cortex-A15 has no such event)\n",
		     said);

	EXPECT_EQ(0, STAT("-x\\t", "-r2", "-aA", "-e", "cycles", "true"));
	EXPECT_STREQ("CPU0\t8500\t\tcycles\t0.00%\t500000\t100.00\t0.017\tGHz\n"
		     "CPU1\t8500\t\tcycles\t0.00%\t500000\t100.00\t0.017\tGHz\n", said);
}

TEST(words_make_no_columns)
{
	EXPECT_EQ(0, STAT("-x", " ", "-e", "cycles:u,instructions:u", "true"));
	EXPECT_SAID("8000  instructions:u 1000000 100.00 0.471 insn_per_cycle\n");
	EXPECT_EQ(0, STAT("-x:", "-e", "r4:u", "true"));
	EXPECT_SAID("4000::r4_u:1000000:");
}

TEST(json_has_integers_and_a_status)
{
	const char *status;
	json_int_t count;
	json_t *object;

	EXPECT_EQ(0, STAT("--json", "-e", "task-clock", "true"));
	object = json_loads(said, 0, NULL);
	ASSERT_EQ(0, json_unpack(object, "{s:I, s:s}", "counter-value", &count, "status", &status));
	EXPECT_EQ(TURN_NS, count);
	EXPECT_STREQ("counted", status);
	json_decref(object);

	EXPECT_EQ(0, STAT("--json", "-e", "ref-cycles,cycles", "true"));
	EXPECT_SAID("{\"counter-value\": null, \"unit\": \"\", \"event\": \"ref-cycles\"");
	EXPECT_SAID("\"status\": \"not-supported\"");
}

TEST(every_status_bit_shows_in_every_form)
{
	static const char * const words[] = {
		"partial", "disturbed", "overdue", "threads-lost", "setuid", "kernel-hidden",
		"doubtful",
	};
	static char * const forms[] = { "-r1", "-x,", "--json" };

	for (size_t form = 0; form < ARRAY_SIZE(forms); form++) {
		model.status = 0;
		EXPECT_EQ(0, STAT(forms[form], "--strict", "-e", "cycles", "true"));
		for (size_t bit = 0; bit < ARRAY_SIZE(words); bit++) {
			model.status = 1 << bit;
			EXPECT_EQ(1, STAT(forms[form], "--strict", "-e", "cycles", "true"));
			EXPECT_SAID(words[bit]);
		}

		model.status = ~0U;
		EXPECT_EQ(0, STAT(forms[form], "-e", "cycles", "true"));
		for (size_t bit = 0; bit < ARRAY_SIZE(words); bit++)
			EXPECT_SAID(words[bit]);
	}
}

TEST(the_commands_failure_outranks_strict)
{
	EXPECT_EQ(7, STAT("--strict", "-e", "cycles,ref-cycles", "sh", "-c", "exit 7"));
}

/* Count r4 in one run for each word of @runs, which is that run's shell command. */
static int repeat(char *form, char *repeats, char *runs)
{
	char script[] = "echo >>$0; set -- $1; shift $(($(wc -l <$0) - 1)); eval $1";
	char path[] = "/tmp/runs.XXXXXX";
	int status;

	close(mkstemp(path));
	status = STAT(form, repeats, "-e", "r4", "sh", "-c", script, path, runs);
	unlink(path);
	return status;
}

TEST(failed_runs_are_left_out_of_the_mean)
{
	model.paces = (unsigned int[]){ 1, 10, 1, 20 };
	EXPECT_EQ(1, repeat("-x,", "-r4", "false true false true"));
	EXPECT_STREQ("60000,,r4,33.33%,1000000,100.00,,runs-failed\n", said);
	EXPECT_EQ(1, repeat("-j", "-r4", "false true false true"));
	EXPECT_SAID("\"status\": \"runs-failed\"");
	EXPECT_EQ(1, repeat("--strict", "-r4", "false true false true"));
	EXPECT_SAID("(2 runs)");
	EXPECT_SAID("2 of 4 runs failed");
}

TEST(repeats_show_the_extremes_and_the_median_of_the_runs_that_succeeded)
{
	model.paces = (unsigned int[]){ 1000, 30, 1, 500, 2, 4 };
	EXPECT_EQ(1, repeat("-j", "-r6", "false true : false true :"));
	EXPECT_SAID("\"min\": 4000, \"median\": 12000, \"max\": 120000}");
	model.paces = (unsigned int[]){ 30, 1, 2 };
	EXPECT_EQ(0, repeat("--strict", "-r3", "true true true"));
	EXPECT_SAID("  min 4,000  median 8,000  max 120,000\n");

	EXPECT_EQ(0, STAT("-j", "-r2", "-e", "ref-cycles,cycles", "true"));
	EXPECT_SAID("\"min\": null, \"median\": null, \"max\": null}");
	EXPECT_EQ(0, STAT("-j", "-e", "cycles", "true"));
	EXPECT_UNSAID("median");
}

TEST(a_command_that_always_fails_has_a_marked_mean)
{
	model.paces = (unsigned int[]){ 10, 1, 20 };
	EXPECT_EQ(1, repeat("-x,", "-r3", "false exit${IFS}9 false"));
	EXPECT_STREQ("60000,,r4,33.33%,1000000,100.00,,runs-failed\n", said);

	/* One run is no mean: its count is that of what ran. */
	EXPECT_EQ(1, repeat("-j", "-r1", "false"));
	EXPECT_SAID("\"status\": \"counted\"");
}

TEST(a_run_that_a_signal_cut_short_has_failed)
{
	char runs[] = "true trap${IFS}true${IFS}TERM;kill${IFS}$PPID;sleep${IFS}1";

	model.paces = (unsigned int[]){ 10, 1 };
	EXPECT_EQ(128 + SIGTERM, repeat("-x,", "-r2", runs));
	EXPECT_SAID("40000,,r4,");
}

TEST(ctrl_c_ends_the_command_and_the_repeats)
{
	char script[] = "echo go; exec sleep 20";
	char *argv[7] = { "stat", "-r9", "-ecycles", "sh", "-c", script };
	int terminal, status;
	ssize_t got, length = 0;

	fflush(NULL);
	if (!forkpty(&terminal, NULL, NULL, NULL)) {
		signal(SIGINT, SIG_DFL);
		exit(cmd_stat(argv));
	}
	ASSERT_GT(read(terminal, said, sizeof(said)), 0);
	ASSERT_EQ(1, write(terminal, "\003", 1));
	while ((got = read(terminal, said + length, sizeof(said) - 1 - length)) > 0)
		length += got;
	said[length] = '\0';
	wait(&status);
	EXPECT_EQ(W_EXITCODE(128 + SIGINT, 0), status);
	EXPECT_SAID("(1 run)");
	EXPECT_SAID("17,000");
}

TEST(time_lost_to_other_meters_is_made_up_and_marked)
{
	model.crowded = true;
	EXPECT_EQ(0, STAT("-x,", "-e", "r4", "true"));
	EXPECT_STREQ("4000,,r4,500000,50.00,,partial estimated\n", said);
	EXPECT_EQ(0, STAT("-e", "r4", "true"));
	EXPECT_SAID("(partial, estimated, ran 50.00%)");
	EXPECT_SAID("did not lose its counter at random moments");
}

TEST(rotated_events_are_scaled_to_the_whole_time)
{
	double task_ms;
	char *line;

	model.nr_usable = 2;
	EXPECT_EQ(0, STAT("-x,", "-e", "task-clock,r1,{r2,r3},r4,r5", "sleep", "0.5"));
	task_ms = strtod(strtok(said, "\n"), NULL);
	for (unsigned int code = 1; code <= 5; code++) {
		line = strtok(NULL, "\n");
		ASSERT_NE(NULL, line);
		EXPECT_EQ(code * 1000 * (long)task_ms, strtol(line, NULL, 10));
		EXPECT_EQ(NULL, strstr(line, ",100.00,"));
	}

	EXPECT_EQ(1, STAT("-e", "{r1,r2,r3}", "true"));
	EXPECT_SAID("the group with r1 needs more counters");
}

TEST(time_between_turns_is_made_up)
{
	unsigned long count[2], running_ns[2], nr_turns;
	int nr_read;

	model.nr_usable = 1;
	model.gap_ns = TURN_NS / 2;
	EXPECT_EQ(0, STAT("-x,", "-e", "r1,r4", "sleep", "0.1"));
	nr_read = sscanf(said, "%lu,,r1,%lu,%*s %lu,,r4,%lu",
			 &count[0], &running_ns[0], &count[1], &running_ns[1]);
	ASSERT_EQ(4, nr_read);
	nr_turns = (running_ns[0] + running_ns[1]) / TURN_NS;
	EXPECT_EQ(1000 * nr_turns + 500 * (nr_turns - 1), count[0]);
	EXPECT_EQ(4 * count[0], count[1]);
}

/* The last column of line @index of said[], or -1 if that is empty. */
static long margin_on_line(unsigned int index)
{
	const char *line = said, *column;

	while (index-- && strchr(line, '\n'))
		line = strchr(line, '\n') + 1;
	column = memrchr(line, ',', strcspn(line, "\n"));
	return column && isdigit(column[1]) ? atol(column + 1) : -1;
}

/* The margin is rounded up, and so is any error of the arithmetic. */
#define EXPECT_MARGIN(margin, index) do {		\
	EXPECT_LE(margin, margin_on_line(index));	\
	EXPECT_GE((margin) + 1, margin_on_line(index));	\
} while (0)

/* The model is steady, which leaves the events of 2 ms as the margin. */
TEST(estimates_have_a_margin_in_every_form)
{
	double count, percent;
	int nr_read;

	model.nr_usable = 1;
	EXPECT_EQ(0, STAT("-x,", "--margin", "-e", "r1,r4,task-clock,ref-cycles", "sleep", "0.3"));
	EXPECT_MARGIN(2000, 0);
	EXPECT_MARGIN(8000, 1);
	EXPECT_EQ(0, margin_on_line(2));
	EXPECT_EQ(-1, margin_on_line(3));

	EXPECT_EQ(0, STAT("-x,", "-e", "r1,r4", "sleep", "0.3"));
	EXPECT_SAID(",4.000,M/sec\n");

	EXPECT_EQ(0, STAT("--json", "-e", "r1,r4", "sleep", "0.3"));
	EXPECT_SAID("\"margin\": 800");

	/* Below a million, a count has one comma. */
	EXPECT_EQ(0, STAT("-e", "r1,r4", "sleep", "0.3"));
	ASSERT_TRUE(has_said("95% margin of error.\n\n"));
	nr_read = sscanf(strstr(said, "error.\n"), "error. %lf,000 r1 %*[^(](estimated +- %lf%%",
			 &count, &percent);
	ASSERT_EQ(2, nr_read);
	EXPECT_TRUE(fabs(percent - 200 / count) < 0.02);
}

TEST(the_mean_of_four_runs_has_half_the_margin)
{
	model.nr_usable = 1;
	EXPECT_EQ(0, STAT("-x,", "--margin", "-r4", "-e", "r1,r4", "sleep", "0.3"));
	EXPECT_MARGIN(4000, 1);
}

/* Two fifths of the count fall between turns, however many runs there are. */
TEST(time_between_turns_widens_the_margin)
{
	model.nr_usable = 1;
	model.gap_ns = TURN_NS * 2 / 3;
	EXPECT_EQ(0, STAT("-x,", "--margin", "-r3", "-e", "r1,r4", "sleep", "0.3"));
	EXPECT_TRUE(fabs(margin_on_line(0) / atof(said) - 0.4) < 0.05);
}

TEST(each_cpu_and_interval_has_its_own_margin)
{
	model.nr_usable = 1;
	model.burst = 1000000;
	EXPECT_EQ(0, STAT("-x,", "--margin", "-aA", "-I400", "-e", "r2,r4", "sleep", "1"));
	EXPECT_MARGIN(4000, 0);
	EXPECT_LT(model.burst, margin_on_line(1));
	EXPECT_MARGIN(4000, 4);
	EXPECT_MARGIN(4000, 5);
}

TEST(an_estimate_with_no_margin_says_why)
{
	/* An interval has no room for five turns of each. */
	model.nr_usable = 1;
	EXPECT_EQ(0, STAT("--json", "-I3", "-e", "r1,r4", "sleep", "0.05"));
	EXPECT_SAID("\"margin\": null");
	EXPECT_SAID("too few turns");

	model.silent_code = 0x03;
	EXPECT_EQ(0, STAT("-e", "r3,r4", "sleep", "0.3"));
	EXPECT_SAID("(estimated, ran");
	EXPECT_SAID("no event fell in its turns");
}

TEST(an_event_whose_turn_never_came_is_not_counted)
{
	char events[4 * 1000 + 3] = "";

	/* That is a second of turns at the least. */
	model.nr_usable = 1;
	for (int i = 0; i < 1000; i++)
		strcat(events, "r01,");
	strcat(events, "r2");
	EXPECT_EQ(0, STAT("-x,", "-e", events, "true"));
	EXPECT_SAID("<not counted>,,r01,0,0.00,,not-counted (its turn at the counters never came");
}

TEST(two_kinds_of_core)
{
	model.midr[1] = A7;
	EXPECT_EQ(0, STAT("-x,", "-e", "branches,LD_RETIRED,instructions", "true"));
	/* Half the time at 0x76 a microsecond, and half at 0x0c. */
	EXPECT_SAID("65000,,branches,1000000,100.00,");
	EXPECT_SAID("3000,,LD_RETIRED,500000,50.00,,partial\n");
	EXPECT_SAID("8000,,instructions,1000000,100.00,");

	EXPECT_EQ(0, STAT("-aA", "-x,", "-e", "LD_RETIRED", "true"));
	EXPECT_SAID("CPU0,<not counted>,");
	EXPECT_SAID("CPU1,3000,");

	EXPECT_EQ(1, STAT("-e", "{LD_RETIRED,LD_SPEC}", "true"));
	EXPECT_SAID("no core has all the events");
}

TEST(defaults_have_rates_and_are_never_rotated)
{
	EXPECT_EQ(0, STAT("true"));
	EXPECT_SAID("user and kernel mode, on Cortex-A15");
	EXPECT_SAID("0.017 GHz");
	EXPECT_SAID("0.471 insn per cycle");
	EXPECT_SAID("13.559 % of all branches");
	EXPECT_SAID("75.000 % of all cache refs");

	EXPECT_EQ(0, STAT("-a", "true"));
	EXPECT_UNSAID("cache-misses");

	model.nr_usable = 1;
	EXPECT_EQ(0, STAT("true"));
	EXPECT_SAID("instructions");
	EXPECT_UNSAID("branches");
}

static void pose_as(uint32_t midr)
{
	model.midr[0] = midr;
	model.midr[1] = midr;
}

TEST(details_are_what_the_core_has)
{
	EXPECT_EQ(0, STAT("-d", "-x,", "sleep", "0.1"));
	/* 0x42 over 0x40, and 0x4c for a thousand times 0x08. */
	EXPECT_SAID(",103.125,% of all loads\n");
	EXPECT_SAID(",9500.000,per 1000 insn\n");
	EXPECT_SAID(",LLC-load-misses,");
	EXPECT_SAID(",branch-misses,");
	EXPECT_UNSAID("<not supported>");

	pose_as(A9);
	EXPECT_EQ(0, STAT("-d", "-e", "r68", "sleep", "0.1"));
	EXPECT_SAID("L1-icache-load-misses");
	EXPECT_UNSAID("LLC");
	EXPECT_UNSAID("prefetch");
	EXPECT_UNSAID("task-clock");
	EXPECT_EQ(0, STAT("-ddd", "sleep", "0.1"));
	EXPECT_SAID("L1-dcache-prefetch-misses");
}

/* The parts in what "stat --topdown -x," said, as "work 50.0 frontend 12.5 ...". */
static const char *parts_said(void)
{
	static char parts[256];
	char *end = parts, name[16];
	double share;

	*end = '\0';
	for (const char *line = said; (line = strstr(line, ",topdown-")); line++)
		if (sscanf(line, ",topdown-%15[a-z],%*d,%*f,%lf", name, &share) == 2)
			end += sprintf(end, "%s%s %.1f", end > parts ? " " : "", name, share);
	return parts;
}

/* Of a thousand cycles. Each stall event has a number of its own, so none can stand for another. */
static const struct {
	uint32_t midr;
	unsigned int rates[0x100];
	const char *parts;
} stalls[] = {
	{ A8, { [0x11] = 1000, [0x56] = 100, [0x40] = 40, [0x58] = 1, [0x59] = 20 },
	  "unsplit 83.9 frontend 10.0 stores 4.0 neon 2.1" },
	{ A9, { [0x11] = 1000, [0x66] = 700, [0x67] = 100, [0x60] = 64, [0x61] = 300, [0x62] = 9,
		[0x81] = 40, [0x83] = 2, [0x85] = 1 },
	  "work 30.0 frontend 10.0 memory 34.3 other 25.7" },
	{ A53, { [0x11] = 1000, [0xe0] = 1, [0xe1] = 2, [0xe2] = 4, [0xe3] = 8, [0xe4] = 16,
		 [0xe5] = 32, [0xe6] = 64, [0xe7] = 128, [0xe8] = 256 },
	  "work 48.9 frontend 1.5 memory 38.4 other 11.2" },
	{ A55, { [0x11] = 1000, [0x23] = 100, [0x24] = 500, [0xe4] = 7, [0xe7] = 300, [0xe8] = 20 },
	  "work 40.0 frontend 10.0 memory 32.0 other 18.0" },
	{ A76, { [0x11] = 1000, [0x23] = 100, [0x24] = 550 },
	  "work 35.0 frontend 10.0 backend 55.0" },
};

TEST(topdown_splits_the_cycles_of_each_core)
{
	for (size_t i = 0; i < ARRAY_SIZE(stalls); i++) {
		pose_as(stalls[i].midr);
		model.rates = stalls[i].rates;
		model.nr_usable = 9;
		EXPECT_EQ(0, STAT("--topdown", "--strict", "-x,", "true"));
		EXPECT_STREQ(stalls[i].parts, parts_said());
		model.nr_usable = 3;
		EXPECT_EQ(0, STAT("--topdown", "-x,", "sleep", "0.1"));
		EXPECT_STREQ(stalls[i].parts, parts_said());
	}
	EXPECT_EQ(0, STAT("--topdown", "true"));
	EXPECT_SAID("350,000      topdown-work             #   35.000 % of all cycles");
	EXPECT_SAID("untried on real hardware");
}

/* The second turn sees three times the cycles, as if the core had idled in the first. */
TEST(topdown_takes_each_share_of_its_own_turns_cycles)
{
	pose_as(A53);
	model.rates = stalls[2].rates;
	model.paces = (unsigned int[]){ 1, 3, 1 };
	EXPECT_EQ(0, STAT("--topdown", "-x,", "sleep", "0.1"));
	EXPECT_STREQ(stalls[2].parts, parts_said());
	EXPECT_EQ(1, STAT("--topdown", "--strict", "sleep", "0.1"));
	EXPECT_SAID("worked out from estimates");
}

TEST(topdown_says_when_it_cannot_split)
{
	unsigned int overlapping[0x100] = { [0x11] = 1000, [0x23] = 600, [0x24] = 600 };
	unsigned int silent[0x100] = { [0x11] = 1000 };

	pose_as(A76);
	model.rates = overlapping;
	EXPECT_EQ(1, STAT("--topdown", "--strict", "-x,", "true"));
	EXPECT_SAID("\n0,,topdown-work,1000000,100.00,,overlap\n");

	model.rates = silent;
	EXPECT_EQ(0, STAT("--topdown", "-x,", "true"));
	EXPECT_SAID("<not counted>,,topdown-work,0,0.00,,not-counted (no stall event counted");

	pose_as(A72);
	EXPECT_EQ(1, STAT("--topdown", "true"));
	EXPECT_SAID("this Cortex-A72 has no events that split its cycles; use -d");
}

TEST(topdown_on_two_kinds_of_core)
{
	model.midr[0] = A55;
	model.midr[1] = A76;
	model.rates = stalls[4].rates;
	EXPECT_EQ(0, STAT("--topdown", "--strict", "-x,", "true"));
	EXPECT_STREQ(stalls[4].parts, parts_said());

	model.midr[0] = A53;
	model.midr[1] = A72;
	model.rates = stalls[2].rates;
	model.nr_usable = 9;
	EXPECT_EQ(0, STAT("--topdown", "-aA", "-x,", "true"));
	EXPECT_STREQ(stalls[2].parts, parts_said());
	EXPECT_SAID("CPU1,<not counted>,,topdown-work");
}

TEST(a_commands_counts_on_each_cpu)
{
	EXPECT_EQ(0, STAT("-A", "-x,", "-e", "r4,cs", "true"));
	EXPECT_SAID("CPU0,2000,,r4,500000,");
	EXPECT_SAID("CPU1,2000,,r4,500000,");
	EXPECT_SAID("CPU1,<not supported>,,cs");
	EXPECT_EQ(0, STAT("-A", "--strict", "true"));
}

TEST(a_delay_leaves_out_what_the_kernel_counted_before)
{
	EXPECT_EQ(0, STAT("-D1", "-x,", "-e", "r4,faults", "sleep", "0.3"));
	EXPECT_SAID("\n0,,faults");
	EXPECT_EQ(1, STAT("-D1h", "true"));
	EXPECT_SAID("ended within the delay");
	EXPECT_UNSAID("cycles");
}

TEST(a_timeout_ends_the_command_and_is_no_failure)
{
	EXPECT_EQ(0, STAT("--timeout", "10", "-r2", "-e", "cycles", "sleep", "100"));
	EXPECT_SAID("(2 runs)");
	EXPECT_SAID("stopped at the timeout");
	EXPECT_EQ(0, STAT("--timeout", "10", "-a"));
	EXPECT_EQ(128 + SIGTERM, STAT("--timeout", "1h", "sh", "-c", "kill $$"));
}

TEST(intervals_can_be_counted)
{
	EXPECT_EQ(0, STAT("-I1", "--interval-count", "3", "-ax,", "-e", "r4"));
	for (int i = 0; i < 3; i++)
		ASSERT_NE(NULL, strtok(i ? NULL : said, "\n"));
	EXPECT_EQ(NULL, strtok(NULL, "\n"));
	/* As in perf, the command runs to its end. */
	EXPECT_EQ(5, STAT("-I1", "--interval-count", "1", "sh", "-c", "sleep 0.1; exit 5"));
}

TEST(hooks_stand_around_each_run)
{
	EXPECT_EQ(0, STAT("-r2", "-o/dev/null", "--pre", "printf '<' >&2",
			  "--post", "printf '>' >&2", "sh", "-c", "printf x >&2"));
	EXPECT_STREQ("<x><x>", said);
	EXPECT_EQ(1, STAT("--pre", "exit 3", "sh", "-c", "echo ran >&2"));
	EXPECT_SAID("--pre failed with status 3");
	EXPECT_UNSAID("ran");
}

TEST(perfs_small_options)
{
	EXPECT_EQ(0, STAT("--no-big-num", "--all-user", "-i", "-e", "cycles,cs", "true"));
	EXPECT_SAID(" 17000 ");
	EXPECT_SAID("without new threads and children, user mode only");
	EXPECT_EQ(0, STAT("--no-big-num", "-B", "-e", "cycles", "true"));
	EXPECT_SAID(" 17,000 ");
	EXPECT_EQ(0, STAT("-x,", "-e", "cpu/event=4,name=lookups/", "true"));
	EXPECT_SAID("4000,,lookups,");
	EXPECT_EQ(127, STAT("record", "true"));
	EXPECT_SAID("'stat record' is not supported");
}

TEST(a_kernel_that_cannot_follow_threads_gets_one_option)
{
	model.untraced = true;
	EXPECT_EQ(1, STAT("true"));
	ASSERT_TRUE(has_said("Use -a or -C, or build the kernel with CONFIG_FTRACE "));
	EXPECT_EQ(NULL, strstr(strstr(said, "CONFIG_") + 1, "CONFIG_"));
	EXPECT_EQ(0, STAT("-a", "true"));
}

TEST(all_cpus_means_all)
{
	model.second_offline = true;
	EXPECT_EQ(0, STAT("--strict", "-a", "-e", "cycles", "true"));
	EXPECT_SAID("CPUs 0,1:");
	EXPECT_SAID("17,000");

	model.second_offline = false;
	model.second_has_no_pmu = true;
	EXPECT_EQ(1, STAT("--strict", "-ax,", "-e", "cycles", "true"));
	EXPECT_SAID("partial");
}

TEST(threads_software_events_come_from_the_driver)
{
	EXPECT_EQ(0, STAT("-x,", "--strict", "-e", "cs,migrations,faults", "true"));
	EXPECT_SAID("11,,cs");
	EXPECT_SAID("22,,migrations");
	EXPECT_SAID("33,,faults");
}

TEST(strict_spares_a_default_that_the_kernel_lacks)
{
	EXPECT_EQ(0, STAT("--strict", "-a", "true"));
	EXPECT_SAID("<not supported>");
	EXPECT_EQ(1, STAT("--strict", "-a", "-e", "migrations", "true"));
}

TEST(errata_are_footnotes)
{
	pose_as(A9);
	EXPECT_EQ(0, STAT("--strict", "-e", "instructions", "true"));
	EXPECT_SAID("[1] [2]\n");
	EXPECT_SAID("[2] Cortex-A9 erratum ERR003729");
}

TEST(only_a_possible_zero_is_a_count)
{
	model.silent_code = 0x08;
	EXPECT_EQ(0, STAT("-x,", "-e", "cycles,instructions", "true"));
	EXPECT_SAID("<not counted>,,instructions,0,0.00,,not-counted (the counter stayed at zero");
	EXPECT_EQ(0, STAT("-ax,", "-e", "cycles:u,instructions:u", "true"));
	EXPECT_SAID("<not counted>,,instructions:u");
	/* A CPU may stay in the kernel. */
	EXPECT_EQ(0, STAT("-ax,", "-e", "cycles,instructions:u", "true"));
	EXPECT_SAID("\n0,,instructions:u");

	model.silent_code = 0x03;
	EXPECT_EQ(0, STAT("-x,", "-e", "cycles,r03", "true"));
	EXPECT_SAID("\n0,,r03");
	model.silent_code = 0xee;
	EXPECT_EQ(0, STAT("-x,", "-e", "cycles,ree", "true"));
	EXPECT_SAID("<not supported>,,ree");
}

TEST(a_commands_words_stay_text)
{
	EXPECT_EQ(0, STAT("-e", "cycles", "true", "a\n\033[2J\xff\xc2\x9b caf\xc3\xa9"));
	EXPECT_SAID("'true a\\x0a\\x1b[2J\\xff\\xc2\\x9b caf\xc3\xa9'");
	EXPECT_EQ(127, STAT("no\nsuch"));
	EXPECT_SAID("cannot run 'no\\x0asuch'");
}

TEST(any_bytes_make_valid_json_and_one_field)
{
	unsigned int seed = 1;

	for (int round = 0; round < 20000; round++) {
		char text[6] = "";
		json_t *string, *checked;

		for (size_t i = 0; i < sizeof(text) - 1; i++)
			text[i] = rand_r(&seed) % 255 + 1;
		string = text_json(text);
		ASSERT_NE(NULL, string);
		/* Jansson refuses what is not UTF-8; what it takes must be unchanged. */
		checked = json_string(text);
		ASSERT_TRUE(!checked || json_equal(checked, string));
		ASSERT_EQ(NULL, strpbrk(text_field(text, ";"), ";\n\r\t\033"));
		json_decref(checked);
		json_decref(string);
	}
}

TEST(intervals_and_repeats_take_units)
{
	EXPECT_EQ(0, STAT("-x,", "-I0.3s", "-e", "cycles", "sleep", "0.5"));
	EXPECT_TRUE(atof(said) >= 0.3);
	EXPECT_EQ(0, STAT("-I100ms", "-e", "cycles", "true"));
	EXPECT_EQ(0, STAT("-r0.02k", "-e", "cycles", "true"));
	EXPECT_SAID("(20 runs)");
}

TEST(nonsense_is_refused)
{
	static char * const lines[][3] = {
		{ "-r0", "-a", "'0' is not a number of repeats" },
		{ "-I500us", "-a", "'500us' is not an interval" },
		{ "-I1.000", "-a", "'1.000' is ambiguous" },
		{ "-r1.000", "-a", "'1.000' is ambiguous" },
		{ "-I99999999999999999999", "-a", "from 1 to" },
		{ "-r2", "-I10", "either -r or -I" },
		{ "-x,", "--json", "either -x or --json" },
		{ "--per-thread", "-r1", "needs -p, -t or -a" },
		{ "--per-thread", "-C0", "needs -p, -t or -a" },
		{ "--per-thread", "-aA", "either -A or --per-thread" },
		{ "--interval-count=2", "-a", "needs -I" },
		{ "-D-1", "-a", "'-1' is not a delay" },
		{ "--all-user", "-ecycles:k", "cycles:k cannot be limited both" },
		{ "-a", "-p1", "either CPUs" },
		{ "-C1-0", "-a", "'1-0' is not a list of CPUs" },
		{ "-C0-", "-a", "'0-' is not" },
		{ "-C0x1", "-a", "'0x1' is not" },
		{ "-C0-4000000000", "-a", "is not a list of CPUs" },
		{ "-p0", "-r1", "'0' is not a list of process ids" },
		{ "-t1-2", "-r1", "thread ids" },
		{ "-ecycels", "-a", "did you mean cycles?" },
		{ "--margin", "-a", "needs -x" },
		{ "--append", "-a", "needs -o" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		EXPECT_EQ(EXIT_USAGE, STAT(lines[i][0], lines[i][1], "true"));
		EXPECT_SAID(lines[i][2]);
	}
}

TEST_HARNESS_MAIN
