//! How swarm testing biases the values of one sequence.

mod lists;
mod recent;
mod values;

pub(crate) use values::ValueBias;
