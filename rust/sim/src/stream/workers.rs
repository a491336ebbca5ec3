//! The threads that run the streams' queues.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use crate::driver::lock;

const IDLE_LIFETIME: Duration = Duration::from_secs(2);

pub type Job = Box<dyn FnOnce() + Send>;

struct Workers {
    jobs: VecDeque<Job>,
    idle: usize,
}

static WORKERS: Mutex<Workers> = Mutex::new(Workers { jobs: VecDeque::new(), idle: 0 });
static JOB_ADDED: Condvar = Condvar::new();

/// Runs `job` on a thread that does nothing else meanwhile, so that one blocked stream never holds up another.
pub fn start(job: impl FnOnce() + Send + 'static) {
    let mut workers = lock(&WORKERS);
    workers.jobs.push_back(Box::new(job));
    if workers.jobs.len() <= workers.idle {
        JOB_ADDED.notify_one();
    } else {
        // If the system has no thread left, the job stays queued for the next worker that becomes free.
        let _ = thread::Builder::new().name("ferrule-sim-stream".into()).spawn(work);
    }
}

fn work() {
    loop {
        let mut workers = lock(&WORKERS);
        workers.idle += 1;
        (workers, _) = JOB_ADDED
            .wait_timeout_while(workers, IDLE_LIFETIME, |workers| workers.jobs.is_empty())
            .unwrap_or_else(PoisonError::into_inner);
        workers.idle -= 1;
        let Some(job) = workers.jobs.pop_front() else { return };
        drop(workers);
        job();
    }
}
