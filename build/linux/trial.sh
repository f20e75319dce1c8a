#!/bin/sh
# Installs Berth in a bare Debian root and uses it as an ordinary user would:
# starts it from its desktop entry, types a command, has systemd stop the
# launcher's scope, and finds the shell still there. It needs root.
#   trial.sh deb FILE    installs the package
#   trial.sh source      clones this repository's HEAD, runs make install, deletes the clone
#   trial.sh checkout    instead, only runs make run and make test in such a clone
# A screenshot is left in .tools/trial. Go, Node and Go's caches are lent to the source
# trial, unless LEND=no. A checkout has to fetch everything, Node from NODE_MIRROR if that is set.
set -eu
cd "$(dirname "$0")/../.."
kind=${1:?usage: trial.sh deb FILE | source | checkout}
work=$PWD/.tools/trial
root=$work/$kind

say() { echo "trial: $*"; }
die() { say "FAILED: $*" >&2 && exit 1; }

if [ $$ != 1 ]; then
	[ "$(id -u)" = 0 ] || die "it needs root, for chroot"
	mkdir -p "$work"
	if [ ! -d "$work/base" ]; then
		debootstrap --variant=minbase "$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" "$work/base.new" >/dev/null
		mv "$work/base.new" "$work/base"
	fi
	rm -rf --one-file-system "$root"
	cp -a "$work/base" "$root"
	# Every process and mount of the trial ends with its namespaces.
	group=$(findmnt -n -f -t cgroup2 -o TARGET)$(sed -n 's/^0:://p' /proc/self/cgroup)/berth-trial-$$
	trap 'find "$group" -depth -type d -delete; rm -rf --one-file-system "$root"' EXIT
	mkdir "$group"
	sh -c 'echo $$ >"$0/cgroup.procs" && exec unshare --mount --pid --cgroup --fork --kill-child --mount-proc "$@"' "$group" sh "$0" "$@"
	exit
fi

as_root() { chroot "$root" env -i PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive "$@"; }
install_packages() { as_root apt-get -qq -y --no-install-recommends install "$@" >"$work/apt.log" 2>&1 || die "$(tail "$work/apt.log")"; }
as_user() {
	chroot --userspec=1000:1000 "$root" env -i -C /home/user HOME=/home/user USER=user SHELL=/bin/bash LANG=C.UTF-8 \
		PATH=/usr/local/bin:/usr/bin XDG_RUNTIME_DIR=/run/user/1000 SYSTEMD_IGNORE_CHROOT=1 "$@"
}
await() {
	what=$1 deadline=$(($(date +%s) + 300))
	shift
	until "$@" >/dev/null 2>&1; do
		[ "$(date +%s)" -lt $deadline ] || die "timed out until $what"
		sleep 0.5
	done
}

mount -t proc proc "$root/proc"
mount -t devpts -o newinstance,ptmxmode=666 devpts "$root/dev/pts"
mount --bind "$root/dev/pts/ptmx" "$root/dev/ptmx"
mount -t tmpfs shm "$root/dev/shm"
cp /etc/hosts /etc/resolv.conf "$root/etc"
printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$root/usr/sbin/policy-rc.d" # packages start no services
echo force-unsafe-io >"$root/etc/dpkg/dpkg.cfg.d/trial"
as_root useradd --create-home --uid 1000 --shell /bin/bash user
as_root apt-get -qq update

install_deb() {
	cp "$1" "$root/tmp/berth.deb"
	install_packages /tmp/berth.deb
	prefix=/usr
}

lend_tools() {
	cp "$(command -v node)" "$root/usr/local/bin"
	cp -r "$(dirname "$(realpath "$(command -v npm)")")/.." "$root/usr/local/lib/npm"
	ln -s ../lib/npm/bin/npm-cli.js "$root/usr/local/bin/npm"
	# The build cache is valid only with these at the same paths.
	chmod 755 "$root/root"
	for dir in "$(go env GOROOT)" "$(go env GOMODCACHE)"; do
		mkdir -p "$root$dir"
		mount --bind -o ro "$dir" "$root$dir"
	done
	ln -s "$(go env GOROOT)/bin/go" "$root/usr/local/bin"
	cp -al "$(go env GOCACHE)" "$root/var/cache/go" 2>/dev/null || mkdir -p "$root/var/cache/go"
	rm -f "$root/var/cache/go/trim.txt"
	find "$root/var/cache/go" -type d -exec chown 1000 {} +
	lent="GOCACHE=/var/cache/go GOMODCACHE=$(go env GOMODCACHE)"
}

