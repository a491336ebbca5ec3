//! The user's functions: host functions, stream callbacks, and the threads that call them.

use std::cell::Cell;
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, OnceLock};
use std::thread;

use super::operation::Operation;
use super::queue::Work;
use super::workers::Job;
use crate::abi::prelude::*;
use crate::abi::structs::{HostCall, HostFunction};

/// User callbacks may be Java code, which needs more stack than ours.
const CALLBACK_STACK: usize = 4 << 20;

type Callback = unsafe extern "system" fn(stream: Handle, status: Code, data: usize);

thread_local! {
    static IN_USER_CALLBACK: Cell<bool> = const { Cell::new(false) };
}

pub fn in_user_callback() -> bool {
    IN_USER_CALLBACK.get()
}

/// A thread that runs the user's functions one after another. It starts on first use and ends after its owner.
#[derive(Default)]
pub struct CallbackThread(OnceLock<Sender<Job>>);

impl CallbackThread {
    pub const fn new() -> Self {
        CallbackThread(OnceLock::new())
    }

    pub fn post(&self, job: impl FnOnce() + Send + 'static) {
        let sender = self.0.get_or_init(|| {
            let (sender, jobs) = channel::<Job>();
            let builder = thread::Builder::new().name("ferrule-sim-callback".into()).stack_size(CALLBACK_STACK);
            let serve = move || {
                IN_USER_CALLBACK.set(true);
                jobs.into_iter().for_each(|job| job());
            };
            builder.spawn(serve).expect("cannot start the callback thread");
            sender
        });
        sender.send(Box::new(job)).expect("the callback thread has ended");
    }

    fn run(&self, job: impl FnOnce() + Send + 'static) {
        let (done, finished) = channel::<()>();
        self.post(move || {
            job();
            drop(done);
        });
        let _ = finished.recv();
    }
}

impl Driver {
    fn callbacks_of(&self, stream: Handle) -> Arc<CallbackThread> {
        self.contexts[self.streams[stream].context].callbacks.clone()
    }

    pub(super) fn host_work(&self, stream: Handle, call: HostCall) -> Result<Work> {
        let (function, callbacks) = (call.function.ok_or(INVALID_VALUE)?, self.callbacks_of(stream));
        Ok(Work::new(move |_| {
            // SAFETY: the caller gave this function for this data.
            callbacks.run(move || unsafe { function(call.data) });
            Ok(())
        }))
    }
}

#[unsafe(no_mangle)]
extern "system" fn cuLaunchHostFunc(handle: Handle, function: Option<HostFunction>, data: usize) -> Code {
    call(|driver| {
        let stream = driver.resolve_stream(handle)?;
        ensure(function.is_some(), INVALID_VALUE)?;
        driver.submit(stream, Operation::Host(HostCall { function, data }))
    })
}

/// Unlike a host function, a callback runs after a fault too, and is told of it.
#[unsafe(no_mangle)]
extern "system" fn cuStreamAddCallback(handle: Handle, callback: Option<Callback>, data: usize, flags: u32) -> Code {
    call(|driver| {
        let stream = driver.resolve_stream(handle)?;
        let callback = callback.filter(|_| flags == 0).ok_or(INVALID_VALUE)?;
        driver.refuse_if_capturing(stream)?;
        let callbacks = driver.callbacks_of(stream);
        let work = Work::unconditional(move |engine| {
            let status = engine.check().err().map_or(0, |error| error.code);
            // SAFETY: the caller gave this function for this data.
            callbacks.run(move || unsafe { callback(handle, status, data) });
        });
        Ok(driver.enqueue(stream, work, Vec::new()))
    })
}
