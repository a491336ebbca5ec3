//! What a host gives the translator, and what it gets back. The README explains each part.

use std::rc::Rc;

pub type Name = Rc<str>;

/// The host's number for a captured value.
pub type Node = i32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Primitive {
    Boolean,
    Byte,
    Char,
    Short,
    Int,
    Long,
    Float,
    Double,
}

impl Primitive {
    pub const ALL: [Self; 8] =
        [Self::Boolean, Self::Byte, Self::Char, Self::Short, Self::Int, Self::Long, Self::Float, Self::Double];

    pub fn from_letter(letter: u8) -> Option<Self> {
        Self::ALL.into_iter().find(|primitive| primitive.letter() == letter)
    }

    pub fn letter(self) -> u8 {
        b"ZBCSIJFD"[self as usize]
    }

    pub(crate) fn box_class(self) -> &'static str {
        match self {
            Self::Boolean => "java/lang/Boolean",
            Self::Byte => "java/lang/Byte",
            Self::Char => "java/lang/Character",
            Self::Short => "java/lang/Short",
            Self::Int => "java/lang/Integer",
            Self::Long => "java/lang/Long",
            Self::Float => "java/lang/Float",
            Self::Double => "java/lang/Double",
        }
    }

    pub(crate) fn in_box(class: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|primitive| primitive.box_class() == class)
    }
}

#[derive(Clone, Debug)]
pub struct Request {
    /// 0 for an explicit grid.
    pub dimensions: u8,
    pub long_indexes: bool,
    /// Whether it becomes a device function of one `long` index, and not a kernel.
    pub is_function: bool,
    pub body: Captured,
}

/// A field or a method.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    pub class: Name,
    pub name: Name,
    pub descriptor: Name,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Invocation {
    Virtual,
    Static,
    Special,
    Constructor,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Lambda {
    pub interface: Name,
    /// Further interfaces, as in `(Runnable & Serializable)`.
    pub markers: Vec<Name>,
    pub invocation: Invocation,
    pub target: Member,
    pub captures: usize,
}

#[derive(Clone, Debug)]
pub struct Captured {
    pub node: Node,
    pub shape: Shape,
}

#[derive(Clone, Debug)]
pub enum Shape {
    Null,
    Primitive { primitive: Primitive, fixed: Option<i64> },
    Array { element: Primitive, dimensions: u8 },
    DeviceArray { class: Name },
    Object { class: Name },
    Lambda(Lambda),
    Enum { class: Name, fixed: Option<usize> },
    Objects { descriptor: Name, length: usize },
    String(Name),
    Unavailable(Name),
}

/// The host has failed, and knows why. The translation ends at once.
#[derive(Debug)]
pub struct HostFailed;

pub trait Host {
    /// A class file, or why there is none.
    fn class(&mut self, name: &str) -> Result<Result<Vec<u8>, Name>, HostFailed>;
    fn field(&mut self, object: Node, field: &Member) -> Result<Captured, HostFailed>;
    fn static_field(&mut self, field: &Member) -> Result<Captured, HostFailed>;
    /// A capture of a lambda, or an element of an array of objects.
    fn element(&mut self, container: Node, index: usize) -> Result<Captured, HostFailed>;
    fn enum_constants(&mut self, class: &str) -> Result<Vec<Captured>, HostFailed>;
    fn table(&mut self, array: Node) -> Result<Option<Vec<i64>>, HostFailed>;
}

#[derive(Debug)]
pub enum Failure {
    Refused(Vec<Refusal>),
    Host,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub what: String,
    pub instead: &'static str,
    pub stack: Vec<Frame>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Frame {
    pub class: Name,
    pub method: Name,
    pub file: Name,
    pub line: Option<u16>,
}

#[derive(Debug)]
pub struct Translation {
    pub source: String,
    pub options: Vec<&'static str>,
    pub checked_entry: String,
    pub fast_entry: Option<String>,
    pub parameters: Vec<Parameter>,
    pub written: Vec<Node>,
    pub guard: Vec<Step>,
    pub sites: Vec<Site>,
    /// About how many instructions one index takes.
    pub weight: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    Value(Node),
    Address(Node),
    Length(Node),
    Extent(u8),
    Origin(u8),
    FaultRecord,
    FaultTag,
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub input: Input,
    pub primitive: Primitive,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Min,
    Max,
}

/// A step of the guard. Operands are the numbers of earlier steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Constant(i64),
    Parameter(usize),
    BlockSize(u8),
    GridSize(u8),
    Compute(Arithmetic, usize, usize),
    RequireAtMost(usize, usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub exception: Name,
    pub constructor: Name,
    pub arguments: Vec<Vec<Part>>,
    pub stack: Vec<Frame>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Literal(Name),
    Value { primitive: Primitive, index: usize, format: Name },
}
