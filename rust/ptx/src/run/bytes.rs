//! Raw memory access. Kernels may race, so every access is atomic.

use std::sync::atomic::Ordering::{Acquire, Release, SeqCst};
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

/// What shared and local memory hold before they are written, so that reading them early shows.
pub const UNWRITTEN: u8 = 0xcd;

/// Memory that the interpreter owns.
#[derive(Default)]
pub struct Bytes {
    words: Vec<AtomicU64>,
}

impl Bytes {
    pub fn filled(size: usize, byte: u8) -> Bytes {
        let mut bytes = Bytes::default();
        bytes.grow(size, byte);
        bytes
    }

    pub fn copy_of(source: &[u8]) -> Bytes {
        let word = |chunk: &[u8]| chunk.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
        Bytes { words: source.chunks(8).map(|chunk| AtomicU64::new(word(chunk))).collect() }
    }

    pub fn grow(&mut self, size: usize, byte: u8) {
        let words = size.div_ceil(8).max(self.words.len());
        self.words.resize_with(words, || AtomicU64::new(u64::from_le_bytes([byte; 8])));
    }

    pub fn clear(&mut self) {
        self.words.clear();
    }

    pub fn address(&self) -> u64 {
        self.words.as_ptr().expose_provenance() as u64
    }

    /// Panics if the range is not inside.
    #[inline]
    pub fn span(&self, offset: usize, size: usize) -> Span<'_> {
        assert!(offset <= self.words.len() * 8 && size <= self.words.len() * 8 - offset);
        // SAFETY: the range is inside `words`, which is borrowed and consists of atomics.
        unsafe { Span::at(self.address() + offset as u64, size) }
    }
}

/// A range of memory that has been checked.
#[derive(Clone, Copy)]
pub struct Span<'a> {
    start: *mut u8,
    size: usize,
    memory: std::marker::PhantomData<&'a AtomicU8>,
}

/// Evaluates `$body` with `$cell` as the atomic integer of `$size` bytes at `$offset`.
macro_rules! with_cell {
    ($span:expr, $offset:expr, $size:expr, $cell:ident => $body:expr) => {
        match $size {
            1 => with_cell!(@ AtomicU8, $span, $offset, $cell, $body),
            2 => with_cell!(@ AtomicU16, $span, $offset, $cell, $body),
            4 => with_cell!(@ AtomicU32, $span, $offset, $cell, $body),
            _ => with_cell!(@ AtomicU64, $span, $offset, $cell, $body),
        }
    };
    (@ $atomic:ty, $span:expr, $offset:expr, $cell:ident, $body:expr) => {{
        let pointer = $span.start.wrapping_add($offset).cast::<$atomic>();
        assert!($offset + size_of::<$atomic>() <= $span.size && pointer.is_aligned());
        // SAFETY: the cell is aligned and inside the span, which `Span::at` requires to be valid.
        let $cell = unsafe { &*pointer };
        $body
    }};
}

// One body serves every width, so its conversions do nothing for `u64`.
#[allow(clippy::useless_conversion)]
impl Span<'_> {
    /// # Safety
    ///
    /// The range must be host memory that stays valid for the span's lifetime, and writable if it is written.
    #[inline]
    pub unsafe fn at(address: u64, size: usize) -> Self {
        Span { start: std::ptr::with_exposed_provenance_mut(address as usize), size, memory: std::marker::PhantomData }
    }

    #[inline]
    pub fn load(self, offset: usize, size: u32) -> u64 {
        with_cell!(self, offset, size, cell => cell.load(Acquire).into())
    }

    #[inline]
    pub fn store(self, offset: usize, size: u32, value: u64) {
        with_cell!(self, offset, size, cell => cell.store(value as _, Release))
    }

    /// Returns the old value.
    pub fn update(self, offset: usize, size: u32, new: impl Fn(u64) -> u64) -> u64 {
        with_cell!(self, offset, size, cell => {
            let (Ok(old) | Err(old)) = cell.fetch_update(SeqCst, SeqCst, |old| Some(new(old.into()) as _));
            old.into()
        })
    }

    /// Reads up to 8 bytes that need not be aligned.
    pub fn read(self) -> u64 {
        (0..self.size.min(8)).rfold(0, |value, offset| value << 8 | self.load(offset, 1))
    }

    /// Writes up to 8 bytes that need not be aligned.
    pub fn write(self, value: u64) {
        (0..self.size.min(8)).for_each(|offset| self.store(offset, 1, value >> (8 * offset)));
    }

    /// Copies as much as both spans hold.
    pub fn copy_from(self, source: Span<'_>) {
        (0..self.size.min(source.size)).for_each(|offset| self.store(offset, 1, source.load(offset, 1)));
    }
}
