//! fugato-graph through its public interface.

mod budgets;
mod check;
mod corpus;
mod document;
mod faults;
mod plan;
mod scale;
mod script_walks;
mod scripts;
mod strategy;
mod support;
mod walk;
