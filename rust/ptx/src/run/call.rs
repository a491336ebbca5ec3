//! The stack, and calls to device functions.

use super::bytes::{Bytes, UNWRITTEN};
use super::step::{Executor, ZEROS};
use super::warp::Frame;
use super::{Outcome, fail};
use crate::FaultKind;
use crate::code::{
    Call, Definition, Dest, MAX_REGISTERS, MAX_STACK_BYTES, Op, Slot, Source, WARP_SIZE, lanes_of, window,
};

const MAX_CALL_DEPTH: usize = 1024;

impl Executor<'_> {
    /// Grows the warp's registers and the lanes' local memory to hold `frame`.
    pub fn make_room(&mut self, frame: Frame, lanes: u32) -> Outcome<()> {
        let lane = lanes.trailing_zeros() as usize;
        let registers = frame.registers + self.grid.module.functions[frame.function].registers as usize;
        let depth = self.path.callers.len();
        if depth >= MAX_CALL_DEPTH || registers > MAX_REGISTERS as usize || frame.stack_end > MAX_STACK_BYTES as usize {
            let detail = format!("stack overflow after {depth} nested calls, with {} bytes in use", frame.stack_end);
            return fail(FaultKind::StackOverflow, lane, detail);
        }
        let storage = &mut self.warp.storage;
        let missing = registers.saturating_sub(storage.registers.len());
        if storage.registers.try_reserve(missing).is_err() {
            return fail(FaultKind::StackOverflow, lane, format!("the host has no memory for {registers} registers"));
        }
        storage.registers.resize(storage.registers.len() + missing, ZEROS);
        storage.stacks.resize_with(WARP_SIZE, Bytes::default);
        lanes_of(lanes).for_each(|lane| storage.stacks[lane].grow(frame.stack_end, UNWRITTEN));
        Ok(())
    }

    pub fn grow_stack(&mut self, dest: Dest, size: Source, alignment: u16) -> Outcome<()> {
        let size = lanes_of(self.path.lanes).map(|lane| self.value(size, lane)).max().unwrap_or(0);
        let start = self.path.frame.stack_end.next_multiple_of(alignment.into());
        self.path.frame.stack_end = start.saturating_add(size.try_into().unwrap_or(usize::MAX));
        self.make_room(self.path.frame, self.path.lanes)?;
        self.write(dest, self.path.lanes, &[window::LOCAL + start as u64; WARP_SIZE]);
        self.path.resume();
        Ok(())
    }

    pub fn shrink_stack(&mut self, end: Source) -> Outcome<()> {
        let (end, frame) = ((self.agree_on(end) & window::OFFSET) as usize, self.path.frame);
        let fixed_end = frame.stack + self.grid.module.functions[frame.function].frame_bytes as usize;
        if !(fixed_end..=frame.stack_end).contains(&end) {
            return fail(FaultKind::IllegalAddress, self.first_lane(), "`stackrestore` to a place outside the frame");
        }
        self.path.frame.stack_end = end;
        self.path.resume();
        Ok(())
    }

    pub fn call(&mut self, call: &Call) -> Outcome<()> {
        let (module, address) = (self.grid.module, self.agree_on(call.target));
        let symbol = usize::try_from(address.wrapping_sub(window::FUNCTION)).ok();
        let function = match symbol.and_then(|symbol| module.symbols.get(symbol)) {
            Some(&Definition::Function(function)) => function,
            Some(&Definition::Builtin(builtin)) => return self.call_builtin(builtin, call),
            _ => {
                let detail = format!("call to {address:#x}, which is no device function of this module");
                return fail(FaultKind::InvalidProgramCounter, self.first_lane(), detail);
            }
        };
        let (callee, caller) = (&module.functions[function], self.path.frame);
        self.check_argument_count(call, callee.parameters.len())?;
        let stack = caller.stack_end.next_multiple_of(callee.frame_alignment as usize);
        let registers = caller.registers + module.functions[caller.function].registers as usize;
        let frame = Frame { function, pc: 0, registers, stack, stack_end: stack + callee.frame_bytes as usize };
        self.make_room(frame, self.path.lanes)?;
        self.pass(&call.arguments, caller, &callee.parameters, frame);
        self.path.callers.push(caller);
        self.path.frame = frame;
        Ok(())
    }

    pub fn check_argument_count(&self, call: &Call, expected: usize) -> Outcome<()> {
        if call.arguments.len() == expected {
            return Ok(());
        }
        let detail = format!("call with {} arguments to a function that takes {expected}", call.arguments.len());
        fail(FaultKind::InvalidProgramCounter, self.first_lane(), detail)
    }

    pub fn return_to_caller(&mut self) {
        let (callee, caller) = (self.path.frame, self.path.callers.pop().expect("only a callee returns"));
        self.path.frame = caller;
        if let Op::Call(call) = &self.path.instruction(self.grid).op {
            self.pass(&self.grid.module.functions[callee.function].results, callee, &call.results, caller);
        }
        self.path.resume();
    }

    fn pass(&mut self, sources: &[Slot], from: Frame, targets: &[Slot], to: Frame) {
        for (&source, &target) in sources.iter().zip(targets) {
            for lane in lanes_of(self.path.lanes) {
                if let (Slot::Frame { offset: start, size }, Slot::Frame { offset, size: room }) = (source, target) {
                    let stack = &self.warp.storage.stacks[lane];
                    let bytes = stack.span(from.stack + start as usize, size as usize);
                    stack.span(to.stack + offset as usize, room as usize).copy_from(bytes);
                } else {
                    self.write_slot(target, to, lane, self.read_slot(source, from, lane));
                }
            }
        }
    }

    pub fn read_slot(&self, slot: Slot, frame: Frame, lane: usize) -> u64 {
        let storage = &self.warp.storage;
        match slot {
            Slot::Frame { offset, size } => {
                storage.stacks[lane].span(frame.stack + offset as usize, size as usize).read()
            }
            Slot::Register(dest) => storage.registers[frame.registers + dest.register as usize][lane],
            Slot::Immediate(value) => value,
        }
    }

    pub fn write_slot(&mut self, slot: Slot, frame: Frame, lane: usize, value: u64) {
        let storage = &mut self.warp.storage;
        match slot {
            Slot::Frame { offset, size } => {
                storage.stacks[lane].span(frame.stack + offset as usize, size as usize).write(value);
            }
            Slot::Register(dest) => {
                storage.registers[frame.registers + dest.register as usize][lane] = value & dest.mask
            }
            Slot::Immediate(_) => {}
        }
    }
}
