//! The kernel in SSA form: one function of numbers and pointers, with every call inlined and no objects left.

use std::collections::{BTreeMap, BTreeSet};

use crate::contract::{Frame, Input, Node, Primitive, Site};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(pub u32);

pub type BlockId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Int,
    Long,
    Float,
    Double,
    Pointer,
    Void,
}

impl Type {
    pub fn is_integer(self) -> bool {
        matches!(self, Self::Int | Self::Long)
    }

    /// Whether the JVM gives it two slots.
    pub fn is_wide(self) -> bool {
        matches!(self, Self::Long | Self::Double)
    }
}

impl From<Primitive> for Type {
    fn from(primitive: Primitive) -> Self {
        match primitive {
            Primitive::Long => Self::Long,
            Primitive::Float => Self::Float,
            Primitive::Double => Self::Double,
            _ => Self::Int,
        }
    }
}

/// What an array holds in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Element {
    Primitive(Primitive),
    Float16,
    BFloat16,
    /// The two parts of a row of an array of arrays.
    RowAddress,
    RowLength,
}

impl Element {
    pub fn loaded(self) -> Type {
        match self {
            Self::Primitive(primitive) => primitive.into(),
            Self::Float16 | Self::BFloat16 => Type::Float,
            Self::RowAddress => Type::Pointer,
            Self::RowLength => Type::Int,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    /// Of integers.
    Min,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Equal,
    NotEqual,
    Less,
    AtLeast,
    Greater,
    AtMost,
}

impl Relation {
    /// For integers; NaN fails both a relation and this.
    pub fn negated(self) -> Self {
        match self {
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::Less => Self::AtLeast,
            Self::AtLeast => Self::Less,
            Self::Greater => Self::AtMost,
            Self::AtMost => Self::Greater,
        }
    }

    pub fn swapped(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::Greater => Self::Less,
            Self::AtLeast => Self::AtMost,
            Self::AtMost => Self::AtLeast,
            symmetric => symmetric,
        }
    }

    pub fn holds(self, a: i64, b: i64) -> bool {
        match self {
            Self::Equal => a == b,
            Self::NotEqual => a != b,
            Self::Less => a < b,
            Self::AtLeast => a >= b,
            Self::Greater => a > b,
            Self::AtMost => a <= b,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Register {
    Thread,
    BlockSize,
    Block,
    GridSize,
}

/// What an operation computes from its operands, which are named in the comments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Constant(i64),
    Input(Input),
    /// The thread's index in a range.
    Index(u8),
    Register(Register, u8),
    /// The address of one of [`Kernel::storage`].
    Storage(usize),
    /// Its operands are in the jumps to its block.
    Phi,
    Binary(Binary),
    Negate,
    /// Java's conversion to the result's type.
    Convert,
    Narrow(Primitive),
    /// 1 or 0. For floating point, as in C.
    Compare(Relation),
    /// -1, 0 or 1, and this for NaN.
    Order(i8),
    /// Condition, then, else.
    Select,
    /// A device function without effects.
    Function(&'static str),
    /// A device function that must stay where it is called: one that threads call together, or a port that is written.
    Collective(&'static str),
    /// Array, index: the element's address.
    Offset(Primitive),
    /// Array, index.
    Load(Element),
    /// Array, index, value.
    Store(Element),
    /// Address, then the function's other arguments.
    Atomic(&'static str, Primitive),
    /// To, from, count. The two may overlap.
    Copy(Primitive),
    /// Zeros one of [`Kernel::storage`].
    Clear(usize),
    /// A pointer. If it points into the first storage, that is copied to the second and the pointer follows.
    Relocate(usize, usize),
    /// Index, length: the index, or a fault at this site with both.
    CheckIndex(usize),
    /// Condition, then the values for the message: a fault at this site unless it holds.
    Check(usize),
}

impl Op {
    /// Such a value is the same throughout a thread, and is in no block.
    pub fn is_floating(self) -> bool {
        matches!(self, Self::Constant(_) | Self::Input(_) | Self::Index(_) | Self::Register(..) | Self::Storage(_))
    }

    pub fn is_check(self) -> bool {
        matches!(self, Self::CheckIndex(_) | Self::Check(_))
    }

    pub fn has_effect(self) -> bool {
        matches!(self, Self::Collective(_) | Self::Store(_) | Self::Atomic(..) | Self::Copy(_))
            || matches!(self, Self::Clear(_) | Self::Relocate(..))
    }

    /// Whether the result depends on the operands alone.
    pub fn is_pure(self) -> bool {
        !(self.is_check() || self.has_effect() || matches!(self, Self::Load(_) | Self::Phi))
    }
}

#[derive(Clone, Debug)]
pub struct Operation {
    pub op: Op,
    pub ty: Type,
    pub operands: Vec<Value>,
    /// An index into [`Kernel::places`].
    pub place: usize,
}

#[derive(Clone, Debug, Default)]
pub enum Exit {
    #[default]
    Return,
    /// With a value for each phi of the target. One that is left out is not used on this path.
    Jump(BlockId, Vec<(Value, Value)>),
    /// The targets of a branch or switch have no other predecessor.
    Branch(Value, BlockId, BlockId),
    Switch(Value, Vec<(Vec<i32>, BlockId)>, BlockId),
    /// The site, then the values for its message.
    Fault(Vec<Value>),
}

impl Exit {
    pub fn targets(&self) -> Vec<BlockId> {
        match self {
            Self::Return | Self::Fault(_) => Vec::new(),
            Self::Jump(target, _) => vec![*target],
            Self::Branch(_, then, otherwise) => vec![*then, *otherwise],
            Self::Switch(_, cases, default) => cases.iter().map(|case| case.1).chain([*default]).collect(),
        }
    }

    pub fn operands(&self) -> Vec<Value> {
        match self {
            Self::Return => Vec::new(),
            Self::Jump(_, moves) => moves.iter().map(|(_, value)| *value).collect(),
            Self::Branch(value, ..) | Self::Switch(value, ..) => vec![*value],
            Self::Fault(values) => values.clone(),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub operations: Vec<Value>,
    pub exit: Exit,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Space {
    Local,
    Shared,
    Table(Vec<i64>),
}

#[derive(Clone, Debug)]
pub struct Storage {
    pub space: Space,
    pub element: Primitive,
    pub length: usize,
    pub place: usize,
}

impl Storage {
    pub fn bytes(&self) -> usize {
        self.length.max(1) * [1, 1, 2, 2, 4, 8, 4, 8][self.element as usize]
    }
}

/// A line of Java, and the place that called its method.
pub struct Place {
    pub frame: Frame,
    pub caller: Option<usize>,
}

/// What a pointer may point into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    Captured(Node),
    Storage(usize),
}

#[derive(Default)]
pub struct Kernel {
    pub values: Vec<Operation>,
    pub blocks: Vec<Block>,
    pub storage: Vec<Storage>,
    pub places: Vec<Place>,
    pub sites: Vec<Site>,
    /// The size of the range in each of its dimensions.
    pub extents: Vec<Value>,
}

impl std::ops::Index<Value> for Kernel {
    type Output = Operation;

    fn index(&self, value: Value) -> &Operation {
        &self.values[value.0 as usize]
    }
}

impl Kernel {
    pub fn push(&mut self, operation: Operation) -> Value {
        self.values.push(operation);
        Value(self.values.len() as u32 - 1)
    }

    /// The value of an integer or pointer, if it is known.
    pub fn constant(&self, value: Value) -> Option<i64> {
        match self[value] {
            Operation { op: Op::Constant(bits), ty: Type::Int | Type::Long | Type::Pointer, .. } => Some(bits),
            _ => None,
        }
    }

    /// The `int` that a `long` was widened from, or else the value itself.
    pub fn unwidened(&self, value: Value) -> Value {
        match &self[value] {
            Operation { op: Op::Convert, ty: Type::Long, operands, .. } if self[operands[0]].ty == Type::Int => {
                operands[0]
            }
            _ => value,
        }
    }

    pub fn stack(&self, place: usize) -> Vec<Frame> {
        let places = std::iter::successors(self.places.get(place), |place| Some(&self.places[place.caller?]));
        places.map(|place| place.frame.clone()).collect()
    }

    pub fn operations(&self) -> impl Iterator<Item = Value> {
        self.blocks.iter().flat_map(|block| block.operations.iter().copied())
    }

    pub fn origins(&self) -> Origins {
        let mut flows: BTreeMap<Value, Vec<Value>> = BTreeMap::new();
        for block in &self.blocks {
            for &value in block.operations.iter().filter(|&&value| self[value].ty == Type::Pointer) {
                self[value].operands.iter().for_each(|&from| flows.entry(from).or_default().push(value));
            }
            if let Exit::Jump(_, moves) = &block.exit {
                for &(phi, from) in moves.iter().filter(|(phi, _)| self[*phi].ty == Type::Pointer) {
                    flows.entry(from).or_default().push(phi);
                }
            }
        }
        let mut open: Vec<_> = flows.keys().filter_map(|&value| Some((value, self.own_origin(value)?))).collect();
        let mut found = BTreeSet::new();
        while let Some((value, origin)) = open.pop() {
            if found.insert((value, origin)) {
                open.extend(flows.get(&value).into_iter().flatten().map(|&next| match self[next].op {
                    Op::Relocate(from, to) if origin == Origin::Storage(from) => (next, Origin::Storage(to)),
                    _ => (next, origin),
                }));
            }
        }
        Origins(found)
    }

    fn own_origin(&self, value: Value) -> Option<Origin> {
        match self[value].op {
            Op::Input(Input::Address(node)) => Some(Origin::Captured(node)),
            Op::Storage(storage) => Some(Origin::Storage(storage)),
            _ => None,
        }
    }
}

pub struct Origins(BTreeSet<(Value, Origin)>);

impl Origins {
    pub fn of(&self, kernel: &Kernel, pointer: Value) -> BTreeSet<Origin> {
        let found = self.0.range((pointer, Origin::Captured(Node::MIN))..=(pointer, Origin::Storage(usize::MAX)));
        found.map(|(_, origin)| *origin).chain(kernel.own_origin(pointer)).collect()
    }
}
