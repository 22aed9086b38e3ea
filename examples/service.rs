//! Checks a tokio task that keeps notes, and shows the report. The service makes
//! the ids, so the model names them with `Var`s.

use std::collections::BTreeMap;

use fugato::{AsyncSystem, Check, Draw, Model, Step, Var, Vars, Verdict, ensure_eq};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinHandle;

enum Request {
    Create(String, oneshot::Sender<usize>),
    Read(usize, oneshot::Sender<Option<String>>),
    Delete(usize),
    Stop,
}

/// The system under test.
async fn serve(ready: oneshot::Sender<()>, mut requests: mpsc::Receiver<Request>) {
    let mut notes = BTreeMap::new();
    _ = ready.send(());
    while let Some(request) = requests.recv().await {
        match request {
            Request::Create(text, reply) => {
                // The bug: after a deletion, this id may still be in use.
                let id = notes.len();
                notes.insert(id, text);
                _ = reply.send(id);
            }
            Request::Read(id, reply) => _ = reply.send(notes.get(&id).cloned()),
            Request::Delete(id) => _ = notes.remove(&id),
            Request::Stop => break,
        }
    }
}

type Notes = BTreeMap<Var, String>;

#[derive(Clone, Debug, Model)]
#[model(state = Notes)]
enum Command {
    #[model(next_state = |notes, note, text| notes.insert(*note, text.clone()))]
    Create(
        Var,
        #[model(args = |_, draw| draw.string(0..8, 'a'..='z'))] String,
    ),
    Read(#[model(args = any_note)] Var),
    #[model(next_state = |notes, note| notes.remove(note))]
    Delete(#[model(args = any_note)] Var),
}

fn any_note(notes: &Notes, draw: &mut Draw) -> Var {
    *draw.pick(notes.keys())
}

struct Client {
    requests: mpsc::Sender<Request>,
    service: JoinHandle<()>,
    ids: Vars<usize>,
}

impl Client {
    async fn start() -> Self {
        let (requests, inbox) = mpsc::channel(8);
        let (ready, started) = oneshot::channel();
        let service = tokio::spawn(serve(ready, inbox));
        started.await.expect("the service starts");
        Self {
            requests,
            service,
            ids: Vars::new(),
        }
    }

    async fn ask<T>(&self, request: impl FnOnce(oneshot::Sender<T>) -> Request) -> Verdict<T> {
        let (reply, answer) = oneshot::channel();
        self.requests.send(request(reply)).await?;
        Ok(answer.await?)
    }
}

impl AsyncSystem<Command> for Client {
    /// The text that was read.
    type Output = Option<String>;

    async fn apply(&mut self, command: &Command) -> Verdict<Option<String>> {
        match command {
            Command::Create(note, text) => {
                let id = self
                    .ask(|reply| Request::Create(text.clone(), reply))
                    .await?;
                self.ids.insert(note, id);
            }
            Command::Read(note) => {
                return self.ask(|reply| Request::Read(self.ids[note], reply)).await;
            }
            Command::Delete(note) => self.requests.send(Request::Delete(self.ids[note])).await?,
        }
        Ok(None)
    }

    fn postcondition(step: &Step<Command>, text: &Option<String>) -> Verdict {
        if let Command::Read(note) = step.command {
            ensure_eq!(text.as_ref(), step.before.get(note));
        }
        Ok(())
    }

    /// Waiting for the task also brings out a panic in it.
    async fn tear_down(&mut self) -> Verdict {
        _ = self.requests.send(Request::Stop).await;
        Ok((&mut self.service).await?)
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    // A test would call `sequential_async`, which panics with the same report.
    let check = Check::new();
    let result = check
        .try_sequential_async(async |_| Client::start().await)
        .await;
    println!("{}", result.expect_err("the planted bug shows"));
}
