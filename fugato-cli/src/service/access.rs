//! Keeps web pages away from the service: a browser on this machine can reach loopback.

use std::net::IpAddr;

use hyper::header::{HOST, ORIGIN, REFERER};
use hyper::http::request::Parts;
use hyper::http::uri::Authority;

/// Browsers send these, and other clients do not.
const PAGE_HEADERS: [&str; 3] = ["origin", "referer", "sec-fetch-site"];

pub struct Access {
    /// The value of `--host`.
    pub name: String,
    pub is_loopback: bool,
}

impl Access {
    /// `Err` says why a request is refused.
    pub fn admit(&self, head: &Parts) -> Result<(), String> {
        let values = |name: &str| {
            let values = head.headers.get_all(name).into_iter();
            values.map(|value| String::from_utf8_lossy(value.as_bytes()).to_ascii_lowercase())
        };
        let [host] = &Vec::from_iter(values(HOST.as_str()))[..] else {
            return Err("a request needs one Host header".into());
        };
        // Between containers, the service goes by names that it cannot know. A page whose
        // owner has pointed a name here sends an Origin with every POST and PUT.
        let is_from_page = (PAGE_HEADERS.iter()).any(|name| head.headers.contains_key(*name));
        let takes_any_name = !self.is_loopback && !is_from_page;
        let is_known =
            (host.parse::<Authority>()).is_ok_and(|it| takes_any_name || self.is_own(&it));
        if !is_known || host.contains('@') {
            return Err(format!(
                "the Host {host:?} is foreign; use the service's address, or the name of --host"
            ));
        }
        let origin = format!("http://{host}");
        let is_foreign = values(ORIGIN.as_str()).any(|it| it != origin)
            // The GET of an image has no Origin, and getNext is a GET.
            || values("sec-fetch-site").any(|it| it != "none" && it != "same-origin")
            || values(REFERER.as_str()).any(|it| !it.starts_with(&format!("{origin}/")));
        match is_foreign {
            true => Err("the request comes from a web page of a foreign origin".into()),
            false => Ok(()),
        }
    }

    /// Any other name may be one whose owner has pointed it here. The port is not
    /// compared, since a tunnel changes it.
    fn is_own(&self, authority: &Authority) -> bool {
        let host = authority.host();
        match host.trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(address) => address.is_loopback() || !self.is_loopback,
            Err(_) => host == "localhost" || host.eq_ignore_ascii_case(&self.name),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_open_service_takes_addresses_and_its_own_name() {
        let access = Access {
            name: "Walker".into(),
            is_loopback: false,
        };
        let is_own = |host: &str| access.is_own(&host.parse().unwrap());
        assert!(is_own("walker:8887") && is_own("192.0.2.1") && is_own("[2001:db8::1]:1"));
        assert!(!is_own("walker.example") && !is_own("192.0.2.1.example"));
    }
}
