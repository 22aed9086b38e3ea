//! What a request asks for, and the form of its reply.

use http_body_util::Full;
use hyper::body::Bytes;
use hyper::header::{ALLOW, CACHE_CONTROL, CONTENT_TYPE, HeaderValue, X_CONTENT_TYPE_OPTIONS};
use hyper::http::request::Parts;
use hyper::{Response, StatusCode};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

pub enum Call {
    Load(String),
    HasNext,
    GetNext,
    GetData,
    SetData(String),
    Restart,
    Fail,
    GetStatistics,
}

/// The members of an `ok` reply as an object, or the error of a `nok`.
pub type Answer = Result<Value, String>;

/// A request that does not reach the walk.
pub struct Refusal {
    status: StatusCode,
    reason: String,
    allow: Option<&'static str>,
}

impl Refusal {
    pub fn new(status: StatusCode, reason: impl Into<String>) -> Self {
        Self {
            status,
            reason: reason.into(),
            allow: None,
        }
    }

    /// GraphWalker's clients read an error only from a reply with status 200.
    fn bad_input(reason: &str) -> Self {
        Self::new(StatusCode::OK, reason)
    }
}

impl Call {
    pub fn parse(head: &Parts, body: &[u8]) -> Result<Self, Refusal> {
        // With the query, since a script may have a bare `?`.
        let target = head.uri.path_and_query().map_or("", |it| it.as_str());
        let rest = target.strip_prefix("/graphwalker/").unwrap_or_default();
        let (name, tail) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
        let argument = tail.strip_prefix('/').unwrap_or_default();
        let (method, call) = match (name, argument) {
            ("load", "") => ("POST", Self::load(head, body)),
            ("hasNext", "") => ("GET", Ok(Self::HasNext)),
            ("getNext", "") => ("GET", Ok(Self::GetNext)),
            ("getData", "") => ("GET", Ok(Self::GetData)),
            ("setData", script) => ("PUT", Self::set_data(script)),
            ("restart", "") => ("PUT", Ok(Self::Restart)),
            ("fail", _) => ("PUT", Ok(Self::Fail)),
            ("getStatistics", "") => ("GET", Ok(Self::GetStatistics)),
            _ => {
                let reason = "unknown path; under /graphwalker/ there are load, hasNext, getNext, \
                    getData, setData/SCRIPT, restart, fail/REASON and getStatistics";
                return Err(Refusal::new(StatusCode::NOT_FOUND, reason));
            }
        };
        if head.method != method {
            let reason = format!("{name} takes {method}, not {}", head.method);
            return Err(Refusal {
                allow: Some(method),
                ..Refusal::new(StatusCode::METHOD_NOT_ALLOWED, reason)
            });
        }
        call
    }

    fn load(head: &Parts, body: &[u8]) -> Result<Self, Refusal> {
        if let Some(kind) = head.headers.get(CONTENT_TYPE) {
            let kind = kind.to_str().unwrap_or_default().to_ascii_lowercase();
            let kind = kind.split(';').next().unwrap_or_default().trim();
            if !matches!(kind, "text/plain" | "application/json") {
                let reason = "load takes the content type text/plain or application/json";
                return Err(Refusal::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, reason));
            }
        }
        let text = str::from_utf8(body).or(Err(Refusal::bad_input("load: not valid UTF-8")))?;
        Ok(Self::Load(text.trim_start_matches('\u{feff}').into()))
    }

    fn set_data(script: &str) -> Result<Self, Refusal> {
        match percent_decode_str(script).decode_utf8() {
            Ok(script) if !script.is_empty() => Ok(Self::SetData(script.into())),
            Ok(_) => Err(Refusal::bad_input(
                "setData needs a script, as in setData/x=1",
            )),
            Err(_) => Err(Refusal::bad_input("setData: the script is not valid UTF-8")),
        }
    }
}

pub fn response(outcome: Result<Answer, Refusal>) -> Response<Full<Bytes>> {
    let (status, allow, answer) = match outcome {
        Ok(answer) => (StatusCode::OK, None, answer),
        Err(refusal) => (refusal.status, refusal.allow, Err(refusal.reason)),
    };
    let result = if answer.is_ok() { "ok" } else { "nok" };
    let mut body = answer.unwrap_or_else(|error| json!({ "error": error }));
    body["result"] = result.into();
    let mut response = Response::new(body.to_string().into());
    *response.status_mut() = status;
    let headers = [
        (CONTENT_TYPE, "text/plain; charset=utf-8"),
        (CACHE_CONTROL, "no-store"),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    let headers = headers.into_iter().chain(allow.map(|it| (ALLOW, it)));
    (response.headers_mut()).extend(headers.map(|(name, it)| (name, HeaderValue::from_static(it))));
    response
}
