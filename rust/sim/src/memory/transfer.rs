//! A checked 3D copy, ready to run.

use std::ptr::{with_exposed_provenance, with_exposed_provenance_mut};

use super::region::{Place, Region};
use crate::abi::prelude::*;
use crate::abi::structs::{Copy3d, MEMORY_ARRAY, MEMORY_DEVICE, MEMORY_HOST, MEMORY_UNIFIED, Side3d};
use crate::device::attributes::MAX_PITCH;
use crate::stream::queue::Work;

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
    pub(super) fn bytes(&self) -> usize {
        self.extent.iter().product()
    }

    /// Where the source and the destination are.
    pub(super) fn places(&self) -> (Place, Place) {
        (self.source.region.place, self.destination.region.place)
    }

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
    pub(super) fn staged(self) -> Result<Transfer> {
        let [width, height, _] = self.extent;
        let staging = Side { region: Region::staging(self.bytes())?, pitch: width, slice: width * height };
        let first_half = Transfer { source: self.source, destination: staging, extent: self.extent };
        first_half.run();
        Ok(Transfer { source: first_half.destination, destination: self.destination, extent: self.extent })
    }
}

impl Driver {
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
}
