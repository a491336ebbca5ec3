//! Logic, shifts, bit fields and moves.

use super::operands::Fit;
use super::{Decoder, arithmetic, untyped};
use crate::code::{Op, lanewise};
use crate::parse::tokens::{Result, Token};
use crate::types::{Class, Type};

const B32: Type = Type::B32;

/// The lowest `count` bits set, for any count.
fn ones(count: u64) -> u64 {
    !u64::MAX.unbounded_shl(count.min(64) as u32)
}

/// The position of the `offset`-th set bit from `base`, counting down if `offset` is negative.
fn nth_set_bit(mask: u64, base: u64, offset: i32) -> u64 {
    let is_set = |position: &u64| mask >> position & 1 == 1;
    let skipped = offset.unsigned_abs().saturating_sub(1) as usize;
    let found = match offset {
        _ if base > 31 => None,
        0 => Some(base).filter(is_set),
        1.. => (base..32).filter(is_set).nth(skipped),
        _ => (0..=base).rev().filter(is_set).nth(skipped),
    };
    found.unwrap_or(u64::MAX)
}

impl Decoder<'_, '_> {
    pub fn logic(&mut self) -> Result<Op> {
        let ty = self.ty(|ty| untyped(ty) || ty == Type::PRED)?;
        match self.opcode {
            "and" => self.compute(ty, &[ty; 2], |[a, b, ..]| a & b),
            "or" => self.compute(ty, &[ty; 2], |[a, b, ..]| a | b),
            "xor" => self.compute(ty, &[ty; 2], |[a, b, ..]| a ^ b),
            "not" => self.compute(ty, &[ty], |[a, ..]| !a),
            "cnot" => self.compute(ty, &[ty], |[a, ..]| u64::from(a == 0)),
            _ => self.compute(B32, &[B32; 4], |[a, b, c, table]| {
                let literal = |value: u64, positive: u32| if positive == 0 { !value } else { value };
                let minterm = |row: u32| literal(a, row & 4) & literal(b, row & 2) & literal(c, row & 1);
                (0..8).filter(|row| table >> row & 1 == 1).fold(0, |result, row| result | minterm(row))
            }),
        }
    }

    pub fn shift(&mut self) -> Result<Op> {
        let ty = self.ty(|ty| untyped(ty) || arithmetic(ty))?;
        if self.opcode == "shl" {
            self.compute(ty, &[ty, B32], |[a, count, ..]| a.unbounded_shl(count as u32))
        } else if ty.is_signed() {
            self.compute(ty, &[ty, B32], move |[a, count, ..]| (ty.extend(a) as i64).unbounded_shr(count as u32) as u64)
        } else {
            self.compute(ty, &[ty, B32], move |[a, count, ..]| (a & ty.mask()).unbounded_shr(count as u32))
        }
    }

    /// Takes `clamp` or `wrap`, and returns what it does to a bit count.
    fn count_limiter(&mut self) -> Result<impl Fn(u64) -> u64 + Copy + use<>> {
        let clamps = self.need_one_of(&["clamp", "wrap"])? == "clamp";
        Ok(move |count: u64| if clamps { count.min(32) } else { count % 32 })
    }

    pub fn funnel_shift(&mut self) -> Result<Op> {
        self.ty(|ty| ty == B32)?;
        let (left, limit) = (self.need_one_of(&["l", "r"])? == "l", self.count_limiter()?);
        self.compute(B32, &[B32; 3], move |[low, high, count, _]| {
            (high << 32 | low) >> if left { 32 - limit(count) } else { limit(count) }
        })
    }

    /// `popc`, `clz`, `bfind`, `brev` and `fns`.
    pub fn bit_search(&mut self) -> Result<Op> {
        let ty = self.ty(|ty| (untyped(ty) || arithmetic(ty)) && ty.bits >= 32)?;
        let spare = 64 - ty.bits;
        match self.opcode {
            "popc" => self.compute(B32, &[ty], |[a, ..]| a.count_ones().into()),
            "clz" => self.compute(B32, &[ty], move |[a, ..]| ((a & ty.mask()).leading_zeros() - spare).into()),
            "brev" => self.compute(ty, &[ty], move |[a, ..]| a.reverse_bits() >> spare),
            "fns" => self.compute(B32, &[B32; 3], |[mask, base, offset, _]| nth_set_bit(mask, base, offset as i32)),
            _ => {
                let as_shift = self.flag("shiftamt");
                self.compute(B32, &[ty], move |[a, ..]| {
                    let number = ty.number(a);
                    let position = (if number < 0 { !number } else { number }).checked_ilog2();
                    position.map_or(u64::MAX, |bit| u64::from(if as_shift { ty.bits - 1 - bit } else { bit }))
                })
            }
        }
    }

