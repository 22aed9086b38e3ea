//! Values for `keep` to write. Both the test and the program that it builds include this.
#![allow(dead_code, reason = "most fields are only printed")]
#![allow(
    clippy::enum_variant_names,
    reason = "a variant may be named as its enum"
)]

use std::borrow::Cow;
use std::collections::{BTreeMap, BinaryHeap, HashMap, HashSet, VecDeque};
use std::fmt::{self, Debug};
use std::hash::{BuildHasherDefault, DefaultHasher};
use std::net::{IpAddr, SocketAddr};
use std::num::{NonZeroU8, Wrapping};
use std::ops::{Bound, Range, RangeFrom, RangeInclusive};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use bytes::Bytes;
use fugato::{Check, Generator, Model, Var};
use indexmap::{IndexMap, IndexSet};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    None,
    Dot,
    Circle { radius: u8 },
    Line(Point, Point),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Point {
    pub x: i8,
    pub r#type: char,
}

#[derive(Clone, Debug)]
pub struct Id(pub u128);

#[derive(Clone, Debug)]
pub struct Unit;

#[derive(Clone, Debug)]
pub struct Holder<T> {
    pub name: String,
    pub held: T,
}

#[derive(Clone, Debug, Model)]
#[model(state = ())]
pub enum Inner {
    #[model(args = |_, _| unreachable!())]
    Inner(Arc<u8>, Shape),
    #[model(args = |_, _| unreachable!())]
    Again(Box<Self>),
    Empty {},
}

pub type Shapes = Vec<Arc<Shape>>;
pub type Alias = Id;

/// Defines a type whose `Debug` hides its number.
macro_rules! hiding {
    ($name:ident, |$f:ident| $print:expr) => {
        #[derive(Clone)]
        pub struct $name(pub u32);
        impl Debug for $name {
            fn fmt(&self, $f: &mut fmt::Formatter<'_>) -> fmt::Result {
                $print
            }
        }
    };
}

hiding!(Hidden, |f| f.write_str("[hidden]"));
hiding!(Bare, |f| f.write_str("Bare"));
hiding!(Zero, |f| f.write_str("Zero(0)"));
hiding!(Number, |f| f.write_str("0"));
hiding!(Masked, |f| f.debug_tuple("Masked").field(&"***").finish());
hiding!(Partial, |f| f
    .debug_struct("Partial")
    .finish_non_exhaustive());

hiding!(Word, |f| f.write_str("Secret"));
hiding!(Built, |f| f.debug_tuple("Built").field(&0).finish());

#[derive(Clone, Model)]
#[model(state = ())]
pub enum Login {
    Login(u32),
}

impl Debug for Login {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Login").field(&0).finish()
    }
}

#[derive(Clone, Debug, Model)]
#[model(state = Holder<IndexSet<u8>>, init = |_| held([0, 1].into()))]
pub enum Started {
    Look,
}

pub fn held<T>(held: T) -> Holder<T> {
    Holder {
        name: "a".to_owned(),
        held,
    }
}

/// The initial state and the commands that a check runs, and its report.
pub fn run<C: Model>(check: Check<C>) -> (String, String) {
    let mut text = String::new();
    let failure = check.try_property(|commands| {
        text = format!("{:?} {:?}", commands.initial_state(), commands.as_slice());
        false
    });
    (text, failure.unwrap_err().to_string())
}

