//! Finds where a script in a label ends.

/// The offset of the `]` that closes a guard, in the text after its `[`.
pub(super) fn closing_bracket(text: &str) -> Option<usize> {
    outermost(text).find(|&offset| text.as_bytes()[offset] == b']')
}

/// The offset of the `;` that ends actions.
pub(super) fn last_semicolon(text: &str) -> Option<usize> {
    (outermost(text).filter(|&offset| text.as_bytes()[offset] == b';')).last()
}

/// The length of the comment that `text` begins with. `Err` if it is never closed.
pub(super) fn comment(text: &[u8]) -> Option<Result<usize, ()>> {
    match text {
        [b'/', b'/', ..] => Some(Ok(text.iter().take_while(|&&it| it != b'\n').count())),
        [b'/', b'*', rest @ ..] => {
            let end = rest.windows(2).position(|pair| pair == b"*/");
            Some(end.map(|end| end + 4).ok_or(()))
        }
        _ => None,
    }
}

/// The offsets of the bytes that are in no string, comment or pair of brackets.
pub(super) fn outermost(text: &str) -> impl Iterator<Item = usize> {
    let (mut next, mut depth) = (0, 0_usize);
    std::iter::from_fn(move || {
        loop {
            let (offset, rest) = (next, text.as_bytes().get(next..)?);
            let skipped = comment(rest).map(|length| length.unwrap_or(rest.len()));
            if let Some(length) = skipped.or_else(|| string(rest)) {
                next += length;
                continue;
            }
            next += 1;
            match rest.first()? {
                b'\\' => next += 1,
                b'[' => depth += 1,
                b']' if depth > 0 => depth -= 1,
                _ if depth == 0 => return Some(offset),
                _ => {}
            }
        }
    })
}

/// The length of the string that `text` begins with. A quote with no partner begins
/// none: it may be in a regular expression.
fn string(text: &[u8]) -> Option<usize> {
    let quote = *text.first().filter(|it| b"\"'`".contains(it))?;
    let mut length = 1;
    loop {
        match *text.get(length)? {
            b'\\' => length += 2,
            b'\n' if quote != b'`' => return None,
            byte if byte == quote => return Some(length + 1),
            _ => length += 1,
        }
    }
}