    /// `bfe`, `bfi`, `bmsk` and `szext`.
    pub fn bit_field(&mut self) -> Result<Op> {
        let ty = self.ty(|ty| (untyped(ty) || arithmetic(ty)) && ty.bits >= 32)?;
        // The bits of a position or length that the hardware looks at.
        let used = if ty.bits == 32 { 0xff } else { u64::MAX };
        let extract = move |value: u64, start: u64, length: u64| match length {
            0 => 0,
            _ => Type::new(ty.class, length.min(64) as u32).extend((ty.number(value) >> start.min(64)) as u64),
        };
        match self.opcode {
            "bfe" => {
                self.compute(ty, &[ty, B32, B32], move |[a, start, length, _]| extract(a, start & used, length & used))
            }
            "bfi" => self.compute(ty, &[ty, ty, B32, B32], move |[field, base, start, length]| {
                let start = (start & used) as u32;
                let mask = ones(length & used).unbounded_shl(start);
                base & !mask | field.unbounded_shl(start) & mask
            }),
            _ => {
                self.require(ty.bits == 32)?;
                let limit = self.count_limiter()?;
                match self.opcode {
                    "bmsk" => {
                        self.compute(ty, &[ty; 2], move |[start, length, ..]| ones(limit(length)) << limit(start))
                    }
                    _ => self.compute(ty, &[ty; 2], move |[a, length, ..]| extract(a, 0, limit(length))),
                }
            }
        }
    }

    pub fn permute(&mut self) -> Result<Op> {
        self.ty(|ty| ty == B32)?;
        // Gives the selector for byte `i` of the result: a source byte, plus 8 to spread its sign.
        let selector: fn(u64, u64) -> u64 = match self.one_of(&["f4e", "b4e", "rc8", "ecl", "ecr", "rc16"]) {
            None => |control, i| control >> (4 * i) & 15,
            Some("f4e") => |control, i| control % 4 + i,
            Some("b4e") => |control, i| (control % 4 + 8 - i) % 8,
            Some("rc8") => |control, _| control % 4,
            Some("ecl") => |control, i| i.max(control % 4),
            Some("ecr") => |control, i| i.min(control % 4),
            Some(_) => |control, i| control % 2 * 2 + i % 2,
        };
        self.compute(B32, &[B32; 3], move |[low, high, control, _]| {
            let bytes = (high << 32 | low).to_le_bytes();
            let pick = |selector: u64| match bytes[selector as usize % 8] {
                byte if selector < 8 => byte,
                byte => (byte as i8 >> 7) as u8,
            };
            u32::from_le_bytes([0, 1, 2, 3].map(|i| pick(selector(control, i)))).into()
        })
    }

    /// The number of elements if the next operand is in braces, or 1.
    fn braced_length(&self) -> u32 {
        let mut ahead = self.tokens.clone();
        ahead.accept_mark(b',');
        if !ahead.accept_mark(b'{') {
            return 1;
        }
        let inside = (0..32).map(|_| ahead.take()).take_while(|&token| token != Token::Mark(b'}'));
        1 + inside.filter(|&token| token == Token::Mark(b',')).count() as u32
    }

    /// The type of each of the `count` parts that `mov` packs into `whole`.
    fn part(&self, whole: Type, count: u32) -> Result<Type> {
        self.require(count == 1 || (matches!(count, 2 | 4) && whole.bits >= 8 * count))?;
        Ok(if count == 1 { whole } else { Type::new(Class::Bits, whole.bits / count) })
    }

    pub fn mov(&mut self) -> Result<Op> {
        let ty = self.ty(|_| true)?;
        if let count @ 2..=4 = self.vector_length() {
            let dests = self.dest_vector(count, ty, Fit::Exact)?.into_iter().enumerate();
            let results = dests.map(|(i, dest)| (dest, lanewise(move |sources| sources[i]))).collect();
            return Ok(Op::ComputeMany { results, sources: self.source_vector(count, ty, Fit::Exact)? });
        }
        let count = self.braced_length();
        let part = self.part(ty, count)?;
        let dests = self.dest_vector(count, part, Fit::Exact)?;
        let [dest] = dests[..] else {
            let results = (0..).zip(dests).map(|(i, dest)| (dest, lanewise(move |[a, ..]| a >> (i * part.bits))));
            return Ok(Op::ComputeMany { results: results.collect(), sources: self.sources(&[ty])? });
        };
        let count = self.braced_length();
        let part = self.part(ty, count)?;
        let function = match count {
            1 => lanewise(|[a, ..]| a),
            _ => lanewise(move |parts| parts.iter().rfold(0, |whole, next| whole << part.bits | next & part.mask())),
        };
        Ok(Op::Compute { dest, sources: self.source_vector(count, part, Fit::Exact)?, function })
    }
}
