#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Can the tests fail? Break the driver in a scratch copy, one way at a time, and see each caught.

. ../lib.sh

copy=$TMP/copy files=$TMP/files
mutants=() catchers=()

build()
{
	# shellcheck disable=SC2016
	bash -c '. "$0/selftests/qemu/parts.sh"; make_module 6.1 arm build' "$copy" >"$TMP/log" 2>&1
}

# mutate NAME OLD NEW TEST CASE: with the driver's only OLD made NEW, that case must fail.
mutate()
{
	local name=$1 old=$2 new=$3 test=$4 case=$5 file text

	if [ "$(cat "$copy"/driver/* | grep -c -F -e "$old")" != 1 ]; then
		fail "$name" "this no longer applies: the driver must have exactly one '$old'"
		return
	fi
	file=$(grep -l -F -e "$old" "$copy"/driver/*)
	text=$(<"$file")
	printf '%s\n' "${text/"$old"/"$new"}" >"$file"
	if build; then
		install -D "$copy/build/minipmu.ko" "$files/$name/minipmu.ko"
		echo "MODULES=/files/$name ./run.sh '$test -r $case' >/out/$name" >>"$TMP/script"
		mutants+=("$name") catchers+=("$case")
	else
		fail "$name" "this no longer builds: $(<"$TMP/log")"
	fi
	printf '%s\n' "$text" >"$file"
}

mkdir "$copy"
cp -r "$TOP"/{Kbuild,Makefile,dkms.conf,driver,include,packaging,selftests,tools} "$copy"
echo "cd /selftests" >"$TMP/script"

mutate widening 'counter->total += value - counter->last;' \
	'counter->total = (u32)counter->total + value - counter->last;' \
	wrap_test wrap.unread.twice
mutate lost-samples 'accounts->lost++;' ';' \
	sample_test global.a_full_ring_keeps_the_old_and_counts_the_new
mutate full-ring '> ring->size - padding - bytes' '> 2 * ring->size' \
	sample_test global.a_full_ring_keeps_the_old_and_counts_the_new
mutate cpus 'MINIPMU_SCOPE_CPUS && !caller->privileged' 'MINIPMU_SCOPE_CPUS && false' \
	permission_test access.a_user_has_no_cpus_strangers_or_kernel_addresses
mutate strangers 'same_thread_group(rcu_dereference(task->real_parent), current)' true \
	permission_test access.a_user_follows_own_threads_and_children_only
mutate kernel-addresses 'shows_kernel = !(sampling->flags & MINIPMU_SAMPLING_USER_IP)' 'shows_kernel = true' \
	permission_test access.only_privilege_sees_kernel_addresses
mutate setuid 'within ? MP_VERDICT_ALLOWED : MP_VERDICT_BARRED' MP_VERDICT_ALLOWED \
	permission_test access.following_stops_at_an_exec_that_gains_rights

# The plan runs the same cases on this board with the real driver, where they must pass.
echo true >>"$TMP/script"
check "the mutants run" env BOARD=a15 TIMEOUT=1800 FILES="$files" SCRIPT="$TMP/script" ../qemu/boot
for i in "${!mutants[@]}"; do
	check_match "${mutants[i]} is caught" "$(<"$OUT/${mutants[i]}")" "^  not ok 1 ${catchers[i]}"
done
finish
