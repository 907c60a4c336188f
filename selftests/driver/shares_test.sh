#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shares_test.sh [SECTION...]: profiles give the shares that the workloads are known to have.

. ./shares_lib.sh

RHYTHMS=$PWD/workloads/rhythms
STAGES='a70|b20|c10'
TASKS='brief|steady'
IRQS_OFF='\[interrupts off\]'
HOOKED=/sys/module/list_hooks/parameters/hooked

# Of record's default rate. On an exact board it is also that many instructions.
PERIOD_NS=250000
# In hundredths of that period: fractions and multiples of it, and some that are neither.
SWEEP='1 4 10 25 50 77 100 101 150 200 314 400 1000'

# scaled INSTRUCTIONS: as many as take the time that those take on an exact board.
scaled()
{
	echo $(($1 * nops_per_us / 1000))
}

# check_stages DESCRIPTION [WHOLE]
check_stages()
{
	check_share "$1: a70" 70 a70 "${2:-$STAGES}"
	check_share "$1: b20" 20 b20 "${2:-$STAGES}"
	check_share "$1: c10" 10 c10 "${2:-$STAGES}"
}

# try_stages DESCRIPTION MODE WORK ROUNDS EXTRA [OPTION...]
try_stages()
{
	title=$1 mode=$2 work=$(scaled "$3") nr_rounds=$4 extra=$5
	shift 5
	profile "$@" "$RHYTHMS" "$mode" "$work" "$nr_rounds" ${extra:+"$extra"}
	check_stages "$title"
	check_weight "$title: their cycles" $((work * nr_rounds)) "$STAGES"
}

# try_tasks DESCRIPTION MODE WORK ROUNDS [OPTION...]
try_tasks()
{
	title=$1 mode=$2 work=$(scaled "$3") nr_rounds=$4
	shift 4
	profile "$@" "$RHYTHMS" "$mode" "$work" "$nr_rounds"
	check_share "$title: they have half" 50 brief "$TASKS"
	check_weight "$title: the cycles of both halves" $((2 * work * nr_rounds)) "$TASKS"
}

test_bursts()
{
	try_stages "20 us in each millisecond" clock 20000 6000 1000000
	try_stages "30 us in each millisecond" clock 30000 6000 1000000
}

test_whole_core()
{
	try_stages "a core with a control loop" clock 200000 1000 1000000 "$CORE"
	check_core_share "a70 has 14 % of the core" 14 70 a70
	check_core_share "b20 has 4 %" 4 20 b20
	check_core_share "c10 has 2 %" 2 10 c10
}

test_in_step()
{
	try_stages "a loop of one period" poll 150000 1000 $PERIOD_NS
}

test_threads()
{
	try_tasks "threads of a fifth of a period" threads 50000 4000
}

test_user_mode()
{
	try_stages "cycles:u between long system calls" syscalls 200000 600 1000000 -e cycles:u
	check_share "a70 has 70 % of all that is left" 70 a70
}

test_jitter()
{
	try_tasks "short threads with -c and --jitter" threads 50000 2000 -c 250000 --jitter
	# A weight that depends on where in its period a sample fell is a small bias, so this is long.
	try_stages "a loop of one period with -c and --jitter" poll 150000 10000 $PERIOD_NS \
		"$CORE" -c $PERIOD_NS --jitter
}

test_rate_limit()
{
	try_stages "bursts past the rate limit" clock 500000 100 1000000 -c 2000 --jitter
	check_range "the limit was met" "$(account throttled)" 1 1000000000

	# Short enough to meet the limit at 300 MHz.
	period=$(either exact 20000 12000)
	# Here the samples differ in weight, so counting them would give the wrong answer.
	# shellcheck disable=SC2016
	profile -c "$period" --jitter sh -c '"$0" threads "$1" 5; "$0" clock "$2" 1000 1e6' \
		"$RHYTHMS" "$(scaled 5000000)" "$(scaled 20000)"
	check_range "two phases meet the limit" "$(account throttled)" 1 1000000000
	check_weight "a busy phase keeps its cycles" "$(scaled 50000000)" "$TASKS"
	check_weight "as does a quiet phase after it" "$(scaled 20000000)" "$STAGES"
	check_stages "the quiet phase"
	check_range "its period has narrowed to what was asked for" \
		"$(tally "$STAGES" | awk '$1 { printf "%d\n", $2 / $1 }')" \
		$((period * 9 / 10)) "$(either exact 25000 $((3 * period)))"
}

