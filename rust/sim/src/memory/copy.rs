//! Copies. Every form is checked and run as a 3D copy, and blocks in the cases where the real driver does.

use std::ptr::{with_exposed_provenance, with_exposed_provenance_mut};
use std::sync::Arc;

use super::pages::{self, Pages};
use crate::abi::prelude::*;
use crate::abi::structs::{Copy2d, Copy3d, MEMORY_ARRAY, MEMORY_DEVICE, MEMORY_HOST, MEMORY_UNIFIED, Side2d, Side3d};
use crate::device::attributes::MAX_PITCH;
use crate::stream::operation::Operation;
use crate::stream::queue::{Wait, Work};

/// An asynchronous copy from pageable memory returns at once up to this size, having taken a copy of the source.
const STAGED_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    Device,
    Managed,
    Pinned,
    Pageable,
}

/// Checked addresses.
pub(super) struct Region {
    pub address: usize,
    pub place: Place,
    /// False for a graph allocation between its launches, which only a graph may name.
    allocated: bool,
    writable: bool,
    _keep_mapped: Option<Arc<Pages>>,
}

impl Region {
    pub fn require_writable(&self) -> Result {
        if self.writable { Ok(()) } else { Err(INVALID_VALUE.because("the destination is registered as read-only")) }
    }

    pub fn require_allocated(&self) -> Result {
        if self.allocated { Ok(()) } else { Err(INVALID_VALUE.because("the graph allocation is not allocated now")) }
    }
}

struct Side {
    region: Region,
    pitch: usize,
    slice: usize,
}

pub struct Transfer {
    source: Side,
    destination: Side,
    extent: [usize; 3],
}

impl Transfer {
    pub fn into_work(self) -> Result<Work> {
        self.source.region.require_allocated()?;
        self.destination.region.require_allocated()?;
        Ok(Work::new(move |_| {
            self.run();
            Ok(())
        }))
    }

    fn run(&self) {
        let [width, height, depth] = self.extent;
        for (z, y) in (0..depth).flat_map(|z| (0..height).map(move |y| (z, y))) {
            let row = |side: &Side| side.region.address + z * side.slice + y * side.pitch;
            let (from, to) =
                (with_exposed_provenance(row(&self.source)), with_exposed_provenance_mut(row(&self.destination)));
            // SAFETY: both regions cover every row. Ours are kept mapped, and the user's are valid by their promise.
            unsafe { std::ptr::copy::<u8>(from, to, width) }
        }
    }

    /// Takes a copy of the source now, so that the caller may reuse it.
    fn staged(self) -> Result<Transfer> {
        let [width, height, depth] = self.extent;
        let pages = Arc::new(Pages::new(width * height * depth).ok_or(status::OUT_OF_MEMORY)?);
        let region = Region {
            address: pages.address(),
            place: Place::Pinned,
            allocated: true,
            writable: true,
            _keep_mapped: Some(pages),
        };
        let staging = Side { region, pitch: width, slice: width * height };
        let first_half = Transfer { source: self.source, destination: staging, extent: self.extent };
        first_half.run();
        Ok(Transfer { source: first_half.destination, destination: self.destination, extent: self.extent })
    }
}

impl Driver {
    /// Checks that `size` bytes lie in one allocation or, if that is allowed, in pageable memory.
    pub(super) fn region(&self, role: &str, address: usize, size: usize, may_be_pageable: bool) -> Result<Region> {
        match self.memory.containing(address) {
            Some(found) if size <= found.end() - address => {
                let place = match found {
                    _ if found.is_host() => Place::Pinned,
                    _ if found.is_managed() => Place::Managed,
                    _ => Place::Device,
                };
                Ok(Region {
                    address,
                    place,
                    allocated: found.live || found.resident,
                    writable: found.is_writable(),
                    _keep_mapped: found.pages.clone(),
                })
            }
            None if may_be_pageable && !self.memory.is_reserved(address) && pages::is_mapped(address, size) => {
                Ok(Region { address, place: Place::Pageable, allocated: true, writable: true, _keep_mapped: None })
            }
            _ => {
                let place = self.memory.describe(address);
                Err(INVALID_VALUE.because(format!("the {role} needs {size} bytes from {address:#x}, {place}")))
            }
        }
    }

    fn side(&self, role: &str, side: &Side3d, [width, height, depth]: [usize; 3]) -> Result<Side> {
        let base = match side.memory_type {
            MEMORY_HOST => side.host,
            MEMORY_DEVICE | MEMORY_UNIFIED => side.device,
            MEMORY_ARRAY if side.array != 0 => return Err(INVALID_HANDLE),
            _ => return Err(INVALID_VALUE),
        };
        let layout = || {
            let pitch = if side.pitch == 0 { width } else { side.pitch };
            let rows = if side.height == 0 { height } else { side.height };
            let fits = (side.pitch == 0 || side.x.checked_add(width)? <= pitch)
                && (side.height == 0 || side.y.checked_add(height)? <= rows)
                && (height == 1 || pitch <= MAX_PITCH as usize);
            let slice = pitch.checked_mul(rows)?;
            let offset =
                |x: usize, y: usize, z: usize| z.checked_mul(slice)?.checked_add(y.checked_mul(pitch)?)?.checked_add(x);
            let address = base.checked_add(offset(side.x, side.y, side.z)?)?;
            (fits && base != 0).then_some((address, offset(width, height - 1, depth - 1)?, pitch, slice))
        };
        let (address, size, pitch, slice) = layout().ok_or_else(|| {
            INVALID_VALUE.because(format!("the {role} is null, or the copy does not fit its pitch and height"))
        })?;
        Ok(Side { region: self.region(role, address, size, side.memory_type != MEMORY_DEVICE)?, pitch, slice })
    }

    /// Checks a copy. An empty one is `None`, whatever its addresses.
    pub fn transfer(&self, copy: &Copy3d) -> Result<Option<Transfer>> {
        let extent = [copy.width, copy.height, copy.depth];
        if extent.contains(&0) {
            return Ok(None);
        }
        let source = self.side("source", &copy.source, extent)?;
        let destination = self.side("destination", &copy.destination, extent)?;
        destination.region.require_writable()?;
        Ok(Some(Transfer { source, destination, extent }))
    }

    fn copy(&mut self, copy: Copy3d, stream: Option<Handle>) -> Result<Wait> {
        let asynchronous = stream.is_some();
        let stream = self.resolve_stream(stream.unwrap_or(0))?;
        let Some(transfer) = self.transfer(&copy)? else { return Ok(Wait::default()) };
        if self.active_capture(stream)?.is_some() {
            return self.submit(stream, Operation::Copy(copy));
        }
        let small = transfer.extent.iter().product::<usize>() <= STAGED_BYTES;
        let (transfer, blocks) = match (transfer.source.region.place, transfer.destination.region.place) {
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
