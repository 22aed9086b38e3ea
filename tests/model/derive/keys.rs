//! What each key of `#[derive(Model)]` does.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};
use std::marker::PhantomData;
use std::ops::{Bound, Range, RangeBounds, RangeInclusive};
use std::panic::Location;
use std::path::PathBuf;

use fugato::{Commands, Draw, Generator, Model, Var};

use crate::holder::Holder;

fn sample<C: Model>(length: usize) -> Commands<C> {
    let commands = Generator::new().length(length..=length).generate(7);
    assert_eq!(commands.len(), length);
    commands
}

fn count<C: Model>(commands: &Commands<C>, name: &str) -> usize {
    commands
        .iter()
        .filter(|command| C::NAMES[command.kind()] == name)
        .count()
}

fn state_after<C: Model>(initial: C::State, commands: impl IntoIterator<Item = C>) -> C::State {
    Commands::new(initial, commands)
        .unwrap()
        .final_state()
        .clone()
}

#[rustfmt::skip]
mod bank {
    use std::collections::BTreeMap;
    use fugato::{Commands, Draw, Model};

    #[derive(Clone, Debug, Default)]
    struct Ledger { balances: BTreeMap<u8, u64> }

    #[derive(Clone, Debug, Model)]
    #[model(state = Ledger)]
    enum Command {
        #[model(freq = 3, next_state = Ledger::deposit)]
        Deposit {
            #[model(args = 0..4)] account: u8,
            #[model(args = 1..=100)] amount: u64,
        },
        #[model(run = |ledger| !ledger.balances.is_empty())]
        #[model(args = Ledger::any_withdrawal, next_state = Ledger::withdraw)]
        Withdraw { account: u8, amount: u64 },
        Audit,
    }

    impl Ledger {
        fn deposit(&mut self, account: &u8, amount: &u64) {
            *self.balances.entry(*account).or_default() += amount;
        }
        fn any_withdrawal(&self, draw: &mut Draw) -> (u8, u64) {
            let account = *draw.pick(self.balances.keys());
            (account, draw.range(0..=self.balances[&account]))
        }
        fn withdraw(&mut self, account: &u8, amount: &u64) {
            self.balances.entry(*account).and_modify(|balance| *balance -= amount);
        }
    }

    // With serde_json in the build, this `sum` needs a type.
    #[cfg(not(any(feature = "serde", feature = "graph")))]
    quickcheck::quickcheck! {
        fn bank_follows_the_ledger(commands: Commands<Command>) -> bool {
            let mut bank = Bank::default();
            commands.steps().all(|step| {
                bank.execute(step.command);
                bank.total() == step.after.balances.values().sum()
            })
        }
    }

    #[cfg(not(any(feature = "serde", feature = "graph")))]
    #[derive(Default)]
    struct Bank(u64);

    #[cfg(not(any(feature = "serde", feature = "graph")))]
    impl Bank {
        fn execute(&mut self, command: &Command) {
            match command {
                Command::Deposit { amount, .. } => self.0 += amount,
                Command::Withdraw { amount, .. } => self.0 -= amount,
                Command::Audit => {}
            }
        }
        fn total(&self) -> u64 { self.0 }
    }

    #[test]
    fn a_failure_shrinks() {
        let fails = |commands: &Commands<Command>| {
            commands.iter().any(|command| matches!(command, Command::Withdraw { amount: 5.., .. }))
        };
        let shrunk = super::sample::<Command>(100).minimize(fails);
        assert_eq!(
            format!("{:?}", shrunk.as_slice()),
            "[Deposit { account: 0, amount: 5 }, Withdraw { account: 0, amount: 5 }]"
        );
    }
}

#[test]
fn kinds_are_the_variants_in_order() {
    #[derive(Clone, Debug, Model)]
    #[model(state = (),)]
    #[model()]
    #[allow(non_camel_case_types)]
    enum Command {
        /// A doc comment.
        Unit,
        #[cfg(any())]
        #[model(freq = missing)]
        Absent,
        #[cfg_attr(test, model(freq = 2))]
        Tuple(),
        Struct {},
        #[model(args = |_, _| (1, 2), valid = |_, r#type, r#in| r#type < r#in)]
        r#match {
            r#type: u8,
            #[cfg(any())]
            absent: u8,
            r#in: u8,
        },
    }
    assert_eq!(Command::NAMES, ["Unit", "Tuple", "Struct", "match"]);
    assert_eq!(Command::Struct {}.kind(), 2);
    let kinds = BTreeSet::from_iter(sample::<Command>(200).iter().map(Model::kind));
    assert_eq!(kinds, BTreeSet::from([0, 1, 2, 3]));
    assert!(Command::key(&()).is_none());
}

