//! A context's flags, limits and cache settings. They are checked and remembered; none changes how kernels run.

use super::{MAP_HOST, check_flags};
use crate::abi::prelude::*;
use crate::code::function::{check_bank_config, check_cache_config};
use crate::device::attributes::SHARED_PER_BLOCK_OPT_IN;
use crate::stream::PRIORITIES;

const LIMIT_STACK_SIZE: usize = 0;
const LIMIT_SYNC_DEPTH: usize = 3;
const LIMIT_L2_FETCH_GRANULARITY: usize = 5;
const LIMIT_PERSISTING_L2_SIZE: usize = 6;
const LIMIT_SHARED_SIZE: usize = 7;
const LIMIT_GRAPHICS_ENABLED: usize = 8;
const LIMIT_GRAPHICS_FALLBACK: usize = 9;
const MAX_STACK_SIZE: usize = 512 << 10;
const FOUR_BYTE_BANKS: u32 = 1;

pub struct Config {
    /// By `CUlimit`.
    limits: [usize; 9],
    cache: u32,
}

impl Default for Config {
    fn default() -> Self {
        Config { limits: [1024, 1 << 20, 8 << 20, 0, 2048, 64, 0, SHARED_PER_BLOCK_OPT_IN as usize, 0], cache: 0 }
    }
}

impl Config {
    fn limit(&mut self, limit: u32) -> Result<&mut usize> {
        ensure(![LIMIT_SYNC_DEPTH, LIMIT_GRAPHICS_FALLBACK].contains(&(limit as usize)), status::UNSUPPORTED_LIMIT)?;
        self.limits.get_mut(limit as usize).ok_or(INVALID_VALUE)
    }
}

#[unsafe(no_mangle)]
extern "system" fn cuCtxGetLimit(out: Ptr<usize>, limit: u32) -> Code {
    call(|driver| out.write(*driver.current_mut()?.config.limit(limit)?))
}

#[unsafe(no_mangle)]
extern "system" fn cuCtxSetLimit(limit: u32, value: usize) -> Code {
    call(|driver| {
        let context = driver.current()?;
        driver.refuse_unsafe_call()?;
        let slot = driver.contexts[context].config.limit(limit)?;
        *slot = match limit as usize {
            LIMIT_STACK_SIZE if value <= MAX_STACK_SIZE => value.next_multiple_of(16),
            LIMIT_L2_FETCH_GRANULARITY if value <= 128 => value,
            LIMIT_STACK_SIZE | LIMIT_L2_FETCH_GRANULARITY => return Err(INVALID_VALUE),
            LIMIT_PERSISTING_L2_SIZE if value > 0 => return Err(status::UNSUPPORTED_LIMIT),
            LIMIT_SHARED_SIZE | LIMIT_GRAPHICS_ENABLED => return Err(status::NOT_PERMITTED),
            _ => value,
        };
        Ok(driver.idle(context))
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuCtxGetFlags(out: Ptr<u32>) -> Code {
    call(|driver| out.write(driver.contexts[driver.current_even_if_lost()?].flags))
}

#[unsafe(no_mangle)]
extern "system" fn cuCtxSetFlags(flags: u32) -> Code {
    call(|driver| {
        let handle = driver.current()?;
        check_flags(flags)?;
        driver.contexts[handle].flags = flags;
        if driver.is_primary(handle) {
            driver.devices[driver.contexts[handle].device].primary.flags = flags & !MAP_HOST;
            driver.contexts[handle].flags |= MAP_HOST;
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuCtxGetCacheConfig(out: Ptr<u32>) -> Code {
    call(|driver| out.write(driver.current_mut()?.config.cache))
}

#[unsafe(no_mangle)]
extern "system" fn cuCtxSetCacheConfig(config: u32) -> Code {
    call(|driver| {
        let context = driver.current_mut()?;
        check_cache_config(config)?;
        context.config.cache = config;
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuCtxGetSharedMemConfig(out: Ptr<u32>) -> Code {
    call(|driver| driver.current().and_then(|_| out.write(FOUR_BYTE_BANKS)))
}

/// The bank size is fixed, as on every current GPU, where this call is valid and has no effect.
#[unsafe(no_mangle)]
extern "system" fn cuCtxSetSharedMemConfig(config: u32) -> Code {
    call(|driver| driver.current().and_then(|_| check_bank_config(config)))
}

#[unsafe(no_mangle)]
extern "system" fn cuCtxGetStreamPriorityRange(least: Ptr<i32>, greatest: Ptr<i32>) -> Code {
    call(|driver| {
        driver.current()?;
        least.write_if_given(*PRIORITIES.end());
        greatest.write_if_given(*PRIORITIES.start());
        Ok(())
    })
}

/// With no profiler attached, the real driver too only checks the context.
#[unsafe(no_mangle)]
extern "system" fn cuProfilerStart() -> Code {
    call(|driver| driver.current().map(drop))
}

#[unsafe(no_mangle)]
extern "system" fn cuProfilerStop() -> Code {
    call(|driver| driver.current().map(drop))
}
