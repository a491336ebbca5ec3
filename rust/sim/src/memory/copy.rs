//! The copy calls. Every form becomes a 3D copy, and blocks in the cases where the real driver does.

use super::region::Place;
use crate::abi::prelude::*;
use crate::abi::structs::{Copy2d, Copy3d, MEMORY_DEVICE, MEMORY_HOST, MEMORY_UNIFIED, Side2d, Side3d};
use crate::stream::operation::Operation;
use crate::stream::queue::{Wait, Work};

/// An asynchronous copy from pageable memory returns at once up to this size, having taken a copy of the source.
const STAGED_BYTES: usize = 1 << 20;

impl Driver {
    fn copy(&mut self, copy: Copy3d, stream: Option<Handle>) -> Result<Wait> {
        let asynchronous = stream.is_some();
        let stream = self.resolve_stream(stream.unwrap_or(0))?;
        let Some(transfer) = self.transfer(&copy)? else { return Ok(Wait::default()) };
        if self.active_capture(stream)?.is_some() {
            return self.submit(stream, Operation::Copy(copy));
        }
        let small = transfer.bytes() <= STAGED_BYTES;
        let (transfer, blocks) = match transfer.places() {
            (Place::Device, Place::Device) => (transfer, false),
            _ if !asynchronous => (transfer, true),
            (Place::Pageable, Place::Device | Place::Managed) if small => (transfer.staged()?, false),
            (Place::Pageable, _) | (_, Place::Pageable) | (Place::Pinned, Place::Pinned) => (transfer, true),
            _ => (transfer, false),
        };
        let work = transfer.into_work()?;
        Ok(if blocks { self.run_in_order(stream, work) } else { self.enqueue(stream, work, Vec::new()) })
    }

    /// Without a stream, a peer copy is ordered with the legacy streams of both contexts and of the current one.
    fn copy_between(&mut self, copy: Copy3d, contexts: [Handle; 2], stream: Option<Handle>) -> Result<Wait> {
        let legacy = |context| self.given_or_current(context).map(|context| self.contexts[context].legacy_stream);
        let others = [legacy(contexts[0])?, legacy(contexts[1])?];
        if stream.is_some() {
            return self.copy(copy, stream);
        }
        let own = self.resolve_stream(0)?;
        for stream in [own, others[0], others[1]] {
            self.active_capture(stream)?;
        }
        let earlier = others.into_iter().flat_map(|other| self.predecessors(other)).collect();
        // Only the copy's own wait matters: the others are for room in a queue.
        let _ = self.enqueue(own, Work::nothing(), earlier);
        let wait = self.copy(copy, None)?;
        let copied = Vec::from_iter(self.tail(own));
        for other in others {
            let _ = self.enqueue(other, Work::nothing(), copied.clone());
        }
        Ok(wait)
    }
}

fn linear((to_type, to): (u32, usize), (from_type, from): (u32, usize), size: usize) -> Copy3d {
    let side = |memory_type, address| match memory_type {
        MEMORY_HOST => Side3d { memory_type, host: address, ..Side3d::default() },
        _ => Side3d { memory_type, device: address, ..Side3d::default() },
    };
    Copy3d { source: side(from_type, from), destination: side(to_type, to), width: size, height: 1, depth: 1 }
}

fn copy_1d(to: (u32, usize), from: (u32, usize), size: usize, stream: Option<Handle>) -> Code {
    call(|driver| driver.copy(linear(to, from, size), stream))
}

fn copy_peer(to: usize, from: usize, contexts: [Handle; 2], size: usize, stream: Option<Handle>) -> Code {
    let copy = linear((MEMORY_DEVICE, to), (MEMORY_DEVICE, from), size);
    call(|driver| driver.copy_between(copy, contexts, stream))
}

fn copy_2d(copy: Ptr<Copy2d>, stream: Option<Handle>) -> Code {
    let side = |Side2d { x, y, memory_type, host, device, array, pitch }| Side3d {
        x,
        y,
        memory_type,
        host,
        device,
        array,
        pitch,
        ..Side3d::default()
    };
    call(|driver| {
        let Copy2d { source, destination, width, height } = copy.read()?;
        driver.copy(Copy3d { source: side(source), destination: side(destination), width, height, depth: 1 }, stream)
    })
}

