//! Sequences that were written or loaded, and so have no record of draws.

use std::collections::BTreeMap;

use fugato::{Commands, Generator, Model, Var};

use crate::support::{assert_contains, line};

#[derive(Clone, Debug, Default)]
struct Shop {
    stock: BTreeMap<String, u32>,
    tills: Vec<Var>,
}

/// All that a command needs is said in `args`.
#[derive(Clone, Debug, Model)]
#[model(state = Shop)]
enum Trade {
    #[model(args = |_, draw| (draw.string(1..3, 'a'..='c'), draw.range(1..5000)))]
    #[model(next_state = |shop, item, count| *shop.stock.entry(item.clone()).or_default() += count)]
    Buy(String, u32),
    #[model(args = |shop, draw| {
        let (item, &most) = draw.pick(&shop.stock);
        (draw.range(1..=most), item.clone())
    })]
    #[model(next_state = |shop, count, item| shop.stock.entry(item.clone()).and_modify(|n| *n = n.saturating_sub(*count)))]
    Sell { count: u32, item: String },
    #[model(next_state = |shop, till| shop.tills.push(*till))]
    Open(Var),
    #[model(args = |shop, draw| (draw.vec(1..4, |draw| *draw.element(&shop.tills)), draw.any()))]
    Audit(Vec<Var>, std::net::Ipv4Addr),
}

fn is_legal(commands: &Commands<Trade>) -> bool {
    commands.steps().all(|step| match step.command {
        Trade::Sell { count, item } => step.before.stock.get(item) >= Some(count),
        Trade::Audit(tills, _) => tills.iter().all(|till| step.before.tills.contains(till)),
        Trade::Buy(..) | Trade::Open(_) => true,
    })
}

#[test]
fn a_written_case_shrinks_only_to_what_args_could_make() {
    let sells = |all: &Commands<Trade>| {
        all.as_slice()
            .iter()
            .any(|it| matches!(it, Trade::Sell { .. }))
    };
    let audits = |all: &Commands<Trade>| {
        all.as_slice()
            .iter()
            .any(|it| matches!(it, Trade::Audit(..)))
    };
    let (mut lengths, generator) = (Vec::new(), Generator::<Trade>::new().length(15..=15));
    for seed in 0..30 {
        let generated = generator.generate(seed).as_slice().to_vec();
        let written = Commands::new(Shop::default(), generated).unwrap();
        for fails in [sells, audits].into_iter().filter(|fails| fails(&written)) {
            let minimal = written.minimize(|candidate| {
                assert!(is_legal(candidate), "{candidate:?} from {written:?}");
                fails(candidate)
            });
            lengths.push(minimal.len());
        }
    }
    let short = lengths.iter().filter(|&&length| length <= 4).count();
    assert!(10 * short >= 9 * lengths.len(), "{lengths:?}");
}

#[test]
fn a_value_that_args_never_draws_does_not_stop_shrinking() {
    let buy = |item: &str, count| Trade::Buy(item.to_owned(), count);
    let written = [
        Trade::Open(Var(0)),
        buy("a", 1),
        buy("zebra", 1_000_000),
        buy("b", 2),
    ];
    let written = Commands::new(Shop::default(), written).unwrap();
    let minimal = written.minimize(|all| line(all).contains("zebra"));
    assert_eq!(line(&minimal), "Buy(\"zebra\", 1000000)");
}

#[derive(Clone, Debug, Model)]
#[model(state = Vec<u8>)]
enum Queue {
    #[model(valid = |_, item| *item < 200, next_state = |queue, item| queue.push(*item))]
    Put(#[model(args = 0..9)] u8),
    #[model(run = |queue| !queue.is_empty(), args = |queue, _| queue[0], next_state = |queue, _| queue.remove(0))]
    Take(u8),
}

#[derive(Clone, Debug, Model)]
#[model(state = [Vec<u8>; 3])]
enum Cluster {
    #[model(args = |nodes, draw| {
        let node = draw.range(0..3);
        (draw.command(&nodes[node]), node)
    })]
    #[model(next_state = |nodes, command, node| command.next_state(&mut nodes[*node]))]
    On(Queue, usize),
    #[model(args = |nodes, draw| draw.vec(0..4, |draw| draw.command(&nodes[0])))]
    Plan(Vec<Queue>),
}

