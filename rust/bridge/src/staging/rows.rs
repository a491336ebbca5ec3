//! Pitched device memory at one end of a copy whose host side has no gaps.

use std::ops::Range;
use std::ptr::null_mut;

use super::driver::{DevicePointer, End, Rectangle};
use crate::arrays::Direction;

const MEMORY_TYPE_HOST: u32 = 1;
const MEMORY_TYPE_DEVICE: u32 = 2;

/// The device's rows. Neither size is zero, and the pitch is at least the width.
#[derive(Clone, Copy)]
pub struct Rows {
    pub width: usize,
    pub pitch: usize,
}

impl Rows {
    /// How far the whole rows in `bytes` reach on the device.
    pub fn extent(self, bytes: usize) -> usize {
        (bytes / self.width - 1).saturating_mul(self.pitch).saturating_add(self.width)
    }

    /// The copy between `buffer` and `piece`, which is whole rows counted without their gaps from `device` on.
    pub fn rectangle(self, way: Direction, device: DevicePointer, piece: Range<usize>, buffer: *mut u8) -> Rectangle {
        let Self { width, pitch } = self;
        let end = |memory_type, host, device, pitch| End { x: 0, y: 0, memory_type, host, device, array: 0, pitch };
        let on_host = end(MEMORY_TYPE_HOST, buffer, 0, width);
        let on_device = end(MEMORY_TYPE_DEVICE, null_mut(), device + piece.start / width * pitch, pitch);
        let (source, destination) =
            if way == Direction::ToDevice { (on_host, on_device) } else { (on_device, on_host) };
        Rectangle { source, destination, width, height: piece.len() / width }
    }
}
