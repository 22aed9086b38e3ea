//! The parent's side: it asks a child to run each case, and starts another when one is lost.

use std::collections::{HashMap, VecDeque};
use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};

use super::message::{CaseHash, Journal, Message, Request};
use super::process::{NoReply, Process};
use crate::check::case::Case;
use crate::check::invocation::Invocation;
use crate::check::run_result::{RunResult, StrayPanic};
use crate::check::session::Session;
use crate::concurrent::{RetryBudget, shrink_timeout};
use crate::execute::{Activity, Evidence, Outcome, Position, lock};
use crate::system::Cause;
use crate::{Fault, Model};

/// How long past its timeout a call may run, so that the child can drop an async one itself.
const GRACE: Duration = Duration::from_millis(50);
/// The least time that a child gets to come to the check.
const START_TIME: Duration = Duration::from_secs(60);
/// How many of a child's last lines the report of a crash shows.
const TAIL_LINES: usize = 12;

/// The journals of this process's finished checks, each with the name of its test.
static JOURNALS: Mutex<Vec<(String, Journal)>> = Mutex::new(Vec::new());

pub(in crate::check) struct Remote {
    backend: Backend,
    /// The latest request to run a case, which a request for panics is about.
    latest: String,
    /// Whether a case crashed or hung, so that the check needs a child to get through.
    pub has_lost_a_child: bool,
}

enum Backend {
    Live(Box<Live>),
    /// The replies that are left for each request.
    Replaying(HashMap<String, VecDeque<String>>),
}

struct Live {
    invocation: Invocation,
    journal: Journal,
    process: Option<Process>,
    timeout: Option<Duration>,
    hang_time: Duration,
    slowest: Duration,
    /// Whether the latest new case had the same `Debug` text in the child as here.
    is_text_portable: bool,
    error: Option<String>,
}

impl Remote {
    pub fn new<C: Model>(id: u64, session: &Session<'_, C>) -> Self {
        let options = session.options();
        Self::with(Backend::Live(Box::new(Live {
            invocation: session.invocation.clone(),
            journal: Journal {
                id,
                start: session.cases.start,
                replies: Vec::new(),
            },
            process: None,
            timeout: options.timeout,
            hang_time: options.hang_time,
            slowest: Duration::ZERO,
            is_text_portable: false,
            error: None,
        })))
    }

    pub fn replaying(journal: Journal) -> Self {
        let mut replies = HashMap::<_, VecDeque<_>>::new();
        for (request, reply) in journal.replies {
            replies.entry(request).or_default().push_back(reply);
        }
        Self::with(Backend::Replaying(replies))
    }

    fn with(backend: Backend) -> Self {
        Self {
            backend,
            latest: String::new(),
            has_lost_a_child: false,
        }
    }

    /// Runs a case. While shrinking, a call may count as hanging before its limit.
    pub fn run<C: Model>(
        &mut self,
        case: &Case<C>,
        budget: RetryBudget,
        is_shrinking: bool,
    ) -> RunResult {
        let request = Request::Run(case.source, case.path.clone(), budget).to_line();
        self.latest.clone_from(&request);
        let reply = self.exchange(&request, |live| {
            let (own, length) = (CaseHash::of(&case.commands), case.commands.len());
            live.run(&request, own, length, case.path.is_empty(), is_shrinking)
                .to_line()
        });
        let (run_result, progress) = reply.unwrap_or((RunResult::from(Outcome::Passed), 0));
        case.commands.set_progress(progress);
        if let Outcome::Failed(evidence) = &run_result.outcome {
            self.has_lost_a_child |=
                matches!(evidence.fault.cause(), Cause::Crash(_) | Cause::Timeout);
        }
        run_result
    }

    pub fn stray_panics(&mut self, wait: Duration) -> Vec<StrayPanic> {
        let request = Request::Panics(wait.as_micros() as u64).to_line();
        let key = format!("{}{request}", self.latest);
        self.exchange(&key, |live| live.stray_panics(&request).to_line())
            .unwrap_or_default()
    }

    /// Gets a reply from the child and notes it under `key`, or else looks it up.
    fn exchange<T: Message>(
        &mut self,
        key: &str,
        ask: impl FnOnce(&mut Live) -> String,
    ) -> Option<T> {
        match &mut self.backend {
            Backend::Live(live) => {
                let reply = ask(live);
                let message = T::from_line(&reply);
                live.journal.replies.push((key.to_owned(), reply));
                message
            }
            // A limit of time may allow more requests than it did, so the last reply is reused.
            Backend::Replaying(replies) => match replies.get_mut(key)? {
                replies if replies.len() == 1 => T::from_line(&replies[0]),
                replies => T::from_line(&replies.pop_front()?),
            },
        }
    }

    /// Why cases could not be run in a child.
    pub fn error(&self) -> Option<&str> {
        match &self.backend {
            Backend::Live(live) => live.error.as_deref(),
            Backend::Replaying(_) => None,
        }
    }

    /// Ends the child, and keeps the journal for the children of later checks.
    pub fn publish(self) {
        if let Backend::Live(live) = self.backend {
            lock(&JOURNALS).push((live.invocation.name().to_owned(), live.journal));
        }
    }
}

