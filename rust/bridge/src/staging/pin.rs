//! Pinning an array for one `memcpy`, without getting in the collector's way.
//!
//! Most collectors cannot run while any array is pinned. A thread that needs a full collection gives up with an
//! `OutOfMemoryError` after finding one pinned three times running, and a copy pins piece after piece. So once the
//! collector has had to wait, nothing is pinned for a while.

use std::ffi::c_void;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use jni::sys::{JNI_ABORT, JNIEnv, jboolean};

use super::host::Access;

/// Pinning or releasing takes this long only if it waits for a collection, or runs the one that waited for it.
const HELD_UP: Duration = Duration::from_micros(50);
/// Time for the thread that waited to try again. Not more, since any other pause of the JVM looks the same from here.
const ABSTINENCE: Duration = Duration::from_millis(10);

static ABSTAINING_SINCE: Mutex<Option<Instant>> = Mutex::new(None);

/// Runs `work` on the array's own memory, or returns false if the array had better not be pinned.
///
/// # Safety
/// The access must belong to this thread, and `work` must neither block nor call the JVM.
pub unsafe fn with_array(access: Access, work: impl FnOnce(*mut u8)) -> bool {
    static ALWAYS_COPIES: OnceLock<bool> = OnceLock::new();
    // SAFETY: the caller's promise.
    if *ALWAYS_COPIES.get_or_init(|| unsafe { always_copies(access.env) }) || is_abstaining() {
        return false;
    }
    let start = Instant::now();
    // SAFETY: the caller's promise.
    let pin = unsafe { Pin::new(access) };
    let usable = !was_held_up(start) && !pin.memory.is_null() && pin.is_copy == 0;
    if usable {
        work(pin.memory.cast());
    }
    let start = Instant::now();
    drop(pin);
    was_held_up(start);
    usable
}

/// If so, the abstinence begins.
fn was_held_up(start: Instant) -> bool {
    let held_up = start.elapsed() > HELD_UP;
    if held_up {
        *abstaining_since() = Some(Instant::now());
    }
    held_up
}

fn is_abstaining() -> bool {
    abstaining_since().is_some_and(|since| since.elapsed() < ABSTINENCE)
}

fn abstaining_since() -> MutexGuard<'static, Option<Instant>> {
    ABSTAINING_SINCE.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Pin {
    access: Access,
    memory: *mut c_void,
    is_copy: jboolean,
}

impl Pin {
    /// # Safety
    /// The access must belong to this thread, which may make no other JNI call until the pin is dropped.
    unsafe fn new(access: Access) -> Self {
        let mut is_copy = 0;
        // SAFETY: the caller's promise.
        let memory =
            unsafe { (**access.env).GetPrimitiveArrayCritical.unwrap()(access.env, access.array, &mut is_copy) };
        Self { access, memory, is_copy }
    }
}

impl Drop for Pin {
    fn drop(&mut self) {
        let Access { env, array } = self.access;
        if !self.memory.is_null() {
            // SAFETY: it undoes `new`. A copy was never written to, so there is nothing to copy back.
            unsafe { (**env).ReleasePrimitiveArrayCritical.unwrap()(env, array, self.memory, JNI_ABORT) }
        }
    }
}

/// Under `-Xcheck:jni` the JVM copies an array and yet says that it has not. Two copies, though, differ in address.
///
/// # Safety
/// `env` must be this thread's.
unsafe fn always_copies(env: *mut JNIEnv) -> bool {
    // SAFETY: the caller's promise. The array is a local reference, and JNI allows pins to nest.
    unsafe {
        let access = Access { env, array: (**env).NewByteArray.unwrap()(env, 1) };
        if access.array.is_null() {
            (**env).ExceptionClear.unwrap()(env);
            return true;
        }
        let (first, second) = (Pin::new(access), Pin::new(access));
        first.memory != second.memory
    }
}
