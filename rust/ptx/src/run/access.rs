//! Checks addresses, and runs the instructions that access memory.

use std::cell::Cell;

use super::bytes::Span;
use super::step::Executor;
use super::{Outcome, WORKSPACE_BYTES, fail};
use crate::code::{Address, Atomic, Dest, Source, Space, lanes_of, window};
use crate::types::Type;
use crate::{Allocation, FaultKind, VariableSpace};

/// The allocations that a worker used last, most recent first.
#[derive(Default)]
pub struct AllocationCache([Cell<Option<Allocation>>; 8]);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Read,
    Write,
    Atomic,
}

#[derive(Clone, Copy)]
pub struct Access {
    pub space: Space,
    pub address: u64,
    /// A power of two, which is also the alignment needed.
    pub size: u32,
    pub usage: Use,
    pub lane: usize,
}

impl Access {
    /// The state space that the address lies in, and the address within it.
    #[inline]
    fn target(self) -> (Space, u64) {
        let offset = self.address & window::OFFSET;
        match (self.space, window::of(self.address)) {
            (Space::Shared, _) | (Space::Generic, window::SHARED) => (Space::Shared, offset),
            (Space::Local, _) | (Space::Generic | Space::Parameter, window::LOCAL) => (Space::Local, offset),
            (Space::Generic | Space::Parameter, window::PARAMETER) => (Space::Parameter, offset),
            _ => (Space::Global, self.address),
        }
    }
}

impl Allocation {
    #[inline]
    fn holds(self, address: u64, size: u32) -> bool {
        address.checked_sub(self.base).is_some_and(|offset| offset < self.size && u64::from(size) <= self.size - offset)
    }
}

