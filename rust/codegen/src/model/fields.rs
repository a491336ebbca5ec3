//! A field of a struct, and how it is stored in C.

use super::arguments::extent;
use super::java_type;
use crate::declarations::{Scalar, Shape};
use crate::layout::PerAbi;
use crate::listing::Variable;
use crate::overlay::Attributes;
use anyhow::{Context, Result, bail};

pub const WORDS: &[&str] = &[
    "in",
    "out",
    "address",
    "by",
    "type",
    "select",
    "if",
    "skip",
    "keep",
    "result",
    "length",
    "initial",
    "java-only",
    "doc",
];

#[derive(Debug)]
pub struct Field {
    pub java: Variable,
    pub modifiers: String,
    pub is_final: bool,
    pub deprecated: bool,
    /// Of an array that the constructor allocates.
    pub length: Option<usize>,
    /// What a new object holds, if not zero.
    pub initial: Option<String>,
    /// Whether a call that takes the struct writes it.
    pub is_result: bool,
    /// Whether it is a struct with such a field.
    pub holds_results: bool,
    pub doc: Option<String>,
    /// None if C lacks it.
    pub place: Option<Place>,
}

/// Where a field lies in C.
#[derive(Debug)]
pub struct Place {
    /// As `offsetof` takes it.
    pub path: String,
    pub shape: Shape,
    pub offset: PerAbi,
    pub conditions: Vec<Condition>,
    pub storage: Storage,
}

/// A `count` or a `selector` names another field.
#[derive(Debug)]
pub enum Storage {
    /// This class has a method to write it, and one to read it.
    HandWritten(String),
    Number(Scalar),
    Numbers {
        element: Scalar,
        length: usize,
    },
    Handle(Scalar),
    Address,
    Struct {
        class: String,
        selector: Option<String>,
    },
    StructBehind {
        class: String,
    },
    StructsBehind {
        class: String,
        count: String,
    },
    HandlesBehind {
        width: Scalar,
        count: String,
    },
}

/// Holds when the selector has one of the values.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    pub selector: Selector,
    pub values: Vec<i32>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Selector {
    /// The struct's user gives it.
    Given,
    Field(String),
}

impl Field {
    pub fn new(java: Variable, place: Option<Place>, words: &Attributes) -> Self {
        Self {
            java,
            modifiers: "public".into(),
            is_final: false,
            deprecated: false,
            length: if let Some(Place { shape: Shape::Array(_, length), .. }) = place { Some(length) } else { None },
            initial: words.text("initial").map(String::from),
            is_result: words.has("result"),
            holds_results: false,
            doc: words.text("doc").map(String::from),
            place,
        }
    }

    pub fn shape(&self) -> Option<&Shape> {
        self.place.as_ref().map(|place| &place.shape)
    }

    pub fn storage(&self) -> Option<&Storage> {
        self.place.as_ref().map(|place| &place.storage)
    }

    pub fn count(&self) -> Option<&str> {
        match self.storage()? {
            Storage::StructsBehind { count, .. } | Storage::HandlesBehind { count, .. } => Some(count),
            _ => None,
        }
    }
}

impl Storage {
    pub fn of(shape: &Shape, words: &Attributes) -> Result<Self> {
        if let Some(class) = words.text("by") {
            return Ok(Self::HandWritten(class.to_owned()));
        }
        Ok(match shape {
            Shape::Scalar(scalar) => Self::Number(*scalar),
            Shape::Array(element, length) => Self::Numbers { element: element.carrier(), length: *length },
            Shape::Handle { width, .. } => Self::Handle(*width),
            Shape::Struct(class) => {
                Self::Struct { class: class.clone(), selector: words.text("select").map(String::from) }
            }
            Shape::Pointer { to, .. } if !words.has("address") => match (&**to, extent(words).map(String::from)) {
                (Shape::Struct(class), None) => Self::StructBehind { class: class.clone() },
                (Shape::Struct(class), Some(count)) => Self::StructsBehind { class: class.clone(), count },
                (Shape::Handle { width, .. }, Some(count)) => Self::HandlesBehind { width: *width, count },
                _ => bail!("this pointer needs `address` or `by`"),
            },
            _ => Self::Address,
        })
    }
}

impl Condition {
    pub fn parse(text: &str) -> Result<Self> {
        let (selector, values) = text.split_once('=').context("a condition reads selector=value|value")?;
        Ok(Self {
            selector: if selector == "selector" { Selector::Given } else { Selector::Field(selector.to_owned()) },
            values: values.split('|').map(str::parse).collect::<Result<_, _>>()?,
        })
    }
}

pub fn java_type_of(shape: &Shape, words: &Attributes) -> Result<String> {
    Ok(match (words.text("type"), shape) {
        (Some(chosen), _) => chosen.to_owned(),
        _ if words.has("address") || words.has("by") => java_type(shape),
        (_, Shape::Pointer { to, .. }) if extent(words).is_some() => format!("{}[]", java_type(to)),
        (_, Shape::Pointer { to, .. }) if words.has("in") => java_type(to),
        (_, Shape::Pointer { .. } | Shape::Callback) => bail!("nothing classifies this pointer"),
        _ => java_type(shape),
    })
}
