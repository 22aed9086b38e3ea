//! The linearizability checker, against brute force and on histories of note.

use fugato::history::{Call, Checker, Linearizability, Specification};
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;

use crate::support::seeded;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Op {
    Read(Option<u8>),
    Write(u8),
    Cas(u8, u8, Option<bool>),
    /// Adds, and stops at `TOP`.
    Add(u8),
    /// Illegal at 0, even with an unknown outcome.
    Clear,
}

const TOP: u8 = 3;
const READ_ONLY: u8 = 1;
const INTERCHANGEABLE: u8 = 2;
const REACH: u8 = 4;

/// A small number, with the hints whose bits are set.
struct Cell(u8);

impl Specification for Cell {
    type State = u8;
    type Operation = (u8, Op);

    fn init(&self) -> u8 {
        0
    }

    fn step(&self, &state: &u8, &(_, op): &(u8, Op)) -> Option<u8> {
        match op {
            Op::Read(seen) => seen.is_none_or(|seen| seen == state).then_some(state),
            Op::Write(value) => Some(value),
            Op::Cas(from, to, swapped) => swapped
                .is_none_or(|swapped| swapped == (state == from))
                .then_some(if state == from { to } else { state }),
            Op::Add(amount) => Some(TOP.min(state + amount)),
            Op::Clear => (state > 0).then_some(0),
        }
    }

    fn is_read_only(&self, (_, op): &(u8, Op)) -> bool {
        self.0 & READ_ONLY != 0 && matches!(op, Op::Read(_) | Op::Cas(_, _, Some(false)))
    }

    fn interchangeable(&self, a: &(u8, Op), b: &(u8, Op)) -> bool {
        self.0 & INTERCHANGEABLE != 0 && a == b
    }

    fn can_reach(&self, state: &u8, (_, read): &(u8, Op)) -> bool {
        self.0 & REACH == 0 || !matches!(read, Op::Read(Some(seen)) if seen < state)
    }

    // A `Cas` with an unknown outcome never lowers the number: see `history`.
    fn resets(&self, &(_, op): &(u8, Op)) -> Option<u8> {
        match op {
            Op::Write(value) | Op::Cas(_, value, Some(true)) => Some(value),
            Op::Clear => Some(0),
            _ => None,
        }
    }
}

type Calls = [Call<(u8, Op)>];

fn call(op: Op, start: u64, end: Option<u64>) -> Call<(u8, Op)> {
    let operation = (0, op);
    Call {
        operation,
        start,
        end,
    }
}

struct Random(Xoshiro256PlusPlus);

impl Random {
    fn below(&mut self, bound: u64) -> u64 {
        self.0.random_range(0..bound)
    }

    fn value(&mut self) -> u8 {
        self.below(u64::from(TOP) + 1) as u8
    }
}

/// A shuffled run of real cells, in which up to `lies` calls see a random state.
fn history(seed: u64, length: u64, keys: u64, lies: u64) -> Vec<Call<(u8, Op)>> {
    let mut random = Random(seeded(seed));
    let spread = 1 + random.below(6);
    let unknown_in_100 = if length > 50 { 1 } else { random.below(3) * 25 };
    let lies: Vec<u64> = (0..lies).map(|_| random.below(length.max(1))).collect();
    let mut states = [0; 3];
    let mut calls = Vec::new();
    for at in 0..length {
        let key = random.below(keys) as usize;
        let returns = random.below(100) >= unknown_in_100;
        let (a, b, lie) = (random.value(), random.value(), random.value());
        let seen = if lies.contains(&at) { lie } else { states[key] };
        let op = match random.below(8) {
            0 | 1 => Op::Write(a),
            2 if returns => Op::Cas(a, b, Some(seen == a)),
            2 => Op::Cas(a.min(b), a.max(b), None),
            3 => Op::Add(1),
            4 if seen > 0 => Op::Clear,
            _ => Op::Read(returns.then_some(seen)),
        };
        let operation = (key as u8, op);
        if returns || random.below(3) > 0 {
            states[key] = Cell(0).step(&states[key], &operation).unwrap_or(lie);
        }
        // So few instants make ties common.
        let call = Call {
            operation,
            start: at.saturating_sub(random.below(spread)),
            end: returns.then(|| at + random.below(spread)),
        };
        calls.insert(random.below(at + 1) as usize, call);
    }
    calls
}

