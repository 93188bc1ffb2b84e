//! Turns `@argfiles` and option variables into words, by the quoting rules of `java`.

use std::collections::VecDeque;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use super::Result;
use crate::lifecycle::launcher::error;

const MAX_FILE_BYTES: u64 = 64 << 20;

/// Arguments yet to be read. A file is expanded only when reached, so the program's own arguments never are.
pub struct Words {
    given: VecDeque<OsString>,
    /// What remains of the last file. Files do not nest.
    from_file: VecDeque<OsString>,
}

impl Words {
    pub fn new(words: impl IntoIterator<Item = OsString>) -> Words {
        Words { given: words.into_iter().collect(), from_file: VecDeque::new() }
    }

    pub fn next(&mut self, expand_files: bool) -> Result<Option<OsString>> {
        loop {
            if let Some(word) = self.from_file.pop_front() {
                return Ok(Some(word));
            }
            let Some(word) = self.given.pop_front() else { return Ok(None) };
            match word.as_bytes() {
                [b'@', rest @ ..] if expand_files && !rest.is_empty() => {
                    if rest[0] == b'@' {
                        return Ok(Some(OsStr::from_bytes(rest).into()));
                    }
                    self.from_file = read_file(OsStr::from_bytes(rest))?.into();
                }
                // The kernel hands over all the options of a script's `#!` line as one word.
                bytes if bytes.starts_with(b"--source ") => self.from_file = split_file(bytes).into(),
                _ => return Ok(Some(word)),
            }
        }
    }

    pub fn next_verbatim(&mut self) -> Option<OsString> {
        self.from_file.pop_front().or_else(|| self.given.pop_front())
    }

    pub fn into_rest(self) -> Vec<OsString> {
        self.from_file.into_iter().chain(self.given).collect()
    }
}

pub fn read_file(path: &OsStr) -> Result<Vec<OsString>> {
    let name = path.display();
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|cause| error!("cannot read the argument file {name}: {cause}"))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(error!("the argument file {name} is larger than {} MB", MAX_FILE_BYTES >> 20));
    }
    if bytes.contains(&0) {
        return Err(error!("the argument file {name} holds NUL bytes; save it as UTF-8 text"));
    }
    Ok(split_file(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes)))
}

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// Quotes end with their line, escapes count only inside them, and `#` outside them starts a comment.
fn split_file(text: &[u8]) -> Vec<OsString> {
    let mut words = Vec::new();
    let mut word: Option<Vec<u8>> = None;
    // How much of `word` a comment leaves: `java` drops the unquoted text that touches the `#`.
    let mut kept = 0;
    let mut quote = None;
    let mut bytes = text.iter().copied().peekable();
    while let Some(byte) = bytes.next() {
        match (byte, quote) {
            (b'\n' | b'\r', _) | (b' ' | b'\t' | b'\x0c', None) => {
                words.extend(word.take());
                kept = 0;
                quote = None;
            }
            (b'#', None) => {
                bytes.find(is_line_end);
                while bytes.next_if(u8::is_ascii_whitespace).is_some() {}
                if kept == 0 {
                    word = None;
                } else if let Some(word) = &mut word {
                    word.truncate(kept);
                }
            }
            (b'"' | b'\'', _) if quote.is_none_or(|open| open == byte) => {
                quote = quote.xor(Some(byte));
                kept = word.get_or_insert_default().len();
            }
            (b'\\', Some(_)) => match bytes.next() {
                Some(b'\n' | b'\r') => while bytes.next_if(u8::is_ascii_whitespace).is_some() {},
                Some(escaped) => word.get_or_insert_default().push(unescape(escaped)),
                None => word = None,
            },
            _ => word.get_or_insert_default().push(byte),
        }
    }
    words.extend(word.filter(|word| !word.is_empty()));
    words.into_iter().map(OsString::from_vec).collect()
}

fn unescape(byte: u8) -> u8 {
    match byte {
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'f' => b'\x0c',
        other => other,
    }
}

/// Splits a variable such as `JDK_JAVA_OPTIONS`, which has quotes but no escapes. `None` if a quote is left open.
pub fn split_variable(text: &OsStr) -> Option<Vec<OsString>> {
    let mut words = Vec::new();
    let mut word: Option<Vec<u8>> = None;
    let mut quote = None;
    for &byte in text.as_bytes() {
        if matches!(byte, b'"' | b'\'') && quote.is_none_or(|open| open == byte) {
            quote = quote.xor(Some(byte));
            word.get_or_insert_default();
        } else if byte.is_ascii_whitespace() && quote.is_none() {
            words.extend(word.take());
        } else {
            word.get_or_insert_default().push(byte);
        }
    }
    if quote.is_some() {
        return None;
    }
    words.extend(word);
    Some(words.into_iter().map(OsString::from_vec).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every expectation is what `java` makes of the same file.
    #[test]
    fn files_split_as_they_do_for_java() {
        let cases: &[(&str, &[&str])] = &[
            ("a\tb\r\nc\x0cd", &["a", "b", "c", "d"]),
            ("a #b c\nd", &["a", "d"]),
            ("a#b c\nd", &["d"]),
            ("\"a\"#b\nc", &["ac"]),
            ("\"a b\"c 'x\"y#'", &["a bc", "x\"y#"]),
            ("\"a\nb c", &["a", "b", "c"]),
            ("\"a\\\r\n   b\" c", &["ab", "c"]),
            ("\"a\\\n\n # x\n b\"", &["a# x", "b"]),
            (r#"a\tb "a\tb\q\\""#, &["a\\tb", "a\tbq\\"]),
            ("\"\" x \"\"", &["", "x"]),
            ("\"abc", &["abc"]),
            ("\"a\\", &[]),
        ];
        for (text, words) in cases {
            assert_eq!(split_file(text.as_bytes()), *words, "{text:?}");
        }
    }

    #[test]
    fn variables_have_quotes_but_no_escapes() {
        assert_eq!(split_variable(r#" -Da="x y"  'c:\n' "#.as_ref()).unwrap(), ["-Da=x y", r"c:\n"]);
        assert_eq!(split_variable("-Da=\"x".as_ref()), None);
    }

    #[test]
    fn a_doubled_at_sign_is_literal_and_the_rest_is_untouched() {
        let mut words = Words::new(["@@a", "@", "@@b"].map(OsString::from));
        assert_eq!(words.next(true).unwrap().unwrap(), "@a");
        assert_eq!(words.next(true).unwrap().unwrap(), "@");
        assert_eq!(words.into_rest(), ["@@b"]);
    }
}
