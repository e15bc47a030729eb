VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PREFIX ?= $(if $(filter 0,$(shell id -u)),/usr/local,$(HOME)/.local)
BUILD = go build -ldflags '-s -w -X github.com/ambitworks/ambit/internal/platform/version.release=$(VERSION)'

# Only the race detector needs cgo. All else is compiled as the program is, and so only once.
export CGO_ENABLED = 0
# The tests that `make test` leaves out have one of these build tags.
TAGS = full,real
# Tests also wait, so more packages run at once than there are cores.
TEST_PACKAGES_AT_ONCE = $(shell expr $$(getconf _NPROCESSORS_ONLN) + 2)
# Packages start in this order, and the browser's would otherwise end long after the rest.
SLOWEST_FIRST = ./internal/programs/worker/... ./...

# The tools are pinned here, which keeps their dependencies out of go.mod.
GOLANGCI_LINT = .tools/golangci-lint@v2.15.0/golangci-lint
SQLC = .tools/sqlc@v1.31.1/sqlc
SCRIPTS = $(shell find internal services -name '*.js')

.PHONY: build install demo test test-full test-real lint generate dist bench clean

build:
	$(BUILD) -o bin/ambit ./cmd/ambit

install: build
	install -d $(DESTDIR)$(PREFIX)/bin
	install bin/ambit $(DESTDIR)$(PREFIX)/bin/ambit
	@command -v ambit >/dev/null || echo 'To put it on your PATH: export PATH="$(PREFIX)/bin:$$PATH"'

demo: build
	@scripts/need postgresql chromium
	bin/ambit demo $(DEMO_FLAGS)

# `make lint` runs go vet, as one of golangci-lint's linters.
test:
	@scripts/need $(if $(AMBIT_TEST_DATABASE_URL),,postgresql) chromium
	go test -vet=off -p $(TEST_PACKAGES_AT_ONCE) $(TEST_FLAGS) $(SLOWEST_FIRST)

test-full:
	@scripts/need postgresql chromium cc pgbouncer
	CGO_ENABLED=1 go test -vet=off -race -tags full -timeout 30m $(TEST_FLAGS) $(SLOWEST_FIRST)

test-real:
	@scripts/need postgresql chromium
	@e2e/realapps/setup/packages
	go test -vet=off -tags real -count 1 -timeout 60m -v $(TEST_FLAGS) ./e2e/realapps

lint: $(GOLANGCI_LINT) $(SQLC)
	@scripts/need tsc eslint
	$(GOLANGCI_LINT) run --build-tags $(TAGS) ./...
	cd bench && GOWORK=off ../$(GOLANGCI_LINT) run ./...
	@scripts/check-browser-scripts $(SCRIPTS)
	$(SQLC) diff
	go run ./internal/programs/reference -check
	go mod tidy -diff

generate: $(SQLC)
	$(SQLC) generate
	go run ./internal/programs/reference

dist:
	@VERSION=$(VERSION) scripts/dist

bench: build
	@scripts/need postgresql
	cd bench && GOWORK=off go run . $(BENCH_FLAGS)

clean:
	rm -rf bin dist .tools

.tools/golangci-lint@%/golangci-lint:
	GOBIN=$(abspath $(@D)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$*

.tools/sqlc@%/sqlc:
	GOBIN=$(abspath $(@D)) go install github.com/sqlc-dev/sqlc/cmd/sqlc@$*

-include deploy/deploy.mk
