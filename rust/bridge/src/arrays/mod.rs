//! The host side of a copy: a range of a Java array, or of native memory.
//!
//! An array is touched for one piece at a time, and never across a call to CUDA, so the collector waits for one
//! `memcpy` at most.

mod pin;
mod stores;

use std::ops::Range;
use std::ptr;

use jni::sys::{jint, jsize};

pub use self::pin::Access;
pub use self::stores::Stores;

/// The JVM copies a region element by element, which from this size on is notably slower than `memcpy`.
const WORTH_PINNING: usize = 8 << 10;
/// A byte offset that splits an element leaves the others misaligned in the buffer. HotSpot for 32-bit x86 then copies
/// `short` and `char` regions wrongly; its 64-bit ports take any address.
const REGIONS_NEED_ALIGNMENT: bool = cfg!(target_pointer_width = "32");

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Direction {
    ToDevice,
    FromDevice,
}

/// An array's element type. The order is that of `ferrule.internal.core.ElementType`.
#[derive(Clone, Copy)]
pub enum Element {
    Byte,
    Char,
    Short,
    Int,
    Float,
    Long,
    Double,
}

impl Element {
    pub const LARGEST: usize = 8;

    pub fn from_ordinal(ordinal: jint) -> Self {
        [Self::Byte, Self::Char, Self::Short, Self::Int, Self::Float, Self::Long, Self::Double][ordinal as usize]
    }

    fn size(self) -> usize {
        match self {
            Self::Byte => 1,
            Self::Char | Self::Short => 2,
            Self::Int | Self::Float => 4,
            Self::Long | Self::Double => 8,
        }
    }
}

/// Where a copy starts on the host. Any thread can use it, together with its own [`Access`].
#[derive(Clone, Copy)]
pub enum Host {
    Array { element: Element, offset: usize },
    Native { address: usize },
}

impl Host {
    /// How far the start lies past a position that splits no element.
    pub fn skew(self) -> usize {
        match self {
            Self::Array { offset, .. } => offset % Element::LARGEST,
            Self::Native { .. } => 0,
        }
    }

    /// Moves `range`, counted from the start of the copy, to `buffer` (`ToDevice`) or from it.
    ///
    /// # Safety
    /// `access` must belong to this thread and hold an array of the right type, `range` must lie in the host memory,
    /// and `buffer` must be valid for its length.
    pub unsafe fn transfer(self, access: Access, way: Direction, range: Range<usize>, buffer: *mut u8, stores: Stores) {
        let move_at = |memory: *mut u8| {
            let (from, to) = if way == Direction::ToDevice { (memory, buffer) } else { (buffer, memory) };
            // SAFETY: the caller's promise.
            unsafe { stores.copy(from, to, range.len()) }
        };
        match self {
            Self::Native { address } => move_at((address + range.start) as *mut u8),
            Self::Array { element, offset } => {
                // SAFETY: the caller's promise.
                let pinned = || unsafe { pin::with_array(access, |array| move_at(array.add(offset + range.start))) };
                if range.len() >= WORTH_PINNING && pinned() {
                    return;
                }
                let start = offset + range.start;
                let [head, whole, tail] = split(start..offset + range.end, element.size());
                // SAFETY: the three ranges partition the caller's.
                unsafe {
                    access.part_of_element(element, way, head, buffer);
                    access.unaligned_elements(element, way, whole.clone(), buffer.add(whole.start - start));
                    access.part_of_element(element, way, tail.clone(), buffer.add(tail.start - start));
                }
            }
        }
    }
}

/// Splits a byte range into a part of its first element, whole elements, and a part of its last element.
fn split(bytes: Range<usize>, element: usize) -> [Range<usize>; 3] {
    let first = bytes.start.next_multiple_of(element).min(bytes.end);
    let last = (bytes.end - bytes.end % element).max(first);
    [bytes.start..first, first..last, last..bytes.end]
}

