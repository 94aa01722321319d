#!/usr/bin/env bash
# Trains a small policy, then solves unseen instances with and without it.
set -euo pipefail

solvercore=$(cd "$(dirname "$0")/.." && pwd)/bin/solvercore
size=80x400 budget=100s unseen=5 limit=10s
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

echo "Training on 200 generated auctions of $size items and bids, for at most $budget."
"$solvercore" generate auctions --size $size --count 200 --seed 1 --out history >/dev/null
"$solvercore" train history --out policy.safetensors --budget $budget

# solve FILE LABEL FLAG...
solve() {
  printf '  %-22s' "$2"
  "$solvercore" solve "$1" --threads 1 --time-limit $limit "${@:3}" 2>solve.log || {
    cat solve.log >&2
    return 1
  }
}

echo
echo "Solving $unseen auctions that the training has not seen, on one thread, for at most $limit each."
"$solvercore" generate auctions --size $size --count $unseen --seed 2 --out unseen >/dev/null
for model in unseen/*; do
  basename "$model"
  solve "$model" "SCIP's default"
  solve "$model" "with the policy" --policy policy.safetensors
done

echo
echo "A job shop needs no policy: it goes to an engine of its own."
"$solvercore" generate jobshop --size 10x10 --out shop >/dev/null
solve shop "SCIP's default" --engine scip
solve shop "job-shop engine"

cat <<'END'

The baseline here is SCIP's default, which an expert would tune: the training's summary above says how
much of the gain is settings alone. docs/benchmarks/ has the comparisons with tuned solvers.
END
