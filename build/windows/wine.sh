#!/bin/sh
# Runs a Windows program under Wine, in a prefix of the checkout's own.
#   wine.sh PROGRAM [ARG...]
#   wine.sh --test ARG...       go test, for Windows
#   wine.sh --start | --stop    prepare the prefix and keep its server up; end it
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
export WINEPREFIX="${BERTH_WINEPREFIX:-$root/.tools/wine}" WINEDEBUG=-all WINEARCH=win64 LC_ALL=C.UTF-8
# Reading a folder asks the mount manager, which can stall for minutes, and works without it.
export WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe,mountmgr.sys='
umask 077 # Wine derives access lists from file modes

case $1 in
--start)
	mkdir -p "$WINEPREFIX"
	wineserver -p 2>/dev/null || true # fails if it is up already
	# Wine's services keep the output of whoever starts them open.
	wine cmd /c exit >/dev/null 2>&1 </dev/null
	dll=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
	if [ ! -f "$dll" ]; then
		# Go takes its random numbers from a library that Wine 8 lacks.
		x86_64-w64-mingw32-gcc -shared -o "$dll" -x c - -ladvapi32 <<-'C'
			#include <windows.h>
			#include <ntsecapi.h>
			__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) { return RtlGenRandom(data, size); }
		C
		wine winecfg -v win10 >/dev/null 2>&1 </dev/null
		# With this driver, which the next server loads, a window needs no display.
		wine reg add 'HKCU\Software\Wine\Drivers' /v Graphics /d null /f >/dev/null 2>&1 </dev/null
		wineserver -k && wineserver -w
		exec sh "$0" --start
	fi
	# The first window starts the desktop, which would keep a test's output open too. This one lasts until --stop.
	wine notepad >/dev/null 2>&1 </dev/null &
	;;
--test)
	shift
	# Wine 8 lacks the call that os.RemoveAll tries first, so t.TempDir would fail
	# every test. Go has a switch for that, which only its own packages can reach.
	cat >"$WINEPREFIX/testing.go.txt" <<-'GO'
		package testing
		import "internal/syscall/windows"
		func init() { windows.TestDeleteatFallback = true }
	GO
	printf '{"Replace": {"%s": "%s"}}' "$(go env GOROOT)/src/testing/wine_windows.go" "$WINEPREFIX/testing.go.txt" >"$WINEPREFIX/overlay.json"
	export GOOS=windows GOARCH=amd64 CGO_ENABLED=1 CC=x86_64-w64-mingw32-gcc
	# There is no Go inside Wine for the tests to build this with.
	go build -o "$WINEPREFIX/drive_c/berth.exe" berth/backend/cmd/berth
	BERTH_BIN='C:\berth.exe' exec go test -vet=off -overlay "$WINEPREFIX/overlay.json" -exec wine "$@"
	;;
--stop) wineserver -k || true ;;
*) exec wine "$@" ;;
esac
