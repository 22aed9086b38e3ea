//! One child process, as its parent sees it.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use super::message::Message;
use crate::check::invocation::program;
use crate::execute::{Activity, Position};

/// Tells a process that it is a child, and of which check.
pub(super) const VARIABLE: &str = "FUGATO_CHILD";
/// Starts a reply, among whatever else the child prints.
pub(super) const MARK: &str = "\u{1}fugato\u{1}";
/// How long a child gets to clean up once its requests have ended.
pub(super) const EXIT_TIME: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(10);
/// How many of the lines that a child printed during one request are kept.
const PRINTED_LINES: usize = 1000;

/// Why no reply came.
pub(super) enum NoReply {
    Died(Option<ExitStatus>),
    /// It stayed at one position for this long.
    Hung(Duration),
}

pub(super) struct Process {
    child: Child,
    lines: Receiver<String>,
    /// The child writes its position there before each call, so that it outlives a crash.
    position_file: PathBuf,
    printed: VecDeque<String>,
}

impl Process {
    pub fn spawn(mut command: Command, id: u64) -> io::Result<Self> {
        let name = format!("fugato-{:016x}", RandomState::new().hash_one(()));
        let position_file = std::env::temp_dir().join(name);
        let path = position_file.to_string_lossy().into_owned();
        let (reader, writer) = io::pipe()?;
        command
            .env(VARIABLE, ((program().to_owned(), id), path).to_line())
            .stdin(Stdio::piped())
            .stdout(writer.try_clone()?)
            .stderr(writer);

        let (sender, lines) = mpsc::channel();
        let read = move || {
            for line in BufReader::new(reader).split(b'\n').map_while(Result::ok) {
                _ = sender.send(String::from_utf8_lossy(&line).into_owned());
            }
        };
        thread::Builder::new()
            .name("fugato replies".to_owned())
            .spawn(read)?;
        File::create_new(&position_file)?;
        Ok(Self {
            child: command
                .spawn()
                .inspect_err(|_| _ = fs::remove_file(&position_file))?,
            lines,
            position_file,
            printed: VecDeque::new(),
        })
    }

    /// If the child is dead, that shows when its reply is awaited.
    pub fn send(&mut self, line: &str) {
        if let Some(input) = &mut self.child.stdin {
            _ = input.write_all(format!("{line}\n").as_bytes());
        }
    }

    /// The next reply, unless the child dies or stays at one activity for longer than its `limit`.
    pub fn receive(&mut self, limit: impl Fn(Activity) -> Duration) -> Result<String, NoReply> {
        let (mut seen, mut since, mut polled) = (None, Instant::now(), Instant::now());
        let mut status = None;
        loop {
            match self.lines.recv_timeout(POLL) {
                Ok(line) => {
                    let (text, reply) = line.split_once(MARK).unzip();
                    if text != Some("") {
                        self.printed.push_back(text.unwrap_or(&line).to_owned());
                    }
                    if self.printed.len() > PRINTED_LINES {
                        self.printed.pop_front();
                    }
                    if let Some(reply) = reply {
                        return Ok(reply.to_owned());
                    }
                }
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(NoReply::Died(self.child.wait().ok()));
                }
                // A process that the child started may hold the pipe open.
                Err(RecvTimeoutError::Timeout) if status.is_some() => {
                    return Err(NoReply::Died(status));
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
            if polled.elapsed() < POLL {
                continue;
            }
            (polled, status) = (Instant::now(), self.child.try_wait().unwrap_or(None));
            let position = self.position();
            if seen != Some(position) {
                (seen, since) = (Some(position), polled);
            } else if since.elapsed() >= limit(position.activity) {
                _ = self.child.kill();
                return Err(NoReply::Hung(limit(position.activity)));
            }
        }
    }

    pub fn position(&self) -> Position {
        let bytes = fs::read(&self.position_file).unwrap_or_default();
        Position::unpack(bytes.try_into().map_or(0, u64::from_le_bytes))
    }

    /// What the child has printed since the last call.
    pub fn take_printed(&mut self) -> Vec<String> {
        self.printed.drain(..).collect()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        let started = Instant::now();
        while matches!(self.child.try_wait(), Ok(None)) && started.elapsed() < EXIT_TIME {
            thread::sleep(Duration::from_millis(1));
        }
        _ = self.child.kill();
        _ = self.child.wait();
        _ = fs::remove_file(&self.position_file);
    }
}
