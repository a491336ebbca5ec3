//! Pools and stream-ordered allocation. A pool keeps no freed memory, so it reserves exactly what is in use.

use super::Usage;
use super::space::Kind;
use crate::abi::prelude::*;
use crate::abi::structs::{Access, LOCATION_DEVICE, Location, PoolProperties};
use crate::stream::operation::Operation;
use crate::stream::queue::{Wait, Work};

pub const ALLOCATION_PINNED: u32 = 1;
pub const ACCESS_READ_WRITE: u32 = 3;
const ACCESS_NONE: u32 = 0;
/// The real driver grows a pool in steps of this size, so a limit takes effect at the next one.
const GRANULARITY: usize = 32 << 20;

const RELEASE_THRESHOLD: u32 = 4;
const RESERVED_CURRENT: u32 = 5;
const RESERVED_HIGH: u32 = 6;
const USED_CURRENT: u32 = 7;
const USED_HIGH: u32 = 8;

pub struct Pool {
    device: usize,
    limit: usize,
    pub usage: Usage,
    /// The other devices that may access it.
    pub peers: Vec<usize>,
    reuse_policies: [i32; 3],
    release_threshold: u64,
}

impl Pool {
    pub fn new(device: usize, max_size: usize) -> Pool {
        let limit = max_size.checked_next_multiple_of(GRANULARITY).filter(|&limit| limit > 0).unwrap_or(usize::MAX);
        Pool { device, limit, usage: Usage::default(), peers: Vec::new(), reuse_policies: [1; 3], release_threshold: 0 }
    }
}

impl Driver {
    pub fn device_at(&self, location: Location) -> Result<usize> {
        match location.kind {
            LOCATION_DEVICE => self.ordinal(location.id).map_err(|_| INVALID_VALUE),
            2..=4 => Err(NOT_SUPPORTED.because("the simulator does not model pools of host memory")),
            _ => Err(INVALID_VALUE),
        }
    }

    pub fn device_for_pool(&self, properties: &PoolProperties) -> Result<usize> {
        ensure(properties.allocation_type == ALLOCATION_PINNED, INVALID_VALUE)?;
        ensure(properties.handle_types == 0, NOT_SUPPORTED.because("the simulator cannot export memory"))?;
        self.device_at(properties.location)
    }

    fn allocate_in_order(&mut self, out: Ptr<usize>, size: usize, pool: Handle, stream: Handle) -> Result<Wait> {
        let &Pool { device, limit, usage: Usage { current, .. }, .. } = self.pools.get(pool, INVALID_VALUE)?;
        out.write(0)?;
        if size == 0 {
            return Ok(Wait::default());
        }
        if self.active_capture(stream)?.is_some() {
            let reservation = self.reserve_for_graph(device, size, Vec::new())?;
            out.write(reservation.params.address)?;
            return self.submit(stream, Operation::Allocate(reservation));
        }
        self.refuse_unsafe_call()?;
        ensure(size <= limit - current, status::OUT_OF_MEMORY.because("the pool has reached its maximum size"))?;
        out.write(self.allocate(size, Kind::Pooled(pool), device, 0)?.base)?;
        Ok(Wait::default())
    }

    /// Frees for the calls that follow; the returned work does so for the kernels that follow.
    pub fn free_in_order(&mut self, address: usize) -> Result<Work> {
        let allocation = self.freeable(address, |allocation| !allocation.is_host())?;
        ensure(!allocation.is_managed(), NOT_SUPPORTED)?;
        let id = allocation.id;
        self.set_live(address, false);
        Ok(Work::unconditional(move |_| {
            let mut driver = Driver::lock();
            if driver.memory.containing(address).is_some_and(|allocation| allocation.id == id) {
                driver.evict(address);
            }
        }))
    }
}

