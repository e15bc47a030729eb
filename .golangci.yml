version: "2"
run:
  timeout: 15m
linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocritic
    - gosec
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - thelper
    - unconvert
    - usestdlibvars
  settings:
    depguard:
      rules:
        services:
          files: ["**/services/**", "**/api/**", "**/client/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/ambitworks/ambit/services/authz$, desc: a service is reached over NATS}
            - {pkg: github.com/ambitworks/ambit/services/agentbus$, desc: a service is reached over NATS}
            - {pkg: github.com/ambitworks/ambit/services/browser-grants$, desc: a service is reached over NATS}
            - {pkg: github.com/ambitworks/ambit/services/scopes$, desc: a service is reached over NATS}
            - {pkg: github.com/ambitworks/ambit/services/gateway$, desc: a service is reached over HTTP}
            - {pkg: github.com/ambitworks/ambit/internal/programs, desc: programs stand on the services}
        platform:
          files: ["**/internal/platform/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/ambitworks/ambit/services, desc: the services stand on the platform}
            - {pkg: github.com/ambitworks/ambit/internal/programs, desc: programs stand on the platform}
        client-commands:
          files: ["**/internal/programs/cli/clientcmd/**", "**/internal/programs/cli/command/**", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/ambitworks/ambit/api
            - github.com/ambitworks/ambit/client
            - github.com/ambitworks/ambit/internal/programs/cli/command
            # Only the parts of the platform that need no database, bus or browser.
            - github.com/ambitworks/ambit/internal/platform/app
            - github.com/ambitworks/ambit/internal/platform/auditproof
            - github.com/ambitworks/ambit/internal/platform/document
            - github.com/ambitworks/ambit/internal/platform/route
            - github.com/ambitworks/ambit/internal/platform/secretfile
            - github.com/ambitworks/ambit/internal/platform/transit
            - github.com/ambitworks/ambit/internal/platform/weburl
            - github.com/ambitworks/ambit/internal/platform/wording
            - github.com/go-json-experiment/json
            - github.com/google/uuid
            - github.com/mattn/go-runewidth
            - github.com/spf13/cobra
            - golang.org/x/term
    errcheck:
      # It fails the test itself, and returns the refusal only for a closer look.
      exclude-functions: [github.com/ambitworks/ambit/internal/ambittest.Refused]
    thelper:
      test: {begin: false}
      tb: {begin: false, name: false}
      benchmark: {begin: false}
  exclusions:
    generated: strict
    presets: [std-error-handling]
    rules:
      # Tests run programs, open files and draw seeded numbers of their own choosing.
      - {path: _test\.go$, linters: [gosec]}
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/ambitworks/ambit]
