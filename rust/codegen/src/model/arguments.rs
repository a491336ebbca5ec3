//! Turns the overlay's words for a parameter, its C type and its Java type into the way it is passed.

use super::expression::Expression;
use super::extents::Extent;
use super::passing::{Argument, Direction, Ending, Found, Keeping, Origin, Owner, Passing, Place};
use super::{innermost, java_type};
use crate::declarations::{Scalar, Shape};
use crate::listing::Variable;
use crate::overlay::Attributes;
use anyhow::{Context, Result, bail, ensure};

pub const WORDS: &[&str] = &[
    "in", "out", "inout", "filled", "new", "of", "retain", "unlisted", "end", "address", "by", "fixed", "type",
    "select", "nullable", "copied", "doc", "device", "placed", "element", "factor", "each", "kept", "uses", "drops",
    "optional", "lent",
];
const STREAMS: &[&str] = &["CUstream", "cudaStream_t"];

/// A parameter as the three inputs give it.
pub struct Parameter {
    pub java: Variable,
    pub shape: Shape,
    pub words: Attributes,
}

/// What classifying one parameter needs to know of its function.
pub struct Classifier<'a> {
    pub parameters: &'a [Parameter],
    /// Whether its handles are those of another library, under other Java names.
    pub borrows_handles: bool,
    pub has_hand_written_body: bool,
}

impl Parameter {
    pub fn new(java: Variable, shape: &Shape, words: Attributes) -> Self {
        let is_number = ["int", "int[]"].contains(&java.java_type.as_str());
        Self { shape: if is_number { numbered(shape) } else { shape.clone() }, java, words }
    }

    pub fn expression(&self, word: &str) -> Option<Expression> {
        self.words.text(word).map(Expression::new)
    }

    fn keeping(&self) -> Keeping {
        match (self.words.has("drops"), self.words.has("uses")) {
            (true, _) => Keeping::Drops,
            (false, true) => Keeping::Uses,
            (false, false) => Keeping::Ignores,
        }
    }

    fn direction(&self) -> Result<Direction> {
        let any = |words: &[&str]| words.iter().any(|word| self.words.has(word));
        Ok(match &self.shape {
            _ if any(&["inout"]) => Direction::InOut,
            _ if any(&["out", "new", "of", "retain"]) => Direction::Out,
            _ if any(&["in", "end", "address", "device", "by", "fixed"]) => Direction::In,
            // `const` says that one struct or one string is read; every other pointer needs a word.
            Shape::Pointer { to, constant: true } if matches!(**to, Shape::Struct(_) | Shape::Scalar(Scalar::Char)) => {
                Direction::In
            }
            Shape::Pointer { .. } | Shape::Callback => bail!("nothing classifies this pointer"),
            _ => Direction::In,
        })
    }
}

