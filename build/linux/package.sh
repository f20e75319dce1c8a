#!/bin/sh
# Makes the tarball and, where dpkg is, the .deb, from what stage.sh laid out.
#   package.sh VERSION STAGE OUT
set -eu
version=$1 stage=$2 out=$3
umask 022
name=berth-$version-linux-$(go env GOARCH)
tar -czf "$out/$name.tar.gz" --owner=0 --group=0 --sort=name --transform "s,^\.,$name," -C "$stage" .

if ! command -v dpkg-shlibdeps >/dev/null; then
	echo "No .deb is made: dpkg-shlibdeps is missing." >&2
	exit
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/debian/berth
DESTDIR=$root "$stage/install.sh" /usr
mv "$root/usr/share/zsh/site-functions" "$root/usr/share/zsh/vendor-completions"
mkdir "$root/DEBIAN"
echo 'Source: berth' >"$work/debian/control"
libraries=$(cd "$work" && dpkg-shlibdeps -O "$root"/usr/bin/*)
architecture=$(dpkg --print-architecture)
# To dpkg, ~ sorts before a release (1.0.0-rc1) and + after it (1.0.0-3-gabc1234).
case $version in [0-9]*.*) ;; *) version=0.0.0+$version ;; esac
debian=$(echo "$version" | sed -E 's/^([0-9.]+)-(alpha|beta|rc|dev)/\1~\2/; s/-/+/g')
cat >"$root/DEBIAN/control" <<CONTROL
Package: berth
Version: $debian
Architecture: $architecture
Maintainer: ${MAINTAINER:-The Berth project}
Installed-Size: $(du -sk "$root/usr" | cut -f1)
Depends: ${libraries#shlibs:Depends=}
Recommends: git, xdg-utils
Section: devel
Priority: optional
Description: desktop home for terminals that run coding agents
 Berth keeps many terminals and the agents in them running through crashes
 and upgrades, and shows which agent needs you.
CONTROL
(cd "$root" && find usr -type f -exec md5sum {} +) >"$root/DEBIAN/md5sums"
dpkg-deb --root-owner-group -Zxz -z3 --build "$root" "$out/berth_${debian}_$architecture.deb"
