//! Opens the simulator.

use std::sync::LazyLock;

use libloading::Library;

pub const MEMORY: usize = 64 << 20;

/// The export `name`, as the function pointer type `F`. The simulator has two devices of [`MEMORY`] bytes.
pub fn export<F: Copy>(name: &str) -> F {
    static SIMULATOR: LazyLock<Library> = LazyLock::new(|| {
        let path = std::env::current_exe().unwrap().with_file_name(libloading::library_filename("ferrule_sim"));
        // SAFETY: every test waits for this before it does anything else, and the library has no initialisers.
        unsafe {
            std::env::set_var("FERRULE_SIM_DEVICES", "2");
            std::env::set_var("FERRULE_SIM_MEMORY", MEMORY.to_string());
            Library::new(path).unwrap()
        }
    });
    // SAFETY: each test passes the types that the header declares.
    *unsafe { SIMULATOR.get::<F>(name.as_bytes()) }.unwrap()
}

/// Calls an export, whose parameter types are those of the arguments, and gives its status.
macro_rules! status {
    (@infer $argument:expr) => { _ };
    ($name:ident($($argument:expr),*)) => {
        crate::library::export::<extern "system" fn($(status!(@infer $argument)),*) -> u32>(stringify!($name))($($argument),*)
    };
}

macro_rules! ok {
    ($name:ident($($argument:expr),*)) => {
        assert_eq!(status!($name($($argument),*)), 0, stringify!($name))
    };
}

/// Calls an export whose first parameter receives a handle or an address, and gives that.
macro_rules! make {
    ($name:ident($($argument:expr),*)) => {{
        let mut made = 0usize;
        ok!($name(&raw mut made $(, $argument)*));
        made
    }};
}
