//! What C declares, and the shape that each type has once its aliases are followed.

use anyhow::{Context, Result, bail};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    Char,
    Byte,
    Short,
    Int,
    Long,
    /// As wide as a pointer.
    Word,
    Float,
    Double,
}

impl Scalar {
    pub fn java(self) -> &'static str {
        match self {
            Self::Char | Self::Byte => "byte",
            Self::Short => "short",
            Self::Int => "int",
            Self::Long | Self::Word => "long",
            Self::Float => "float",
            Self::Double => "double",
        }
    }

    pub fn rust(self) -> &'static str {
        match self {
            Self::Char | Self::Byte => "u8",
            Self::Short => "u16",
            Self::Int => "i32",
            Self::Long => "i64",
            Self::Word => "usize",
            Self::Float => "f32",
            Self::Double => "f64",
        }
    }

    /// Ends the names of the frame's `get` and `put` methods.
    pub fn accessor(self) -> String {
        format!("{:?}", if self == Self::Char { Self::Byte } else { self })
    }

    pub fn size(self, word: usize) -> usize {
        match self {
            Self::Char | Self::Byte => 1,
            Self::Short => 2,
            Self::Int | Self::Float => 4,
            Self::Long | Self::Double => 8,
            Self::Word => word,
        }
    }

    /// The size as a Java expression.
    pub fn java_size(self) -> String {
        if self == Self::Word { "Abi.WORD".into() } else { self.size(0).to_string() }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum CType {
    Void,
    Scalar(Scalar),
    Pointer { to: Box<CType>, constant: bool },
    Array(Box<CType>, usize),
    Callback,
    Named(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Void,
    Scalar(Scalar),
    Handle {
        class: String,
        width: Scalar,
    },
    DevicePointer,
    /// A struct or union, by the name that its user wrote.
    Struct(String),
    Pointer {
        to: Box<Shape>,
        constant: bool,
    },
    Array(Box<Shape>, usize),
    Callback,
}

impl Shape {
    /// The scalar that carries a value of this shape; a struct is carried by its address.
    pub fn carrier(&self) -> Scalar {
        match self {
            Self::Scalar(scalar) | Self::Handle { width: scalar, .. } => *scalar,
            _ => Scalar::Word,
        }
    }

    /// The size of anything but a struct, as a Java expression.
    pub fn java_size(&self) -> String {
        match self {
            Self::Array(element, length) => format!("{length} * {}", element.java_size()),
            other => other.carrier().java_size(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Constant {
    pub name: String,
    pub value: i32,
    pub deprecated: bool,
}

#[derive(Debug, PartialEq)]
pub struct Aggregate {
    pub fields: Vec<(String, CType)>,
    pub is_union: bool,
    pub alignment: usize,
}

#[derive(Debug)]
pub struct Function {
    pub parameters: Vec<(String, CType)>,
    pub returns: CType,
    pub since: u32,
}

#[derive(Default)]
pub struct Declarations {
    pub functions: BTreeMap<String, Function>,
    pub aliases: BTreeMap<String, CType>,
    pub aggregates: BTreeMap<String, Aggregate>,
    pub enums: BTreeMap<String, Vec<Constant>>,
    /// Enum, name, and the value or the name of the constant that has it.
    pub associated: Vec<(String, String, Result<i64, String>)>,
    pub constants: Vec<Constant>,
    /// Integer types that Java wraps in a handle class.
    pub integer_handles: BTreeSet<String>,
    /// Struct names that stand for another struct with the same fields.
    pub synonyms: BTreeMap<String, String>,
}

impl Declarations {
    /// Follows aliases to the last name.
    pub fn definition<'a>(&'a self, name: &'a str) -> &'a str {
        match self.aliases.get(name) {
            Some(CType::Named(next)) => self.definition(next),
            _ => name,
        }
    }

    pub fn aggregate(&self, name: &str) -> Result<&Aggregate> {
        self.aggregates.get(self.definition(name)).with_context(|| format!("{name} is not a struct or union"))
    }

    /// An enum's constants, each value's first name before its synonyms.
    pub fn enum_constants(&self, name: &str) -> Option<Vec<Constant>> {
        let name = self.definition(name);
        let mut constants = self.enums.get(name)?.clone();
        for (_, synonym, value) in self.associated.iter().filter(|(owner, ..)| owner == name) {
            let value = match value {
                Ok(value) => *value as i32,
                Err(other) => constants.iter().find(|constant| constant.name == *other)?.value,
            };
            constants.push(Constant { name: synonym.clone(), value, deprecated: false });
        }
        Some(constants)
    }

    pub fn shape(&self, c_type: &CType) -> Result<Shape> {
        Ok(match c_type {
            CType::Void => Shape::Void,
            CType::Scalar(scalar) => Shape::Scalar(*scalar),
            CType::Callback => Shape::Callback,
            CType::Array(element, length) => Shape::Array(Box::new(self.shape(element)?), *length),
            CType::Pointer { to, constant } => Shape::Pointer { to: Box::new(self.shape(to)?), constant: *constant },
            CType::Named(name) => self.named_shape(name)?,
        })
    }

    fn named_shape(&self, name: &str) -> Result<Shape> {
        // cudarc fixes this at 64 bits, but in cuda.h it is as wide as a pointer.
        if name == "CUdeviceptr" {
            return Ok(Shape::DevicePointer);
        }
        let definition = self.definition(name);
        if self.enums.contains_key(definition) {
            return Ok(Shape::Scalar(Scalar::Int));
        }
        if self.aggregates.contains_key(definition) {
            return Ok(Shape::Struct(self.synonyms.get(name).map_or(name, String::as_str).to_owned()));
        }
        let Some(target) = self.aliases.get(definition) else { bail!("the type {name} is not declared") };
        let shape = self.shape(target)?;
        Ok(match &shape {
            Shape::Scalar(width) if self.integer_handles.contains(name) => {
                Shape::Handle { class: name.to_owned(), width: *width }
            }
            Shape::Pointer { to, .. } if matches!(**to, Shape::Struct(_)) => {
                Shape::Handle { class: name.to_owned(), width: Scalar::Word }
            }
            _ => shape,
        })
    }
}
