//! Floating-point arithmetic. Approximate instructions are computed in double precision and rounded.

use super::Decoder;
use crate::code::Op;
use crate::parse::tokens::Result;
use crate::real::{Arithmetic, Format, NEAREST, Round, single, single_bits};
use crate::types::{Type, on_halves};

type ElementFunction = Box<dyn Fn([u64; 3]) -> u64 + Send + Sync>;

/// Keeps the upper 32 bits, which is all that the `.approx.ftz.f64` instructions read and write.
const UPPER_WORD: u64 = 0xffff_ffff << 32;

impl Decoder<'_, '_> {
    pub fn real_type(&mut self) -> Result<(Type, Format)> {
        let ty = self.ty(|_| true)?;
        ty.format().map(|format| (ty, format)).ok_or_else(|| self.refusal())
    }

    /// Applies `function` to each element, with the modifiers `ftz`, `sat` and `relu`.
    fn elementwise(&mut self, ty: Type, format: Format, arity: usize, function: ElementFunction) -> Result<Op> {
        let (flushes, saturates, relu) = (self.flag("ftz"), self.flag("sat"), self.flag("relu"));
        let flush = move |bits| if flushes { format.flush(bits) } else { bits };
        let element = move |operands: [u64; 3]| match flush(function(operands.map(flush))) {
            result if saturates => format.saturate(result),
            result if relu => format.relu(result),
            result => result,
        };
        self.compute(ty, &[ty; 3][..arity], move |[a, b, c, _]| match ty.packed {
            true => on_halves([a, b, c], &element),
            false => element([a, b, c]),
        })
    }

    fn exact_arithmetic(&self) -> fn(Format, Arithmetic, [u64; 3], Round) -> u64 {
        if self.has("ftz") { Format::compute_flushing } else { Format::compute }
    }

    /// `add`, `sub`, `mul`, `mad`, `fma` and `div`.
    pub fn real_arithmetic(&mut self) -> Result<Op> {
        let (ty, format) = self.real_type()?;
        let (operation, arity) = match self.opcode {
            "add" => (Arithmetic::Add, 2),
            "sub" => (Arithmetic::Subtract, 2),
            "mul" => (Arithmetic::Multiply, 2),
            "div" => (Arithmetic::Divide, 2),
            _ => (Arithmetic::MultiplyAdd, 3),
        };
        if operation == Arithmetic::Divide && ty == Type::F32 && self.one_of(&["approx", "full"]) == Some("approx") {
            // The hardware multiplies by a reciprocal, which it flushes to zero for a huge divisor.
            let divide = |a: f32, b: f32| if b.abs() > 1.0 / f32::MIN_POSITIVE { a * 0f32.copysign(b) } else { a / b };
            return self.elementwise(
                ty,
                format,
                2,
                Box::new(move |[a, b, _]| single_bits(divide(single(a), single(b)))),
            );
        }
        let round = self.rounding("").unwrap_or(NEAREST);
        let plain = round == NEAREST && self.modifiers.iter().all(|&(_, taken)| taken);
        match format {
            Format::Single if plain => self.compute(ty, &[ty; 3][..arity], move |[a, b, c, _]| {
                single_bits(operation.on_singles([a, b, c].map(single)))
            }),
            Format::Double if plain => self.compute(ty, &[ty; 3][..arity], move |[a, b, c, _]| {
                operation.on_doubles([a, b, c].map(f64::from_bits)).to_bits()
            }),
            _ => {
                let compute = self.exact_arithmetic();
                self.elementwise(ty, format, arity, Box::new(move |inputs| compute(format, operation, inputs, round)))
            }
        }
    }

    /// `abs`, `neg` and `copysign`.
    pub fn real_sign(&mut self) -> Result<Op> {
        let (ty, format) = self.real_type()?;
        match self.opcode {
            "abs" => self.elementwise(ty, format, 1, Box::new(move |[a, ..]| format.magnitude(a))),
            "neg" => self.elementwise(ty, format, 1, Box::new(move |[a, ..]| a ^ format.sign())),
            _ => self.elementwise(ty, format, 2, Box::new(move |[a, b, _]| a & format.sign() | format.magnitude(b))),
        }
    }

    pub fn real_extreme(&mut self) -> Result<Op> {
        let (ty, format) = self.real_type()?;
        let (greatest, keeps_nan) = (self.opcode == "max", self.flag("NaN"));
        let of_magnitudes = self.flag("xorsign") && self.flag("abs");
        let pick = move |a: u64, b: u64| match (format.is_nan(a), format.is_nan(b)) {
            (false, false) if format.decode(a).total_cmp(&format.decode(b)).is_gt() == greatest => a,
            (false, false) => b,
            (false, true) if !keeps_nan => a,
            (true, false) if !keeps_nan => b,
            _ => format.nan(),
        };
        let function = move |[a, b, _]: [u64; 3]| match of_magnitudes {
            true => match pick(format.magnitude(a), format.magnitude(b)) {
                result if format.is_nan(result) => result,
                result => result | (a ^ b) & format.sign(),
            },
            false => pick(a, b),
        };
        self.elementwise(ty, format, 2, Box::new(function))
    }

    /// `rcp`, `sqrt`, `rsqrt`, `sin`, `cos`, `lg2`, `ex2` and `tanh`.
    pub fn real_function(&mut self) -> Result<Op> {
        let (ty, format) = self.real_type()?;
        if !self.flag("approx") {
            let function: ElementFunction = match (self.opcode, self.rounding("")) {
                ("sqrt", Some(round)) => Box::new(move |[a, ..]| format.square_root(a, round)),
                ("rcp", Some(round)) => {
                    let compute = self.exact_arithmetic();
                    Box::new(move |[a, ..]| compute(format, Arithmetic::Divide, [format.one(), a, 0], round))
                }
                _ => return Err(self.refusal()),
            };
            return self.elementwise(ty, format, 1, function);
        }
        let function: fn(f64) -> f64 = match self.opcode {
            "rcp" => f64::recip,
            "sqrt" => f64::sqrt,
            "rsqrt" => |x| x.sqrt().recip(),
            _ if format == Format::Double => return Err(self.refusal()),
            "sin" => libm::sin,
            "cos" => libm::cos,
            "lg2" => libm::log2,
            "ex2" => libm::exp2,
            _ => libm::tanh,
        };
        let coarse = format == Format::Double && self.has("ftz");
        let kept = if coarse { UPPER_WORD } else { u64::MAX };
        let approximate = move |[a, ..]: [u64; 3]| format.encode(function(format.decode(a & kept)), NEAREST) & kept;
        self.elementwise(ty, format, 1, Box::new(approximate))
    }
}
