//! Contexts, and each thread's stack of them.

mod config;
mod peer;
pub mod primary;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::thread::ThreadId;

use crate::abi::entry::Finish;
use crate::abi::prelude::*;
use crate::abi::structs::ContextParams;
use crate::driver::new_handle;
use crate::stream::Stream;
use crate::stream::callback::CallbackThread;
use crate::stream::queue::{Engine, Signal, Wait};

const SCHEDULING_FLAGS: u32 = 0x07;
/// Always in force in a primary context, and not to be asked for there.
const MAP_HOST: u32 = 0x08;
const ALL_FLAGS: u32 = 0xff;
const API_VERSION: u32 = 3020;

thread_local! {
    static STACK: RefCell<Vec<Handle>> = const { RefCell::new(Vec::new()) };
}

pub struct Context {
    pub device: usize,
    pub engine: Arc<Engine>,
    pub callbacks: Arc<CallbackThread>,
    pub legacy_stream: Handle,
    pub per_thread_streams: HashMap<ThreadId, Handle>,
    /// The last work of each stream that may still be running, destroyed streams included.
    pub tails: HashMap<Handle, Tail>,
    /// The contexts whose memory this one's kernels may use.
    pub peers: HashSet<Handle>,
    flags: u32,
    config: config::Config,
    attachments: u32,
}

pub struct Tail {
    pub signal: Signal,
    /// Whether the legacy stream waits for it.
    pub blocking: bool,
}

/// The top of this thread's stack, which another thread may have destroyed.
pub fn top() -> Option<Handle> {
    STACK.with_borrow(|stack| stack.last().copied())
}

fn check_flags(flags: u32) -> Result {
    ensure(flags <= ALL_FLAGS && (flags & SCHEDULING_FLAGS).count_ones() <= 1, INVALID_VALUE)
}

impl Driver {
    /// The current context, even if a kernel has failed in it.
    pub fn current_even_if_lost(&self) -> Result<Handle> {
        let handle = top().ok_or(status::INVALID_CONTEXT)?;
        self.contexts.get(handle, status::CONTEXT_IS_DESTROYED).map(|_| handle)
    }

    /// The current context, ready for work.
    pub fn current(&self) -> Result<Handle> {
        let handle = self.current_even_if_lost()?;
        self.usable(handle).map(|_| handle)
    }

    pub fn current_mut(&mut self) -> Result<&mut Context> {
        let handle = self.current()?;
        Ok(&mut self.contexts[handle])
    }

    /// The context `handle`, unless a kernel has failed in it.
    pub fn usable(&self, handle: Handle) -> Result<&Context> {
        let context = &self.contexts[self.existing(handle)?];
        context.engine.check().map(|()| context)
    }

    fn existing(&self, handle: Handle) -> Result<Handle> {
        let error = if self.is_primary(handle) { status::CONTEXT_IS_DESTROYED } else { status::INVALID_CONTEXT };
        self.contexts.get(handle, error).map(|_| handle)
    }

    pub fn given_or_current(&self, handle: Handle) -> Result<Handle> {
        if handle == 0 { self.current_even_if_lost() } else { self.existing(handle) }
    }

    fn check_can_be_current(&self, handle: Handle) -> Result {
        ensure(self.contexts.find(handle).is_some() || self.is_primary(handle), status::INVALID_CONTEXT)
    }

    fn create_context(&mut self, handle: Handle, device: usize, flags: u32) {
        let context = Context {
            device,
            engine: self.devices[device].engine.clone(),
            callbacks: Arc::default(),
            legacy_stream: self.streams.add(Stream::implicit(handle)),
            per_thread_streams: HashMap::new(),
            tails: HashMap::new(),
            peers: HashSet::new(),
            flags,
            config: config::Config::default(),
            attachments: 0,
        };
        self.contexts.insert(handle, context);
    }

    /// Waits for all the work that a context has been given so far.
    pub fn idle(&self, context: Handle) -> Wait {
        self.contexts.find(context).map_or_else(Wait::default, |context| {
            Wait::new(context.tails.values().map(|tail| tail.signal.clone()).collect(), &context.engine)
        })
    }

    /// Removes a context with all that it owns. The returned wait is for its unfinished work.
    fn remove_context(&mut self, handle: Handle) -> Wait {
        let unfinished = self.idle(handle).ignoring_faults();
        for stream in self.streams.handles_where(|stream| stream.context == handle) {
            self.remove_stream(stream);
        }
        for module in self.modules.handles_where(|module| module.context == handle) {
            self.remove_module(module);
        }
        self.events.retain(|event| event.context != handle);
        self.links.retain(|link| link.context != handle);
        self.release_memory_of(handle);
        for context in self.contexts.values_mut() {
            context.peers.remove(&handle);
        }
        self.contexts.remove(handle);
        unfinished
    }
}

/// Lets the work of a context finish, then destroys it if `still_wanted`.
fn destroy(handle: Handle, still_wanted: impl FnOnce(&Driver) -> bool) -> Result {
    locked(|driver| Ok(driver.idle(handle).ignoring_faults()))?.finish()?;
    locked(|driver| Ok(if still_wanted(driver) { driver.remove_context(handle) } else { Wait::default() }))?.finish()
}

