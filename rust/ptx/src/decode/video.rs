//! The video instructions, without operand selectors. CUDA's SIMD intrinsics such as `__vabsdiffu4` use them.

use super::Decoder;
use super::compare::Relation;
use crate::code::Op;
use crate::parse::tokens::Result;
use crate::types::{Class, Type};

type Operation = Box<dyn Fn(i128, i128) -> i128 + Send + Sync>;

impl Decoder<'_, '_> {
    pub fn video(&mut self) -> Result<Op> {
        let (name, count) = match self.opcode.split_at(self.opcode.len() - 1) {
            (name, "2") => (name, 2),
            (name, "4") => (name, 4),
            _ => (self.opcode, 1),
        };
        let operation: Operation = match name {
            "vadd" => Box::new(|a, b| a + b),
            "vsub" => Box::new(|a, b| a - b),
            "vabsdiff" => Box::new(|a, b| (a - b).abs()),
            "vavrg" => Box::new(|a, b| (a + b + i128::from(a + b >= 0)) >> 1),
            "vmin" => Box::new(i128::min),
            "vmax" => Box::new(i128::max),
            "vset" => {
                let relation = self.modifier(Relation::named).ok_or_else(|| self.refusal())?;
                Box::new(move |a, b| relation.holds(Some(a.cmp(&b))).into())
            }
            _ => return Err(self.unknown()),
        };
        let bits = 32 / count;
        let mut element = || self.ty(|ty| ty.is_integer() && ty.bits == 32).map(|ty| Type::new(ty.class, bits));
        let result = if name == "vset" { Type::new(Class::Unsigned, bits) } else { element()? };
        let (left, right) = (element()?, element()?);
        let (saturates, accumulates) = (self.flag("sat"), self.flag("add"));
        // A GPU lets this one wrap around, against the ISA's description, so there is no right result.
        self.require(!(self.opcode == "vadd" && saturates && !result.is_signed()))?;
        let operands = &[Type::B32; 3][..if count > 1 || accumulates { 3 } else { 2 }];
        self.compute(Type::B32, operands, move |[a, b, c, _]| {
            let values = (0..count).map(|i| {
                let value = operation(left.number(a >> (i * bits)), right.number(b >> (i * bits)));
                if saturates { result.saturate(value) } else { value as u64 }
            });
            match accumulates {
                true => values.fold(c, u64::wrapping_add),
                false => values.rfold(0, |packed, value| packed << bits | value & result.mask()),
            }
        })
    }
}
