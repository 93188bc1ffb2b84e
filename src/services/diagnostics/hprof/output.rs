//! The framing of an HPROF file: records, the segments that hold the heap, and gzip. Numbers are big-endian.

use std::fs::File;
use std::io::{self, Write};

/// A segment ends, and the buffer is written, once it has about this many bytes.
const CHUNK: usize = 1 << 20;
const SEGMENT: u8 = 0x1c;
const HEADER_SIZE: usize = 9;

/// The first error ends the writing, and `finish` returns it.
pub struct Output {
    file: File,
    /// The level of gzip.
    compression: Option<u8>,
    buffer: Vec<u8>,
    /// Where the header of the open segment lies in the buffer.
    segment: Option<usize>,
    written: io::Result<u64>,
}

impl Output {
    pub fn new(file: File, compression: Option<u8>) -> Self {
        Self { file, compression, buffer: Vec::new(), segment: None, written: Ok(0) }
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.buffer.extend_from_slice(bytes);
        if self.segment.is_none() && self.buffer.len() >= CHUNK {
            self.flush();
        }
    }

    pub fn u8(&mut self, number: u8) {
        self.bytes(&[number]);
    }

    pub fn u16(&mut self, number: u16) {
        self.bytes(&number.to_be_bytes());
    }

    pub fn u32(&mut self, number: u32) {
        self.bytes(&number.to_be_bytes());
    }

    pub fn id(&mut self, id: u64) {
        self.bytes(&id.to_be_bytes());
    }

    /// Begins a record of `len` bytes.
    pub fn record(&mut self, tag: u8, len: usize) {
        self.close_segment();
        self.u8(tag);
        // The time since the file's own.
        self.u32(0);
        self.u32(len as u32);
    }

    /// Begins a small part of the heap.
    pub fn part(&mut self, tag: u8) {
        if self.buffer.len() >= CHUNK {
            self.close_segment();
            self.flush();
        }
        if self.segment.is_none() {
            self.segment = Some(self.buffer.len());
            self.buffer.extend([SEGMENT, 0, 0, 0, 0, 0, 0, 0, 0]);
        }
        self.u8(tag);
    }

    /// Begins a part that has `len` bytes after its tag. A large one gets a segment to itself, and is not buffered whole.
    pub fn sized_part(&mut self, tag: u8, len: usize) {
        if len < CHUNK {
            return self.part(tag);
        }
        self.record(SEGMENT, 1 + len);
        self.u8(tag);
    }

    fn close_segment(&mut self) {
        if let Some(start) = self.segment.take() {
            let len = (self.buffer.len() - start - HEADER_SIZE) as u32;
            self.buffer[start + HEADER_SIZE - size_of::<u32>()..start + HEADER_SIZE]
                .copy_from_slice(&len.to_be_bytes());
        }
    }

    fn flush(&mut self) {
        if let Ok(total) = self.written {
            let compressed = self.compression.map(|level| gzip_member(&self.buffer, level));
            let bytes = compressed.as_ref().unwrap_or(&self.buffer);
            self.written = self.file.write_all(bytes).map(|()| total + bytes.len() as u64);
        }
        self.buffer.clear();
    }

    /// Returns the size of the file.
    pub fn finish(mut self) -> io::Result<u64> {
        self.flush();
        self.written
    }
}

/// Members may follow each other in one file (RFC 1952).
fn gzip_member(bytes: &[u8], level: u8) -> Vec<u8> {
    const HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 3];
    let [checksum, len] = [crc32fast::hash(bytes), bytes.len() as u32].map(u32::to_le_bytes);
    [&HEADER[..], &miniz_oxide::deflate::compress_to_vec(bytes, level), &checksum, &len].concat()
}