fn create(out: Ptr<Handle>, flags: u32, device: i32, params: Option<ContextParams>) -> Code {
    call(|driver| {
        let device = driver.ordinal(device)?;
        check_flags(flags)?;
        driver.devices[device].engine.check()?;
        if let Some(params) = params {
            ensure(params.affinities == 0 || params.affinity_count == 0, status::UNSUPPORTED_EXEC_AFFINITY)?;
            ensure(params.graphics == 0, NOT_SUPPORTED)?;
        }
        let handle = new_handle();
        out.write(handle)?;
        driver.create_context(handle, device, flags);
        STACK.with_borrow_mut(|stack| stack.push(handle));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuCtxCreate_v2(out: Ptr<Handle>, flags: u32, device: i32) -> Code {
    create(out, flags, device, None)
}

#[unsafe(no_mangle)]
extern "system" fn cuCtxCreate_v3(out: Ptr<Handle>, affinities: usize, count: i32, flags: u32, device: i32) -> Code {
    create(out, flags, device, Some(ContextParams { affinities, affinity_count: count, graphics: 0 }))
}

#[unsafe(no_mangle)]
extern "system" fn cuCtxCreate_v4(out: Ptr<Handle>, params: Ptr<ContextParams>, flags: u32, device: i32) -> Code {
    create(out, flags, device, params.read().ok())
}

fn destroy_and_pop(handle: Handle) -> Result {
    destroy(handle, |_| true)?;
    STACK.with_borrow_mut(|stack| stack.pop_if(|top| *top == handle));
    Ok(())
}

#[unsafe(no_mangle)]
extern "system" fn cuCtxDestroy_v2(handle: Handle) -> Code {
    guard(|| {
        locked(|driver| {
            ensure(handle != 0, INVALID_VALUE)?;
            ensure(!driver.is_primary(handle), status::INVALID_CONTEXT)?;
            driver.existing(handle)
        })?;
        destroy_and_pop(handle)
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuCtxAttach(out: Ptr<Handle>, flags: u32) -> Code {
    call(|driver| {
        ensure(flags == 0, INVALID_VALUE)?;
        out.write(driver.current()?)?;
        driver.current_mut()?.attachments += 1;
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuCtxDetach(handle: Handle) -> Code {
    guard(|| {
        let was_last = locked(|driver| {
            ensure(driver.current_even_if_lost()? == handle, status::INVALID_CONTEXT)?;
            let attachments = &mut driver.contexts[handle].attachments;
            let was_last = *attachments == 0;
            *attachments = attachments.saturating_sub(1);
            Ok(was_last && !driver.is_primary(handle))
        })?;
        if was_last { destroy_and_pop(handle) } else { Ok(()) }
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuCtxPushCurrent_v2(handle: Handle) -> Code {
    call(|driver| {
        ensure(handle != 0, INVALID_VALUE)?;
        driver.check_can_be_current(handle)?;
        STACK.with_borrow_mut(|stack| stack.push(handle));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuCtxPopCurrent_v2(out: Ptr<Handle>) -> Code {
    call(|_| {
        out.write_if_given(STACK.with_borrow_mut(Vec::pop).ok_or(status::INVALID_CONTEXT)?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuCtxSetCurrent(handle: Handle) -> Code {
    call(|driver| {
        let replacement = (handle != 0).then_some(handle);
        replacement.map_or(Ok(()), |handle| driver.check_can_be_current(handle))?;
        STACK.with_borrow_mut(|stack| {
            stack.pop();
            stack.extend(replacement);
        });
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuCtxGetCurrent(out: Ptr<Handle>) -> Code {
    call(|_| out.write(top().unwrap_or(0)))
}

fn get_device(out: Ptr<i32>, handle: Handle) -> Code {
    call(|driver| {
        let wanted = if handle == 0 { top().unwrap_or(0) } else { handle };
        let device = driver
            .device_of_primary(wanted)
            .map_or_else(|| driver.given_or_current(handle).map(|handle| driver.contexts[handle].device), Ok)?;
        out.write(device as i32)
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuCtxGetDevice(out: Ptr<i32>) -> Code {
    get_device(out, 0)
}

#[unsafe(no_mangle)]
extern "system" fn cuCtxGetDevice_v2(out: Ptr<i32>, handle: Handle) -> Code {
    get_device(out, handle)
}

#[unsafe(no_mangle)]
extern "system" fn cuCtxGetId(handle: Handle, out: Ptr<u64>) -> Code {
    // A primary context keeps its handle across a reset, but gets a new legacy stream, as it must get a new ID.
    call(|driver| out.write(driver.contexts[driver.given_or_current(handle)?].legacy_stream as u64))
}

#[unsafe(no_mangle)]
extern "system" fn cuCtxGetApiVersion(handle: Handle, out: Ptr<u32>) -> Code {
    call(|driver| {
        driver.given_or_current(handle).map_err(|_| status::INVALID_CONTEXT)?;
        out.write(API_VERSION)
    })
}

fn synchronize(handle: Handle) -> Code {
    call(|driver| {
        let context = driver.given_or_current(handle)?;
        driver.refuse_if_context_captures(context)?;
        Ok(driver.idle(context))
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuCtxSynchronize() -> Code {
    synchronize(0)
}

#[unsafe(no_mangle)]
extern "system" fn cuCtxSynchronize_v2(handle: Handle) -> Code {
    synchronize(handle)
}
