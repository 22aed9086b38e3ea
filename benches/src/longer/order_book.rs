//! An order book in which a partly filled order goes to the back of its price
//! level. An order replies with the first resting order it trades with.
//!
//! Minimum 4: two orders at one price, a partial fill, and one more trade.

use crate::Arg::{Int, State};
use crate::{Case, Command, Domain, Kind, Reply, always};

#[derive(Clone, Debug)]
struct Order {
    id: i64,
    buy: bool,
    price: i64,
    left: i64,
}

#[derive(Clone, Debug, Default)]
pub struct OrderBook {
    /// In order of time priority.
    resting: Vec<Order>,
    issued: i64,
}

fn resting(book: &OrderBook) -> Domain {
    Domain::one_of(book.resting.iter().map(|order| order.id))
}

impl Case for OrderBook {
    type State = Self;

    const NAME: &str = "order-book";
    const KINDS: &[Kind<Self>] = &[
        Kind::new("buy", 3, always, &[Int(900, 1100), Int(1, 100)]),
        Kind::new("sell", 3, always, &[Int(900, 1100), Int(1, 100)]),
        Kind::new("cancel", 1, |b| !b.resting.is_empty(), &[State(resting)]),
    ];
    const WITNESS: &str = "2*sell(900,2) 2*buy(900,1)";

    fn next_state(book: &mut Self, command: &Command) -> Reply {
        book.apply(command, false)
    }

    fn apply(&mut self, command: &Command, buggy: bool) -> Reply {
        let [price, mut left] = command.args[..] else {
            self.resting.retain(|order| order.id != command.args[0]);
            return None;
        };
        let (id, buy) = (self.issued, command.name == "buy");
        let cost = |price: i64| if buy { price } else { -price };
        let mut first = None;
        self.issued += 1;
        while left > 0 {
            let offers = self.resting.iter().enumerate();
            let offers = offers.filter(|(_, o)| o.buy != buy && cost(o.price) <= cost(price));
            let Some((at, _)) = offers.min_by_key(|(_, o)| cost(o.price)) else {
                self.resting.push(Order {
                    id,
                    buy,
                    price,
                    left,
                });
                break;
            };
            let mut maker = self.resting.remove(at);
            first.get_or_insert(maker.id);
            let traded = left.min(maker.left);
            left -= traded;
            maker.left -= traded;
            if maker.left > 0 {
                let at = if buggy { self.resting.len() } else { at };
                self.resting.insert(at, maker);
            }
        }
        first
    }
}
