//! Allocating and freeing device memory.

use super::space::{Allocation, Kind};
use crate::abi::entry::Finish;
use crate::abi::prelude::*;
use crate::device::attributes::{MAX_PITCH, PITCH_ALIGNMENT};
use crate::settings::settings;
use crate::stream::queue::Wait;

impl Driver {
    /// Allocates for the current context, and writes the address to `out`.
    pub(super) fn allocate_for_user(&mut self, out: Ptr<usize>, size: usize, kind: Kind) -> Result {
        let context = self.current()?;
        ensure(size > 0 && !out.is_null(), INVALID_VALUE)?;
        self.refuse_unsafe_call()?;
        out.write(self.allocate(size, kind, self.contexts[context].device, context)?.base)
    }

    /// The live allocation that starts at `address`, if the user may free it and it is of the `expected` kind.
    pub fn freeable(&self, address: usize, expected: fn(&Allocation) -> bool) -> Result<&Allocation> {
        let found = self.memory.live(address).filter(|found| found.base == address && found.variable.is_none());
        found.filter(|found| expected(found)).ok_or_else(|| {
            INVALID_VALUE.because(format!("this call cannot free {address:#x}, {}", self.memory.describe(address)))
        })
    }
}

/// Frees an allocation once the work of its context has finished.
pub(super) fn free_when_idle(address: usize, expected: fn(&Allocation) -> bool) -> Result {
    let (id, idle) = locked(|driver| {
        let &Allocation { id, context, device, .. } = driver.freeable(address, expected)?;
        driver.devices[device].engine.check()?;
        driver.refuse_unsafe_call()?;
        Ok((id, if context == 0 { Wait::default() } else { driver.idle(context) }))
    })?;
    idle.finish()?;
    locked(|driver| {
        ensure(driver.freeable(address, expected)?.id == id, INVALID_VALUE)?;
        driver.release(address);
        Ok(())
    })
}

/// Freeing null does nothing.
pub(super) fn free(address: usize, expected: fn(&Allocation) -> bool) -> Code {
    guard(|| if address == 0 { locked(|_| Ok(())) } else { free_when_idle(address, expected) })
}

#[unsafe(no_mangle)]
extern "system" fn cuMemAlloc_v2(out: Ptr<usize>, size: usize) -> Code {
    call(|driver| driver.allocate_for_user(out, size, Kind::Device))
}

#[unsafe(no_mangle)]
extern "system" fn cuMemAllocPitch_v2(
    out: Ptr<usize>,
    pitch_out: Ptr<usize>,
    width: usize,
    height: usize,
    element_size: u32,
) -> Code {
    call(|driver| {
        driver.current()?;
        ensure([4, 8, 16].contains(&element_size) && width <= MAX_PITCH as usize, INVALID_VALUE)?;
        let pitch = width.next_multiple_of(PITCH_ALIGNMENT as usize);
        pitch_out.require()?;
        driver.allocate_for_user(out, pitch.saturating_mul(height), Kind::Device)?;
        pitch_out.write(pitch)
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuMemFree_v2(address: usize) -> Code {
    free(address, |allocation| !allocation.is_host())
}

#[unsafe(no_mangle)]
extern "system" fn cuMemGetInfo_v2(free: Ptr<usize>, total: Ptr<usize>) -> Code {
    call(|driver| {
        free.write_if_given(driver.free_bytes(driver.contexts[driver.current()?].device)?);
        total.write_if_given(settings()?.memory);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuMemGetAddressRange_v2(base: Ptr<usize>, size: Ptr<usize>, address: usize) -> Code {
    call(|driver| {
        driver.current()?;
        let allocation = driver.memory.live(address).ok_or(status::NOT_FOUND)?;
        base.write_if_given(allocation.base);
        size.write_if_given(allocation.size);
        Ok(())
    })
}
