//! Mistakes in a model or a system that a check must not let pass.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt::{self, Debug};
use std::rc::Rc;
use std::sync::{Arc, Mutex, OnceLock};

use fugato::{
    Check, Commands, Concurrent, FailureKind, Generator, Model, System, Var, Verdict, ensure,
};

use crate::Tally;
use crate::support::assert_contains;

/// Its invariant holds from its first command on.
#[derive(Clone, Default)]
struct Unready(bool);

impl System<Tally> for Unready {
    type Output = ();

    fn apply(&mut self, _: &Tally) -> Verdict {
        self.0 = true;
        Ok(())
    }

    fn invariant(&self, total: &u32) -> Verdict {
        ensure!(self.0 || *total > 0);
        Ok(())
    }
}

impl Concurrent<Tally> for Unready {
    fn client(&self) -> Self {
        self.clone()
    }
}

#[test]
fn a_new_system_must_meet_the_invariant() {
    let check = Check::new().seed(1);
    let failures = [
        check.try_sequential(|_| Unready::default()),
        check.try_concurrent(|_| Unready::default()),
    ];
    for failure in failures.map(Result::unwrap_err) {
        assert_eq!((failure.kind(), failure.len()), (FailureKind::Bug, 0));
    }
}

#[test]
fn a_state_whose_clones_share_their_contents_is_refused() {
    #[derive(Clone, Debug, Model)]
    #[model(state = Arc<Mutex<Vec<u8>>>)]
    enum Whole {
        #[model(next_state = |items, item| items.lock().unwrap().push(*item))]
        Push(u8),
    }
    /// The initial state is empty, and shares nothing.
    #[derive(Clone, Debug, Model)]
    #[model(state = Vec<Rc<RefCell<u32>>>)]
    enum Parts {
        #[model(next_state = |cells| cells.push(Rc::default()))]
        New,
        #[model(next_state = |cells| cells.iter().for_each(|cell| *cell.borrow_mut() += 1))]
        Raise,
    }
    /// It is the same again after every second command.
    #[derive(Clone, Debug, Model)]
    #[model(state = (Rc<RefCell<bool>>, OnceLock<u8>))]
    enum Switch {
        #[model(next_state = |(on, _)| on.replace_with(|on| !*on))]
        Toggle,
    }
    assert!(Commands::new(Default::default(), [Switch::Toggle, Switch::Toggle]).is_err());
    for seed in 0..10 {
        let whole = Check::<Whole>::new()
            .seed(seed)
            .try_property(|_| true)
            .unwrap_err();
        let parts = Check::<Parts>::new()
            .seed(seed)
            .try_property(|_| true)
            .unwrap_err();
        assert_eq!([whole.kind(), parts.kind()], [FailureKind::Unusable; 2]);
        assert_contains(&parts.to_string(), &["`Clone`", "Vec<Rc<RefCell<u32>>>"]);
    }
    assert!(Commands::new(Arc::default(), [Whole::Push(1)]).is_err());
    assert!((0..100).any(|seed| Generator::<Whole>::new().try_generate(seed).is_err()));
}

#[test]
fn a_state_may_share_what_commands_leave_alone() {
    #[derive(Clone, Debug, Default)]
    struct Shared {
        items: Rc<Vec<u8>>,
        table: Arc<OnceLock<u8>>,
    }
    #[derive(Clone, Debug, Model)]
    #[model(state = Shared)]
    enum Careful {
        #[model(next_state = |it| {
            let item = *it.table.get_or_init(|| 7);
            Rc::make_mut(&mut it.items).push(item);
        })]
        Push,
    }
    assert_eq!(Check::<Careful>::new().property(|_| true).cases(), 256);
}

#[test]
fn fresh_vars_avoid_those_that_a_given_state_hides() {
    #[derive(Clone, Default)]
    struct Open(BTreeSet<Var>);
    impl Debug for Open {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            write!(f, "{} files", self.0.len())
        }
    }
    #[derive(Clone, Debug, Model)]
    #[model(state = Open)]
    enum Files {
        #[model(next_state = |open, file| assert!(open.0.insert(*file)))]
        Create(Var),
        #[model(args = |open, draw| *draw.pick(&open.0))]
        Touch(Var),
    }
    let generator = Generator::<Files>::new().starting_from(Open((0..5).map(Var).collect()));
    assert_eq!(Check::with(generator).property(|_| true).cases(), 256);
}
