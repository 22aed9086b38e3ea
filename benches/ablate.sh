#!/usr/bin/env bash
# Prints what the public and extra cases lose without each technique.
# Usage: ablate.sh [SEEDS]
set -euo pipefail
cd "$(dirname "$0")"
export SEEDS=${1:-100} OUT=$(mktemp -d)
trap 'rm -r "$OUT"' EXIT
cargo build --quiet --release --no-default-features --features ablation --bin arena
export ARENA=${CARGO_TARGET_DIR:-target}/release/arena

# A line for each case: its name, commands to failure, minimal share and executions.
measure() {
    local harness=fugato-quickcheck
    [[ $1 == *"first case" || $1 == *Check ]] && harness=fugato-check
    for suite in "" extra; do
        FUGATO_WITHOUT=$1 "$ARENA" $suite --harness $harness --seeds "$SEEDS" --seconds 60 --commands 100000
    done | awk -F '|' '$2 ~ /\([0-9]+\)/ { split($2, name, " "); print name[1], $5 + 0, $6 + 0, $8 + 0 }' > "$OUT/$1"
}
export -f measure

{
    echo nothing
    echo "nothing, through Check"
    grep -rhP '\buses\(' ../fugato-core/src | grep -oP '"\K[a-z][^"]+(?=")' | sort -u
    grep -oP '\((All|Others), "\K[^"]+' ../fugato-core/src/shrink/passes/table.rs | grep -v -e branch -e race
} > "$OUT/list"
xargs -a "$OUT/list" -d '\n' -P "$(nproc)" -n 1 bash -c 'measure "$1"' _

echo "| without | to failure | minimal | executions | the case that suffers most |"
echo "| --- | ---: | ---: | ---: | --- |"
while read -r technique; do
    base=nothing
    [[ $technique == *"first case" || $technique == *Check ]] && base="nothing, through Check"
    paste -d ' ' "$OUT/$base" "$OUT/$technique" | awk -v technique="$technique" '
        function note(harm, text) { if (harm > worst) { worst = harm; which = $1 ": " text } }
        BEGIN { worst = 0.05 }
        {
            commands += log($6); minimal += $7; executions += log($8 + !$8)
            note(log($6 / $2), $2 " to " $6 " commands")
            note(($3 - $7) / 10, $3 "% to " $7 "% minimal")
            note(log(($8 + !$8) / $4), $4 " to " $8 " executions")
        }
        END { printf "| %s | %.0f | %.1f%% | %.0f | %s |\n", technique, exp(commands / NR), minimal / NR, exp(executions / NR), which }'
done < "$OUT/list"
