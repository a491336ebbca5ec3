//! The JDK's numeric methods that are native, or that a GPU has an instruction for. The rest run as bytecode.

use super::calls::Call;
use super::{Lowered, Lowering};
use crate::class::descriptor::JavaType;
use crate::ir::{Binary, Op, Operation, Type, Value};

/// Methods of `Math` and `StrictMath` whose results are exact: name, descriptor, device function.
const EXACT: &[(&str, &str, &str)] = &[
    ("sqrt", "(D)D", "sqrt"),
    ("floor", "(D)D", "floor"),
    ("ceil", "(D)D", "ceil"),
    ("rint", "(D)D", "rint"),
    ("abs", "(I)I", "java::absolute"),
    ("abs", "(J)J", "java::absolute"),
    ("floorMod", "(II)I", "java::floor_mod"),
    ("floorMod", "(JJ)J", "java::floor_mod"),
    ("abs", "(D)D", "fabs"),
    ("abs", "(F)F", "fabsf"),
    ("min", "(DD)D", "java::minimum"),
    ("min", "(FF)F", "java::minimum"),
    ("max", "(DD)D", "java::maximum"),
    ("max", "(FF)F", "java::maximum"),
    ("fma", "(DDD)D", "fma"),
    ("fma", "(FFF)F", "fmaf"),
    ("IEEEremainder", "(DD)D", "remainder"),
    ("multiplyHigh", "(JJ)J", "__mul64hi"),
];

/// Methods of `Math` on doubles: name, number of arguments, device function.
const APPROXIMATE: &[(&str, usize, &str)] = &[
    ("sin", 1, "sin"),
    ("cos", 1, "cos"),
    ("tan", 1, "tan"),
    ("asin", 1, "asin"),
    ("acos", 1, "acos"),
    ("atan", 1, "atan"),
    ("sinh", 1, "sinh"),
    ("cosh", 1, "cosh"),
    ("tanh", 1, "tanh"),
    ("exp", 1, "exp"),
    ("expm1", 1, "expm1"),
    ("log", 1, "log"),
    ("log10", 1, "log10"),
    ("log1p", 1, "log1p"),
    ("cbrt", 1, "cbrt"),
    ("atan2", 2, "atan2"),
    ("hypot", 2, "hypot"),
    ("pow", 2, "java::power"),
];

/// Rounding these to `float` gives the same as computing in `float`.
const SAME_IN_SINGLE: &[(&str, &str)] = &[("sqrt", "sqrtf"), ("floor", "floorf"), ("ceil", "ceilf"), ("rint", "rintf")];

const OTHERS: &[(&str, &str, &str, &str)] = &[
    ("java/lang/Float", "floatToRawIntBits", "(F)I", "__float_as_int"),
    ("java/lang/Float", "intBitsToFloat", "(I)F", "__int_as_float"),
    ("java/lang/Float", "float16ToFloat", "(S)F", "java::from_float16"),
    ("java/lang/Float", "floatToFloat16", "(F)S", "java::to_float16"),
    ("java/lang/Double", "doubleToRawLongBits", "(D)J", "__double_as_longlong"),
    ("java/lang/Double", "longBitsToDouble", "(J)D", "__longlong_as_double"),
    ("java/lang/Integer", "bitCount", "(I)I", "__popc"),
    ("java/lang/Integer", "numberOfLeadingZeros", "(I)I", "__clz"),
    ("java/lang/Integer", "numberOfTrailingZeros", "(I)I", "java::trailing_zeros"),
    ("java/lang/Integer", "reverse", "(I)I", "(int)__brev"),
    ("java/lang/Long", "bitCount", "(J)I", "__popcll"),
    ("java/lang/Long", "numberOfLeadingZeros", "(J)I", "__clzll"),
    ("java/lang/Long", "numberOfTrailingZeros", "(J)I", "java::trailing_zeros"),
    ("java/lang/Long", "reverse", "(J)J", "(i64)__brevll"),
    ("ferrule/FastMath", "sin", "(F)F", "__sinf"),
    ("ferrule/FastMath", "cos", "(F)F", "__cosf"),
    ("ferrule/FastMath", "exp", "(F)F", "__expf"),
    ("ferrule/FastMath", "log", "(F)F", "__logf"),
    ("ferrule/FastMath", "pow", "(FF)F", "__powf"),
    ("ferrule/FastMath", "tanh", "(F)F", "java::fast_tanh"),
    ("ferrule/FastMath", "sqrt", "(F)F", "java::fast_sqrt"),
    ("ferrule/FastMath", "rsqrt", "(F)F", "rsqrtf"),
    ("ferrule/FastMath", "divide", "(FF)F", "__fdividef"),
    ("ferrule/FastMath", "multiplyAdd", "(FFF)F", "fmaf"),
    ("ferrule/FastMath", "multiplyAdd", "(DDD)D", "fma"),
];

