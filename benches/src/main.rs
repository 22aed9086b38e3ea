use std::process::ExitCode;

use arena::cases::Public;
use arena::extra::Extra;
use arena::held_out::HeldOut;
use arena::longer::Longer;
use arena::{Suite, fugato, peers, report};

fn entries<S: Suite>() -> Vec<report::Entry> {
    let mut entries = peers::entries::<S>();
    entries.extend(fugato::entries::<S>());
    entries
}

fn main() -> ExitCode {
    let mut arguments = std::env::args().skip(1).peekable();
    let suite = arguments.next_if(|argument| !argument.starts_with('-'));
    let entries = match suite.as_deref() {
        None => entries::<Public>(),
        Some("held-out") => entries::<HeldOut>(),
        Some("longer") => entries::<Longer>(),
        Some("extra") => entries::<Extra>(),
        Some(_) => Vec::new(),
    };
    report::main(entries)
}
