//! The alternating-bit protocol. Each side takes an input and gives what it then does.

pub trait Side {
    /// Whether this input of its own, which is no message, can happen now.
    fn accepts(&self, input: &str) -> bool;
    fn handle(&mut self, input: &str) -> Vec<String>;
}

#[derive(Default)]
pub struct Sender {
    bit: u8,
    is_waiting: bool,
}

impl Side for Sender {
    fn accepts(&self, input: &str) -> bool {
        input == if self.is_waiting { "timeout" } else { "submit" }
    }

    fn handle(&mut self, input: &str) -> Vec<String> {
        let bit = self.bit;
        vec![match input.strip_prefix("A?a") {
            None => {
                self.is_waiting = true;
                format!("M!m{bit}")
            }
            Some(acked) if self.is_waiting && acked == bit.to_string() => {
                (self.bit, self.is_waiting) = (1 - bit, false);
                format!("acked{acked}")
            }
            Some(acked) if self.is_waiting => format!("stale{acked}"),
            Some(acked) => format!("late{acked}"),
        }]
    }
}

#[derive(Default)]
pub struct Receiver {
    expected: u8,
    /// The planted bug: it delivers a repeated message again.
    pub is_forgetful: bool,
}

impl Side for Receiver {
    fn accepts(&self, _: &str) -> bool {
        false
    }

    fn handle(&mut self, input: &str) -> Vec<String> {
        let bit = u8::from(input == "M?m1");
        let is_new = bit == self.expected || self.is_forgetful;
        self.expected = 1 - bit;
        let delivery = is_new.then(|| "deliver".to_owned());
        delivery.into_iter().chain([format!("A!a{bit}")]).collect()
    }
}