impl Executor<'_> {
    #[inline]
    fn access(&self, address: &Address, size: u32, usage: Use, lane: usize) -> Access {
        let (space, address) = (address.space, self.value(address.base, lane).wrapping_add(address.offset));
        Access { space, address, size, usage, lane }
    }

    /// The size of a state space other than global memory.
    #[inline]
    fn extent(&self, space: Space) -> usize {
        match space {
            Space::Shared => self.grid.shared_bytes,
            Space::Local => self.path.frame.stack_end,
            _ => self.grid.launch.parameters.len(),
        }
    }

    #[inline]
    pub fn check(&self, access: Access) -> Outcome<Span<'_>> {
        let ((space, address), size) = (access.target(), access.size as usize);
        if address & u64::from(access.size - 1) != 0 {
            return self.refuse(access, FaultKind::Misaligned, "is misaligned");
        }
        let bytes = match (space, access.usage) {
            (Space::Global, _) => return self.check_global(access),
            _ if address + size as u64 > self.extent(space) as u64 => {
                return self.refuse(access, FaultKind::IllegalAddress, "is out of bounds");
            }
            (Space::Shared, _) => self.shared,
            (Space::Local, Use::Read | Use::Write) => &self.warp.storage.stacks[access.lane],
            (Space::Parameter, Use::Read) => &self.grid.parameters,
            _ => return self.refuse(access, FaultKind::InvalidAddressSpace, "is not possible there"),
        };
        Ok(bytes.span(address as usize, size))
    }

    #[inline]
    fn check_global(&self, access: Access) -> Outcome<Span<'_>> {
        let holds = |allocation: &Allocation| allocation.holds(access.address, access.size);
        let cached = self.allocations.0.iter().find_map(|entry| entry.get().filter(holds));
        match cached.or_else(|| self.look_up(access.address).filter(holds)) {
            // SAFETY: the range is inside an allocation of `Memory`, the heap or the workspace. All of them outlive
            // the launch, and this one allows the access.
            Some(allocation) if allocation.writable || access.usage == Use::Read => unsafe {
                Ok(Span::at(access.address, access.size as usize))
            },
            Some(_) => self.refuse(access, FaultKind::IllegalAddress, "is to read-only memory"),
            None => self.refuse(access, FaultKind::IllegalAddress, "is out of bounds"),
        }
    }

    #[cold]
    fn look_up(&self, address: u64) -> Option<Allocation> {
        let heap = &self.grid.module.heap;
        if heap.covers(address) {
            // Not cached, so that a use after `free` is found.
            return heap.find(address);
        }
        let workspace = self.grid.workspace.as_ref();
        let own =
            workspace.map(|bytes| Allocation { base: bytes.address(), size: WORKSPACE_BYTES as u64, writable: true });
        let found = own.filter(|own| own.holds(address, 1)).or_else(|| self.grid.launch.memory.find(address))?;
        self.allocations.0.iter().try_fold(found, |newer, entry| entry.replace(Some(newer)));
        Some(found)
    }

    #[cold]
    fn refuse<T>(&self, access: Access, kind: FaultKind, problem: &str) -> Outcome<T> {
        let (space, address) = access.target();
        let within = |memory| format!("offset {} in the {} bytes of {memory}", address as i32, self.extent(space));
        let place = match space {
            Space::Shared => within("the block's shared memory"),
            Space::Local => within("the thread's local memory"),
            Space::Parameter => within("the kernel's parameters"),
            _ if self.grid.module.heap.covers(address) => format!("{address:#x}, in the heap of device-side malloc"),
            _ => format!("{address:#x}, {}", self.grid.launch.memory.describe(address)),
        };
        let usage = match access.usage {
            Use::Read => "read",
            Use::Write => "write",
            Use::Atomic => "atomic update",
        };
        fail(kind, access.lane, format!("{}-byte {usage} {problem}: {place}", access.size))
    }

    pub fn test_for_constant(&mut self, dest: Dest, address: Source, lanes: u32) {
        for lane in lanes_of(lanes) {
            let address = self.value(address, lane);
            let found = self.grid.module.variables.iter().zip(self.grid.launch.variables).any(|(variable, &base)| {
                variable.space == VariableSpace::Const && address.wrapping_sub(base) < variable.size
            });
            self.set(dest, lane, found.into());
        }
    }

    pub fn load(&mut self, address: &Address, ty: Type, dests: &[Dest], lanes: u32) -> Outcome<()> {
        let (size, mut values) = (ty.bytes(), [0; 8]);
        for lane in lanes_of(lanes) {
            let span = self.check(self.access(address, size * dests.len() as u32, Use::Read, lane))?;
            for (index, value) in values.iter_mut().enumerate().take(dests.len()) {
                *value = ty.extend(span.load(index * size as usize, size));
            }
            dests.iter().zip(&values).for_each(|(&dest, &value)| self.set(dest, lane, value));
        }
        Ok(())
    }

    pub fn store(&mut self, address: &Address, ty: Type, sources: &[Source], lanes: u32) -> Outcome<()> {
        let size = ty.bytes();
        for lane in lanes_of(lanes) {
            let span = self.check(self.access(address, size * sources.len() as u32, Use::Write, lane))?;
            for (index, &source) in sources.iter().enumerate() {
                span.store(index * size as usize, size, self.value(source, lane));
            }
        }
        Ok(())
    }

    pub fn atomic(&mut self, Atomic { address, ty, elements, update }: &Atomic, lanes: u32) -> Outcome<()> {
        let (size, mut olds) = (ty.bytes(), [0; 8]);
        for lane in lanes_of(lanes) {
            let access = self.access(address, size * elements.len() as u32, Use::Atomic, lane);
            let (span, global) = (self.check(access)?, access.target().0 == Space::Global);
            for (index, (_, operands)) in elements.iter().enumerate() {
                let [a, b] = operands.map(|operand| self.value(operand, lane));
                olds[index] = span.update(index * size as usize, size, |old| update([old, a, b], global));
            }
            elements.iter().zip(&olds).for_each(|(&(dest, _), &old)| self.set(dest, lane, old));
        }
        Ok(())
    }

    pub fn copy(&mut self, to: &Address, from: &Address, size: u32, valid: Source, lanes: u32) -> Outcome<()> {
        for lane in lanes_of(lanes) {
            let target = self.check(self.access(to, size, Use::Write, lane))?;
            let (start, valid) = (self.access(from, size, Use::Read, lane), self.value(valid, lane));
            if !start.address.is_multiple_of(size.into()) {
                return self.refuse(start, FaultKind::Misaligned, "is misaligned");
            }
            for offset in 0..u64::from(size) {
                let byte = Access { address: start.address + offset, size: 1, ..start };
                target.store(offset as usize, 1, if offset < valid { self.check(byte)?.read() } else { 0 });
            }
        }
        Ok(())
    }
}
