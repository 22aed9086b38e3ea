//! Data invariants: their text, which are found, how well they last, and drawing from them.

mod accuracy;
mod corpus;
mod drawing;
mod edits;
mod facts;
mod scale;
mod secrets;
mod systems;
mod text;
mod whole;
