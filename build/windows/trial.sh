#!/bin/sh
# Under Wine: installs Berth, runs a program in it, upgrades while the keeper
# runs, kills the host, and uninstalls.
#   trial.sh SETUP.EXE VERSION        after wine.sh --start
set -eu
setup=$1 version=$2
run() { sh "$(dirname "$0")/wine.sh" "$@" </dev/null; }
die() { echo "trial: FAILED: $*" >&2 && exit 1; }
await() {
	what=$1 deadline=$(($(date +%s) + 120))
	shift
	until "$@"; do
		[ "$(date +%s)" -lt $deadline ] || die "timed out until $what"
		sleep 0.5
	done
}

folder='C:\berth-trial\Berth app'
scratch=$(run winepath -u 'C:\berth-trial')
rm -rf "$scratch"
mkdir "$scratch"
trap 'berth host stop >/dev/null 2>&1 || true; rm -rf "$scratch"' EXIT
export BERTH_HOME='C:\berth-trial\home'
berth() { run "$folder\\berth.exe" "$@"; }
field() { name=$1 && shift && berth "$@" --json | sed -n "s/^  \"$name\": \"\{0,1\}\([^\",]*\).*/\1/p"; }
user_path() { run reg query 'HKCU\Environment' /v Path | tr -d '\r' | sed -n 's/.*REG_EXPAND_SZ *//p'; }
# /D takes the rest of the line, unquoted.
install() { run "$setup" /S '/D=C:\berth-trial\Berth' app; }

# Longer than an NSIS string, and with a variable that must stay one.
before=$(seq -f 'C:\tools\%g' 300 | tr '\n' ';')'%USERPROFILE%\bin'
run reg add 'HKCU\Environment' /v Path /t REG_EXPAND_SZ /d "$before" /f >/dev/null
install
[ "$(user_path)" = "$before;$folder" ] || die "PATH is wrong after installing"
berth --version | grep -qF "$version" || die "the version is not stamped in"

# Wine's ping only sleeps, and its cmd.exe does not stay in a pseudo console.
berth new --name sleeper --cwd 'C:\berth-trial' -- ping -n 3600 127.0.0.1 >/dev/null
program=$(field pid show sleeper) keeper=$(field keeper_pid host status) host=$(field pid host status)
[ $((program * keeper)) -gt 0 ] || die "nothing runs"
replaced() { now=$(field pid host status) && [ "${now:-0}" -gt 0 ] && [ "$now" != "$host" ]; }
check() {
	await "there is a new host after $1" replaced
	host=$now
	[ "$(field status show sleeper) $(field pid show sleeper) $(field keeper_pid host status)" = "running $program $keeper" ] ||
		die "the program did not outlive $1"
}

install
[ "$(user_path)" = "$before;$folder" ] || die "PATH is wrong after upgrading"
berth host restart >/dev/null
check "an upgrade"
run taskkill /f /pid "$host" >/dev/null
check "a killed host"

berth remount sleeper --generation "$(field generation show sleeper)" >/dev/null || die "a first remount was refused"
if berth remount sleeper --generation "$(field generation show sleeper)" >/dev/null 2>&1; then die "a second remount was admitted"; fi
berth diagnostics export -o 'C:\berth-trial\bundle.zip' >/dev/null
berth diagnostics show 'C:\berth-trial\bundle.zip' | grep -q '2 remounts' || die "the bundle misses the remounts"

run "$folder\\uninstall.exe" /S
restored() { [ "$(user_path)" = "$before" ]; }
await "PATH is as it was" restored
[ ! -e "$scratch/Berth app/berth.exe" ] || die "berth.exe is left"
[ -e "$scratch/home/berth.db" ] || die "uninstalling took the user's data"
echo "trial: passed (install, upgrade, host crash, budget, bundle, uninstall)"
