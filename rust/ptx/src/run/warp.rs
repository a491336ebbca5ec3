//! A warp's state. Lanes that diverge form separate paths; the path furthest behind runs first, so that paths meet
//! again where the code joins.

use std::cmp::Ordering;

use super::Grid;
use super::bytes::Bytes;
use super::collective::Exchange;
use crate::code::{Instruction, Row, WARP_SIZE};

/// One activation of a function.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Frame {
    pub function: usize,
    pub pc: usize,
    /// Where its registers start.
    pub registers: usize,
    /// Where its local memory starts and ends.
    pub stack: usize,
    pub stack_end: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Wait {
    #[default]
    Ready,
    /// Ready, but it has spun for long and lets the other paths go first.
    Yielded,
    /// `votes` holds the lanes' predicates for `bar.red`.
    Barrier {
        number: usize,
        threads: Option<u32>,
        votes: u32,
    },
    Lanes,
}

/// Lanes at the same instruction with the same callers.
#[derive(Clone, Default)]
pub struct Path {
    pub lanes: u32,
    pub frame: Frame,
    /// Outermost first, each stopped at its call.
    pub callers: Vec<Frame>,
    pub wait: Wait,
}

impl Path {
    pub fn instruction<'a>(&self, grid: &Grid<'a>) -> &'a Instruction {
        &grid.module.functions[self.frame.function].code[self.frame.pc]
    }

    /// Continues after the instruction at which it waited.
    pub fn resume(&mut self) {
        self.wait = Wait::Ready;
        self.frame.pc += 1;
    }

    /// Moves some lanes to a path of their own.
    pub fn split_off(&mut self, lanes: u32) -> Path {
        self.lanes &= !lanes;
        Path { lanes, ..self.clone() }
    }

    fn can_run(&self) -> bool {
        matches!(self.wait, Wait::Ready | Wait::Yielded)
    }

    fn position(&self, other: &Path) -> Ordering {
        self.callers.iter().chain([&self.frame]).cmp(other.callers.iter().chain([&other.frame]))
    }
}

/// A warp's registers and each lane's local memory.
#[derive(Default)]
pub struct Storage {
    pub registers: Vec<Row>,
    pub stacks: Vec<Bytes>,
}

pub struct Warp {
    /// The index in the block of lane 0.
    pub first_thread: usize,
    /// Empty when all lanes have exited. The path that is running is not here.
    pub paths: Vec<Path>,
    pub alive: u32,
    /// Empty until the warp first runs, so that warps that never wait can share one.
    pub storage: Storage,
    pub exchange: Option<Box<Exchange>>,
    /// How long paths have run while others were ready.
    pub unfairness: u32,
}

impl Warp {
    pub fn new(grid: &Grid<'_>, first_thread: usize) -> Warp {
        let alive = u32::MAX >> WARP_SIZE.saturating_sub(grid.block_threads - first_thread);
        let function = grid.kernel.function;
        let stack_end = grid.module.functions[function].frame_bytes as usize;
        let path = Path { lanes: alive, frame: Frame { function, stack_end, ..Frame::default() }, ..Path::default() };
        Warp { first_thread, paths: vec![path], alive, storage: Storage::default(), exchange: None, unfairness: 0 }
    }

    pub fn can_run(&self) -> bool {
        self.paths.iter().any(Path::can_run)
    }

    /// The barrier at which all remaining lanes wait.
    pub fn barrier(&self) -> Option<usize> {
        let of = |path: &Path| if let Wait::Barrier { number, .. } = path.wait { Some(number) } else { None };
        of(self.paths.first()?).filter(|&number| self.paths.iter().all(|path| of(path) == Some(number)))
    }

    /// Takes out the ready path that is furthest behind, merged with all that are at the same place.
    pub fn next_path(&mut self) -> Option<Path> {
        let ready = self.paths.iter().enumerate().filter(|(_, path)| path.wait == Wait::Ready);
        let (index, _) = ready.min_by(|(_, a), (_, b)| a.position(b))?;
        let mut chosen = self.paths.swap_remove(index);
        self.paths.retain(|path| {
            let merges = path.can_run() && path.frame == chosen.frame && path.callers == chosen.callers;
            chosen.lanes |= if merges { path.lanes } else { 0 };
            !merges
        });
        Some(chosen)
    }

    /// Makes the paths that yielded ready, and returns whether there were any.
    pub fn end_yielding(&mut self) -> bool {
        let yielded = self.paths.iter_mut().filter(|path| path.wait == Wait::Yielded);
        yielded.map(|path| path.wait = Wait::Ready).count() > 0
    }
}
