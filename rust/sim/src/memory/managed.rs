//! Managed memory. Nothing migrates; advice and prefetches are remembered, page by page, for the range queries.

use std::collections::BTreeMap;
use std::ops::Range;

use super::pages::PAGE;
use super::space::Kind;
use crate::abi::prelude::*;
use crate::abi::structs::{LOCATION_DEVICE, LOCATION_HOST, Location};

const ATTACH_GLOBAL: u32 = 1;
const ATTACH_HOST: u32 = 2;
const ATTACH_SINGLE: u32 = 4;

const DEVICE_CPU: i32 = -1;
const DEVICE_INVALID: i32 = -2;

#[derive(Clone, Default)]
struct PageHints {
    read_mostly: bool,
    preferred: Option<i32>,
    last_prefetch: Option<i32>,
    accessed_by: Vec<i32>,
}

/// Runs of pages with the same hints, by their first page.
pub struct Hints(BTreeMap<usize, PageHints>);

impl Default for Hints {
    fn default() -> Self {
        Hints(BTreeMap::from([(0, PageHints::default())]))
    }
}

impl Hints {
    fn runs(&mut self, pages: Range<usize>) -> Vec<&mut PageHints> {
        for boundary in [pages.start, pages.end] {
            let before = self.0.range(..=boundary).next_back().map(|(_, hints)| hints.clone());
            self.0.insert(boundary, before.unwrap_or_default());
        }
        self.0.range_mut(pages).map(|(_, hints)| hints).collect()
    }
}

impl Driver {
    fn hints(&mut self, address: usize, size: usize) -> Result<Vec<&mut PageHints>> {
        let allocation = self.memory.containing_mut(address).ok_or(INVALID_VALUE)?;
        ensure(size > 0 && size <= allocation.end() - address, INVALID_VALUE)?;
        let offset = address - allocation.base;
        let Kind::Managed(hints) = &mut allocation.kind else { return Err(INVALID_VALUE) };
        Ok(hints.runs(offset / PAGE..(offset + size).div_ceil(PAGE)))
    }

    fn processor(&self, location: Location) -> Result<i32> {
        match location.kind {
            LOCATION_DEVICE => self.ordinal(location.id).map(|_| location.id),
            LOCATION_HOST => Ok(DEVICE_CPU),
            3 | 4 => Err(NOT_SUPPORTED.because("the simulator does not model NUMA nodes")),
            _ => Err(INVALID_VALUE),
        }
    }

    fn range_attribute(&mut self, out: Ptr<i32>, bytes: usize, attribute: u32, address: usize, size: usize) -> Result {
        let runs = self.hints(address, size)?;
        if attribute == 3 {
            ensure(bytes > 0 && bytes.is_multiple_of(4), INVALID_VALUE)?;
            out.require_all(bytes / 4)?;
            let everywhere = |id: &i32| runs.iter().all(|run| run.accessed_by.contains(id));
            let ids = runs[0].accessed_by.iter().copied().filter(everywhere).chain(std::iter::repeat(DEVICE_INVALID));
            return ids.take(bytes / 4).enumerate().try_for_each(|(index, id)| out.at(index).write(id));
        }
        let common =
            |get: fn(&PageHints) -> Option<i32>| get(runs[0]).filter(|&id| runs.iter().all(|run| get(run) == Some(id)));
        let kind = |id: Option<i32>| id.map_or(0, |id| if id == DEVICE_CPU { LOCATION_HOST } else { LOCATION_DEVICE });
        ensure(bytes == 4, INVALID_VALUE)?;
        out.write(match attribute {
            1 => runs.iter().all(|run| run.read_mostly).into(),
            2 | 6 => common(|run| run.preferred).unwrap_or(DEVICE_INVALID),
            4 | 8 => common(|run| run.last_prefetch).unwrap_or(DEVICE_INVALID),
            5 => kind(common(|run| run.preferred)) as i32,
            7 => kind(common(|run| run.last_prefetch)) as i32,
            _ => return Err(INVALID_VALUE),
        })
    }
}

