//! The memory behind `malloc` and `free` in kernels. Each module has its own.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use super::bytes::{Bytes, UNWRITTEN};
use crate::Allocation;

/// CUDA's default.
const HEAP_BYTES: u64 = 8 << 20;
const ALIGNMENT: u64 = 16;

#[derive(Default)]
pub struct Heap {
    /// Outlives every block in it, so a racing `free` cannot make an access invalid.
    arena: OnceLock<Bytes>,
    /// The size of each live block, by address.
    blocks: Mutex<BTreeMap<u64, u64>>,
}

impl Heap {
    fn blocks(&self) -> MutexGuard<'_, BTreeMap<u64, u64>> {
        self.blocks.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns 0 if there is no room.
    pub fn allocate(&self, size: u64) -> u64 {
        let arena = self.arena.get_or_init(|| Bytes::filled((HEAP_BYTES + ALIGNMENT) as usize, UNWRITTEN));
        let start = arena.address().next_multiple_of(ALIGNMENT);
        let mut blocks = self.blocks();
        let after = |(base, size): (&u64, &u64)| (base + size.max(&1)).next_multiple_of(ALIGNMENT);
        let tail = (blocks.last_key_value().map_or(start, after), start + HEAP_BYTES);
        let gaps = std::iter::once(start).chain(blocks.iter().map(after)).zip(blocks.keys().copied());
        let found = std::iter::once(tail).chain(gaps).find(|(from, to)| to - from >= size.max(1));
        found.map_or(0, |(base, _)| {
            blocks.insert(base, size);
            base
        })
    }

    /// Returns false if `address` is no live block.
    pub fn free(&self, address: u64) -> bool {
        self.blocks().remove(&address).is_some()
    }

    pub fn find(&self, address: u64) -> Option<Allocation> {
        let block = self.blocks().range(..=address).next_back().map(|(&base, &size)| (base, size));
        block.filter(|(base, size)| address - base < *size).map(|(base, size)| Allocation {
            base,
            size,
            writable: true,
        })
    }

    pub fn covers(&self, address: u64) -> bool {
        self.arena.get().is_some_and(|arena| address.wrapping_sub(arena.address()) < HEAP_BYTES + ALIGNMENT)
    }
}
