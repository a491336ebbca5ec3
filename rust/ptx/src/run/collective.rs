//! Warp-wide operations. Lanes leave their values and wait until every member has, wherever it is in the code.

use super::Grid;
use super::step::{Executor, ZEROS};
use super::warp::{Path, Wait, Warp};
use crate::code::{Collective, Meeting, Op, Row, WARP_SIZE, lanes_of};

#[derive(Default)]
pub struct Exchange {
    waiting: u32,
    members: [u32; WARP_SIZE],
    values: Row,
    operands: [[u64; 2]; WARP_SIZE],
}

impl Exchange {
    /// The waiting lanes whose members have all arrived with the same mask, or exited.
    fn complete(&self, alive: u32) -> u32 {
        let (mut unseen, mut complete) = (self.waiting, 0);
        while let Some(first) = lanes_of(unseen).next() {
            let members = self.members[first];
            let alike = lanes_of(unseen).fold(0, |mask, lane| mask | u32::from(self.members[lane] == members) << lane);
            complete |= if members & alive & !alike == 0 { alike } else { 0 };
            unseen &= !alike;
        }
        complete
    }
}

impl Executor<'_> {
    pub fn offer(&mut self, collective: &Collective) {
        let mut exchange = self.warp.exchange.take().unwrap_or_default();
        for lane in lanes_of(self.path.lanes) {
            exchange.members[lane] = collective.members.map_or(self.path.lanes, |mask| self.value(mask, lane) as u32);
            exchange.values[lane] = self.value(collective.value, lane);
            exchange.operands[lane] = collective.operands.map(|operand| self.value(operand, lane));
        }
        exchange.waiting |= self.path.lanes;
        self.warp.exchange = Some(exchange);
        self.path.wait = Wait::Lanes;
    }
}

impl Warp {
    pub fn members_awaited(&self, path: &Path) -> u32 {
        self.exchange.as_ref().map_or(0, |exchange| exchange.members[path.lanes.trailing_zeros() as usize])
    }

    pub fn complete_exchanges(&mut self, grid: &Grid<'_>) {
        let Some(exchange) = &mut self.exchange else { return };
        let complete = exchange.complete(self.alive);
        if complete == 0 {
            return;
        }
        exchange.waiting &= !complete;
        // A shuffle from a lane that takes no part reads 0.
        let mut values = ZEROS;
        lanes_of(complete).for_each(|lane| values[lane] = exchange.values[lane]);

        for index in 0..self.paths.len() {
            let path = &mut self.paths[index];
            let (lanes, Op::Collective(collective)) = (path.lanes & complete, &path.instruction(grid).op) else {
                continue;
            };
            if lanes == 0 {
                continue;
            }
            for lane in lanes_of(lanes) {
                let members = exchange.members[lane] & complete;
                let meeting = Meeting { lane, members, values: &values, operands: exchange.operands[lane] };
                let (value, predicate) = (collective.combine)(&meeting);
                for (dest, result) in collective.dests.iter().zip([value, predicate.into()]) {
                    self.storage.registers[path.frame.registers + dest.register as usize][lane] = result & dest.mask;
                }
            }
            let still_waiting = (lanes != path.lanes).then(|| path.split_off(path.lanes & !lanes));
            path.resume();
            self.paths.extend(still_waiting);
        }
    }
}
