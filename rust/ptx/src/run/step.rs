//! The interpreter's loop: one warp's turn.

use std::sync::LazyLock;
use std::sync::atomic::{Ordering, fence};
use std::time::Instant;

use super::access::AllocationCache;
use super::block::{BARRIERS, Progress};
use super::bytes::Bytes;
use super::warp::{Path, Storage, Wait, Warp};
use super::{Grid, Outcome, Worker, coordinates, fail};
use crate::FaultKind;
use crate::code::{Barrier, Dest, LaneFunction, Op, Row, Source, Special, WARP_SIZE, lanes_of, window};

/// The length of a warp's turn, in instructions.
const TURN: u32 = 1 << 14;
/// What an instruction that polls counts as, so that a thread that waits soon lets others run.
const POLL_COST: u32 = 1 << 8;
/// How long a path may run while another of its warp is ready.
const MAX_UNFAIRNESS: u32 = 1 << 16;

pub const ZEROS: Row = [0; WARP_SIZE];

static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);

/// What the running path does after an instruction.
enum Flow {
    Next,
    /// It has set its own place or started to wait.
    Moved,
}

pub struct Executor<'a> {
    pub grid: &'a Grid<'a>,
    pub block: [u32; 3],
    pub shared: &'a Bytes,
    pub warp: &'a mut Warp,
    pub allocations: &'a AllocationCache,
    spare: &'a mut Vec<Storage>,
    pub path: Path,
    spent: u32,
    polls: u32,
}

/// Room for operands that are not registers, and for results.
#[derive(Default)]
struct Scratch {
    operands: [Row; 4],
    results: [Row; 4],
}

impl<'a> Executor<'a> {
    pub fn new(
        grid: &'a Grid<'a>,
        block: [u32; 3],
        shared: &'a Bytes,
        warp: &'a mut Warp,
        worker: &'a mut Worker,
    ) -> Self {
        let Worker { allocations, spare } = worker;
        Executor { grid, block, shared, warp, allocations, spare, path: Path::default(), spent: 0, polls: 0 }
    }

    /// Runs until the warp has ended, waits, or has used its turn. After a failure, `path` is at its instruction.
    pub fn run(&mut self) -> Outcome<Progress> {
        if self.warp.storage.registers.is_empty() {
            self.warp.storage = self.spare.pop().unwrap_or_default();
            self.warp.storage.registers.clear();
            self.warp.storage.stacks.iter_mut().for_each(Bytes::clear);
            self.path.frame = self.warp.paths[0].frame;
            self.make_room(self.path.frame, self.warp.alive)?;
        }
        let mut scratch = Scratch::default();
        while self.spent < TURN {
            let Some(path) = self.warp.next_path() else {
                if self.warp.end_yielding() {
                    continue;
                }
                break;
            };
            self.path = path;
            let (contested, start) = (self.warp.can_run(), self.spent);
            self.run_path(&mut scratch)?;
            self.warp.unfairness = if contested { self.warp.unfairness + (self.spent - start) } else { 0 };
            self.set_path_aside();
        }
        if self.warp.paths.is_empty() {
            self.spare.push(std::mem::take(&mut self.warp.storage));
        }
        Ok(if self.polls * POLL_COST > self.spent / 2 { Progress::Polling } else { Progress::Computing })
    }

    fn set_path_aside(&mut self) {
        let mut path = std::mem::take(&mut self.path);
        if self.warp.unfairness > MAX_UNFAIRNESS && path.wait == Wait::Ready {
            path.wait = Wait::Yielded;
            self.warp.unfairness = 0;
        }
        let may_complete_exchange = path.lanes == 0 || path.wait == Wait::Lanes;
        self.warp.paths.extend((path.lanes != 0).then_some(path));
        if may_complete_exchange {
            self.warp.complete_exchanges(self.grid);
        }
    }

    /// Runs the current path until another may be due.
    fn run_path(&mut self, scratch: &mut Scratch) -> Outcome<()> {
        let function = &self.grid.module.functions[self.path.frame.function];
        loop {
            let instruction = &function.code[self.path.frame.pc];
            self.spent += if instruction.polls { POLL_COST } else { 1 };
            self.polls += u32::from(instruction.polls);
            let lanes = instruction.guard.map_or(self.path.lanes, |guard| self.lanes_where(guard));
            if lanes != 0
                && let Flow::Moved = self.execute(&instruction.op, lanes, scratch)?
            {
                return Ok(());
            }
            self.path.frame.pc += 1;
            if function.code[self.path.frame.pc].labelled && !self.warp.paths.is_empty() {
                return Ok(());
            }
        }
    }

