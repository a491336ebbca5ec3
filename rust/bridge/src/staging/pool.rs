//! The bounded pool of pinned blocks that all threads and contexts share.
//!
//! The memory is the bridge's own; a context only pins it. So whoever destroys that context, no pointer here dangles:
//! the block is found unpinned, and is pinned again or freed.

use std::alloc::{self, Layout};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::driver::{self, Context, Event, Status, Stream};
use super::plan::LARGEST_PIECE;
use crate::pages::{HUGE_PAGE, advise_huge_pages};

/// A block holds two pieces: one on the bus, one being filled or emptied.
pub const BLOCK_BYTES: usize = 2 * LARGEST_PIECE;

/// How long a copy waits for a block. Its holder may be stuck behind a kernel, so the wait must end.
const PATIENCE: Duration = Duration::from_millis(100);
/// After a failure to pin, copies do not pay for another attempt for this long.
const PINNING_PAUSE: Duration = Duration::from_secs(1);
/// Uploads that follow each other in a block share no cache line.
const UPLOAD_ALIGNMENT: usize = 256;
/// A block remembers its queues in this many contexts. Those it forgets end with their context.
const REMEMBERED_CONTEXTS: usize = 64;

static POOL: Mutex<Pool> = Mutex::new(Pool { slots: Vec::new(), capacity: 0, pinning_failed: None });
static RETURNED: Condvar = Condvar::new();
static WAITING: AtomicUsize = AtomicUsize::new(0);

struct Pool {
    slots: Vec<Slot>,
    capacity: usize,
    pinning_failed: Option<Instant>,
}

#[derive(Default)]
struct Slot {
    /// Moves into the lease while the slot is lent.
    block: Block,
    borrower: Option<Context>,
    pinned_by: Option<Context>,
    /// The context that pinned the block may be about to end, so no other context may rely on it.
    pin_is_private: bool,
    backlog: Option<Backlog>,
}

/// Uploads that one stream has yet to fetch from the start of a block. The stream's context has pinned that block.
#[derive(Clone, Copy)]
struct Backlog {
    stream: u64,
    bytes: usize,
    /// `None` until the first upload has been sent.
    fetched: Option<Event>,
}

impl Slot {
    fn is_free(&self) -> bool {
        self.borrower.is_none() && self.backlog.is_none()
    }

    /// Only for a slot that is not lent. The pin ends with its context, whoever destroys that.
    fn has_lost_pin(&self) -> bool {
        self.pinned_by.is_none() || !driver::is_known(self.block.address as *mut u8)
    }
}

#[derive(Default)]
struct Block {
    /// Zero until first used.
    address: usize,
    queues: Vec<(Context, Queue)>,
}

/// A private stream, and an event for each half of a block.
#[derive(Clone, Copy)]
pub struct Queue {
    pub stream: Stream,
    pub events: [Event; 2],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The thread that asked for the copy. It waits for a block.
    Caller,
    /// A thread that can do without. It takes a block if one is spare.
    Helper,
}

/// A pinned block, lent to one thread for use in one context.
pub struct Lease {
    slot: usize,
    block: Block,
    context: Context,
    fetched: Option<Event>,
}

fn pool() -> MutexGuard<'static, Pool> {
    POOL.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn set_limit(bytes: u64) {
    pool().capacity = usize::try_from(bytes).unwrap_or(usize::MAX) / BLOCK_BYTES;
}

/// The size of the blocks that exist.
pub fn size() -> usize {
    pool().slots.iter().filter(|slot| slot.borrower.is_some() || slot.block.address != 0).count() * BLOCK_BYTES
}

/// Frees the unused blocks that are not pinned, or are pinned by `current`, which must be the current context.
pub fn release_idle_blocks(current: Option<Context>) {
    let mut released = Vec::new();
    let mut pool = pool();
    if let Some(current) = current {
        pool.clear_backlogs(current);
    }
    for slot in pool.slots.iter_mut().filter(|slot| slot.borrower.is_none() && slot.block.address != 0) {
        let lost_pin = slot.has_lost_pin();
        if lost_pin || slot.is_free() && slot.pinned_by == current {
            released.push((std::mem::take(&mut slot.block.address) as *mut u8, !lost_pin));
            (slot.pinned_by, slot.pin_is_private, slot.backlog) = (None, false, None);
        }
    }
    // Unpinning waits for the device, which other copies must not.
    drop(pool);
    for (memory, is_pinned) in released {
        // SAFETY: the block has left the pool, no copy uses it, and `allocate_block` made it with this layout.
        unsafe {
            if !is_pinned || driver::unpin(memory).is_ok() {
                alloc::dealloc(memory, block_layout());
            }
        }
    }
}

