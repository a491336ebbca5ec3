//! Pinning an array for one `memcpy`, without getting in the collector's way.
//!
//! Most collectors cannot run while any array is pinned. A thread that needs a full collection gives up with an
//! `OutOfMemoryError` after finding one pinned three times running, and a copy pins piece after piece. So once the
//! collector has had to wait, nothing is pinned for a while.
//!
//! The JVM makes that wait known only by holding up a pin or a release, and a pin that was held up succeeds just as
//! the other thread tries again. So only one thread at a time may be asking for a pin, and none during a release.

use std::ffi::c_void;
use std::hint::spin_loop;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use jni::sys::{JNI_ABORT, JNIEnv, jarray, jboolean};

/// Pinning or releasing takes this long only if it waits for a collection, or runs the one that waited for it.
const HELD_UP: Duration = Duration::from_micros(50);
/// Time for the thread that waited to try again, per unit of hold-up: on a busy host both are long. Any other pause of
/// the JVM looks the same from here, but most of those are short.
const ABSTINENCE_PER_HOLD_UP: u32 = 20;
const SHORTEST_ABSTINENCE: Duration = Duration::from_millis(10);
const LONGEST_ABSTINENCE: Duration = Duration::from_secs(1);

static ABSTAINING_UNTIL: Mutex<Option<Instant>> = Mutex::new(None);
/// The threads that are pinning or releasing.
static IN_THE_JVM: AtomicUsize = AtomicUsize::new(0);

/// One thread's way to the array, if the host side is one.
#[derive(Clone, Copy)]
pub struct Access {
    pub env: *mut JNIEnv,
    pub array: jarray,
}

/// Runs `work` on the array's own memory, or returns false if the array had better not be pinned.
///
/// # Safety
/// The access must belong to this thread, and `work` must neither block nor call the JVM.
pub unsafe fn with_array(access: Access, work: impl FnOnce(*mut u8)) -> bool {
    static ALWAYS_COPIES: OnceLock<bool> = OnceLock::new();
    // SAFETY: the caller's promise.
    if *ALWAYS_COPIES.get_or_init(|| unsafe { always_copies(access.env) }) {
        return false;
    }
    let Some(pinning) = Visit::alone().filter(|visit| abstaining_until().is_none_or(|end| end <= visit.start)) else {
        return false;
    };
    // SAFETY: the caller's promise.
    let pin = unsafe { Pin::new(access) };
    let usable = !pinning.was_held_up() && !pin.memory.is_null() && pin.is_copy == 0;
    if usable {
        work(pin.memory.cast());
    }
    let releasing = Visit::at_once();
    drop(pin);
    releasing.was_held_up();
    usable
}

/// One thread's count in [`IN_THE_JVM`].
struct Visit {
    start: Instant,
}

impl Visit {
    /// `None` if another thread is being held up.
    fn alone() -> Option<Self> {
        let start = Instant::now();
        while IN_THE_JVM.compare_exchange(0, 1, SeqCst, SeqCst).is_err() {
            if start.elapsed() > HELD_UP {
                return None;
            }
            spin_loop();
        }
        Some(Self { start: Instant::now() })
    }

    /// A release must not wait: whoever is held up may be waiting for it.
    fn at_once() -> Self {
        IN_THE_JVM.fetch_add(1, SeqCst);
        Self { start: Instant::now() }
    }

    /// Ends the visit. If it was held up, the abstinence begins first.
    fn was_held_up(self) -> bool {
        let time = self.start.elapsed();
        if time > HELD_UP {
            let end = Instant::now() + (time * ABSTINENCE_PER_HOLD_UP).clamp(SHORTEST_ABSTINENCE, LONGEST_ABSTINENCE);
            let mut until = abstaining_until();
            *until = until.max(Some(end));
        }
        time > HELD_UP
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        IN_THE_JVM.fetch_sub(1, SeqCst);
    }
}

fn abstaining_until() -> MutexGuard<'static, Option<Instant>> {
    ABSTAINING_UNTIL.lock().unwrap_or_else(PoisonError::into_inner)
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
