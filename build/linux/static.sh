#!/bin/sh
# Builds the berth that is put on other machines. It needs no library there.
#   static.sh FOLDER
# LDFLAGS goes to the Go linker.
set -eu
to=$1
for target in amd64:x86_64 arm64:aarch64; do
	arch=${target%:*}
	GOOS=linux GOARCH=$arch CGO_ENABLED=1 CC=${target#*:}-linux-gnu-gcc \
		go build -tags osusergo,netgo,sqlite_omit_load_extension -ldflags "${LDFLAGS-} -s -w -linkmode=external -extldflags -static" \
		-o "$to/berth-linux-$arch" ./backend/cmd/berth
done
