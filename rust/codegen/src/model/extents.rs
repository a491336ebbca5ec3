//! How much device memory an argument needs, from the overlay's words.

use super::arguments::Parameter;
use super::expression::Expression;
use crate::declarations::Shape;
use anyhow::{Result, bail};

/// The elements from the start of an argument to the last one that the library touches.
#[derive(Debug, PartialEq)]
pub struct Extent {
    pub count: Expression,
    pub element: Element,
    /// The parameter that multiplies it. When that is zero, the library does not read the memory.
    pub factor: Option<String>,
}

#[derive(Debug, PartialEq)]
pub enum Element {
    /// Behind a `void` pointer it is a byte.
    Typed(Shape),
    /// Other arguments give its size.
    Sized(Expression),
}

impl Extent {
    /// What the text of `word` says of memory that holds `target`s.
    pub fn of(parameter: &Parameter, word: &str, target: &Shape) -> Option<Self> {
        let element = match (target, parameter.expression("element")) {
            (Shape::Void, Some(size)) => Element::Sized(size),
            _ => Element::Typed(target.clone()),
        };
        let factor = parameter.words.text("factor").map(String::from);
        Some(Self { count: parameter.expression(word)?, element, factor })
    }

    /// Of what each pointer in an array of them points to.
    pub fn of_members(parameter: &Parameter, element: &Shape) -> Result<Option<Self>> {
        match element {
            Shape::Pointer { to, .. } => Ok(Self::of(parameter, "each", to)),
            _ if parameter.words.has("each") => bail!("`each` is for an array of pointers"),
            _ => Ok(None),
        }
    }
}
