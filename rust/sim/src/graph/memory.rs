//! Graph allocations: an address is fixed when the node is made, and each launch allocates it anew.

use std::sync::Arc;

use crate::abi::prelude::*;
use crate::abi::structs::{Access, AllocParams, LOCATION_DEVICE, Location, PoolProperties};
use crate::memory::pool::{ACCESS_READ_WRITE, ALLOCATION_PINNED};
use crate::memory::space::Kind;
use crate::stream::operation::Operation;
use crate::stream::queue::Work;

const USED_CURRENT: u32 = 0;
const USED_HIGH: u32 = 1;
const RESERVED_CURRENT: u32 = 2;
const RESERVED_HIGH: u32 = 3;

pub struct Reservation {
    /// Its access list points into `access`.
    pub params: AllocParams,
    access: Vec<Access>,
}

impl Reservation {
    /// The devices that were given access.
    pub fn peers(&self) -> Vec<usize> {
        let granted = self.access.iter().filter(|access| access.flags == ACCESS_READ_WRITE);
        granted.map(|access| access.location.id as usize).collect()
    }
}

fn allocates(operation: &Operation, address: usize) -> bool {
    matches!(operation, Operation::Allocate(reservation) if reservation.params.address == address)
}

impl Driver {
    pub fn reserve_for_graph(&mut self, device: usize, bytes: usize, access: Vec<Access>) -> Result<Arc<Reservation>> {
        let allocation = self.reserve(bytes, Kind::Device, device, 0)?;
        let pool = PoolProperties {
            allocation_type: ALLOCATION_PINNED,
            handle_types: 0,
            location: Location { kind: LOCATION_DEVICE, id: device as i32 },
            security_attributes: 0,
            max_size: 0,
            usage_and_reserved: [0; 56],
        };
        let list = if access.is_empty() { 0 } else { Ptr::lend(&access).address() };
        let params = AllocParams { pool, access: list, access_count: access.len(), bytes, address: allocation.base };
        let reservation = Arc::new(Reservation { params, access });
        allocation.kind = Kind::Graph(Arc::downgrade(&reservation));
        Ok(reservation)
    }

    /// Reserves what `params` describes, and writes the address back into it.
    pub(super) fn reserve_as_asked(&mut self, params: Ptr<AllocParams>) -> Result<Arc<Reservation>> {
        let asked = params.read()?;
        let device = self.device_for_pool(&asked.pool)?;
        ensure(asked.bytes > 0 && asked.access_count <= self.devices.len(), INVALID_VALUE)?;
        let access: Vec<Access> = Ptr::from_caller(asked.access).read_all(asked.access_count)?;
        access.iter().try_for_each(|access| self.device_at(access.location).map(drop))?;
        let reservation = self.reserve_for_graph(device, asked.bytes, access)?;
        params.write(AllocParams { address: reservation.params.address, ..asked })?;
        Ok(reservation)
    }

    /// Allocates for the calls that follow; the returned work does so for the kernels that follow.
    pub fn map_reservation(&mut self, reservation: &Arc<Reservation>) -> Result<Work> {
        let AllocParams { address, bytes, pool, .. } = reservation.params;
        self.check_room(pool.location.id as usize, bytes)?;
        self.set_live(address, true);
        let reservation = reservation.clone();
        Ok(Work::unconditional(move |_| {
            if let Some(allocation) = Driver::lock().memory.starting_at(reservation.params.address) {
                allocation.resident = true;
            }
        }))
    }

    /// The addresses that `operations` would allocate, but that are allocated already.
    pub(super) fn still_allocated(&self, operations: &[Operation]) -> Vec<usize> {
        let addresses = operations.iter().filter_map(|operation| match operation {
            Operation::Allocate(reservation) => Some(reservation.params.address),
            _ => None,
        });
        addresses.filter(|&address| self.memory.live(address).is_some()).collect()
    }

    /// A graph may free a graph allocation, once.
    pub fn check_free_node(&self, graph: Handle, address: usize) -> Result {
        let found = self.memory.containing(address).filter(|found| found.base == address);
        let of_a_graph = found.is_some_and(|found| matches!(found.kind, Kind::Graph(_)));
        ensure(of_a_graph, INVALID_VALUE.because("a graph can free only what a graph has allocated"))?;
        let mut freeing =
            self.nodes.values().filter(|node| matches!(node.operation, Operation::Free(a) if a == address));
        let repeated = freeing
            .any(|node| node.graph == graph || self.operations(node.graph).any(|other| allocates(other, address)));
        ensure(
            !repeated,
            INVALID_VALUE.because("this graph, or the one that allocates it, frees the allocation already"),
        )
    }
}

#[unsafe(no_mangle)]
extern "system" fn cuDeviceGetGraphMemAttribute(device: i32, attribute: u32, out: Ptr<u64>) -> Code {
    call(|driver| {
        let usage = &driver.device(device)?.graph_memory;
        match attribute {
            USED_CURRENT | RESERVED_CURRENT => out.write(usage.current as u64),
            USED_HIGH | RESERVED_HIGH => out.write(usage.high as u64),
            _ => Err(INVALID_VALUE),
        }
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuDeviceSetGraphMemAttribute(device: i32, attribute: u32, value: Ptr<u64>) -> Code {
    call(|driver| {
        let usage = &mut driver.device(device)?.graph_memory;
        ensure([USED_HIGH, RESERVED_HIGH].contains(&attribute) && value.read()? == 0, INVALID_VALUE)?;
        usage.high = usage.current;
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuDeviceGraphMemTrim(device: i32) -> Code {
    call(|driver| driver.ordinal(device).map(|_| driver.release_unused_reservations()))
}
