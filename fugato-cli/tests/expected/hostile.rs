use fugato::graph::{Graph, Move, Place};
use fugato::{Check, System, Verdict};

struct Hostile;

impl Hostile {
    fn e_x(&mut self) -> Verdict {
        todo!()
    }

    fn e_9_lives(&mut self) -> Verdict {
        todo!()
    }

    fn e_go(&mut self) -> Verdict {
        todo!()
    }

    fn e(&mut self) -> Verdict {
        todo!()
    }

    fn e_apply(&mut self) -> Verdict {
        todo!()
    }

    fn e_go_2(&mut self) -> Verdict {
        todo!()
    }

    fn e_go_3(&mut self) -> Verdict {
        todo!()
    }

    fn e_go_2_2(&mut self) -> Verdict {
        todo!()
    }

    fn e_fn(&mut self) -> Verdict {
        todo!()
    }

    fn e_self(&mut self) -> Verdict {
        todo!()
    }

    fn e_to_cart(&mut self) -> Verdict {
        todo!()
    }

    fn e_two_lines(&mut self) -> Verdict {
        todo!()
    }

    fn e_v_home(&mut self) -> Verdict {
        todo!()
    }

    fn e_2(&mut self) -> Verdict {
        todo!()
    }

    fn v_self(&self) -> Verdict {
        todo!()
    }

    fn v_invariant(&self) -> Verdict {
        todo!()
    }

    fn v_home(&self) -> Verdict {
        todo!()
    }

    fn v(&self) -> Verdict {
        todo!()
    }
}

impl System<Move> for Hostile {
    type Output = ();

    fn apply(&mut self, step: &Move) -> Verdict {
        match step.name() {
            "\"); } /* {x} \\" => self.e_x(),
            "9 lives" => self.e_9_lives(),
            "E_GO" => self.e_go(),
            "_" => self.e(),
            "apply" => self.e_apply(),
            "e_Go" => self.e_go_2(),
            "e_go" => self.e_go_3(),
            "e_go_2" => self.e_go_2_2(),
            "fn" => self.e_fn(),
            "self" => self.e_self(),
            "to_cart" => self.e_to_cart(),
            "two\nlines\u{202e}" => self.e_two_lines(),
            "v_Home" => self.e_v_home(),
            "打开" => self.e_2(),
            // A jump to a shared state, or an unnamed edge.
            "" => Ok(()),
            other => panic!("no method for {other}"),
        }
    }

    fn invariant(&self, place: &Place) -> Verdict {
        match place.name() {
            "Self" => self.v_self(),
            "invariant" => self.v_invariant(),
            "v_Home" => self.v_home(),
            "é" => self.v(),
            "" => Ok(()),
            other => panic!("no method for {other}"),
        }
    }
}

#[test]
fn hostile() -> Result<(), fugato::graph::Error> {
    let graph = Graph::load("tests/models/hostile.json")?;
    let suite = graph.suite("edge_coverage(100)")?;
    let tours = suite.iter().map(|route| route.commands());
    let check = Check::with(graph.generator()).given(tours);
    println!("{}", check.sequential(|_| Hostile));
    Ok(())
}
