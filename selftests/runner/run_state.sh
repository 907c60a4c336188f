# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# For run.sh: remember how the board was, and put that back however the tests end.

LOADED=/sys/module/minipmu

build_id()
{
	od -A n -t x1 $LOADED/notes/.note.gnu.build-id 2>/dev/null
}

# A line "FILE VALUE" for each setting that a test changes. A choice reads "a [b] c".
settings()
{
	grep -H -s '' /sys/devices/system/cpu/cpu[0-9]*/online /sys/power/pm_test \
		/proc/sys/kernel/perf_event_paranoid /proc/sys/kernel/perf_user_access \
		/proc/sys/kernel/kptr_restrict /sys/kernel/mm/transparent_hugepage/enabled |
		sed 's/:.*\[\(.*\)\].*/:\1/; s/:/ /'
}

save_state()
{
	saved_settings=$(settings) was_loaded=
	[ -d $LOADED ] || return 0
	was_loaded=y saved_id=$(build_id)
	saved_parameters=$(cd $LOADED/parameters && grep -H -s . -- * | sed 's/:/=/')
	saved_owner=$(stat -c %u:%g /dev/minipmu) saved_mode=$(stat -c %a /dev/minipmu)
}

# end_strays FOLDER: what a test left running has inherited that as its TMPDIR.
end_strays()
{
	# Not with -F, for which busybox stops at the first NUL.
	grep -l -s -a "TMPDIR=$1" /proc/[0-9]*/environ | cut -d / -f 3 | while read -r pid; do
		kill -9 "$pid" 2>/dev/null || continue
		# Its meters hold the module until it has gone.
		for _ in $(seq 50); do [ ! -e "/proc/$pid/exe" ] || sleep 0.1; done
	done
}

restore_settings()
{
	[ "$(settings)" = "$saved_settings" ] || echo "$saved_settings" | while read -r file value; do
		echo "$value" >"$file"
	done
}

# reload COMMAND...: whether that brings back the very build that was loaded.
reload()
{
	[ ! -d $LOADED ] || rmmod minipmu || return
	# shellcheck disable=SC2086
	"$@" $saved_parameters 2>/dev/null && [ "$(build_id)" = "$saved_id" ]
}

restore_module()
{
	for module in "$MODULES"/*.ko; do
		module=$(basename "$module" .ko)
		[ ! -d "/sys/module/$module" ] || rmmod "$module"
	done
	[ -n "$was_loaded" ] || return 0

	if reload modprobe minipmu || reload insmod "$MODULES/minipmu-test.ko" ||
	   reload insmod "$MODULES/minipmu.ko"; then
		chown "$saved_owner" /dev/minipmu && chmod "$saved_mode" /dev/minipmu
	else
		[ ! -d $LOADED ] || rmmod minipmu
		echo "run.sh: the minipmu that was loaded is neither installed nor here: load it again" >&2
	fi
}
