//! The way of each kind of copy, and the blocking routes that take a single thread.

use std::ops::Range;

use super::driver::{self, Context, Status, Stream};
use super::plan::{self, LARGEST_PIECE, Pieces, Route};
use super::pool::{Lease, Role};
use super::transfer::Transfer;
use super::{pipeline, single_block};
use crate::arrays::{Access, Direction, Host, Stores};

const ERROR_OUT_OF_MEMORY: Status = 2;

/// Small enough to stay in the CPU's cache between our copy and the driver's.
const SCRATCH_BYTES: usize = 256 << 10;

impl Transfer {
    /// Does what `cuMemcpyHtoD` or `cuMemcpyDtoH` would, on up to `threads` threads. Whatever keeps it from staging,
    /// it falls back on that very function, so every error is the driver's own.
    ///
    /// # Safety
    /// The host range must be valid, and `access` fit for it on this thread.
    pub unsafe fn run(self, access: Access, threads: usize, recruit: pipeline::Recruit) -> Result<(), Status> {
        // SAFETY: the caller's promise.
        unsafe {
            let staged = match plan::route(self.way, self.host, self.bytes, threads) {
                Route::Pageable => None,
                Route::Pinned => self.through_pinned_block(access),
                Route::Pipeline if self.suits_pipeline() => {
                    pipeline::run(self, Stream::DEFAULT, access, threads, recruit)
                }
                Route::Pipeline => None,
            };
            staged.unwrap_or_else(|| self.through_pageable_memory(access))
        }
    }

    /// Does the copy in its place in `stream`, or returns `None` with nothing copied. The host memory is not used
    /// after the return.
    ///
    /// # Safety
    /// As for [`Self::run`], and the stream must be alive.
    pub unsafe fn run_in(
        self,
        stream: Stream,
        access: Access,
        threads: usize,
        recruit: pipeline::Recruit,
    ) -> Option<Result<(), Status>> {
        // SAFETY: the caller's promise, and only copies that fit a block are sent through one.
        unsafe {
            match self.way {
                _ if !stream.runs_work() => None,
                _ if plan::takes_pipeline_in_stream(self.way, self.bytes) => {
                    self.suits_pipeline().then(|| pipeline::run(self, stream, access, threads, recruit))?
                }
                Direction::ToDevice => single_block::upload(self, stream, access),
                Direction::FromDevice => single_block::download(self, stream, access),
            }
        }
    }

    /// Does what `cuMemcpy2D` would, or returns `None` with nothing copied.
    ///
    /// # Safety
    /// As for [`Self::run`]. The start and the width of a row must be whole elements.
    pub unsafe fn run_in_rows(
        self,
        access: Access,
        threads: usize,
        recruit: pipeline::Recruit,
    ) -> Option<Result<(), Status>> {
        if self.rows.is_some_and(|rows| rows.width > LARGEST_PIECE) || !self.suits_pipeline() {
            return None;
        }
        // SAFETY: the caller's promise.
        unsafe { pipeline::run(self, Stream::DEFAULT, access, threads, recruit) }
    }

    /// # Safety
    /// As for [`Self::run`], and the copy must fit in a block.
    unsafe fn through_pinned_block(self, access: Access) -> Option<Result<(), Status>> {
        let lease = Lease::take(Context::current().ok()?, Role::Caller)?;
        // SAFETY: the caller's promise.
        Some(unsafe { self.through(access, 0..self.bytes, lease.half(0)) })
    }

    /// # Safety
    /// As for [`Self::run`].
    unsafe fn through_pageable_memory(self, access: Access) -> Result<(), Status> {
        if let Host::Native { address } = self.host {
            // SAFETY: the caller's promise.
            return unsafe { driver::copy(self.way, self.device, address as *mut u8, self.bytes) };
        }
        // A range that spans allocations is for the driver to judge as a whole: it may be valid, if they are mapped
        // side by side, and if it is not then nothing may be written.
        let in_pieces = self.bytes > SCRATCH_BYTES && driver::is_one_allocation(self.device, self.bytes);
        let mut scratch = Vec::<u8>::new();
        scratch.try_reserve_exact(if in_pieces { SCRATCH_BYTES } else { self.bytes }).or(Err(ERROR_OUT_OF_MEMORY))?;
        // SAFETY: the scratch memory holds each range; the rest is the caller's promise.
        let mut copy = |range| unsafe { self.through(access, range, scratch.as_mut_ptr()) };
        if !in_pieces {
            return copy(0..self.bytes);
        }
        let pieces = Pieces::of_size(self.host, self.bytes, SCRATCH_BYTES);
        (0..).map_while(|index| pieces.get(index)).try_for_each(copy)
    }

    /// Copies `range` by one driver call on `buffer`.
    ///
    /// # Safety
    /// As for [`Self::run`], and `buffer` must hold the range.
    unsafe fn through(self, access: Access, range: Range<usize>, buffer: *mut u8) -> Result<(), Status> {
        // SAFETY: the caller's promise.
        unsafe {
            if self.way == Direction::ToDevice {
                self.host.transfer(access, self.way, range.clone(), buffer, Stores::Cached);
            }
            driver::copy(self.way, self.device + range.start, buffer, range.len())?;
            if self.way == Direction::FromDevice {
                self.host.transfer(access, self.way, range, buffer, Stores::Cached);
            }
        }
        Ok(())
    }
}
