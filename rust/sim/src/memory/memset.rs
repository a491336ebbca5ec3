//! Memsets. Every form is checked and run as a 2D memset.

use std::ptr::with_exposed_provenance_mut;

use super::region::{Place, Region};
use crate::abi::prelude::*;
use crate::abi::structs::Memset;
use crate::stream::operation::Operation;
use crate::stream::queue::{Wait, Work};

pub struct Fill {
    memset: Memset,
    region: Region,
}

impl Fill {
    pub fn into_work(self) -> Result<Work> {
        self.region.require_allocated()?;
        Ok(Work::new(move |_| {
            self.run();
            Ok(())
        }))
    }

    fn run(&self) {
        let Memset { pitch, value, element_size, width, height, .. } = self.memset;
        let (element, row_bytes) = (element_size as usize, width * element_size as usize);
        for y in 0..height {
            let row = with_exposed_provenance_mut::<u8>(self.region.address + y * pitch);
            // SAFETY: the region covers every row and is kept mapped. Each copy reads only what has been written.
            unsafe {
                row.copy_from(value.to_le_bytes().as_ptr(), element);
                let mut filled = element;
                while filled < row_bytes {
                    let more = filled.min(row_bytes - filled);
                    row.add(filled).copy_from(row, more);
                    filled += more;
                }
            }
        }
    }
}

impl Driver {
    /// Checks a memset. An empty one is `None`, whatever its address.
    pub fn fill(&self, memset: &Memset) -> Result<Option<Fill>> {
        let Memset { address, pitch, width, height, .. } = *memset;
        let element = memset.element_size as usize;
        if width == 0 || height == 0 {
            return Ok(None);
        }
        ensure([1, 2, 4].contains(&element), INVALID_VALUE)?;
        let aligned = address.is_multiple_of(element) && (height == 1 || pitch.is_multiple_of(element));
        ensure(aligned, INVALID_VALUE.because("the address and the pitch must be multiples of the element size"))?;
        let row_bytes = width.saturating_mul(element);
        ensure(height == 1 || row_bytes <= pitch, INVALID_VALUE.because("a row is longer than the pitch"))?;
        let size = (height - 1).saturating_mul(pitch).saturating_add(row_bytes);
        let region = self.region("memset", address, size, false)?;
        region.require_writable()?;
        Ok(Some(Fill { memset: *memset, region }))
    }
}

/// Even without a stream, a memset blocks only if the host could see its target.
fn set<T: Into<u32>>(
    address: usize,
    pitch: usize,
    value: T,
    [width, height]: [usize; 2],
    stream: Option<Handle>,
) -> Code {
    let memset = Memset { address, pitch, value: value.into(), element_size: size_of::<T>() as u32, width, height };
    call(|driver| {
        let asynchronous = stream.is_some();
        let stream = driver.resolve_stream(stream.unwrap_or(0))?;
        let Some(fill) = driver.fill(&memset)? else { return Ok(Wait::default()) };
        if asynchronous || fill.region.place == Place::Device {
            return driver.submit(stream, Operation::Memset(memset));
        }
        driver.active_capture(stream)?;
        Ok(driver.run_in_order(stream, fill.into_work()?))
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuMemsetD8_v2(address: usize, value: u8, count: usize) -> Code {
    set(address, 0, value, [count, 1], None)
}

#[unsafe(no_mangle)]
extern "system" fn cuMemsetD8Async(address: usize, value: u8, count: usize, stream: Handle) -> Code {
    set(address, 0, value, [count, 1], Some(stream))
}

#[unsafe(no_mangle)]
extern "system" fn cuMemsetD16_v2(address: usize, value: u16, count: usize) -> Code {
    set(address, 0, value, [count, 1], None)
}

#[unsafe(no_mangle)]
extern "system" fn cuMemsetD16Async(address: usize, value: u16, count: usize, stream: Handle) -> Code {
    set(address, 0, value, [count, 1], Some(stream))
}

#[unsafe(no_mangle)]
extern "system" fn cuMemsetD32_v2(address: usize, value: u32, count: usize) -> Code {
    set(address, 0, value, [count, 1], None)
}

#[unsafe(no_mangle)]
extern "system" fn cuMemsetD32Async(address: usize, value: u32, count: usize, stream: Handle) -> Code {
    set(address, 0, value, [count, 1], Some(stream))
}

#[unsafe(no_mangle)]
extern "system" fn cuMemsetD2D8_v2(address: usize, pitch: usize, value: u8, width: usize, height: usize) -> Code {
    set(address, pitch, value, [width, height], None)
}

#[unsafe(no_mangle)]
extern "system" fn cuMemsetD2D8Async(
    address: usize,
    pitch: usize,
    value: u8,
    width: usize,
    height: usize,
    stream: Handle,
) -> Code {
    set(address, pitch, value, [width, height], Some(stream))
}

#[unsafe(no_mangle)]
extern "system" fn cuMemsetD2D16_v2(address: usize, pitch: usize, value: u16, width: usize, height: usize) -> Code {
    set(address, pitch, value, [width, height], None)
}

#[unsafe(no_mangle)]
extern "system" fn cuMemsetD2D16Async(
    address: usize,
    pitch: usize,
    value: u16,
    width: usize,
    height: usize,
    stream: Handle,
) -> Code {
    set(address, pitch, value, [width, height], Some(stream))
}

#[unsafe(no_mangle)]
extern "system" fn cuMemsetD2D32_v2(address: usize, pitch: usize, value: u32, width: usize, height: usize) -> Code {
    set(address, pitch, value, [width, height], None)
}

#[unsafe(no_mangle)]
extern "system" fn cuMemsetD2D32Async(
    address: usize,
    pitch: usize,
    value: u32,
    width: usize,
    height: usize,
    stream: Handle,
) -> Code {
    set(address, pitch, value, [width, height], Some(stream))
}
