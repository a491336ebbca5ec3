//! Comparisons and selections.

use std::cmp::Ordering;

use super::Decoder;
use crate::code::{Dest, Op, lanewise};
use crate::parse::tokens::Result;
use crate::types::Type;

const LESS: u8 = 1;
const EQUAL: u8 = 2;
const GREATER: u8 = 4;
const UNORDERED: u8 = 8;

/// A comparison operator, as the set of outcomes for which it holds.
#[derive(Clone, Copy)]
pub struct Relation(u8);

impl Relation {
    pub fn named(name: &str) -> Option<Relation> {
        Some(Relation(match name {
            "eq" => EQUAL,
            "ne" => LESS | GREATER,
            "lt" | "lo" => LESS,
            "le" | "ls" => LESS | EQUAL,
            "gt" | "hi" => GREATER,
            "ge" | "hs" => GREATER | EQUAL,
            "num" => LESS | EQUAL | GREATER,
            "nan" => UNORDERED,
            "equ" | "neu" | "ltu" | "leu" | "gtu" | "geu" => Relation::named(&name[..2])?.0 | UNORDERED,
            _ => return None,
        }))
    }

    #[inline]
    pub fn holds(self, outcome: Option<Ordering>) -> bool {
        self.0 & outcome.map_or(UNORDERED, |ordering| 1 << (ordering as i8 + 1)) != 0
    }
}

#[inline]
fn order(ty: Type, flushes: bool, a: u64, b: u64) -> Option<Ordering> {
    match ty.format() {
        Some(format) if flushes => format.decode(format.flush(a)).partial_cmp(&format.decode(format.flush(b))),
        Some(format) => format.decode(a).partial_cmp(&format.decode(b)),
        None => Some(ty.number(a).cmp(&ty.number(b))),
    }
}

impl Decoder<'_, '_> {
    /// `set` and `setp`.
    pub fn compare(&mut self) -> Result<Op> {
        let result = if self.opcode == "set" { self.ty(|ty| matches!(ty.bits, 16 | 32))? } else { Type::PRED };
        let ty = self.ty(|ty| ty.bits >= 16)?;
        let relation = self.modifier(Relation::named).ok_or_else(|| self.refusal())?;
        self.require(ty.format().is_some() || relation.0 & UNORDERED == 0)?;
        let (element, flushes) = (ty.element(), ty.format().is_some() && self.flag("ftz"));
        let holds = move |a: u64, b: u64| relation.holds(order(element, flushes, a, b));

        let logic = self.one_of(&["and", "or", "xor"]);
        // The truth table over the comparison (2) and the predicate operand (1).
        let table: u64 = match logic {
            Some("and") => 0b1000,
            Some("xor") => 0b0110,
            _ => 0b1110,
        };
        let combine = move |outcome: bool, predicate: u64| table >> (2 * u64::from(outcome) + predicate) & 1;
        let operands = &[ty, ty, Type::PRED][..2 + usize::from(logic.is_some())];

        if result != Type::PRED {
            let truth = result.format().map_or(if ty.packed { 0xffff } else { u64::MAX }, |format| format.one());
            return self.compute(result, operands, move |[a, b, c, _]| {
                let high = if ty.packed { combine(holds(a >> 16, b >> 16), c) } else { 0 };
                (combine(holds(a, b), c) * truth) | (high * truth) << 16
            });
        }
        let (dest, second) = (self.dest(Type::PRED)?, self.second_dest()?);
        let sources = self.sources(operands)?;
        let function = lanewise(move |[a, b, c, _]| combine(holds(a, b), c));
        if second.register == Dest::SINK.register {
            return Ok(Op::Compute { dest, sources, function });
        }
        let other =
            lanewise(move |[a, b, c, _]| combine(if ty.packed { holds(a >> 16, b >> 16) } else { !holds(a, b) }, c));
        Ok(Op::ComputeMany { results: vec![(dest, function), (second, other)], sources })
    }

    /// `selp` and `slct`.
    pub fn select(&mut self) -> Result<Op> {
        let ty = self.ty(|ty| ty.bits >= 16)?;
        if self.opcode == "selp" {
            return self.compute(ty, &[ty, ty, Type::PRED], |[a, b, c, _]| if c != 0 { a } else { b });
        }
        let (selector, flushes) = (self.ty(|ty| ty == Type::S32 || ty == Type::F32)?, self.flag("ftz"));
        self.compute(ty, &[ty, ty, selector], move |[a, b, c, _]| {
            if order(selector, flushes, c, 0).is_some_and(Ordering::is_ge) { a } else { b }
        })
    }

    /// `testp`, for which zero is a normal number.
    pub fn classify(&mut self) -> Result<Op> {
        let (ty, format) = self.real_type()?;
        let (least_normal, infinity) = (format.least_normal(), format.infinity());
        let class = self.need_one_of(&["finite", "infinite", "number", "notanumber", "normal", "subnormal"])?;
        let magnitudes = match class {
            "finite" => 0..infinity,
            "infinite" => infinity..infinity + 1,
            "number" => 0..infinity + 1,
            "notanumber" => infinity + 1..u64::MAX,
            "normal" => least_normal..infinity,
            _ => 1..least_normal,
        };
        let includes_zero = class == "normal";
        self.compute(Type::PRED, &[ty], move |[a, ..]| {
            let magnitude = format.magnitude(a);
            u64::from(magnitudes.contains(&magnitude) || (includes_zero && magnitude == 0))
        })
    }
}
