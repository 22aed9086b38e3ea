//! The message of a failed `ensure_eq!`.

use fugato_core::runner::clip;

use super::diff;

use super::tree::Node;

/// The longest value that is shown whole.
const VALUE_WIDTH: usize = 400;
/// Values that are no longer than this together share a line.
const LINE_WIDTH: usize = 80;

/// The texts of two values that should have been equal. Long ones get a line each, and a line
/// for how they differ.
pub(crate) fn inequality(left: &str, right: &str) -> String {
    let (left, right) = (Node::parse(left), Node::parse(right));
    let texts = [&left, &right].map(Node::to_string);
    let [shown_left, shown_right] = [0, 1].map(|side| clip(&texts[side], VALUE_WIDTH));
    if texts[0] == texts[1] {
        return format!("the values differ, though both print as {shown_left}");
    }
    if texts[0].len() + texts[1].len() <= LINE_WIDTH {
        return format!("{shown_left} != {shown_right}");
    }
    let changes = diff::changes(&left, &right);
    let changes = clip(&changes, VALUE_WIDTH);
    format!(
        "the values differ\nleft:  {shown_left}\nright: {shown_right}\nleft to right: {changes}"
    )
}
