//! Sequences from the input of a fuzzer.

use std::fmt::Debug;

use arbitrary::{Arbitrary, Unstructured};
use fugato::{Commands, Draw, Error, Fault, Generator, Model, Var};
use rand::RngExt;

use crate::support::counter::{Calls, Counter, Op};
use crate::support::{assert_contains, line, panic_of, seeded};

fn noise(seed: u64, length: usize) -> Vec<u8> {
    let mut random = seeded(seed);
    (0..length).map(|_| random.random()).collect()
}

fn decode<C: Model>(input: &[u8]) -> Commands<C> {
    Commands::arbitrary(&mut Unstructured::new(input)).unwrap()
}

#[derive(Clone, Debug, PartialEq, Model)]
#[model(state = ())]
enum Tree {
    Fork(
        #[model(args = |_, draw| Box::new(draw.command(&())))] Box<Tree>,
        #[model(args = |_, draw| Box::new(draw.command(&())))] Box<Tree>,
    ),
    #[model(freq = 5, valid = |_, leaf| *leaf != 7)]
    Leaf(u8),
}

/// Every sort of draw.
#[derive(Clone, Debug, PartialEq, Model)]
#[model(state = Vec<Var>, init = some_vars)]
enum Every {
    #[model(next_state = |vars, var| vars.push(*var))]
    Open(Var),
    #[model(args = |vars, draw| *draw.pick(vars.iter()))]
    #[model(next_state = |vars, var| vars.retain(|other| other != var))]
    Close(Var),
    #[model(run = |vars| vars.len() > 1, args = |vars, draw| *draw.element(vars))]
    Touch(Var),
    #[model(valid = |_, small, _, _| small % 3 != 0)]
    Integers(#[model(args = -5..300)] i16, u128, i128),
    Floats(#[model(args = -1.0..1.0)] f32, #[model(args = 5.0..)] f64),
    Text(
        #[model(args = |_, draw| draw.string(1..5, 'a'..='z'))] String,
        #[model(args = |_, draw| draw.range(..))] char,
        String,
    ),
    #[model(args = |_, draw| draw.option(|draw| draw.weighted([(0, 0), (9, 1), (1, 2)])))]
    Maybe(Option<u8>),
    #[model(args = |_, draw| draw.command(&()))]
    Nested(Tree),
    #[model(args = |_, draw| (1..).find(|_| draw.bool()).unwrap())]
    Tosses(u64),
    #[model(freq = 0)]
    Never,
}

fn some_vars(draw: &mut Draw) -> Vec<Var> {
    let vars = draw.vec(0..4, Draw::fresh);
    if vars.is_empty() {
        draw.reject();
    }
    vars
}

fn inputs() -> impl Iterator<Item = Vec<u8>> {
    let runs = (0..=255).flat_map(|byte| [1, 2, 3, 300].map(|length| vec![byte; length]));
    let noisy = (0..500).map(|seed| noise(seed, seed as usize));
    runs.chain(noisy)
}

#[test]
fn any_input_gives_a_valid_sequence() {
    let mut kinds = [0; Every::NAMES.len()];
    for input in inputs().chain([noise(0, 1 << 18), vec![0; 1 << 16]]) {
        let commands = decode::<Every>(&input);
        assert!(commands.len() <= input.len() && !commands.initial_state().is_empty());
        Commands::new(commands.initial_state().clone(), commands.iter().cloned()).unwrap();
        for command in &commands {
            kinds[command.kind()] += 1;
            assert!(match command {
                Every::Integers(small, ..) => (-5..300).contains(small),
                Every::Floats(a, b) => (-1.0..1.0).contains(a) && (5.0..=f64::MAX).contains(b),
                Every::Text(word, ..) => word.bytes().all(|byte| byte.is_ascii_lowercase()),
                Every::Maybe(choice) => *choice != Some(0),
                _ => true,
            });
        }
    }
    assert!(matches!(kinds, [used @ .., 0] if used.iter().all(|&count| count > 100)));
}

#[test]
fn a_run_of_equal_bytes_does_not_overflow_the_stack() {
    // Each 65 zeros nest too deeply, and are passed over.
    let mut input = vec![0; 65 * 10_000];
    input.extend([1, 42]);
    assert_eq!(line(&decode::<Tree>(&input)), "Leaf(42)");
}

#[test]
fn the_shrinker_replays_what_was_decoded() {
    for input in inputs() {
        let commands = decode::<Every>(&input);
        let Some(kept @ 1..) = commands.len().checked_sub(1) else {
            continue;
        };
        let read: Vec<_> = commands.iter().take(kept).cloned().collect();
        let cut = commands.candidates().next().unwrap();
        assert_eq!(cut.initial_state(), commands.initial_state());
        assert_eq!(cut.as_slice(), read);
    }
}

#[test]
fn the_sequence_ends_with_the_input_or_at_the_greatest_length() {
    let input = [0, 1, 9, 0, 0, 0].repeat(5000);
    assert_eq!(decode::<Op>(&[]).len(), 0);
    assert_eq!(
        line(&decode::<Op>(&input[..3])),
        "Add { key: 1, amount: 9 }"
    );
    assert_eq!(decode::<Op>(&input).len(), 5000);
    let short = Generator::<Op>::new().length(3..=7);
    let lengths = [6, 600].map(|bytes| short.decode(&input[..bytes]).len());
    assert_eq!(lengths, [1, 7]);
}

/// What `draw` makes of `input`.
fn drawn<T: Clone + Debug + 'static>(input: &[u8], draw: fn(&mut Draw) -> T) -> T {
    #[derive(Clone, Debug, Model)]
    #[model(state = T, init = |_| unreachable!())]
    enum Idle<T: Clone + Debug + 'static> {
        #[model(args = |state, _| state.clone())]
        Copy(T),
    }
    let commands = Generator::<Idle<T>>::new().init(draw).decode(input);
    assert!(commands.is_empty(), "some bytes were left");
    commands.initial_state().clone()
}

