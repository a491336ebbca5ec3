//! Each device's primary context.

use super::{MAP_HOST, check_flags, destroy};
use crate::abi::prelude::*;
use crate::driver::new_handle;

/// The handle stays the same for ever; a context exists under it only while the primary context is active.
pub struct Primary {
    handle: Handle,
    retained: usize,
    pub(super) flags: u32,
}

impl Primary {
    pub fn new() -> Primary {
        Primary { handle: new_handle(), retained: 0, flags: 0 }
    }
}

impl Driver {
    pub(super) fn is_primary(&self, handle: Handle) -> bool {
        self.device_of_primary(handle).is_some()
    }

    pub(super) fn device_of_primary(&self, handle: Handle) -> Option<usize> {
        self.devices.iter().position(|device| device.primary.handle == handle)
    }
}

#[unsafe(no_mangle)]
extern "system" fn cuDevicePrimaryCtxRetain(out: Ptr<Handle>, device: i32) -> Code {
    call(|driver| {
        let index = driver.ordinal(device)?;
        let Primary { handle, flags, .. } = driver.devices[index].primary;
        out.require()?;
        if driver.contexts.find(handle).is_none() {
            driver.devices[index].engine.check()?;
            driver.create_context(handle, index, flags | MAP_HOST);
        }
        driver.devices[index].primary.retained += 1;
        out.write(handle)
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuDevicePrimaryCtxRelease_v2(device: i32) -> Code {
    guard(|| {
        let unused = locked(|driver| {
            let primary = &mut driver.device(device)?.primary;
            primary.retained = primary.retained.checked_sub(1).ok_or(status::INVALID_CONTEXT)?;
            Ok((primary.retained == 0).then_some(primary.handle))
        })?;
        unused.map_or(Ok(()), |handle| destroy(handle, |driver| driver.devices[device as usize].primary.retained == 0))
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuDevicePrimaryCtxReset_v2(device: i32) -> Code {
    guard(|| {
        let handle = locked(|driver| {
            let primary = &mut driver.device(device)?.primary;
            primary.flags = 0;
            Ok(primary.handle)
        })?;
        destroy(handle, |_| true)
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuDevicePrimaryCtxSetFlags_v2(device: i32, flags: u32) -> Code {
    call(|driver| {
        let primary = &mut driver.device(device)?.primary;
        check_flags(flags)?;
        ensure(flags & MAP_HOST == 0, INVALID_VALUE)?;
        primary.flags = flags;
        let handle = primary.handle;
        if let Some(context) = driver.contexts.find_mut(handle) {
            context.flags = flags | MAP_HOST;
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuDevicePrimaryCtxGetState(device: i32, flags: Ptr<u32>, active: Ptr<i32>) -> Code {
    call(|driver| {
        let primary = &driver.devices[driver.ordinal(device)?].primary;
        flags.write(primary.flags)?;
        active.write(driver.contexts.find(primary.handle).is_some().into())
    })
}
