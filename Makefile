# Every target first installs what it lacks (build/setup.sh). `make help` lists them.
SHELL := /bin/bash
# What `make run` starts lives on, and hands its environment to every terminal.
AS_USER := env -u MAKEFLAGS -u MAKELEVEL -u MFLAGS -u MAKEOVERRIDES -u MAKE_TERMOUT -u MAKE_TERMERR \
	PATH="$${PATH\#*:}"
export PATH := $(CURDIR)/.tools/bin:$(PATH)

VERSION ?= $(or $(patsubst v%,%,$(shell git describe --tags --always --dirty 2>/dev/null)),dev)
LDFLAGS := -X berth/backend/api.Version=$(VERSION)
TAGS    := desktop,production,webkit2_41
BIN     := build/bin
SETUP   := sh build/setup.sh
NPM     := npm --prefix frontend
MODULES := frontend/node_modules/.package-lock.json
PAGE    := frontend/dist/index.html

ifeq ($(OS),Windows_NT)
EXE := .exe
WINDOW_LDFLAGS := -H windowsgui
HAS_DISPLAY := yes
else ifeq ($(shell uname -s),Darwin)
# The toolkit uses this framework without linking it.
WINDOW_LDFLAGS := -extldflags "-framework UniformTypeIdentifiers"
HAS_DISPLAY := yes
else
HAS_DISPLAY := $(DISPLAY)$(WAYLAND_DISPLAY)
endif

.DEFAULT_GOAL := build
.PHONY: help run build console page test test-go test-page lint bench soak clean
.PHONY: setup-console setup-build setup-test setup-bench

help:
	@grep -hE '^[a-z-]+:.*## ' $(MAKEFILE_LIST) | sed -E 's/:.*## /\t/' | expand -t 18

run: $(if $(HAS_DISPLAY),build,console) ## Build Berth and open it
ifneq ($(HAS_DISPLAY),)
	@$(AS_USER) $(BIN)/berth-desktop$(EXE)
else
	@echo "There is no display, so Berth serves its page to a browser instead. Open:"
	@$(AS_USER) sh build/serve.sh $(BIN)/berth
endif

build: setup-build console ## Build berth and berth-desktop into build/bin
	go build -tags $(TAGS) -ldflags '$(LDFLAGS) $(WINDOW_LDFLAGS)' -o $(BIN)/berth-desktop$(EXE) .

console: page
	go build -ldflags '$(LDFLAGS)' -o $(BIN)/berth$(EXE) ./backend/cmd/berth

page: $(PAGE)

# Folders are listed too, so that deleting a file rebuilds the page.
$(PAGE): $(MODULES) $(wildcard frontend/*.html frontend/*.ts frontend/*.json) $(shell find frontend/src frontend/public)
	$(NPM) run build

$(MODULES): frontend/package.json frontend/package-lock.json | setup-console
	$(NPM) ci --no-audit --no-fund

test: test-go test-page ## Run every test: Go, the real window, the page, and the page in Chromium

# The screen model and the report have no goroutines to race, and the detector slows their tests tenfold.
# Most packages' tests wait for real programs, so more of them run at once than there may be cores.
# The window's go first, as they would otherwise end long after the rest.
test-go: setup-test build ## Run the Go tests, with the race detector
	go test ./backend/internal/screen ./backend/internal/report
	go test -race -p 4 -timeout 30m ./backend/window $$(go list ./... | grep -vE '/internal/(screen|report)$$')

test-page: setup-test console ## Run the page's unit tests and browser tests
	$(NPM) test
	BERTH_BIN='$(CURDIR)/$(BIN)/berth$(EXE)' $(NPM) run e2e

lint: setup-build $(MODULES) ## Run golangci-lint, tsc, ESLint and Prettier
	@$(SETUP) linter
	golangci-lint run
	$(NPM) run typecheck
	$(NPM) run lint

bench: setup-bench build ## Measure the backend against tmux and a bare PTY, then the window against Alacritty
	go run ./backend/bench
ifeq ($(shell uname -s),Linux)
	go run ./backend/bench/window
endif

soak: setup-console ## Run 2,000 cases of the fault matrix, and churn terminals and remounts
	BERTH_SOAK=1 go test -timeout 2h -v -p 1 -run 'Soak|EachFaultAtEachMoment' ./backend/e2e/...

clean: ## Remove what was built
	rm -rf $(BIN) dist frontend/wailsjs frontend/dist/*

setup-console setup-build setup-test setup-bench:
	@$(SETUP) $(@:setup-%=%)

# Set-ups share one package manager.
.NOTPARALLEL:

-include build/*.mk
