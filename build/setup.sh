#!/bin/sh
# Installs what a make target lacks, saying so first. It is silent when nothing is missing.
#
#   setup.sh console             a C compiler, git, Go and Node
#   setup.sh build               those, and the libraries of the window
#   setup.sh test                those, and the programs that the tests drive
#   setup.sh bench               those, and Alacritty, which the window is measured against
#   setup.sh linter              golangci-lint
#   setup.sh agents-node DIR     the Node.js that Qwen Code needs, as the folder DIR
#   setup.sh apt CMD:PACKAGE...  each Debian PACKAGE whose CMD is not on the PATH
#
# System packages come through apt; without apt they are only named. A Go or Node that is too old is
# left as it is, and a newer one goes in .tools, which only make has on its PATH.
set -eu
cd "$(dirname "$0")/.."
tools=$PWD/.tools
PATH=$tools/bin:$PATH

GO_NEEDED=$(sed -n 's/^go //p' go.mod)
GO_FETCHED=go1.27.3
GO_THAT_FETCHES=1.21 # the first that knows GOTOOLCHAIN
NODE_FETCHED=v22.20.0
NODE_MIRROR=${NODE_MIRROR:-https://nodejs.org/dist}
LINTER=v2.12.2

say() { echo "setup: $*" >&2; }
die() { say "$@"; exit 1; }
have() { command -v "$1" >/dev/null 2>&1; }
at_least() { [ "$(printf '%s\n' "$1" "$2" | sort -t. -k1,1n -k2,2n -k3,3n | head -n 1)" = "$2" ]; }

missing=
want() {
	for pair; do
		have "${pair%%:*}" || missing="$missing ${pair#*:}"
	done
}

install_missing() {
	[ -n "$missing" ] || return 0
	have apt-get || die "please install these, then run make again (the names are Debian's):$missing"
	as_root=
	if [ "$(id -u)" != 0 ]; then
		have sudo || die "please run this as root, then run make again: apt-get install$missing"
		as_root=sudo
	fi
	case $missing in *openssh-server*)
		say "the tests start their own sshd; /etc/ssh/sshd_not_to_be_run keeps the system from starting one"
		$as_root mkdir -p /etc/ssh
		$as_root touch /etc/ssh/sshd_not_to_be_run
		;;
	esac
	say "installing with ${as_root:+sudo }apt-get:$missing"
	$as_root apt-get -qq update || say "apt-get update failed; trying the lists that are here"
	# shellcheck disable=SC2086 # one word per package
	$as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -y --no-install-recommends \
		-o DPkg::Lock::Timeout=600 install $missing >/dev/null
	missing=
}

# Outside the module, whose go.mod an old Go cannot read.
go_version() { (cd / && GOTOOLCHAIN=local "$1" env GOVERSION 2>/dev/null) | sed 's/^go//; s/[^0-9.].*//'; }
go_is_new() { at_least "$(go_version "$1")" "$2"; }

# Unpacks the newest Go that the distribution or its backports have, and prints its go command.
# The system's sources and packages stay as they are.
unpack_go() (
	have apt-get || die "please install Go $GO_NEEDED or newer: https://go.dev/dl"
	work=$tools/apt
	rm -rf "$work" && mkdir -p "$work/lists/partial" "$work/cache" && cd "$work"
	# shellcheck disable=SC2016 # apt fills these in
	apt-get -o Dir::State::Lists="$work/lists" indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' |
		awk '$2 !~ /[-\/]/ && !seen[$0]++ { print "deb", $1, $2 "-backports main" }' >backports.list
	echo 'Dir::State::Lists "'"$work"'/lists"; Dir::Cache "'"$work"'/cache";' >apt.conf
	for sources in "" "-o Dir::Etc::SourceList=backports.list -o Dir::Etc=$work -o Dir::Etc::TrustedParts=/etc/apt/trusted.gpg.d"; do
		# shellcheck disable=SC2086 # several options
		set -- -c apt.conf $sources
		apt-get "$@" -qq update 2>/dev/null || true
		newest=$(apt-cache "$@" pkgnames golang-1. | sed -n 's/^golang-\(1\.[0-9]*\)-go$/\1/p' | sort -t. -k2,2n | tail -n 1)
		if at_least "$newest" $GO_THAT_FETCHES; then
			apt-get "$@" -qq download "golang-$newest-go" "golang-$newest-src" 2>/dev/null
			for deb in ./*.deb; do dpkg -x "$deb" .; done
			echo "$work/usr/lib/go-$newest/bin/go"
			return
		fi
	done
	die "apt has no Go that is new enough; please install Go $GO_NEEDED or newer: https://go.dev/dl"
)

ensure_go() {
	go_is_new go "$GO_NEEDED" && return
	say "Berth needs Go $GO_NEEDED or newer; fetching $GO_FETCHED for this checkout"
	fetcher=go
	go_is_new go $GO_THAT_FETCHES || fetcher=$(unpack_go)
	root=$(cd / && GOTOOLCHAIN=$GO_FETCHED "$fetcher" env GOROOT)
	mkdir -p "$tools/bin"
	ln -sf "$root/bin/go" "$root/bin/gofmt" "$tools/bin/"
	rm -rf "$tools/apt"
}

# Vite and ESLint need 20.19, 22.13 or 24.
node_fits() {
	case $1 in
	20.*) at_least "$1" 20.19 ;;
	22.*) at_least "$1" 22.13 ;;
	*) at_least "$1" 24 ;;
	esac
}
node_works() { have npm && node_fits "$(node -p process.versions.node 2>/dev/null)"; }

ensure_node() {
	node_works && return
	have apt-get || die "please install Node.js 24, with npm: https://nodejs.org"
	if node_fits "$(LC_ALL=C apt-cache policy nodejs | sed -n 's/ *Candidate: \([0-9.]*\).*/\1/p')"; then
		want node:nodejs npm:npm
		install_missing
		node_works && return
	fi
	say "Berth needs a newer Node.js"
	fetch_node "$tools/node"
	mkdir -p "$tools/bin"
	ln -sf ../node/bin/node ../node/bin/npm ../node/bin/npx "$tools/bin/"
}

