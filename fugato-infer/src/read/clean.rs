//! Removes what a terminal, an editor or a file system adds to text.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, is_nfc};

/// Text without colour codes and trailing blanks, in Unicode's composed form.
pub(super) fn clean(text: &str) -> Cow<'_, str> {
    if text.contains('\x1b') {
        let plain = anstream::adapter::strip_str(text).to_string();
        return composed(trim_end(&plain)).into_owned().into();
    }
    composed(trim_end(text))
}

/// The name of an event or a trace, which loses its leading blanks too.
pub(crate) fn clean_name(name: &str) -> Cow<'_, str> {
    match clean(name) {
        Cow::Borrowed(name) => name.trim_start().into(),
        Cow::Owned(name) => name.trim_start().to_owned().into(),
    }
}

/// Text in Unicode's composed form, NFC.
pub(super) fn composed(text: &str) -> Cow<'_, str> {
    match text.is_ascii() || is_nfc(text) {
        true => text.into(),
        false => text.nfc().collect(),
    }
}

/// Some Windows programs end a file with Ctrl-Z.
fn trim_end(text: &str) -> &str {
    text.trim_end_matches(|c: char| c.is_whitespace() || c == '\x1a')
}
