//! Keeps scripts to their limit of CPU time.
//!
//! QuickJS looks at the time only every 10,000 calls or turns of a loop, and never within
//! `join`, `sort`, a search of a string or `BigInt` arithmetic. Nothing can stop those, so
//! a script that might use one runs on another thread, which the caller can give up on.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;

use super::clock::ThreadClock;
use super::engine::{Engine, Input, Outcome, Output, too_slow};
use super::source::{Script, ScriptId};

/// The CPU time for one run of a script.
const TIME_LIMIT: Duration = Duration::from_secs(2);
/// How often to read the clock of a thread that has not answered.
const POLL: Duration = Duration::from_millis(50);
/// Room for a script's own limit, whatever `RUST_MIN_STACK` says.
const STACK_SIZE: usize = 2 << 20;
/// How long to spin for a message before sleeping. Waking costs more than most scripts.
const SPIN: Duration = Duration::from_micros(100);
/// After spinning in vain, as on a busy machine, this many waits go without it.
const WAITS_WITHOUT_SPIN: u32 = 32;

const STOPPED: &str = "the script engine has stopped";

type Job = Box<dyn FnOnce(&mut Engine) -> Outcome + Send>;

pub(super) struct Supervisor {
    time_limit: Duration,
    /// For plain scripts, which are most, and cost less than a change of thread.
    engine: Option<Engine>,
    worker: Option<Worker>,
    /// The scripts that have run out of time. A search would wait for them again and again.
    endless: FxHashSet<ScriptId>,
}

impl Default for Supervisor {
    fn default() -> Self {
        Self {
            time_limit: TIME_LIMIT,
            engine: None,
            worker: None,
            endless: FxHashSet::default(),
        }
    }
}

impl Supervisor {
    /// Runs a script, or with no input only compiles it.
    pub fn run(&mut self, id: ScriptId, script: &Script, input: Option<Input>) -> Outcome {
        if self.endless.contains(&id) {
            return Err(too_slow(self.time_limit));
        }
        // An operator on an object calls its `toString`.
        let has_objects = |input: &Input| input.heap.is_some() || input.is_resident;
        let outcome = if script.is_plain && !input.as_ref().is_some_and(has_objects) {
            let engine = match &mut self.engine {
                Some(engine) => engine,
                none => none.insert(Engine::new(self.time_limit)?),
            };
            engine.run(id, script, input)
        } else {
            let script = script.clone();
            self.delegate(Box::new(move |engine| engine.run(id, &script, input)))
        };
        if matches!(&outcome, Err(cause) if *cause == too_slow(self.time_limit)) {
            self.endless.insert(id);
        }
        outcome
    }

    /// Runs a job on the other thread's engine.
    pub fn delegate(&mut self, job: Job) -> Outcome {
        let mut worker = self
            .worker
            .take()
            .map_or_else(|| Worker::start(self.time_limit), Ok)?;
        // If the thread is gone, the next line says so.
        _ = worker.jobs.send(job);
        let outcome = worker.wait(self.time_limit)?;
        self.worker = Some(worker);
        outcome
    }

    /// Lets a script's number be used for another.
    pub fn forget(&mut self, id: ScriptId) {
        self.endless.remove(&id);
        self.engine.iter_mut().for_each(|engine| engine.forget(id));
        if self.worker.is_some() {
            _ = self.delegate(Box::new(move |engine| {
                engine.forget(id);
                Ok((Output::Nothing, String::new()))
            }));
        }
    }
}

/// A thread with an engine. Once this is dropped, it ends as soon as its script lets it.
struct Worker {
    jobs: Sender<Job>,
    outcomes: Inbox<Outcome>,
    clock: ThreadClock,
}

impl Worker {
    fn start(time_limit: Duration) -> Result<Self, String> {
        let ((jobs, inbox), (outbox, outcomes)) = (mpsc::channel::<Job>(), mpsc::channel());
        let (clock_outbox, clocks) = mpsc::channel();
        let serve = move || {
            _ = clock_outbox.send(ThreadClock::current());
            let (mut engine, mut inbox) = (Engine::new(time_limit), Inbox::new(inbox));
            while let Ok(job) = inbox.receive(Duration::MAX) {
                _ = outbox.send(engine.as_mut().map_err(|it| it.clone()).and_then(job));
            }
        };
        let thread = thread::Builder::new().name("fugato scripts".into());
        (thread.stack_size(STACK_SIZE).spawn(serve))
            .map_err(|error| format!("the script engine did not start: {error}"))?;
        let outcomes = Inbox::new(outcomes);
        let clock = clocks.recv().map_err(|_| STOPPED)?;
        Ok(Self {
            jobs,
            outcomes,
            clock,
        })
    }

