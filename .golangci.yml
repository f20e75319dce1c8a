version: "2"

run:
  build-tags: [desktop, production, webkit2_41]

linters:
  default: none
  enable: [depguard, errcheck, govet, ineffassign, revive, staticcheck, unused]
  settings:
    errcheck:
      # Nobody is left to tell when printing fails.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    # The import rules of docs/architecture.md that Go's "internal" cannot express.
    depguard:
      rules:
        sql:
          files: ["!**/backend/internal/store/**", "!$test"]
          deny:
            - { pkg: database/sql, desc: all SQL is in store }
            - { pkg: github.com/mattn/go-sqlite3, desc: all SQL is in store }
        wails:
          files: ["**/backend/**", "**/frontend/**"]
          deny:
            - { pkg: github.com/wailsapp, desc: only main.go and app.go know Wails }
        term:
          files: ["**/backend/internal/term/**"]
          deny:
            - { pkg: berth/backend/internal/store, desc: store meets term only in host }
        keeper:
          files: ["**/backend/internal/keeper/**"]
          deny:
            - { pkg: berth/backend/internal/screen, desc: the keeper parses no output }
            - { pkg: berth/backend/internal/store, desc: the keeper opens no database }
        window:
          files: ["**/backend/window/*.go", "**/backend/client/*.go", "!$test"]
          deny:
            - { pkg: berth/backend/internal/store, desc: a client reaches the host only through its API }
            - { pkg: berth/backend/internal/host, desc: a client reaches the host only through its API }
            - { pkg: berth/backend/internal/term, desc: a client reaches the host only through its API }
        pure:
          files: ["**/backend/internal/budget/*.go", "**/backend/internal/screen/*.go", "!$test"]
          deny:
            - { pkg: os, desc: budget and screen do no I/O }
            - { pkg: net$, desc: budget and screen do no I/O }
            - { pkg: net/http, desc: budget and screen do no I/O }
            - { pkg: berth/backend/internal/clock, desc: budget and screen are told the time }
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
