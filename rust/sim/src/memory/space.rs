//! The one address space that all devices share with the host, and the accounts of what is allocated in it.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Weak};

use super::host::REGISTER_READ_ONLY;
use super::managed::Hints;
use super::pages::Pages;
use crate::abi::prelude::*;
use crate::driver::new_handle;
use crate::graph::memory::Reservation;
use crate::settings::settings;

/// Follows every allocation, so that a small overrun never lands in the next one.
const GAP: usize = 256;
/// The most that one pinned or managed allocation may take; they do not count against a device.
const MAX_HOST_ALLOCATION: u64 = 64 << 30;
/// Freed addresses are kept from reuse up to these limits, so that a stale pointer is recognised as one.
const QUARANTINED_ALLOCATIONS: usize = 256;
const QUARANTINED_BYTES: usize = if usize::BITS == 32 { 32 << 20 } else { 1 << 30 };

pub enum Kind {
    Device,
    Managed(Hints),
    Pinned {
        flags: u32,
    },
    Registered {
        flags: u32,
    },
    Pooled(Handle),
    /// Its addresses stay reserved while a graph can still allocate it.
    Graph(Weak<Reservation>),
}

pub struct Allocation {
    pub base: usize,
    pub size: usize,
    pub kind: Kind,
    pub device: usize,
    /// 0 for memory that outlives every context.
    pub context: Handle,
    /// The name of the module's variable that this is.
    pub variable: Option<String>,
    pub id: u64,
    pub sync_memops: bool,
    /// Whether it is allocated as the calls so far see it. Only then is it charged to its device.
    pub live: bool,
    /// Whether it is allocated as running work sees it. With stream-ordered memory this follows `live` later.
    pub resident: bool,
    /// `None` for registered memory, which is the user's.
    pub pages: Option<Arc<Pages>>,
}

impl Allocation {
    pub fn is_host(&self) -> bool {
        matches!(self.kind, Kind::Pinned { .. } | Kind::Registered { .. })
    }

    pub fn is_managed(&self) -> bool {
        matches!(self.kind, Kind::Managed(_))
    }

    pub fn is_on_device(&self) -> bool {
        !self.is_host() && !self.is_managed()
    }

    pub fn is_writable(&self) -> bool {
        !matches!(self.kind, Kind::Registered { flags } if flags & REGISTER_READ_ONLY != 0)
    }

    pub fn end(&self) -> usize {
        self.base + self.size
    }

    pub fn name(&self) -> String {
        let what = match (&self.variable, &self.kind) {
            (Some(name), _) => &format!("variable {name}"),
            (None, Kind::Device) => "device allocation",
            (None, Kind::Managed(_)) => "managed allocation",
            (None, Kind::Pinned { .. }) => "pinned allocation",
            (None, Kind::Registered { .. }) => "registered range",
            (None, Kind::Pooled(_)) => "stream-ordered allocation",
            (None, Kind::Graph(_)) => "graph allocation",
        };
        format!("the {}-byte {what} at {:#x}", self.size, self.base)
    }
}

#[derive(Default)]
pub struct AddressSpace {
    allocations: BTreeMap<usize, Allocation>,
    freed: BTreeMap<usize, Allocation>,
    freed_order: VecDeque<usize>,
    freed_bytes: usize,
}

fn at_or_before(map: &BTreeMap<usize, Allocation>, address: usize) -> Option<&Allocation> {
    map.range(..=address).next_back().map(|(_, allocation)| allocation)
}

impl AddressSpace {
    pub fn containing(&self, address: usize) -> Option<&Allocation> {
        at_or_before(&self.allocations, address).filter(|allocation| address < allocation.end())
    }

    pub fn containing_mut(&mut self, address: usize) -> Option<&mut Allocation> {
        let base = self.containing(address)?.base;
        self.starting_at(base)
    }

    pub fn live(&self, address: usize) -> Option<&Allocation> {
        self.containing(address).filter(|allocation| allocation.live)
    }

    pub fn starting_at(&mut self, base: usize) -> Option<&mut Allocation> {
        self.allocations.get_mut(&base)
    }

    pub fn overlapping(&self, address: usize, size: usize) -> Option<&Allocation> {
        at_or_before(&self.allocations, address.saturating_add(size - 1)).filter(|found| found.end() > address)
    }

    /// Whether the simulator holds the page of `address`, even if only as a gap or for a freed allocation.
    pub fn is_reserved(&self, address: usize) -> bool {
        let mut before = [&self.allocations, &self.freed].into_iter().filter_map(|map| at_or_before(map, address));
        before.any(|found| found.pages.as_ref().is_some_and(|pages| address - found.base < pages.length()))
    }

    /// Places a bad address relative to the allocation that was most likely meant.
    pub fn describe(&self, address: usize) -> String {
        const NEAR: usize = 1 << 26;
        let freed = at_or_before(&self.freed, address).filter(|freed| address < freed.end());
        if let Some(found) = self.containing(address).or(freed) {
            let state = if found.resident { "" } else { ", which has been freed" };
            return format!("at offset {} of {}{state}", address - found.base, found.name());
        }
        let before = at_or_before(&self.allocations, address);
        let before = before.map(|found| (address - found.end(), "past the end of", found));
        let after = self.allocations.range(address..).next().map(|(base, found)| (base - address, "before", found));
        match before.into_iter().chain(after).min_by_key(|nearest| nearest.0).filter(|nearest| nearest.0 < NEAR) {
            Some((distance, side, found)) => format!("{distance} bytes {side} {}", found.name()),
            None => "in no allocation".to_owned(),
        }
    }

