//! The shrinker's promises, and bugs with known minima.

use std::collections::{BTreeMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use fugato::{Commands, Draw, Generator, Model, Var};

use crate::support::{assert_minimum, failures, line};

#[derive(Clone, Debug, Default)]
struct Bank {
    limit: u64,
    balances: BTreeMap<Var, u64>,
}

#[derive(Clone, Debug, Model)]
#[model(state = Bank, init = |draw| Bank { limit: draw.range(10..=100), ..Bank::default() })]
enum Op {
    #[model(run = |bank| bank.balances.len() < 5)]
    #[model(next_state = |bank, id| bank.balances.insert(*id, 0))]
    Open(Var),
    #[model(freq = 2, next_state = |bank, id, amount| *bank.balance(id) += amount)]
    Deposit(
        #[model(args = Bank::account)] Var,
        #[model(args = |bank, draw| draw.range(1..=bank.limit))] u64,
    ),
    #[model(args = Bank::transfer, valid = |_, from, to, _| from != to)]
    #[model(next_state = |bank, from, to, amount| {
        *bank.balance(from) -= amount;
        *bank.balance(to) += amount;
    })]
    Move(Var, Var, u64),
    #[model(args = Bank::account, next_state = |bank, id| bank.balances.remove(id))]
    Close(Var),
    Audit,
    #[model(freq = 0)]
    Never,
}

impl Bank {
    fn balance(&mut self, id: &Var) -> &mut u64 {
        self.balances.get_mut(id).unwrap()
    }

    fn account(&self, draw: &mut Draw) -> Var {
        *draw.pick(self.balances.keys())
    }

    fn transfer(&self, draw: &mut Draw) -> (Var, Var, u64) {
        let from = self.account(draw);
        (
            from,
            self.account(draw),
            draw.range(1..=self.balances[&from]),
        )
    }
}

/// The rules of `Op`, stated again without the generator.
fn assert_possible(ops: &Commands<Op>) {
    assert!((10..=100).contains(&ops.initial_state().limit));
    let mut made = HashSet::new();
    for step in ops.steps() {
        let (balances, limit) = (&step.before.balances, step.before.limit);
        let open = |id| balances.contains_key(id);
        let possible = match step.command {
            Op::Open(id) => balances.len() < 5 && made.insert(*id),
            Op::Deposit(id, amount) => open(id) && (1..=limit).contains(amount),
            Op::Move(from, to, amount) => {
                open(from) && open(to) && from != to && (1..=balances[from]).contains(amount)
            }
            Op::Close(id) => open(id),
            Op::Audit => true,
            Op::Never => false,
        };
        assert!(possible, "{:?} in {ops:?}", step.command);
    }
}

#[test]
fn under_any_verdicts_candidates_are_possible_new_and_no_longer_and_shrinking_ends() {
    for seed in 0..60 {
        let mut smallest = Generator::<Op>::new().swarm(seed % 2 == 0).generate(seed);
        assert_possible(&smallest);
        let (mut seen, floor) = (HashSet::new(), seed as usize % 12);
        loop {
            let longest = smallest.len();
            let fails = |candidate: &Commands<Op>| {
                assert_possible(candidate);
                assert!(candidate.len() <= longest);
                assert!(seen.insert(candidate.to_string()), "twice: {candidate:?}");
                assert!(seen.len() < 20_000);
                let mut hasher = DefaultHasher::new();
                candidate.to_string().hash(&mut hasher);
                _ = candidate.iter().nth(hasher.finish() as usize % 50);
                candidate.len() >= floor && hasher.finish().is_multiple_of(4)
            };
            match smallest.candidates().find(fails) {
                Some(smaller) => smallest = smaller,
                None => break,
            }
        }
    }
}

#[test]
fn a_transfer_shrinks_to_its_prerequisites() {
    let minimum = "Open(Var(0)) Open(Var(1)) Deposit(Var(0), 7) Move(Var(0), Var(1), 7)";
    assert_minimum(minimum, |ops: &Commands<Op>| {
        ops.iter().any(|op| matches!(op, Op::Move(_, _, 7..)))
    });
}

