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
