//! Templates of source code, in any language.

use super::Document;
use super::names::distinct;
use crate::error::{Error, error_at};

/// Text of the form `HEADER<{{header}}>HEADER body FOOTER<{{footer}}>FOOTER`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Template {
    header: String,
    body: String,
    footer: String,
}

impl Template {
    /// Reads a template, ignoring what is outside its markers. Errors call it `origin`.
    pub fn parse(text: &str, origin: &str) -> Result<Self, Error> {
        let mut rest = text;
        let mut until = |marker: &str| {
            let Some((part, after)) = rest.split_once(marker) else {
                let cause = format!("the template has no `{marker}` from here on");
                return Err(error_at(origin, text, text.len() - rest.len(), cause));
            };
            rest = after;
            Ok(part.to_owned())
        };
        until("HEADER<{{")?;
        Ok(Self {
            header: until("}}>HEADER")?,
            body: until("FOOTER<{{")?,
            footer: until("}}>FOOTER")?,
        })
    }

    /// For each model: the header, the body once for each distinct name with `{LABEL}`
    /// replaced by it, and the footer. A line break follows each.
    pub fn expand(&self, document: &Document) -> String {
        let mut text = String::new();
        for model in &document.models {
            text.extend([&self.header, "\n"]);
            for name in distinct(model.labels().map(|label| &label.name)) {
                text.extend([&self.body.replace("{LABEL}", name), "\n"]);
            }
            text.extend([&self.footer, "\n"]);
        }
        text
    }
}
