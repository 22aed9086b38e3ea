//! `Debug` text that is the same in every run, and fit for one line.

use std::borrow::Cow;
use std::fmt::Debug;

use super::diff;
pub(crate) use super::order::shown;
use super::tree::Node;

/// The longest value that a failed comparison shows whole.
const COMPARED: usize = 400;

/// `Debug` text with every map and set sorted, to compare the contents of values.
#[cfg(feature = "serde")]
pub(crate) fn text(value: &dyn Debug) -> String {
    super::order::all_sorted(&format!("{value:?}")).to_string()
}

/// At most `width` characters, with the middle left out if need be. Control
/// characters are escaped, so that they cannot break the layout.
pub(crate) fn clip(text: &str, width: usize) -> Cow<'_, str> {
    if text.contains(char::is_control) {
        let escape = |c: char| {
            if c.is_control() {
                c.escape_debug().collect()
            } else {
                String::from(c)
            }
        };
        return clip(&text.chars().map(escape).collect::<String>(), width)
            .into_owned()
            .into();
    }
    let length = text.chars().count();
    if length <= width {
        return text.into();
    }
    let tail = width / 4;
    let start = text.chars().take(width - tail - 1);
    start
        .chain(['…'])
        .chain(text.chars().skip(length - tail))
        .collect()
}

/// Two values that should have been equal. Long ones get a line each, and a line
/// for how they differ.
pub(crate) fn inequality(left: &impl Debug, right: &impl Debug) -> String {
    let (left, right) = (shown(left), shown(right));
    let (left, right) = (Node::parse(&left), Node::parse(&right));
    let texts = [&left, &right].map(Node::to_string);
    let [shown_left, shown_right] = [0, 1].map(|side| clip(&texts[side], COMPARED));
    if texts[0] == texts[1] {
        return format!("the values differ, though both print as {shown_left}");
    }
    if texts[0].len() + texts[1].len() <= 80 {
        return format!("{shown_left} != {shown_right}");
    }
    let changes = diff::changes(&left, &right);
    let changes = clip(&changes, COMPARED);
    format!(
        "the values differ\nleft:  {shown_left}\nright: {shown_right}\nleft to right: {changes}"
    )
}
