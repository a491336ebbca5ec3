//! IEEE 754 arithmetic on bit patterns, in every rounding mode and with the same results on every host.

use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert};

pub use rustc_apfloat::Round;

pub const NEAREST: Round = Round::NearestTiesToEven;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Half,
    Brain,
    Single,
    Double,
}

/// The operations that are rounded once, from their exact result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    MultiplyAdd,
}

/// Evaluates `$body` with `$soft` as the software type of `$format`.
macro_rules! with_soft_type {
    ($format:expr, $soft:ident => $body:expr) => {
        match $format {
            Format::Half => with_soft_type!(@ Half, $soft, $body),
            Format::Brain => with_soft_type!(@ BFloat, $soft, $body),
            Format::Single => with_soft_type!(@ Single, $soft, $body),
            Format::Double => with_soft_type!(@ Double, $soft, $body),
        }
    };
    (@ $concrete:ty, $soft:ident, $body:expr) => {{
        type $soft = $concrete;
        $body
    }};
}

#[inline]
pub fn single(bits: u64) -> f32 {
    f32::from_bits(bits as u32)
}

/// The bits of a result; the hardware has one single-precision NaN.
#[inline]
pub fn single_bits(value: f32) -> u64 {
    if value.is_nan() { 0x7fff_ffff } else { u64::from(value.to_bits()) }
}

impl Format {
    pub fn bits(self) -> u32 {
        match self {
            Format::Half | Format::Brain => 16,
            Format::Single => 32,
            Format::Double => 64,
        }
    }

    pub fn sign(self) -> u64 {
        1 << (self.bits() - 1)
    }

    pub fn infinity(self) -> u64 {
        match self {
            Format::Half => 0x7c00,
            Format::Brain => 0x7f80,
            Format::Single => 0x7f80_0000,
            Format::Double => 0x7ff0 << 48,
        }
    }

    pub fn least_normal(self) -> u64 {
        1 << self.infinity().trailing_zeros()
    }

    pub fn one(self) -> u64 {
        (self.infinity() >> 1) & self.infinity()
    }

    pub fn nan(self) -> u64 {
        if self == Format::Double { 0xfff8 << 48 } else { self.sign() - 1 }
    }

    pub fn magnitude(self, bits: u64) -> u64 {
        bits & (self.sign() - 1)
    }

    pub fn is_nan(self, bits: u64) -> bool {
        self.magnitude(bits) > self.infinity()
    }

    /// Replaces a subnormal number by the zero of its sign.
    pub fn flush(self, bits: u64) -> u64 {
        if bits & self.infinity() == 0 { bits & self.sign() } else { bits }
    }

    /// Clamps to [0, 1]; NaN gives 0.
    pub fn saturate(self, bits: u64) -> u64 {
        if self.is_nan(bits) || bits & self.sign() != 0 { 0 } else { bits.min(self.one()) }
    }

    /// Clamps negative numbers to 0.
    pub fn relu(self, bits: u64) -> u64 {
        if !self.is_nan(bits) && bits & self.sign() != 0 { 0 } else { bits }
    }