impl Access {
    /// # Safety
    /// As for [`Host::transfer`], and `bytes` must lie within one element.
    unsafe fn part_of_element(self, element: Element, way: Direction, bytes: Range<usize>, buffer: *mut u8) {
        if bytes.is_empty() {
            return;
        }
        let skipped = bytes.start % element.size();
        let whole = bytes.start - skipped..bytes.start - skipped + element.size();
        let mut storage = 0u64;
        let value = ptr::from_mut(&mut storage).cast::<u8>();
        // SAFETY: `storage` holds any element; the rest is the caller's promise.
        unsafe {
            self.elements(element, Direction::ToDevice, whole.clone(), value);
            if way == Direction::ToDevice {
                ptr::copy_nonoverlapping(value.add(skipped), buffer, bytes.len());
            } else {
                ptr::copy_nonoverlapping(buffer, value.add(skipped), bytes.len());
                self.elements(element, way, whole, value);
            }
        }
    }

    /// # Safety
    /// As for [`Host::transfer`], and `bytes` must be whole elements.
    unsafe fn unaligned_elements(self, element: Element, way: Direction, bytes: Range<usize>, buffer: *mut u8) {
        if !REGIONS_NEED_ALIGNMENT || buffer.addr().is_multiple_of(element.size()) {
            // SAFETY: the caller's promise.
            return unsafe { self.elements(element, way, bytes, buffer) };
        }
        let mut storage = [0u64; 512];
        let (room, aligned) = (size_of_val(&storage), storage.as_mut_ptr().cast::<u8>());
        for start in bytes.clone().step_by(room) {
            let length = room.min(bytes.end - start);
            // SAFETY: the piece lies in the caller's range, fits `storage`, and is whole elements because `room` is.
            unsafe {
                let piece = buffer.add(start - bytes.start);
                if way == Direction::ToDevice {
                    self.elements(element, way, start..start + length, aligned);
                    ptr::copy_nonoverlapping(aligned, piece, length);
                } else {
                    ptr::copy_nonoverlapping(piece, aligned, length);
                    self.elements(element, way, start..start + length, aligned);
                }
            }
        }
    }

    /// # Safety
    /// As for [`Self::unaligned_elements`], and `buffer` must be aligned if [`REGIONS_NEED_ALIGNMENT`].
    unsafe fn elements(self, element: Element, way: Direction, bytes: Range<usize>, buffer: *mut u8) {
        if bytes.is_empty() {
            return;
        }
        let (start, count) = ((bytes.start / element.size()) as jsize, (bytes.len() / element.size()) as jsize);
        // SAFETY: the caller's promise. The JVM checks the range against the array's length once more.
        unsafe {
            let functions = &**self.env;
            macro_rules! region {
                ($get:ident, $set:ident) => {
                    match way {
                        Direction::ToDevice => {
                            functions.$get.unwrap()(self.env, self.array, start, count, buffer.cast())
                        }
                        Direction::FromDevice => {
                            functions.$set.unwrap()(self.env, self.array, start, count, buffer.cast_const().cast())
                        }
                    }
                };
            }
            match element {
                Element::Byte => region!(GetByteArrayRegion, SetByteArrayRegion),
                Element::Char => region!(GetCharArrayRegion, SetCharArrayRegion),
                Element::Short => region!(GetShortArrayRegion, SetShortArrayRegion),
                Element::Int => region!(GetIntArrayRegion, SetIntArrayRegion),
                Element::Float => region!(GetFloatArrayRegion, SetFloatArrayRegion),
                Element::Long => region!(GetLongArrayRegion, SetLongArrayRegion),
                Element::Double => region!(GetDoubleArrayRegion, SetDoubleArrayRegion),
            }
            assert!(functions.ExceptionCheck.unwrap()(self.env) == 0, "bytes {bytes:?} lie outside the array");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::split;

    #[test]
    fn split_partitions_every_range() {
        for size in [1, 2, 4, 8] {
            for (start, end) in (0..40).flat_map(|start| (start..40).map(move |end| (start, end))) {
                let [head, whole, tail] = split(start..end, size);
                assert_eq!([head.start, head.end, whole.end, tail.end], [start, whole.start, tail.start, end]);
                assert!(whole.is_empty() || (whole.start % size == 0 && whole.end % size == 0));
                for part in [head, tail].into_iter().filter(|part| !part.is_empty()) {
                    assert!(part.len() < size && part.start / size == (part.end - 1) / size, "{part:?} of {size}");
                }
            }
        }
    }
}
