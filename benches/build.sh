#!/usr/bin/env bash
# Measures a new crate's first `cargo test --no-run`, with each library as its dev-dependency
# and the README's example as its test.
set -euo pipefail
cd "$(dirname "$0")"
root=$(realpath ..)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# A peer as this package pins it, with its default features.
pinned() {
    sed -n "s/^$1 = { version = \(\"[^\"]*\"\).*/$1 = \1/p" "$root/benches/Cargo.toml"
}

# Prints the CPU and wall seconds of the best of three first builds.
best() {
    TIMEFORMAT='%U %S %R'
    for _ in 1 2 3; do
        rm -rf target
        { time cargo test --quiet --no-run 2>&3; } 3>&2 2>>seconds
    done
    awk '{ printf "%.1f | %.1f\n", $1 + $2, $3 }' seconds | sort -n | head -n 1
}

# The test comes from standard input.
measure() (
    cargo new --quiet --lib --vcs none "$scratch/uses-$1"
    cd "$scratch/uses-$1"
    printf '%s\n' '[dev-dependencies]' "${@:2}" >>Cargo.toml
    mkdir tests
    cat >tests/queue.rs
    cargo fetch --quiet
    crates=$(cargo tree --prefix none | cut -d' ' -f1,2 | grep -v '^uses-' | sort -u | wc -l)
    shopt -s inherit_errexit
    seconds=$(best)
    echo "| $1 | $crates | $seconds |"
)

unset CARGO_TARGET_DIR RUSTC_WRAPPER
# Cargo builds a path dependency incrementally, which is dearer. A user has it from elsewhere.
export CARGO_INCREMENTAL=0
printf '%s\n' '| library | crates | CPU seconds | wall seconds |' '| --- | ---: | ---: | ---: |'
awk '/^```/ && on { exit } on; /^```rust/ { on = 1 }' "$root/README.md" |
    measure fugato "fugato = { path = \"$root\" }"
measure proptest-state-machine "$(pinned proptest)" "$(pinned proptest-state-machine)" \
    <first/proptest-state-machine.rs
measure hegeltest "$(pinned hegeltest)" <first/hegeltest.rs
