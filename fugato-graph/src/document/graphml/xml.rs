//! From text to an XML tree of bounded size and depth.

use roxmltree::{Error as XmlError, Node, ParsingOptions};

use crate::error::{Error, error_at};

const MAX_DEPTH: usize = 100;
const MAX_NODES: u32 = 10_000_000;

pub(super) fn parse<'t>(text: &'t str, origin: &str) -> Result<roxmltree::Document<'t>, Error> {
    let options = ParsingOptions {
        allow_dtd: false,
        nodes_limit: MAX_NODES,
        ..ParsingOptions::default()
    };
    let tree = roxmltree::Document::parse_with_options(text, options);
    let tree = tree.map_err(|error| explain(&error, text, origin))?;
    let mut open = Vec::new();
    for element in tree.descendants().filter(Node::is_element) {
        while open.last().is_some_and(|it| Some(*it) != element.parent()) {
            open.pop();
        }
        open.push(element);
        if open.len() > MAX_DEPTH {
            let cause = format!("elements are nested more than {MAX_DEPTH} deep");
            return Err(error_at(origin, text, element.range().start, cause));
        }
    }
    Ok(tree)
}

fn explain(error: &XmlError, text: &str, origin: &str) -> Error {
    match error {
        _ if text.trim().is_empty() => Error::File(format!("{origin}: the file is empty")),
        XmlError::DtdDetected => {
            let cause = "a DOCTYPE is refused, since its entities could expand without limit";
            error_at(origin, text, text.find("<!DOCTYPE").unwrap_or(0), cause)
        }
        XmlError::NodesLimitReached => Error::File(format!(
            "{origin}: the file has more than the limit of {MAX_NODES} XML nodes"
        )),
        XmlError::UnclosedRootNode | XmlError::UnexpectedEndOfStream => {
            error_at(origin, text, text.len(), "the XML ends too early")
        }
        _ => {
            let place = error.pos();
            let cause = error.to_string().replace(&format!(" at {place}"), "");
            Error::File(format!("{origin}:{place}: not valid XML: {cause}"))
        }
    }
}

/// The child elements with this name, in whichever namespace.
pub(super) fn children<'a, 't>(
    parent: Node<'a, 't>,
    name: &'static str,
) -> impl Iterator<Item = Node<'a, 't>> {
    (parent.children()).filter(move |child| child.tag_name().name() == name)
}

/// An element's own text. yEd puts layout elements inside a label.
pub(super) fn text(element: Node<'_, '_>) -> String {
    let pieces = element.children().filter(Node::is_text);
    pieces.filter_map(|piece| piece.text()).collect()
}
