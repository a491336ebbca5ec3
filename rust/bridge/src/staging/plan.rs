//! Which route a copy takes, and in what pieces. The thresholds are measured: see `docs/performance.md`.

use std::ops::Range;

use crate::arrays::{Direction, Host, Stores};

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

pub const LARGEST_PIECE: usize = 2 * MIB;

/// The bus moves this much in the time that it takes to start a transfer.
const START_COST: usize = 64 * KIB;

/// The pieces of these stay in the caches of the cores that read them, which on some hosts slows the bus to a third.
/// Demoting them halves a thread's speed, so it takes several threads to gain by it.
const SHORT_DOWNLOADS: Range<usize> = 2 * MIB..8 * MIB;
const SHORT_DOWNLOAD_THREADS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Route {
    /// One driver call on pageable memory.
    Pageable,
    /// One driver call on a pinned block.
    Pinned,
    /// Pieces through pinned blocks, on one or more threads.
    Pipeline,
}

pub fn route(way: Direction, host: Host, bytes: usize, threads: usize) -> Route {
    match (host, way) {
        // The driver can read native memory in place, and one thread does not stage it any faster.
        (Host::Native { .. }, _) if bytes < 4 * MIB || threads < 2 => Route::Pageable,
        (Host::Array { .. }, Direction::ToDevice) if bytes <= 256 * KIB => Route::Pageable,
        (Host::Array { .. }, Direction::FromDevice) if bytes <= 256 => Route::Pageable,
        (Host::Array { .. }, Direction::FromDevice) if bytes <= 256 * KIB => Route::Pinned,
        _ => Route::Pipeline,
    }
}

/// Whether an asynchronous copy of an array is shared among threads, and so waits for its stream. The driver waits in
/// every download to pageable memory, and in an upload that is larger than its own buffers.
pub fn takes_pipeline_in_stream(way: Direction, bytes: usize) -> bool {
    match way {
        Direction::ToDevice => bytes >= 2 * LARGEST_PIECE,
        Direction::FromDevice => bytes > 256 * KIB,
    }
}

/// How an upload that nothing waits for is cut and written. Streaming stores pay only for what outgrows the cache.
pub fn upload_in_stream(host: Host, bytes: usize) -> (Pieces, Stores) {
    (Pieces::of_size(host, bytes, MIB), if bytes < 256 * KIB { Stores::Cached } else { Stores::Streaming })
}

/// How a copy through pinned blocks is shared out.
pub struct Shares {
    pub pieces: Pieces,
    pub threads: usize,
    pub stores: Stores,
}

/// `row` is the width of a copy in rows, and `threads` how many there may be.
pub fn shares(way: Direction, host: Host, bytes: usize, row: Option<usize>, threads: usize) -> Shares {
    let in_rows = |pieces: Pieces| row.map_or(pieces, |width| pieces.in_rows_of(width));
    if way == Direction::FromDevice && SHORT_DOWNLOADS.contains(&bytes) && threads >= SHORT_DOWNLOAD_THREADS {
        let size = (bytes / (4 * SHORT_DOWNLOAD_THREADS)).next_multiple_of(4 * KIB);
        let pieces = in_rows(Pieces::of_size(host, bytes, size));
        return Shares { pieces, threads: SHORT_DOWNLOAD_THREADS.min(pieces.count()), stores: Stores::Demoting };
    }
    let pieces = in_rows(Pieces::for_pipeline(host, bytes));
    let threads = threads.min(pieces.useful_threads());
    let stores = match way {
        // Only the device reads a block.
        Direction::ToDevice => Stores::Streaming,
        // So many threads wait for the bus, and on some hosts it slows by a fifth if they do nothing but stream.
        Direction::FromDevice if threads >= 8 => Stores::Mixed,
        Direction::FromDevice => Stores::for_size(bytes),
    };
    Shares { pieces, threads, stores }
}

/// A copy cut into pieces. No cut splits an array element, because two threads would then write it.
#[derive(Clone, Copy)]
pub struct Pieces {
    bytes: usize,
    size: usize,
    skew: usize,
}

impl Pieces {
    /// Every piece costs a start, and the first and last overlap with nothing: the geometric mean balances the two.
    fn for_pipeline(host: Host, bytes: usize) -> Self {
        let size = (bytes as u64 * START_COST as u64).isqrt().min(LARGEST_PIECE as u64) as usize;
        Self::of_size(host, bytes, size.max(256 * KIB).next_multiple_of(4 * KIB))
    }

    /// The same in whole rows. Start and width must be whole elements, and a row must fit in a piece.
    fn in_rows_of(self, width: usize) -> Self {
        Self { bytes: self.bytes, size: (self.size / width).max(1) * width, skew: 0 }
    }

    pub fn of_size(host: Host, bytes: usize, size: usize) -> Self {
        Self { bytes, size, skew: host.skew() }
    }

    pub fn count(self) -> usize {
        (self.bytes + self.skew).div_ceil(self.size)
    }

    pub fn get(self, index: usize) -> Option<Range<usize>> {
        let cut = |index: usize| (index * self.size).saturating_sub(self.skew).min(self.bytes);
        (index < self.count()).then(|| cut(index)..cut(index + 1))
    }

    /// How many threads the copy can keep busy, with two pieces in flight on each. Waking one for less than a
    /// mebibyte costs more than it saves.
    fn useful_threads(self) -> usize {
        (self.count() / 2).min(self.bytes / MIB).max(1)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::arrays::Element;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..ProptestConfig::default() })]

        #[test]
        fn pieces_cover_the_copy_and_split_no_element(
            offset in 0..100usize, scale in 0..31u32, odd in 0..5000usize, most in 1..9usize,
        ) {
            let bytes = (1 << scale) + odd;
            let host = Host::Array { element: Element::Long, offset };
            let Shares { pieces, threads, .. } = shares(Direction::FromDevice, host, bytes, None, most);
            prop_assert!((1..=most).contains(&threads));
            let mut covered = 0;
            for piece in (0..).map_while(|index| pieces.get(index)) {
                prop_assert_eq!(piece.start, covered);
                prop_assert!(!piece.is_empty() && piece.len() <= LARGEST_PIECE);
                prop_assert!(piece.start == 0 || (offset + piece.start) % Element::LARGEST == 0);
                covered = piece.end;
            }
            prop_assert_eq!(covered, bytes);
        }

        #[test]
        fn pieces_of_rows_are_whole_rows(scale in 0..21u32, odd in 0..5000usize, height in 1..500usize) {
            let width = (1 << scale) + odd;
            let host = Host::Array { element: Element::Byte, offset: 3 };
            let pieces = shares(Direction::FromDevice, host, width * height, Some(width), 8).pieces;
            let mut covered = 0;
            for piece in (0..).map_while(|index| pieces.get(index)) {
                prop_assert_eq!(piece.start, covered);
                prop_assert!(!piece.is_empty() && piece.len() <= LARGEST_PIECE && piece.len() % width == 0);
                covered = piece.end;
            }
            prop_assert_eq!(covered, width * height);
        }
    }
}
