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
            - { pkg: github.com/wailsapp, desc: only the files at the root know Wails }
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
        # The host's floors. Of the host's packages, each may import only those that it is allowed.
        floor-0:
          files: ["**/host/{state,caller,environment}/*.go", "!$test"]
          list-mode: lax
          deny: &above
            - { pkg: berth/backend/internal/host/, desc: a floor imports only those below it }
        floor-1-feed:
          files: ["**/host/feed/*.go", "!$test"]
          list-mode: lax
          allow:
            - berth/backend/internal/host/state
            - berth/backend/internal/host/caller
            - berth/backend/internal/host/environment
          deny: *above
        floor-1-settings:
          files: ["**/host/settings/*.go", "!$test"]
          list-mode: lax
          allow:
            - berth/backend/internal/host/state
            - berth/backend/internal/host/caller
            - berth/backend/internal/host/environment
            - berth/backend/internal/host/feed
          deny: *above
        floor-1-journal:
          files: ["**/host/journal/*.go", "!$test"]
          list-mode: lax
          allow:
            - berth/backend/internal/host/state
            - berth/backend/internal/host/caller
            - berth/backend/internal/host/environment
            - berth/backend/internal/host/feed
            - berth/backend/internal/host/settings
          deny: *above
        floor-1-budgets:
          files: ["**/host/budgets/*.go", "!$test"]
          list-mode: lax
          allow:
            - berth/backend/internal/host/state
            - berth/backend/internal/host/caller
            - berth/backend/internal/host/environment
            - berth/backend/internal/host/feed
            - berth/backend/internal/host/settings
            - berth/backend/internal/host/journal
          deny: *above
        floor-2:
          files: ["**/host/{terminals,layout,checkouts,machines}/*.go", "!$test"]
          list-mode: lax
          allow:
            - berth/backend/internal/host/state
            - berth/backend/internal/host/caller
            - berth/backend/internal/host/environment
            - berth/backend/internal/host/feed
            - berth/backend/internal/host/settings
            - berth/backend/internal/host/journal
            - berth/backend/internal/host/budgets
          deny: *above
        floor-3:
          files: ["**/host/{activity,scrollback,projects}/*.go", "!$test"]
          list-mode: lax
          allow:
            - berth/backend/internal/host/state
            - berth/backend/internal/host/caller
            - berth/backend/internal/host/environment
            - berth/backend/internal/host/feed
            - berth/backend/internal/host/settings
            - berth/backend/internal/host/journal
            - berth/backend/internal/host/budgets
            - berth/backend/internal/host/terminals
            - berth/backend/internal/host/layout
            - berth/backend/internal/host/checkouts
          deny: *above
        floor-4:
          files: ["**/host/{approvals,mail,repos,files,history,memory,notifier,checkpoints}/*.go", "!$test"]
          list-mode: lax
          allow:
            - berth/backend/internal/host/state
            - berth/backend/internal/host/caller
            - berth/backend/internal/host/environment
            - berth/backend/internal/host/feed
            - berth/backend/internal/host/settings
            - berth/backend/internal/host/journal
            - berth/backend/internal/host/budgets
            - berth/backend/internal/host/terminals
            - berth/backend/internal/host/layout
            - berth/backend/internal/host/checkouts
            - berth/backend/internal/host/machines
            - berth/backend/internal/host/activity
            - berth/backend/internal/host/scrollback
            - berth/backend/internal/host/projects
          deny: *above
        floor-5:
          files: ["**/host/{review,landing}/*.go", "!$test"]
          list-mode: lax
          deny:
            - { pkg: berth/backend/internal/host/review, desc: a floor imports only those below it }
            - { pkg: berth/backend/internal/host/landing, desc: a floor imports only those below it }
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
