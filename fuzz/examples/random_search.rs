//! Searches the store without a fuzzer, for comparison with `tombstone.sh`.

use fugato::Check;
use fugato_fuzz::tombstone::{Command, Store};

fn main() {
    let check = Check::<Command>::new().seed(1);
    println!("{}", check.sequential(|_| Store::default()));
}
