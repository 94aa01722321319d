#!/usr/bin/env bash
# Lints all code, tests included.
set -euo pipefail

PATH=$(hack/tools.sh lint)/bin:$PATH
golangci-lint run ./...
git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck
git ls-files -z '*.py' | xargs -0 ruff check
git ls-files -z '*.py' | xargs -0 ruff format --check
git ls-files -z '*.py' ':!python' | xargs -0 -n1 mypy --strict --ignore-missing-imports --scripts-are-modules
(cd python && mypy espalier tests)
actionlint