impl Classifier<'_> {
    pub fn argument(&self, parameter: &Parameter) -> Result<Argument> {
        let Parameter { java, shape, words } = parameter;
        let direction = parameter.direction()?;
        let passing = match self.passing(parameter, direction) {
            Err(_) if self.has_hand_written_body => Passing::Opaque,
            other => other?,
        };
        ensure!(!words.has("kept") || matches!(passing, Passing::KeptBy { .. }), "only `device` memory can be `kept`");
        let is_input_stream = STREAMS.contains(&java.java_type.as_str()) && direction == Direction::In;
        Ok(Argument {
            java: java.clone(),
            shape: shape.clone(),
            direction,
            nullable: words.has("nullable") || words.has("optional") || is_input_stream,
            is_needed_by_count: words.has("optional"),
            passing,
            doc: words.text("doc").map(String::from),
        })
    }

    fn passing(&self, parameter: &Parameter, direction: Direction) -> Result<Passing> {
        let Parameter { java, shape, words } = parameter;
        if let Some(value) = parameter.expression("fixed") {
            return Ok(Passing::Fixed(value));
        }
        if let Some(lowering) = parameter.expression("by") {
            let is_number = matches!(shape, Shape::Scalar(scalar) if scalar.java() == java.java_type);
            return Ok(if is_number { Passing::Converted(lowering) } else { Passing::HandWritten(lowering) });
        }
        Ok(match shape {
            Shape::Scalar(Scalar::Word) => Passing::Size,
            Shape::Scalar(scalar) => Passing::Number(*scalar),
            Shape::Handle { width, .. } => {
                Passing::Handle { width: *width, ending: self.ending(parameter), keeping: parameter.keeping() }
            }
            Shape::Struct(class) => Passing::Struct { class: class.clone(), selector: parameter.expression("select") },
            Shape::Array(..) => Passing::Complex,
            Shape::DevicePointer => Passing::DeviceAddress,
            Shape::Pointer { to, .. } if words.has("device") => self.device_memory(to, parameter)?,
            Shape::Pointer { to, .. } if !words.has("address") => self.pointer_to(to, parameter, direction)?,
            _ if !words.has("address") => bail!("a callback needs `by` or `address`"),
            _ if java.java_type == "CUdeviceptr" => Passing::DeviceAddress,
            _ => Passing::Address,
        })
    }

    fn device_memory(&self, target: &Shape, parameter: &Parameter) -> Result<Passing> {
        let extent = Extent::of(parameter, "device", target);
        let Some(handle) = parameter.words.text("kept") else { return Ok(Passing::DeviceMemory { extent }) };
        let is_handle = self.named(handle).is_some_and(|it| matches!(innermost(&it.shape), Shape::Handle { .. }));
        ensure!(is_handle, "{handle} is no handle that could keep it");
        Ok(Passing::KeptBy { handle: handle.to_owned(), extent })
    }

    fn pointer_to(&self, target: &Shape, parameter: &Parameter, direction: Direction) -> Result<Passing> {
        let java_type = parameter.java.java_type.as_str();
        let is_array = java_type.ends_with("[]");
        Ok(match (target, extent(&parameter.words).map(Expression::new)) {
            (_, None) if java_type == "String" => Passing::Text,
            (_, count) if java_type == "String[]" && direction == Direction::In => {
                Passing::Texts { count: count.context("the strings need a count")? }
            }
            (Shape::Scalar(Scalar::Char), capacity) if java_type == "String[]" => {
                Passing::TextBuffer { capacity: capacity.context("the text needs a capacity")? }
            }
            _ if java_type == "String[]" => Passing::TextResult,
            (_, count) if parameter.words.has("placed") => memory(target, count, parameter)?,
            (Shape::Void | Shape::Scalar(_) | Shape::Array(..), count) if java_type == "Pointer" => {
                memory(target, count, parameter)?
            }
            (Shape::Scalar(scalar), None) if java_type == scalar.java() => Passing::NumberByAddress(*scalar),
            (Shape::Scalar(scalar), None) if is_array => Passing::OneNumber(*scalar),
            (Shape::Scalar(scalar), Some(count)) if is_array => Passing::Numbers { element: *scalar, count },
            (Shape::Struct(class), None) if !is_array => {
                Passing::Struct { class: class.clone(), selector: parameter.expression("select") }
            }
            (Shape::Struct(class), Some(count)) if is_array => {
                Passing::Structs { class: class.clone(), count, filled: parameter.expression("filled") }
            }
            (Shape::Handle { .. } | Shape::DevicePointer | Shape::Pointer { .. }, None) if !is_array => {
                let origin = self.origin(target, parameter);
                Passing::OneHandle { width: target.carrier(), origin, ending: self.ending(parameter) }
            }
            (Shape::Handle { .. } | Shape::DevicePointer, Some(count)) if is_array => {
                Passing::Handles { width: target.carrier(), origin: self.origin(target, parameter), count }
            }
            _ => bail!("cannot pass a {java_type} as {:?}", parameter.shape),
        })
    }

    /// The class under which a handle's lifetime is listed. Runtime handles share the driver's.
    fn kind(&self, parameter: &Parameter) -> String {
        match innermost(&parameter.shape) {
            Shape::Handle { class, .. } if self.borrows_handles => class.clone(),
            _ => parameter.java.java_type.trim_end_matches("[]").to_owned(),
        }
    }

    fn ending(&self, parameter: &Parameter) -> Option<Ending> {
        let is_unlisted = parameter.words.has("unlisted");
        let ending = if is_unlisted { Ending::Unlisted } else { Ending::Listed { kind: self.kind(parameter) } };
        parameter.words.has("end").then_some(ending)
    }

    fn origin(&self, target: &Shape, parameter: &Parameter) -> Origin {
        let (words, kind) = (&parameter.words, self.kind(parameter));
        match target {
            Shape::Handle { .. } if words.has("unlisted") => Origin::NewUnlisted { owner: self.owner(words, "new") },
            Shape::Handle { .. } if words.has("new") => Origin::New { kind, owner: self.owner(words, "new") },
            Shape::Handle { .. } if words.has("of") => Origin::PartOf { kind, owner: self.owner(words, "of") },
            Shape::Handle { .. } if words.has("retain") => Origin::Retained { kind },
            _ if words.has("new") => Origin::NewDeviceMemory,
            _ => Origin::Found(Found::of(target, &kind)),
        }
    }

    fn owner(&self, words: &Attributes, word: &str) -> Owner {
        match words.text(word) {
            None => Owner::Nothing,
            Some("context") => Owner::CurrentContext,
            Some(owner) => match self.named(owner) {
                Some(parameter) => Owner::Parameter { name: owner.to_owned(), kind: self.kind(parameter) },
                None => Owner::Computed(Expression::new(owner)),
            },
        }
    }

    fn named(&self, name: &str) -> Option<&Parameter> {
        self.parameters.iter().find(|it| it.java.name == name)
    }
}

