# Packages, installation, and the checks of other systems. See docs/platforms.md.
DIST       := dist
NOTICES    := $(BIN)/THIRD-PARTY-NOTICES.txt
STAGE      := $(BIN)/linux
STATIC     := $(BIN)/static
WINE       := sh build/windows/wine.sh
ACTIONLINT := v1.7.12
MINGW      := x86_64-w64-mingw32-gcc:gcc-mingw-w64-x86-64-win32
SYSTEM     := $(if $(filter Windows_NT,$(OS)),Windows,$(shell uname -s))
# Left out: tsgen's test needs Go inside Wine, and screen has no code that differs by system.
WINE_PACKAGES ?= $(shell GOOS=windows CGO_ENABLED=1 go list ./backend/... | grep -vE '/(tsgen|screen)$$')
# A request takes about 5 ms there, and these make thousands. `WINE_SKIP=` runs them too.
WINE_SKIP ?= TestStormsAdmit|TestAStormOfEight

.PHONY: dist dist-linux dist-windows dist-macos dist-static static checksums notices stage install uninstall
.PHONY: ci-platforms vet-darwin vet-windows lint-actions test-wine test-install

ifeq ($(SYSTEM),Linux)
dist: dist-static dist-linux dist-windows ## Build every package that this system can into dist/, with checksums
	@$(MAKE) --no-print-directory checksums

install: stage ## Install for this user, or in PREFIX
	@$(STAGE)/install.sh '$(PREFIX)'

uninstall: ## Remove what install put there
	@$(STAGE)/install.sh --remove '$(PREFIX)'
else ifeq ($(SYSTEM),Darwin)
dist: dist-macos
	@$(MAKE) --no-print-directory checksums

install uninstall:
	@echo "On macOS, run make dist and drag Berth from the dmg to Applications." >&2; exit 2
else
dist install uninstall:
	@echo "Windows packages are built on Linux, WSL included: run make dist there." >&2; exit 2
endif

notices: page
	@mkdir -p $(BIN)
	go run build/notices.go >$(NOTICES)

static: page ## Build the berth that is put on other machines; each package carries what this has built
	@$(SETUP) apt x86_64-linux-gnu-gcc:crossbuild-essential-amd64 aarch64-linux-gnu-gcc:crossbuild-essential-arm64
	LDFLAGS='$(LDFLAGS)' sh build/linux/static.sh $(STATIC)

dist-static: static notices
	@mkdir -p $(DIST)
	for arch in amd64 arm64; do \
		tar -czf '$(DIST)/berth-$(VERSION)-static-linux-'$$arch.tar.gz --owner=0 --group=0 --transform "s,^berth-linux-.*,berth," \
			-C $(STATIC) berth-linux-$$arch -C .. $(notdir $(NOTICES)) || exit; \
	done

# Once they have been built, they are kept up to date.
stage dist-windows: $(if $(wildcard $(STATIC)),static)

stage: build notices
	sh build/linux/stage.sh $(BIN) $(NOTICES) $(STAGE)

dist-linux: stage
	@mkdir -p $(DIST)
	sh build/linux/package.sh '$(VERSION)' $(STAGE) $(DIST)

dist-windows: notices
	@$(SETUP) apt $(MINGW) makensis:nsis zip:zip $(if $(WINDOWS_CERTIFICATE),osslsigncode:osslsigncode)
	@mkdir -p $(DIST)
	LDFLAGS='$(LDFLAGS)' sh build/windows/package.sh '$(VERSION)' $(NOTICES) $(DIST)

dist-macos: notices
	@mkdir -p $(DIST)
	LDFLAGS='$(LDFLAGS)' sh build/darwin/package.sh '$(VERSION)' $(NOTICES) $(DIST)

checksums:
	cd $(DIST) && $(if $(filter Darwin,$(SYSTEM)),shasum -a 256,sha256sum) berth* | tee SHA256SUMS

ci-platforms: vet-darwin lint-actions test-wine

vet-darwin: setup-console ## Type-check the code and tests for macOS
	GOOS=darwin GOARCH=arm64 CGO_ENABLED=0 go vet ./...

vet-windows: setup-console ## Type-check the code and tests for Windows
	@$(SETUP) apt $(MINGW)
	GOOS=windows GOARCH=amd64 CGO_ENABLED=1 CC=x86_64-w64-mingw32-gcc go vet ./...

lint-actions: setup-console ## Check the GitHub workflow and the shell scripts
	@$(SETUP) apt shellcheck:shellcheck
	@actionlint -version 2>/dev/null | grep -qx '$(ACTIONLINT)' || \
		GOBIN='$(CURDIR)/.tools/bin' go install github.com/rhysd/actionlint/cmd/actionlint@$(ACTIONLINT)
	actionlint .github/workflows/*.yml
	shellcheck .ci/run build/*.sh build/*/*.sh

test-wine: vet-windows dist-windows ## Run the backend's tests, the installer and berth.exe under Wine
	@$(SETUP) apt wine:wine
	$(WINE) --start
	trap '$(WINE) --stop' EXIT; status=0; \
		$(WINE) --test -timeout 10m -skip '$(WINE_SKIP)' $(WINE_PACKAGES) || status=1; \
		sh build/windows/trial.sh '$(DIST)/berth-$(VERSION)-setup.exe' '$(VERSION)' && exit $$status

test-install: dist-linux ## As root: install the .deb, then from source, in bare Debian roots, and use the window
	@$(SETUP) apt debootstrap:debootstrap Xvfb:xvfb xdotool:xdotool openbox:openbox import:imagemagick
	sh build/linux/trial.sh deb "$$(ls -t $(DIST)/*.deb | head -n 1)"
	sh build/linux/trial.sh source
