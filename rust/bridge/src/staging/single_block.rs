//! Asynchronous copies of arrays that fit in one pinned block. They go into the caller's own stream.

use super::driver::{self, Context, RelaxedCapture, Status, Stream};
use super::plan;
use super::pool::{Lease, Role};
use super::transfer::Transfer;
use crate::arrays::{Access, Direction, Stores};

/// Leaves the data in a block for the stream to fetch, and waits for nothing. `None` if no block is to be had.
///
/// # Safety
/// As for [`Transfer::run_in`], and the copy must fit in a block.
pub unsafe fn upload(transfer: Transfer, stream: Stream, access: Access) -> Option<Result<(), Status>> {
    let Transfer { way, device, host, bytes, .. } = transfer;
    let (pieces, stores) = plan::upload_in_stream(host, bytes);
    if pieces.count() > 1 && !driver::is_one_allocation(device, bytes) {
        return None;
    }
    let context = Context::current().ok()?;
    // SAFETY: the caller's promise.
    let id = unsafe { stream.id_in(context) }?;
    let (mut lease, room) = Lease::take_for_upload(context, id, bytes)?;
    let fetched = lease.queue().ok()?.events[0];
    // SAFETY: the caller's promise. The room is ours, and stays so until the stream has passed the event.
    unsafe {
        let sent = (0..).map_while(|index| pieces.get(index)).try_for_each(|piece| {
            let buffer = room.add(piece.start);
            host.transfer(access, way, piece.clone(), buffer, stores);
            transfer.send(stream, piece, buffer)
        });
        // This fails only in a context that is lost, which reads no more.
        let recorded = fetched.record(stream);
        lease.reserve_until(fetched);
        Some(sent.and(recorded))
    }
}

/// Waits for the stream and for the copy. `None` if no block is spare.
///
/// # Safety
/// As for [`upload`].
pub unsafe fn download(transfer: Transfer, stream: Stream, access: Access) -> Option<Result<(), Status>> {
    let context = Context::current().ok()?;
    let _relaxed = RelaxedCapture::new().ok()?;
    // SAFETY: the caller's promise. The block is off the bus when it is read, and when it goes back.
    unsafe {
        // Behind a long kernel, the block would be missed by other copies for as long.
        if let Err(status) = stream.synchronize() {
            return Some(Err(status));
        }
        let lease = Lease::take(context, Role::Helper)?;
        let (all, buffer) = (0..transfer.bytes, lease.half(0));
        let fetched = transfer.send(stream, all.clone(), buffer).and_then(|()| stream.synchronize());
        Some(fetched.map(|()| transfer.host.transfer(access, Direction::FromDevice, all, buffer, Stores::Cached)))
    }
}