#[derive(Clone, Debug, Model)]
#[model(state = [Vec<u8>; 3])]
enum Region {
    #[model(args = |nodes, draw| Box::new(draw.command(nodes)), next_state = |nodes, it| it.next_state(nodes))]
    In(Box<Cluster>),
}

#[test]
fn a_nested_command_must_fit_the_state_that_it_is_drawn_for() {
    let after_a_put = |command: Cluster| {
        let written = [Cluster::On(Queue::Put(5), 1), command];
        Commands::new(
            Default::default(),
            written.map(|it| Region::In(Box::new(it))),
        )
    };
    after_a_put(Cluster::On(Queue::Take(5), 1)).unwrap();
    after_a_put(Cluster::Plan(vec![Queue::Put(1), Queue::Put(100)])).unwrap();
    let refusal = |command| after_a_put(command).unwrap_err().to_string();
    assert_contains(
        &refusal(Cluster::On(Queue::Take(5), 2)),
        &["command 2", "nested Take(5), `run` is false"],
    );
    assert_contains(
        &refusal(Cluster::On(Queue::Put(200), 0)),
        &["`valid` is false"],
    );
    assert_contains(
        &refusal(Cluster::Plan(vec![Queue::Put(1), Queue::Take(1)])),
        &["`run` is false"],
    );
}

#[test]
fn every_generated_nested_sequence_can_be_written() {
    for seed in 0..50 {
        let generated = Generator::<Region>::new().length(20..=20).generate(seed);
        Commands::new(Default::default(), generated.as_slice().to_vec()).unwrap();
    }
}

#[cfg(feature = "serde")]
#[test]
fn a_stored_case_that_is_inconclusive_fails_the_check() {
    use crate::support::counter::Op;
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("stored.json");
    let text = r#"{"version": 1, "sequences": [{"commands": [{"Add": {"key": 9, "amount": 1}}]}]}"#;
    std::fs::write(&file, text).unwrap();
    let failure = fugato::Check::<Op>::new()
        .regressions(file)
        .try_property(|ops| match ops[0] {
            Op::Add { key: 9, .. } => Err(fugato::Fault::inconclusive("offline")),
            _ => Ok(()),
        });
    assert_contains(
        &failure.unwrap_err().to_string(),
        &["in sequence 1 of", "offline"],
    );
}

#[test]
fn a_hidden_argument_stays_legal_too() {
    #[derive(Clone)]
    struct Key(u8);
    impl std::fmt::Debug for Key {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("***")
        }
    }
    #[derive(Clone, Debug, Model)]
    #[model(state = Vec<u8>)]
    enum Keys {
        #[model(next_state = |keys, key| keys.push(*key))]
        Add(u8),
        #[model(args = |keys, draw| Key(*draw.pick(keys)))]
        Use(Key),
    }
    let written = [Keys::Add(1), Keys::Add(2), Keys::Add(3), Keys::Use(Key(2))];
    let uses = |all: &Commands<Keys>| all.iter().any(|it| matches!(it, Keys::Use(Key(2))));
    let minimal = Commands::new(Vec::new(), written).unwrap().minimize(uses);
    assert!(minimal.final_state().contains(&2), "{minimal:?}");
}

#[test]
fn nested_commands_are_found_in_tuples_and_arrays() {
    #[derive(Clone, Debug, Model)]
    #[model(state = Vec<u8>)]
    enum Batch {
        #[model(args = |queue, draw| draw.vec(0..3, |draw| (draw.range(0..5), [draw.command(queue)])))]
        Send(Vec<(u8, [Queue; 1])>),
    }
    let send = |command| Commands::new(Vec::new(), [Batch::Send(vec![(4, [command])])]);
    assert!(send(Queue::Put(1)).is_ok() && send(Queue::Take(1)).is_err());
}
