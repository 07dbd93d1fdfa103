version: "2"

run:
  timeout: 15m
  build-tags: [javascript, fixture]

formatters:
  enable: [gofmt, goimports]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - forbidigo
    - gocritic
    - misspell
    - modernize
    - nolintlint
    - revive
    - testifylint
    - unconvert
    - unparam
    - usestdlibvars

  exclusions:
    presets: [std-error-handling, common-false-positives]

  settings:
    forbidigo:
      forbid:
        - { pattern: '^mongo\.Connect$', msg: use mongodb.Connect or mongodb.NewClient }

    nolintlint:
      require-explanation: true
      require-specific: true

    testifylint:
      disable:
        - float-compare # Exact floats, as decoded from JSON, are compared on purpose.
        - require-error # A test may go on after a wrong error, to report more.

    # An area imports only the areas below it. docs/architecture.md says what each holds. graph counts as web.
    depguard:
      rules:
        below-dev:
          files: ["!$test", "**/internal/{app,web,ops,integration,abuse,click,link,visitor,auth,platform}/**", "${base-path}/graph/**", "${base-path}/{server,worker}/**"]
          deny: [pkg: hopline/internal/dev]
        below-app:
          files: ["!$test", "**/internal/{web,ops,integration,abuse,click,link,visitor,auth,platform}/**", "${base-path}/graph/**"]
          deny: [pkg: hopline/internal/app]
        below-web:
          files: ["!$test", "**/internal/{ops,integration,abuse,click,link,visitor,auth,platform}/**"]
          deny: [pkg: hopline/internal/web, pkg: hopline/graph]
        below-ops:
          files: ["!$test", "**/internal/{integration,abuse,click,link,visitor,auth,platform}/**"]
          deny: [pkg: hopline/internal/ops]
        below-integration:
          files: ["!$test", "**/internal/{abuse,click,link,visitor,auth,platform}/**"]
          deny: [pkg: hopline/internal/integration]
        below-abuse:
          files: ["!$test", "**/internal/{click,link,visitor,auth,platform}/**"]
          deny: [pkg: hopline/internal/abuse]
        below-click:
          files: ["!$test", "**/internal/{link,visitor,auth,platform}/**"]
          deny: [pkg: hopline/internal/click]
        below-link:
          files: ["!$test", "**/internal/{visitor,auth,platform}/**"]
          deny: [pkg: hopline/internal/link]
        below-visitor:
          files: ["!$test", "**/internal/{auth,platform}/**"]
          deny: [pkg: hopline/internal/visitor]
        below-auth:
          files: ["!$test", "**/internal/platform/**"]
          deny: [pkg: hopline/internal/auth]