#[unsafe(no_mangle)]
extern "system" fn cuMemAllocAsync(out: Ptr<usize>, size: usize, stream: Handle) -> Code {
    call(|driver| {
        let stream = driver.resolve_stream(stream)?;
        driver.allocate_in_order(out, size, driver.devices[driver.device_of_stream(stream)].current_pool, stream)
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuMemAllocFromPoolAsync(out: Ptr<usize>, size: usize, pool: Handle, stream: Handle) -> Code {
    call(|driver| {
        let stream = driver.resolve_stream(stream)?;
        driver.allocate_in_order(out, size, pool, stream)
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuMemFreeAsync(address: usize, stream: Handle) -> Code {
    call(|driver| {
        let stream = driver.resolve_stream(stream)?;
        if address == 0 {
            return Ok(Wait::default());
        }
        match driver.active_capture(stream)? {
            Some(capture) => driver.check_free_node(driver.captures[capture].graph, address)?,
            None => driver.refuse_unsafe_call()?,
        }
        driver.submit(stream, Operation::Free(address))
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuMemPoolCreate(out: Ptr<Handle>, properties: Ptr<PoolProperties>) -> Code {
    call(|driver| {
        let properties = properties.read()?;
        let device = driver.device_for_pool(&properties)?;
        out.require()?;
        out.write(driver.pools.add(Pool::new(device, properties.max_size)))
    })
}

/// Allocations from the pool stay valid until they are freed.
#[unsafe(no_mangle)]
extern "system" fn cuMemPoolDestroy(pool: Handle) -> Code {
    call(|driver| {
        let device = &mut driver.devices[driver.pools.get(pool, INVALID_VALUE)?.device];
        ensure(device.default_pool != pool, INVALID_VALUE.because("a default pool cannot be destroyed"))?;
        if device.current_pool == pool {
            device.current_pool = device.default_pool;
        }
        driver.pools.remove(pool);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuMemPoolTrimTo(pool: Handle, _bytes_to_keep: usize) -> Code {
    call(|driver| driver.pools.get(pool, INVALID_VALUE).map(drop))
}

#[unsafe(no_mangle)]
extern "system" fn cuMemPoolGetAttribute(pool: Handle, attribute: u32, out: Ptr<u64>) -> Code {
    call(|driver| {
        let pool = driver.pools.get(pool, INVALID_VALUE)?;
        match attribute {
            1..RELEASE_THRESHOLD => out.cast().write(pool.reuse_policies[attribute as usize - 1]),
            RELEASE_THRESHOLD => out.write(pool.release_threshold),
            RESERVED_CURRENT | USED_CURRENT => out.write(pool.usage.current as u64),
            RESERVED_HIGH | USED_HIGH => out.write(pool.usage.high as u64),
            _ => Err(INVALID_VALUE),
        }
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuMemPoolSetAttribute(pool: Handle, attribute: u32, value: Ptr<u64>) -> Code {
    call(|driver| {
        let pool = driver.pools.get_mut(pool, INVALID_VALUE)?;
        match attribute {
            1..RELEASE_THRESHOLD => {
                pool.reuse_policies[attribute as usize - 1] = (value.cast::<i32>().read()? != 0).into()
            }
            RELEASE_THRESHOLD => pool.release_threshold = value.read()?,
            RESERVED_HIGH | USED_HIGH if value.read()? == 0 => pool.usage.high = pool.usage.current,
            _ => return Err(INVALID_VALUE),
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuMemPoolSetAccess(pool: Handle, accesses: Ptr<Access>, count: usize) -> Code {
    call(|driver| {
        driver.pools.get(pool, INVALID_VALUE)?;
        for Access { location, flags } in accesses.read_all(count)? {
            let device = driver.device_at(location)?;
            let pool = &mut driver.pools[pool];
            ensure(device != pool.device || flags == ACCESS_READ_WRITE, status::INVALID_DEVICE)?;
            ensure(flags == ACCESS_NONE || flags == ACCESS_READ_WRITE, INVALID_VALUE)?;
            pool.peers.retain(|&peer| peer != device);
            pool.peers.extend((flags == ACCESS_READ_WRITE).then_some(device));
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuMemPoolGetAccess(out: Ptr<u32>, pool: Handle, location: Ptr<Location>) -> Code {
    call(|driver| {
        let (pool, device) = (driver.pools.get(pool, INVALID_VALUE)?, driver.device_at(location.read()?)?);
        out.write(if device == pool.device || pool.peers.contains(&device) { ACCESS_READ_WRITE } else { ACCESS_NONE })
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuDeviceGetDefaultMemPool(out: Ptr<Handle>, device: i32) -> Code {
    call(|driver| out.write(driver.device(device)?.default_pool))
}

#[unsafe(no_mangle)]
extern "system" fn cuDeviceGetMemPool(out: Ptr<Handle>, device: i32) -> Code {
    call(|driver| out.write(driver.device(device)?.current_pool))
}

#[unsafe(no_mangle)]
extern "system" fn cuDeviceSetMemPool(device: i32, pool: Handle) -> Code {
    call(|driver| {
        ensure(driver.ordinal(device)? == driver.pools.get(pool, INVALID_VALUE)?.device, INVALID_VALUE)?;
        driver.device(device)?.current_pool = pool;
        Ok(())
    })
}