/// Whether a caller is waiting, in which case helpers should hand their blocks back.
pub fn is_contended() -> bool {
    WAITING.load(Ordering::Relaxed) > 0
}

/// Returns once no other context uses a block that `handle` pinned, and sees to it that none will.
pub fn context_ending(handle: usize) {
    let pinned_here = |slot: &Slot| slot.pinned_by.is_some_and(|context| context.handle == handle);
    let mut pool = pool();
    pool.slots.iter_mut().filter(|slot| pinned_here(slot)).for_each(|slot| slot.pin_is_private = true);
    let in_use_elsewhere = |slot: &Slot| pinned_here(slot) && slot.borrower.is_some_and(|user| user.handle != handle);
    drop(wait(pool, Duration::MAX, |pool| pool.slots.iter().any(in_use_elsewhere)));
}

fn wait(
    pool: MutexGuard<'static, Pool>,
    timeout: Duration,
    as_long_as: impl FnMut(&mut Pool) -> bool,
) -> MutexGuard<'static, Pool> {
    WAITING.fetch_add(1, Ordering::Relaxed);
    let (pool, _) = RETURNED.wait_timeout_while(pool, timeout, as_long_as).unwrap_or_else(PoisonError::into_inner);
    WAITING.fetch_sub(1, Ordering::Relaxed);
    pool
}

impl Pool {
    fn is_exhausted(&self) -> bool {
        self.slots.len() >= self.capacity && !self.slots.iter().any(Slot::is_free)
    }

    /// A free slot: by preference one that needs no pinning, and else one that `may_pin` allows.
    fn choose(&mut self, context: Context, may_pin: impl Fn(&Slot) -> bool) -> Option<usize> {
        let free = || self.slots.iter().enumerate().filter(|(_, slot)| slot.is_free());
        if let Some((index, _)) = free().find(|(_, slot)| slot.pinned_by == Some(context)) {
            return Some(index);
        }
        if self.pinning_failed.is_some_and(|time| time.elapsed() < PINNING_PAUSE) {
            return None;
        }
        let allowed = free().filter(|(_, slot)| may_pin(slot));
        let reused = allowed.min_by_key(|(_, slot)| slot.pinned_by.is_none() || slot.pin_is_private);
        reused.map(|(index, _)| index).or_else(|| {
            (self.slots.len() < self.capacity).then(|| {
                self.slots.push(Slot::default());
                self.slots.len() - 1
            })
        })
    }

    /// A slot whose backlog is that of `stream`, and has room for more. One event then stands for all of it.
    fn behind_backlog(&self, stream: u64, bytes: usize) -> Option<usize> {
        let fits = |backlog: Backlog| backlog.stream == stream && backlog.bytes + bytes <= BLOCK_BYTES;
        self.slots.iter().position(|slot| slot.borrower.is_none() && slot.backlog.is_some_and(fits))
    }

    /// Backlogs last as long as the kernels before them, so they get half of the pool at most. Taking a block from
    /// another living context would wait for that context's work.
    fn for_new_backlog(&mut self, context: Context) -> Option<usize> {
        self.clear_backlogs(context);
        let taken = self.slots.iter().filter(|slot| slot.backlog.is_some()).count();
        (taken < self.capacity / 2).then(|| self.choose(context, Slot::has_lost_pin))?
    }

    /// Frees the blocks whose uploads have been fetched, or have ended with their context.
    fn clear_backlogs(&mut self, current: Context) {
        for slot in self.slots.iter_mut().filter(|slot| slot.borrower.is_none()) {
            let Some(Backlog { fetched: Some(event), .. }) = slot.backlog else { continue };
            // SAFETY: it is asked only if the event's context is current, or has its pin and is not about to end.
            // `context_ending` cannot change that meanwhile, since it needs the pool.
            let is_fetched = || driver::RelaxedCapture::new().is_ok_and(|_relaxed| !unsafe { event.is_pending() });
            let is_over = match slot.pinned_by == Some(current) {
                true => is_fetched(),
                false => slot.has_lost_pin() || !slot.pin_is_private && is_fetched(),
            };
            if is_over {
                slot.backlog = None;
            }
        }
    }
}

