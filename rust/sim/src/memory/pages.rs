//! Zeroed pages from the operating system. They cost no physical memory until they are touched.

pub const PAGE: usize = 4096;

pub struct Pages {
    address: usize,
    length: usize,
}

impl Pages {
    pub fn new(length: usize) -> Option<Pages> {
        system::map(length).map(|address| Pages { address, length })
    }

    pub fn address(&self) -> usize {
        self.address
    }

    pub fn length(&self) -> usize {
        self.length
    }

    /// Gives up the contents and their physical memory, but keeps the addresses accessible.
    pub fn discard(&self) {
        // SAFETY: these are our pages, and Rust holds no reference into them.
        unsafe { system::discard(self.address, self.length) }
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: these are our pages, and whoever uses them keeps this value alive.
        unsafe { system::unmap(self.address, self.length) }
    }
}

/// Whether the process has memory at all of these addresses. It stops nonsense, but cannot prove a pointer valid.
pub fn is_mapped(address: usize, length: usize) -> bool {
    address >= PAGE && address.checked_add(length).is_some_and(|end| system::is_mapped(address, end))
}

#[cfg(unix)]
mod system {
    use std::ptr::{null_mut, with_exposed_provenance_mut as pointer};

    pub fn map(length: usize) -> Option<usize> {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: a new anonymous mapping touches nothing that exists.
        let pages = unsafe { libc::mmap(null_mut(), length, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) };
        (pages != libc::MAP_FAILED).then(|| pages.expose_provenance())
    }

    pub unsafe fn discard(address: usize, length: usize) {
        // SAFETY: the caller owns the range.
        unsafe { libc::madvise(pointer(address), length, libc::MADV_DONTNEED) };
    }

    pub unsafe fn unmap(address: usize, length: usize) {
        // SAFETY: the caller owns the range.
        unsafe { libc::munmap(pointer(address), length) };
    }

    pub fn is_mapped(address: usize, end: usize) -> bool {
        // SAFETY: a query with no preconditions.
        let start = address - address % unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
        // SAFETY: an asynchronous `msync` changes no memory; it fails if part of the range is not mapped.
        end <= usize::MAX - (1 << 16) && unsafe { libc::msync(pointer(start), end - start, libc::MS_ASYNC) == 0 }
    }
}

#[cfg(windows)]
mod system {
    use std::ptr::{null_mut, with_exposed_provenance_mut as pointer};

    use windows_sys::Win32::System::Memory::{
        MEM_COMMIT, MEM_RELEASE, MEM_RESERVE, MEM_RESET, MEMORY_BASIC_INFORMATION, PAGE_READWRITE, VirtualAlloc,
        VirtualFree, VirtualQuery,
    };

    pub fn map(length: usize) -> Option<usize> {
        // SAFETY: a new allocation touches nothing that exists.
        let pages = unsafe { VirtualAlloc(null_mut(), length, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE) };
        (!pages.is_null()).then(|| pages.expose_provenance())
    }

    pub unsafe fn discard(address: usize, length: usize) {
        // SAFETY: the caller owns the range.
        unsafe { VirtualAlloc(pointer(address), length, MEM_RESET, PAGE_READWRITE) };
    }

    pub unsafe fn unmap(address: usize, _length: usize) {
        // SAFETY: the caller owns the range.
        unsafe { VirtualFree(pointer(address), 0, MEM_RELEASE) };
    }

    pub fn is_mapped(mut address: usize, end: usize) -> bool {
        while address < end {
            // SAFETY: the struct holds only integers and raw pointers.
            let mut region: MEMORY_BASIC_INFORMATION = unsafe { std::mem::zeroed() };
            // SAFETY: `region` has the size that is passed, and any address may be queried.
            let written = unsafe { VirtualQuery(pointer(address), &mut region, size_of_val(&region)) };
            if written == 0 || region.State != MEM_COMMIT {
                return false;
            }
            address = region.BaseAddress.addr().saturating_add(region.RegionSize);
        }
        true
    }
}
