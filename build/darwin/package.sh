#!/bin/sh
# Builds a universal Berth.app and puts it in a dmg. It runs on macOS only.
#   package.sh VERSION NOTICES OUT
# LDFLAGS goes to the Go linker. MACOS_IDENTITY names a signing identity in the
# keychain; without one the signature is ad hoc. With APPLE_ID, APPLE_TEAM_ID
# and APPLE_APP_PASSWORD as well, the dmg is notarized.
set -eu
version=$1 notices=$2 out=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
app=$work/image/Berth.app
mkdir -p "$app/Contents/MacOS" "$app/Contents/Resources" "$work/icon.iconset"

cp build/darwin/Info.plist "$app/Contents"
numbers=$(echo "$version" | grep -oE '^[0-9]+\.[0-9]+\.[0-9]+' || echo 0.0.0)
plutil -replace CFBundleShortVersionString -string "$numbers" "$app/Contents/Info.plist"
plutil -replace CFBundleVersion -string "$numbers" "$app/Contents/Info.plist"

oldest=-mmacosx-version-min=$(plutil -extract LSMinimumSystemVersion raw -o - build/darwin/Info.plist)
export CGO_ENABLED=1 CGO_CFLAGS="-O2 $oldest"
# `wails build` adds this framework; a plain `go build` must be told.
export CGO_LDFLAGS="$oldest -framework UniformTypeIdentifiers"
for arch in amd64 arm64; do
	GOARCH=$arch go build -ldflags "${LDFLAGS-} -s -w" -o "$work/$arch/berth" ./backend/cmd/berth
	GOARCH=$arch go build -ldflags "${LDFLAGS-} -s -w" -tags desktop,production -o "$work/$arch/berth-desktop" .
done
for binary in berth berth-desktop; do
	lipo -create -output "$app/Contents/MacOS/$binary" "$work/amd64/$binary" "$work/arm64/$binary"
done

for size in 16 32 128 256 512; do
	sips -z $size $size build/appicon.png --out "$work/icon.iconset/icon_${size}x$size.png" >/dev/null
	sips -z $((size * 2)) $((size * 2)) build/appicon.png --out "$work/icon.iconset/icon_${size}x$size@2x.png" >/dev/null
done
iconutil -c icns -o "$app/Contents/Resources/iconfile.icns" "$work/icon.iconset"
cp "$notices" "$app/Contents/Resources"
[ ! -d build/bin/static ] || cp build/bin/static/berth-linux-* "$app/Contents/Resources"

# Nested code is signed before the bundle that seals it.
identity=${MACOS_IDENTITY:--}
for code in "$app/Contents/MacOS/berth" "$app"; do
	codesign --force --sign "$identity" --options runtime ${MACOS_IDENTITY:+--timestamp} --entitlements build/darwin/entitlements.plist "$code"
done
codesign --verify --deep --strict "$app"

dmg=$out/berth-$version-macos-universal.dmg
ln -s /Applications "$work/image/Applications"
hdiutil create -ov -volname Berth -fs HFS+ -format UDZO -srcfolder "$work/image" "$dmg"
[ -n "${MACOS_IDENTITY-}" ] || exit 0
codesign --sign "$identity" --timestamp "$dmg"
[ -n "${APPLE_ID-}" ] || exit 0
xcrun notarytool submit "$dmg" --wait --apple-id "$APPLE_ID" --team-id "$APPLE_TEAM_ID" --password "$APPLE_APP_PASSWORD"
xcrun stapler staple "$dmg"
