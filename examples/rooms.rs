//! Two people, two rooms, a door and one key, tested through quickcheck. The
//! lock is broken: once opened, it never locks again.

use fugato::quickcheck::quickcheck;
use fugato::{Commands, Draw, Model};

#[derive(Clone, Copy, Debug, Hash, PartialEq)]
enum Person {
    First,
    Second,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Room {
    #[default]
    Hall,
    Study,
}

#[derive(Clone, Debug, Default)]
struct World {
    rooms: [Room; 2],
    holder: Option<Person>,
    /// Where the key lies while nobody holds it.
    key: Room,
    unlocked: bool,
}

#[derive(Clone, Debug, Model)]
#[model(state = World)]
enum Action {
    #[model(run = |world| world.holder.is_none(), args = World::anyone)]
    #[model(valid = |world, who| world.rooms[*who as usize] == world.key)]
    #[model(next_state = |world, who| world.holder = Some(*who))]
    TakeKey(Person),
    #[model(args = World::holder, next_state = World::drop_key)]
    DropKey(Person),
    #[model(run = |world| !world.unlocked, args = World::holder)]
    #[model(next_state = |world, _| world.unlocked = true)]
    Unlock(Person),
    #[model(run = |world| world.unlocked, args = World::holder)]
    #[model(next_state = |world, _| world.unlocked = false)]
    Lock(Person),
    #[model(run = |world| world.unlocked, args = World::anyone, next_state = World::walk)]
    Walk(Person),
}

impl World {
    fn anyone(&self, draw: &mut Draw) -> Person {
        draw.pick([Person::First, Person::Second])
    }

    /// With no holder the pick is empty, and the action is not possible.
    fn holder(&self, draw: &mut Draw) -> Person {
        draw.pick(self.holder)
    }

    fn drop_key(&mut self, who: &Person) {
        (self.holder, self.key) = (None, self.rooms[*who as usize]);
    }

    fn walk(&mut self, who: &Person) {
        let room = &mut self.rooms[*who as usize];
        *room = if *room == Room::Hall {
            Room::Study
        } else {
            Room::Hall
        };
    }
}

fn the_lock_works(actions: Commands<Action>) -> bool {
    let mut bolt_drawn = false;
    actions.steps().all(|step| {
        // The bug: `Lock` should shoot the bolt again.
        bolt_drawn |= matches!(step.command, Action::Unlock(_));
        bolt_drawn == step.after.unlocked
    })
}

fn main() {
    // This is what `quickcheck!` does. It panics with the shrunk sequence.
    quickcheck(the_lock_works as fn(_) -> _);
}
