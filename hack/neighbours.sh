#!/usr/bin/env bash
# Builds Kueue and Flux from the modules in hack/neighbours/, and runs them beside Espalier on the test cluster.
# Arguments go to the test binary, such as -test.run=Cluster/Neighbours/Flux.
set -euo pipefail
cd "$(dirname "$0")/.."
out=$PWD/.cluster/neighbours

for module in hack/neighbours/*/; do
  for package in $(go -C "$module" list tool); do
    folder=$out/$(basename "$package")
    mkdir -p "$folder"
    echo "Building $package" >&2
    # They do little work, and compile much sooner unoptimised.
    CGO_ENABLED=0 go -C "$module" build -gcflags='all=-N -l -dwarf=false' -ldflags='-s -w' -o "$folder/manager" "$package"
    ln -sfn "$(go -C "$module" list -f '{{.Module.Dir}}' "$package")/config" "$folder/config"
  done
done

hack/e2e.sh -neighbours="$out" -test.run=Cluster/Neighbours "$@"