    #[inline]
    fn execute(&mut self, op: &Op, lanes: u32, scratch: &mut Scratch) -> Outcome<Flow> {
        match op {
            Op::Compute { dest, sources, function } => {
                function(lanes, self.gather(sources, &mut scratch.operands), &mut scratch.results[0]);
                self.write(*dest, lanes, &scratch.results[0]);
            }
            Op::ComputeMany { results, sources } => self.compute_many(results, sources, lanes, scratch),
            Op::Load { address, ty, dests } => self.load(address, *ty, dests, lanes)?,
            Op::Store { address, ty, sources } => self.store(address, *ty, sources, lanes)?,
            Op::Atomic(atomic) => self.atomic(atomic, lanes)?,
            Op::Copy { to, from, size, valid } => self.copy(to, from, *size, *valid, lanes)?,
            Op::IsConstant { dest, address } => self.test_for_constant(*dest, *address, lanes),
            Op::Fence => fence(Ordering::SeqCst),
            Op::Nothing => {}
            _ => {
                self.keep_only(lanes, self.path.frame.pc + 1);
                return self.control(op).map(|()| Flow::Moved);
            }
        }
        Ok(Flow::Next)
    }

    /// Runs an instruction that changes the path itself, and so needs a path of just the lanes that take part.
    fn control(&mut self, op: &Op) -> Outcome<()> {
        let targets = &self.grid.module.functions[self.path.frame.function].labels;
        match op {
            Op::Branch(label) => self.path.frame.pc = targets[*label],
            Op::BranchIndexed { index, labels } => {
                let index = self.agree_on(*index);
                let Some(&target) = targets[labels.clone()].get(index as usize) else {
                    let detail = format!("branch index {index} is past the {} targets", labels.len());
                    return fail(FaultKind::InvalidProgramCounter, self.first_lane(), detail);
                };
                self.path.frame.pc = target;
            }
            Op::Call(call) => self.call(call)?,
            Op::Return if !self.path.callers.is_empty() => self.return_to_caller(),
            Op::Return | Op::Exit => self.warp.alive &= !std::mem::take(&mut self.path.lanes),
            Op::GrowStack { dest, size, alignment } => self.grow_stack(*dest, *size, *alignment)?,
            Op::ShrinkStack(end) => self.shrink_stack(*end)?,
            Op::Barrier(barrier) => self.arrive(barrier)?,
            Op::Collective(collective) => self.offer(collective),
            _ => return fail(FaultKind::Trap, self.first_lane(), "the kernel executed a trap instruction"),
        }
        Ok(())
    }

    fn arrive(&mut self, barrier: &Barrier) -> Outcome<()> {
        let number = self.agree_on(barrier.number) as usize;
        let threads = barrier.threads.map(|threads| self.agree_on(threads) as u32);
        if number >= BARRIERS {
            let detail = format!("barrier {number} does not exist; a block has {BARRIERS}");
            return fail(FaultKind::IllegalInstruction, self.first_lane(), detail);
        }
        if let Some(count) = threads.filter(|count| !count.is_multiple_of(WARP_SIZE as u32)) {
            let detail = format!("a barrier's thread count must be a multiple of {WARP_SIZE}, not {count}");
            return fail(FaultKind::IllegalInstruction, self.first_lane(), detail);
        }
        let votes = barrier.reduction.map_or(0, |(_, _, predicate)| self.lanes_where(predicate));
        self.path.wait = Wait::Barrier { number, threads: threads.filter(|&count| count != 0), votes };
        Ok(())
    }

    fn compute_many(
        &mut self,
        results: &[(Dest, LaneFunction)],
        sources: &[Source],
        lanes: u32,
        scratch: &mut Scratch,
    ) {
        let operands = self.gather(sources, &mut scratch.operands);
        results.iter().zip(&mut scratch.results).for_each(|((_, function), row)| function(lanes, operands, row));
        results.iter().zip(&scratch.results).for_each(|((dest, _), row)| self.write(*dest, lanes, row));
    }

    pub fn first_lane(&self) -> usize {
        self.path.lanes.trailing_zeros() as usize
    }

