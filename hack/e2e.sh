#!/usr/bin/env bash
# Builds the images and runs the end-to-end tests. Arguments go to the test binary, such as -test.run=Stalls.
# It starts a cluster of its own, unless these name a disposable one:
#   E2E_KUBECONFIG   that cluster's kubeconfig; KUBECONFIG and ~/.kube/config are never used
#   E2E_LOAD_IMAGE   a command that imports on its nodes the archive given as the last argument
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD
PATH=$(hack/tools.sh kubernetes)/bin:$PATH

if [ -n "${E2E_KUBECONFIG:-}" ]; then
  kubeconfig=$(realpath -e "$E2E_KUBECONFIG")
  read -ra load <<<"${E2E_LOAD_IMAGE:?set it to a command such as: kind load image-archive}"
  client=(env)
else
  hack/cluster.sh up
  trap '"$root/hack/cluster.sh" down' EXIT
  kubeconfig=$root/.cluster/state/kubeconfig
  load=(hack/cluster.sh load)
  client=("$root/hack/cluster.sh" run)
  set -- -own-cluster "$@"
fi

images=.cluster/images
go run ./images -out "$images" gpu-agent manager solvercore tarball
go build -o bin/ ./cmd/kubectl-espalier ./cmd/solvercore
go test -c -tags "e2e,${TAGS:-}" -o .cluster/e2e.test ./test/e2e
if [ -n "${E2E_KUBECONFIG:-}" ]; then
  hack/cluster/images.sh "$images"
  for image in shell seaweedfs; do "${load[@]}" "$images/$image.oci.tar"; done
fi
for image in gpu-agent manager solvercore; do "${load[@]}" "$images/$image.oci.tar"; done

echo "Testing, after $SECONDS s of set-up."
"${client[@]}" .cluster/e2e.test -test.v -test.parallel=16 -test.timeout=25m -cluster-config="$kubeconfig" "$@"