impl Lease {
    /// A block for use in `context`, which must be current; `None` if none is free or none can be pinned.
    pub fn take(context: Context, role: Role) -> Option<Self> {
        let mut pool = pool();
        if role == Role::Helper && is_contended() {
            return None;
        }
        if !pool.slots.iter().any(Slot::is_free) {
            pool.clear_backlogs(context);
        }
        if role == Role::Caller && pool.capacity > 0 && pool.is_exhausted() {
            pool = wait(pool, PATIENCE, |pool| pool.is_exhausted());
        }
        let index = pool.choose(context, |_| true)?;
        let Slot { pinned_by, pin_is_private, .. } = pool.slots[index];
        let mut lease = Self::of(pool, index, context);

        let shared_pin = || pinned_by.is_some() && !pin_is_private && driver::is_known(lease.half(0));
        (pinned_by == Some(context) || shared_pin() || lease.pin(pinned_by.is_some())).then_some(lease)
    }

    /// A block with room for an upload that `stream` will fetch later, and that room. Never waits.
    pub fn take_for_upload(context: Context, stream: u64, bytes: usize) -> Option<(Self, *mut u8)> {
        let mut pool = pool();
        let index = pool.behind_backlog(stream, bytes).or_else(|| pool.for_new_backlog(context))?;
        let slot = &mut pool.slots[index];
        let backlog = slot.backlog.get_or_insert(Backlog { stream, bytes: 0, fetched: None });
        let start = backlog.bytes;
        backlog.bytes += bytes.next_multiple_of(UPLOAD_ALIGNMENT);
        let is_pinned = slot.pinned_by == Some(context);
        let mut lease = Self::of(pool, index, context);
        (is_pinned || lease.pin(false)).then(|| lease.half(0).wrapping_add(start)).map(|room| (lease, room))
    }

    /// Gives the block back, but keeps the uploads in it until their stream has passed `fetched`.
    pub fn reserve_until(mut self, fetched: Event) {
        self.fetched = Some(fetched);
    }

    fn of(mut pool: MutexGuard<Pool>, index: usize, context: Context) -> Self {
        let slot = &mut pool.slots[index];
        slot.borrower = Some(context);
        Self { slot: index, block: std::mem::take(&mut slot.block), context, fetched: None }
    }

    /// Pins the block in the lease's context, and records the outcome.
    fn pin(&mut self, was_pinned: bool) -> bool {
        if self.block.address == 0 {
            self.block.address = allocate_block();
        }
        let memory = self.half(0);
        let pinned = !memory.is_null()
            && driver::RelaxedCapture::new()
                .and_then(|_relaxed| {
                    // SAFETY: the block is lent to this thread, and is freed only when it is not pinned.
                    unsafe {
                        if was_pinned {
                            // This fails if the old context is gone, which is as good.
                            let _ = driver::unpin(memory);
                        }
                        driver::pin(memory, BLOCK_BYTES)
                    }
                })
                .inspect_err(|status| log::info!("cannot pin memory for staged copies: CUDA error {status}"))
                .is_ok();
        let mut pool = pool();
        pool.pinning_failed = (!pinned).then(Instant::now);
        let slot = &mut pool.slots[self.slot];
        (slot.pinned_by, slot.pin_is_private) = (pinned.then_some(self.context), false);
        pinned
    }

    /// Room for one piece.
    pub fn half(&self, index: usize) -> *mut u8 {
        (self.block.address + index * LARGEST_PIECE) as *mut u8
    }

    /// The block's queue in the lease's context. The context owns it, so nothing here ever destroys one.
    pub fn queue(&mut self) -> Result<Queue, Status> {
        let queues = &mut self.block.queues;
        if let Some(&(_, queue)) = queues.iter().find(|(context, _)| *context == self.context) {
            return Ok(queue);
        }
        let queue = Queue { stream: Stream::private()?, events: [Event::new()?, Event::new()?] };
        queues.retain(|(context, _)| context.handle != self.context.handle);
        queues.truncate(REMEMBERED_CONTEXTS - 1);
        queues.insert(0, (self.context, queue));
        Ok(queue)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let mut pool = pool();
        let slot = &mut pool.slots[self.slot];
        (slot.block, slot.borrower) = (std::mem::take(&mut self.block), None);
        slot.backlog = slot
            .backlog
            .map(|backlog| Backlog { fetched: self.fetched.or(backlog.fetched), ..backlog })
            .filter(|backlog| backlog.fetched.is_some());
        if is_contended() {
            RETURNED.notify_all();
        }
    }
}

fn block_layout() -> Layout {
    Layout::from_size_align(BLOCK_BYTES, HUGE_PAGE).expect("a constant layout")
}

/// The address of a new block, or zero.
fn allocate_block() -> usize {
    // SAFETY: the size is not zero.
    let memory = unsafe { alloc::alloc(block_layout()) };
    if !memory.is_null() {
        advise_huge_pages(memory, BLOCK_BYTES);
    }
    memory as usize
}
