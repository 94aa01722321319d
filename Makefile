# Every target fetches the pinned tools that it needs (hack/tools.sh). Only e2e, faults, neighbours and the operator benchmark need root.
SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c
.DEFAULT_GOAL := build

# An installed SCIP 10 is used if ESPALIER_LIBSCIP names its library.
ENGINES_LIB = $(if $(ESPALIER_LIBSCIP),$(dir $(ESPALIER_LIBSCIP)),$$(hack/tools.sh engines)/lib)

# Programs, tests and images share one set of flags, so that each package is compiled once.
#   netgo, osusergo        static and dynamic programs share their packages
#   disable_grpc_modules   Google's storage client leaves out gRPC's service mesh, which slows every start
#   -trimpath              the same bytes in any folder
export TAGS := netgo,osusergo,disable_grpc_modules
export GOFLAGS := $(shell go env GOFLAGS) -trimpath -tags=$(TAGS)
# NVML's header deprecates some functions that its own Go binding wraps.
export CGO_CFLAGS ?= -O2 -g -Wno-deprecated-declarations

.PHONY: build compile solvercore engines demo test test-python race lint generate check-generated e2e faults neighbours bench dist clean

# The programs in bin/ find the engines through the link lib/, from any folder.
engines:
	@target="$(ENGINES_LIB)" && ln -sfn "$$target" lib

solvercore: engines
	go build -o bin/ ./cmd/solvercore

build: engines
	go build -o bin/ ./cmd/...

compile:
	go build ./...

demo: solvercore
	@hack/demo.sh

GO_TEST = assets=$$(hack/tools.sh kubernetes) && s3=$$(hack/tools.sh s3) && \
	ESPALIER_LIBSCIP=$${ESPALIER_LIBSCIP:-$$(realpath lib)/libscip.so} ESPALIER_LIBHIGHS=$${ESPALIER_LIBHIGHS:-$$(hack/tools.sh engines)/lib/libhighs.so} \
	KUBEBUILDER_ASSETS=$$assets/bin ESPALIER_WEED=$$s3/bin/weed ESPALIER_NGSPICE=$$(hack/tools.sh ngspice)/bin/ngspice \
	AWS_EC2_METADATA_DISABLED=true go tool gotestsum --format pkgname -- -timeout 20m

test: test-python
	@$(GO_TEST) ./...

# The packages whose goroutines share state, less their longest tests.
CONCURRENT := batch evaluate jobshop/engine memory milp/driver milp/engines optimize/journal policy/gcnn run/solve store/share task
race: engines
	@$(GO_TEST) -race -skip 'ListedOptima|Published|Enumeration|BruteForce|Huge|Manne|TooLarge' $(addprefix ./solvercore/,$(CONCURRENT))

# PuLP 3 and 4 cannot share an environment.
test-python: solvercore
	@export ESPALIER_SOLVERCORE=$$PWD/bin/solvercore && \
	"$$(hack/tools.sh python)/bin/python" -m pytest python && "$$(hack/tools.sh pulp4)/bin/python" -m pytest python/tests/test_pulp.py

lint:
	@hack/lint.sh

generate:
	go generate ./...

check-generated:
	@hack/check-generated.sh

# A part of it: make e2e RUN=Cluster/Quick/Stalls
e2e:
	hack/e2e.sh -test.run="$(RUN)"

faults:
	hack/e2e.sh -test.run=Cluster/Faults -faults=100 -test.timeout=2h

neighbours:
	hack/neighbours.sh

# One area at a time, since timings disturb each other: make bench AREAS="solve gcnn"
AREAS ?= $(filter-out internal,$(notdir $(wildcard hack/bench/*)))
bench: build
	@for area in $(AREAS); do echo; echo "## $$area"; go run ./hack/bench/$$area; done

dist:
	hack/dist.sh

clean:
	rm -rf bin lib dist
