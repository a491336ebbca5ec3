//! Integer arithmetic.

use super::{Decoder, arithmetic};
use crate::code::{Dest, Op, Source, lanewise};
use crate::parse::tokens::Result;
use crate::types::{Class, Type, on_halves};

fn arithmetic_or_packed(ty: Type) -> bool {
    arithmetic(ty.element())
}

/// The bits of the product from `shift` upwards.
#[inline]
fn product(factor: Type, a: u64, b: u64, shift: u32) -> u64 {
    (factor.number(a).wrapping_mul(factor.number(b)) >> shift) as u64
}

impl Decoder<'_, '_> {
    /// `add`, `sub`, `addc` and `subc`.
    pub fn add(&mut self) -> Result<Op> {
        let ty = self.ty(arithmetic_or_packed)?;
        let subtracts = self.opcode.starts_with("sub");
        let (carry_in, carry_out) = (self.opcode.ends_with('c'), self.flag("cc"));
        if carry_in || carry_out {
            // The hardware subtracts by adding the complement, so the flag is set when there is no borrow. NVRTC's
            // 128-bit division relies on that.
            let (complement, one) = if subtracts { (ty.mask(), i128::from(!carry_in)) } else { (0, 0) };
            return self.with_carry(ty, 2, carry_in, carry_out, move |[a, b, carry, _]| {
                i128::from(a & ty.mask()) + i128::from(b & ty.mask() ^ complement) + i128::from(carry) + one
            });
        }
        let sign = if subtracts { -1 } else { 1 };
        if ty == Type::S32 && self.flag("sat") {
            self.compute(ty, &[ty; 2], move |[a, b, ..]| ty.saturate(ty.number(a) + sign * ty.number(b)))
        } else if ty.packed {
            self.require(!subtracts)?;
            self.compute(ty, &[ty; 2], |[a, b, ..]| on_halves([a, b], |[a, b]| a + b))
        } else if subtracts {
            self.compute(ty, &[ty; 2], |[a, b, ..]| a.wrapping_sub(b))
        } else {
            self.compute(ty, &[ty; 2], |[a, b, ..]| a.wrapping_add(b))
        }
    }

    /// `sum` gets the carry after the other operands, and gives a result whose next higher bit is the new carry.
    fn with_carry(
        &mut self,
        ty: Type,
        operands: usize,
        carry_in: bool,
        carry_out: bool,
        sum: impl Fn([u64; 4]) -> i128 + Copy + Send + Sync + 'static,
    ) -> Result<Op> {
        self.require(ty.bits >= 32 && !ty.packed)?;
        let mut results = vec![(self.dest(ty)?, lanewise(move |operands| sum(operands) as u64))];
        let mut sources = self.sources(&[ty; 3][..operands])?;
        sources.extend(carry_in.then_some(Source::Register(Dest::CARRY.register)));
        if carry_out {
            results.push((Dest::CARRY, lanewise(move |operands| (sum(operands) >> ty.bits) as u64)));
        }
        Ok(Op::ComputeMany { results, sources })
    }

    /// `mul`, `mad`, `madc`, `mul24` and `mad24`. An absent addend reads as 0.
    pub fn multiply(&mut self) -> Result<Op> {
        let ty = self.ty(arithmetic)?;
        let part = self.need_one_of(&["lo", "hi", "wide"])?;
        let (adds, narrow) = (self.opcode.starts_with("mad"), self.opcode.ends_with("24"));
        self.require(if narrow { ty.bits == 32 && part != "wide" } else { part != "wide" || ty.bits < 64 })?;
        let factor = if narrow { Type::new(ty.class, 24) } else { ty };
        let shift = if part != "hi" {
            0
        } else if narrow {
            16
        } else {
            ty.bits
        };

        let (carry_in, carry_out) = (self.opcode == "madc", adds && !narrow && self.flag("cc"));
        if carry_in || carry_out {
            self.require(part != "wide")?;
            return self.with_carry(ty, 3, carry_in, carry_out, move |[a, b, c, carry]| {
                i128::from(product(ty, a, b, shift) & ty.mask()) + i128::from(c & ty.mask()) + i128::from(carry)
            });
        }
        let result = if part == "wide" { Type::new(ty.class, 2 * ty.bits) } else { ty };
        let operands = &[ty, ty, result][..2 + usize::from(adds)];
        if adds && part == "hi" && ty == Type::S32 && self.flag("sat") {
            self.compute(ty, operands, move |[a, b, c, _]| {
                ty.saturate(ty.number(product(factor, a, b, shift)) + ty.number(c))
            })
        } else if part == "hi" {
            self.compute(ty, operands, move |[a, b, c, _]| product(factor, a, b, shift).wrapping_add(c))
        } else {
            self.compute(result, operands, move |[a, b, c, _]| {
                factor.extend(a).wrapping_mul(factor.extend(b)).wrapping_add(c)
            })
        }
    }

    /// `div`, `rem`, `abs`, `neg` and `sad`. PTX leaves division by zero open; it gives all ones here.
    pub fn integer_function(&mut self) -> Result<Op> {
        let ty = self.ty(arithmetic)?;
        match self.opcode {
            "div" => self
                .compute(ty, &[ty; 2], move |[a, b, ..]| ty.number(a).checked_div(ty.number(b)).unwrap_or(-1) as u64),
            "rem" => self
                .compute(ty, &[ty; 2], move |[a, b, ..]| ty.number(a).checked_rem(ty.number(b)).unwrap_or(-1) as u64),
            "sad" => self
                .compute(ty, &[ty; 3], move |[a, b, c, _]| c.wrapping_add(ty.number(a).abs_diff(ty.number(b)) as u64)),
            _ if !ty.is_signed() => Err(self.refusal()),
            "abs" => self.compute(ty, &[ty], move |[a, ..]| ty.number(a).unsigned_abs() as u64),
            _ => self.compute(ty, &[ty], |[a, ..]| a.wrapping_neg()),
        }
    }

    pub fn integer_extreme(&mut self) -> Result<Op> {
        let ty = self.ty(arithmetic_or_packed)?;
        let (element, greatest) = (ty.element(), self.opcode == "max");
        let floor = if ty.is_signed() && ty.bits == 32 && self.flag("relu") { 0 } else { i128::MIN };
        let pick = move |[a, b]: [u64; 2]| {
            let (a, b) = (element.number(a), element.number(b));
            (if greatest { a.max(b) } else { a.min(b) }).max(floor) as u64
        };
        self.compute(ty, &[ty; 2], move |[a, b, ..]| if ty.packed { on_halves([a, b], pick) } else { pick([a, b]) })
    }

    /// `dp4a` and `dp2a`.
    pub fn dot_product(&mut self) -> Result<Op> {
        let mut class = || -> Result<Class> { Ok(self.ty(|ty| ty.is_integer() && ty.bits == 32)?.class) };
        let (left, right) = (class()?, Type::new(class()?, 8));
        let (left, first_byte) = match self.opcode {
            "dp4a" => (Type::new(left, 8), 0),
            _ => (Type::new(left, 16), if self.need_one_of(&["lo", "hi"])? == "hi" { 2 } else { 0 }),
        };
        self.compute(Type::B32, &[Type::B32; 3], move |[a, b, c, _]| {
            let term = |i| left.number(a >> (i * left.bits)) * right.number(b >> (8 * (first_byte + i)));
            c.wrapping_add((0..32 / left.bits).map(term).sum::<i128>() as u64)
        })
    }
}
