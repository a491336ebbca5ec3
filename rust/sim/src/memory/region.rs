//! The check that a range of addresses lies in memory which a copy or memset may use.

use std::sync::Arc;

use super::pages::{self, Pages};
use crate::abi::prelude::*;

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
    /// New pinned memory that lives as long as the region.
    pub fn staging(size: usize) -> Result<Region> {
        let pages = Arc::new(Pages::new(size).ok_or(status::OUT_OF_MEMORY)?);
        let address = pages.address();
        Ok(Region { address, place: Place::Pinned, allocated: true, writable: true, _keep_mapped: Some(pages) })
    }

    pub fn require_writable(&self) -> Result {
        if self.writable { Ok(()) } else { Err(INVALID_VALUE.because("the destination is registered as read-only")) }
    }

    pub fn require_allocated(&self) -> Result {
        if self.allocated { Ok(()) } else { Err(INVALID_VALUE.because("the graph allocation is not allocated now")) }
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
}
