version: "2"

run:
  timeout: 15m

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
    nolintlint:
      require-explanation: true
      require-specific: true

    testifylint:
      disable:
        - float-compare # Exact floats, as decoded from JSON, are compared on purpose.
        - require-error # A test may go on after a wrong error, to report more.

    # Imports point down this table, and rightwards within a row.
    #
    #   wiring    bench, app, config
    #   edges     graph, rest, redirect, dashboard
    #   features  transfer, bundle, webhook, moderation, analytics, ledger
    #   core      click, lookup, link, domain, account
    #   parts     reputation, routing, destination, shortcode, visitor, qr, outbox
    #   base      local, queue, cache, ratelimit, database, spool, egress, telemetry, access, fault
    #
    # server and worker stand above it. A new package goes into the table, into its tier's
    # two lists, and into the rules of its row.
    depguard:
      rules:
        testenv-is-for-tests:
          files: ["!$test", "!**/internal/{testenv,bench}/**"]
          deny: [{ pkg: hopline/internal/testenv, desc: only tests may import it }]

        # No tier imports one above it.
        below-wiring:
          files:
            - "${base-path}/graph/**"
            - &edges "**/internal/{rest,redirect,dashboard}/**"
            - &features "**/internal/{transfer,bundle,webhook,moderation,analytics,ledger}/**"
            - &core "**/internal/{click,lookup,link,domain,account}/**"
            - &parts "**/internal/{reputation,routing,destination,shortcode,visitor,qr,outbox}/**"
            - &base "**/internal/{testenv,local,queue,cache,ratelimit,database,spool,egress,telemetry,access,fault}/**"
          deny:
            - pkg: hopline/internal/bench
            - pkg: hopline/internal/app
            - pkg: hopline/internal/config
        below-edges:
          files:
            - *features
            - *core
            - *parts
            - *base
          deny:
            - pkg: hopline/graph
            - pkg: hopline/internal/rest
            - pkg: hopline/internal/redirect
            - pkg: hopline/internal/dashboard
        below-features:
          files:
            - *core
            - *parts
            - *base
          deny:
            - pkg: hopline/internal/transfer
            - pkg: hopline/internal/bundle
            - pkg: hopline/internal/webhook
            - pkg: hopline/internal/moderation
            - pkg: hopline/internal/analytics
            - pkg: hopline/internal/ledger
        below-core:
          files:
            - *parts
            - *base
          deny:
            - pkg: hopline/internal/click
            - pkg: hopline/internal/lookup
            - pkg: hopline/internal/link
            - pkg: hopline/internal/domain
            - pkg: hopline/internal/account
        below-parts:
          files:
            - *base
          deny:
            - pkg: hopline/internal/reputation
            - pkg: hopline/internal/routing
            - pkg: hopline/internal/destination
            - pkg: hopline/internal/shortcode
            - pkg: hopline/internal/visitor
            - pkg: hopline/internal/qr
            - pkg: hopline/internal/outbox

        # No package imports one to its left.
        right-of-bench:
          files: ["**/internal/{app,config}/**"]
          deny: [pkg: hopline/internal/bench]
        right-of-app:
          files: ["**/internal/config/**"]
          deny: [pkg: hopline/internal/app]

        right-of-graph:
          files: ["**/internal/{rest,redirect,dashboard}/**"]
          deny: [pkg: hopline/graph]
        right-of-rest:
          files: ["**/internal/{redirect,dashboard}/**"]
          deny: [pkg: hopline/internal/rest]
        right-of-redirect:
          files: ["**/internal/dashboard/**"]
          deny: [pkg: hopline/internal/redirect]

        right-of-transfer:
          files: ["**/internal/{bundle,webhook,moderation,analytics,ledger}/**"]
          deny: [pkg: hopline/internal/transfer]
        right-of-bundle:
          files: ["**/internal/{webhook,moderation,analytics,ledger}/**"]
          deny: [pkg: hopline/internal/bundle]
        right-of-webhook:
          files: ["**/internal/{moderation,analytics,ledger}/**"]
          deny: [pkg: hopline/internal/webhook]
        right-of-moderation:
          files: ["**/internal/{analytics,ledger}/**"]
          deny: [pkg: hopline/internal/moderation]
        right-of-analytics:
          files: ["**/internal/ledger/**"]
          deny: [pkg: hopline/internal/analytics]

        right-of-click:
          files: ["**/internal/{lookup,link,domain,account}/**"]
          deny: [pkg: hopline/internal/click]
        right-of-lookup:
          files: ["**/internal/{link,domain,account}/**"]
          deny: [pkg: hopline/internal/lookup]
        right-of-link:
          files: ["**/internal/{domain,account}/**"]
          deny: [pkg: hopline/internal/link]
        right-of-domain:
          files: ["**/internal/account/**"]
          deny: [pkg: hopline/internal/domain]

        right-of-reputation:
          files: ["**/internal/{routing,destination,shortcode,visitor,qr,outbox}/**"]
          deny: [pkg: hopline/internal/reputation]
        right-of-routing:
          files: ["**/internal/{destination,shortcode,visitor,qr,outbox}/**"]
          deny: [pkg: hopline/internal/routing]
        right-of-destination:
          files: ["**/internal/{shortcode,visitor,qr,outbox}/**"]
          deny: [pkg: hopline/internal/destination]
        right-of-shortcode:
          files: ["**/internal/{visitor,qr,outbox}/**"]
          deny: [pkg: hopline/internal/shortcode]
        right-of-visitor:
          files: ["**/internal/{qr,outbox}/**"]
          deny: [pkg: hopline/internal/visitor]
        right-of-qr:
          files: ["**/internal/outbox/**"]
          deny: [pkg: hopline/internal/qr]

        right-of-local:
          files: ["**/internal/{queue,cache,ratelimit,database,spool,egress,telemetry,access,fault}/**"]
          deny: [pkg: hopline/internal/local]
        right-of-queue:
          files: ["**/internal/{cache,ratelimit,database,spool,egress,telemetry,access,fault}/**"]
          deny: [pkg: hopline/internal/queue]
        right-of-cache:
          files: ["**/internal/{ratelimit,database,spool,egress,telemetry,access,fault}/**"]
          deny: [pkg: hopline/internal/cache]
        right-of-ratelimit:
          files: ["**/internal/{database,spool,egress,telemetry,access,fault}/**"]
          deny: [pkg: hopline/internal/ratelimit]
        right-of-database:
          files: ["**/internal/{spool,egress,telemetry,access,fault}/**"]
          deny: [pkg: hopline/internal/database]
        right-of-spool:
          files: ["**/internal/{egress,telemetry,access,fault}/**"]
          deny: [pkg: hopline/internal/spool]
        right-of-egress:
          files: ["**/internal/{telemetry,access,fault}/**"]
          deny: [pkg: hopline/internal/egress]
        right-of-telemetry:
          files: ["**/internal/{access,fault}/**"]
          deny: [pkg: hopline/internal/telemetry]
        right-of-access:
          files: ["**/internal/fault/**"]
          deny: [pkg: hopline/internal/access]
