//! The REST service, on loopback.

mod guards;
mod walks;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::time::Duration;

use serde_json::Value;

use crate::command;

struct Service {
    process: Child,
    address: String,
    seed: String,
    /// How long to wait for a reply. At first it is less than the service gives a stalled client.
    timeout: Duration,
}

impl Service {
    fn start(words: &str) -> Self {
        let mut command = command(&format!("online -p 0 {words}"));
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        let mut out = BufReader::new(process.stdout.take().unwrap());
        out.read_line(&mut line).unwrap();
        let rest = line
            .strip_prefix("[HttpServer] Started on http://")
            .unwrap();
        let (address, seed) = rest.trim().split_once("/graphwalker/ with seed ").unwrap();
        Self {
            process,
            address: address.into(),
            seed: seed.into(),
            timeout: Duration::from_secs(20),
        }
    }

    fn with(model: &Value) -> Self {
        let service = Self::start("-o -d 1");
        assert_eq!(service.load(&model.to_string())["result"], "ok");
        service
    }

    /// Opens a connection and sends `text`, of which the service may want only a part.
    fn send(&self, text: &str) -> TcpStream {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(self.timeout)).unwrap();
        let _ = stream.write_all(text.as_bytes());
        stream
    }

    /// Sends a request such as `GET hasNext`. A `Host` is added if `headers` has none.
    fn request(&self, line: &str, headers: &str, body: &str) -> (u16, Value) {
        let (method, path) = line.split_once(' ').unwrap();
        let mut text = format!("{method} /graphwalker/{path} HTTP/1.1\r\nConnection: close\r\n");
        if !headers.contains("Host:") {
            text += &format!("Host: {}\r\n", self.address);
        }
        text.extend(headers.lines().flat_map(|line| [line, "\r\n"]));
        let mut reply = String::new();
        // A refusal of something unread ends with a reset.
        let _ = (self.send(&format!("{text}\r\n{body}"))).read_to_string(&mut reply);
        let (head, body) = reply.split_once("\r\n\r\n").unwrap();
        let body = serde_json::from_str(body).unwrap_or_default();
        (head[9..12].parse().unwrap(), body)
    }

    fn load(&self, text: &str) -> Value {
        let length = format!("Content-Length: {}", text.len());
        self.request("POST load", &length, text).1
    }

    #[track_caller]
    fn ok(&self, line: &str) -> Value {
        let (status, body) = self.request(line, "", "");
        assert!(status == 200 && body["result"] == "ok", "{status} {body}");
        body
    }

    #[track_caller]
    fn assert_nok(&self, line: &str, cause: &str) {
        let (status, body) = self.request(line, "", "");
        assert!(status == 200 && body["result"] == "nok", "{status} {body}");
        assert!(body["error"].as_str().unwrap().contains(cause), "{body}");
    }

    fn has_next(&self) -> bool {
        let reply = self.ok("GET hasNext");
        reply["hasNext"].as_str().unwrap().parse().unwrap()
    }

    fn next(&self) -> String {
        let reply = self.ok("GET getNext");
        reply["currentElementName"].as_str().unwrap().into()
    }

    fn finish(&self) -> Vec<String> {
        std::iter::from_fn(|| self.has_next().then(|| self.next())).collect()
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
