//! Standard input, recorded so that every run reads the same bytes.
//!
//! It is read only as fast as some run takes it, so an endless or silent input holds nothing up.

use std::io::{self, Read, Write};
use std::process::ChildStdin;
use std::sync::Arc;
use std::thread;

use parking_lot::Mutex;

const CHUNK: usize = 64 << 10;

/// The chunks read so far. An empty one marks the end.
#[derive(Clone, Default)]
pub struct Input(Arc<Mutex<Vec<Arc<[u8]>>>>);

impl Input {
    /// Feeds `pipe` from a thread that ends with the input, or on its first write after the run has gone.
    pub fn replay_to(&self, mut pipe: ChildStdin) {
        let input = self.clone();
        thread::spawn(move || {
            for index in 0.. {
                let chunk = input.chunk(index);
                if chunk.is_empty() || pipe.write_all(&chunk).is_err() {
                    break;
                }
            }
        });
    }

    fn chunk(&self, index: usize) -> Arc<[u8]> {
        let recorded = || self.0.lock().get(index).cloned();
        if let Some(chunk) = recorded() {
            return chunk;
        }
        let mut stdin = io::stdin().lock();
        // An earlier run's thread may have read this chunk while it held the lock on stdin.
        if let Some(chunk) = recorded() {
            return chunk;
        }
        let mut buffer = vec![0; CHUNK];
        let length = stdin.read(&mut buffer).unwrap_or(0);
        let chunk = Arc::from(&buffer[..length]);
        self.0.lock().push(Arc::clone(&chunk));
        chunk
    }
}
