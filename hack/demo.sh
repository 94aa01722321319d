#!/usr/bin/env bash
# Trains a small policy, then solves unseen instances with and without it. Ends with a factory's week and its report.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
solvercore=$root/bin/solvercore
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
echo "A planner's week needs no policy: nine orders with due dates, set-ups, shifts and operators, from examples/factory."
factory=$root/examples/factory kept=$root/results/demo
mkdir -p "$kept"
"$solvercore" solve "$factory/operations.csv" --setups "$factory/setups.csv" --calendar "$factory/calendar.csv" \
  --resources "$factory/resources.csv" --now 2027-01-04T06:00 --time-limit $limit --solution "$kept/week.xlsx" --output plans
"$solvercore" report plans --out "$kept/week.html" >/dev/null
echo "The schedule is in $kept/week.xlsx. For its report, open $kept/week.html in a browser."

cat <<'END'

The auctions' baseline is SCIP's default, which an expert would tune: the training's summary above says how
much of the gain is settings alone. docs/benchmarks/ has the comparisons with tuned solvers.
END