impl Live {
    /// Has the child run a case with the hash `own` and `length` commands. A new one is not shrunk.
    fn run(
        &mut self,
        request: &str,
        own: CaseHash,
        length: usize,
        is_new: bool,
        is_shrinking: bool,
    ) -> (RunResult, usize) {
        let (timeout, hang_time) = (self.timeout, self.hang_time);
        let early_limit = if is_shrinking {
            shrink_timeout(self.slowest)
        } else {
            Duration::MAX
        };
        let limit = |activity| match (activity, timeout) {
            // A concurrent run has a limit of its own.
            (Activity::Idle, _) => Duration::MAX,
            (
                Activity::Apply | Activity::Invariant | Activity::Finish | Activity::Property,
                Some(timeout),
            ) => timeout.saturating_add(GRACE).min(early_limit),
            _ => hang_time.min(early_limit),
        };
        let mut process = match self.process.take().map_or_else(|| self.start(), Ok) {
            Ok(process) => process,
            Err(error) => return self.stop(error),
        };
        process.send(request);
        let made = process.receive(|_| Duration::MAX);
        let started = Instant::now();
        let (made, reply) = match made.map(|line| Message::from_line(&line).flatten()) {
            Ok(None) => (None, Ok(String::new())),
            Ok(Some(made)) => (Some(made), process.receive(limit)),
            // A thread that an earlier case left behind may have killed it.
            Err(no_reply) => (Some(own), Err(no_reply)),
        };
        if !matches!(reply, Err(NoReply::Hung(_))) {
            self.slowest = self.slowest.max(started.elapsed());
        }

        let printed = process.take_printed();
        let result = match reply {
            Ok(line) => {
                // As if the case had run here, the test harness gets what it printed.
                printed.iter().for_each(|line| eprintln!("{line}"));
                self.process = Some(process);
                Message::from_line(&line)
            }
            Err(no_reply) => Some(result_without_reply(
                &no_reply,
                process.position(),
                length,
                &printed,
            )),
        };
        match result.filter(|_| made.is_some_and(|made| self.is_same_case(own, made, is_new))) {
            Some(result) => result,
            None if is_new => self.stop(
                "the child process made another case than this one: \
                 the test and its model must do the same each time they run"
                    .to_owned(),
            ),
            // quickcheck shrinks a hash set in its own order, which differs between processes.
            None => (Outcome::Passed.into(), 0),
        }
    }

    fn is_same_case(&mut self, own: CaseHash, made: CaseHash, is_new: bool) -> bool {
        if is_new {
            self.is_text_portable = own.text == made.text;
        }
        own.kinds == made.kinds && (own.text == made.text || !self.is_text_portable)
    }

    fn stray_panics(&mut self, request: &str) -> Vec<StrayPanic> {
        let Some(process) = &mut self.process else {
            return Vec::new();
        };
        process.send(request);
        // If the child has died meanwhile, the next case finds that out.
        let reply = process.receive(|_| Duration::MAX).unwrap_or_default();
        Message::from_line(&reply).unwrap_or_default()
    }

    fn start(&self) -> Result<Process, String> {
        // The child does again all that the test has done so far, and may be slower at it.
        static FIRST_CHILD: LazyLock<Instant> = LazyLock::new(Instant::now);
        let limit = START_TIME
            .max(self.hang_time)
            .saturating_add(2 * FIRST_CHILD.elapsed());
        let spawn = |command| Process::spawn(command, self.journal.id);
        let mut process = (self.invocation.child().and_then(spawn))
            .map_err(|error| format!("no child process could be started: {error}"))?;
        let journals = lock(&JOURNALS);
        let own = journals
            .iter()
            .filter(|(test, _)| test == self.invocation.name());
        let own = Vec::from_iter(own.map(|(_, journal)| journal.clone()));
        drop(journals);
        process.send(&own.to_line());
        let ready = process.receive(|_| limit);
        let printed = process.take_printed();
        match ready {
            Ok(_) => Ok(process),
            Err(_) => Err(format!(
                "the child process, which runs this test again, did not come to the check{}",
                output_tail(&printed)
            )),
        }
    }

    fn stop(&mut self, error: String) -> (RunResult, usize) {
        let fault = Fault::unlocated(Cause::Check, error.clone());
        self.error = Some(error);
        let evidence = Evidence::unrun(Activity::Idle, fault);
        (Outcome::Stopped(evidence).into(), 0)
    }
}

/// The result of a run of `length` commands whose process was lost, and its progress.
fn result_without_reply(
    no_reply: &NoReply,
    mut position: Position,
    length: usize,
    printed: &[String],
) -> (RunResult, usize) {
    let fault = match no_reply {
        NoReply::Hung(limit) => Fault::hang(*limit),
        NoReply::Died(status) => {
            let overflowed = printed
                .iter()
                .any(|line| line.contains("overflowed its stack"));
            let how = match status {
                _ if overflowed => "a stack overflow".to_owned(),
                Some(status) => status.to_string(),
                None => "an unknown status".to_owned(),
            };
            let message = format!("the process ended with {how}{}", output_tail(printed));
            Fault::unlocated(Cause::Crash(how), message)
        }
    };
    let is_at_command = matches!(
        position.activity,
        Activity::Apply | Activity::Postcondition | Activity::Invariant
    );
    let progress = if is_at_command { position.number } else { 0 };
    if position.activity == Activity::Idle {
        position.number = length;
    }
    let evidence = Evidence::new(position, fault);
    match position.activity {
        Activity::SetUp => (Outcome::Stopped(evidence).into(), progress),
        _ => (Outcome::Failed(evidence).into(), progress),
    }
}

/// The last lines that a child printed, each after a line break. A backtrace would crowd out
/// the message before it.
fn output_tail(printed: &[String]) -> String {
    let is_frame = |line: &str| {
        let start = line.trim_start();
        let is_numbered = start
            .split_once(": ")
            .is_some_and(|(n, _)| n.parse::<u32>().is_ok());
        start.len() < line.len() && (is_numbered || start.starts_with("at "))
    };
    let is_shown = |line: &&String| !line.is_empty() && !is_frame(line);
    let lines = Vec::from_iter(printed.iter().filter(is_shown));
    let last = &lines[lines.len().saturating_sub(TAIL_LINES)..];
    last.iter().map(|line| format!("\n{line}")).collect()
}
