//! Finds a planted bug that random search does not. It is meant to crash.
#![no_main]

use fugato::Commands;
use fugato_fuzz::tombstone::{Command, Store};

libfuzzer_sys::fuzz_target!(|commands: Commands<Command>| {
    fugato::fuzz(&commands, |_| Store::default());
});