    /// Waits for the outcome of a job, until the thread has used up its CPU time.
    fn wait(&mut self, time_limit: Duration) -> Result<Outcome, String> {
        let (mut used, mut last) = (Duration::ZERO, None);
        // The engine gets a quarter longer, to stop the script by itself.
        while used < time_limit + time_limit / 4 {
            match self.outcomes.receive(POLL) {
                Ok(outcome) => return Ok(outcome),
                Err(RecvTimeoutError::Disconnected) => return Err(STOPPED.into()),
                Err(RecvTimeoutError::Timeout) => {}
            }
            let now = self.clock.read();
            // One thread cannot use more than the wait, though the process's clock may.
            used += now
                .zip(last)
                .map_or(POLL, |(now, last)| now.saturating_sub(last).min(POLL));
            last = now;
        }
        Err(too_slow(time_limit))
    }
}

struct Inbox<T> {
    messages: Receiver<T>,
    waits_until_spin: u32,
}

impl<T> Inbox<T> {
    fn new(messages: Receiver<T>) -> Self {
        Self {
            messages,
            waits_until_spin: 0,
        }
    }

    fn receive(&mut self, timeout: Duration) -> Result<T, RecvTimeoutError> {
        if self.waits_until_spin == 0 {
            let start = Instant::now();
            while start.elapsed() < SPIN {
                match self.messages.try_recv() {
                    Ok(message) => return Ok(message),
                    Err(_) => std::hint::spin_loop(),
                }
            }
            self.waits_until_spin = WAITS_WITHOUT_SPIN;
        }
        self.waits_until_spin -= 1;
        self.messages.recv_timeout(timeout)
    }
}

#[cfg(test)]
mod tests {
    use std::{env, process};

    use super::*;
    use crate::script::symbols::Symbols;

    /// QuickJS looks at the time in none of these, or far too seldom. They run on until their
    /// process ends, so the test starts itself again in a process of its own.
    #[test]
    fn the_time_limit_holds_within_built_ins() {
        const IS_ALONE: &str = "FUGATO_TEST_IS_ALONE";
        if env::var_os(IS_ALONE).is_none() {
            let mut alone = process::Command::new(env::current_exe().unwrap());
            alone.arg("the_time_limit_holds_within_built_ins");
            let output = alone.env(IS_ALONE, "1").output().unwrap();
            let text = String::from_utf8_lossy(&output.stdout);
            assert!(text.contains("ok. 1 passed"), "{text}");
            return;
        }
        let scripts = [
            "Array(2**32 - 1).join('')",
            "Array(2**32 - 1).sort()",
            "Array(2**32 - 1).flat()",
            "Array(2**32 - 1).copyWithin(0, 1)",
            "[].concat(Array(2**32 - 1))",
            "[].reverse.call({ length: 2**53 })",
            "[].shift.call({ length: 2**53 })",
            "JSON.stringify({}, Array(2**32 - 1))",
            "'a'.repeat(4e6).indexOf('a'.repeat(2e6) + 'b')",
            "/(a+)+b/.test('a'.repeat(99))",
            "x = 3n ** 300000n; for (;;) '' + x * x",
            "a = Array(2**32 - 1); a == ''",
        ];
        let refuse = |text: &str| {
            let mut supervisor = Supervisor {
                time_limit: Duration::from_millis(100),
                ..Supervisor::default()
            };
            let script = Script::new(&Symbols::default(), 0, false, text);
            let input = Input::default();
            let cause = supervisor.run(0, &script, Some(input)).err();
            assert_eq!(
                cause.as_deref(),
                Some("it ran for over 0.1 s of CPU time"),
                "{text}"
            );
        };
        thread::scope(|scope| {
            for text in scripts {
                scope.spawn(move || refuse(text));
            }
        });
    }
}
