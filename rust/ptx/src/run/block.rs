//! One thread block: its warps' turns, and its barriers.

use std::sync::atomic::Ordering::Relaxed;

use super::bytes::{Bytes, UNWRITTEN};
use super::step::Executor;
use super::warp::{Wait, Warp};
use super::{Failure, Grid, Worker, coordinates};
use crate::code::{Op, Origin, WARP_SIZE, lanes_of};
use crate::{Fault, FaultKind};

pub const BARRIERS: usize = 16;

/// How a turn ended.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Progress {
    /// Nothing more can run.
    Done,
    Computing,
    /// The time went into what may be waiting for another thread.
    Polling,
}

/// The arrivals at one barrier since it last opened.
#[derive(Clone, Copy, Default)]
struct Arrivals {
    warps: usize,
    /// In threads; the whole block if absent.
    expected: Option<u32>,
    votes: u32,
    votes_for: u32,
}

pub struct Block {
    index: [u32; 3],
    shared: Bytes,
    warps: Vec<Warp>,
    barriers: [Arrivals; BARRIERS],
}

impl Block {
    pub fn new(grid: &Grid<'_>, index: [u32; 3]) -> Block {
        let warps = (0..grid.block_threads).step_by(WARP_SIZE).map(|first| Warp::new(grid, first)).collect();
        Block { index, shared: Bytes::filled(grid.shared_bytes, UNWRITTEN), warps, barriers: Default::default() }
    }

    /// Gives each warp one turn.
    pub fn run(&mut self, grid: &Grid<'_>, worker: &mut Worker) -> Result<Progress, Fault> {
        if grid.launch.cancel.load(Relaxed) {
            return Err(self.fault_at_first_thread(grid, FaultKind::Cancelled, "the launch was cancelled".to_owned()));
        }
        let mut progress = Progress::Done;
        for index in 0..self.warps.len() {
            let warp = &mut self.warps[index];
            if !warp.can_run() {
                continue;
            }
            let mut executor = Executor::new(grid, self.index, &self.shared, warp, worker);
            let outcome = executor.run().map_err(|failure| (executor.path.instruction(grid).origin, *failure));
            progress = progress.max(outcome.map_err(|(origin, failure)| self.fault(grid, index, origin, failure))?);
            self.count_arrival(grid, index);
            self.open_barriers(grid);
        }
        if self.warps.iter().all(|warp| warp.paths.is_empty()) {
            Ok(Progress::Done)
        } else if self.warps.iter().any(Warp::can_run) {
            Ok(progress.max(Progress::Computing))
        } else {
            Err(self.fault_at_first_thread(grid, FaultKind::Deadlock, self.describe_deadlock(grid)))
        }
    }

    /// A fault of the whole block, placed at its first remaining thread.
    fn fault_at_first_thread(&self, grid: &Grid<'_>, kind: FaultKind, detail: String) -> Fault {
        let index = self.warps.iter().position(|warp| !warp.paths.is_empty()).expect("the block has not ended");
        let path = self.warps[index].paths.iter().min_by_key(|path| path.lanes.trailing_zeros()).expect("it is alive");
        let failure = Failure { kind, lane: path.lanes.trailing_zeros() as usize, detail };
        self.fault(grid, index, path.instruction(grid).origin, failure)
    }

    fn fault(&self, grid: &Grid<'_>, warp: usize, origin: Origin, Failure { kind, lane, detail }: Failure) -> Fault {
        let thread = coordinates((warp * WARP_SIZE + lane) as u64, grid.launch.block);
        let (line, source) = (origin.line, grid.module.describe_source(origin));
        Fault { kind, kernel: grid.kernel.name.clone(), block: self.index, thread, line, source, detail }
    }

    /// A warp arrives at a barrier once all its remaining threads have.
    fn count_arrival(&mut self, grid: &Grid<'_>, index: usize) {
        let warp = &mut self.warps[index];
        let Some(number) = warp.barrier() else { return };
        let arrivals = &mut self.barriers[number];
        arrivals.warps += 1;
        for path in &mut warp.paths {
            let (Wait::Barrier { threads, votes, .. }, Op::Barrier(barrier)) = (path.wait, &path.instruction(grid).op)
            else {
                continue;
            };
            arrivals.expected = threads;
            arrivals.votes += path.lanes.count_ones();
            arrivals.votes_for += (votes & path.lanes).count_ones();
            if !barrier.waits {
                path.resume();
            }
        }
    }

    fn open_barriers(&mut self, grid: &Grid<'_>) {
        for (number, arrivals) in self.barriers.iter_mut().enumerate().filter(|(_, arrivals)| arrivals.warps > 0) {
            let alive = || self.warps.iter().filter(|warp| !warp.paths.is_empty()).count();
            if arrivals.warps < arrivals.expected.map_or_else(alive, |threads| threads as usize / WARP_SIZE) {
                continue;
            }
            for warp in self.warps.iter_mut().filter(|warp| warp.barrier() == Some(number)) {
                for path in &mut warp.paths {
                    if let Op::Barrier(barrier) = &path.instruction(grid).op
                        && let Some((tally, dest, _)) = barrier.reduction
                    {
                        let row = &mut warp.storage.registers[path.frame.registers + dest.register as usize];
                        lanes_of(path.lanes).for_each(|lane| row[lane] = tally.of(arrivals.votes_for, arrivals.votes));
                    }
                    path.resume();
                }
            }
            *arrivals = Arrivals::default();
        }
    }

    fn describe_deadlock(&self, grid: &Grid<'_>) -> String {
        let mut groups = std::collections::BTreeMap::<(u32, String), u32>::new();
        for warp in &self.warps {
            for path in &warp.paths {
                let reason = match path.wait {
                    Wait::Barrier { number, threads: Some(count), .. } => {
                        format!("barrier {number} of {count} threads")
                    }
                    Wait::Barrier { number, .. } => format!("barrier {number}"),
                    _ => format!("lanes {:#010x} of their warp", warp.members_awaited(path)),
                };
                *groups.entry((path.instruction(grid).origin.line, reason)).or_default() += path.lanes.count_ones();
            }
        }
        let describe =
            |((line, reason), threads): (&(u32, String), &u32)| format!("{threads} at line {line} for {reason}");
        let waits: Vec<_> = groups.iter().take(8).map(describe).collect();
        format!("a barrier can never complete, because every remaining thread waits: {}", waits.join(", "))
    }
}
