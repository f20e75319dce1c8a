#!/bin/sh
# Cross-builds both binaries with mingw-w64, and makes the zip and the installer.
#   package.sh VERSION NOTICES OUT
# LDFLAGS goes to the Go linker. With WINDOWS_CERTIFICATE (a .pfx file) and
# WINDOWS_CERTIFICATE_PASSWORD, the binaries and the installer are signed.
set -eu
version=$1 notices=$2 out=$(realpath "$3")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
files=$work/Berth
mkdir "$files"

sign() {
	[ -n "${WINDOWS_CERTIFICATE-}" ] || return 0
	printf %s "${WINDOWS_CERTIFICATE_PASSWORD-}" >"$work/password"
	osslsigncode sign -pkcs12 "$WINDOWS_CERTIFICATE" -readpass "$work/password" -h sha256 -n Berth \
		${WINDOWS_TIMESTAMP_URL:+-ts "$WINDOWS_TIMESTAMP_URL"} -in "$1" -out "$work/signed.exe"
	mv "$work/signed.exe" "$1"
}

numbers=$(echo "$version" | grep -oE '^[0-9]+\.[0-9]+\.[0-9]+' || echo 0.0.0).0
# Wails takes the window's icon from resource 3.
x86_64-w64-mingw32-windres -O coff -o "$work/resources.o" <<RC
3 ICON "build/windows/icon.ico"
1 24 "build/windows/wails.exe.manifest"
1 VERSIONINFO FILEVERSION $(echo "$numbers" | tr . ,) PRODUCTVERSION $(echo "$numbers" | tr . ,) FILETYPE 1 {
  BLOCK "StringFileInfo" { BLOCK "040904b0" {
    VALUE "FileDescription", "Berth"
    VALUE "ProductName", "Berth"
    VALUE "ProductVersion", "$version"
  } }
  BLOCK "VarFileInfo" { VALUE "Translation", 0x409, 1200 }
}
RC

export GOOS=windows GOARCH=amd64 CGO_ENABLED=1 CC=x86_64-w64-mingw32-gcc
link="${LDFLAGS-} -s -w -linkmode=external -extldflags '-static $work/resources.o'"
go build -ldflags "$link" -o "$files/berth.exe" ./backend/cmd/berth
go build -ldflags "$link -H windowsgui" -tags desktop,production -o "$files/berth-desktop.exe" .
sign "$files/berth.exe"
sign "$files/berth-desktop.exe"
cp "$notices" "$files"
[ ! -d build/bin/static ] || cp build/bin/static/berth-linux-* "$files"

rm -f "$out/berth-$version-windows-amd64.zip"
(cd "$work" && zip -qr "$out/berth-$version-windows-amd64.zip" Berth)
makensis -V2 -WX -DVERSION="$version" -DNUMBERS="$numbers" -DFILES="$files" -DOUT="$out/berth-$version-setup.exe" build/windows/installer.nsi
sign "$out/berth-$version-setup.exe"
