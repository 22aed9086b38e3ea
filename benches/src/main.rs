use std::process::ExitCode;

use arena::cases::Public;
use arena::held_out::HeldOut;
use arena::{Suite, fugato, peers, report};

fn entries<S: Suite>() -> Vec<report::Entry> {
    let mut entries = peers::entries::<S>();
    entries.extend(fugato::entries::<S>());
    entries
}

fn main() -> ExitCode {
    if std::env::args().any(|argument| argument == "--held-out") {
        report::main(entries::<HeldOut>())
    } else {
        report::main(entries::<Public>())
    }
}
