//! The source of all randomness here. A seed gives the same numbers on every machine.

pub(crate) type RandomSource = rand::rngs::Xoshiro256PlusPlus;
