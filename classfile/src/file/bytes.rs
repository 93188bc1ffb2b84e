//! Big-endian numbers: a cursor for untrusted bytes, plain loads for checked ones, and a writer.

/// The input ended early.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Truncated;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Reader<'a> {
    rest: &'a [u8],
    len: usize,
}

impl<'a> Reader<'a> {
    #[inline]
    pub fn new(bytes: &'a [u8]) -> Self {
        Reader { rest: bytes, len: bytes.len() }
    }

    #[inline]
    pub fn offset(&self) -> u32 {
        (self.len - self.rest.len()) as u32
    }

    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    #[inline]
    pub fn skip_rest(&mut self) {
        self.rest = &[];
    }

    #[inline]
    pub fn take(&mut self, count: usize) -> Result<&'a [u8], Truncated> {
        self.rest.split_off(..count).ok_or(Truncated)
    }

    #[inline]
    fn array<const N: usize>(&mut self) -> Result<[u8; N], Truncated> {
        let (first, rest) = self.rest.split_first_chunk().ok_or(Truncated)?;
        self.rest = rest;
        Ok(*first)
    }

    #[inline]
    pub fn u8(&mut self) -> Result<u8, Truncated> {
        self.array().map(u8::from_be_bytes)
    }

    #[inline]
    pub fn u16(&mut self) -> Result<u16, Truncated> {
        self.array().map(u16::from_be_bytes)
    }

    #[inline]
    pub fn u32(&mut self) -> Result<u32, Truncated> {
        self.array().map(u32::from_be_bytes)
    }

    /// A 16-bit count, then that many rows of `N` bytes.
    #[inline]
    pub fn table<const N: usize>(&mut self) -> Result<&'a [[u8; N]], Truncated> {
        let count = usize::from(self.u16()?);
        Ok(self.take(count * N)?.as_chunks().0)
    }

    /// A counted list of constant-pool indices.
    #[inline]
    pub fn indices(&mut self) -> Result<impl ExactSizeIterator<Item = u16> + use<'a>, Truncated> {
        Ok(self.table()?.iter().copied().map(u16::from_be_bytes))
    }

    /// An attribute's name index and data.
    #[inline]
    pub fn attribute(&mut self) -> Result<(u16, &'a [u8]), Truncated> {
        let name = self.u16()?;
        let length = self.u32()?;
        Ok((name, self.take(length as usize)?))
    }
}

#[inline]
pub(crate) fn u16_at(bytes: &[u8], at: usize) -> u16 {
    u16::from_be_bytes(array_at(bytes, at))
}

#[inline]
pub(crate) fn i32_at(bytes: &[u8], at: usize) -> i32 {
    i32::from_be_bytes(array_at(bytes, at))
}

#[inline]
pub(crate) fn array_at<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    bytes[at..at + N].try_into().expect("the slice has N bytes")
}

pub(crate) fn put(bytes: &mut Vec<u8>, values: &[u16]) {
    bytes.extend(values.iter().flat_map(|value| value.to_be_bytes()));
}