fn memory(element: &Shape, count: Option<Expression>, parameter: &Parameter) -> Result<Passing> {
    if *element == Shape::Void && count.is_none() {
        bail!("host memory needs an extent");
    }
    let place = match parameter.expression("placed") {
        Some(place) => Place::Chosen(place),
        None if parameter.words.has("copied") => Place::CopyEnd,
        None => Place::Host,
    };
    Ok(Passing::Memory { count, element: element.clone(), place, each: Extent::of_members(parameter, element)? })
}

/// The runtime API gives a device by its number where the driver has a handle.
fn numbered(shape: &Shape) -> Shape {
    match shape {
        Shape::Handle { width: Scalar::Int, .. } => Shape::Scalar(Scalar::Int),
        Shape::Pointer { to, constant } => Shape::Pointer { to: Box::new(numbered(to)), constant: *constant },
        other => other.clone(),
    }
}

pub fn extent(words: &Attributes) -> Option<&str> {
    ["in", "out", "inout"].iter().find_map(|word| words.text(word))
}

/// The Java parameter for a C one, where the listing has none.
pub fn derived(name: &str, shape: &Shape, words: &Attributes) -> Variable {
    let many = extent(words).is_some();
    let java_type = match (words.text("type"), shape) {
        (Some(chosen), _) => chosen.to_owned(),
        (None, Shape::Pointer { to, .. }) if !words.has("address") => match &**to {
            _ if words.has("device") || words.has("placed") => "Pointer".to_owned(),
            Shape::Scalar(Scalar::Char) if !many => "String".to_owned(),
            Shape::Pointer { to, .. } if **to == Shape::Scalar(Scalar::Char) => "String[]".to_owned(),
            Shape::Void => "Pointer".to_owned(),
            element if many || matches!(element, Shape::Scalar(_)) => format!("{}[]", java_type(element)),
            element => java_type(element),
        },
        _ => java_type(shape),
    };
    Variable { java_type, name: local_name(name) }
}

/// Generated methods keep their own name in a variable called `function`.
pub fn local_name(name: &str) -> String {
    if name == "function" { "func" } else { name }.to_owned()
}
