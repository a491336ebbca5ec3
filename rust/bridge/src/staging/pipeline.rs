//! A large copy, shared out among threads.
//!
//! The caller first waits for the work that comes before the copy. From then on each thread claims the next piece
//! and moves it through its own pinned block and private stream, filling or emptying one half of the block while the
//! other is on the bus. The caller can do every piece alone, so it never depends on a helper that has not started.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};
use std::thread;

use super::driver::{Context, RelaxedCapture, Status, Stream};
use super::plan::{Pieces, Shares};
use super::pool::{self, Lease, Queue, Role};
use super::transfer::Transfer;
use crate::arrays::{Access, Direction, Stores};

const ERROR_UNKNOWN: Status = 999;

/// Asks for one more thread to call [`Job::help`]; false if there is none.
pub type Recruit<'a> = &'a mut dyn FnMut(Arc<Job>) -> bool;

pub struct Job {
    transfer: Transfer,
    context: Context,
    pieces: Pieces,
    stores: Stores,
    next_piece: AtomicUsize,
    helpers_at_work: AtomicUsize,
    failure: OnceLock<Status>,
}

/// Does the copy in its place in `stream`, or returns `None` with nothing copied if the means for it cannot be had.
///
/// # Safety
/// As for [`Transfer::run_in`].
pub unsafe fn run(
    transfer: Transfer,
    stream: Stream,
    access: Access,
    threads: usize,
    recruit: Recruit,
) -> Option<Result<(), Status>> {
    let context = Context::current().ok()?;
    let _relaxed = RelaxedCapture::new().ok()?;
    // SAFETY: the caller's promise.
    if let Err(status) = unsafe { transfer.wait_for_earlier_work(stream) } {
        return Some(Err(status));
    }
    let lane = Lane::new(context, Role::Caller)?;
    let Shares { pieces, threads, stores } = transfer.shares(threads);
    let job = Arc::new(Job {
        transfer,
        context,
        pieces,
        stores,
        next_piece: AtomicUsize::new(0),
        helpers_at_work: AtomicUsize::new(0),
        failure: OnceLock::new(),
    });
    let caller = Participant { job: &job, role: Role::Caller };
    for _ in 1..threads {
        if !recruit(Arc::clone(&job)) {
            break;
        }
    }
    // SAFETY: the caller's promise.
    unsafe { job.work(lane, access) };
    drop(caller);
    Some(job.failure.get().map_or(Ok(()), |&status| Err(status)))
}

impl Job {
    /// Takes pieces until none is left. Harmless at any time, even long after the copy has returned.
    ///
    /// # Safety
    /// `access` must be this thread's way to the copy's array, if it has one.
    pub unsafe fn help(&self, access: Access) {
        self.helpers_at_work.fetch_add(1, SeqCst);
        let _helper = Participant { job: self, role: Role::Helper };
        if self.next_piece.load(SeqCst) >= self.pieces.count() {
            return;
        }
        // SAFETY: pieces are left, so the caller is still in the copy and now waits for this thread. That keeps its
        // context and its memory alive.
        unsafe {
            if let Ok(_entered) = self.context.enter()
                && let Ok(_relaxed) = RelaxedCapture::new()
                && let Some(lane) = Lane::new(self.context, Role::Helper)
            {
                self.work(lane, access);
            }
        }
    }

    /// # Safety
    /// As for [`Transfer::run`], and the job's context must be current.
    unsafe fn work(&self, lane: Lane, access: Access) {
        // SAFETY: the caller's promise. The lane's queue belongs to the current context.
        unsafe {
            if let Err(status) = self.move_pieces(&lane, access) {
                self.fail(status);
                // The block must be off the bus before the next thread gets it.
                let _ = lane.queue.stream.synchronize();
            }
        }
    }

    /// # Safety
    /// As for [`Self::work`].
    unsafe fn move_pieces(&self, lane: &Lane, access: Access) -> Result<(), Status> {
        let Transfer { way, host, .. } = self.transfer;
        let mut on_the_bus: [Option<Range<usize>>; 2] = [None, None];
        for half in [0, 1].into_iter().cycle() {
            let (buffer, done) = (lane.lease.half(half), lane.queue.events[half]);
            // SAFETY: a piece fits in a half, which is touched only while it is off the bus.
            unsafe {
                if let Some(piece) = on_the_bus[half].take() {
                    done.synchronize()?;
                    if way == Direction::FromDevice {
                        host.transfer(access, way, piece, buffer, self.stores);
                    }
                }
                if let Some(piece) = self.claim(lane.role) {
                    if way == Direction::ToDevice {
                        host.transfer(access, way, piece.clone(), buffer, self.stores);
                    }
                    self.transfer.send(lane.queue.stream, piece.clone(), buffer)?;
                    done.record(lane.queue.stream)?;
                    on_the_bus[half] = Some(piece);
                }
            }
            if on_the_bus.iter().all(Option::is_none) {
                break;
            }
        }
        Ok(())
    }

    fn claim(&self, role: Role) -> Option<Range<usize>> {
        if role == Role::Helper && pool::is_contended() {
            return None;
        }
        self.pieces.get(self.next_piece.fetch_add(1, SeqCst))
    }

    fn fail(&self, status: Status) {
        let _ = self.failure.set(status);
        self.next_piece.store(self.pieces.count(), SeqCst);
    }
}

/// What one thread needs to move pieces.
struct Lane {
    lease: Lease,
    queue: Queue,
    role: Role,
}

impl Lane {
    fn new(context: Context, role: Role) -> Option<Self> {
        let mut lease = Lease::take(context, role)?;
        Some(Self { queue: lease.queue().ok()?, lease, role })
    }
}

/// Ends a thread's part in a job, also when it panics: the caller never leaves while a helper is at work.
struct Participant<'a> {
    job: &'a Job,
    role: Role,
}

impl Drop for Participant<'_> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.job.fail(ERROR_UNKNOWN);
        }
        if self.role == Role::Helper {
            self.job.helpers_at_work.fetch_sub(1, SeqCst);
            return;
        }
        // Each has two pieces left at most, which is over sooner than a sleeping thread wakes up.
        while self.job.helpers_at_work.load(SeqCst) > 0 {
            thread::yield_now();
        }
    }
}
