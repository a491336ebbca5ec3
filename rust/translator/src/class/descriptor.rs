//! The JVM's notation for types.

use crate::contract::{Name, Primitive};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum JavaType {
    Primitive(Primitive),
    /// A class's name, or an array's descriptor.
    Reference(Name),
}

impl JavaType {
    pub fn parse(descriptor: &str) -> Option<Self> {
        Self::split(descriptor).and_then(|(parsed, rest)| rest.is_empty().then_some(parsed))
    }

    fn split(text: &str) -> Option<(Self, &str)> {
        let element = text.trim_start_matches('[');
        let dimensions = text.len() - element.len();
        let (parsed, length) = match *element.as_bytes().first()? {
            b'L' => element.find(';').map(|end| (Self::Reference(element[1..end].into()), end + 1))?,
            letter => (Self::Primitive(Primitive::from_letter(letter)?), 1),
        };
        let (whole, rest) = text.split_at(dimensions + length);
        (dimensions < 256).then(|| (if dimensions == 0 { parsed } else { Self::Reference(whole.into()) }, rest))
    }
}

#[derive(Clone, Debug)]
pub struct Signature {
    pub parameters: Vec<JavaType>,
    pub result: Option<JavaType>,
}

impl Signature {
    pub fn parse(descriptor: &str) -> Option<Self> {
        let mut rest = descriptor.strip_prefix('(')?;
        let mut parameters = Vec::new();
        while !rest.starts_with(')') {
            let (parameter, after) = JavaType::split(rest).filter(|_| parameters.len() < 255)?;
            parameters.push(parameter);
            rest = after;
        }
        let result = if rest == ")V" { None } else { Some(JavaType::parse(&rest[1..])?) };
        Some(Self { parameters, result })
    }
}

/// A class or array as Java's source names it.
pub fn source_name(name: &str) -> String {
    match name.strip_prefix('[').and_then(JavaType::parse) {
        Some(JavaType::Reference(element)) => source_name(&element) + "[]",
        Some(JavaType::Primitive(element)) => {
            ["boolean", "byte", "char", "short", "int", "long", "float", "double"][element as usize].to_owned() + "[]"
        }
        None => name.replace('/', "."),
    }
}
