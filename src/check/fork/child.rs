//! The child's side: it comes to the check as the parent did, and then runs what it is asked to.

use std::env;
use std::fs::File;
use std::io::{Write, stderr, stdin, stdout};
use std::sync::mpsc::{self, Receiver};
use std::sync::{LazyLock, Mutex};
use std::thread;
use std::time::Duration;

use super::executor::Executor;
use super::message::{CaseHash, Journal, Message, Request};
use super::process::{EXIT_TIME, MARK, VARIABLE};
use crate::Model;
use crate::check::case::{Case, CaseCandidates, CaseSource, ShrinkStep};
use crate::check::invocation::program;
use crate::check::runner::Runner;
use crate::check::session::Session;
use crate::execute::{Activity, catch, lock};

/// What this process is to do with a check.
pub(in crate::check) enum Role {
    /// It is no child, and may start one.
    Parent,
    /// It is the child that was started for this check.
    Serve,
    /// It is the child of a later check, and the parent ran this one in a child.
    Replay(Journal),
    /// It is the child of another check.
    RunInPlace,
}

struct Child {
    /// The check to serve.
    id: u64,
    position_file: String,
    journals: Vec<Journal>,
    requests: Mutex<Receiver<String>>,
}

static CHILD: LazyLock<Option<Child>> = LazyLock::new(|| {
    let ((parent_program, id), position_file): ((String, u64), _) =
        Message::from_line(&env::var(VARIABLE).ok()?)?;
    // The variable also reaches any program that the system under test starts.
    if parent_program != program() {
        return None;
    }
    let (sender, requests) = mpsc::channel();
    let listen = move || {
        for line in stdin().lines().map_while(Result::ok) {
            _ = sender.send(line);
        }
        // The parent is done, or dead. A case that hangs must not keep this process alive.
        drop(sender);
        thread::sleep(EXIT_TIME);
        std::process::exit(0);
    };
    thread::Builder::new()
        .name("fugato requests".to_owned())
        .spawn(listen)
        .ok()?;
    Some(Child {
        id,
        position_file,
        journals: Message::from_line(&requests.recv().ok()?)?,
        requests: Mutex::new(requests),
    })
});

pub(in crate::check) fn role(id: u64) -> Role {
    let Some(child) = &*CHILD else {
        return Role::Parent;
    };
    match child.journals.iter().find(|journal| journal.id == id) {
        _ if id == child.id => Role::Serve,
        Some(journal) => Role::Replay(journal.clone()),
        None => Role::RunInPlace,
    }
}

/// Answers requests until there are no more. It never returns, but unwinds, so that the test
/// drops what it holds, such as a temporary folder.
pub(in crate::check) async fn serve<C: Model, R: Runner<C>>(
    session: &mut Session<'_, C>,
    mut executor: Executor<'_, R>,
) {
    if let Some(child) = &*CHILD {
        session
            .heartbeat
            .report_to(File::options().write(true).open(&child.position_file).ok());
        let mut cases = CaseCache {
            latest: None,
            siblings: None,
        };
        reply(&true);
        let next_request = || Request::from_line(&lock(&child.requests).recv().ok()?);
        while let Some(request) = next_request() {
            match request {
                Request::Panics(wait) => {
                    reply(&executor.stray_panics(Duration::from_micros(wait)).await)
                }
                Request::Run(source, path, budget) => {
                    let case = catch(|| cases.make(session, source, &path)).unwrap_or(None);
                    reply(&case.as_ref().map(|case| CaseHash::of(&case.commands)));
                    if let Some(case) = case {
                        let run_result = executor.run(session, &case, budget).await;
                        session.heartbeat.enter(0, Activity::Idle);
                        reply(&(run_result, case.commands.progress()));
                    }
                }
            }
        }
    }
    std::panic::resume_unwind(Box::new("the parent process needs no more cases"));
}

fn reply(message: &impl Message) {
    // Both streams are one pipe, and what the system prints must not get into the line.
    let (mut output, _errors) = (stdout().lock(), stderr().lock());
    let line = format!("{MARK}{}\n", message.to_line());
    _ = output
        .write_all(line.as_bytes())
        .and_then(|()| output.flush());
}

/// The latest case and the candidates that it came from, since most requests are for the same
/// case again or for the next candidate.
struct CaseCache<C: Model> {
    latest: Option<Case<C>>,
    siblings: Option<CaseCandidates<C>>,
}

impl<C: Model> CaseCache<C> {
    fn make(
        &mut self,
        session: &mut Session<'_, C>,
        source: CaseSource,
        path: &[ShrinkStep],
    ) -> Option<Case<C>> {
        let is_wanted = |case: &Case<C>| case.source == source && case.path == path;
        if !self.latest.as_ref().is_some_and(is_wanted) {
            let distance = (self.siblings.as_ref()).and_then(|it| it.distance_to(source, path));
            self.latest = match distance {
                Some(distance) => self.siblings.as_mut()?.nth(distance),
                None => self.follow(session.make(source)?, path),
            };
        }
        self.latest.clone()
    }

    fn follow(&mut self, mut case: Case<C>, path: &[ShrinkStep]) -> Option<Case<C>> {
        for step in path {
            case.commands.set_progress(step.progress);
            let siblings = self.siblings.insert(case.candidates());
            if let Some(skipped) = step.taken.checked_sub(1) {
                case = siblings.nth(skipped)?;
            }
        }
        Some(case)
    }
}
