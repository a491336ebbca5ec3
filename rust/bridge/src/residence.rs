//! The JVM unloads this library with its class loader, which must not happen while CUDA has pointers into it.

/// Keeps this library in memory until the process ends.
#[cfg(unix)]
pub fn stay_loaded() {
    // SAFETY: the structure is plain data, and `dladdr` gives the name of a file that is loaded.
    unsafe {
        let mut own: libc::Dl_info = std::mem::zeroed();
        if libc::dladdr(stay_loaded as *const _, &mut own) != 0 {
            libc::dlopen(own.dli_fname, libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE);
        }
    }
}

/// Keeps this library in memory until the process ends.
#[cfg(windows)]
pub fn stay_loaded() {
    const PIN: u32 = 1;
    const FROM_ADDRESS: u32 = 4;
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetModuleHandleExW(flags: u32, address: *const (), module: *mut usize) -> i32;
    }
    // SAFETY: the address lies in this library, and the output is a local.
    unsafe { GetModuleHandleExW(PIN | FROM_ADDRESS, stay_loaded as *const (), &mut 0) };
}
