//! Memory as one running kernel sees it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::pages::Pages;
use super::space::{Allocation, Kind};
use crate::abi::prelude::*;
use crate::driver::lock;

pub struct KernelView {
    context: Handle,
    /// Keeps what the kernel has used mapped, even if it is freed meanwhile.
    used: Mutex<HashMap<usize, Option<Arc<Pages>>>>,
}

impl KernelView {
    pub fn new(context: Handle) -> KernelView {
        KernelView { context, used: Mutex::default() }
    }

    fn may_access(&self, driver: &Driver, allocation: &Allocation) -> bool {
        let Some(context) = driver.contexts.find(self.context) else { return false };
        let mapped = |devices: &[usize]| allocation.device == context.device || devices.contains(&context.device);
        match &allocation.kind {
            Kind::Device => allocation.context == self.context || context.peers.contains(&allocation.context),
            Kind::Pooled(pool) => mapped(driver.pools.find(*pool).map_or(&[], |pool| &pool.peers)),
            Kind::Graph(reservation) => mapped(&reservation.upgrade().map_or_else(Vec::new, |r| r.peers())),
            Kind::Managed(_) | Kind::Pinned { .. } | Kind::Registered { .. } => true,
        }
    }
}

// SAFETY: `used` keeps our own pages mapped. Whoever registers memory promises that it stays valid
// while kernels use it.
unsafe impl ferrule_ptx::Memory for KernelView {
    fn find(&self, address: u64) -> Option<ferrule_ptx::Allocation> {
        let driver = Driver::lock();
        let found = driver.memory.containing(usize::try_from(address).ok()?)?;
        (found.resident && self.may_access(&driver, found)).then(|| {
            lock(&self.used).insert(found.base, found.pages.clone());
            ferrule_ptx::Allocation { base: found.base as u64, size: found.size as u64, writable: found.is_writable() }
        })
    }

    fn describe(&self, address: u64) -> String {
        let driver = Driver::lock();
        let address = usize::try_from(address).unwrap_or(0);
        let place = driver.memory.describe(address);
        match driver.memory.containing(address) {
            Some(found) if !self.may_access(&driver, found) => {
                format!("{place}, which belongs to another context (device {}) without peer access", found.device)
            }
            _ => place,
        }
    }
}
