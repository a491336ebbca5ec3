//! The functions that the driver provides to device code: `printf`, `assert`, `malloc` and `free`.

use super::access::{Access, Use};
use super::step::Executor;
use super::{Outcome, fail, printf};
use crate::FaultKind;
use crate::code::{Builtin, Call, Space, lanes_of};

/// Longer strings are cut off.
const MAX_STRING_BYTES: u64 = 1 << 20;

impl Executor<'_> {
    pub fn call_builtin(&mut self, builtin: Builtin, call: &Call) -> Outcome<()> {
        let expected = match builtin {
            Builtin::Printf => 2,
            Builtin::AssertFail => 5,
            Builtin::Malloc | Builtin::Free => 1,
        };
        self.check_argument_count(call, expected)?;
        let (heap, frame) = (&self.grid.module.heap, self.path.frame);
        for lane in lanes_of(self.path.lanes) {
            let arguments: Vec<u64> = call.arguments.iter().map(|&slot| self.read_slot(slot, frame, lane)).collect();
            let result = match builtin {
                Builtin::Printf => self.printf(arguments[0], arguments[1], lane)?,
                Builtin::AssertFail => return self.fail_assertion(&arguments, lane),
                Builtin::Malloc => heap.allocate(arguments[0]),
                Builtin::Free if arguments[0] == 0 || heap.free(arguments[0]) => 0,
                Builtin::Free => {
                    let detail = format!("free of {:#x}, which is no live result of malloc", arguments[0]);
                    return fail(FaultKind::IllegalAddress, lane, detail);
                }
            };
            call.results.iter().for_each(|&slot| self.write_slot(slot, frame, lane, result));
        }
        self.path.resume();
        Ok(())
    }

    fn read(&self, address: u64, size: u32, lane: usize) -> Outcome<u64> {
        Ok(self.check(Access { space: Space::Generic, address, size, usage: Use::Read, lane })?.read())
    }

    fn string(&self, address: u64, limit: u64, lane: usize) -> Outcome<Vec<u8>> {
        let bytes = (0..limit.min(MAX_STRING_BYTES)).map(|i| Ok(self.read(address.wrapping_add(i), 1, lane)? as u8));
        bytes.take_while(|byte| !matches!(byte, Ok(0))).collect()
    }

    /// Returns the number of arguments, as CUDA's `printf` does.
    fn printf(&self, format: u64, mut cursor: u64, lane: usize) -> Outcome<u64> {
        if format == 0 {
            return Ok(u64::MAX);
        }
        let mut count = 0;
        let argument = |size: u32| {
            let address = cursor.checked_next_multiple_of(size.into()).unwrap_or(0);
            (cursor, count) = (address.wrapping_add(size.into()), count + 1);
            self.read(address, size, lane)
        };
        let string = |address, limit| self.string(address, limit, lane);
        let text = printf::format(&string(format, u64::MAX)?, argument, string)?;
        (self.grid.launch.print)(&text, false);
        Ok(count)
    }

    fn fail_assertion(&self, arguments: &[u64], lane: usize) -> Outcome<()> {
        let text = |index: usize| -> Outcome<String> {
            Ok(String::from_utf8_lossy(&self.string(arguments[index], u64::MAX, lane)?).into_owned())
        };
        let (condition, file, line, function) = (text(0)?, text(1)?, arguments[2], text(3)?);
        let ([bx, by, bz], [tx, ty, tz]) = (self.block, self.thread(lane));
        let place = format!("{file}:{line}: {function}: block: [{bx},{by},{bz}], thread: [{tx},{ty},{tz}]");
        (self.grid.launch.print)(format!("{place} Assertion `{condition}` failed.\n").as_bytes(), true);
        fail(FaultKind::Assert, lane, format!("assertion `{condition}` failed at {file}:{line}"))
    }
}
