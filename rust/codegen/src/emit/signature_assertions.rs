//! C++ files that compile only if each function is declared in NVIDIA's header as the model has it.
//!
//! The round trips hold the generated Java against the same model. This holds the model against something else.

use super::NOTICE;
use crate::declarations::{Scalar, Shape};
use crate::libraries::Headers;
use crate::model::Model;
use crate::model::entries::{Entry, Value};
use crate::model::passing::{Argument, Direction, Passing};

pub fn source(model: &Model, headers: &Headers) -> String {
    let mut source = format!("{NOTICE}\n#include \"../signatures.hpp\"\n\n");
    source.extend(headers.define.iter().map(|name| format!("#define {name}\n")));
    source.extend(headers.include.iter().map(|header| format!("#include <{header}>\n")));
    source += "\n";
    for entry in &model.entries {
        if !headers.lack.iter().any(|start| entry.export.starts_with(start)) {
            source += &assertion(entry, model);
        }
    }
    source
}

pub fn assertion(entry: &Entry, model: &Model) -> String {
    let call = model.methods.iter().filter_map(|it| it.call()).find(|it| it.export == entry.export);
    let parameters = entry.parameters.iter().enumerate().map(|(index, parameter)| match &parameter.shape {
        Shape::Pointer { to, .. } => pointer(to, call.map(|it| &it.arguments[index])),
        _ => value(parameter.value),
    });
    let types: Vec<String> = [entry.returns.map_or("void".to_owned(), value)].into_iter().chain(parameters).collect();
    format!("FUNCTION({}, {});\n", entry.export, types.join(", "))
}

fn value(it: Value) -> String {
    match it {
        Value::Scalar(Scalar::Word) => "Word".to_owned(),
        Value::Scalar(real @ (Scalar::Float | Scalar::Double)) => real.java().to_owned(),
        Value::Scalar(scalar) => format!("Bits<{}>", size(scalar)),
        Value::Struct(scalar, count) => format!("Aggregate<{count} * {}>", size(scalar)),
        Value::DoubleComplex => "Aggregate<16>".to_owned(),
    }
}

fn pointer(target: &Shape, argument: Option<&Argument>) -> String {
    // The driver writes results into some structs that it declares `const`.
    let is_written = argument.is_some_and(|it| match it.passing {
        Passing::Struct { .. } => it.direction == Direction::Out,
        _ => it.direction != Direction::In,
    });
    let element = match target {
        // The layout assertions have the structs.
        Shape::Void | Shape::Struct(_) => "0".to_owned(),
        Shape::Array(part, count) => format!("{count} * {}", size(part.carrier())),
        other => size(other.carrier()),
    };
    format!("To<{element}, {is_written}>")
}

fn size(scalar: Scalar) -> String {
    if scalar == Scalar::Word { "sizeof(void *)".to_owned() } else { scalar.size(0).to_string() }
}