    /// Sends the path's other lanes on to `pc`.
    fn keep_only(&mut self, lanes: u32, pc: usize) {
        if lanes != self.path.lanes {
            let mut others = self.path.split_off(self.path.lanes & !lanes);
            others.frame.pc = pc;
            self.warp.paths.push(others);
        }
    }

    /// The first lane's value. Lanes with another value come to this instruction again later.
    pub fn agree_on(&mut self, source: Source) -> u64 {
        let value = self.value(source, self.first_lane());
        if !matches!(source, Source::Immediate(_) | Source::Symbol(..)) {
            self.keep_only(self.lanes_with(|lane| self.value(source, lane) == value), self.path.frame.pc);
        }
        value
    }

    #[inline]
    fn lanes_with(&self, test: impl Fn(usize) -> bool) -> u32 {
        lanes_of(self.path.lanes).fold(0, |mask, lane| mask | u32::from(test(lane)) << lane)
    }

    fn lanes_where(&self, predicate: Source) -> u32 {
        self.lanes_with(|lane| self.value(predicate, lane) != 0)
    }

    #[inline]
    fn register(&self, register: u32) -> &Row {
        &self.warp.storage.registers[self.path.frame.registers + register as usize]
    }

    #[inline]
    pub fn write(&mut self, dest: Dest, lanes: u32, values: &Row) {
        let row = &mut self.warp.storage.registers[self.path.frame.registers + dest.register as usize];
        if lanes == u32::MAX {
            row.iter_mut().zip(values).for_each(|(register, value)| *register = value & dest.mask);
        } else {
            lanes_of(lanes).for_each(|lane| row[lane] = values[lane] & dest.mask);
        }
    }

    #[inline]
    pub fn set(&mut self, dest: Dest, lane: usize, value: u64) {
        self.warp.storage.registers[self.path.frame.registers + dest.register as usize][lane] = value & dest.mask;
    }

    /// The rows of up to four sources; absent ones read as 0.
    #[inline]
    fn gather<'s>(&'s self, sources: &[Source], room: &'s mut [Row; 4]) -> [&'s Row; 4] {
        let mut rows = [&ZEROS; 4];
        for ((row, &source), room) in rows.iter_mut().zip(sources).zip(room) {
            match source {
                Source::Register(register) => {
                    *row = self.register(register);
                    continue;
                }
                Source::Not(_) | Source::Special(Special::Thread(_) | Special::Lane(_)) => {
                    lanes_of(self.path.lanes).for_each(|lane| room[lane] = self.value(source, lane));
                }
                _ => room.fill(self.value(source, 0)),
            }
            *row = room;
        }
        rows
    }

    #[inline(always)]
    pub fn value(&self, source: Source, lane: usize) -> u64 {
        match source {
            Source::Register(register) => self.register(register)[lane],
            Source::Not(register) => self.register(register)[lane] ^ 1,
            Source::Immediate(value) => value,
            Source::Symbol(symbol, offset) => self.grid.addresses[symbol].wrapping_add(offset),
            Source::Frame(offset) => (window::LOCAL + self.path.frame.stack as u64).wrapping_add(offset),
            Source::Special(special) => self.special(special, lane),
        }
    }

    pub fn thread(&self, lane: usize) -> [u32; 3] {
        match (self.warp.first_thread + lane, self.grid.launch.block) {
            (index, [_, 1, 1]) => [index as u32, 0, 0],
            (index, extent) => coordinates(index as u64, extent),
        }
    }

    fn special(&self, special: Special, lane: usize) -> u64 {
        let launch = self.grid.launch;
        match special {
            Special::Thread(axis) => self.thread(lane)[axis].into(),
            Special::BlockSize(axis) => launch.block[axis].into(),
            Special::Block(axis) => self.block[axis].into(),
            Special::GridSize(axis) => launch.grid[axis].into(),
            Special::Lane(function) => function(lane as u64),
            Special::Warp => (self.warp.first_thread / WARP_SIZE) as u64,
            Special::ActiveMask => self.path.lanes.into(),
            Special::StackEnd => window::LOCAL + self.path.frame.stack_end as u64,
            Special::Clock(shift) => EPOCH.elapsed().as_nanos() as u64 >> shift,
            Special::DynamicSharedBytes => launch.dynamic_shared_bytes.into(),
            Special::TotalSharedBytes => self.grid.shared_bytes as u64,
            Special::GridWorkspace(shift) => self.grid.workspace.as_ref().map_or(0, Bytes::address) >> shift,
        }
    }
}
