//! Copying memory through the CPU's cache, or past it.
//!
//! An ordinary store first fetches the line that it overwrites, which halves the speed of a copy whose destination is
//! not in the cache. `memcpy` avoids that only for sizes far above that of a piece.

use std::ptr;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Stores {
    Cached,
    /// For a destination that the CPU will not read soon.
    Streaming,
    /// Streaming for the first half only.
    Mixed,
    /// Streaming, for a source that a device is about to overwrite. That is slow while a core's own cache has it.
    Demoting,
}

impl Stores {
    /// For a destination that may be read next. Of a large one, little but the end would stay in the cache.
    pub fn for_size(bytes: usize) -> Self {
        if bytes < 4 << 20 { Self::Cached } else { Self::Streaming }
    }

    /// # Safety
    /// As for [`ptr::copy_nonoverlapping`].
    pub unsafe fn copy(self, from: *const u8, to: *mut u8, bytes: usize) {
        // SAFETY: the caller's promise.
        unsafe {
            match self {
                Self::Mixed => {
                    let half = bytes / 2;
                    Self::Streaming.copy(from, to, half);
                    Self::Cached.copy(from.add(half), to.add(half), bytes - half);
                }
                // ARM cores notice a run of whole lines by themselves.
                #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
                Self::Streaming => stream::<false>(from, to, bytes),
                #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
                Self::Demoting => stream::<true>(from, to, bytes),
                _ => ptr::copy_nonoverlapping(from, to, bytes),
            }
        }
    }
}

/// # Safety
/// As for [`ptr::copy_nonoverlapping`].
#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
unsafe fn stream<const DEMOTES: bool>(from: *const u8, to: *mut u8, bytes: usize) {
    #[cfg(target_arch = "x86")]
    use std::arch::x86::*;
    #[cfg(target_arch = "x86_64")]
    use std::arch::x86_64::*;

    const LINE: usize = 64;
    /// The CPU's own prefetcher stops at the end of a page.
    const AHEAD: usize = 4096;
    /// A line that far back has been read to its end, whatever the source's alignment.
    const BEHIND: usize = 4 * LINE;

    let head = to.align_offset(LINE).min(bytes);
    let tail = bytes - (bytes - head) % LINE;
    // SAFETY: head, lines and tail partition the caller's range, and each line is aligned in `to`. A prefetch and
    // `cldemote` are hints that cannot fault, and a CPU that lacks the latter runs it as a `nop`. Both targets have
    // SSE2. The fence orders the stores before whatever tells a reader of them.
    unsafe {
        ptr::copy_nonoverlapping(from, to, head);
        for line in (head..tail).step_by(LINE) {
            _mm_prefetch::<_MM_HINT_T1>(from.wrapping_add(line + AHEAD).cast());
            let quarters = from.add(line).cast::<[__m128i; 4]>().read_unaligned();
            for (index, quarter) in quarters.into_iter().enumerate() {
                _mm_stream_si128(to.add(line).cast::<__m128i>().add(index), quarter);
            }
            if DEMOTES && line >= BEHIND {
                std::arch::asm!("cldemote [{}]", in(reg) from.add(line - BEHIND), options(nostack, preserves_flags));
            }
        }
        _mm_sfence();
        ptr::copy_nonoverlapping(from.add(tail), to.add(tail), bytes - tail);
    }
}

#[cfg(test)]
mod tests {
    use super::Stores;

    #[test]
    fn a_copy_writes_exactly_its_range_at_every_alignment() {
        [Stores::Streaming, Stores::Mixed, Stores::Demoting].into_iter().for_each(check_every_alignment);
    }

    fn check_every_alignment(stores: Stores) {
        let source: Vec<u8> = (0..500).map(|index| (index % 251 + 1) as u8).collect();
        for (start, bytes) in (0..65).flat_map(|start| (0..400).map(move |bytes| (start, bytes))) {
            let from = &source[bytes % 17..][..bytes];
            let mut expected = [0; 500];
            expected[start..][..bytes].copy_from_slice(from);
            let mut copied = [0; 500];
            // SAFETY: both ranges lie in their arrays.
            unsafe { stores.copy(from.as_ptr(), copied.as_mut_ptr().add(start), bytes) };
            assert_eq!(copied, expected, "{stores:?}, {bytes} bytes at {start}");
        }
    }
}
