//! Occupancy, as threads, blocks and shared memory limit it.

use super::function::Entry;
use crate::abi::prelude::*;
use crate::device::attributes::{
    BLOCKS_PER_MULTIPROCESSOR, MULTIPROCESSORS, SHARED_PER_MULTIPROCESSOR, SHARED_RESERVED_PER_BLOCK,
    THREADS_PER_MULTIPROCESSOR, WARP_SIZE,
};

const SHARED_GRANULARITY: u32 = 128;
const LAST_FLAG: u32 = 1;

type SharedForBlock = unsafe extern "system" fn(threads: i32) -> usize;

pub fn blocks_per_multiprocessor(entry: &Entry, threads: u32, dynamic_shared: usize) -> u32 {
    if threads > entry.max_threads() || dynamic_shared > entry.max_dynamic_shared() as usize {
        return 0;
    }
    let shared = entry.static_shared() + dynamic_shared as u32 + SHARED_RESERVED_PER_BLOCK;
    (THREADS_PER_MULTIPROCESSOR / threads.next_multiple_of(WARP_SIZE))
        .min(SHARED_PER_MULTIPROCESSOR / shared.next_multiple_of(SHARED_GRANULARITY))
        .min(BLOCKS_PER_MULTIPROCESSOR)
}

fn entry(function: Handle) -> Result<Entry> {
    locked(|driver| {
        let function = driver.as_function(function, 0)?;
        driver.entry(function)
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuOccupancyMaxActiveBlocksPerMultiprocessor(
    out: Ptr<u32>,
    function: Handle,
    threads: i32,
    shared: usize,
) -> Code {
    cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(out, function, threads, shared, 0)
}

#[unsafe(no_mangle)]
extern "system" fn cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    out: Ptr<u32>,
    function: Handle,
    threads: i32,
    shared: usize,
    flags: u32,
) -> Code {
    guard(|| {
        let entry = entry(function)?;
        ensure(threads > 0 && flags <= LAST_FLAG, INVALID_VALUE)?;
        out.write(blocks_per_multiprocessor(&entry, threads as u32, shared))
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuOccupancyMaxPotentialBlockSize(
    grid: Ptr<u32>,
    block: Ptr<u32>,
    function: Handle,
    shared_for_block: Option<SharedForBlock>,
    shared: usize,
    limit: i32,
) -> Code {
    cuOccupancyMaxPotentialBlockSizeWithFlags(grid, block, function, shared_for_block, shared, limit, 0)
}

#[unsafe(no_mangle)]
extern "system" fn cuOccupancyMaxPotentialBlockSizeWithFlags(
    grid: Ptr<u32>,
    block: Ptr<u32>,
    function: Handle,
    shared_for_block: Option<SharedForBlock>,
    shared: usize,
    limit: i32,
    flags: u32,
) -> Code {
    guard(|| {
        let entry = entry(function)?;
        ensure(limit >= 0 && flags <= LAST_FLAG, INVALID_VALUE)?;
        let limit = if limit == 0 { entry.max_threads() } else { entry.max_threads().min(limit as u32) };
        let (mut best_blocks, mut best_threads) = (0, 0);
        for threads in (1..=limit.div_ceil(WARP_SIZE)).rev().map(|warps| (warps * WARP_SIZE).min(limit)) {
            // SAFETY: the caller gave this function for this use, and the driver is not locked.
            let shared = shared_for_block.map_or(shared, |function| unsafe { function(threads as i32) });
            let blocks = blocks_per_multiprocessor(&entry, threads, shared);
            if blocks * threads > best_blocks * best_threads {
                (best_blocks, best_threads) = (blocks, threads);
            }
        }
        grid.write(best_blocks * MULTIPROCESSORS)?;
        block.write(best_threads)
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuOccupancyAvailableDynamicSMemPerBlock(
    out: Ptr<usize>,
    function: Handle,
    blocks: i32,
    threads: i32,
) -> Code {
    guard(|| {
        let entry = entry(function)?;
        ensure(blocks > 0 && threads > 0, INVALID_VALUE)?;
        ensure(blocks as u32 <= blocks_per_multiprocessor(&entry, threads as u32, 0), INVALID_VALUE)?;
        let share = SHARED_PER_MULTIPROCESSOR / blocks as u32 / SHARED_GRANULARITY * SHARED_GRANULARITY;
        out.write((share - entry.static_shared()).min(entry.max_dynamic_shared()) as usize)
    })
}