#[test]
fn amounts_merge_and_the_initial_state_shrinks() {
    let rich = |ops: &Commands<Op>| {
        ops.steps()
            .any(|step| step.after.balances.values().any(|&b| b >= 10))
    };
    for failure in failures(25, rich) {
        let minimal = failure.minimize(rich);
        assert_eq!(line(&minimal), "Open(Var(0)) Deposit(Var(0), 10)");
        assert_eq!(minimal.initial_state().limit, 10);
    }
}

#[test]
fn a_misleading_read_is_only_a_hint() {
    assert_minimum("Audit Audit Audit", |ops: &Commands<Op>| {
        _ = ops.iter().next();
        ops.as_slice()
            .iter()
            .filter(|op| matches!(op, Op::Audit))
            .count()
            >= 3
    });
}

#[test]
fn shrinking_stops_at_the_floor() {
    let generator = Generator::<Op>::new().length(30..60).shrink_floor(7);
    for seed in 0..20 {
        let minimal = generator.generate(seed).minimize(|ops| {
            assert!(ops.len() >= 7);
            ops.iter().next().is_some()
        });
        assert_eq!(minimal.len(), 7);
    }
}

#[test]
fn shrinking_obeys_weights_and_the_starting_state() {
    let start = Bank {
        limit: 50,
        balances: BTreeMap::from([(Var(0), 5)]),
    };
    let generator = Generator::<Op>::new()
        .length(40..)
        .weight("Deposit", 0)
        .starting_from(start);
    for seed in 0..10 {
        let minimal = generator.generate(seed).minimize(|ops| {
            assert!(!line(ops).contains("Deposit") && ops.initial_state().limit == 50);
            ops.iter().any(|op| matches!(op, Op::Open(_)))
        });
        assert_eq!(line(&minimal), "Open(Var(1))");
    }
}

#[test]
fn a_written_sequence_only_loses_commands_and_survives_a_model_that_panics() {
    let (a, b) = (Var(8), Var(3));
    let written = [
        Op::Open(a),
        Op::Audit,
        Op::Open(b),
        Op::Deposit(b, 9),
        Op::Deposit(a, 5),
    ];
    let ops = Commands::new(Bank::default(), written).unwrap();
    // Deleting `Open(b)` makes `next_state` panic on its deposit.
    let minimal = ops.minimize(|ops| line(ops).contains(", 9)"));
    assert_eq!(line(&minimal), "Open(Var(3)) Deposit(Var(3), 9)");
}

