//! JSON for the page's script, in elements that are appended to the page.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::Serializer;
use serde_json::ser::Formatter;

pub fn write_data(page: &mut impl Write, id: &str, data: &impl Serialize) -> io::Result<()> {
    write!(page, "<script type=\"application/json\" id=\"{id}\">")?;
    data.serialize(&mut Serializer::with_formatter(&mut *page, WithoutTags))?;
    writeln!(page, "</script>")
}

/// Escapes `<`, so that no string can end the element.
struct WithoutTags;

impl Formatter for WithoutTags {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, writer: &mut W, fragment: &str) -> io::Result<()> {
        for (index, piece) in fragment.as_bytes().split(|&byte| byte == b'<').enumerate() {
            if index > 0 {
                writer.write_all(br"\u003c")?;
            }
            writer.write_all(piece)?;
        }
        Ok(())
    }
}