fn copy_3d_peer(copy: Ptr<Copy3d>, stream: Option<Handle>) -> Code {
    call(|driver| {
        let copy = copy.read()?;
        driver.copy_between(copy, [copy.destination.context, copy.source.context], stream)
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuMemcpy(to: usize, from: usize, size: usize) -> Code {
    copy_1d((MEMORY_UNIFIED, to), (MEMORY_UNIFIED, from), size, None)
}

#[unsafe(no_mangle)]
extern "system" fn cuMemcpyAsync(to: usize, from: usize, size: usize, stream: Handle) -> Code {
    copy_1d((MEMORY_UNIFIED, to), (MEMORY_UNIFIED, from), size, Some(stream))
}

#[unsafe(no_mangle)]
extern "system" fn cuMemcpyHtoD_v2(to: usize, from: usize, size: usize) -> Code {
    copy_1d((MEMORY_DEVICE, to), (MEMORY_HOST, from), size, None)
}

#[unsafe(no_mangle)]
extern "system" fn cuMemcpyHtoDAsync_v2(to: usize, from: usize, size: usize, stream: Handle) -> Code {
    copy_1d((MEMORY_DEVICE, to), (MEMORY_HOST, from), size, Some(stream))
}

#[unsafe(no_mangle)]
extern "system" fn cuMemcpyDtoH_v2(to: usize, from: usize, size: usize) -> Code {
    copy_1d((MEMORY_HOST, to), (MEMORY_DEVICE, from), size, None)
}

#[unsafe(no_mangle)]
extern "system" fn cuMemcpyDtoHAsync_v2(to: usize, from: usize, size: usize, stream: Handle) -> Code {
    copy_1d((MEMORY_HOST, to), (MEMORY_DEVICE, from), size, Some(stream))
}

#[unsafe(no_mangle)]
extern "system" fn cuMemcpyDtoD_v2(to: usize, from: usize, size: usize) -> Code {
    copy_1d((MEMORY_DEVICE, to), (MEMORY_DEVICE, from), size, None)
}

#[unsafe(no_mangle)]
extern "system" fn cuMemcpyDtoDAsync_v2(to: usize, from: usize, size: usize, stream: Handle) -> Code {
    copy_1d((MEMORY_DEVICE, to), (MEMORY_DEVICE, from), size, Some(stream))
}

#[unsafe(no_mangle)]
extern "system" fn cuMemcpyPeer(to: usize, to_context: Handle, from: usize, from_context: Handle, size: usize) -> Code {
    copy_peer(to, from, [to_context, from_context], size, None)
}

#[unsafe(no_mangle)]
extern "system" fn cuMemcpyPeerAsync(
    to: usize,
    to_context: Handle,
    from: usize,
    from_context: Handle,
    size: usize,
    stream: Handle,
) -> Code {
    copy_peer(to, from, [to_context, from_context], size, Some(stream))
}

#[unsafe(no_mangle)]
extern "system" fn cuMemcpy2D_v2(copy: Ptr<Copy2d>) -> Code {
    copy_2d(copy, None)
}

#[unsafe(no_mangle)]
extern "system" fn cuMemcpy2DAsync_v2(copy: Ptr<Copy2d>, stream: Handle) -> Code {
    copy_2d(copy, Some(stream))
}

#[unsafe(no_mangle)]
extern "system" fn cuMemcpy2DUnaligned_v2(copy: Ptr<Copy2d>) -> Code {
    copy_2d(copy, None)
}

#[unsafe(no_mangle)]
extern "system" fn cuMemcpy3D_v2(copy: Ptr<Copy3d>) -> Code {
    call(|driver| driver.copy(copy.read()?, None))
}

#[unsafe(no_mangle)]
extern "system" fn cuMemcpy3DAsync_v2(copy: Ptr<Copy3d>, stream: Handle) -> Code {
    call(|driver| driver.copy(copy.read()?, Some(stream)))
}

#[unsafe(no_mangle)]
extern "system" fn cuMemcpy3DPeer(copy: Ptr<Copy3d>) -> Code {
    copy_3d_peer(copy, None)
}

#[unsafe(no_mangle)]
extern "system" fn cuMemcpy3DPeerAsync(copy: Ptr<Copy3d>, stream: Handle) -> Code {
    copy_3d_peer(copy, Some(stream))
}
