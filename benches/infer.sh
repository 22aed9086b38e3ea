#!/usr/bin/env bash
# Times `fugato infer -o` on Synoptic's cases and on synthetic logs.
# Usage: benches/infer.sh FOLDER, where FOLDER has expected.tsv and make_log.py.
set -euo pipefail
corpus=$(realpath "$1")
cd "$(dirname "$0")/.."
cargo build --quiet --release -p fugato-cli
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

# Prints the nodes, the least time of three runs, and the peak memory.
measure() {
    python3 - "$scratch/model.json" "$@" <<'PYTHON'
import json, resource, subprocess, sys, time
model, arguments = sys.argv[1], sys.argv[2:]
def run():
    start = time.perf_counter()
    subprocess.run(["target/release/fugato", "infer", "-o", model, *arguments], check=True)
    return time.perf_counter() - start
best = min(run() for _ in range(3))
nodes = len(json.load(open(model))["models"][0]["vertices"]) + 1
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
print(f"{nodes} | {best * 1000:.0f} ms | {peak:.0f} MiB", end="")
PYTHON
}

tail -n +2 "$corpus/expected.tsv" | while IFS=$'\t' read -r name _ events _ _ _ most _ seconds; do
    row=$(measure -c "$corpus/$name/args.txt" "$corpus/$name"/*.log)
    echo "| $name | $events | $row | $most | $seconds s |"
done
for events in 1000 10000 100000 1000000; do
    for state in "" --state; do
        python3 "$corpus/make_log.py" --events $events $state >"$scratch/log"
        echo "| make_log $state | $events | $(measure -c "$corpus/make_log.args.txt" "$scratch/log") |"
    done
done
python3 - "$scratch/log" >"$scratch/ids" <<'PYTHON'
import random, sys
random.seed(1)
for line in open(sys.argv[1]):
    print(line.replace("}", f", id={random.getrandbits(64):016x}}}") if "}" in line else line, end="")
PYTHON
echo "| make_log --state, with ids | 1000000 | $(measure -c "$corpus/make_log.args.txt" "$scratch/ids") |"
