//! NVIDIA's libraries once they are open, and their symbols. Java decides which file to open.

use std::ffi::{CStr, c_void};
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicPtr, Ordering};

use jni::JNIEnv;
use once_cell::sync::OnceCell;

use crate::boundary::{self, Error};
pub use crate::generated::libraries::Library;
use crate::generated::libraries::SLOT_COUNT;

/// Never closed: resolved symbols and the driver's own threads outlive any Java object.
static SLOTS: [OnceCell<SharedObject>; SLOT_COUNT] = [const { OnceCell::new() }; SLOT_COUNT];

/// An open library, closed when dropped.
pub(crate) struct SharedObject(libloading::Library);

impl SharedObject {
    /// Opens a path, or a bare name through the system's search. The error is the system's own text.
    pub(crate) fn open(path: &str) -> Result<Self, String> {
        open_with_flags(path).map(Self).map_err(|error| match std::error::Error::source(&error) {
            Some(source) => source.to_string(),
            None => error.to_string(),
        })
    }

    pub(crate) fn in_slot(slot: usize) -> Option<&'static Self> {
        SLOTS[slot].get()
    }

    pub(crate) fn keep_in_slot(self, slot: usize) {
        SLOTS[slot].get_or_init(|| self);
    }

    pub(crate) fn address_of(&self, name: &[u8]) -> Option<NonNull<c_void>> {
        // SAFETY: the symbol is only read as an address.
        let symbol = unsafe { self.0.get::<*mut c_void>(name) };
        NonNull::new(*symbol.ok()?)
    }
}

/// Binds every symbol at once: with lazy binding an undefined one would end the process at its first call.
#[cfg(unix)]
fn open_with_flags(path: &str) -> Result<libloading::Library, libloading::Error> {
    use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
    // SAFETY: this runs the library's initialisers, which the user asked for by installing or naming it.
    unsafe { Library::open(Some(path), RTLD_NOW | RTLD_LOCAL) }.map(Into::into)
}

/// Lets a DLL find its dependencies in its own folder.
#[cfg(windows)]
fn open_with_flags(path: &str) -> Result<libloading::Library, libloading::Error> {
    use libloading::os::windows::{LOAD_WITH_ALTERED_SEARCH_PATH, Library};
    let flags = if std::path::Path::new(path).is_absolute() { LOAD_WITH_ALTERED_SEARCH_PATH } else { 0 };
    // SAFETY: this runs the library's initialisers, which the user asked for by installing or naming it.
    unsafe { Library::load_with_flags(path, flags) }.map(Into::into)
}

/// A function of one of NVIDIA's libraries, resolved on first use.
pub struct Symbol {
    address: AtomicPtr<c_void>,
    library: Library,
    name: &'static CStr,
    since: u32,
}

impl Symbol {
    /// `since` is the first CUDA version with the function (12040 is 12.4), or 0 if every supported one has it.
    pub const fn new(library: Library, name: &'static CStr, since: u32) -> Self {
        Self { address: AtomicPtr::new(ptr::null_mut()), library, name, since }
    }

    /// The function's address, unless its library lacks it or is not open.
    #[inline]
    pub fn find(&self) -> Option<NonNull<c_void>> {
        NonNull::new(self.address.load(Ordering::Acquire)).or_else(|| self.resolve())
    }

    /// Like [`find`](Self::find), but `None` leaves a Java exception pending that says what is missing.
    ///
    /// # Safety
    /// `env` belongs to the current thread, which is in a native method, with no exception pending and no array pinned.
    #[inline]
    pub unsafe fn require(&self, env: *mut jni::sys::JNIEnv) -> Option<NonNull<c_void>> {
        // SAFETY: the caller's promise.
        NonNull::new(self.address.load(Ordering::Acquire)).or_else(|| unsafe { self.resolve_or_throw(env) })
    }

    #[cold]
    fn resolve(&self) -> Option<NonNull<c_void>> {
        let address = SharedObject::in_slot(self.library as usize)?.address_of(self.name.to_bytes_with_nul())?;
        self.address.store(address.as_ptr(), Ordering::Release);
        Some(address)
    }

    #[cold]
    #[inline(never)]
    unsafe fn resolve_or_throw(&self, env: *mut jni::sys::JNIEnv) -> Option<NonNull<c_void>> {
        if let Some(address) = self.resolve() {
            return Some(address);
        }
        // SAFETY: the caller of `require` promised a valid environment.
        let mut env = unsafe { JNIEnv::from_raw(env) }.ok()?;
        boundary::guard(&mut env, |env| {
            // Java opens the library if nothing has yet, and words the exception.
            let name = env.new_string(self.name.to_string_lossy())?;
            let arguments = [(self.library as i32).into(), (&name).into(), (self.since as i32).into()];
            let class = "ferrule/internal/loader/LoaderNative";
            env.call_static_method(class, "requireSymbol", "(ILjava/lang/String;I)V", &arguments)?;
            self.resolve().map(Some).ok_or_else(|| Error::illegal_state(format!("{:?} has no address", self.name)))
        })
    }
}
