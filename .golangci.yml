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
        - { pattern: '^mongo\.Connect$', msg: use database.Connect or database.NewClient }

    nolintlint:
      require-explanation: true
      require-specific: true

    testifylint:
      disable:
        - float-compare # Exact floats, as decoded from JSON, are compared on purpose.
        - require-error # A test may go on after a wrong error, to report more.

    # Imports point down this table, and rightwards within a row.
    #
    #   wiring    drill, bench, harness, app, cli, config
    #   edges     graph, rest, gate, redirect, dashboard
    #   features  demo, backup, doctor, transfer, bundle, live, webhook, purge, preview, moderation, patrol, analytics, ledger
    #   core      click, lookup, link, domain, account, user
    #   parts     sheet, spam, threat, reputation, routing, destination, shortcode, visitor, qr, outbox, audit, captcha, password, mail
    #   base      local, queue, ratelimit, cache, paging, disk, database, spool, egress, telemetry, memo, admission, access, fault
    #
    # server and worker stand above it. A new package goes into the table, into its tier's
    # two lists, and into the rules of its row.
    depguard:
      rules:
        testenv-is-for-tests:
          files: ["!$test", "!**/internal/{testenv,bench,drill}/**"]
          deny:
            - { pkg: hopline/internal/testenv, desc: only tests may import it }
            - { pkg: hopline/internal/captcha/captchatest, desc: only tests may import it }
            - { pkg: hopline/internal/mail/mailtest, desc: only tests may import it }
            - { pkg: hopline/internal/domain/domaintest, desc: only tests may import it }
            - { pkg: hopline/internal/domain/acmetest, desc: only tests may import it }
            - { pkg: hopline/internal/telemetry/tracetest, desc: only tests may import it }

        # No tier imports one above it.
        below-wiring:
          files:
            - "${base-path}/graph/**"
            - "**/internal/{rest,gate,redirect,dashboard}/**"
            - &features "**/internal/{demo,backup,doctor,transfer,bundle,live,webhook,purge,preview,moderation,patrol,analytics,ledger}/**"
            - &core "**/internal/{click,lookup,link,domain,account,user}/**"
            - &parts "**/internal/{sheet,spam,threat,reputation,routing,destination,shortcode,visitor,qr,outbox,audit,captcha,password,mail}/**"
            - &base "**/internal/{testenv,local,queue,ratelimit,cache,paging,disk,database,spool,egress,telemetry,memo,admission,access,fault}/**"
          deny:
            - pkg: hopline/internal/drill
            - pkg: hopline/internal/bench
            - pkg: hopline/internal/harness
            - pkg: hopline/internal/app
            - pkg: hopline/internal/cli$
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
            - pkg: hopline/internal/gate
            - pkg: hopline/internal/redirect
            - pkg: hopline/internal/dashboard
        below-features:
          files:
            - *core
            - *parts
            - *base
          deny:
            - pkg: hopline/internal/demo
            - pkg: hopline/internal/backup
            - pkg: hopline/internal/doctor
            - pkg: hopline/internal/transfer
            - pkg: hopline/internal/bundle
            - pkg: hopline/internal/live
            - pkg: hopline/internal/webhook
            - pkg: hopline/internal/purge
            - pkg: hopline/internal/preview
            - pkg: hopline/internal/moderation
            - pkg: hopline/internal/patrol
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
            - pkg: hopline/internal/user
        below-parts:
          files:
            - *base
          deny:
            - pkg: hopline/internal/sheet
            - pkg: hopline/internal/spam
            - pkg: hopline/internal/threat
            - pkg: hopline/internal/reputation
            - pkg: hopline/internal/routing
            - pkg: hopline/internal/destination
            - pkg: hopline/internal/shortcode
            - pkg: hopline/internal/visitor
            - pkg: hopline/internal/qr
            - pkg: hopline/internal/outbox
            - pkg: hopline/internal/audit
            - pkg: hopline/internal/captcha
            - pkg: hopline/internal/password
            - pkg: hopline/internal/mail

        # No package imports one to its left.
        right-of-drill: { files: ["**/internal/{bench,harness,app,cli,config}/**"], deny: [pkg: hopline/internal/drill] }
        right-of-bench: { files: ["**/internal/{harness,app,cli,config}/**"], deny: [pkg: hopline/internal/bench] }
        right-of-harness: { files: ["**/internal/{app,cli,config}/**"], deny: [pkg: hopline/internal/harness] }
        right-of-app: { files: ["**/internal/{cli,config}/**"], deny: [pkg: hopline/internal/app] }
        right-of-cli: { files: ["**/internal/config/**"], deny: [pkg: hopline/internal/cli$] }

        right-of-graph: { files: ["**/internal/{rest,gate,redirect,dashboard}/**"], deny: [pkg: hopline/graph] }
        right-of-rest: { files: ["**/internal/{gate,redirect,dashboard}/**"], deny: [pkg: hopline/internal/rest] }
        right-of-gate: { files: ["**/internal/{redirect,dashboard}/**"], deny: [pkg: hopline/internal/gate] }
        right-of-redirect: { files: ["**/internal/dashboard/**"], deny: [pkg: hopline/internal/redirect] }

        right-of-demo: { files: ["**/internal/{backup,doctor,transfer,bundle,live,webhook,purge,preview,moderation,patrol,analytics,ledger}/**"], deny: [pkg: hopline/internal/demo] }
        right-of-backup: { files: ["**/internal/{doctor,transfer,bundle,live,webhook,purge,preview,moderation,patrol,analytics,ledger}/**"], deny: [pkg: hopline/internal/backup] }
        right-of-doctor: { files: ["**/internal/{transfer,bundle,live,webhook,purge,preview,moderation,patrol,analytics,ledger}/**"], deny: [pkg: hopline/internal/doctor] }
        right-of-transfer: { files: ["**/internal/{bundle,live,webhook,purge,preview,moderation,patrol,analytics,ledger}/**"], deny: [pkg: hopline/internal/transfer] }
        right-of-bundle: { files: ["**/internal/{live,webhook,purge,preview,moderation,patrol,analytics,ledger}/**"], deny: [pkg: hopline/internal/bundle] }
        right-of-live: { files: ["**/internal/{webhook,purge,preview,moderation,patrol,analytics,ledger}/**"], deny: [pkg: hopline/internal/live] }
        right-of-webhook: { files: ["**/internal/{purge,preview,moderation,patrol,analytics,ledger}/**"], deny: [pkg: hopline/internal/webhook] }
        right-of-purge: { files: ["**/internal/{preview,moderation,patrol,analytics,ledger}/**"], deny: [pkg: hopline/internal/purge] }
        right-of-preview: { files: ["**/internal/{moderation,patrol,analytics,ledger}/**"], deny: [pkg: hopline/internal/preview] }
        right-of-moderation: { files: ["**/internal/{patrol,analytics,ledger}/**"], deny: [pkg: hopline/internal/moderation] }
        right-of-patrol: { files: ["**/internal/{analytics,ledger}/**"], deny: [pkg: hopline/internal/patrol] }
        right-of-analytics: { files: ["**/internal/ledger/**"], deny: [pkg: hopline/internal/analytics] }

        right-of-click: { files: ["**/internal/{lookup,link,domain,account,user}/**"], deny: [pkg: hopline/internal/click] }
        right-of-lookup: { files: ["**/internal/{link,domain,account,user}/**"], deny: [pkg: hopline/internal/lookup] }
        right-of-link: { files: ["**/internal/{domain,account,user}/**"], deny: [pkg: hopline/internal/link] }
        right-of-domain: { files: ["**/internal/{account,user}/**"], deny: [pkg: hopline/internal/domain] }
        right-of-account: { files: ["**/internal/user/**"], deny: [pkg: hopline/internal/account] }

        right-of-sheet: { files: ["**/internal/{spam,threat,reputation,routing,destination,shortcode,visitor,qr,outbox,audit,captcha,password,mail}/**"], deny: [pkg: hopline/internal/sheet] }
        right-of-spam: { files: ["**/internal/{threat,reputation,routing,destination,shortcode,visitor,qr,outbox,audit,captcha,password,mail}/**"], deny: [pkg: hopline/internal/spam] }
        right-of-threat: { files: ["**/internal/{reputation,routing,destination,shortcode,visitor,qr,outbox,audit,captcha,password,mail}/**"], deny: [pkg: hopline/internal/threat] }
        right-of-reputation: { files: ["**/internal/{routing,destination,shortcode,visitor,qr,outbox,audit,captcha,password,mail}/**"], deny: [pkg: hopline/internal/reputation] }
        right-of-routing: { files: ["**/internal/{destination,shortcode,visitor,qr,outbox,audit,captcha,password,mail}/**"], deny: [pkg: hopline/internal/routing] }
        right-of-destination: { files: ["**/internal/{shortcode,visitor,qr,outbox,audit,captcha,password,mail}/**"], deny: [pkg: hopline/internal/destination] }
        right-of-shortcode: { files: ["**/internal/{visitor,qr,outbox,audit,captcha,password,mail}/**"], deny: [pkg: hopline/internal/shortcode] }
        right-of-visitor: { files: ["**/internal/{qr,outbox,audit,captcha,password,mail}/**"], deny: [pkg: hopline/internal/visitor] }
        right-of-qr: { files: ["**/internal/{outbox,audit,captcha,password,mail}/**"], deny: [pkg: hopline/internal/qr] }
        right-of-outbox: { files: ["**/internal/{audit,captcha,password,mail}/**"], deny: [pkg: hopline/internal/outbox] }
        right-of-audit: { files: ["**/internal/{captcha,password,mail}/**"], deny: [pkg: hopline/internal/audit] }
        right-of-captcha: { files: ["**/internal/{password,mail}/**"], deny: [pkg: hopline/internal/captcha] }
        right-of-password: { files: ["**/internal/mail/**"], deny: [pkg: hopline/internal/password] }

        right-of-local: { files: ["**/internal/{queue,ratelimit,cache,paging,disk,database,spool,egress,telemetry,memo,admission,access,fault}/**"], deny: [pkg: hopline/internal/local] }
        right-of-queue: { files: ["**/internal/{ratelimit,cache,paging,disk,database,spool,egress,telemetry,memo,admission,access,fault}/**"], deny: [pkg: hopline/internal/queue] }
        right-of-ratelimit: { files: ["**/internal/{cache,paging,disk,database,spool,egress,telemetry,memo,admission,access,fault}/**"], deny: [pkg: hopline/internal/ratelimit] }
        right-of-cache: { files: ["**/internal/{paging,disk,database,spool,egress,telemetry,memo,admission,access,fault}/**"], deny: [pkg: hopline/internal/cache] }
        right-of-paging: { files: ["**/internal/{disk,database,spool,egress,telemetry,memo,admission,access,fault}/**"], deny: [pkg: hopline/internal/paging] }
        right-of-disk: { files: ["**/internal/{database,spool,egress,telemetry,memo,admission,access,fault}/**"], deny: [pkg: hopline/internal/disk] }
        right-of-database: { files: ["**/internal/{spool,egress,telemetry,memo,admission,access,fault}/**"], deny: [pkg: hopline/internal/database] }
        right-of-spool: { files: ["**/internal/{egress,telemetry,memo,admission,access,fault}/**"], deny: [pkg: hopline/internal/spool] }
        right-of-egress: { files: ["**/internal/{telemetry,memo,admission,access,fault}/**"], deny: [pkg: hopline/internal/egress] }
        right-of-telemetry: { files: ["**/internal/{memo,admission,access,fault}/**"], deny: [pkg: hopline/internal/telemetry] }
        right-of-memo: { files: ["**/internal/{admission,access,fault}/**"], deny: [pkg: hopline/internal/memo] }
        right-of-admission: { files: ["**/internal/{access,fault}/**"], deny: [pkg: hopline/internal/admission] }
        right-of-access: { files: ["**/internal/fault/**"], deny: [pkg: hopline/internal/access] }
