//! PTX's fundamental types. Every value travels as the low bits of a `u64`.

use crate::real::Format;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Predicate,
    Bits,
    Unsigned,
    Signed,
    Real(Format),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    pub class: Class,
    /// The width of the whole value.
    pub bits: u32,
    /// Two 16-bit elements, as in `f16x2`.
    pub packed: bool,
}

impl Type {
    pub const PRED: Type = Type::new(Class::Predicate, 1);
    pub const B32: Type = Type::new(Class::Bits, 32);
    pub const B64: Type = Type::new(Class::Bits, 64);
    pub const S32: Type = Type::new(Class::Signed, 32);
    pub const F32: Type = Type::new(Class::Real(Format::Single), 32);

    pub const fn new(class: Class, bits: u32) -> Type {
        Type { class, bits, packed: false }
    }

    pub fn named(name: &str) -> Option<Type> {
        let (element, packed) = name.strip_suffix("x2").map_or((name, false), |element| (element, true));
        let real = |format: Format| Type::new(Class::Real(format), format.bits());
        let scalar = match element {
            "pred" => Type::PRED,
            "f16" => real(Format::Half),
            "bf16" => real(Format::Brain),
            "f32" => real(Format::Single),
            "f64" => real(Format::Double),
            _ => match element.split_at_checked(1)? {
                (letter, bits @ ("8" | "16" | "32" | "64")) => {
                    let classes = [("b", Class::Bits), ("u", Class::Unsigned), ("s", Class::Signed)];
                    Type::new(classes.iter().find(|class| class.0 == letter)?.1, bits.parse().ok()?)
                }
                _ => return None,
            },
        };
        match packed {
            false => Some(scalar),
            true => (scalar.bits == 16).then_some(Type { bits: 32, packed, ..scalar }),
        }
    }

    pub fn bytes(self) -> u32 {
        self.bits.div_ceil(8)
    }

    pub fn is_signed(self) -> bool {
        self.class == Class::Signed
    }

    /// A signed or unsigned scalar.
    pub fn is_integer(self) -> bool {
        matches!(self.class, Class::Signed | Class::Unsigned) && !self.packed
    }

    pub fn format(self) -> Option<Format> {
        match self.class {
            Class::Real(format) => Some(format),
            _ => None,
        }
    }

    /// The type of one element of a packed type, or the type itself.
    pub fn element(self) -> Type {
        if self.packed { Type::new(self.class, 16) } else { self }
    }

    #[inline]
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }

    /// Widens the value to 64 bits, with its sign if the type has one.
    #[inline]
    pub fn extend(self, value: u64) -> u64 {
        let spare = 64 - self.bits;
        if self.is_signed() { ((value << spare) as i64 >> spare) as u64 } else { value & self.mask() }
    }

    /// The integer that the bits stand for.
    #[inline]
    pub fn number(self, value: u64) -> i128 {
        if self.is_signed() { i128::from(self.extend(value) as i64) } else { i128::from(self.extend(value)) }
    }

    /// The nearest integer that the type can hold, extended to 64 bits.
    pub fn saturate(self, number: i128) -> u64 {
        let highest = i128::from(self.mask() >> u32::from(self.is_signed()));
        number.clamp(if self.is_signed() { -highest - 1 } else { 0 }, highest) as u64
    }
}

/// Applies `operation` to the low and the high 16 bits of the operands, and packs the results.
pub fn on_halves<const N: usize>(operands: [u64; N], operation: impl Fn([u64; N]) -> u64) -> u64 {
    let half = |shift: u32| (operation(operands.map(|operand| (operand >> shift) & 0xffff)) & 0xffff) << shift;
    half(0) | half(16)
}
