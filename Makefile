.PHONY: run build dist dashboard test test-dashboard test-clients test-deploy fuzz fixture bench bench-dashboard drill generate lint

VERSION := $(shell git describe --tags --always --dirty 2>/dev/null)
GOOS ?= $(shell go env GOOS)
GOARCH ?= $(shell go env GOARCH)
RELEASE = hopline-$(VERSION)-$(GOOS)-$(GOARCH)

BUILD := CGO_ENABLED=0 go build -trimpath -ldflags '-X hopline/internal/app.release=$(VERSION)'
# Builds the dashboard, or runs the npm scripts that it is given. It runs here, whichever system the build is for.
DASHBOARD := GOOS= GOARCH= CGO_ENABLED=0 go run -trimpath ./internal/web/dashboard/build

# Builds and serves, with a MongoDB and a Redis of its own. exec lets Ctrl-C stop it cleanly.
run: build
	exec bin/hopline

build: dashboard
	$(BUILD) -o bin/hopline ./server
	$(BUILD) -o bin/hopline-worker ./worker

# Packs a release for this system, or for another with GOOS=darwin GOARCH=arm64.
# git packs it, so that it has no stray file and no trace of who built it.
dist: dashboard
	$(BUILD) -o dist/$(RELEASE)/hopline ./server
	$(BUILD) -o dist/$(RELEASE)/hopline-worker ./worker
	git -c tar.umask=022 archive -o dist/$(RELEASE).tar.gz \
		--prefix=$(RELEASE)/bin/ --add-file=dist/$(RELEASE)/hopline --add-file=dist/$(RELEASE)/hopline-worker \
		--prefix=$(RELEASE)/ HEAD LICENSE README.md CHANGELOG.md CONTRIBUTING.md docs deploy schema.graphqls
	rm -r dist/$(RELEASE)
	cd dist && $$(command -v sha256sum || echo shasum -a 256) hopline-$(VERSION)-*.tar.gz > SHA256SUMS

# Gets Node.js and the packages if they are missing, and does nothing if no source has changed.
dashboard:
	$(DASHBOARD)

# Runs every Go test on real MongoDB and Redis, and installs them first if they are missing.
# All are built before any runs, so that no test competes with the compiler. With -o, only the tests whose
# code has changed are linked again. The longest package comes first, and the others run while it waits.
# GORACE spares each process a second at its exit, and make lint includes vet.
TEST := go test -race -vet=off -ldflags='-s -w' -o bin/tests/
test:
	$(TEST) -c ./...
	GORACE=atexit_sleep_ms=0 GOGC=300 go run ./internal/dev/testenv/withmongo \
		$(TEST) -p 3 -parallel 3 -timeout 40m ./server ./...

# Runs the dashboard's tests in a browser, against bin/hopline. It needs chromium on PATH.
test-dashboard: build
	$(DASHBOARD) test

# Checks a running server with its users' JavaScript clients, and that no API has broken since a release. It needs Node.js.
test-clients:
	for lock in server/testdata/*/package-lock.json; do \
		npm ci --prefix "$$(dirname "$$lock")" --ignore-scripts --no-audit --no-fund --loglevel=error || exit; \
	done
	go run ./internal/dev/testenv/withmongo go test -race -tags javascript -run '^Test(JavaScript|APIs)' ./server

# Checks the files in deploy/. It needs promtool.
test-deploy:
	deploy/check

# Runs each fuzz target for FUZZTIME. Go saves a finding in the package's testdata, where make test then runs it.
FUZZTIME := 20s
fuzz:
	grep -r -o --include='*_test.go' '^func Fuzz[[:alnum:]]*' internal | sed 's|/[^/]*:func | |' | while read -r package target; do \
		go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) "./$$package" || exit; \
	done

# Writes what every later release must open, as in make fixture NAME=v1.2.3.
fixture:
	go run ./internal/dev/testenv/withmongo go test -tags fixture -count=1 -run TestWriteRelease ./server -release='$(NAME)'

# Measures speed against the targets in docs/performance.md. Run nothing else meanwhile.
# BENCH passes flags, such as BENCH=-only=redirects. Debian keeps nginx in /usr/sbin.
bench: build
	PATH="$$PATH:/usr/sbin" go run ./internal/dev/bench $(BENCH)

# Times the dashboard's list of 100,000 links in a browser. It needs chromium on PATH.
bench-dashboard: build
	$(DASHBOARD) bench

# Breaks a running installation in every way that docs/failures.md lists, and checks it after each.
# DRILL passes flags, such as DRILL=-short or DRILL=-only=mongo-frozen.
drill: build
	go run ./internal/dev/drill $(DRILL)

generate:
	go tool gqlgen generate
	go generate ./...

# Needs golangci-lint 2.12 on PATH.
lint:
	golangci-lint run ./...
	$(DASHBOARD) check lint
