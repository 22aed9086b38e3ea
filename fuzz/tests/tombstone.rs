//! The other half of the comparison that `tombstone.sh` makes.

use std::time::Duration;

use fugato::Check;
use fugato_fuzz::tombstone::{Command, Store};

#[test]
fn random_search_misses_the_bug() {
    let check = Check::<Command>::new().seed(1).time(Duration::from_secs(3));
    println!("{}", check.sequential(|_| Store::default()));
}
