//! Pointers that a C caller passes.
//!
//! Their values come from the caller alone, who promises that each is null or valid for its use during the call. That
//! is why the methods here are safe.

use std::ffi::{CStr, c_char};
use std::path::PathBuf;

use super::status::{INVALID_VALUE, Result, ensure};
use crate::memory::pages;

/// A pointer to one or more `T`, which need not be aligned.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Ptr<T>(*mut T);

impl<T: Copy> Ptr<T> {
    pub const NULL: Self = Ptr(std::ptr::null_mut());

    /// For an address that the caller passed inside an array or struct of untyped words.
    pub fn from_caller(address: usize) -> Self {
        Ptr(std::ptr::with_exposed_provenance_mut(address))
    }

    /// For handing the caller an array that the driver owns.
    pub fn lend(values: &[T]) -> Self {
        Ptr(values.as_ptr().cast_mut())
    }

    pub fn address(self) -> usize {
        self.0.expose_provenance()
    }

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    pub fn cast<U>(self) -> Ptr<U> {
        Ptr(self.0.cast())
    }

    pub fn at(self, index: usize) -> Self {
        Ptr(self.0.wrapping_add(index))
    }

    /// Refuses a null output before the call has any effect.
    pub fn require(self) -> Result {
        ensure(!self.is_null(), INVALID_VALUE)
    }

    pub fn read(self) -> Result<T> {
        self.require()?;
        // SAFETY: not null, so valid by the caller's promise.
        Ok(unsafe { self.0.read_unaligned() })
    }

    pub fn write(self, value: T) -> Result {
        self.require()?;
        self.write_if_given(value);
        Ok(())
    }

    pub fn write_if_given(self, value: T) {
        if !self.is_null() {
            // SAFETY: not null, so valid by the caller's promise.
            unsafe { self.0.write_unaligned(value) }
        }
    }

    /// Refuses an array that cannot have `count` elements because its end is not mapped.
    pub fn require_all(self, count: usize) -> Result {
        let bytes = count.checked_mul(size_of::<T>()).ok_or(INVALID_VALUE)?;
        let plausible = self.0.addr() >= pages::PAGE && (bytes <= 256 || pages::is_mapped(self.0.addr(), bytes));
        ensure(count == 0 || plausible, INVALID_VALUE)
    }

    pub fn read_all(self, count: usize) -> Result<Vec<T>> {
        self.require_all(count)?;
        (0..count).map(|index| self.at(index).read()).collect()
    }

    pub fn write_all(self, values: &[T]) -> Result {
        self.require_all(values.len())?;
        values.iter().enumerate().try_for_each(|(index, &value)| self.at(index).write(value))
    }
}

impl Ptr<u8> {
    /// Writes as much of `text` as fits before a NUL, and returns how much that was.
    pub fn write_text(self, text: &str, capacity: usize) -> Result<usize> {
        let length = text.len().min(capacity.checked_sub(1).ok_or(INVALID_VALUE)?);
        self.write_all(&[&text.as_bytes()[..length], &[0]].concat())?;
        Ok(length)
    }
}

/// A NUL-terminated string.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Text(*const c_char);

impl Text {
    pub fn bytes(&self) -> Result<&[u8]> {
        ensure(pages::is_mapped(self.0.addr(), 1), INVALID_VALUE)?;
        // SAFETY: not null, so terminated by the caller's promise.
        Ok(unsafe { CStr::from_ptr(self.0) }.to_bytes())
    }

    pub fn string(&self) -> Result<String> {
        Ok(String::from_utf8_lossy(self.bytes()?).into_owned())
    }

    pub fn path(&self) -> Result<PathBuf> {
        self.string().map(PathBuf::from)
    }
}
