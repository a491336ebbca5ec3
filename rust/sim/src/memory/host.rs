//! Pinned and registered host memory. No page is really locked, or even touched.

use super::allocate::{free, free_when_idle};
use super::pages;
use super::space::Kind;
use crate::abi::prelude::*;

const PORTABLE: u32 = 1;
const DEVICE_MAP: u32 = 2;
const WRITE_COMBINED: u32 = 4;
pub const REGISTER_READ_ONLY: u32 = 8;

impl Driver {
    fn host_flags(&self, address: usize) -> Result<u32> {
        self.current()?;
        match self.memory.live(address).map(|allocation| &allocation.kind) {
            Some(Kind::Pinned { flags } | Kind::Registered { flags }) => Ok(flags | DEVICE_MAP),
            _ => Err(INVALID_VALUE),
        }
    }
}

#[unsafe(no_mangle)]
extern "system" fn cuMemAllocHost_v2(out: Ptr<usize>, size: usize) -> Code {
    cuMemHostAlloc(out, size, 0)
}

#[unsafe(no_mangle)]
extern "system" fn cuMemHostAlloc(out: Ptr<usize>, size: usize, flags: u32) -> Code {
    call(|driver| {
        driver.current()?;
        ensure(flags & !(PORTABLE | DEVICE_MAP | WRITE_COMBINED) == 0, INVALID_VALUE)?;
        if size == 0 { out.write(0) } else { driver.allocate_for_user(out, size, Kind::Pinned { flags }) }
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuMemFreeHost(address: usize) -> Code {
    free(address, |allocation| matches!(allocation.kind, Kind::Pinned { .. }))
}

#[unsafe(no_mangle)]
extern "system" fn cuMemHostRegister_v2(address: usize, size: usize, flags: u32) -> Code {
    call(|driver| {
        let context = driver.current()?;
        ensure(flags & !(PORTABLE | DEVICE_MAP | REGISTER_READ_ONLY) == 0 && size > 0, INVALID_VALUE)?;
        driver.refuse_unsafe_call()?;
        match driver.memory.overlapping(address, size).map(|allocation| &allocation.kind) {
            Some(Kind::Registered { .. }) => return Err(status::HOST_MEMORY_ALREADY_REGISTERED),
            Some(_) => return Err(INVALID_VALUE),
            None => ensure(pages::is_mapped(address, size) && !driver.memory.is_reserved(address), INVALID_VALUE)?,
        }
        let allocation =
            driver.track(address, size, Kind::Registered { flags }, driver.contexts[context].device, context);
        (allocation.live, allocation.resident) = (true, true);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuMemHostUnregister(address: usize) -> Code {
    guard(|| {
        let known = locked(|driver| Ok(address == 0 || driver.memory.containing(address).is_some()))?;
        ensure(known, status::HOST_MEMORY_NOT_REGISTERED)?;
        free_when_idle(address, |allocation| matches!(allocation.kind, Kind::Registered { .. }))
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuMemHostGetFlags(out: Ptr<u32>, address: usize) -> Code {
    call(|driver| out.write(driver.host_flags(address)?))
}

#[unsafe(no_mangle)]
extern "system" fn cuMemHostGetDevicePointer_v2(out: Ptr<usize>, address: usize, flags: u32) -> Code {
    call(|driver| {
        driver.host_flags(address)?;
        ensure(flags == 0, INVALID_VALUE)?;
        out.write(address)
    })
}
