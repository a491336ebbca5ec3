//! Peer access. Any two distinct devices are peers.

use crate::abi::prelude::*;

const ATTRIBUTE_PERFORMANCE_RANK: u32 = 1;
const ATTRIBUTE_ACCESS: u32 = 2;
const ATTRIBUTE_NATIVE_ATOMICS: u32 = 3;
const ATTRIBUTE_ARRAY_ACCESS: u32 = 4;
const ATTRIBUTE_PARTIAL_ATOMICS: u32 = 5;

#[unsafe(no_mangle)]
extern "system" fn cuDeviceCanAccessPeer(out: Ptr<i32>, device: i32, peer: i32) -> Code {
    call(|driver| out.write((driver.ordinal(device)? != driver.ordinal(peer)?).into()))
}

#[unsafe(no_mangle)]
extern "system" fn cuDeviceGetP2PAttribute(out: Ptr<i32>, attribute: u32, source: i32, destination: i32) -> Code {
    call(|driver| {
        ensure(driver.ordinal(source)? != driver.ordinal(destination)?, status::INVALID_DEVICE)?;
        match attribute {
            ATTRIBUTE_ACCESS | ATTRIBUTE_NATIVE_ATOMICS => out.write(1),
            ATTRIBUTE_PERFORMANCE_RANK | ATTRIBUTE_ARRAY_ACCESS | ATTRIBUTE_PARTIAL_ATOMICS => out.write(0),
            _ => Err(INVALID_VALUE),
        }
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuCtxEnablePeerAccess(peer: Handle, flags: u32) -> Code {
    call(|driver| {
        let peer_device = driver.usable(peer)?.device;
        let context = driver.current_mut()?;
        ensure(flags == 0, INVALID_VALUE)?;
        ensure(context.device != peer_device, status::PEER_ACCESS_UNSUPPORTED)?;
        ensure(context.peers.insert(peer), status::PEER_ACCESS_ALREADY_ENABLED)
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuCtxDisablePeerAccess(peer: Handle) -> Code {
    call(|driver| {
        driver.usable(peer)?;
        ensure(driver.current_mut()?.peers.remove(&peer), status::PEER_ACCESS_NOT_ENABLED)
    })
}
