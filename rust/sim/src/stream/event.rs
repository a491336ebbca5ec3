//! Events.

use super::capture::finished_capture;
use super::operation::Operation;
use super::queue::{Signal, Wait, Work};
use crate::abi::prelude::*;

const DISABLE_TIMING: u32 = 2;
const INTERPROCESS: u32 = 4;
const ALL_FLAGS: u32 = 7;
/// Makes a record or wait during capture a node of the graph instead of an edge.
const EXTERNAL: u32 = 1;

pub struct Event {
    pub context: Handle,
    timed: bool,
    state: State,
}

#[derive(Clone)]
enum State {
    NeverRecorded,
    Recorded(Signal),
    Captured { capture: Handle, nodes: Vec<Handle> },
}

impl Driver {
    pub fn event(&self, handle: Handle) -> Result<&Event> {
        let event = self.events.get(handle, INVALID_HANDLE)?;
        self.usable(event.context).map(|_| event)
    }

    /// The signal of an event's last record, which must not have been captured.
    fn recorded(&self, handle: Handle) -> Result<Option<Signal>> {
        match self.event(handle)?.state.clone() {
            State::NeverRecorded => Ok(None),
            State::Recorded(signal) => Ok(Some(signal)),
            State::Captured { capture, .. } if self.captures.find(capture).is_some() => Err(status::CAPTURED_EVENT),
            State::Captured { .. } => Err(finished_capture()),
        }
    }

    fn event_reached(&mut self, handle: Handle) -> Result<Wait> {
        if let State::Captured { capture, .. } = self.event(handle)?.state
            && self.captures.find(capture).is_some()
        {
            return Err(self.invalidate(capture, status::CAPTURED_EVENT));
        }
        let signal = self.recorded(handle)?;
        self.refuse_unsafe_call()?;
        Ok(Wait::new(Vec::from_iter(signal), &self.contexts[self.events[handle].context].engine))
    }

    pub(super) fn issue_record(&mut self, stream: Handle, event: Handle) -> Result<Wait> {
        self.event(event)?;
        let wait = self.enqueue(stream, Work::nothing(), Vec::new());
        self.events[event].state = self.tail(stream).map_or(State::NeverRecorded, State::Recorded);
        Ok(wait)
    }

    pub(super) fn issue_wait(&mut self, stream: Handle, event: Handle) -> Result<Wait> {
        let signal = self.recorded(event)?;
        Ok(self.enqueue(stream, Work::nothing(), Vec::from_iter(signal)))
    }
}

#[unsafe(no_mangle)]
extern "system" fn cuEventCreate(out: Ptr<Handle>, flags: u32) -> Code {
    call(|driver| {
        let context = driver.current()?;
        let timed = flags & DISABLE_TIMING == 0;
        ensure(flags <= ALL_FLAGS && !(timed && flags & INTERPROCESS != 0) && !out.is_null(), INVALID_VALUE)?;
        out.write(driver.events.add(Event { context, timed, state: State::NeverRecorded }))
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuEventDestroy_v2(event: Handle) -> Code {
    call(|driver| {
        driver.event(event)?;
        driver.events.remove(event);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuEventRecord(event: Handle, stream: Handle) -> Code {
    cuEventRecordWithFlags(event, stream, 0)
}

#[unsafe(no_mangle)]
extern "system" fn cuEventRecordWithFlags(event: Handle, stream: Handle, flags: u32) -> Code {
    call(|driver| {
        let stream = driver.resolve_stream(stream)?;
        ensure(flags <= EXTERNAL, INVALID_VALUE)?;
        if driver.event(event)?.context != driver.streams[stream].context {
            return Err(INVALID_HANDLE.because("the event and the stream belong to different contexts"));
        }
        match (driver.active_capture(stream)?, flags) {
            (None, EXTERNAL) => Err(status::ILLEGAL_STATE.because("an external record needs a capturing stream")),
            (None, _) | (Some(_), EXTERNAL) => driver.submit(stream, Operation::RecordEvent(event)),
            (Some(capture), _) => {
                driver.events[event].state = State::Captured { capture, nodes: driver.frontier(stream).clone() };
                Ok(Wait::default())
            }
        }
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuStreamWaitEvent(stream: Handle, event: Handle, flags: u32) -> Code {
    call(|driver| {
        let stream = driver.resolve_stream(stream)?;
        ensure(flags <= EXTERNAL, INVALID_VALUE)?;
        let state = driver.event(event)?.state.clone();
        match (driver.active_capture(stream)?, flags, state) {
            (None, EXTERNAL, _) => Err(status::ILLEGAL_STATE.because("an external wait needs a capturing stream")),
            (Some(_), EXTERNAL, _) => driver.submit(stream, Operation::WaitEvent(event)),
            (_, _, State::Captured { capture, nodes }) => {
                driver.join(stream, capture, &nodes).map(|()| Wait::default())
            }
            (Some(_), _, State::NeverRecorded) => Ok(Wait::default()),
            (Some(capture), _, State::Recorded(_)) => Err(driver.invalidate(capture, status::STREAM_CAPTURE_ISOLATION)),
            (None, ..) => driver.issue_wait(stream, event),
        }
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuEventQuery(event: Handle) -> Code {
    call(|driver| driver.event_reached(event)?.poll())
}

#[unsafe(no_mangle)]
extern "system" fn cuEventSynchronize(event: Handle) -> Code {
    call(|driver| driver.event_reached(event))
}

#[unsafe(no_mangle)]
extern "system" fn cuEventElapsedTime(out: Ptr<f32>, start: Handle, end: Handle) -> Code {
    call(|driver| {
        ensure(!out.is_null(), INVALID_HANDLE)?;
        let (Some(first), Some(second)) = (driver.recorded(start)?, driver.recorded(end)?) else {
            return Err(INVALID_HANDLE.because("an event has never been recorded"));
        };
        let (start, end) = (&driver.events[start], &driver.events[end]);
        ensure(start.context == end.context, INVALID_HANDLE)?;
        ensure(start.timed && end.timed, INVALID_HANDLE.because("an event was created with timing disabled"))?;
        let (&first, &second) = first.get().zip(second.get()).ok_or(status::NOT_READY)?;
        // At most one of the two is not zero.
        let seconds = second.duration_since(first).as_secs_f64() - first.duration_since(second).as_secs_f64();
        out.write((seconds * 1000.0) as f32)
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuEventElapsedTime_v2(out: Ptr<f32>, start: Handle, end: Handle) -> Code {
    cuEventElapsedTime(out, start, end)
}
