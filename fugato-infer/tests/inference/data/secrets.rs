//! What stays out of models and messages, and what still gets in.

use fugato_infer::{Format, Inferred, Log, LogBuilder};

use super::systems::log_of;

/// Sixty traces of two events, which take these states in turn.
fn recurring(states: &[impl AsRef<str>]) -> Log {
    let states = states.iter().cycle().take(60).map(|it| it.as_ref());
    log_of(states.map(|it| vec![("open", it.into()), ("close", it.into())]))
}

/// The file of a model, which must accept its log and give tests.
fn file(log: &Log) -> String {
    let model = Inferred::new(log).unwrap();
    model.check(log).unwrap();
    model.tour().unwrap()[0].concrete(1).unwrap();
    model.to_document().to_json()
}

#[track_caller]
fn assert_hides(states: &[impl AsRef<str>], secret: &str) {
    let file = file(&recurring(states));
    assert!(!file.contains(secret), "{secret} is in {file}");
}

#[track_caller]
fn assert_keeps(states: &[impl AsRef<str>], value: &str) {
    let file = file(&recurring(states));
    assert!(file.contains(value), "{value} is not in {file}");
}

#[test]
fn a_text_that_never_changes_is_unchanging_and_has_no_value() {
    assert_hides(&["note = tulip"], "tulip");
    assert_hides(&["note = tulip", "note = \"\"", "note = null"], "tulip");
    assert_hides(&["args = [login, tulip]"], "tulip");
    assert_hides(&["args = [get, tulip]", "args = [put, tulip]"], "tulip");
    let few = log_of((0..6).map(|_| vec![("a", "x=tulip".into()), ("b", "x=tulip".into())]));
    let model = Inferred::new(&few).unwrap();
    assert_eq!(format!("{:?}", model.invariants()), "[x == old x]");
    let check = |a: &str, b: &str| model.check(&log_of([vec![("a", a.into()), ("b", b.into())]]));
    check("x=aster", "x=aster").unwrap();
    let error = check("x=aster", "x=tulip").unwrap_err().to_string();
    assert!(
        error.contains(r#"of {x: "***"}, which was {x: "***"}"#),
        "{error}"
    );
}

#[test]
fn recurring_choices_are_kept() {
    for text in [
        "admin",
        "NOT_FOUND",
        "/api/v2",
        "eu-west-1",
        "bad token",
        "größe",
        "404",
    ] {
        assert_keeps(&[format!("x = {text:?}"), "x = other".into()], text);
    }
    assert_keeps(&["tags = [red]", "tags = [red, blue]", "tags = []"], "blue");
}

#[test]
fn keys_that_recur_are_no_choices() {
    for text in [
        "hunter2",
        "f3a9c1d27b",
        "QxTrLmZpWk",
        "my-token-2",
        "Bearer abc-1234",
        "pg://u:tulip@db",
    ] {
        assert_hides(&[format!("x = {text:?}"), "x = k9Zp2Qw7Lm".into()], text);
        assert_hides(&[&format!("x = [{text:?}]"), "x = [on]", "x = [off]"], text);
    }
    assert_hides(&["x = [\"--password\", tulip]", "x = [ls]"], "tulip");
    let once = ["on", "off", "on", "off", "tulip"].map(|it| vec![("a", format!("x={it}"))]);
    assert!(!file(&log_of(once)).contains("tulip"));
}

#[test]
fn names_guard_texts_numbers_and_arrays_word_by_word() {
    for name in [
        "db_pass",
        "userPin",
        "otp_code",
        "app.auth.value",
        "APIKey",
        "PGPASSWORD2",
    ] {
        assert_hides(
            &["tulip", "aster"].map(|it| format!("{name} = {it}")),
            "tulip",
        );
        assert_hides(&[format!("{name} = 48213")], "4821");
        assert_hides(&[format!("{name} = -48213.5")], "4821");
        assert_hides(&[format!("{name} = [71, 83, 62, 94]")], "== 71");
    }
    for name in [
        "monkey",
        "author",
        "spin",
        "passenger",
        "token_type",
        "sortKey",
    ] {
        assert_keeps(
            &["tulip", "aster"].map(|it| format!("{name} = {it}")),
            "tulip",
        );
        assert_keeps(&[format!("{name} = 48213")], "== 48213");
    }
    assert_keeps(&["tokens = 7654"], "tokens == 7654");
}

#[test]
fn a_copy_of_a_secret_is_secret() {
    assert_hides(
        &["pwd = tulip, x = \"said tulip\"", "pwd = tulip, x = no"],
        "tulip",
    );
    assert_hides(&["url = \"pg://u:tulip@db\", x = tulip", "x = no"], "tulip");
    assert_hides(&["pin = 48213, typed = 48213"], "4821");
    assert_hides(
        &["pin = [71, 83, 62, 94], typed = [71, 83, 62, 94]"],
        "== 71",
    );
}

#[test]
fn a_secret_is_no_name_of_a_variable() {
    assert_hides(&["n = 1, hits.f3a9c1d27b = 1"], "f3a9c1d27b");
    assert_hides(&["n = 1, sessions.hunter2.age = 1"], "hunter2");
    assert_hides(&["token = tulip, hits.tulip = 1"], "tulip");
    for name in [
        "latency.p99_millis",
        "sha256sum",
        "tokens.used",
        "node12.ipv4Address",
    ] {
        assert_keeps(&[format!("{name} = 1")], &format!("{name} == 1"));
    }
}

#[test]
fn the_user_may_name_a_variable() {
    let mut log = recurring(&["key = build-20431, note = tulip"]);
    let error = log.keep_values("kye").unwrap_err().to_string();
    assert!(error.contains("the nearest is `key`"), "{error}");
    log.keep_values("key").unwrap();
    assert!(!file(&log).contains("tulip"));
    let model = Inferred::from_document(&Inferred::new(&log).unwrap().to_document()).unwrap();
    let error = model
        .check(&recurring(&["key = build-7, note = tulip"]))
        .unwrap_err();
    let expected = r#"`key == "build-20431"` is false of {key: "build-7"}"#;
    assert!(error.to_string().contains(expected), "{error}");
}

#[test]
fn a_message_shows_only_what_it_is_about() {
    let state = |role, n| format!("role = {role}, n = {n}, pin = 48213, note = tulip");
    let model = Inferred::new(&recurring(&[state("admin", 1), state("user", 1)])).unwrap();
    let case = model.tour().unwrap()[0].concrete(1).unwrap();
    for (state, expected) in [
        (state("user", 7), "`n == 1` is false of {n: 7}"),
        (state("user", 48213), "`n == 1` is false of {n: ***}"),
        (
            state("aster", 1),
            r#"`role in {"admin", "user"}` is false of {role: "***"}"#,
        ),
    ] {
        let error = model.check(&recurring(&[&state])).unwrap_err().to_string();
        assert!(error.contains(&format!("{expected}\n")), "{error}");
        let observed = case.as_slice()[0].check(None, &state.parse().unwrap());
        assert_eq!(observed.unwrap_err().to_string(), expected);
    }
}

fn named(event: &str) -> String {
    let mut log = LogBuilder::new();
    log.event("t", event).unwrap();
    log.finish().unwrap().event_types()[0].clone()
}

#[test]
fn credentials_in_events_are_masked() {
    for (masked, secret) in [
        ("connect pg://app:***@db/prod", "tulip"),
        ("redis://:***@db now", "tu/lip"),
        ("GET /a?api_key=***&page=2", "tulip"),
        ("user=ann, pwd=***, port=1", "tu&li,p"),
        ("Cookie: ***", "a=tulip; b=aster"),
        ("GET /a?key=***", "hunter2"),
        ("login password: ***", "tulip"),
        ("login with password *** failed", "hunter2"),
        (r#"body {"user":"ann","password":"***"}"#, "open sesame"),
        ("mysql --password *** -h db", "tulip"),
        ("mysql -u root -p***", "tulip"),
        ("curl -u ann:*** host", "tulip"),
        ("Authorization: Basic ***", "tulip"),
        ("sent Bearer ***", "abc-1234"),
        ("using ***", "sk_live_abcdefgh"),
        ("using ***", "f3a9c1d27bf3a9c1d27bf3a9"),
        ("M!token=***", "tulip"),
    ] {
        assert_eq!(named(&masked.replace("***", secret)), masked);
        assert_eq!(named(masked), masked);
    }
}

#[test]
fn ordinary_events_keep_their_names() {
    for event in [
        "Failed password for root",
        "password: incorrect",
        "auth=success",
        "token: expired",
        "put key=a",
        "used tokens=1200",
        "Token::new",
        "GET http://h:80/@me",
        "ssh://git@h:22/a",
        "author=ann",
        "AbstractSingletonProxyFactoryBean2",
    ] {
        assert_eq!(named(event), event);
    }
}

#[test]
fn an_error_about_a_line_masks_its_credentials() {
    for line in ["set password=tulip\n", "pwd=tulip\n"] {
        let error = Format::new().pattern(r"(?<TYPE>\d+)").read_str(line);
        let error = error.unwrap_err().to_string();
        assert!(
            error.contains("no pattern matches") && !error.contains("tul"),
            "{error}"
        );
    }
}
