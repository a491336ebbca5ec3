//! One copy between host and device: its ends, its pieces, and what it comes after.

use std::ops::Range;

use super::driver::{self, DevicePointer, Status, Stream};
use super::plan::{self, Shares};
use super::rows::Rows;
use crate::arrays::{Direction, Host};

#[derive(Clone, Copy)]
pub struct Transfer {
    pub way: Direction,
    pub device: DevicePointer,
    pub host: Host,
    pub bytes: usize,
    /// Only for [`Self::run_in_rows`].
    pub rows: Option<Rows>,
}

impl Transfer {
    /// Waits for all that the driver's own copy in `stream` would, and fails as that would during a capture.
    ///
    /// # Safety
    /// The stream must be alive.
    pub unsafe fn wait_for_earlier_work(self, stream: Stream) -> Result<(), Status> {
        let mut byte = 0;
        // SAFETY: the caller's promise. The byte outlives the wait for its copy.
        unsafe {
            // Only work that is sent takes on a stream's ties: to the default stream, and from there to the default
            // stream of the context that has the memory. Waiting alone would not.
            if stream != Stream::DEFAULT || driver::is_of_other_context(self.device) {
                stream.copy(Direction::FromDevice, self.device, &mut byte, 1)?;
            }
            stream.synchronize()
        }
    }

    pub fn shares(self, threads: usize) -> Shares {
        plan::shares(self.way, self.host, self.bytes, self.rows.map(|rows| rows.width), threads)
    }

    /// Puts a piece of [`Self::shares`] on the bus, to or from `buffer`.
    ///
    /// # Safety
    /// As for [`Stream::copy`].
    pub unsafe fn send(self, stream: Stream, piece: Range<usize>, buffer: *mut u8) -> Result<(), Status> {
        // SAFETY: the caller's promise.
        unsafe {
            match self.rows {
                Some(rows) => stream.copy_rectangle(&rows.rectangle(self.way, self.device, piece, buffer)),
                None => stream.copy(self.way, self.device + piece.start, buffer, piece.len()),
            }
        }
    }

    pub fn suits_pipeline(self) -> bool {
        let needs_no_staging = matches!(self.host, Host::Native { address } if driver::is_known(address as *mut u8));
        let extent = self.rows.map_or(self.bytes, |rows| rows.extent(self.bytes));
        !needs_no_staging && driver::is_one_allocation(self.device, extent)
    }
}