clone() {
	install_packages git make sudo ca-certificates
	echo 'user ALL=(ALL) NOPASSWD: ALL' >"$root/etc/sudoers.d/user"
	cp /etc/ssl/certs/ca-certificates.crt "$root/etc/trusted.crt"
	git clone -q --bare --no-local . "$root/srv/berth.git"
	chown -R 1000 "$root/srv/berth.git"
	as_user git clone -q file:///srv/berth.git
}

lent=
make_there() {
	# shellcheck disable=SC2086 # several variables
	as_user $lent NODE_MIRROR="${NODE_MIRROR-}" SSL_CERT_FILE=/etc/trusted.crt NODE_EXTRA_CA_CERTS=/etc/trusted.crt make -C berth "$@"
}

try_checkout() {
	clone
	make_there run >"$work/run.log" 2>&1 &
	until grep -q 'Press Ctrl+C' "$work/run.log"; do
		kill -0 $! || die "make run ended: $(tail "$work/run.log")"
		sleep 2
	done
	url=$(sed -n 's,^ *\(http://[^#]*\)#.*,\1,p' "$work/run.log")
	curl -fsS "$url" | grep -q '<title>Berth' || die "make run serves no page at $url"
	say "make run serves the page"
	make_there test || die "make test failed"
}

install_source() {
	clone
	[ "${LEND-}" = no ] || lend_tools
	make_there install
	rm -rf "$root/home/user/berth" "$root/srv/berth.git"
	prefix=/home/user/.local
}

say "installing ($kind)"
case $kind in
deb) install_deb "$2" ;;
source) install_source ;;
checkout)
	try_checkout
	say "passed ($kind)"
	exit
	;;
*) die "usage: trial.sh deb FILE | source | checkout" ;;
esac
berth() { as_user "$prefix/bin/berth" "$@"; }
if as_root ldd "$prefix/bin/berth-desktop" | grep 'not found'; then die "the window lacks libraries"; fi

say "starting a desktop session"
install_packages libgtk-3-bin systemd dbus-user-session
as_root systemd-machine-id-setup 2>/dev/null
mkdir -p "$root/sys/fs/cgroup" "$root/run/systemd/system"
install -d -o 1000 -m 700 "$root/run/user/1000"
mount -t cgroup2 none "$root/sys/fs/cgroup"
manager=$root/sys/fs/cgroup/user.slice/user-1000.slice/user@1000.service
mkdir -p "$manager/init.scope"
chown -R 1000 "$manager"
(echo 0 >"$manager/init.scope/cgroup.procs" && as_user /lib/systemd/systemd --user) &
await "systemd is up" as_user systemctl --user start dbus.socket
Xvfb -displayfd 3 -screen 0 1280x800x24 -ac -nolisten tcp 3>"$root/tmp/display" 2>/dev/null &
await "the display is up" test -s "$root/tmp/display"
DISPLAY=:$(cat "$root/tmp/display")
export DISPLAY
openbox >/dev/null 2>&1 &

say "launching from the desktop entry"
as_user systemd-run --user --quiet --unit=launcher --property=ExitType=cgroup --setenv=DISPLAY="$DISPLAY" gtk-launch berth-desktop
await "the window is shown" xdotool search --onlyvisible --class berth-desktop
has_terminal() {
	terminal=$(berth ls --json | sed -n 's/^ *"id": "\(.*\)",$/\1/p' | head -n 1)
	[ -n "$terminal" ] || { xdotool key ctrl+shift+t && sleep 2 && false; }
}
await "the keyboard opens a terminal" has_terminal
# shellcheck disable=SC2016 # for the terminal's shell
answers() { xdotool key ctrl+u type 'export MARK=$((6*7)); echo "answer-$MARK from $(command -v berth)"' && xdotool key Return &&
	berth wait "$terminal" --text "answer-42 from /" --timeout 5s; }
await "a typed command is answered" answers
import -window root "$work/$kind.png"
berth doctor || die "doctor found a fault"

say "stopping the launcher's unit"
as_user systemctl --user stop launcher
if xdotool search --onlyvisible --class berth-desktop; then die "the window outlived its unit"; fi
# shellcheck disable=SC2016
berth send "$terminal" --enter 'echo "still-$MARK"'
berth wait "$terminal" --text still-42 --timeout 60s || die "the shell did not outlive the launcher"
berth host stop
say "passed ($kind)"
