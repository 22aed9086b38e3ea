use fugato_infer::{Format, Network};

use super::read;

#[test]
fn a_mistake_is_an_error_that_names_its_line() {
    let cases = [
        ("1,0 a; 1,x b", "log:2: the vector clock `1,x` is not"),
        (
            "1,0 a; 1,0,1 b",
            "log:2: the clock has 3 numbers, and the one on line 1 has 2",
        ),
        ("1,0 a; 1,0 b", "log:2: the clock is the same as at log:1"),
        ("0,0 a", "log:1: the clock is inconsistent"),
        (
            "0,1 a; 1,1 b; 2,0 c",
            "log:3: the clock is inconsistent: it is concurrent with that at log:2",
        ),
        (
            "1,1 a",
            "log:1: the clock raises the counts of processes 0 and 1",
        ),
        ("1,0 N!x", "log:1: the channel N is not declared"),
        (
            "0,1 M!x",
            "log:1: this is an event of process 1, but M goes from 0 to 1",
        ),
        ("1,0 a; 1,1 M?x", "log:2: M?x has no send"),
        (
            "1,0 M!x; 0,1 M?x",
            "log:2: M?x has no send that happens before it",
        ),
        (
            "1,0 M!x; 2,0 M!y; 2,1 M?y",
            "log:3: M?y has no send: the next message in M is x, from log:1",
        ),
        ("1,0 M!x; --; 1,0 a; 1,1 M?x", "log:4: M?x has no send"),
    ];
    for (lines, expected) in cases {
        let error = read("M:0->1", lines).unwrap_err();
        assert!(error.starts_with(expected), "{error}");
    }
    assert!(
        read("M:0-1", "1,0 a")
            .unwrap_err()
            .contains("such as M:0->1")
    );
    assert!(
        read("M:0->1;M:1->0", "1,0 a")
            .unwrap_err()
            .contains("twice")
    );
    assert!(
        read("", &format!("{} a", ["1"; 65].join(",")))
            .unwrap_err()
            .contains("over 64 processes")
    );
    assert!(
        Format::new()
            .channels("M:0->1")
            .read_str("a")
            .unwrap_err()
            .to_string()
            .contains("no vector clocks")
    );
}

#[test]
fn a_type_of_two_processes_is_two_types() {
    let log = read("", "1,0 tick; 0,1 tick; 0,2 done!").unwrap();
    assert_eq!(log.event_types(), ["done!", "tick@0", "tick@1"]);
    assert!(
        log.invariants()
            .iter()
            .any(|it| it.to_string() == "tick@0\tACwith\ttick@1")
    );
}

#[test]
fn processes_may_have_names_and_states_in_either_syntax() {
    let text = Format::new()
        .pattern(r"\{(?<STATE>.*)\}")
        .pattern("(?<PID>)(?<VTIME>)(?<TYPE>)");
    let text = text
        .channels("M:client->server")
        .read_str("client 5,0 M!x\n{n = 1}\nserver 7,3 M?x");
    let json = Format::json_lines("e")
        .clock_field("t")
        .process_field("p")
        .state_field("s");
    let json = json.channels("M: client -> server").read_str(concat!(
        r#"{"p": "client", "t": [5, 0], "e": "M!x", "s": {"n": 1}}"#,
        "\n",
        r#"{"p": "server", "t": "7,3", "e": "M?x"}"#
    ));
    let [text, json] = [text, json].map(|log| Network::new(&log.unwrap()).unwrap());
    assert_eq!(text.to_document(), json.to_document());
    let case = text.tour().unwrap()[0].concrete(1).unwrap();
    assert_eq!(
        format!("{:?}", case.as_slice()),
        r#"[client does "M!x" {n: 1}, server does "M?x"]"#
    );
}

#[test]
fn a_message_may_be_left_in_a_channel_if_the_log_leaves_one() {
    let network = Network::new(&read("M:0->1", "1,0 M!x; 2,0 M!y; 1,1 M?x").unwrap()).unwrap();
    assert_eq!(network.tour().unwrap()[0].steps().len(), 3);
}

#[test]
fn channels_without_semicolons_are_a_mistake_of_the_option() {
    for channels in ["A:0->1,B:1->0", "A:0->1 B:1->0", "A:0->1,;B:1->0"] {
        let error = read(channels, "1,0 A!x; 1,1 A?x").unwrap_err();
        assert!(
            error.starts_with("channels (-q)") && error.contains("with `;`"),
            "{error}"
        );
    }
}
