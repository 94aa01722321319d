#!/usr/bin/env bash
# Fills dist/ with the tarball, the wheel, the images and the chart.
set -euo pipefail
cd "$(dirname "$0")/.."

rm -rf dist
go run ./images -out dist
"$(hack/tools.sh kubernetes)/bin/helm" package charts/espalier --destination dist
(cd dist && sha256sum -- *.tar *.tar.gz *.tgz *.whl >SHA256SUMS)
