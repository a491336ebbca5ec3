//! Runs a grid. Host threads take blocks in order; a block runs its warps in turn; a warp runs 32 lanes at once.

mod access;
mod block;
mod builtin;
mod bytes;
mod call;
mod collective;
mod heap;
mod printf;
mod step;
mod warp;

use std::sync::LazyLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::thread;

use crate::{Fault, FaultKind, Kernel, Launch, Module};
use access::AllocationCache;
use block::{Block, Progress};
use bytes::Bytes;
pub use heap::Heap;
use warp::Storage;

/// Smaller launches are over before another host thread would have started.
const THREADS_PER_WORKER: u64 = 512;
/// How many device threads a worker keeps resident when blocks wait for later ones without a cooperative launch.
const MAX_RESIDENT_THREADS: usize = 16 << 10;
/// How often the resident blocks get their turn, polling all the while, before a worker takes another.
const PATIENCE: u32 = 8;
const WORKSPACE_BYTES: usize = 64;

static CORES: LazyLock<u64> = LazyLock::new(|| thread::available_parallelism().map_or(1, |cores| cores.get() as u64));

/// A fault, before its place is known.
struct Failure {
    kind: FaultKind,
    lane: usize,
    detail: String,
}

type Outcome<T> = Result<T, Box<Failure>>;

#[cold]
fn fail<T>(kind: FaultKind, lane: usize, detail: impl Into<String>) -> Outcome<T> {
    Err(Box::new(Failure { kind, lane, detail: detail.into() }))
}

/// What all blocks of a launch share.
struct Grid<'a> {
    module: &'a Module,
    launch: &'a Launch<'a>,
    kernel: &'a Kernel,
    /// The address of each symbol.
    addresses: Vec<u64>,
    parameters: Bytes,
    /// The counter behind a cooperative launch's grid barrier.
    workspace: Option<Bytes>,
    blocks: u64,
    block_threads: usize,
    shared_bytes: usize,
    next_block: AtomicU64,
    failed: AtomicBool,
}

/// What one host thread reuses from block to block.
#[derive(Default)]
struct Worker {
    allocations: AllocationCache,
    spare: Vec<Storage>,
}

fn volume(extent: [u32; 3]) -> u64 {
    extent.iter().fold(1, |product, &length| product.saturating_mul(length.into()))
}

/// The coordinates of the `index`-th cell, x fastest.
fn coordinates(index: u64, extent: [u32; 3]) -> [u32; 3] {
    let [width, height, _] = extent.map(u64::from);
    [index % width, index / width % height, index / width / height].map(|coordinate| coordinate as u32)
}

pub fn launch(module: &Module, launch: &Launch<'_>) -> Result<(), Fault> {
    let grid = Grid::new(module, launch);
    let workers = (grid.blocks.saturating_mul(grid.block_threads as u64) / THREADS_PER_WORKER).min(grid.blocks);
    let faults = thread::scope(|scope| {
        // If the host refuses a thread, the others do its share.
        let spawn = |_| thread::Builder::new().name("ferrule-kernel".into()).spawn_scoped(scope, || grid.work()).ok();
        let helpers: Vec<_> = (1..workers.min(*CORES)).filter_map(spawn).collect();
        let mut faults = Vec::from_iter(grid.work().err());
        for helper in helpers {
            faults.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).err());
        }
        faults
    });
    faults.into_iter().min_by_key(|Fault { block: [x, y, z], .. }| (*z, *y, *x)).map_or(Ok(()), Err)
}

impl<'a> Grid<'a> {
    fn new(module: &'a Module, launch: &'a Launch<'a>) -> Self {
        let kernel = &module.kernels[launch.kernel];
        let mut addresses: Vec<_> =
            (0..module.symbols.len()).map(|id| module.address_of(id, launch.variables)).collect();
        for &(symbol, offset) in &kernel.shared_layout {
            addresses[symbol] = offset;
        }
        Grid {
            module,
            launch,
            kernel,
            addresses,
            parameters: Bytes::copy_of(launch.parameters),
            workspace: launch.cooperative.then(|| Bytes::filled(WORKSPACE_BYTES, 0)),
            blocks: volume(launch.grid),
            block_threads: volume(launch.block) as usize,
            shared_bytes: kernel.shared_bytes + launch.dynamic_shared_bytes as usize,
            next_block: AtomicU64::new(0),
            failed: AtomicBool::new(false),
        }
    }

    fn take_block(&self) -> Option<Block> {
        let index = self.next_block.fetch_add(1, Relaxed);
        (index < self.blocks).then(|| Block::new(self, coordinates(index, self.launch.grid)))
    }

    fn work(&self) -> Result<(), Fault> {
        let mut worker = Worker::default();
        let mut resident = Vec::new();
        let mut polling_rounds = 0;
        while !self.failed.load(Relaxed) {
            let has_room = resident.len() * self.block_threads.max(32) < MAX_RESIDENT_THREADS;
            if self.launch.cooperative && polling_rounds > 0 {
                resident.extend(std::iter::from_fn(|| self.take_block()));
            } else if resident.is_empty() || (polling_rounds >= PATIENCE && has_room) {
                resident.extend((0..resident.len().max(1)).map_while(|_| self.take_block()));
                polling_rounds = 0;
            }
            if resident.is_empty() {
                break;
            }
            let mut all_poll = true;
            for mut block in std::mem::take(&mut resident) {
                let progress = block.run(self, &mut worker).inspect_err(|_| self.failed.store(true, Relaxed))?;
                all_poll &= progress == Progress::Polling;
                resident.extend((progress != Progress::Done).then_some(block));
            }
            polling_rounds = if all_poll { polling_rounds.saturating_add(1) } else { 0 };
        }
        Ok(())
    }
}
