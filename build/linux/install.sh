#!/bin/sh
# Installs the bin, lib and share folders that lie beside this script.
#   install.sh [--remove] [PREFIX]
# PREFIX is /usr/local for root and ~/.local for others. DESTDIR is honoured.
set -eu

remove=
if [ "${1-}" = --remove ]; then
	remove=yes
	shift
fi
prefix=${1-}
if [ -z "$prefix" ]; then
	if [ "$(id -u)" = 0 ]; then prefix=/usr/local; else prefix=$HOME/.local; fi
fi
case $prefix in
-*) echo "usage: install.sh [--remove] [PREFIX]" >&2 && exit 2 ;;
*[\"\`\$\\%]*) echo "cannot install in $prefix: a desktop entry cannot name a path with \" \` \$ \\ or %" >&2 && exit 2 ;;
\~/*) prefix=$HOME/${prefix#??} ;;
/*) ;;
*) prefix=$PWD/$prefix ;;
esac
prefix=${prefix%/}
to=${DESTDIR-}$prefix
entry=share/applications/berth-desktop.desktop
cd "$(dirname "$0")"
umask 022
files() { find bin share lib -type f 2>/dev/null; } # not every build has a lib

if [ -n "$remove" ]; then
	files | while read -r file; do rm -f "$to/$file"; done
	rmdir "$to/share/doc/berth" "$to/lib/berth" 2>/dev/null || true
	echo "Berth is removed from $prefix. Your settings and data are kept."
	exit
fi

if ! mkdir -p "$to/bin" 2>/dev/null || [ ! -w "$to/bin" ]; then
	echo "cannot write to $to: use sudo, or choose a prefix of your own such as ~/.local" >&2
	exit 1
fi
files | while read -r file; do
	mkdir -p "$to/${file%/*}"
	if [ "$file" = "$entry" ]; then
		# A desktop session's PATH may not have the prefix.
		sed '/^Exec=/d' "$file" && echo "Exec=\"$prefix/bin/berth-desktop\""
	else
		cat "$file"
	fi >"$to/$file.new"
	case $file in bin/*) chmod 755 "$to/$file.new" ;; esac
	# A rename leaves a running keeper its old file, and never shows half a new one.
	mv -f "$to/$file.new" "$to/$file"
done
[ -z "${DESTDIR-}" ] || exit 0

touch "$to/share/icons/hicolor" # has desktops look for new icons
echo "Berth is installed in $prefix."
case :$PATH: in
*:"$prefix/bin":*) ;;
*) echo "To use the berth command outside Berth's own terminals, add $prefix/bin to your PATH." ;;
esac
if ldd "$to/bin/berth-desktop" 2>/dev/null | grep -q 'not found'; then
	echo "The window lacks libraries. \"$prefix/bin/berth\" doctor says which."
fi