/// Defines a model with a variant for each type, and a function that runs each value.
macro_rules! cases {
    ($model:ident, $list:ident: $($variant:ident($type:ty) = $value:expr;)*) => {
        #[derive(Clone, Debug, Model)]
        #[model(state = ())]
        pub enum $model {
            $(#[model(args = |_, _| unreachable!())] $variant($type),)*
        }

        pub fn $list() -> Vec<(String, String)> {
            vec![$(run(Check::new().replay([$model::$variant($value)]))),*]
        }
    };
}

const POINT: Point = Point {
    x: -1,
    r#type: '\'',
};
const SECOND: Duration = Duration::from_secs(1);

cases! { Good, written:
    Set(IndexSet<u8>) = [1, 0].into();
    Map(IndexMap<String, Vec<Shape>>) = [("b".into(), vec![Shape::Dot]), ("a".into(), vec![])].into();
    Hasher(HashSet<u8, BuildHasherDefault<DefaultHasher>>) = [1].into_iter().collect();
    Keys(HashMap<Shape, Arc<str>>) = [(Shape::Dot, "a".into())].into();
    Tree(BTreeMap<(u8, i64), [String; 1]>) = [((1, i64::MIN), ["a".into()])].into();
    Lists((VecDeque<u8>, BinaryHeap<u8>, Vec<u8>)) = ([2, 1].into(), [1, 3, 2].into(), vec![]);
    Slices((Box<[u8]>, Arc<[String]>, Rc<[u8]>)) = ([1].into(), ["a".into()].into(), [].into());
    Strings((Box<str>, Arc<String>, Rc<str>)) = ("a".into(), Arc::new("\\x\"\n".into()), "é, {".into());
    Statics((&'static str, &'static [u8], &'static [u8; 2])) = ("a", b"ab", b"cd");
    Borrowed(Vec<Option<&'static [Duration]>>) = vec![Some(&[SECOND]), Some(&[])];
    NoBytes(Vec<&'static [u8]>) = vec![&[], &[1]];
    Cows((Cow<'static, str>, Cow<'static, [u8]>)) = ("a".into(), vec![1].into());
    Paths((PathBuf, Arc<Path>, &'static Path)) = ("a".into(), Path::new("b").into(), Path::new("c"));
    Buffers(Vec<Bytes>) = vec![Bytes::new(), Bytes::from_static(b"\0\xff\"'\\ ,")];
    Sockets(Vec<SocketAddr>) = vec!["[::1]:80".parse().unwrap(), "1.2.3.4:5".parse().unwrap()];
    Address(IpAddr) = "fe80::".parse().unwrap();
    Times(Range<Duration>) = Duration::from_micros(1500)..Duration::MAX;
    Long(Duration) = Duration::new(1 << 40, 1);
    Ranges((RangeInclusive<f64>, RangeFrom<String>, Range<char>)) = (-1.0..=2.5, "..".into().., '.'..'_');
    Ids(Range<Id>) = Id(1)..Id(u128::MAX);
    Bounds((Bound<Arc<u8>>, Bound<u8>)) = (Bound::Excluded(Arc::new(1)), Bound::Unbounded);
    Pointers(Option<Rc<Vec<Arc<Box<u8>>>>>) = Some(Rc::new(vec![Arc::new(Box::new(1))]));
    Floats(Vec<f32>) = vec![f32::NAN, -0.0, f32::NEG_INFINITY, 1e-30];
    Numbers((NonZeroU8, Wrapping<u64>)) = (NonZeroU8::MAX, Wrapping(u64::MAX));
    Results([Result<Shape, Unit>; 2]) = [Ok(Shape::None), Err(Unit)];
    Aliased(Shapes) = vec![Arc::new(Shape::Circle { radius: 1 })];
    Models(Vec<Inner>) = vec![Inner::Again(Box::new(Inner::Inner(Arc::new(1), Shape::Dot))), Inner::Empty {}];
    Plain(Point) = POINT;
    Vars((Vec<Var>, Holder<Var>)) = (vec![Var(1)], held(Var(2)));
    Order(std::cmp::Ordering) = std::cmp::Ordering::Less;
    Fields(Holder<(Bytes, SocketAddr, Range<Duration>, Arc<str>, [u8; 1], Option<Vec<u8>>)>) =
        held(("a".into(), "[::]:1".parse().unwrap(), SECOND..SECOND, "b".into(), [1], Some(vec![1])));
}

cases! { Renamed, aliased:
    Tuple(Alias) = Id(1);
}

// An optimized build may refuse these.
cases! { Deep, nested:
    Dots(Holder<String>) = held("...".into());
    Structs(Shape) = Shape::Line(POINT, POINT);
    Enums(Holder<Vec<Shape>>) = held(vec![Shape::None, Shape::Circle { radius: 1 }]);
}

cases! { Bad, refused:
    Time(Instant) = Instant::now();
    Lock(Arc<Mutex<u8>>) = Arc::default();
    Function(fn()) = || ();
    Exhausted(RangeInclusive<u8>) = { let mut range = 1..=1; range.next(); range };
    Hidden(Hidden) = Hidden(1);
    Bare(Option<Bare>) = Some(Bare(1));
    Zero(Zero) = Zero(1);
    Number(Number) = Number(1);
    Masked(Masked) = Masked(1);
    Partial(Partial) = Partial(1);
    Word(Word) = Word(1);
    HeldTime(Holder<Instant>) = held(Instant::now());
    HeldHidden(Holder<Hidden>) = held(Hidden(1));
}

// Only a build that is not optimized finds what is wrong with these.
cases! { Unseen, unseen:
    Built(Built) = Built(1);
    Shared(Holder<Arc<u8>>) = held(Arc::new(1));
    Text(Holder<Arc<String>>) = held(Arc::default());
    Slice(Holder<&'static [u8]>) = held(b"a");
    Number(Holder<Number>) = held(Number(1));
}

/// A state that differs from the usual one only in its order.
pub fn reordered_start() -> (String, String) {
    let generator = Generator::new().starting_from(held([1, 0].into()));
    run(Check::with(generator).replay([Started::Look]))
}