# Unpacks Node.js as the folder $1.
fetch_node() (
	want curl:curl
	install_missing
	say "fetching Node.js $NODE_FETCHED from $NODE_MIRROR for this checkout"
	name=node-$NODE_FETCHED-linux-$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/')
	mkdir -p "$1"
	cd "$1"
	for file in "$name.tar.gz" SHASUMS256.txt; do
		curl -fsSLO "$NODE_MIRROR/$NODE_FETCHED/$file" || die "cannot fetch Node.js; please install Node.js 24, with npm"
	done
	grep " $name.tar.gz\$" SHASUMS256.txt | sha256sum -c --quiet
	tar -xzf "$name.tar.gz" --strip-components=1
	rm "$name.tar.gz" SHASUMS256.txt
)

# Qwen Code needs Node.js 22. Only the agents' tests use this one.
ensure_agents_node() {
	dir=$1
	if [ -x "$dir/bin/node" ] || at_least "$(node -p process.versions.node)" 22; then
		return
	elif have micromamba; then
		say "installing Node.js 22 from conda-forge for the agents' tests"
		micromamba create -q -y -p "$dir" --override-channels -c conda-forge nodejs=22 || die "cannot install Node.js 22, which Qwen Code needs"
	else
		fetch_node "$dir"
	fi
}

want_console() {
	want gcc:build-essential git:git
	! have apt-get || [ -e /etc/ssl/certs/ca-certificates.crt ] || missing="$missing ca-certificates"
}

want_window() {
	[ "$(uname -s)" = Linux ] || return 0
	want pkg-config:pkg-config
	pkg-config --exists gtk+-3.0 2>/dev/null || missing="$missing libgtk-3-dev"
	pkg-config --exists webkit2gtk-4.1 2>/dev/null || missing="$missing libwebkit2gtk-4.1-dev"
}

want_tests() {
	[ "$(uname -s)" = Linux ] || return 0
	# The headless shell runs the page's tests in half the time, but not every distribution has it.
	if grep -qsx ID=debian /etc/os-release; then
		want chromium-headless-shell:chromium-headless-shell
	else
		have chromium-browser || want chromium:chromium
	fi
	want Xvfb:xvfb xdotool:xdotool openbox:openbox dbus-daemon:dbus tmux:tmux vim:vim less:less ps:procps zsh:zsh fish:fish xclip:xclip weston:weston
	want gh:gh git-lfs:git-lfs git-crypt:git-crypt ssh:openssh-client /usr/sbin/sshd:openssh-server
}

what=${1:-}
case $what in
console | build | test | bench)
	want_console
	[ "$what" = console ] || want_window
	case $what in test | bench) want_tests ;; esac
	[ "$what $(uname -s)" != "bench Linux" ] || want alacritty:alacritty
	install_missing
	ensure_go
	ensure_node
	;;
linter)
	golangci-lint version --short 2>/dev/null | grep -qx "v\{0,1\}${LINTER#v}" && exit
	say "building golangci-lint $LINTER for this checkout"
	GOBIN=$tools/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$LINTER
	;;
agents-node) ensure_agents_node "$2" ;;
apt)
	shift
	want "$@"
	install_missing
	;;
*) die "usage: setup.sh console | build | test | bench | linter | agents-node DIR | apt CMD:PACKAGE..." ;;
esac
