//! Draws states that meet constraints, with a small propagating solver.

mod problem;
mod rule;
mod solver;
mod space;
mod values;
