//! Finding the constants that annotations name (JVMS §4.7.16 to §4.7.22). No check covers these attributes, so their
//! data may be anything.

/// Annotations and arrays nest no deeper than this in any real class.
const MAX_DEPTH: u8 = 64;

/// The offset of each constant-pool index in the data of the attribute with this name, as far as that is well formed.
pub fn constant_offsets(name: &[u8], data: &[u8]) -> Vec<usize> {
    let mut scanner = Scanner { data, position: 0, offsets: Vec::new() };
    _ = match name {
        b"AnnotationDefault" => scanner.value(0),
        b"RuntimeVisibleParameterAnnotations" => scanner.parameters(),
        b"RuntimeVisibleTypeAnnotations" => {
            scanner.list(|scanner| scanner.target().and_then(|()| scanner.annotation(0)))
        }
        _ => scanner.list(|scanner| scanner.annotation(0)),
    };
    scanner.offsets
}

struct Scanner<'a> {
    data: &'a [u8],
    position: usize,
    offsets: Vec<usize>,
}

impl Scanner<'_> {
    /// Reads a big-endian number of this many bytes.
    fn number(&mut self, len: usize) -> Option<usize> {
        let bytes = self.data.get(self.position..self.position + len)?;
        self.position += len;
        Some(bytes.iter().fold(0, |number, &byte| number << 8 | usize::from(byte)))
    }

    fn constant(&mut self) -> Option<()> {
        self.number(2)?;
        self.offsets.push(self.position - 2);
        Some(())
    }

    fn list(&mut self, item: impl Fn(&mut Self) -> Option<()>) -> Option<()> {
        (0..self.number(2)?).try_for_each(|_| item(self))
    }

    fn parameters(&mut self) -> Option<()> {
        (0..self.number(1)?).try_for_each(|_| self.list(|scanner| scanner.annotation(0)))
    }

    fn annotation(&mut self, depth: u8) -> Option<()> {
        self.constant()?;
        self.list(|scanner| scanner.constant().and_then(|()| scanner.value(depth)))
    }

    fn value(&mut self, depth: u8) -> Option<()> {
        match self.number(1).filter(|_| depth < MAX_DEPTH)? as u8 {
            b'@' => self.annotation(depth + 1),
            b'[' => self.list(|scanner| scanner.value(depth + 1)),
            b'e' => self.constant().and_then(|()| self.constant()),
            _ => self.constant(),
        }
    }

    /// Skips what a type annotation applies to. The targets within code never reach reflection.
    fn target(&mut self) -> Option<()> {
        self.position += match self.number(1)? {
            0x13..=0x15 => 0,
            0x00 | 0x01 | 0x16 => 1,
            0x10..=0x12 | 0x17 => 2,
            _ => return None,
        };
        let steps = self.number(1)?;
        self.position += 2 * steps;
        Some(())
    }
}
