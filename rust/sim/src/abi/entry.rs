//! The way into and out of every export.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::status::{self, Code, Result, ensure};
use crate::driver::Driver;
use crate::log;
use crate::stream::callback;

/// What a call still has to do once the driver's lock is released.
pub trait Finish {
    fn finish(self) -> Result;
}

impl Finish for () {
    fn finish(self) -> Result {
        Ok(())
    }
}

/// Turns the outcome of `body`, or its panic, into a status code, and logs the reason for a failure.
pub fn guard(body: impl FnOnce() -> Result) -> Code {
    let outcome = catch_unwind(AssertUnwindSafe(body))
        .unwrap_or_else(|_| Err(status::UNKNOWN.because("the simulator panicked; standard error has the details")));
    let Err(error) = outcome else { return 0 };
    if let Some(reason) = &error.reason {
        log::record(reason);
    }
    // As in the real driver's log, this line tells a reader which failure the lines before it explain.
    if error.code != status::NOT_READY.code {
        log::record(&format!("Returning {} ({})", error.code, error.name()));
    }
    error.code
}

/// Runs `body` on the initialised driver, under its lock.
pub fn locked<T>(body: impl FnOnce(&mut Driver) -> Result<T>) -> Result<T> {
    if callback::in_user_callback() {
        return Err(status::NOT_PERMITTED.because("a host function or stream callback must not call CUDA"));
    }
    let mut driver = Driver::lock();
    ensure(!driver.devices.is_empty(), status::NOT_INITIALIZED)?;
    body(&mut driver)
}

/// The usual export: `body` under the lock, then whatever waiting it asks for.
pub fn call<T: Finish>(body: impl FnOnce(&mut Driver) -> Result<T>) -> Code {
    guard(|| locked(body)?.finish())
}

pub fn not_modelled(function: &str) -> Code {
    guard(|| Err(status::NOT_SUPPORTED.because(format!("the simulator does not model {function}"))))
}

/// Exports a function that is not modelled. Its parameters matter only to stdcall, where the callee pops them.
macro_rules! stub {
    ($name:ident $(, $word:ty)*) => {
        #[unsafe(no_mangle)]
        extern "system" fn $name($(_: $word),*) -> $crate::abi::status::Code {
            $crate::abi::entry::not_modelled(stringify!($name))
        }
    };
}
pub(crate) use stub;