#[derive(Clone, Debug, Model)]
#[model(state = ())]
enum Plain {
    Say(#[model(args = 0..1_000_000)] u32),
}

fn numbers(commands: &Commands<Plain>) -> Vec<u32> {
    commands.iter().map(|&Plain::Say(number)| number).collect()
}

#[test]
fn three_needles_in_a_long_sequence_take_few_executions() {
    let commands = Generator::<Plain>::new().length(5000..=5000).generate(3);
    let needles = [700, 2500, 4100].map(|index| numbers(&commands)[index]);
    let mut until_three = 0;
    let minimal = commands.minimize(|candidate| {
        let fails = needles
            .iter()
            .all(|needle| numbers(candidate).contains(needle));
        until_three += usize::from(candidate.len() > 3);
        fails
    });
    assert_eq!(minimal.len(), 3);
    assert!(until_three < 100, "{until_three}");
}

#[test]
fn the_model_finds_a_shorter_route() {
    #[derive(Clone, Debug, Model)]
    #[model(state = u32)]
    enum Calculator {
        #[model(next_state = |n| *n = (*n + 1) % 40)]
        Increment,
        #[model(next_state = |n| *n = *n * 3 % 40)]
        Triple,
    }
    let minimum = "Increment Triple Increment Triple Increment";
    assert_minimum(minimum, |keys: &Commands<Calculator>| {
        keys.steps().any(|step| *step.after == 13)
    });
}

#[test]
fn a_capacity_shrinks_together_with_the_commands_that_fill_it() {
    #[derive(Clone, Debug, Model)]
    #[model(state = (u8, u8), init = |draw| (draw.range(2..9), 0))]
    enum Buffer {
        #[model(next_state = |(_, puts)| *puts += 1)]
        Put,
        Look,
    }
    assert_minimum("Put Put Look", |all: &Commands<Buffer>| {
        all.steps()
            .any(|step| matches!(step.command, Buffer::Look) && step.after.0 == step.after.1)
    });
}

/// A model that knows nothing, for systems with a state of their own.
#[derive(Clone, Debug, Model)]
#[model(state = ())]
enum Dial {
    Turn,
    Press,
}

#[test]
fn amounts_that_must_add_up_exactly_are_merged() {
    #[derive(Clone, Debug, Model)]
    #[model(state = ())]
    enum Till {
        Pay(#[model(args = 1..=60)] u32),
    }
    assert_minimum("Pay(40) Pay(60)", |all: &Commands<Till>| {
        let mut total = 0;
        all.iter().any(|Till::Pay(amount)| {
            total += amount;
            total == 100
        })
    });
}

#[test]
fn commands_whose_order_does_not_matter_are_sorted() {
    assert_minimum("Turn Press", |all: &Commands<Dial>| {
        (0..2).all(|kind| all.as_slice().iter().any(|command| command.kind() == kind))
    });
}

#[test]
fn large_values_that_must_stay_close_descend_together() {
    assert_minimum("Say(500000) Say(500001)", |commands: &Commands<Plain>| {
        numbers(commands)
            .windows(2)
            .any(|pair| pair[0] >= 500_000 && pair[1] == pair[0] + 1)
    });
}

#[test]
fn the_last_command_goes_even_if_the_test_seemed_to_stop_there() {
    let written = Commands::new((), [Dial::Press, Dial::Turn]).unwrap();
    let fails = |all: &Commands<Dial>| {
        all.iter().take(all.len()).count() > 0 && line(all).contains("Press")
    };
    assert!(fails(&written));
    assert_eq!(line(&written.minimize(fails)), "Press");
}

#[test]
fn a_detour_that_the_model_cannot_see_goes_as_a_span() {
    let written = Commands::new((), [1, 2, 3, 4, 5].map(Plain::Say)).unwrap();
    let minimal = written.minimize(|all| numbers(all) == [1, 5]);
    assert_eq!(numbers(&minimal), [1, 5]);
}

#[test]
fn a_large_drawn_state_is_cleared_in_few_executions() {
    #[derive(Clone, Debug, Model)]
    #[model(state = Vec<u16>, init = |draw| (0..1000).map(|_| draw.any()).collect())]
    enum Idle {
        Wait,
    }
    let commands = Generator::<Idle>::new().generate(1);
    let (needed, mut runs) = (commands.initial_state()[600], 0);
    let minimal = commands.minimize(|candidate| {
        runs += 1;
        candidate.initial_state()[600] == needed
    });
    assert_eq!(
        minimal
            .initial_state()
            .iter()
            .filter(|&&cell| cell != 0)
            .count(),
        1
    );
    assert!(runs < 200, "{runs}");
}

#[test]
fn the_model_is_never_given_a_fresh_var_that_it_holds() {
    static STALE: std::sync::Mutex<Vec<Var>> = std::sync::Mutex::new(Vec::new());
    #[derive(Clone, Debug, Model)]
    #[model(state = std::collections::BTreeSet<Var>)]
    enum File {
        #[model(next_state = |open, file| STALE.lock().unwrap().extend(open.replace(*file)))]
        Open(Var),
        #[model(args = |open, draw| *draw.pick(open))]
        Read(Var),
        #[model(args = |open, draw| *draw.pick(open), next_state = |open, file| open.remove(file))]
        Close(Var),
    }
    let fails = |files: &Commands<File>| {
        files.steps().any(|step| match step.command {
            File::Read(file) => step.before.contains(file) && step.before.len() > 2,
            _ => false,
        })
    };
    for failure in failures(20, fails) {
        assert_eq!(failure.minimize(fails).len(), 4);
    }
    assert_eq!(*STALE.lock().unwrap(), []);
}

#[test]
fn a_sum_within_one_command_splits_the_same_way() {
    #[derive(Clone, Debug, Model)]
    #[model(state = ())]
    enum Sum {
        Add(u32, u32),
    }
    assert_minimum("Add(1, 4294967295)", |sums: &Commands<Sum>| {
        sums.iter()
            .any(|Sum::Add(a, b)| a.checked_add(*b).is_none())
    });
}

#[test]
fn harm_that_showed_late_is_looked_for_sooner() {
    #[derive(Clone, Debug, Model)]
    #[model(state = ())]
    enum Queue {
        Pop(#[model(args = 0..100)] u8),
        Audit,
    }
    // The twentieth pop does harm, which an audit shows at once and pops do slowly.
    let fails = |queue: &Commands<Queue>| {
        let mut pops = 0;
        queue.iter().any(|command| match command {
            Queue::Pop(count) => {
                pops += usize::from(*count > 0);
                pops >= 30
            }
            Queue::Audit => pops >= 20,
        })
    };
    for seed in 0..5 {
        let pops = Generator::<Queue>::new().following([0; 40], seed).unwrap();
        assert!(fails(&pops));
        assert_eq!(pops.minimize(fails).len(), 21);
    }
}

#[test]
fn random_edits_find_a_minimum_that_needs_several_changes_at_once() {
    #[derive(Clone, Debug, Model)]
    #[model(state = ())]
    enum Key {
        Press(#[model(args = 0..4)] u8),
    }
    // A hash of the whole sequence leaves no slope to follow.
    let fails = |keys: &Commands<Key>| {
        let mut hasher = DefaultHasher::new();
        keys.as_slice()
            .iter()
            .for_each(|Key::Press(key)| key.hash(&mut hasher));
        keys.len() >= 12 && hasher.finish().is_multiple_of(40)
    };
    let generator = Generator::<Key>::new().length(24..=24);
    let long = (0..).map(|seed| generator.generate(seed)).filter(fails);
    let lengths = Vec::from_iter(long.take(10).map(|keys| keys.minimize(fails).len()));
    assert!(lengths.iter().all(|&length| length <= 14), "{lengths:?}");
}

#[test]
fn offsets_follow_a_text_that_is_cut() {
    #[derive(Clone, Debug, Model)]
    #[model(state = usize)]
    enum Buffer {
        #[model(args = |_, draw| draw.string(1..60, 'a'..='z'), next_state = |len, text| *len = text.len())]
        Load(String),
        #[model(args = |&len, draw| [(); 2].map(|()| draw.range(0..=len)).into())]
        Select(usize, usize),
    }
    let fails = |buffer: &Commands<Buffer>| {
        buffer.steps().any(|step| {
            matches!(*step.command, Buffer::Select(1, end) if end > 1 && end + 1 == *step.before)
        })
    };
    assert_minimum(r#"Load("aaa") Select(1, 2)"#, fails);
}

#[test]
fn under_any_verdicts_nested_arguments_keep_their_bounds() {
    #[derive(Clone, Debug)]
    struct Tree(Vec<Tree>);

    fn tree(draw: &mut Draw) -> Tree {
        match draw.chance(0.3) {
            true => Tree(draw.vec(2..=3, tree)),
            false => Tree(Vec::new()),
        }
    }

    fn is_sound(Tree(children): &Tree) -> bool {
        [0, 2, 3].contains(&children.len()) && children.iter().all(is_sound)
    }

    #[derive(Clone, Debug, Model)]
    #[model(state = usize)]
    enum Doc {
        #[model(next_state = |length, text, _| *length += text.len())]
        Append(String, Option<(u8, bool)>),
        #[model(args = |&length, draw| draw.vec(1..=3, |draw| draw.vec(2..4, |draw| draw.range(0..=length))))]
        Mark(Vec<Vec<usize>>),
        Plant(#[model(args = |_, draw| tree(draw))] Tree),
    }
    for seed in 0..20 {
        let docs = Generator::<Doc>::new()
            .length(8..=8)
            .swarm(true)
            .generate(seed);
        let mut runs = 0;
        _ = docs.minimize(|docs| {
            for step in docs.steps() {
                let fits = |marks: &Vec<usize>| {
                    (2..4).contains(&marks.len()) && marks.iter().all(|&mark| mark <= *step.before)
                };
                assert!(match step.command {
                    Doc::Append(text, _) => text.chars().count() <= 100,
                    Doc::Mark(all) => (1..=3).contains(&all.len()) && all.iter().all(fits),
                    Doc::Plant(tree) => is_sound(tree),
                });
            }
            runs += 1;
            let mut hasher = DefaultHasher::new();
            (seed, line(docs)).hash(&mut hasher);
            docs.len() >= 5 && hasher.finish().is_multiple_of(20)
        });
        assert!(runs > 10);
    }
}
