//! Device, pinned, managed and stream-ordered memory.

mod allocate;
mod copy;
mod host;
mod managed;
pub mod memset;
pub mod pages;
mod pointer;
pub mod pool;
mod region;
pub mod space;
pub mod transfer;
pub mod view;

/// Bytes in use, and their high-water mark.
#[derive(Default)]
pub struct Usage {
    pub current: usize,
    pub high: usize,
}

impl Usage {
    fn add(&mut self, bytes: usize) {
        self.current += bytes;
        self.high = self.high.max(self.current);
    }
}
