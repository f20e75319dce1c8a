#!/bin/sh
# Lays out what every Linux installation holds, with install.sh beside it.
#   stage.sh BINARIES NOTICES FOLDER
set -eu
binaries=$1 notices=$2 to=$3
umask 022
rm -rf "$to"
install -D -t "$to" build/linux/install.sh
install -D -s -t "$to/bin" "$binaries/berth" "$binaries/berth-desktop"
install -D -m 644 -t "$to/share/applications" build/linux/berth-desktop.desktop
install -D -m 644 build/appicon.svg "$to/share/icons/hicolor/scalable/apps/berth-desktop.svg"
install -D -m 644 build/appicon.png "$to/share/icons/hicolor/512x512/apps/berth-desktop.png"
install -D -m 644 -t "$to/share/doc/berth" "$notices"
[ ! -d "$binaries/static" ] || install -D -m 644 -t "$to/lib/berth" "$binaries"/static/berth-linux-*
for completion in bash:bash-completion/completions/berth zsh:zsh/site-functions/_berth fish:fish/vendor_completions.d/berth.fish; do
	file=$to/share/${completion#*:}
	mkdir -p "${file%/*}"
	"$to/bin/berth" completion "${completion%%:*}" >"$file"
done
