//! Instructions that combine values from the lanes of a warp.

use super::{Decoder, untyped};
use crate::code::{Collective, Combine, Dest, Meeting, Op, Source, Special, Tally, lanes_of, lanewise};
use crate::parse::tokens::Result;
use crate::types::Type;

const UNUSED: Source = Source::Immediate(0);

/// The members whose value passes `test`.
fn members_with(meeting: &Meeting<'_>, test: impl Fn(u64) -> bool) -> u32 {
    lanes_of(meeting.members).filter(|&lane| test(meeting.values[lane])).fold(0, |mask, lane| mask | 1 << lane)
}

fn members_alike(meeting: &Meeting<'_>) -> u32 {
    members_with(meeting, |value| value == meeting.values[meeting.lane])
}

impl Decoder<'_, '_> {
    /// Reads `d[|p], value, operands..., members`.
    fn collective(&mut self, result: Type, value: Type, has_operands: bool, combine: Combine) -> Result<Op> {
        let dests = [self.dest(result)?, self.second_dest()?];
        let value = self.source(value)?;
        let operands = if has_operands { [self.source(Type::B32)?, self.source(Type::B32)?] } else { [UNUSED; 2] };
        let members = if self.flag("sync") { Some(self.source(Type::B32)?) } else { None };
        Ok(Op::Collective(Box::new(Collective { members, value, operands, dests, combine })))
    }

    pub fn warp_barrier(&mut self) -> Result<Op> {
        self.need_one_of(&["sync"])?;
        Ok(Op::Collective(Box::new(Collective {
            members: Some(self.source(Type::B32)?),
            value: UNUSED,
            operands: [UNUSED; 2],
            dests: [Dest::SINK; 2],
            combine: Box::new(|_| (0, false)),
        })))
    }

    pub fn shuffle(&mut self) -> Result<Op> {
        self.ty(|ty| ty == Type::B32)?;
        let mode = self.need_one_of(&["up", "down", "bfly", "idx"])?;
        let upwards = mode == "up";
        let origin: fn(i32, i32, i32) -> i32 = match mode {
            "up" => |lane, step, _| lane - step,
            "down" => |lane, step, _| lane + step,
            "bfly" => |lane, flips, _| lane ^ flips,
            _ => |lane, index, segment| lane & segment | index & !segment,
        };
        let combine = move |meeting: &Meeting<'_>| {
            let (lane, [step, control]) = (meeting.lane as i32, meeting.operands.map(|operand| operand as i32));
            let segment = control >> 8 & 31;
            let bound = lane & segment | control & 31 & !segment;
            let origin = origin(lane, step & 31, segment);
            let in_range = if upwards { origin >= bound } else { origin <= bound };
            (meeting.values[if in_range { origin as usize } else { meeting.lane }], in_range)
        };
        self.collective(Type::B32, Type::B32, true, Box::new(combine))
    }

    /// `vote`, `match`, `redux` and `activemask`.
    pub fn survey(&mut self) -> Result<Op> {
        let ty = self.ty(|_| true)?;
        match self.opcode {
            "activemask" => {
                let sources = vec![Source::Special(Special::ActiveMask)];
                Ok(Op::Compute { dest: self.dest(Type::B32)?, sources, function: lanewise(|[mask, ..]| mask) })
            }
            "vote" => self.vote(ty),
            "match" => {
                self.require(untyped(ty))?;
                let combine: Combine = match self.need_one_of(&["any", "all"])? {
                    "any" => Box::new(|meeting| (members_alike(meeting).into(), false)),
                    _ => Box::new(|meeting| match members_alike(meeting) == meeting.members {
                        true => (meeting.members.into(), true),
                        false => (0, false),
                    }),
                };
                self.collective(Type::B32, ty, false, combine)
            }
            _ => self.reduce(ty),
        }
    }

    fn vote(&mut self, ty: Type) -> Result<Op> {
        let tally = match self.need_one_of(&["all", "any", "uni", "ballot"])? {
            "all" => Some(Tally::All),
            "any" => Some(Tally::Any),
            "uni" => Some(Tally::Uniform),
            _ => None,
        };
        self.require(ty == if tally.is_some() { Type::PRED } else { Type::B32 })?;
        let combine = move |meeting: &Meeting<'_>| {
            let ballot = members_with(meeting, |value| value != 0);
            (tally.map_or(ballot.into(), |tally| tally.of(ballot.count_ones(), meeting.members.count_ones())), false)
        };
        self.collective(ty, Type::PRED, false, Box::new(combine))
    }

    fn reduce(&mut self, ty: Type) -> Result<Op> {
        self.require(ty.bits == 32 && ty.format().is_none())?;
        let operation: fn(i128, i128) -> i128 = match self.need_one_of(&["add", "min", "max", "and", "or", "xor"])? {
            "add" => |a, b| a + b,
            "min" => i128::min,
            "max" => i128::max,
            "and" => |a, b| a & b,
            "or" => |a, b| a | b,
            _ => |a, b| a ^ b,
        };
        let combine = move |meeting: &Meeting<'_>| {
            let values = lanes_of(meeting.members).map(|lane| ty.number(meeting.values[lane]));
            (values.reduce(operation).unwrap_or(0) as u64, false)
        };
        self.collective(ty, ty, false, Box::new(combine))
    }
}
