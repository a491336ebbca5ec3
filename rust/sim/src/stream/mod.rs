//! Streams: their lifetime, attributes and synchronization.

pub mod callback;
pub mod capture;
pub mod event;
pub mod operation;
pub mod queue;
mod workers;

use std::ops::RangeInclusive;

use crate::abi::prelude::*;
use crate::abi::structs::AttributeValue;
use crate::code::launch::ATTRIBUTE_PRIORITY;
use queue::{Queue, Wait};

/// From the greatest to the least. Every stream has a thread to itself, so priority changes nothing.
pub const PRIORITIES: RangeInclusive<i32> = -5..=0;

const LEGACY: Handle = 1;
const PER_THREAD: Handle = 2;
const NON_BLOCKING: u32 = 1;
const ATTRIBUTE_SYNCHRONIZATION_POLICY: u32 = 3;
const SYNCHRONIZATION_POLICIES: RangeInclusive<u32> = 1..=4;

pub struct Stream {
    pub context: Handle,
    flags: u32,
    priority: i32,
    synchronization_policy: u32,
    queue: Queue,
    capture: Option<capture::Member>,
}

impl Stream {
    /// A legacy or per-thread default stream.
    pub fn implicit(context: Handle) -> Stream {
        Stream { context, flags: 0, priority: 0, synchronization_policy: 1, queue: Queue::default(), capture: None }
    }

    fn is_blocking(&self) -> bool {
        self.flags & NON_BLOCKING == 0
    }
}

pub fn clamp_priority(priority: i32) -> i32 {
    priority.clamp(*PRIORITIES.start(), *PRIORITIES.end())
}

impl Driver {
    /// Checks a `CUstream` and its context, and replaces the names of the default streams with their handles.
    pub fn resolve_stream(&mut self, handle: Handle) -> Result<Handle> {
        match handle {
            0 | LEGACY => Ok(self.current_mut()?.legacy_stream),
            PER_THREAD => {
                let context = self.current()?;
                let stream = self.contexts[context].per_thread_streams.entry(std::thread::current().id());
                Ok(*stream.or_insert_with(|| self.streams.add(Stream::implicit(context))))
            }
            _ => self.usable(self.streams.get(handle, INVALID_HANDLE)?.context).map(|_| handle),
        }
    }

    fn stream(&mut self, handle: Handle) -> Result<&mut Stream> {
        let stream = self.resolve_stream(handle)?;
        Ok(&mut self.streams[stream])
    }

    pub fn device_of_stream(&self, stream: Handle) -> usize {
        self.contexts[self.streams[stream].context].device
    }

    /// For the queries that the real driver counts as using a stream, and so refuses during its capture.
    fn uncaptured_stream(&mut self, handle: Handle) -> Result<Handle> {
        let stream = self.resolve_stream(handle)?;
        if self.streams[stream].capture.is_some() {
            self.refuse_if_capturing(stream)?;
        }
        Ok(stream)
    }

    pub fn is_legacy(&self, stream: Handle) -> bool {
        self.contexts[self.streams[stream].context].legacy_stream == stream
    }

    /// Its queued work still runs.
    pub fn remove_stream(&mut self, handle: Handle) {
        self.abandon_capture(handle);
        if let Some(stream) = self.streams.remove(handle) {
            self.contexts[stream.context].tails.retain(|_, tail| tail.signal.get().is_none());
        }
    }

    fn stream_idle(&mut self, handle: Handle) -> Result<Wait> {
        let stream = self.resolve_stream(handle)?;
        self.refuse_if_capturing(stream)?;
        self.refuse_unsafe_call()?;
        let signals =
            if self.is_legacy(stream) { self.predecessors(stream) } else { Vec::from_iter(self.tail(stream)) };
        Ok(Wait::new(signals, &self.contexts[self.streams[stream].context].engine))
    }
}

#[unsafe(no_mangle)]
extern "system" fn cuStreamCreate(out: Ptr<Handle>, flags: u32) -> Code {
    cuStreamCreateWithPriority(out, flags, 0)
}

