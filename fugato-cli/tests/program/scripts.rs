//! What scripts print, and their time limit.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Stdio;

use serde_json::json;
use tempfile::NamedTempFile;

use crate::{Run, command, names};

/// A model whose one edge has this action.
fn looping(generator: &str, action: &str) -> NamedTempFile {
    let model = json!({"models": [{
        "name": "Loop", "generator": generator, "startElementId": "v",
        "actions": ["print('ready')"],
        "vertices": [{"id": "v", "name": "v_Here"}],
        "edges": [{"id": "e", "name": "e_Turn", "sourceVertexId": "v", "targetVertexId": "v", "actions": [action]}],
    }]});
    let file = NamedTempFile::with_suffix(".json").unwrap();
    std::fs::write(&file, model.to_string()).unwrap();
    file
}

#[test]
fn offline_prints_to_stderr_for_each_step() {
    for generator in ["random(length(9))", "postman(edge_coverage(100))"] {
        let file = looping(generator, "console.log('turn')");
        let run = Run::of(command("offline -o -g").arg(file.path()));
        let turns = names(&run.out).iter().filter(|it| *it == "e_Turn").count();
        assert!(turns > 0);
        assert_eq!(run.errors, format!("ready\n{}", "turn\n".repeat(turns)));

        let recording = NamedTempFile::new().unwrap();
        std::fs::write(&recording, &run.out).unwrap();
        let mut replay = command("offline --replay");
        let replay = Run::of(replay.arg(recording.path()).arg("-g").arg(file.path()));
        assert_eq!(replay.errors, run.errors);

        let other = Run::of(command("offline -m").arg(file.path()).arg(generator));
        assert_eq!(other.errors, run.errors);
    }
}

#[test]
fn online_prints_to_stderr_for_each_step() {
    let file = looping("random(never)", "console.log('turn')");
    let mut command = command("online -p 0 -m");
    command.arg(file.path()).arg("random(never)");
    let mut service = (command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn())
    .unwrap();
    let (mut out, mut line) = (
        BufReader::new(service.stdout.take().unwrap()),
        String::new(),
    );
    out.read_line(&mut line).unwrap();
    let address = line.split('/').nth(2).unwrap();
    for call in ["hasNext", "hasNext", "getNext"].repeat(5) {
        let mut stream = TcpStream::connect(address).unwrap();
        let headers = format!("Host: {address}\r\nConnection: close\r\n");
        write!(stream, "GET /graphwalker/{call} HTTP/1.1\r\n{headers}\r\n").unwrap();
        stream.read_to_end(&mut Vec::new()).unwrap();
    }
    service.kill().unwrap();
    assert_eq!(
        service.wait_with_output().unwrap().stderr,
        b"ready\nturn\nturn\n"
    );
}

/// QuickJS cannot interrupt this built-in, so it runs on until its process ends.
#[test]
fn a_script_that_runs_too_long_ends_the_walk() {
    let file = looping("random(length(9))", "Array(2**32 - 1).join('')");
    let run = Run::of(command("offline -g").arg(file.path()));
    run.assert_fails(2, "edge e_Turn");
    run.assert_fails(2, "it ran for over 2 s");
}

#[cfg(unix)]
#[test]
fn a_suspended_walk_goes_on() {
    let file = looping("random(length(9))", "for (let i = 0; i < 1e6; i++);");
    let mut command = command("offline -g");
    command.arg(file.path()).stdout(Stdio::piped());
    let mut walk = command.stderr(Stdio::piped()).spawn().unwrap();
    // Once the model's own action has printed, the slow ones begin.
    let mut errors = BufReader::new(walk.stderr.take().unwrap());
    errors.read_line(&mut String::new()).unwrap();
    let suspend = format!(
        "sleep 0.05; kill -STOP {0}; sleep 3; kill -CONT {0}",
        walk.id()
    );
    let mut shell = std::process::Command::new("sh");
    assert!(shell.args(["-c", &suspend]).status().unwrap().success());
    assert!(walk.wait_with_output().unwrap().status.success());
}
