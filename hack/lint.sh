#!/usr/bin/env bash
# Lints all code, tests included.
set -euo pipefail

PATH=$(hack/tools.sh lint)/bin:$PATH
# The cache names files by their full path, so one shared with another checkout gives that checkout's findings.
GOLANGCI_LINT_CACHE=$PWD/.lint-cache golangci-lint run --build-tags "e2e,${TAGS:-}" ./...
git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck
git ls-files -z '*.py' | xargs -0 ruff check
git ls-files -z '*.py' | xargs -0 ruff format --check
git ls-files -z '*.py' ':!python' | xargs -0 -n1 mypy --strict --ignore-missing-imports --scripts-are-modules
(cd python && mypy espalier tests)
actionlint
