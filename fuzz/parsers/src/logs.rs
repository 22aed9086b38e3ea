//! Formats, logs, and the models that are inferred from them.

use fugato::graph::Document;
use fugato::infer::{Format, Inferred, Invariant, Network, State};

pub fn args(text: &str) {
    crate::in_file(text, |path| {
        drop(Format::from_args_file(path).and_then(|it| it.read_str("1 open\n--\n2 close\n")));
    });
}

/// A line with a pattern, a line with a date format, and a log.
pub fn pattern(text: &str) {
    let mut parts = text.splitn(3, '\n');
    let mut part = || parts.next().unwrap_or_default();
    let format = match (Format::new().pattern(part()), part()) {
        (format, "") => format,
        (format, dates) => format.date_format(dates),
    };
    drop(format.read_str(part()));
}

pub fn state(text: &str) {
    if let Ok(state) = text.parse::<State>() {
        let shown = state.to_string();
        assert_eq!(shown.parse::<State>().unwrap().to_string(), shown);
    }
}

/// An invariant, a line break, and a state to try it on.
pub fn invariant(text: &str) {
    let (text, state) = text.split_once('\n').unwrap_or((text, ""));
    let Ok(invariant) = text.parse::<Invariant>() else {
        return;
    };
    let again: Invariant = invariant.to_string().parse().unwrap();
    assert_eq!(again.to_string(), invariant.to_string());
    if let Ok(state) = state.parse::<State>() {
        let holds = |it: &Invariant| it.holds(Some(&state), &state);
        assert_eq!(holds(&again), holds(&invariant));
    }
}

/// A line with the channels, and a log.
pub fn clocks(text: &str) {
    let (channels, text) = text.split_once('\n').unwrap_or((text, ""));
    let format = Format::new().separator("--").channels(channels);
    let format = format
        .pattern("#(?<STATE>.*)")
        .pattern("(?<VTIME>)(?<TYPE>)");
    if let Ok(log) = format.read_str(text)
        && let Ok(network) = Network::new(&log)
    {
        network.check(&log).unwrap();
        let document = network.to_document();
        let again = Network::from_document(&document).unwrap();
        assert_eq!(again.to_document().to_json(), document.to_json());
        interleave(&network);
    }
}

pub fn stored(text: &str) {
    let Ok(document) = Document::from_json(text, "input") else {
        return;
    };
    if let Ok(network) = Network::from_document(&document) {
        Network::from_document(&network.to_document()).unwrap();
        interleave(&network);
    }
    if let Ok(model) = Inferred::from_document(&document) {
        Inferred::from_document(&model.to_document()).unwrap();
        let tests = model.random(1).take(2).chain(model.predicted().take(2));
        tests.for_each(|test| drop(test.concrete(1)));
        drop(model.concrete_tour(1));
    }
}

fn interleave(network: &Network) {
    let random = network.random(1).into_iter().flatten().take(2);
    let predicted = network.predicted().into_iter().flatten().take(2);
    let tour = network.tour().into_iter().flatten();
    (random.chain(predicted).chain(tour)).for_each(|test| drop(test.concrete(1)));
}
