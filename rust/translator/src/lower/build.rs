//! Adds operations to the current block. Integers are folded, since sizes and targets of calls depend on them.

use super::Lowering;
use crate::contract::Primitive;
use crate::ir::{Binary, Block, BlockId, Op, Operation, Relation, Type, Value};

impl Lowering<'_> {
    pub(super) fn new_block(&mut self) -> BlockId {
        self.kernel.blocks.push(Block::default());
        self.kernel.blocks.len() - 1
    }

    pub(super) fn emit(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.work += 4;
        let value = self.kernel.push(Operation { op, ty, operands: operands.to_vec(), place: self.place });
        self.kernel.blocks[self.path.block].operations.push(value);
        value
    }

    pub(super) fn floating(&mut self, op: Op, ty: Type) -> Value {
        let operation = || Operation { op, ty, operands: Vec::new(), place: self.place };
        *self.floating.entry((op, ty)).or_insert_with(|| self.kernel.push(operation()))
    }

    pub(super) fn phi(&mut self, ty: Type) -> Value {
        self.kernel.push(Operation { op: Op::Phi, ty, operands: Vec::new(), place: self.place })
    }

    pub(super) fn constant(&mut self, ty: Type, bits: i64) -> Value {
        self.floating(Op::Constant(if matches!(ty, Type::Int | Type::Float) { (bits as i32).into() } else { bits }), ty)
    }

    pub(super) fn int(&mut self, value: i32) -> Value {
        self.constant(Type::Int, value.into())
    }

    pub(super) fn binary(&mut self, binary: Binary, a: Value, b: Value) -> Value {
        let ty = self.kernel[a].ty;
        let right = self.kernel.constant(b);
        if let Some(folded) = self.kernel.constant(a).zip(right).and_then(|(a, b)| fold(binary, ty, a, b)) {
            return self.constant(ty, folded);
        }
        match (binary, right, &self.kernel[a]) {
            (Binary::Add | Binary::Subtract, Some(0), _) | (Binary::Multiply | Binary::Divide, Some(1), _) => a,
            (Binary::Subtract, Some(_), Operation { op: Op::Binary(Binary::Add), operands, .. })
                if operands[1] == b =>
            {
                operands[0]
            }
            _ => self.emit(Op::Binary(binary), ty, &[a, b]),
        }
    }

    pub(super) fn negate(&mut self, value: Value) -> Value {
        let ty = self.kernel[value].ty;
        if !ty.is_integer() {
            return self.emit(Op::Negate, ty, &[value]);
        }
        let zero = self.constant(ty, 0);
        self.binary(Binary::Subtract, zero, value)
    }

    pub(super) fn convert(&mut self, value: Value, to: Type) -> Value {
        if self.kernel[value].ty == to {
            return value;
        }
        if let Some(known) = self.kernel.constant(value).filter(|_| to.is_integer()) {
            return self.constant(to, known);
        }
        if to == Type::Int && self.kernel.unwidened(value) != value {
            return self.kernel.unwidened(value);
        }
        let single = if to == Type::Float { self.in_single_precision(value) } else { None };
        single.unwrap_or_else(|| self.emit(Op::Convert, to, &[value]))
    }

    pub(super) fn narrow(&mut self, value: Value, to: Primitive) -> Value {
        match (self.kernel.constant(value), to) {
            (Some(known), Primitive::Byte) => self.int((known as i8).into()),
            (Some(known), Primitive::Char) => self.int((known as u16).into()),
            (Some(known), Primitive::Short) => self.int((known as i16).into()),
            _ => self.emit(Op::Narrow(to), Type::Int, &[value]),
        }
    }

    pub(super) fn order(&mut self, a: Value, b: Value, if_nan: i8) -> Value {
        match self.kernel.constant(a).zip(self.kernel.constant(b)) {
            Some((a, b)) => self.int(a.cmp(&b) as i32),
            None => self.emit(Op::Order(if_nan), Type::Int, &[a, b]),
        }
    }

    pub(super) fn compare(&mut self, relation: Relation, a: Value, b: Value) -> Value {
        match self.kernel.constant(a).zip(self.kernel.constant(b)) {
            Some((a, b)) => self.int(relation.holds(a, b).into()),
            None => self.emit(Op::Compare(relation), Type::Int, &[a, b]),
        }
    }

    pub(super) fn compare_with_zero(&mut self, relation: Relation, value: Value) -> Value {
        let zero = self.constant(self.kernel[value].ty, 0);
        match self.kernel[value].clone() {
            Operation { op: Op::Order(if_nan), operands, .. } => {
                let as_in_c = relation.holds(if_nan.into(), 0) == (relation == Relation::NotEqual);
                if as_in_c || self.kernel[operands[0]].ty.is_integer() {
                    return self.compare(relation, operands[0], operands[1]);
                }
                let opposite = self.compare(relation.negated(), operands[0], operands[1]);
                self.compare(Relation::Equal, opposite, zero)
            }
            Operation { op: Op::Compare(_), .. } if relation == Relation::NotEqual => value,
            _ => self.compare(relation, value, zero),
        }
    }

    pub(super) fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        match self.kernel.constant(condition) {
            Some(0) => otherwise,
            Some(_) => then,
            None => self.emit(Op::Select, self.kernel[then].ty, &[condition, then, otherwise]),
        }
    }
}

/// An `int` comes sign-extended, and the caller truncates the result.
fn fold(binary: Binary, ty: Type, a: i64, b: i64) -> Option<i64> {
    let distance = b & if ty == Type::Int { 31 } else { 63 };
    Some(match binary {
        Binary::Add => a.wrapping_add(b),
        Binary::Subtract => a.wrapping_sub(b),
        Binary::Multiply => a.wrapping_mul(b),
        Binary::Divide | Binary::Remainder if b == 0 => return None,
        Binary::Divide => a.wrapping_div(b),
        Binary::Remainder => a.wrapping_rem(b),
        Binary::And => a & b,
        Binary::Or => a | b,
        Binary::Xor => a ^ b,
        Binary::ShiftLeft => a << distance,
        Binary::ShiftRight => a >> distance,
        Binary::ShiftRightUnsigned if ty == Type::Int => (a as u32 >> distance).into(),
        Binary::ShiftRightUnsigned => (a as u64 >> distance) as i64,
        Binary::Min => a.min(b),
        Binary::Max => a.max(b),
    })
}
