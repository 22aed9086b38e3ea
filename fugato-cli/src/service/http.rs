//! The HTTP server, with its limits.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;
use std::{io, thread};

use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::{Body, Bytes, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};

use super::access::Access;
use super::call::{self, Answer, Call, Refusal};

const MAX_BODY_MEBIBYTES: usize = 16;
/// The request line and the headers together.
const MAX_HEAD_BYTES: usize = 64 << 10;
const MAX_CONNECTIONS: usize = 64;
/// For the head of a request to arrive, and again for its body.
const READ_TIMEOUT: Duration = Duration::from_secs(30);

type Job = (Call, oneshot::Sender<Answer>);

/// A listening socket, served by a thread of its own.
pub struct Server {
    address: SocketAddr,
    jobs: mpsc::Receiver<Job>,
}

impl Server {
    pub fn start(host: &str, port: u16) -> io::Result<Self> {
        let mut runtime = tokio::runtime::Builder::new_current_thread();
        let runtime = runtime.enable_all().build()?;
        let listener = runtime.block_on(TcpListener::bind((host, port)))?;
        let address = listener.local_addr()?;
        let access = Access {
            name: host.into(),
            is_loopback: address.ip().is_loopback(),
        };
        let (sender, jobs) = mpsc::channel(1);
        let handler = Arc::new(Handler { access, sender });
        thread::Builder::new().spawn(move || runtime.block_on(handler.accept(listener)))?;
        Ok(Self { address, jobs })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Waits for a call, and gives it with the place for its answer.
    pub fn next_call(&mut self) -> Option<Job> {
        self.jobs.blocking_recv()
    }
}

struct Handler {
    access: Access,
    sender: mpsc::Sender<Job>,
}

impl Handler {
    async fn accept(self: Arc<Self>, listener: TcpListener) {
        let mut open = VecDeque::<JoinHandle<()>>::new();
        loop {
            let Ok((stream, _)) = listener.accept().await else {
                // The cause may pass, as a lack of file descriptors does.
                sleep(Duration::from_millis(100)).await;
                continue;
            };
            open.retain(|task| !task.is_finished());
            // Refusing the new connection would let stalled clients shut the others out.
            if open.len() == MAX_CONNECTIONS
                && let Some(oldest) = open.pop_front()
            {
                oldest.abort();
            }
            open.push_back(tokio::spawn(self.clone().serve_connection(stream)));
        }
    }

    async fn serve_connection(self: Arc<Self>, stream: TcpStream) {
        let _ = stream.set_nodelay(true);
        let service = service_fn(|request| async {
            Ok::<_, Infallible>(call::response(self.answer(request).await))
        });
        // A broken connection is its client's concern alone.
        let _ = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(READ_TIMEOUT)
            .max_header_size(MAX_HEAD_BYTES)
            .half_close(true)
            .serve_connection(TokioIo::new(stream), service)
            .await;
    }

    async fn answer(&self, request: Request<Incoming>) -> Result<Answer, Refusal> {
        let (head, body) = request.into_parts();
        (self.access.admit(&head)).map_err(|reason| Refusal::new(StatusCode::FORBIDDEN, reason))?;
        let call = Call::parse(&head, &read(body).await?)?;
        let (reply, answer) = oneshot::channel();
        // If this fails, `reply` is dropped, and so the next line fails too.
        let _ = self.sender.send((call, reply)).await;
        let stopped = || Refusal::new(StatusCode::SERVICE_UNAVAILABLE, "the walk has stopped");
        answer.await.map_err(|_| stopped())
    }
}

async fn read(body: Incoming) -> Result<Bytes, Refusal> {
    let limit = MAX_BODY_MEBIBYTES << 20;
    let too_large = || {
        let reason = format!("the body is larger than the limit of {MAX_BODY_MEBIBYTES} MiB");
        Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, reason)
    };
    if body.size_hint().lower() > limit as u64 {
        return Err(too_large());
    }
    // Each chunk is copied, since a list of tiny chunks takes far more memory than their bytes.
    let gather = async {
        let (mut body, mut bytes) = (Limited::new(body, limit), Vec::new());
        while let Some(frame) = body.frame().await {
            let frame = frame.map_err(|cause| match cause.is::<LengthLimitError>() {
                true => too_large(),
                false => Refusal::new(StatusCode::BAD_REQUEST, cause.to_string()),
            })?;
            bytes.extend_from_slice(&frame.into_data().unwrap_or_default());
        }
        Ok(bytes.into())
    };
    timeout(READ_TIMEOUT, gather).await.unwrap_or_else(|_| {
        let reason = format!("the body took more than {READ_TIMEOUT:?} to arrive");
        Err(Refusal::new(StatusCode::REQUEST_TIMEOUT, reason))
    })
}
