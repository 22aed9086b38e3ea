#!/usr/bin/env bash
# Passes if cargo-fuzz finds the planted bug from an empty corpus, and if the input that
# it saves gives the shrunk report. The argument is libFuzzer's seed.
set -euo pipefail
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/corpus"

# Runs the target on a corpus or an input, and expects the report.
crashes() {
    local options=(-seed="$seed" -max_len=128 -max_total_time=600 -print_final_stats=1)
    if ! cargo fuzz run --sanitizer none tombstone "$1" -- "${options[@]}" \
        -exact_artifact_path="$work/crash" >"$work/log" 2>&1 &&
        grep -Eq 'shrunk from [0-9]+ commands to 5 in' "$work/log"; then
        return
    fi
    tail -n 40 "$work/log"
    echo "no shrunk report came from $1" >&2
    exit 1
}

seed=${1:-1}
cargo fuzz build --sanitizer none tombstone
crashes "$work/corpus"
grep 'stat::number_of_executed_units' "$work/log"
crashes "$work/crash"
sed -n '/shrunk from/,/postcondition failed/p' "$work/log"
