#!/usr/bin/env bash
# Measures a new crate's first `cargo test --no-run` with each library as its dev-dependency.
set -euo pipefail
cd "$(dirname "$0")"
root=$(realpath ..)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# A peer as this package pins it, with its default features.
pinned() {
    sed -n "s/^$1 = { version = \(\"[^\"]*\"\).*/$1 = \1/p" "$root/benches/Cargo.toml"
}

measure() (
    cargo new --quiet --lib --vcs none "$scratch/uses-$1"
    cd "$scratch/uses-$1"
    printf '%s\n' '[dev-dependencies]' "${@:2}" >>Cargo.toml
    cargo fetch --quiet
    crates=$(cargo tree --prefix none | cut -d' ' -f1,2 | grep -v '^uses-' | sort -u | wc -l)
    TIMEFORMAT='%U %S'
    { time cargo test --quiet --no-run 2>&3; } 3>&2 2>seconds
    echo "| $1 | $crates | $(awk '{ printf "%.1f", $1 + $2 }' seconds) |"
)

unset CARGO_TARGET_DIR RUSTC_WRAPPER
# Cargo builds a path dependency incrementally, which is dearer. A user has it from elsewhere.
export CARGO_INCREMENTAL=0
printf '%s\n' '| library | crates | CPU seconds |' '| --- | ---: | ---: |'
measure fugato "fugato = { path = \"$root\" }"
measure proptest-state-machine "$(pinned proptest)" "$(pinned proptest-state-machine)"
measure hegeltest "$(pinned hegeltest)"