fn location_of(device: i32) -> Location {
    Location { kind: if device == DEVICE_CPU { LOCATION_HOST } else { LOCATION_DEVICE }, id: device }
}

#[unsafe(no_mangle)]
extern "system" fn cuMemAllocManaged(out: Ptr<usize>, size: usize, flags: u32) -> Code {
    call(|driver| {
        driver.current()?;
        ensure(flags == ATTACH_GLOBAL || flags == ATTACH_HOST, INVALID_VALUE)?;
        driver.allocate_for_user(out, size, Kind::Managed(Hints::default()))
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuMemAdvise(address: usize, size: usize, advice: u32, device: i32) -> Code {
    cuMemAdvise_v2(address, size, advice, location_of(device))
}

#[unsafe(no_mangle)]
extern "system" fn cuMemAdvise_v2(address: usize, size: usize, advice: u32, location: Location) -> Code {
    call(|driver| {
        driver.refuse_unsafe_call()?;
        let processor = driver.processor(location);
        for run in driver.hints(address, size)? {
            match advice {
                1 | 2 => run.read_mostly = advice == 1,
                3 => run.preferred = Some(processor.clone()?),
                4 => run.preferred = None,
                5 | 6 => {
                    let processor = processor.clone()?;
                    run.accessed_by.retain(|&id| id != processor);
                    run.accessed_by.extend((advice == 5).then_some(processor));
                }
                _ => return Err(INVALID_VALUE),
            }
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuMemPrefetchAsync(address: usize, size: usize, device: i32, stream: Handle) -> Code {
    cuMemPrefetchAsync_v2(address, size, location_of(device), 0, stream)
}

#[unsafe(no_mangle)]
extern "system" fn cuMemPrefetchAsync_v2(
    address: usize,
    size: usize,
    to: Location,
    flags: u32,
    stream: Handle,
) -> Code {
    call(|driver| {
        let (stream, processor) = (driver.resolve_stream(stream)?, driver.processor(to)?);
        ensure(flags == 0, INVALID_VALUE)?;
        driver.refuse_if_capturing(stream)?;
        driver.hints(address, size)?.into_iter().for_each(|run| run.last_prefetch = Some(processor));
        Ok(())
    })
}

/// With concurrent managed access every stream may use all managed memory, so a valid attachment changes nothing.
#[unsafe(no_mangle)]
extern "system" fn cuStreamAttachMemAsync(stream: Handle, address: usize, size: usize, flags: u32) -> Code {
    call(|driver| {
        let stream = driver.resolve_stream(stream)?;
        let single = flags == ATTACH_SINGLE && !driver.is_legacy(stream);
        ensure(single || flags == ATTACH_GLOBAL || flags == ATTACH_HOST, INVALID_VALUE)?;
        let allocation = driver.memory.live(address).filter(|found| found.is_managed()).ok_or(INVALID_VALUE)?;
        ensure(allocation.base == address && (size == 0 || size == allocation.size), INVALID_VALUE)
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuMemRangeGetAttribute(
    out: Ptr<i32>,
    bytes: usize,
    attribute: u32,
    address: usize,
    size: usize,
) -> Code {
    call(|driver| driver.range_attribute(out, bytes, attribute, address, size))
}

#[unsafe(no_mangle)]
extern "system" fn cuMemRangeGetAttributes(
    outs: Ptr<Ptr<i32>>,
    bytes: Ptr<usize>,
    attributes: Ptr<u32>,
    count: usize,
    address: usize,
    size: usize,
) -> Code {
    call(|driver| {
        let (outs, bytes, attributes) = (outs.read_all(count)?, bytes.read_all(count)?, attributes.read_all(count)?);
        (0..count).try_for_each(|i| driver.range_attribute(outs[i], bytes[i], attributes[i], address, size))
    })
}
