//! How a parameter gets from Java to C and back.

use super::expression::Expression;
use super::extents::Extent;
use crate::declarations::{Scalar, Shape};
use crate::listing::Variable;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    In,
    Out,
    InOut,
}

/// One C parameter. Its expressions use the Java names.
#[derive(Debug)]
pub struct Argument {
    pub java: Variable,
    pub shape: Shape,
    pub direction: Direction,
    pub nullable: bool,
    /// Whether it may be null only while its count is 0.
    pub is_needed_by_count: bool,
    pub passing: Passing,
    pub doc: Option<String>,
}

#[derive(Debug, PartialEq)]
pub enum Passing {
    /// Java has no such parameter.
    Fixed(Expression),
    /// A number that hand-written code converts.
    Converted(Expression),
    /// Hand-written code yields the address or the value.
    HandWritten(Expression),
    /// Only the hand-written body of its function knows.
    Opaque,
    Number(Scalar),
    /// A `size_t`, which a 32-bit JVM must check.
    Size,
    Complex,
    Handle {
        width: Scalar,
        ending: Option<Ending>,
        keeping: Keeping,
    },
    /// A `CUdeviceptr`, which the driver checks.
    DeviceAddress,
    /// A pointer of which only the address counts.
    Address,
    /// Memory that a library's kernels use.
    DeviceMemory {
        extent: Option<Extent>,
    },
    /// Such memory, whose address another parameter's object keeps for later calls.
    KeptBy {
        handle: String,
        extent: Option<Extent>,
    },
    /// Memory that a Java array can stand for.
    Memory {
        /// Of `element`, which is a byte behind a `void` pointer. None is one.
        count: Option<Expression>,
        element: Shape,
        place: Place,
        /// For an array of pointers: what each points to.
        each: Option<Extent>,
    },
    Text,
    Texts {
        count: Expression,
    },
    /// C writes text into a buffer.
    TextBuffer {
        capacity: Expression,
    },
    /// C yields the address of a text.
    TextResult,
    /// A Java number whose address C takes.
    NumberByAddress(Scalar),
    /// Index 0 of an array.
    OneNumber(Scalar),
    Numbers {
        element: Scalar,
        count: Expression,
    },
    Struct {
        class: String,
        /// Says which member of a union is meant.
        selector: Option<Expression>,
    },
    Structs {
        class: String,
        count: Expression,
        /// How many of them the call wrote, if not all.
        filled: Option<Expression>,
    },
    /// A handle or an address that C takes by reference.
    OneHandle {
        width: Scalar,
        origin: Origin,
        ending: Option<Ending>,
    },
    Handles {
        width: Scalar,
        origin: Origin,
        count: Expression,
    },
}

/// What a call does with the memory that a handle keeps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Keeping {
    Ignores,
    Uses,
    Drops,
}

#[derive(Debug, PartialEq)]
pub enum Place {
    Host,
    /// One end of a copy, where device memory is legal too.
    CopyEnd,
    /// A `MemoryPlace`, known only when the call is made.
    Chosen(Expression),
}

/// Where a handle that a call yields comes from. `kind` is the class under which its lifetime is listed.
#[derive(Debug, PartialEq)]
pub enum Origin {
    Found(Found),
    New {
        kind: String,
        owner: Owner,
    },
    /// Its value is unique only within its context.
    NewUnlisted {
        owner: Owner,
    },
    /// CUDA may hand it out many times.
    PartOf {
        kind: String,
        owner: Owner,
    },
    Retained {
        kind: String,
    },
    /// An address that the CPU cannot read.
    NewDeviceMemory,
}

/// A value that existed before the call.
#[derive(Debug, PartialEq)]
pub enum Found {
    /// A handle that is a plain number, such as a device.
    Number,
    Object {
        kind: String,
    },
    Address,
}

/// What a new object ends with.
#[derive(Debug, PartialEq)]
pub enum Owner {
    Nothing,
    CurrentContext,
    Parameter { name: String, kind: String },
    Computed(Expression),
}

/// The call destroys the object, or drops a reference to it.
#[derive(Debug, PartialEq)]
pub enum Ending {
    Listed { kind: String },
    Unlisted,
}

impl Found {
    pub fn of(shape: &Shape, kind: &str) -> Self {
        match shape {
            Shape::Handle { width: Scalar::Int, .. } => Self::Number,
            Shape::Handle { .. } => Self::Object { kind: kind.to_owned() },
            _ => Self::Address,
        }
    }
}

impl Argument {
    pub fn is_visible(&self) -> bool {
        !matches!(self.passing, Passing::Fixed(_))
    }

    /// How many elements of host memory it has, or bytes behind a `void` pointer.
    pub fn count(&self) -> Option<&Expression> {
        match &self.passing {
            Passing::Memory { count, .. } => count.as_ref(),
            Passing::Texts { count }
            | Passing::TextBuffer { capacity: count }
            | Passing::Numbers { count, .. }
            | Passing::Structs { count, .. }
            | Passing::Handles { count, .. } => Some(count),
            _ => None,
        }
    }

    /// Of its device memory, or of each member's if it is an array of pointers.
    pub fn extent(&self) -> Option<&Extent> {
        match &self.passing {
            Passing::DeviceMemory { extent } | Passing::KeptBy { extent, .. } => extent.as_ref(),
            Passing::Memory { each, .. } => each.as_ref(),
            _ => None,
        }
    }

    pub fn is_device_memory(&self) -> bool {
        matches!(self.passing, Passing::DeviceMemory { .. } | Passing::KeptBy { .. })
    }

    /// Whether Java passes a `Pointer`, and not an array.
    pub fn is_pointer_object(&self) -> bool {
        self.java.java_type == "Pointer"
    }

    pub fn keeping(&self) -> Keeping {
        if let Passing::Handle { keeping, .. } = self.passing { keeping } else { Keeping::Ignores }
    }

    pub fn ending(&self) -> Option<&Ending> {
        match &self.passing {
            Passing::Handle { ending, .. } | Passing::OneHandle { ending, .. } => ending.as_ref(),
            _ => None,
        }
    }

    pub fn place(&self) -> Option<&Expression> {
        match &self.passing {
            Passing::Memory { place: Place::Chosen(place), .. } => Some(place),
            _ => None,
        }
    }

    /// Whether it is worked out from other arguments, which must then be checked first.
    pub fn depends_on_others(&self) -> bool {
        self.count().is_some() || matches!(self.passing, Passing::Converted(_) | Passing::HandWritten(_))
    }

    pub fn writes_memory(&self) -> bool {
        self.direction != Direction::In && matches!(self.passing, Passing::Memory { .. })
    }

    pub fn needs_frame(&self) -> bool {
        match &self.passing {
            Passing::Fixed(it) | Passing::Converted(it) | Passing::HandWritten(it) => it.uses("frame"),
            Passing::Opaque | Passing::Number(_) | Passing::Size | Passing::Handle { .. } => false,
            Passing::DeviceAddress | Passing::DeviceMemory { .. } | Passing::KeptBy { .. } => false,
            _ => true,
        }
    }

    /// Whether a message about it names the function.
    pub fn can_be_refused(&self) -> bool {
        match &self.passing {
            Passing::Fixed(it) | Passing::Converted(it) => it.uses("function"),
            Passing::HandWritten(it) => !self.nullable || it.uses("function"),
            Passing::Opaque | Passing::Number(_) => false,
            _ => true,
        }
    }
}