# load_helper NAME [PARAMETER=VALUE...]: afresh.
load_helper()
{
	helper=$1
	shift
	[ ! -d "/sys/module/$helper" ] || rmmod "$helper"
	insmod "$MODULES/$helper.ko" "$@" || ktap_exit_fail_msg "cannot load $helper.ko"
}

# has_helpers DESCRIPTION: or else skip that.
has_helpers()
{
	has test-build || { skip "$1" test-build "the modules that it measures come with that"; false; }
}

# profile_sections OFF_NS EVERY_NS ROUNDS [OPTION...]
profile_sections()
{
	run="$1 $2 $3"
	shift 3
	KALLSYMS=/proc/kallsyms profile "$@" sh -c "echo $run >/sys/module/hog_sections/parameters/run"
}

# Without tracepoints, all that can be known of a handler is that interrupts were off.
as_seen()
{
	if has tracepoints; then echo "$1"; else echo "$IRQS_OFF"; fi
}

test_handler()
{
	has_helpers "a timer's handler" || return
	handler=$(as_seen hog_timer_handler)
	load_helper hog_handlers every_ns=1030000 timer_ns=120000

	KALLSYMS=/proc/kallsyms profile "$CORE" -g "$RHYTHMS" loop "$(scaled 137000)" 7000
	check_share "a timer's handler has its share of a busy core" 11.65 "$handler"
	check_stages "the code that it interrupts"
	check_share "a70 is its caller as often as a70 runs" 70 "a70;$handler" "$handler"
	check_share "and so is b20" 20 "b20;$handler" "$handler"

	KALLSYMS=/proc/kallsyms profile "$CORE" sleep 1
	check_core_share "it has its share of an idle core" 11.65 100 "$handler"
	rmmod hog_handlers
}

test_nested_handlers()
{
	has_helpers "an interrupt's handler" || return
	load_helper hog_sections
	load_helper hog_handlers every_ns=1030000 timer_ns=100000 irq_ns=300000

	profile_sections 0 1000000 500 -g
	if has tracepoints; then
		check_share "an interrupt's handler of more than a period" 29.13 hog_irq_handler
		check_share "the timer's handler that it runs within" 9.71 hog_timer_handler
	else
		check_share "two handlers of more than a period" 38.83 "$IRQS_OFF"
	fi
	handlers=$(as_seen 'hog_(irq|timer)_handler')
	check_range "the kernel code that they interrupt is their caller" \
		"$(percent_of "hog_irqs_on;(.*;)?$handlers" "$handlers")" 90 100
	rmmod hog_handlers hog_sections
}

# The sampler's interrupt and timer come with every sample, so a fault here would be a large one.
test_own_handlers()
{
	KALLSYMS=/proc/kallsyms profile -F 10000 "$RHYTHMS" loop "$(scaled 1000000)" 400
	check_range "a program that never enters the kernel keeps its samples" \
		"$(percent_of "$STAGES")" "$(either exact 98 95)" 100
	check_range "the driver's handlers have none" "$(percent_of "mp_[^;]*")" 0 0.1
}

test_irqs_off()
{
	has_helpers "sections with interrupts off" || return
	load_helper hog_sections

	profile_sections 200000 1000000 500
	check_share "sections with interrupts off show under the function that ends them" 20 \
		"hog_irqs_off;$IRQS_OFF"
	check_range "code with interrupts on does not show so" \
		"$(percent_of "hog_irqs_on;$IRQS_OFF" "hog_irqs_on(;$IRQS_OFF)?")" 0 2

	profile_sections 1000000 2500000 200 -g
	check_share "sections of four periods have their whole weight" 40 "hog_irqs_off;$IRQS_OFF"
	rmmod hog_sections
}

# How many addresses in the recording, callers included, are the kernel's or a module's.
kernel_addresses()
{
	lowest=$(grep -w -e _stext -e hog_timer_handler /proc/kallsyms | sort |
		 sed -n '1s/...... .*/000000/p')
	samples ip | awk -v lowest="$lowest" '
		length($1) == length(lowest) && $1 "" >= lowest "" { n++ } END { print n + 0 }'
}

test_unprivileged()
{
	has_helpers "handlers and an ordinary user" || return
	load_helper hog_handlers every_ns=1030000 timer_ns=120000 irq_ns=60000
	record -g "$RHYTHMS" loop "$(scaled 137000)" 200
	check_range "root sees kernel addresses" "$(kernel_addresses)" 1 1000000

	device_mode=$(stat -c %a /dev/minipmu)
	chmod 666 /dev/minipmu
	rm -f "$DATA"*
	RECORD_AS=as_user profile -g "$RHYTHMS" loop "$(scaled 137000)" 1500
	check_equal "an ordinary user sees none" "$(kernel_addresses)" 0
	check_stages "but has the right shares"
	rm -f "$DATA"*
	chmod "$device_mode" /dev/minipmu
	rmmod hog_handlers
}

