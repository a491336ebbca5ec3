//! What the embedder supplies to run a kernel.

use std::sync::atomic::AtomicBool;

use crate::{Fault, Module};

/// A range of host memory that kernels may address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Allocation {
    pub base: u64,
    pub size: u64,
    pub writable: bool,
}

/// The global memory of a launch.
///
/// # Safety
///
/// Every allocation that `find` returns must be host memory, with exposed provenance, that stays readable (and
/// writable if it says so) until the launch returns.
pub unsafe trait Memory: Sync {
    /// The allocation that contains `address`. Results are cached for the launch, so this may take a lock.
    fn find(&self, address: u64) -> Option<Allocation>;

    /// Places a faulting address for the report, such as "4 bytes past the end of the 400-byte allocation at 0x7f00".
    fn describe(&self, address: u64) -> String;
}

/// One launch. The embedder has checked the dimensions and sizes against its device's limits.
pub struct Launch<'a> {
    /// An index into [`Module::kernels`].
    pub kernel: usize,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_shared_bytes: u32,
    /// The arguments, laid out as [`Kernel::parameters`](crate::Kernel::parameters) says.
    pub parameters: &'a [u8],
    /// The address of each of [`Module::variables`].
    pub variables: &'a [u64],
    pub memory: &'a dyn Memory,
    /// Receives the text of each `printf` and failed `assert`; the flag is true for standard error.
    pub print: &'a (dyn Fn(&[u8], bool) + Sync),
    /// Keeps all blocks resident, so that they can wait for each other.
    pub cooperative: bool,
    /// Set from another thread to end the launch early.
    pub cancel: &'a AtomicBool,
}

impl Module {
    /// Runs a kernel to its end or its first fault, on the calling thread and helpers that end with the call.
    pub fn launch(&self, launch: &Launch<'_>) -> Result<(), Fault> {
        crate::run::launch(self, launch)
    }
}