    /// Exact, since a double holds every value of the other formats.
    #[inline]
    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Format::Double => f64::from_bits(bits),
            Format::Single => f64::from(single(bits)),
            Format::Brain => f64::from(single(bits << 16)),
            Format::Half => {
                let wide: Double = Half::from_bits(u128::from(bits as u16)).convert(&mut false).value;
                f64::from_bits(wide.to_bits() as u64)
            }
        }
    }

    pub fn encode(self, value: f64, round: Round) -> u64 {
        match self {
            Format::Double => value.to_bits(),
            _ if value.is_nan() => self.nan(),
            Format::Single if round == NEAREST => single_bits(value as f32),
            _ => with_soft_type!(self, Soft => {
                let narrow: Soft = Double::from_bits(value.to_bits().into()).convert_r(round, &mut false).value;
                narrow.to_bits() as u64
            }),
        }
    }

    pub fn encode_integer(self, number: i128, round: Round) -> u64 {
        match i32::try_from(number) {
            Ok(small) => self.encode(f64::from(small), round),
            Err(_) => with_soft_type!(self, Soft => Soft::from_i128_r(number, round).value.to_bits() as u64),
        }
    }

    pub fn compute(self, operation: Arithmetic, operands: [u64; 3], round: Round) -> u64 {
        let result = match self {
            Format::Single if round == NEAREST => single_bits(operation.on_singles(operands.map(single))),
            Format::Double if round == NEAREST => operation.on_doubles(operands.map(f64::from_bits)).to_bits(),
            _ => with_soft_type!(self, Soft => operation.in_software::<Soft>(operands, round)),
        };
        if self != Format::Double && self.is_nan(result) { self.nan() } else { result }
    }

    /// Like `compute`, for `.ftz`. The hardware rounds as if the exponent had no lower limit and then flushes, so it also
    /// loses some results that IEEE rounds up to the least normal number.
    pub fn compute_flushing(self, operation: Arithmetic, [a, b, c]: [u64; 3], round: Round) -> u64 {
        let result = self.compute(operation, [a, b, c], round);
        if self.magnitude(result) != self.least_normal() || matches!(operation, Arithmetic::Add | Arithmetic::Subtract)
        {
            return result;
        }
        let twice = |bits| self.compute(Arithmetic::Add, [bits, bits, 0], round);
        let doubled = self.compute(operation, [twice(a), b, twice(c)], round);
        if self.magnitude(doubled) < 2 * self.least_normal() { result & self.sign() } else { result }
    }

    /// Like `encode`, with the flushing of `compute_flushing`.
    pub fn encode_flushing(self, value: f64, round: Round) -> u64 {
        let result = self.encode(value, round);
        let is_tiny = self.magnitude(self.encode(2.0 * value, round)) < 2 * self.least_normal();
        if is_tiny { result & self.sign() } else { result }
    }

    pub fn square_root(self, bits: u64, round: Round) -> u64 {
        let value = self.decode(bits);
        let root = self.encode(value.sqrt(), NEAREST);
        if !(value > 0.0 && value.is_finite()) {
            return root;
        }
        // The root's square, rounded away from `value`, tells on which side of the exact root it lies.
        let square = |round| self.decode(self.compute(Arithmetic::Multiply, [root, root, 0], round));
        match round {
            Round::TowardPositive if square(Round::TowardZero) < value => root + 1,
            Round::TowardZero | Round::TowardNegative if square(Round::TowardPositive) > value => root - 1,
            _ => root,
        }
    }
}

impl Arithmetic {
    #[inline]
    pub fn on_singles(self, [a, b, c]: [f32; 3]) -> f32 {
        match self {
            Arithmetic::Add => a + b,
            Arithmetic::Subtract => a - b,
            Arithmetic::Multiply => a * b,
            Arithmetic::Divide => a / b,
            Arithmetic::MultiplyAdd => libm::fmaf(a, b, c),
        }
    }

    #[inline]
    pub fn on_doubles(self, [a, b, c]: [f64; 3]) -> f64 {
        match self {
            Arithmetic::Add => a + b,
            Arithmetic::Subtract => a - b,
            Arithmetic::Multiply => a * b,
            Arithmetic::Divide => a / b,
            Arithmetic::MultiplyAdd => libm::fma(a, b, c),
        }
    }

    fn in_software<Soft: Float>(self, operands: [u64; 3], round: Round) -> u64 {
        let [a, b, c] = operands.map(|bits| Soft::from_bits(bits.into()));
        let result = match self {
            Arithmetic::Add => a.add_r(b, round),
            Arithmetic::Subtract => a.sub_r(b, round),
            Arithmetic::Multiply => a.mul_r(b, round),
            Arithmetic::Divide => a.div_r(b, round),
            Arithmetic::MultiplyAdd => a.mul_add_r(b, c, round),
        };
        result.value.to_bits() as u64
    }
}

pub fn round_to_integer(value: f64, round: Round) -> f64 {
    match round {
        Round::NearestTiesToEven => libm::roundeven(value),
        Round::NearestTiesToAway => libm::round(value),
        Round::TowardZero => libm::trunc(value),
        Round::TowardNegative => libm::floor(value),
        Round::TowardPositive => libm::ceil(value),
    }
}
