//! The operations that streams and graphs have in common, and how they become tasks.

use std::sync::Arc;

use super::queue::{Signal, Task, Wait, Work};
use crate::abi::prelude::*;
use crate::abi::structs::{Copy3d, HostCall, Memset};
use crate::code::launch::KernelCall;
use crate::context::Tail;
use crate::graph::memory::Reservation;
use crate::memory::memset::Fill;
use crate::memory::transfer::Transfer;

#[derive(Clone)]
pub enum Operation {
    Kernel(KernelCall),
    Copy(Copy3d),
    Memset(Memset),
    Host(HostCall),
    /// A graph that the node owns.
    Child(Handle),
    Empty,
    WaitEvent(Handle),
    RecordEvent(Handle),
    Allocate(Arc<Reservation>),
    Free(usize),
}

impl Operation {
    /// `CUgraphNodeType`.
    pub fn node_type(&self) -> u32 {
        match self {
            Operation::Kernel(_) => 0,
            Operation::Copy(_) => 1,
            Operation::Memset(_) => 2,
            Operation::Host(_) => 3,
            Operation::Child(_) => 4,
            Operation::Empty => 5,
            Operation::WaitEvent(_) => 6,
            Operation::RecordEvent(_) => 7,
            Operation::Allocate(_) => 10,
            Operation::Free(_) => 11,
        }
    }
}

impl Driver {
    /// Adds a checked operation to a resolved stream, or to the graph that the stream is capturing.
    pub fn submit(&mut self, stream: Handle, operation: Operation) -> Result<Wait> {
        if self.active_capture(stream)?.is_some() {
            self.capture(stream, operation);
            return Ok(Wait::default());
        }
        self.issue(stream, &operation)
    }

    /// Queues an operation on a stream that is not capturing.
    pub fn issue(&mut self, stream: Handle, operation: &Operation) -> Result<Wait> {
        let work = match operation {
            Operation::Kernel(call) => self.kernel_work(call)?,
            Operation::Copy(copy) => self.transfer(copy)?.map_or(Ok(Work::nothing()), Transfer::into_work)?,
            Operation::Memset(memset) => self.fill(memset)?.map_or(Ok(Work::nothing()), Fill::into_work)?,
            Operation::Host(call) => self.host_work(stream, *call)?,
            // An executable graph issues the nodes of its children itself.
            Operation::Child(_) | Operation::Empty => return Ok(Wait::default()),
            Operation::WaitEvent(event) => return self.issue_wait(stream, *event),
            Operation::RecordEvent(event) => return self.issue_record(stream, *event),
            Operation::Allocate(reservation) => self.map_reservation(reservation)?,
            Operation::Free(address) => self.free_in_order(*address)?,
        };
        Ok(self.enqueue(stream, work, Vec::new()))
    }

    pub fn enqueue(&mut self, stream: Handle, work: Work, after: Vec<Signal>) -> Wait {
        let mut task = self.next_task(stream, work);
        task.after.extend(after);
        self.streams[stream].queue.push(task)
    }

    /// Takes the next place in `stream` for work that the calling thread does itself.
    pub fn run_in_order(&mut self, stream: Handle, work: Work) -> Wait {
        Wait::running(self.next_task(stream, work))
    }

    fn next_task(&mut self, stream: Handle, work: Work) -> Task {
        let after = self.predecessors(stream);
        let (context, blocking) = (self.streams[stream].context, self.streams[stream].is_blocking());
        let context = &mut self.contexts[context];
        let done = Signal::default();
        context.tails.insert(stream, Tail { signal: done.clone(), blocking });
        Task { after, work, engine: context.engine.clone(), done }
    }

    /// The signal of the last work given to `stream`, unless that is known to be finished.
    pub fn tail(&self, stream: Handle) -> Option<Signal> {
        self.contexts[self.streams[stream].context].tails.get(&stream).map(|tail| tail.signal.clone())
    }

    /// What new work in `stream` must follow. The legacy stream and the blocking streams wait for each other.
    pub fn predecessors(&mut self, stream: Handle) -> Vec<Signal> {
        let context = &mut self.contexts[self.streams[stream].context];
        let legacy = context.legacy_stream;
        if stream == legacy {
            context.tails.retain(|_, tail| tail.signal.get().is_none());
            return context.tails.values().filter(|tail| tail.blocking).map(|tail| tail.signal.clone()).collect();
        }
        let implicit = self.tail(legacy).filter(|_| self.streams[stream].is_blocking());
        self.tail(stream).into_iter().chain(implicit).collect()
    }
}
