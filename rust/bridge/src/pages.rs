//! The pages behind large blocks of native memory.

pub const HUGE_PAGE: usize = 2 << 20;

/// Touching a large block for the first time costs a fault for each page, which takes longer than filling it.
pub fn advise_huge_pages(block: *mut u8, bytes: usize) {
    let skipped = block.align_offset(HUGE_PAGE);
    let whole_pages = bytes.saturating_sub(skipped) / HUGE_PAGE;
    if whole_pages > 0 {
        #[cfg(target_os = "linux")]
        // SAFETY: only advice, and the range lies within the block.
        unsafe {
            libc::madvise(block.wrapping_add(skipped).cast(), whole_pages * HUGE_PAGE, libc::MADV_HUGEPAGE)
        };
    }
}
