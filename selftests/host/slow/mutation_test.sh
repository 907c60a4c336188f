#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Can the tests fail? Break the driver in a scratch copy, one way at a time, and see each caught.

. ../lib/lib.sh

copy=$TMP/copy files=$TMP/files
mutants=() catchers=()
stress='MODULE=test STRESS_SECONDS=1 STRESS_THREADS=200 STRESS_RELOADS=1 stress_test'

# build FOLDER [VAR=value...]
build()
{
	# shellcheck disable=SC2016
	bash -c '. "$0/selftests/qemu/parts.sh"; make_module 6.1 arm "$@"' "$copy" "$@" >"$TMP/log" 2>&1
}

# mutate NAME OLD NEW TEST CASE: with the driver's only OLD made NEW, that case must fail.
# For a test in shell, TEST includes the section and CASE matches how a check's description starts.
# A TEST that starts with MODULE=test gets a mutant of the test build.
mutate()
{
	local name=$1 old=$2 new=$3 test=$4 case=$5 file text
	local module=minipmu other=minipmu-test options=() sources=("$copy"/{driver,selftests/faults}/*)

	[[ $test != MODULE=test* ]] || module=minipmu-test other=minipmu options=(MINIPMU_TEST=y)
	[[ $test = *.sh* ]] || test+=" -r $case"
	if [ "$(cat "${sources[@]}" | grep -c -F -e "$old")" != 1 ]; then
		fail "$name" "this no longer applies: the driver must have exactly one '$old'"
		return
	fi
	file=$(grep -l -F -e "$old" "${sources[@]}")
	text=$(<"$file")
	printf '%s\n' "${text/"$old"/"$new"}" >"$file"
	if build "build/$module" "${options[@]}"; then
		install -D "$copy/build/$module/minipmu.ko" "$files/$name/$module.ko"
		echo "ln -s /$other.ko /hog_*.ko /files/$name" >>"$TMP/script"
		echo "MODULES=/files/$name ./run.sh '$test' >/out/$name" >>"$TMP/script"
		mutants+=("$name") catchers+=("$case")
	else
		fail "$name" "this no longer builds: $(<"$TMP/log")"
	fi
	printf '%s\n' "$text" >"$file"
}

mkdir "$copy"
tar -c -C "$TOP" --exclude=./build --exclude='./.*' . | tar -x -C "$copy"
echo "cd /selftests" >"$TMP/script"

mutate widening 'counter->total += value - counter->last;' \
	'counter->total = (u32)counter->total + value - counter->last;' \
	wrap_test wrap.unread.twice
mutate stale-hand-over ' && READ_ONCE(*resting->changes) == resting->seen' '' \
	count_test global.of_two_threads_that_take_turns_one_can_be_singled_out
mutate lost-samples 'sampler->accounts.lost++;' ';' \
	sample_test global.a_full_ring_keeps_the_old_and_counts_the_new
mutate full-ring '> ring->size - padding - bytes' '> 2 * ring->size' \
	sample_test global.a_full_ring_keeps_the_old_and_counts_the_new
mutate short-cut 'sample->user_lr = mp_stack_user_lr(user);' 'sample->user_lr = 0;' \
	sample_test global.later_samples_say_what_the_first_says
mutate stale-news '(u16)(task->min_flt + task->maj_flt) | ' '' \
	news_test global.two_files_take_turns_at_one_address_in_a_child_that_is_gone
mutate cpus 'MINIPMU_SCOPE_CPUS && !caller->privileged' 'MINIPMU_SCOPE_CPUS && false' \
	permission_test access.a_user_has_no_cpus_strangers_or_kernel_addresses
mutate strangers 'same_thread_group(rcu_dereference(task->real_parent), current)' true \
	permission_test access.a_user_follows_own_threads_and_children_only
mutate kernel-addresses 'shows_kernel = !(sampling->flags & MINIPMU_SAMPLING_USER_IP)' 'shows_kernel = true' \
	permission_test access.only_privilege_sees_kernel_addresses
mutate setuid 'within ? MP_VERDICT_ALLOWED : MP_VERDICT_BARRED' MP_VERDICT_ALLOWED \
	permission_test access.following_stops_at_an_exec_that_gains_rights
# Where samples keep to one part of the loop, any one stage may have its share by luck.
any_stage='(a70|b20|c10) has [0-9]+ %'
mutate no-randomness 'mp_pace_random(pace), 32)' '0, 32)' \
	'shares_test.sh whole_core' "$any_stage"
mutate little-randomness 'mul_u64_u32_shr(period, mp_pace_random' \
	'mul_u64_u32_shr(period / 8, mp_pace_random' \
	'shares_test.sh whole_core' "$any_stage"
mutate weight-since-last-sample 'mp_sampler_weigh(sampler, period) : period;' \
	'period : at - (u32)sampler->accounts.delivered_weight;' \
	'shares_test.sh jitter' 'a loop of one period'
mutate weight-of-widened '.weight = mp_sampler_weigh(sampler, span),' \
	'.weight = mp_sampler_weigh(sampler, span) >> sampler->widening,' \
	'shares_test.sh rate_limit' 'a busy phase keeps its cycles'
mutate weight-of-merged 'span += merged * pace->period;' ';' \
	'shares_test.sh irqs_off' 'sections of four periods have their whole weight'
mutate handlers '.handler = sampler->gave_way ? sampler->gave_way_in : wake->handler,' '' \
	'shares_test.sh handler' "a timer's handler has its share of a busy core"
# Only three times in the whole run.
mutate zeroed-counter 'mp_write(pmswinc, core->usable & ~MP_CYCLES);' \
	'{ static int n; if (times == 1 && ++n % 100 == 0 && n <= 300) mp_core_zero_counters(core);
	   mp_write(pmswinc, core->usable & ~MP_CYCLES); }' \
	"$stress" stress.all_at_once

# Last, as it stays: a command that does its work and then exits with 1.
printf '#!/bin/sh\n/tmp/minipmu "$@"\nexit 1\n' | install -D /dev/stdin "$files/failing-tool"
cat >>"$TMP/script" <<-EOT
	cp bin/minipmu /tmp && rm bin/minipmu && cp /files/failing-tool bin/minipmu
	./run.sh '$stress -r stress.all_at_once' >/out/failing-tool
EOT
mutants+=(failing-tool) catchers+=(stress.all_at_once)

# The plan runs the same cases on this board with the real driver, where they must pass.
echo true >>"$TMP/script"
check "the mutants run" env BOARD=a15 TIMEOUT=1800 FILES="$files" SCRIPT="$TMP/script" ../qemu/boot
for i in "${!mutants[@]}"; do
	check_match "${mutants[i]} is caught" "$(<"$OUT/${mutants[i]}")" "^  not ok [0-9]+ ${catchers[i]}"
done
finish
