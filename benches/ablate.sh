#!/usr/bin/env bash
# Prints what the arena loses without each technique. Usage: ablate.sh [SEEDS]
# The extra cases are slower, and get half the seeds.
set -euo pipefail
cd "$(dirname "$0")"
seeds=${1:-120}

# Commands to failure, minimal and shrink executions, for one suite.
figures() {
    FUGATO_WITHOUT=$1 cargo run --quiet --release --no-default-features --features ablation -- \
        $2 --harness "$3" --seeds "$4" --seconds 60 --commands 200000 |
        tail -n 1 | cut -d '|' -f 4,5,7
}

row() {
    local harness=fugato-quickcheck
    [[ $1 == *"first case" || $1 == *Check ]] && harness=fugato-check
    echo "| $1 |$(figures "$1" "" $harness "$seeds")|$(figures "$1" extra $harness $((seeds / 2)))|"
}

echo "| without | to failure | minimal | executions | extra: to failure | minimal | executions |"
echo "| --- | ---: | ---: | ---: | ---: | ---: | ---: |"
row nothing
row "nothing, through Check"
{
    grep -rhoP '\buses\("\K[^"]+' ../fugato-core/src | sort -u
    tr -d '\n' < ../fugato-core/src/shrink/passes.rs | grep -oP '(opening|cheap|costly|polish)\(\s*"\K[^"]+' |
        grep -v branch
} | while read -r technique; do row "$technique"; done
