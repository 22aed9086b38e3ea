//! What a check ran, and the table that shows it.

mod counts;
mod coverage;
mod table;

pub use counts::Summary;
