//! The simulated hardware: the limits of compute capability 9.0, on few multiprocessors so that grids sized to fill
//! the device stay small.

pub const ARCHITECTURE: u32 = 90;
pub const MULTIPROCESSORS: u32 = 4;
pub const WARP_SIZE: u32 = 32;
pub const MAX_THREADS_PER_BLOCK: u32 = 1024;
pub const MAX_BLOCK: [u32; 3] = [1024, 1024, 64];
pub const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65535, 65535];
pub const MAX_PITCH: u32 = i32::MAX as u32;
pub const THREADS_PER_MULTIPROCESSOR: u32 = 2048;
pub const BLOCKS_PER_MULTIPROCESSOR: u32 = 32;
pub const SHARED_PER_BLOCK: u32 = 48 << 10;
pub const SHARED_PER_BLOCK_OPT_IN: u32 = 227 << 10;
pub const SHARED_PER_MULTIPROCESSOR: u32 = 228 << 10;
pub const SHARED_RESERVED_PER_BLOCK: u32 = 1 << 10;
pub const CONSTANT_MEMORY: u32 = 64 << 10;
pub const PITCH_ALIGNMENT: u32 = 512;

const LAST_ATTRIBUTE: u32 = 147;

pub fn pci_bus(device: usize) -> u32 {
    device as u32 + 1
}

/// The value of a `CUdevice_attribute`. Every feature that is not modelled reads as 0.
pub fn value(attribute: u32, device: usize) -> Option<i32> {
    let value = match attribute {
        1 => MAX_THREADS_PER_BLOCK,
        2..=4 => MAX_BLOCK[attribute as usize - 2],
        5..=7 => MAX_GRID[attribute as usize - 5],
        8 => SHARED_PER_BLOCK,
        9 => CONSTANT_MEMORY,
        10 => WARP_SIZE,
        11 => MAX_PITCH,
        12 | 82 => 65536,           // registers per block and per multiprocessor
        13 | 36 => 1_000_000,       // core and memory clocks, in kHz
        14 | 30 => PITCH_ALIGNMENT, // texture and surface alignment
        15 | 31 => 1,               // copies and kernels overlap
        16 => MULTIPROCESSORS,
        19 | 91 | 99 | 113 => 1, // mapped and registered host memory
        // Programs print and divide by the texture and surface limits, so they are plausible though nothing uses them.
        21 | 22 | 56 | 70 => 131_072,
        23 | 57 => 65536,
        24..=26 | 58..=60 => 16384,
        27 | 28 | 42 | 45 | 46 | 49 | 52 | 53 | 55 | 61 | 63 | 64 | 66 | 67 | 73 | 74 | 77 => 32768,
        29 | 43 | 62 | 65 => 2048,
        47 | 48 => 8192,
        51 => 32,
        54 | 68 => 2046,
        69 => 1 << 28,
        71 => 65000,
        72 => 2_097_120,
        33 => pci_bus(device),
        37 => 64,      // memory bus width
        38 => 1 << 20, // L2 cache
        39 => THREADS_PER_MULTIPROCESSOR,
        40 => 2, // copy engines
        41 => 1, // unified addressing
        75 => ARCHITECTURE / 10,
        76 => ARCHITECTURE % 10,
        78..=80 => 1, // stream priorities, L1 caching
        81 => SHARED_PER_MULTIPROCESSOR,
        83 | 89 => 1, // managed memory, with concurrent access
        85 => device as u32,
        87 => 2,      // single to double precision speed
        90 | 95 => 1, // preemption, cooperative launch
        97 => SHARED_PER_BLOCK_OPT_IN,
        106 => BLOCKS_PER_MULTIPROCESSOR,
        111 => SHARED_RESERVED_PER_BLOCK,
        115 => 1,                     // memory pools
        126 => 1,                     // memory synchronisation domains
        131 | 134 => return Some(-1), // no NUMA node
        _ if (1..=LAST_ATTRIBUTE).contains(&attribute) => 0,
        _ => return None,
    };
    Some(value as i32)
}