impl Lowering<'_> {
    #[inline(never)]
    pub(super) fn math(&mut self, call: &Call) -> Lowered<bool> {
        let (class, name, descriptor) = (&*call.method.class, &*call.method.name, &*call.method.descriptor);
        let Some(JavaType::Primitive(result)) = call.signature.result else { return Ok(false) };
        let is_math = matches!(class, "java/lang/Math" | "java/lang/StrictMath");
        if is_math && matches!(name, "min" | "max") && matches!(descriptor, "(II)I" | "(JJ)J") {
            let operands = self.pop_numbers(&call.signature.parameters)?;
            let value = self.binary(if name == "min" { Binary::Min } else { Binary::Max }, operands[0], operands[1]);
            return self.push_number(value).map(|()| true);
        }
        let exact = EXACT.iter().find(|it| is_math && (it.0, it.1) == (name, descriptor)).map(|it| it.2);
        let approximate = APPROXIMATE
            .iter()
            .find(|it| class == "java/lang/Math" && it.0 == name && descriptor == ["(D)D", "(DD)D"][it.1 - 1]);
        let other = OTHERS.iter().find(|it| (it.0, it.1, it.2) == (class, name, descriptor)).map(|it| it.3);
        let Some(function) = exact.or(approximate.map(|it| it.2)).or(other) else { return Ok(false) };
        let operands = self.pop_numbers(&call.signature.parameters)?;
        if function == "java::floor_mod" {
            self.check_divisor(operands[1])?;
        }
        let known: Option<Vec<_>> = operands.iter().map(|&operand| self.kernel.constant(operand)).collect();
        let value = if let Some(folded) = known.and_then(|known| fold(function, &known)) {
            self.constant(result.into(), folded)
        } else if function == "java::power" && self.kernel[operands[1]].op == Op::Constant(2f64.to_bits() as i64) {
            self.binary(Binary::Multiply, operands[0], operands[0])
        } else {
            self.emit(Op::Function(function), result.into(), &operands)
        };
        self.push_number(value).map(|()| true)
    }

    /// Java has no `sqrt` for floats, so `(float) Math.sqrt(x)` is how it is written.
    pub(super) fn in_single_precision(&mut self, double: Value) -> Option<Value> {
        let Operation { op: Op::Function(function), operands, .. } = &self.kernel[double] else { return None };
        let (_, single) = SAME_IN_SINGLE.iter().find(|it| it.0 == *function)?;
        let narrow = operands.iter().map(|&operand| match &self.kernel[operand] {
            Operation { op: Op::Convert, operands, .. } if self.kernel[operands[0]].ty == Type::Float => {
                Some(operands[0])
            }
            _ => None,
        });
        let narrow = narrow.collect::<Option<Vec<_>>>()?;
        Some(self.emit(Op::Function(single), Type::Float, &narrow))
    }
}

/// So that the result can be the length of a local array.
fn fold(function: &str, operands: &[i64]) -> Option<i64> {
    match (function, operands) {
        ("java::absolute", &[value]) => Some(value.wrapping_abs()),
        ("java::floor_mod", &[value, modulus]) if modulus > 0 => Some(value.rem_euclid(modulus)),
        _ => None,
    }
}
