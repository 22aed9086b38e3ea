//! From DOT to a syntax tree without errors.

use std::ops::ControlFlow;

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use crate::error::{Error, error_at};

const MAX_MEBIBYTES: usize = 16;

/// The tree's offsets are those of `text`.
pub(super) fn parse(text: &str, origin: &str) -> Result<Tree, Error> {
    let refuse = |cause: &str| Error::File(format!("{origin}: {cause}"));
    if text.trim().is_empty() {
        return Err(refuse("the file is empty"));
    }
    if text.len() > MAX_MEBIBYTES << 20 {
        let cause = format!("the file is larger than the limit of {MAX_MEBIBYTES} MiB for DOT");
        return Err(refuse(&cause));
    }
    let tree = tree(&masked(text));
    let tree = tree.ok_or_else(|| refuse("the DOT parser did not start"))?;
    match first_error(tree.root_node(), text) {
        Some((offset, cause)) => {
            let cause = format!("not valid DOT: {cause}");
            Err(error_at(origin, text, offset, cause))
        }
        None => Ok(tree),
    }
}

/// The parts of a node, without punctuation and comments.
pub(super) fn children(node: Node<'_>) -> Vec<Node<'_>> {
    let mut cursor = node.walk();
    let children = node.named_children(&mut cursor);
    children.filter(|child| !child.is_extra()).collect()
}

/// Blanks what the grammar misreads: a `\` that continues a string on the next line, an
/// empty `#` comment, which would take the next line, and the `//` in `URL="//host"`.
fn masked(text: &str) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    for line in bytes.split_mut(|&byte| byte == b'\n') {
        let end = line.iter_mut().rev();
        end.take_while(|byte| b"\\# \t".contains(byte))
            .for_each(|byte| *byte = b' ');
    }
    for (offset, _) in text.match_indices("=\"//") {
        bytes[offset + 2..offset + 4].fill(b' ');
    }
    bytes
}

/// Recovery from errors is slow, so the tree may end soon after the first.
fn tree(bytes: &[u8]) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&arborium_dot::language().into()).ok()?;
    let mut reached = 0;
    let mut stop_at_error = |state: &ParseState| {
        reached = state.current_byte_offset();
        match state.has_error() {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    };
    let options = ParseOptions::new().progress_callback(&mut stop_at_error);
    let mut read = |offset: usize, _| bytes.get(offset..).unwrap_or_default();
    let whole = parser.parse_with_options(&mut read, None, Some(options));
    whole.or_else(|| {
        parser.reset();
        let beginning = parser.parse(bytes.get(..reached)?, None)?;
        beginning.root_node().has_error().then_some(beginning)
    })
}

/// The offset and the cause of the first error.
fn first_error(root: Node<'_>, text: &str) -> Option<(usize, String)> {
    let mut node = Some(root).filter(Node::has_error)?;
    while let Some(child) = node.children(&mut node.walk()).find(Node::has_error) {
        node = child;
    }
    if node.is_missing() {
        return Some((node.start_byte(), format!("expected `{}`", node.kind())));
    }
    // An error may begin with all the sound statements that led to it.
    let statements = children(node)
        .into_iter()
        .find(|it| it.kind() == "stmt_list");
    let offset = statements.map_or(node.start_byte(), |it| it.end_byte());
    let rest = text.get(offset..).unwrap_or_default().trim_start();
    let cause = match rest.lines().next() {
        Some(line) => format!("cannot read `{:.40}`", line.trim_end()),
        None => "expected `}`".into(),
    };
    Some((text.len() - rest.len(), cause))
}