fn may_follow(calls: &Calls, placed: &[bool], next: usize) -> bool {
    let precedes = |at: usize| calls[at].end.is_some_and(|end| end < calls[next].start);
    !placed[next] && (0..calls.len()).all(|at| placed[at] || !precedes(at))
}

fn advance(mut states: [u8; 3], operation: &(u8, Op)) -> Option<[u8; 3]> {
    let state = &mut states[usize::from(operation.0)];
    *state = Cell(0).step(state, operation)?;
    Some(states)
}

/// The most returned calls that any legal order holds.
fn brute_force(calls: &Calls, placed: &mut [bool], states: [u8; 3]) -> usize {
    let mut most = 0;
    for (next, call) in calls.iter().enumerate() {
        if may_follow(calls, placed, next)
            && let Some(states) = advance(states, &call.operation)
        {
            placed[next] = true;
            most = most.max(brute_force(calls, placed, states) + usize::from(call.end.is_some()));
            placed[next] = false;
        }
    }
    most
}

/// Asserts that `order` is legal, and gives the returned calls that could follow.
fn replay(calls: &Calls, mut placed: Vec<bool>, order: &[usize]) -> (Vec<usize>, [u8; 3]) {
    let mut states = [0; 3];
    for &next in order {
        assert!(may_follow(calls, &placed, next), "{order:?} of {calls:?}");
        states = advance(states, &calls[next].operation).expect("a legal order");
        placed[next] = true;
    }
    let open = |&at: &usize| calls[at].end.is_some() && may_follow(calls, &placed, at);
    ((0..calls.len()).filter(open).collect(), states)
}

/// Asserts that a verdict's evidence holds, and tells whether it is `Yes`.
fn audit(calls: &Calls, verdict: &Linearizability) -> bool {
    match verdict {
        Linearizability::Yes { order } => {
            assert_eq!(replay(calls, vec![false; calls.len()], order).0, [0; 0]);
            true
        }
        Linearizability::No { longest, stuck } => {
            let key = calls[stuck[0]].operation.0;
            let others = calls.iter().map(|call| call.operation.0 != key).collect();
            let (open, states) = replay(calls, others, longest);
            assert_eq!(*stuck, open, "{calls:?}");
            let refused = |&at: &usize| advance(states, &calls[at].operation).is_none();
            assert!(stuck.iter().all(refused), "{calls:?}");
            false
        }
        Linearizability::Unknown => panic!("no verdict on {calls:?}"),
    }
}

fn agrees_with_brute_force(keys: u64, check: impl Fn(Cell, &Calls) -> Linearizability) {
    let mut verdicts = [0; 2];
    for seed in 0..8000 {
        let calls = history(seed, seed % 9, keys, 6);
        let most = brute_force(&calls, &mut vec![false; calls.len()], [0; 3]);
        let expected = most == calls.iter().filter(|call| call.end.is_some()).count();
        verdicts[usize::from(expected)] += 1;
        for hints in 0..8 {
            let verdict = check(Cell(hints), &calls);
            assert_eq!(audit(&calls, &verdict), expected, "{hints}: {calls:?}");
            if let Linearizability::No { longest, .. } = verdict
                && keys == 1
                && hints & REACH == 0
            {
                let returned = longest.iter().filter(|&&at| calls[at].end.is_some());
                assert_eq!(returned.count(), most, "{hints}: {calls:?}");
            }
        }
    }
    assert!(verdicts.iter().all(|&count| count > 1000), "{verdicts:?}");
}

#[test]
fn small_histories_agree_with_brute_force_under_all_hints() {
    agrees_with_brute_force(1, |cell, calls| Checker::new(cell).check(calls));
}

#[test]
fn split_histories_agree_with_brute_force_on_the_whole() {
    agrees_with_brute_force(3, |cell, calls| {
        Checker::new(cell).check_by_key(calls, |op| op.0)
    });
}

