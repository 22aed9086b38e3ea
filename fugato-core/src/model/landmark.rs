/// Something that a check should reach, such as an edge or a vertex of a graph:
/// see [`Model::landmarks`](crate::Model::landmarks).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Landmark {
    /// What it is counted with, in the plural, such as "edges".
    pub group: &'static str,
    /// What a report calls it.
    pub name: String,
    /// It is covered once any of these kinds has run in a case that passed.
    pub kinds: Vec<usize>,
}