    fn quarantine(&mut self, mut allocation: Allocation) {
        let Some(pages) = allocation.pages.as_ref().filter(|pages| pages.length() <= QUARANTINED_BYTES) else { return };
        pages.discard();
        self.freed_bytes += pages.length();
        self.freed_order.push_back(allocation.base);
        allocation.resident = false;
        self.freed.insert(allocation.base, allocation);
        while self.freed.len() > QUARANTINED_ALLOCATIONS || self.freed_bytes > QUARANTINED_BYTES {
            let oldest = self.freed_order.pop_front().and_then(|base| self.freed.remove(&base)?.pages);
            self.freed_bytes -= oldest.map_or(0, |pages| pages.length());
        }
    }
}

impl Driver {
    pub fn free_bytes(&self, device: usize) -> Result<usize> {
        Ok(settings()?.memory - self.devices[device].used_bytes)
    }

    pub fn check_room(&self, device: usize, size: usize) -> Result {
        let (free, total) = (self.free_bytes(device)?, settings()?.memory);
        if size > free {
            let room = format!("simulated device {device} has {free} of {total} free (FERRULE_SIM_MEMORY)");
            return Err(status::OUT_OF_MEMORY.because(format!("{size} bytes were requested, but {room}")));
        }
        Ok(())
    }

    /// Gives addresses to an allocation that is not yet live.
    pub fn reserve(&mut self, size: usize, kind: Kind, device: usize, context: Handle) -> Result<&mut Allocation> {
        let on_host = matches!(kind, Kind::Managed(_) | Kind::Pinned { .. });
        let allowed = if on_host { size as u64 <= MAX_HOST_ALLOCATION } else { size <= settings()?.memory };
        let pages = size.checked_add(GAP).filter(|_| allowed).and_then(Pages::new);
        let pages = pages.ok_or_else(|| status::OUT_OF_MEMORY.because(format!("there is no room for {size} bytes")))?;
        let allocation = self.track(pages.address(), size, kind, device, context);
        allocation.pages = Some(Arc::new(pages));
        Ok(allocation)
    }

    pub(super) fn track(
        &mut self,
        base: usize,
        size: usize,
        kind: Kind,
        device: usize,
        context: Handle,
    ) -> &mut Allocation {
        let allocation = Allocation {
            base,
            size,
            sync_memops: !matches!(kind, Kind::Pinned { .. } | Kind::Registered { .. }),
            kind,
            device,
            context,
            variable: None,
            id: new_handle() as u64,
            live: false,
            resident: false,
            pages: None,
        };
        self.memory.allocations.entry(base).insert_entry(allocation).into_mut()
    }

    pub fn allocate(&mut self, size: usize, kind: Kind, device: usize, context: Handle) -> Result<&mut Allocation> {
        if matches!(kind, Kind::Device | Kind::Pooled(_)) {
            self.check_room(device, size)?;
        }
        let base = self.reserve(size, kind, device, context)?.base;
        self.set_live(base, true);
        let allocation = self.memory.starting_at(base).ok_or(status::UNKNOWN)?;
        allocation.resident = true;
        Ok(allocation)
    }

    /// Charges an allocation to its device and pool, which must have room, or refunds it.
    pub fn set_live(&mut self, base: usize, live: bool) {
        let Some(allocation) = self.memory.starting_at(base).filter(|allocation| allocation.live != live) else {
            return;
        };
        allocation.live = live;
        let (size, device) = (allocation.size, &mut self.devices[allocation.device]);
        if allocation.is_on_device() {
            device.used_bytes = if live { device.used_bytes + size } else { device.used_bytes - size };
        }
        let usage = match allocation.kind {
            Kind::Pooled(pool) => self.pools.find_mut(pool).map(|pool| &mut pool.usage),
            Kind::Graph(_) => Some(&mut device.graph_memory),
            _ => None,
        };
        match usage {
            Some(usage) if live => usage.add(size),
            Some(usage) => usage.current -= size,
            None => {}
        }
    }

    pub fn release(&mut self, base: usize) {
        self.set_live(base, false);
        self.evict(base);
    }

    /// Ends an allocation for running work. A later launch of its graph may have made it live again already.
    pub fn evict(&mut self, base: usize) {
        let Some(allocation) = self.memory.starting_at(base) else { return };
        allocation.resident = false;
        if allocation.live || matches!(&allocation.kind, Kind::Graph(reservation) if reservation.strong_count() > 0) {
            allocation.pages.iter().for_each(|pages| pages.discard());
        } else if let Some(allocation) = self.memory.allocations.remove(&base) {
            self.memory.quarantine(allocation);
        }
    }

    fn release_where(&mut self, unwanted: impl Fn(&Allocation) -> bool) {
        let bases: Vec<_> = self.memory.allocations.values().filter(|&a| unwanted(a)).map(|a| a.base).collect();
        bases.into_iter().for_each(|base| self.release(base));
    }

    pub fn release_memory_of(&mut self, context: Handle) {
        self.release_where(|allocation| allocation.context == context);
    }

    pub fn release_stream_ordered_memory(&mut self) {
        self.release_where(|allocation| matches!(allocation.kind, Kind::Pooled(_) | Kind::Graph(_)));
    }

    /// Gives back the addresses of graph allocations that no graph can make any more.
    pub fn release_unused_reservations(&mut self) {
        self.release_where(|allocation| {
            let orphaned = matches!(&allocation.kind, Kind::Graph(reservation) if reservation.strong_count() == 0);
            orphaned && !allocation.live && !allocation.resident
        });
    }
}
