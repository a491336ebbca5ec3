//! Each operation as C++ with Java's result.

use super::body::Body;
use crate::contract::{Arithmetic, Primitive, Step};
use crate::ir::{Binary, Element, Op, Register, Relation, Space, Type, Value};
use crate::ranges::Counter;

pub const AXES: [&str; 3] = ["x", "y", "z"];

pub fn value_type(ty: Type) -> &'static str {
    match ty {
        Type::Int => "int",
        Type::Long => "i64",
        Type::Float => "float",
        Type::Double => "double",
        Type::Pointer => "void*",
        Type::Void => "void",
    }
}

pub fn unsigned_type(ty: Type) -> &'static str {
    if ty == Type::Int { "u32" } else { "u64" }
}

pub fn element_type(element: Primitive) -> &'static str {
    match element {
        Primitive::Boolean => "unsigned char",
        Primitive::Byte => "signed char",
        Primitive::Char => "unsigned short",
        Primitive::Short => "short",
        wide => value_type(wide.into()),
    }
}

/// A constant expression, so that it can stand in a table.
pub fn literal(ty: Type, bits: i64) -> String {
    let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits as u64));
    let text = match ty {
        Type::Int if bits as i32 == i32::MIN => "-2147483647 - 1".to_owned(),
        Type::Int => (bits as i32).to_string(),
        Type::Long if bits == i64::MIN => "-9223372036854775807ll - 1".to_owned(),
        Type::Long => format!("{bits}ll"),
        Type::Float if single.is_finite() => format!("{single:?}f"),
        Type::Float => format!("__builtin_bit_cast(float, {:#x}u)", bits as u32),
        Type::Double if double.is_finite() => format!("{double:?}"),
        Type::Double => format!("__builtin_bit_cast(double, {bits:#x}ull)"),
        Type::Pointer | Type::Void => "nullptr".to_owned(),
    };
    if text.starts_with('-') { format!("({text})") } else { text }
}

