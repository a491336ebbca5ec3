//! The simulator's own threads.

use std::cell::Cell;
use std::collections::VecDeque;
use std::sync::mpsc::{Sender, channel};
use std::sync::{Condvar, Mutex, OnceLock, PoisonError};
use std::thread;
use std::time::Duration;

use crate::driver::lock;

const IDLE_LIFETIME: Duration = Duration::from_secs(2);
/// User callbacks may be Java code, which needs more stack than ours.
const CALLBACK_STACK: usize = 4 << 20;

type Job = Box<dyn FnOnce() + Send>;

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

    pub fn run(&self, job: impl FnOnce() + Send + 'static) {
        let (done, finished) = channel::<()>();
        self.post(move || {
            job();
            drop(done);
        });
        let _ = finished.recv();
    }
}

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
