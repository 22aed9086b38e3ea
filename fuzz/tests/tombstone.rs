//! The planted bug is the one that `tombstone.sh` expects the fuzzer to find.

use fugato::{Check, Commands, FailureKind};
use fugato_fuzz::tombstone::Command::{self, Flush, Get, Put};
use fugato_fuzz::tombstone::{Entries, Store, TOMBSTONE};

fn overwrite_with(value: u64) -> Check<Command> {
    let commands = [
        Put(0, 1),
        Get(1),
        Flush,
        Put(0, value),
        Flush,
        Flush,
        Get(0),
    ];
    let case = Commands::new(Entries::new(), commands).unwrap();
    Check::new().given([case]).cases(0)
}

#[test]
fn the_tombstone_is_lost_in_five_commands() {
    let result = overwrite_with(TOMBSTONE).try_sequential(|_| Store::default());
    let failure = result.unwrap_err();
    assert_eq!(failure.kind(), FailureKind::Bug, "{failure}");
    assert_eq!(failure.commands().unwrap().len(), 5, "{failure}");
}

#[test]
fn its_neighbours_are_kept() {
    for value in [TOMBSTONE - 1, TOMBSTONE + 1] {
        let summary = overwrite_with(value).sequential(|_| Store::default());
        assert_eq!(summary.cases(), 1);
    }
}