#[test]
fn two_hundred_variants() {
    macro_rules! wide {
        ($($name:ident)*) => {
            #[derive(Clone, Debug, Model)]
            #[model(state = usize)]
            enum Command {
                $(#[model(freq = 2, next_state = |sum, n| *sum += n)] $name(#[model(args = 1..2)] usize),)*
            }
        };
    }
    wide! {
        Aa Ab Ac Ad Ae Af Ag Ah Ai Aj Ak Al Am An Ao Ap Aq Ar As At
        Ba Bb Bc Bd Be Bf Bg Bh Bi Bj Bk Bl Bm Bn Bo Bp Bq Br Bs Bt
        Ca Cb Cc Cd Ce Cf Cg Ch Ci Cj Ck Cl Cm Cn Co Cp Cq Cr Cs Ct
        Da Db Dc Dd De Df Dg Dh Di Dj Dk Dl Dm Dn Do Dp Dq Dr Ds Dt
        Ea Eb Ec Ed Ee Ef Eg Eh Ei Ej Ek El Em En Eo Ep Eq Er Es Et
        Fa Fb Fc Fd Fe Ff Fg Fh Fi Fj Fk Fl Fm Fn Fo Fp Fq Fr Fs Ft
        Ga Gb Gc Gd Ge Gf Gg Gh Gi Gj Gk Gl Gm Gn Go Gp Gq Gr Gs Gt
        Ha Hb Hc Hd He Hf Hg Hh Hi Hj Hk Hl Hm Hn Ho Hp Hq Hr Hs Ht
        Ia Ib Ic Id Ie If Ig Ih Ii Ij Ik Il Im In Io Ip Iq Ir Is It
        Ja Jb Jc Jd Je Jf Jg Jh Ji Jj Jk Jl Jm Jn Jo Jp Jq Jr Js Jt
    }
    let commands = sample::<Command>(5000);
    assert_eq!(
        BTreeSet::from_iter(commands.iter().map(Model::kind)).len(),
        200
    );
    assert_eq!(*commands.final_state(), 5000);
}

#[test]
fn init_draws_the_state_and_shrinks() {
    #[derive(Clone, Debug)]
    struct Capacity(u8);

    #[derive(Clone, Debug, Model)]
    #[model(state = Capacity, init = |draw| Capacity(draw.range(3..200)))]
    enum Command {
        Tick,
    }
    let generated = Vec::from_iter((0..20).map(|seed| Generator::<Command>::new().generate(seed)));
    let largest = generated
        .iter()
        .max_by_key(|commands| commands.initial_state().0)
        .unwrap();
    assert!((4..200).contains(&largest.initial_state().0));
    assert_eq!(largest.minimize(|_| true).initial_state().0, 3);
}

#[test]
fn init_takes_values_and_functions_that_draw_nothing() {
    macro_rules! initial {
        ($state:ty, $init:expr) => {{
            #[derive(Clone, Debug, Model)]
            #[model(state = $state, init = $init)]
            #[allow(dead_code)]
            enum Command {
                Tick,
            }
            let holder = Holder::<$state>::new(Command::init);
            let commands = holder.generator().length(1..=1).generate(7);
            holder.value(&commands.as_slice()[0]).clone()
        }};
    }
    #[derive(Clone, Debug, PartialEq)]
    struct Size {
        bytes: u8,
    }
    impl Size {
        const ONE: Self = Self { bytes: 1 };
        fn new() -> Self {
            Self::ONE
        }
    }
    fn exactly(bytes: u8) -> impl Fn(&mut Draw) -> Size {
        move |draw| Size {
            bytes: draw.range(bytes..=bytes),
        }
    }
    assert_eq!(initial!(Size, Size::new), Size::ONE);
    assert_eq!(initial!(Size, Size::new()), Size::ONE);
    assert_eq!(initial!(Size, Size::ONE), Size::ONE);
    assert_eq!(initial!(Size, Size { bytes: 1 }), Size::ONE);
    assert_eq!(initial!(Size, || Size::ONE), Size::ONE);
    assert_eq!(initial!(Size, exactly(1)), Size::ONE);
    assert_eq!(initial!(Vec<u8>, vec![0; 4]), [0; 4]);
    assert_eq!(initial!(Vec<u8>, (0..2).collect()), [0, 1]);
    assert_eq!(initial!(Vec<u8>, Vec::new), [0; 0]);
    assert_eq!(initial!(u8, Default::default), 0);
    assert_eq!(initial!(u8, Default::default()), 0);
    assert_eq!(initial!(Option<u64>, Some(3)), Some(3));
    assert_eq!(initial!(i64, -3), -3);
    assert_eq!(initial!(u64, 1 << 40), 1 << 40);
    assert_eq!(initial!((u8, String), (1, "a".into())), (1, "a".into()));
    _ = initial!(bool, Draw::any);

    #[derive(Clone, Debug, Model)]
    #[model(state = Vec<T>, init = vec![T::default(); N])]
    enum Filled<T: Clone + Default, const N: usize> {
        Set(T),
    }
    assert_eq!(*sample::<Filled<u8, 2>>(1).initial_state(), [0, 0]);
}

#[test]
fn a_range_of_one_value_is_not_empty() {
    #[derive(Clone, Debug, PartialEq, Model)]
    #[model(state = ())]
    enum Command {
        All(
            #[model(args = 0..=0)] u8,
            #[model(args = ..1)] u8,
            #[model(args = -2..-1)] i8,
            #[model(args = ..-127)] i8,
            #[model(args = 0.5..=0.5)] f32,
            #[model(args = 'a'..'b')] char,
        ),
    }
    let only = Command::All(0, 0, -2, -128, 0.5, 'a');
    assert_eq!(sample::<Command>(1).as_slice(), [only]);
}

#[test]
fn key_identifies_a_state() {
    #[derive(Clone, Debug, Model)]
    #[model(state = (BTreeMap<u8, u8>, u32), key = |(map, _clock)| map.clone())]
    enum Command {
        Tick,
    }
    let key = |entry, clock| Command::key(&(BTreeMap::from([entry]), clock)).unwrap();
    assert_eq!(key((1, 1), 0), key((1, 1), 9));
    assert_ne!(key((1, 1), 0), key((1, 2), 0));
}

#[test]
fn run_gates_a_command() {
    #[derive(Clone, Debug, Model)]
    #[model(state = Vec<()>)]
    enum Command {
        #[model(run = Vec::is_empty, next_state = |lock| lock.push(()))]
        Lock,
        #[model(run = (|lock| !lock.is_empty()), next_state = (Vec::clear))]
        Unlock,
    }
    assert!(
        sample::<Command>(20)
            .iter()
            .map(Model::kind)
            .eq([0, 1].repeat(10))
    );
    assert!(Commands::new(vec![], [Command::Unlock]).is_err());
}

#[test]
fn literal_freqs_are_followed() {
    #[derive(Clone, Debug, Model)]
    #[model(state = ())]
    enum Command {
        #[model(freq = 9usize)]
        Often,
        Seldom,
        #[model(freq = 0)]
        Never,
    }
    const { assert!(Command::FIXED_FREQ) };
    let commands = sample::<Command>(10_000);
    assert!((850..1150).contains(&count(&commands, "Seldom")));
    assert_eq!(count(&commands, "Never"), 0);
}

#[test]
fn freq_takes_constants_and_functions() {
    const SMALL: u8 = 4;
    const POINTER: fn(&u32) -> u32 = double;
    fn double(state: &u32) -> u32 {
        state * 2
    }

    #[derive(Clone, Debug, Model)]
    #[model(state = u32)]
    enum Command {
        #[model(freq = SMALL)]
        Constant,
        #[model(freq = Self::WEIGHT)]
        Associated,
        #[model(freq = 2 * 3)]
        Computed,
        #[model(freq = double)]
        Path,
        #[model(freq = POINTER)]
        Pointer,
        #[model(freq = |state| state + 1)]
        Closure,
    }
    impl Command {
        const WEIGHT: usize = 5;
    }
    const { assert!(!Command::FIXED_FREQ) };
    assert!(
        (0..6)
            .map(|kind| Command::freq(&10, kind))
            .eq([4, 5, 6, 20, 20, 11])
    );
    assert_eq!(count(&sample::<Command>(200), "Path"), 0);
}

#[test]
fn field_args_take_ranges_and_functions() {
    const DIGITS: RangeInclusive<char> = '0'..='9';
    const POINTER: fn(&u8, &mut Draw) -> u8 = below;
    fn below(limit: &u8, draw: &mut Draw) -> u8 {
        draw.range(..*limit)
    }
    fn around(middle: i32) -> Range<i32> {
        middle - 1..middle + 2
    }

    #[derive(Clone, Debug, Model)]
    #[model(state = u8, init = |_| 3)]
    enum Command {
        All(
            #[model(args = -2..=2)] i8,
            #[model(args = 0.5..1.0)] f32,
            #[model(args = DIGITS)] char,
            #[model(args = |limit, draw| draw.range(..=*limit).into())] u64,
            #[model(args = below)] u8,
            #[model(args = POINTER)] u8,
            #[model(args = around(100))] i32,
            #[model(args = |_, draw| draw.pick(["a", "b"]).into())] PathBuf,
        ),
    }
    let mut seen = BTreeSet::new();
    for Command::All(a, b, c, d, e, f, g, h) in sample::<Command>(200).iter() {
        assert!((0.5..1.0).contains(b) && c.is_ascii_digit() && *d <= 3 && *e < 3 && *f < 3);
        assert!((99..=101).contains(g) && h.is_relative());
        seen.insert(*a);
    }
    assert!(seen.into_iter().eq(-2..=2));
}

#[test]
fn variant_args_draw_every_field() {
    const TENS: Range<u8> = 10..20;

    #[derive(Clone, Debug, Model)]
    #[model(state = ())]
    enum Command {
        #[model(args = |_, draw| { let low = draw.range(0..9); (low, draw.range(low + 1..10)) })]
        Span { low: u8, high: u8 },
        #[model(args = |_, _| (1, 2))]
        Pair((u8, u8)),
        #[model(args = 10..20)]
        Literal { value: u8 },
        #[model(args = TENS)]
        Constant(u8),
        #[model(args = |_, draw| draw.reject())]
        Impossible,
    }
    for command in sample::<Command>(200).iter() {
        match command {
            Command::Span { low, high } => assert!(low < high),
            Command::Pair(pair) => assert_eq!(*pair, (1, 2)),
            Command::Literal { value } | Command::Constant(value) => assert!(TENS.contains(value)),
            Command::Impossible => panic!("`args` rejected this"),
        }
    }
}

#[test]
fn a_field_without_args_is_arbitrary_and_a_var_is_fresh() {
    #[derive(Clone, Debug, Model)]
    #[model(state = ())]
    enum Command {
        Open(Var, Option<String>),
    }
    let commands = sample::<Command>(100);
    let (vars, names): (BTreeSet<Var>, BTreeSet<_>) = commands
        .iter()
        .map(|Command::Open(var, name)| (*var, name))
        .unzip();
    assert_eq!(vars.len(), 100);
    assert!(names.len() > 5);
}

#[test]
fn a_path_behind_an_alias_is_refused_at_run_time() {
    type Name = PathBuf;

    #[derive(Clone, Debug, Model)]
    #[model(state = ())]
    enum Command {
        Remove(#[allow(dead_code)] Name),
    }
    let error = Generator::<Command>::new().try_generate(0).unwrap_err();
    assert!(error.to_string().contains("needs `args`"), "{error}");
}

#[test]
fn each_field_draws_from_its_own_line_and_column() {
    thread_local!(static SITES: RefCell<BTreeSet<(u32, u32)>> = RefCell::default());

    #[track_caller]
    fn note_site() {
        let site = Location::caller();
        SITES.with_borrow_mut(|sites| sites.insert((site.line(), site.column())));
    }

    #[derive(Clone, Debug)]
    struct Spy;

    impl fugato::__private::Field for Spy {
        fn draw(_: &mut Draw) -> Self {
            note_site();
            Self
        }
    }

    impl RangeBounds<u8> for Spy {
        #[track_caller]
        fn start_bound(&self) -> Bound<&u8> {
            note_site();
            Bound::Unbounded
        }
        fn end_bound(&self) -> Bound<&u8> {
            Bound::Unbounded
        }
    }

    #[derive(Clone, Debug, Model)]
    #[model(state = ())]
    #[allow(dead_code)]
    enum Command {
        Four(Spy, Spy, #[model(args = Spy)] u8, #[model(args = Spy)] u8),
    }
    sample::<Command>(1);
    assert_eq!(SITES.take().len(), 4);
}

#[test]
fn valid_holds_when_generating_and_shrinking() {
    #[derive(Clone, Debug, Model)]
    #[model(state = ())]
    enum Command {
        #[model(valid = |_, from, _to| from != _to)]
        Move {
            #[model(args = 0..3)]
            from: u8,
            #[model(args = 0..3)]
            to: u8,
        },
    }
    let shrunk = sample::<Command>(50).minimize(|commands| {
        assert!(commands.iter().all(|Command::Move { from, to }| from != to));
        !commands.is_empty()
    });
    assert!(matches!(shrunk.as_slice(), [Command::Move { from, to }] if from + to == 1));
    assert!(Commands::new((), [Command::Move { from: 1, to: 1 }]).is_err());
}

#[test]
fn next_state_coerces_its_arguments_and_drops_its_result() {
    fn shout(text: &mut String) -> &str {
        text.push('!');
        text
    }

    #[derive(Clone, Debug, Model)]
    #[model(state = String)]
    enum Command {
        #[model(next_state = String::push_str)]
        Path(String),
        #[model(next_state = |text: &mut String, tail: &str| *text += tail)]
        Annotated(String),
        #[model(next_state = shout)]
        Borrow,
        #[model(next_state = |text| text.drain(..1))]
        Guard,
        #[model(next_state = move |text| -> Option<()> { let last = text.pop()?; text.insert(0, last); None })]
        Rotate,
        #[model(next_state = |text, &skip| { if skip { return; } text.clear() })]
        Clear(bool),
        #[model(next_state = repeat(2))]
        Computed,
    }
    fn repeat(times: usize) -> impl Fn(&mut String) {
        move |text| *text = text.repeat(times)
    }
    use Command::*;
    let commands = [
        Rotate,
        Path("ab".into()),
        Annotated("c".into()),
        Borrow,
        Guard,
        Rotate,
        Clear(true),
        Computed,
    ];
    assert_eq!(state_after(String::new(), commands), "!bc!bc");
}

#[test]
fn generic_enums_get_their_bounds() {
    #[derive(Clone, Debug, Model)]
    #[model(state = Vec<T>)]
    enum Stack<T = u8, const N: usize = 2>
    where
        T: Clone,
    {
        #[model(freq = N, run = |stack| stack.len() < N)]
        #[model(next_state = |stack, item| stack.push(item.clone()))]
        Push(T),
        #[model(next_state = Vec::pop)]
        Pop,
    }
    assert_eq!(
        sample::<Stack>(99)
            .steps()
            .map(|step| step.after.len())
            .max(),
        Some(2)
    );
    assert_eq!(Stack::<String, 5>::freq(&vec![], 0), 5);
    assert_eq!(sample::<Stack<Var, 1>>(9).final_state().len(), 1);

    /// Neither `Default` nor `Arbitrary`.
    #[derive(Clone, Debug)]
    struct Plain;

    #[derive(Clone, Debug, Model)]
    #[model(state = S)]
    enum Marked<'a, S, M> {
        Mark(#[model(args = |_, _| PhantomData)] PhantomData<(&'a S, M)>),
    }
    assert_eq!(*sample::<Marked<u8, Plain>>(1).final_state(), 0);
}

#[test]
fn models_compose() {
    #[derive(Clone, Debug, Model)]
    #[model(state = u8)]
    enum Counter {
        #[model(run = |n| *n < 3, next_state = |n| *n += 1)]
        Up,
    }

    #[derive(Clone, Debug, Model)]
    #[model(state = C::State)]
    enum Wrapped<C: Model> {
        #[model(args = |state, draw| draw.command(state))]
        #[model(next_state = |state, inner| inner.next_state(state))]
        Inner(C),
        Idle,
    }
    assert_eq!(*sample::<Wrapped<Counter>>(100).final_state(), 3);
}

#[test]
fn fragments_of_macro_rules_work() {
    macro_rules! model {
        ($state:ty, $krate:path, $freq:literal, $sum:expr, $range:expr, $next:expr, $run:path, $meta:meta, $field:ident: $ty:ty) => {
            #[derive(Clone, Debug, Model)]
            #[model(state = $state, crate = $krate)]
            enum Command {
                #[model(freq = $freq, next_state = $next, $meta)]
                Add {
                    #[model(args = $range)]
                    $field: $ty,
                    #[model(args = $sum * 2..5)]
                    four: u8,
                    free: $ty,
                },
                #[model(run = $run)]
                First,
            }
        };
    }
    model!(Vec<u8>, fugato, 3, 1 + 1, 1..3, |list, n, four, _| list.push(n + four), Vec::is_empty, valid = |_, n, _, _| *n != 2, n: u8);
    const { assert!(Command::FIXED_FREQ) };
    let commands = sample::<Command>(50);
    assert_eq!(*commands.final_state(), vec![5; count(&commands, "Add")]);
}

#[test]
fn keys_meet_inside_containers_and_containers_repeat_whole() {
    macro_rules! meets {
        ($key:ty, $holder:ty, |$held:ident| $keys:expr) => {{
            #[derive(Clone, Debug, Model)]
            #[model(state = ())]
            enum Store {
                Add($key),
                Use($holder),
            }
            // Short keys, and the ends of a range, would meet by chance.
            let is_rare = |key: &$key| {
                let text = format!("{key:?}");
                text.len() > 12 && !text.contains("18446744073709551")
            };
            let meets = |store: &Commands<Store>| {
                let mut added = BTreeSet::new();
                store.iter().cloned().any(|command| match command {
                    Store::Add(key) => {
                        added.extend(Some(key).filter(is_rare));
                        false
                    }
                    Store::Use($held) => $keys.into_iter().any(|key| added.contains(&key)),
                })
            };
            let generator = Generator::<Store>::new().length(100..=100).swarm(true);
            let met = (0..20)
                .filter(|&seed| meets(&generator.generate(seed)))
                .count();
            assert!(met >= 8, "{} in {met} of 20", stringify!($holder));
        }};
    }
    meets!(u64, Option<u64>, |key| key);
    meets!(u64, Vec<u64>, |keys| keys);
    meets!(u64, [u64; 2], |keys| keys);
    meets!(u64, (u64, u8), |pair| [pair.0]);
    meets!(u64, BTreeMap<u64, Vec<u8>>, |map| map.into_keys());
    meets!(String, Option<String>, |key| key);
    meets!(String, Vec<(String, u8)>, |pairs| pairs
        .into_iter()
        .map(|pair| pair.0));
    meets!(Vec<u8>, HashSet<Vec<u8>>, |keys| keys);
    meets!(Vec<String>, Option<Vec<String>>, |path| path);
    meets!((u64, u64), (u64, u64), |pair| [pair]);
}

#[test]
fn containers_of_a_parameter_need_no_bounds_and_shrink_part_by_part() {
    #[derive(Clone, Debug, Model)]
    #[model(state = ())]
    enum Batch<K> {
        Load(Option<std::collections::BTreeMap<K, (VecDeque<K>, bool)>>),
    }
    let fails = |batches: &Commands<Batch<u16>>| {
        let mut maps = batches.iter().filter_map(|Batch::Load(map)| map.as_ref());
        maps.any(|map| {
            map.values()
                .any(|(queue, _)| queue.iter().any(|&key| key > 9))
        })
    };
    let shrunk = sample::<Batch<u16>>(50).minimize(fails);
    assert_eq!(
        format!("{:?}", shrunk.as_slice()),
        "[Load(Some({0: ([10], false)}))]"
    );
}