# Of the lines on standard input. A borrowed interrupt needs irq_handler_entry for counting too.
LIVES='task_newtask|sched_process_exec|sched_process_exit'

handler_hooks()
{
	grep -x -E 'irq_handler_exit|hrtimer_expire_(entry|exit)' | sort | xargs
}

test_hooks()
{
	has tracepoints || { skip "the hooks" tracepoints "they are what is hooked"; return; }
	has_helpers "the hooks" || return
	load_helper list_hooks
	unload_module
	others=$(cat $HOOKED)
	load_module

	idle=$(cat $HOOKED)
	check_equal "an idle driver hooks only forks, execs and exits" \
		"$(echo "$idle" | grep -v -x -F -e "$others" | grep -v -x -E "$LIVES")" ""
	check_equal "counting hooks no handlers" \
		"$(minipmu stat -e cycles cat $HOOKED 2>/dev/null | handler_hooks)" \
		"$(echo "$others" | handler_hooks)"
	check_equal "sampling hooks them" "$(record cat $HOOKED | handler_hooks)" \
		"hrtimer_expire_entry hrtimer_expire_exit irq_handler_exit"
	# shellcheck disable=SC2016
	check_equal "and lets go of them, though counting goes on" "$(minipmu stat -e cycles \
		sh -c 'minipmu record -o "$0" true; cat "$1"' "$DATA" $HOOKED 2>/dev/null | handler_hooks)" \
		"$(echo "$others" | handler_hooks)"
	sleep 2
	check_equal "soon afterwards it is idle again" "$(cat $HOOKED)" "$idle"
	unload_module
	check_equal "and unloading leaves nothing" "$(cat $HOOKED)" "$others"
	load_module
	rmmod list_hooks
}

# sweep FUNCTION: call it with a length in nanoseconds, and how many of those make 500 periods.
sweep()
{
	for hundredths in $SWEEP; do
		"$1" $((PERIOD_NS * hundredths / 100)) $((50000 / hundredths))
	done
}

# The stages have three fifths of each round, and the rest is spent waiting for the clock.
try_loop()
{
	try_stages "a loop of $1 ns" poll $(($1 * 3 / 5)) $(($2 * 5 / 3)) "$1"
}

# Each burst starts at a multiple of the period.
try_burst()
{
	try_stages "bursts of $1 ns" clock "$1" "$2" $((($1 / PERIOD_NS + 2) * PERIOD_NS))
}

# Under the shortest bursts nearly all of the core's samples would go to idling.
try_core_burst()
{
	[ "$1" -lt $((PERIOD_NS / 10)) ] || try_stages "a core with bursts of $1 ns" \
		clock "$1" "$2" $((($1 / PERIOD_NS + 2) * PERIOD_NS)) "$CORE"
}

# Threads are slow to start, and two halves take fewer samples to judge than three stages.
try_lifetime()
{
	try_tasks "threads of $1 ns" threads "$1" $(($2 < 20000 ? $2 / 2 : 10000))
}

test_sweep_loops()
{
	sweep try_loop
}

test_sweep_bursts()
{
	sweep try_burst
	sweep try_core_burst
}

test_sweep_lifetimes()
{
	sweep try_lifetime
	# Enough samples to show one microsecond too many in each thread.
	try_tasks "threads of 2500 ns, closely" threads 2500 20000 -F 8000
	try_tasks "processes of half a period" forks $((PERIOD_NS / 2)) 500
}

require cycles "there is nothing to sample"
require steady "an emulator's host can hold up any sample"

# Everything runs on the first core, and so do the handlers.
taskset -p 1 $$ >/dev/null
if has smp; then CORE=-C0; else CORE=-a; fi
if has exact; then
	nops_per_us=1000 cycles_per_1000=1000
else
	nops_per_us=$(probes/speed nops)
	has own || cycles_per_1000=$(probes/speed cycles)
fi
load_module
run_sections "bursts whole_core in_step threads user_mode jitter rate_limit handler nested_handlers
	      own_handlers irqs_off unprivileged hooks sweep_loops sweep_bursts sweep_lifetimes" "$@"