impl Body<'_> {
    /// A name, or an expression that can stand next to any operator.
    pub fn operand(&self, value: Value) -> String {
        let operation = &self.unit.kernel[value];
        match operation.op {
            Op::Constant(bits) => literal(operation.ty, bits),
            Op::Input(_) => self.unit.input_name(value),
            Op::Index(axis) => AXES[usize::from(axis)].to_owned(),
            Op::Register(register, axis) => register_name(register, axis),
            Op::Storage(storage) => format!("(void*){}", self.storage_name(storage)),
            Op::CheckIndex(_) if !self.is_clamped(value) => self.operand(operation.operands[0]),
            Op::Function(_) | Op::Convert | Op::Narrow(_) if self.is_inlined(value) => self.expression(value),
            _ if self.is_inlined(value) => format!("({})", self.expression(value)),
            _ => format!("v{}", value.0),
        }
    }

    /// Like [`Self::operand`], where no parentheses are needed.
    pub fn whole(&self, value: Value) -> String {
        match self.unit.kernel[value].op {
            Op::CheckIndex(_) if !self.is_clamped(value) => self.whole(self.unit.kernel[value].operands[0]),
            _ if self.is_inlined(value) => self.expression(value),
            _ => self.operand(value),
        }
    }

    /// A comparison is a bool in C++, which overloads and templates would not take for an int.
    fn argument(&self, value: Value) -> String {
        match self.unit.kernel[value].op {
            Op::Compare(_) | Op::Select if self.unit.kernel[value].ty == Type::Int => {
                format!("(int){}", self.operand(value))
            }
            _ => self.whole(value),
        }
    }

    pub fn storage_name(&self, storage: usize) -> String {
        match self.unit.kernel.storage[storage].space {
            Space::Local => format!("local{storage}"),
            Space::Shared => format!("shared{storage}"),
            Space::Table(_) => format!("table{storage}"),
        }
    }

    fn typed(&self, pointer: Value, element: &str) -> String {
        match self.unit.kernel[pointer].op {
            Op::Storage(storage) => self.storage_name(storage),
            _ => format!("(({element}*){})", self.operand(pointer)),
        }
    }

    pub fn expression(&self, value: Value) -> String {
        let kernel = self.unit.kernel;
        let (ty, operands) = (kernel[value].ty, &kernel[value].operands);
        let (operand, whole) = (|at: usize| self.operand(operands[at]), |at: usize| self.whole(operands[at]));
        let list = || operands.iter().map(|&it| self.argument(it)).collect::<Vec<_>>().join(", ");
        let element = |ty: &str| format!("{}[{}]", self.typed(operands[0], ty), whole(1));
        match kernel[value].op {
            Op::Binary(binary) => self.binary(value, binary),
            Op::Negate => format!("-{}", operand(0)),
            Op::Convert if ty.is_integer() && !kernel[operands[0]].ty.is_integer() => {
                format!("java::to_{}({})", if ty == Type::Int { "int" } else { "long" }, list())
            }
            Op::Convert => format!("({}){}", value_type(ty), operand(0)),
            Op::Narrow(to) => format!("(int)({}){}", element_type(to), operand(0)),
            Op::Compare(relation) => format!("{} {} {}", operand(0), relation_sign(relation), operand(1)),
            Op::Order(if_nan) => format!("java::order({}, {if_nan})", list()),
            Op::Select => format!("{} ? {} : {}", operand(0), operand(1), operand(2)),
            Op::Function(name) | Op::Collective(name) => format!("{name}({})", list()),
            Op::Offset(primitive) => format!("(void*)&{}", element(element_type(primitive))),
            Op::Load(Element::Primitive(primitive)) => element(element_type(primitive)),
            Op::Load(Element::Float16) => format!("java::from_float16({})", element("short")),
            Op::Load(Element::BFloat16) => format!("__uint_as_float((u32){} << 16)", element("short")),
            Op::Load(Element::RowAddress) => format!("{}.address", element("java::Row")),
            Op::Load(Element::RowLength) => format!("{}.length", element("java::Row")),
            Op::Store(Element::Primitive(primitive)) => format!("{} = {}", element(element_type(primitive)), whole(2)),
            Op::Store(Element::Float16) => format!("{} = java::to_float16({})", element("short"), whole(2)),
            Op::Store(_) => format!("{} = java::to_bfloat16({})", element("short"), whole(2)),
            Op::Atomic(name, primitive) => {
                // CUDA has the signed 64-bit forms only where the sign matters.
                let is_unsigned = ty == Type::Long && !matches!(name, "atomicMin" | "atomicMax");
                let cell = if is_unsigned { "u64" } else { element_type(primitive) };
                let arguments: String = (1..operands.len()).map(|at| format!(", ({cell}){}", operand(at))).collect();
                format!("{name}(({cell}*){}{arguments})", operand(0))
            }
            Op::Copy(primitive) => {
                let [to, from] = [0, 1].map(|at| self.typed(operands[at], element_type(primitive)));
                format!("java::copy({to}, {from}, {})", whole(2))
            }
            Op::Clear(storage) if kernel.storage[storage].space == Space::Shared => {
                format!("__syncthreads(); java::clear_shared({}); __syncthreads()", self.storage_name(storage))
            }
            Op::Clear(storage) => format!("java::clear({})", self.storage_name(storage)),
            Op::Relocate(from, to) => {
                format!("java::relocate({}, {}, {})", list(), self.storage_name(from), self.storage_name(to))
            }
            _ => self.operand(value),
        }
    }

    fn binary(&self, value: Value, binary: Binary) -> String {
        let kernel = self.unit.kernel;
        let (ty, left, right) = (kernel[value].ty, kernel[value].operands[0], kernel[value].operands[1]);
        let [a, b] = [left, right].map(|it| self.operand(it));
        let list = || [left, right].map(|it| self.argument(it)).join(", ");
        let (signed, unsigned) = (value_type(ty), unsigned_type(ty));
        let is_exact = !ty.is_integer() || self.proofs().exact.contains(&value);
        let is_plain_divisor = kernel.constant(right).is_some_and(|divisor| divisor != -1);
        let mask = if ty == Type::Int { 31 } else { 63 };
        let distance = kernel.constant(right).map_or_else(|| format!("({b} & {mask})"), |it| (it & mask).to_string());
        let sign = match binary {
            Binary::Add => "+",
            Binary::Subtract => "-",
            Binary::Multiply => "*",
            Binary::Divide => "/",
            Binary::Remainder => "%",
            Binary::And => "&",
            Binary::Or => "|",
            _ => "^",
        };
        let [first, second] = [left, right].map(|it| kernel.constant(it));
        match binary {
            Binary::Subtract if first == Some(0) => format!("java::negate({})", self.argument(right)),
            Binary::Multiply if first == Some(-1) => format!("java::negate({})", self.argument(right)),
            Binary::Multiply | Binary::Divide if second == Some(-1) => format!("java::negate({})", self.argument(left)),
            Binary::ShiftRight if ty == Type::Int && self.may_become_negation(left) => {
                format!("java::shift_right({a}, {distance})")
            }
            Binary::Add | Binary::Subtract | Binary::Multiply if !is_exact => {
                format!("({signed})(({unsigned}){a} {sign} {b})")
            }
            Binary::Remainder if ty == Type::Float => format!("fmodf({a}, {b})"),
            Binary::Remainder if ty == Type::Double => format!("fmod({a}, {b})"),
            Binary::Divide if ty.is_integer() && !is_plain_divisor => format!("java::divide({})", list()),
            Binary::Remainder if !is_plain_divisor => format!("java::remainder({})", list()),
            Binary::ShiftLeft if is_exact => format!("{a} * (({signed})1 << {distance})"),
            Binary::ShiftLeft => format!("({signed})(({unsigned}){a} << {distance})"),
            Binary::ShiftRight => format!("{a} >> {distance}"),
            Binary::ShiftRightUnsigned => format!("({signed})(({unsigned}){a} >> {distance})"),
            Binary::Min => format!("min({})", list()),
            Binary::Max => format!("max({})", list()),
            _ => format!("{a} {sign} {b}"),
        }
    }

    /// Whether NVRTC might simplify the value to `-x`. Other shifts stay plain, so that it can unroll and fold them.
    fn may_become_negation(&self, value: Value) -> bool {
        let op = self.unit.kernel[value].op;
        let shrinks =
            Counter::of(self.unit.kernel, self.unit.graph, value).is_some_and(|it| it.binary == Binary::ShiftRight);
        !(op.is_floating() || matches!(op, Op::Load(_)) || shrinks)
    }

    /// An index and its limit as unsigned numbers, so that one comparison checks both ends.
    pub fn index_and_limit(&self, check: Value) -> (String, String) {
        let kernel = self.unit.kernel;
        let (index, length) = (kernel[check].operands[0], kernel[check].operands[1]);
        let unsigned = unsigned_type(kernel[index].ty);
        let limit = match kernel[index].ty == kernel[length].ty {
            true => format!("({unsigned}){}", self.operand(length)),
            false => format!("java::int_limit({})", self.operand(length)),
        };
        (format!("({unsigned}){}", self.operand(index)), limit)
    }

    /// The requirements of a guard that a thread tests.
    pub fn requirements(&self, guard: &[Step]) -> Vec<String> {
        let required = guard.iter().enumerate().filter(|(_, step)| matches!(step, Step::RequireAtMost(..)));
        required.map(|(at, _)| self.step(guard, at)).collect()
    }

    fn step(&self, guard: &[Step], at: usize) -> String {
        match guard[at] {
            Step::Constant(constant) => literal(Type::Long, constant),
            Step::Parameter(value) => format!("(i64){}", self.operand(Value(value as u32))),
            Step::BlockSize(axis) => format!("(i64){}", register_name(Register::BlockSize, axis)),
            Step::GridSize(axis) => format!("(i64){}", register_name(Register::GridSize, axis)),
            Step::RequireAtMost(a, b) => format!("{} <= {}", self.step(guard, a), self.step(guard, b)),
            Step::Compute(arithmetic, a, b) => {
                let (a, b) = (self.step(guard, a), self.step(guard, b));
                match arithmetic {
                    Arithmetic::Add => format!("({a} + {b})"),
                    Arithmetic::Subtract => format!("({a} - {b})"),
                    Arithmetic::Multiply => format!("({a} * {b})"),
                    Arithmetic::Divide => format!("({a} / max({b}, 1ll))"),
                    Arithmetic::Min => format!("min({a}, {b})"),
                    Arithmetic::Max => format!("max({a}, {b})"),
                }
            }
        }
    }
}

fn register_name(register: Register, axis: u8) -> String {
    let name = ["threadIdx", "blockDim", "blockIdx", "gridDim"][register as usize];
    format!("(int){name}.{}", AXES[usize::from(axis)])
}

pub fn relation_sign(relation: Relation) -> &'static str {
    ["==", "!=", "<", ">=", ">", "<="][relation as usize]
}
