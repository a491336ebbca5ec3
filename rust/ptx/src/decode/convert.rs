//! `cvt`.

use super::Decoder;
use super::operands::Fit;
use crate::code::{LaneFunction, Op, lanewise};
use crate::parse::tokens::Result;
use crate::real::{Format, NEAREST, Round, round_to_integer};
use crate::types::{Class, Type};

impl Decoder<'_, '_> {
    pub fn convert(&mut self) -> Result<Op> {
        if self.flag("pack") {
            return self.pack_integers();
        }
        let to = self.ty(|ty| ty.is_integer() || ty.format().is_some())?;
        let from = self.ty(|ty| ty.is_integer() || (ty.format().is_some() && !ty.packed))?;
        self.require(!to.packed || from == Type::F32)?;
        let function = match (to.format(), from.format()) {
            (None, None) if self.flag("sat") => lanewise(move |[a, ..]| to.saturate(from.number(a))),
            (None, None) => lanewise(move |[a, ..]| to.extend(from.extend(a))),
            (None, Some(format)) => self.real_to_integer(format, to)?,
            (Some(format), None) => self.integer_to_real(from, format)?,
            (Some(to_format), Some(from_format)) => self.real_to_real(from_format, to_format, to.packed)?,
        };
        self.begin_operand()?;
        let dest = self.bare_dest(to, Fit::AtLeast)?;
        let mut sources = self.source_vector(1, from, Fit::AtLeast)?;
        if to.packed {
            sources.push(self.source(from)?);
        }
        Ok(Op::Compute { dest, sources, function })
    }

    fn real_to_integer(&mut self, from: Format, to: Type) -> Result<LaneFunction> {
        let round = self.rounding("i").ok_or_else(|| self.refusal())?;
        let flushes = self.flag("ftz") && from == Format::Single;
        // The conversion saturates with or without the modifier.
        self.flag("sat");
        let for_nan = if from == Format::Double || to.bits == 64 { to.extend(1 << (to.bits - 1)) } else { 0 };
        Ok(lanewise(move |[a, ..]| match from.decode(if flushes { from.flush(a) } else { a }) {
            value if value.is_nan() => for_nan,
            value => to.saturate(round_to_integer(value, round) as i128),
        }))
    }

    fn integer_to_real(&mut self, from: Type, to: Format) -> Result<LaneFunction> {
        let round = self.rounding("").ok_or_else(|| self.refusal())?;
        // No integer becomes a subnormal number.
        self.flag("ftz");
        let saturates = self.flag("sat");
        Ok(lanewise(move |[a, ..]| {
            let result = to.encode_integer(from.number(a), round);
            if saturates { to.saturate(result) } else { result }
        }))
    }

    fn real_to_real(&mut self, from: Format, to: Format, packed: bool) -> Result<LaneFunction> {
        let integral: Option<Round> = self.rounding("i");
        let round = self.rounding("");
        self.require(round.is_some() || to.bits() >= from.bits())?;
        let (flushes, saturates) = (self.flag("ftz"), self.flag("sat"));
        let (relu, stays_finite) = (self.flag("relu"), self.flag("satfinite"));
        // The hardware ignores `ftz` in a conversion to `f16`.
        let flushes_input = flushes && from == Format::Single && to != Format::Half;
        let convert = move |bits: u64| {
            let value = from.decode(if flushes_input { from.flush(bits) } else { bits });
            let value = integral.map_or(value, |round| round_to_integer(value, round));
            let round = round.unwrap_or(NEAREST);
            let result = if flushes && to == Format::Single {
                to.encode_flushing(value, round)
            } else {
                to.encode(value, round)
            };
            match result - u64::from(stays_finite && to.magnitude(result) == to.infinity()) {
                result if saturates => to.saturate(result),
                result if relu => to.relu(result),
                result => result,
            }
        };
        Ok(lanewise(move |[a, b, ..]| if packed { convert(a) << 16 | convert(b) } else { convert(a) }))
    }

    /// `cvt.pack`: saturates two integers and shifts them into a third.
    fn pack_integers(&mut self) -> Result<Op> {
        self.need_one_of(&["sat"])?;
        let name = self.need_one_of(&["u16", "s16", "u8", "s8", "u4", "s4", "u2", "s2"])?;
        let class = if name.starts_with('s') { Class::Signed } else { Class::Unsigned };
        let to = Type::new(class, name[1..].parse().expect("the names above end in a number"));
        self.ty(|ty| ty == Type::S32)?;
        let operands = if to.bits < 16 { self.ty(|ty| ty == Type::B32).map(|_| 3)? } else { 2 };
        let narrow = move |value| to.saturate(Type::S32.number(value)) & to.mask();
        self.compute(Type::B32, &[Type::B32; 3][..operands], move |[a, b, c, _]| {
            (c << to.bits | narrow(a)) << to.bits | narrow(b)
        })
    }
}