#[test]
fn values_are_their_own_little_endian_bytes() {
    macro_rules! plain {
        ($($value:expr, $draw:expr;)*) => {$(
            assert_eq!(drawn(&$value.to_le_bytes(), $draw), $value);
        )*};
    }
    plain! {
        0xdead_beef_u32, |draw| draw.any::<u32>();
        0x0123_4567_89ab_cdef_u64, |draw| draw.any::<u64>();
        u128::MAX - 0x1234, |draw| draw.any::<u128>();
        i128::MIN + 5, |draw| draw.any::<i128>();
        1234_u64, |draw| draw.range(1000..5000_u64);
        -77_i32, |draw| draw.range(-100..100_i32);
        -77_i8, |draw| draw.range(..0_i8);
        0.375_f32, |draw| draw.range(0.0..1.0_f32);
        -1e100_f64, |draw| draw.range(..0.0_f64);
    }
    let word = drawn(b"\x05magic", |draw| draw.string(0..9, ' '..='~'));
    assert_eq!(word, "magic");
}

#[derive(Clone, Debug, PartialEq, Model)]
#[model(state = Vec<u16>)]
enum Store {
    #[model(next_state = |keys, key, _| keys.push(*key))]
    Put(u16, u64),
    #[model(run = |keys| !keys.is_empty(), args = |keys, draw| *draw.pick(keys.iter()))]
    Get(u16),
    Rename(#[model(args = |_, draw| draw.string(0..6, 'a'..='z'))] String),
    Flush,
}

/// How many commands must be inserted, deleted or replaced to make `a` into `b`.
fn distance(a: &Commands<Store>, b: &Commands<Store>) -> usize {
    let mut row: Vec<_> = (0..=b.len()).collect();
    for x in a {
        let mut diagonal = row[0];
        row[0] += 1;
        for (at, y) in b.iter().enumerate() {
            let best = (diagonal + usize::from(x != y)).min(row[at].min(row[at + 1]) + 1);
            diagonal = std::mem::replace(&mut row[at + 1], best);
        }
    }
    row[b.len()]
}

#[test]
fn a_changed_or_inserted_byte_changes_few_commands() {
    let flip = |input: &mut Vec<u8>, at: usize| input[at] ^= 1 << (at % 8);
    let insert = |input: &mut Vec<u8>, at: usize| input.insert(at, at as u8);
    for (edit, usual) in [(flip as fn(&mut _, _), 1), (insert, 6)] {
        let mut distances = Vec::new();
        for seed in 0..1000 {
            let mut input = noise(seed, 500);
            let before = decode(&input);
            assert!(before.len() > 60);
            edit(&mut input, seed as usize / 2);
            distances.push(distance(&before, &decode(&input)));
        }
        distances.sort_unstable();
        let (median, mean) = (distances[500], distances.iter().sum::<usize>() as f64 / 1e3);
        assert!((1..=usual).contains(&median), "the median is {median}");
        assert!(mean < 2.0 + usual as f64, "the mean is {mean}");
    }
}

#[test]
fn an_appended_byte_touches_only_the_last_command() {
    let input = noise(1, 600);
    for end in 4..input.len() {
        let [before, after] = [end, end + 1].map(|end| decode::<Every>(&input[..end]));
        let settled = &before.as_slice()[..before.len().saturating_sub(1)];
        assert!(after.as_slice().starts_with(settled) && after.len() <= before.len() + 1);
    }
}

#[test]
fn a_given_state_and_weights_hold() {
    let vars = decode::<Every>(&[3]).initial_state().clone();
    let generator = Generator::<Every>::new().starting_from(vars.clone());
    let opened = generator.decode(&[0, 0]);
    assert!(opened.len() == 2 && opened.final_state()[3..].iter().all(|v| !vars.contains(v)));
    let without = generator.weight("Open", 0).decode(&noise(0, 500));
    assert!(!without.is_empty() && without.iter().all(|command| command.kind() != 0));
}

#[test]
fn a_model_error_is_never_a_skipped_input() {
    #[derive(Clone, Debug, Model)]
    #[model(state = ())]
    enum Broken {
        #[model(next_state = |_, byte| assert!(*byte != 9, "not nine"))]
        Feed(u8),
    }
    let message = panic_of(|| decode::<Broken>(&[0, 1, 0, 9]));
    assert_contains(&message, &["command 2, Feed", "not nine"]);

    let stuck = Generator::<Broken>::new()
        .weight("Feed", 0)
        .try_decode(&[0, 1]);
    assert!(matches!(stuck, Err(Error::NoFirstCommand { .. })));
    let misspelt = Generator::<Broken>::new().weight("Fed", 1).try_decode(&[]);
    assert!(matches!(misspelt, Err(Error::Setting(_))));
}

#[test]
fn a_failing_input_becomes_a_shrunk_report() {
    for seed in 0..10 {
        let commands = decode::<Op>(&noise(seed, 1000));
        fugato::fuzz(&commands, Counter::sound);
        let report = panic_of(|| fugato::fuzz(&commands, Counter::wrapping));
        assert_contains(&report, &["commands to 3 in", "Some(0) != Some(256)"]);
    }
}

#[test]
fn a_failure_that_does_not_repeat_is_still_reported() {
    let (commands, mut first) = (decode::<Op>(&noise(0, 50)), true);
    let report = panic_of(|| {
        fugato::fuzz(&commands, |_| {
            let fails = std::mem::take(&mut first);
            Calls(move |_: &Op| {
                if fails {
                    Err(Fault::new("once"))
                } else {
                    Ok(())
                }
            })
        });
    });
    assert_contains(&report, &["once"]);
}

#[test]
fn an_inconclusive_input_passes() {
    let commands = decode::<Op>(&noise(0, 50));
    fugato::fuzz(&commands, |_| {
        Calls(|_: &Op| Err(Fault::inconclusive("busy")))
    });
}