#[unsafe(no_mangle)]
extern "system" fn cuStreamCreateWithPriority(out: Ptr<Handle>, flags: u32, priority: i32) -> Code {
    call(|driver| {
        let context = driver.current()?;
        ensure(flags <= NON_BLOCKING && !out.is_null(), INVALID_VALUE)?;
        out.write(driver.streams.add(Stream { flags, priority: clamp_priority(priority), ..Stream::implicit(context) }))
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuStreamDestroy_v2(handle: Handle) -> Code {
    call(|driver| {
        let context = driver.usable(driver.streams.get(handle, INVALID_HANDLE)?.context)?;
        let implicit = context.per_thread_streams.values().any(|&stream| stream == handle);
        ensure(!implicit && context.legacy_stream != handle, INVALID_HANDLE)?;
        driver.remove_stream(handle);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuStreamSynchronize(handle: Handle) -> Code {
    call(|driver| driver.stream_idle(handle))
}

#[unsafe(no_mangle)]
extern "system" fn cuStreamQuery(handle: Handle) -> Code {
    call(|driver| driver.stream_idle(handle)?.poll())
}

#[unsafe(no_mangle)]
extern "system" fn cuStreamGetFlags(handle: Handle, out: Ptr<u32>) -> Code {
    call(|driver| {
        let stream = driver.uncaptured_stream(handle)?;
        out.write(driver.streams[stream].flags)
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuStreamGetPriority(handle: Handle, out: Ptr<i32>) -> Code {
    call(|driver| out.write(driver.stream(handle)?.priority))
}

#[unsafe(no_mangle)]
extern "system" fn cuStreamGetCtx(handle: Handle, out: Ptr<Handle>) -> Code {
    call(|driver| out.write(driver.stream(handle)?.context))
}

#[unsafe(no_mangle)]
extern "system" fn cuStreamGetCtx_v2(handle: Handle, out: Ptr<Handle>, green: Ptr<Handle>) -> Code {
    green.write_if_given(0);
    cuStreamGetCtx(handle, out)
}

#[unsafe(no_mangle)]
extern "system" fn cuStreamGetDevice(handle: Handle, out: Ptr<i32>) -> Code {
    call(|driver| {
        let stream = driver.uncaptured_stream(handle)?;
        out.write(driver.device_of_stream(stream) as i32)
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuStreamGetId(handle: Handle, out: Ptr<u64>) -> Code {
    call(|driver| out.write(driver.uncaptured_stream(handle)? as u64))
}

fn unmodelled_attribute(attribute: u32) -> Error {
    match attribute {
        1 | 9 | 10 | 16 => NOT_SUPPORTED.because(format!("the simulator does not model stream attribute {attribute}")),
        _ => INVALID_VALUE,
    }
}

#[unsafe(no_mangle)]
extern "system" fn cuStreamGetAttribute(handle: Handle, attribute: u32, out: Ptr<AttributeValue>) -> Code {
    call(|driver| {
        let stream = driver.stream(handle)?;
        match attribute {
            ATTRIBUTE_SYNCHRONIZATION_POLICY => out.cast().write(stream.synchronization_policy),
            ATTRIBUTE_PRIORITY => out.cast().write(stream.priority),
            _ => Err(unmodelled_attribute(attribute)),
        }
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuStreamSetAttribute(handle: Handle, attribute: u32, value: Ptr<AttributeValue>) -> Code {
    call(|driver| {
        let (stream, value) = (driver.stream(handle)?, value.cast::<u32>().read()?);
        match attribute {
            ATTRIBUTE_SYNCHRONIZATION_POLICY if SYNCHRONIZATION_POLICIES.contains(&value) => {
                stream.synchronization_policy = value;
            }
            ATTRIBUTE_PRIORITY => stream.priority = clamp_priority(value as i32),
            _ => return Err(unmodelled_attribute(attribute)),
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuStreamCopyAttributes(destination: Handle, source: Handle) -> Code {
    call(|driver| {
        let &mut Stream { context, priority, synchronization_policy, .. } = driver.stream(source)?;
        let destination = driver.stream(destination)?;
        ensure(destination.context == context, INVALID_VALUE)?;
        (destination.priority, destination.synchronization_policy) = (priority, synchronization_policy);
        Ok(())
    })
}
