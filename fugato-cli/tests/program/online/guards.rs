//! What the service refuses, and that the walk outlives it.

use std::time::Duration;

use super::Service;
use crate::run;

const DOOR: [&str; 5] = ["v_Shut", "e_Open", "v_Open", "e_Shut", "v_Shut"];

#[test]
fn it_does_not_start_on_bad_arguments() {
    run("online -p 0 -s websocket").assert_fails(1, "use --service RESTFUL");
    run("online -p 0 -e v_Shut").assert_fails(1, "--model");
    run("online -p 0 -m door.json a_star(reached_vertex(v_No))").assert_fails(2, "v_No");
    let first = Service::start("--service RESTFUL");
    let port = first.address.strip_prefix("127.0.0.1:").unwrap();
    run(&format!("online -p {port}")).assert_fails(2, "cannot listen on 127.0.0.1, port");
}

#[test]
fn web_pages_are_refused() {
    let service = Service::start("-m door.json");
    for headers in [
        "Host: rebound.example",
        "Host: graphwalker:8887",
        "Host: localhost.example:8887",
        "Host: rebound.example@localhost",
        "Host: 192.0.2.1",
        "Host: 0.0.0.0",
        "Host: localhost\nHost: rebound.example",
        "Host: rebound.example\nOrigin: http://rebound.example",
        "Host: localhost:1\nOrigin: http://localhost:2",
        "Origin: null",
        "Sec-Fetch-Site: cross-site",
        "Sec-Fetch-Site: same-site",
        "Host: localhost\nReferer: http://localhost.example/",
    ] {
        let (status, body) = service.request("GET getNext", headers, "");
        assert!(status == 403 && body["result"] == "nok", "{headers}");
    }
    for headers in [
        "Host: LocalHost:1\nOrigin: http://localhost:1\nSec-Fetch-Site: same-origin",
        "Host: [::1]:1\nSec-Fetch-Site: none",
    ] {
        assert_eq!(service.request("GET hasNext", headers, "").0, 200);
    }
    assert_eq!(service.finish(), DOOR);
}

#[test]
fn an_open_service_takes_any_name_but_not_from_a_page() {
    let mut service = Service::start("-m door.json --host 0.0.0.0");
    service.address = service.address.replace("0.0.0.0", "127.0.0.1");
    for (headers, status) in [
        ("Host: graphwalker:8887", 200),
        ("Host: model_walker.tests.svc.cluster.local", 200),
        ("Host: 192.0.2.1\nOrigin: http://192.0.2.1", 200),
        ("Host: rebound.example\nOrigin: http://rebound.example", 403),
        (
            "Host: rebound.example\nReferer: http://rebound.example/",
            403,
        ),
        ("Host: rebound.example\nSec-Fetch-Site: same-origin", 403),
        ("Host: graphwalker:8887\nOrigin: http://page.example", 403),
        ("Host: user@graphwalker", 403),
    ] {
        assert_eq!(
            service.request("GET hasNext", headers, "").0,
            status,
            "{headers}"
        );
    }
    assert_eq!(service.finish(), DOOR);
}

#[test]
fn bad_requests_leave_the_walk_intact() {
    let mut service = Service::start("-m door.json");
    // An endless script takes 2 s of CPU time, which is long on a busy machine.
    service.timeout = Duration::from_secs(300);
    assert_eq!([service.next(), service.next()], DOOR[..2]);
    for (text, cause) in [
        ("{\n\"models\": 3}", "load:2:11: invalid type"),
        (r#"{"vertices": [{"id": "a"}]}"#, "it has no generator"),
        ("", "empty"),
    ] {
        let reply = service.load(text);
        assert!(reply["error"].as_str().unwrap().contains(cause), "{reply}");
    }
    service.assert_nok("PUT setData/opened=7;nothing()", "nothing is not defined");
    service.assert_nok("PUT setData/opened=8;for(;;);", "action `opened=8");
    service.assert_nok("PUT setData/x=%22%FF%22", "UTF-8");
    service.assert_nok("PUT setData", "needs a script");
    let long = format!("X-Padding: {}", "x".repeat(64 << 10));
    let chunk = format!("1000001\r\n{}", " ".repeat(0x100_0001));
    for (line, headers, body, status) in [
        ("GET nothing", "", "", 404),
        ("GET getNext/more", "", "", 404),
        ("GET restart", "", "", 405),
        ("HEAD getNext", "", "", 405),
        ("POST load", "Content-Type: text/html", "", 415),
        ("POST load", "Content-Length: 99999999999", "", 413),
        ("POST load", "Transfer-Encoding: chunked", &chunk, 413),
        ("POST load", "Transfer-Encoding: chunked", "what\r\n", 400),
        ("GET getNext", &long, "", 431),
    ] {
        assert_eq!(service.request(line, headers, body).0, status, "{line}");
    }
    assert_eq!(service.ok("GET getData")["data"]["opened"], "1");
    assert_eq!(service.finish(), DOOR[2..]);
}

#[test]
fn stalled_clients_hold_up_nobody() {
    let service = Service::start("-m door.json");
    let halves = [
        "",
        "GET /graphwalker/getNext HTTP/1.1\r\nHost: localhost\r\n",
        "POST /graphwalker/load HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{",
    ];
    let stalled = Vec::from_iter((0..90).map(|index| service.send(halves[index % 3])));
    assert_eq!(service.finish(), DOOR);
    // The oldest has been closed to make room.
    assert_eq!(stalled[0].peek(&mut [0]).unwrap(), 0);
}