#[test]
fn longer_histories_pass_if_honest_and_hints_change_no_verdict() {
    for seed in 0..600 {
        let length = if seed % 10 == 0 { 200 } else { 25 };
        let lies = seed / 10 % 3 * 3;
        let calls = history(seed, length, 1, lies);
        let passes = |hints| audit(&calls, &Checker::new(Cell(hints)).check(&calls));
        let expected = lies == 0 || passes(0);
        assert!((0..8).all(|hints| passes(hints) == expected), "seed {seed}");
    }
}

#[test]
fn a_budget_gives_the_same_verdict_or_unknown() {
    for seed in 0..300 {
        let calls = history(seed, 12, 2, 3);
        let check = |steps| {
            let checker = Checker::new(Cell(seed as u8 % 8)).budget(steps);
            [
                checker.check(&calls),
                checker.check_by_key(&calls, |op| op.0),
            ]
        };
        let full = check(u64::MAX);
        for steps in [1, 5, 20, 50, 100, 1000] {
            for (verdict, full) in check(steps).iter().zip(&full) {
                assert!(verdict == full || *verdict == Linearizability::Unknown);
            }
        }
    }
}

/// Not linearizable, but only trying every subset of the writes shows it.
fn hard() -> Vec<Call<(u8, Op)>> {
    let mut calls = vec![call(Op::Write(1), 0, Some(1)); 100];
    calls.push(call(Op::Read(Some(2)), 2, Some(3)));
    calls
}

#[test]
fn running_out_of_budget_is_unknown() {
    let checker = Checker::new(Cell(0)).budget(100_000);
    assert_eq!(checker.check(&hard()), Linearizability::Unknown);
    let split = checker.check_by_key(&hard(), |op| op.0);
    assert_eq!(split, Linearizability::Unknown);
}

#[test]
fn a_hard_key_does_not_hide_a_failure_in_another() {
    let mut calls = hard();
    calls.push(Call {
        operation: (1, Op::Clear),
        ..calls[0]
    });
    let checker = Checker::new(Cell(0)).budget(100_000);
    let (longest, stuck) = (vec![], vec![101]);
    let verdict = checker.check_by_key(&calls, |op| op.0);
    assert_eq!(verdict, Linearizability::No { longest, stuck });
}

#[test]
fn calls_that_share_an_instant_overlap() {
    for (start, expected) in [(1, true), (2, false)] {
        let write = call(Op::Write(1), 0, Some(1));
        let calls = [write, call(Op::Read(Some(0)), start, Some(u64::MAX))];
        let verdict = Checker::new(Cell(0)).check(&calls);
        assert_eq!(audit(&calls, &verdict), expected);
    }
}

#[test]
fn more_than_a_word_of_calls_can_be_open_or_unknown() {
    let mut calls = vec![call(Op::Read(Some(TOP)), 0, Some(1000)); 150];
    calls.extend([call(Op::Write(0), 0, None); 100]);
    calls.extend([call(Op::Add(1), 1, None); 3]);
    let checker = Checker::new(Cell(READ_ONLY | INTERCHANGEABLE));
    assert!(audit(&calls, &checker.check(&calls)));
    calls.pop();
    assert!(!audit(&calls, &checker.check(&calls)));
}

#[test]
fn a_long_history_needs_no_deep_stack() {
    let write = |at: u64| call(Op::Write(1), at * 2, Some(at * 2 + 1));
    let mut calls: Vec<_> = (0..200_000).map(write).collect();
    let order: Vec<usize> = (0..calls.len()).collect();
    let checker = Checker::new(Cell(0));
    let (longest, stuck) = (order.clone(), vec![calls.len()]);
    assert!(checker.check(&calls) == Linearizability::Yes { order });
    calls.push(call(Op::Read(Some(0)), u64::MAX, Some(u64::MAX)));
    assert!(checker.check(&calls) == Linearizability::No { longest, stuck });
}

#[test]
#[should_panic(expected = "call 0 ends at 1, before it starts at 2")]
fn a_call_cannot_end_before_it_starts() {
    let _ = Checker::new(Cell(0)).check(&[call(Op::Write(1), 2, Some(1))]);
}
