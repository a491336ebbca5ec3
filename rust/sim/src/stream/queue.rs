//! Work in flight: tasks, the signals that order them, and the queue that runs a stream's tasks.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

use super::workers;
use crate::abi::entry::Finish;
use crate::abi::prelude::*;
use crate::driver::lock;
use crate::log;

/// Like the real driver, a call blocks when its stream has this much unfinished work.
const QUEUE_DEPTH: usize = 4096;

/// Set, to the time, when a task has finished.
pub type Signal = Arc<OnceLock<Instant>>;

/// The part of a device that its running work shares.
#[derive(Default)]
pub struct Engine {
    fault: OnceLock<Error>,
    /// Set with `fault`. It ends running kernels, and drops the work that has not started.
    pub cancelled: AtomicBool,
}

impl Engine {
    /// Fails, for ever, once a kernel has failed. As on a GPU, no reset helps.
    pub fn check(&self) -> Result {
        self.fault.get().map_or(Ok(()), |fault| Err(fault.clone()))
    }

    fn fail(&self, error: Error) {
        self.fault.get_or_init(|| {
            log::print(error.reason.as_deref().unwrap_or_default());
            error
        });
        self.cancelled.store(true, Ordering::Relaxed);
    }
}

pub struct Work {
    action: Box<dyn FnOnce(&Engine) -> Result + Send>,
    even_if_cancelled: bool,
}

impl Work {
    /// Work that is dropped if a kernel fails first. An error from it is such a failure.
    pub fn new(action: impl FnOnce(&Engine) -> Result + Send + 'static) -> Work {
        Work { action: Box::new(action), even_if_cancelled: false }
    }

    pub fn unconditional(action: impl FnOnce(&Engine) + Send + 'static) -> Work {
        let action = move |engine: &Engine| {
            action(engine);
            Ok(())
        };
        Work { even_if_cancelled: true, ..Work::new(action) }
    }

    pub fn nothing() -> Work {
        Work::new(|_| Ok(()))
    }
}

pub struct Task {
    pub after: Vec<Signal>,
    pub work: Work,
    pub engine: Arc<Engine>,
    pub done: Signal,
}

impl Task {
    fn run(self) {
        let Task { after, work, engine, done } = self;
        for signal in after {
            signal.wait();
        }
        if work.even_if_cancelled || !engine.cancelled.load(Ordering::Relaxed) {
            let outcome = catch_unwind(AssertUnwindSafe(|| (work.action)(&engine)));
            if let Err(error) = outcome.unwrap_or_else(|_| Err(status::UNKNOWN.because("the simulator panicked"))) {
                engine.fail(error);
            }
        }
        done.get_or_init(Instant::now);
    }
}

/// A stream's tasks. It occupies a thread only while it has some.
#[derive(Clone, Default)]
pub struct Queue(Arc<Mutex<Backlog>>);

#[derive(Default)]
struct Backlog {
    tasks: VecDeque<Task>,
    draining: bool,
}

impl Queue {
    /// The returned wait is empty unless the queue is full.
    pub fn push(&self, task: Task) -> Wait {
        let mut backlog = lock(&self.0);
        backlog.tasks.push_back(task);
        if !std::mem::replace(&mut backlog.draining, true) {
            let queue = self.clone();
            workers::start(move || std::iter::from_fn(|| queue.next()).for_each(Task::run));
        }
        let overflow = backlog.tasks.len().checked_sub(QUEUE_DEPTH).map(|index| backlog.tasks[index].done.clone());
        Wait { signals: Vec::from_iter(overflow), ..Wait::default() }
    }

    fn next(&self) -> Option<Task> {
        let mut backlog = lock(&self.0);
        let task = backlog.tasks.pop_front();
        backlog.draining = task.is_some();
        task
    }
}

/// What a blocking call does after it has released the driver's lock.
#[must_use]
#[derive(Default)]
pub struct Wait {
    signals: Vec<Signal>,
    own_task: Option<Task>,
    /// Whose fault the call reports.
    engine: Option<Arc<Engine>>,
}

impl Wait {
    pub fn new(signals: Vec<Signal>, engine: &Arc<Engine>) -> Wait {
        Wait { signals, own_task: None, engine: Some(engine.clone()) }
    }

    /// Runs `task` on the calling thread, which would only wait for it otherwise.
    pub fn running(task: Task) -> Wait {
        Wait { signals: Vec::new(), engine: Some(task.engine.clone()), own_task: Some(task) }
    }

    pub fn ignoring_faults(self) -> Wait {
        Wait { engine: None, ..self }
    }

    /// The outcome of finishing now, or `CUDA_ERROR_NOT_READY`.
    pub fn poll(&self) -> Result {
        // Read before the fault, so that work which has just failed is not reported as a success.
        let ready = self.signals.iter().all(|signal| signal.get().is_some());
        self.engine.as_ref().map_or(Ok(()), |engine| engine.check())?;
        ensure(ready, status::NOT_READY)
    }
}

impl Finish for Wait {
    fn finish(mut self) -> Result {
        if let Some(task) = self.own_task.take() {
            task.run();
        }
        for signal in &self.signals {
            signal.wait();
        }
        self.poll()
    }
}
