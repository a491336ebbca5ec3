//! The Java that checks the memory which a library's kernels will touch, and notes what a handle keeps.

use super::java::block;
use super::lowering::{bytes_of, pointer_to};
use crate::declarations::{Scalar, Shape};
use crate::model::expression::Expression;
use crate::model::extents::{Element, Extent};
use crate::model::methods::Call;
use crate::model::passing::{Argument, Keeping, Passing, Place};

/// Runs once every argument is lowered.
pub fn checks(call: &Call) -> Vec<String> {
    // A factor must be known to be there before anything reads it.
    let mut in_order: Vec<&Argument> = call.arguments.iter().collect();
    in_order.sort_by_key(|it| it.extent().is_some_and(|extent| extent.factor.is_some()));
    let mut checks: Vec<String> = in_order.iter().flat_map(|it| of_argument(it, call)).collect();
    checks.extend(call.further_check.iter().flat_map(Expression::statements));
    if !checks.is_empty() {
        let condition = call.touches.as_ref().map(|it| format!(" && {it}")).unwrap_or_default();
        checks = block(&format!("if (Check.ENABLED{condition})"), checks);
    }
    let users = call.arguments.iter().filter(|it| it.keeping() == Keeping::Uses);
    users.map(|it| format!("KeptMemory.check({0}, function, \"{0}\");", it.java.name)).chain(checks).collect()
}

/// Runs after success, once every output is written.
pub fn keeping(call: &Call) -> Vec<String> {
    let droppers = call.arguments.iter().filter(|it| it.keeping() == Keeping::Drops);
    let kept = call.arguments.iter().filter_map(|it| match &it.passing {
        Passing::KeptBy { handle, extent } => {
            let bytes = extent.as_ref().map_or("1".to_owned(), bytes);
            Some(format!("KeptMemory.keep({handle}, \"{0}\", {0}, {bytes});", it.java.name))
        }
        _ => None,
    });
    droppers.map(|it| format!("KeptMemory.drop({});", it.java.name)).chain(kept).collect()
}

pub fn bytes(extent: &Extent) -> String {
    match &extent.element {
        Element::Typed(shape) => bytes_of(Some(&extent.count), shape),
        Element::Sized(size) => format!("Check.times({}, {size})", extent.count),
    }
}

fn of_argument(argument: &Argument, call: &Call) -> Vec<String> {
    let name = &argument.java.name;
    let check = |kind: &str, sizes: &str| format!("DeviceExtents.check{kind}({name}, {sizes}, function, \"{name}\");");
    let unless_null = |check: String| match argument.nullable && !argument.is_needed_by_count {
        true => block(&format!("if (!Pointers.isNull({name}))"), vec![check]),
        false => vec![check],
    };
    let (kind, count, extent) = match (&argument.passing, argument.extent()) {
        (Passing::Memory { count: Some(count), .. }, Some(each)) => ("Batch", format!("{count}, "), each),
        (_, Some(extent)) => ("", String::new(), extent),
        (Passing::Memory { count, element, place: Place::Chosen(_), .. }, None) if argument.is_pointer_object() => {
            let bytes = bytes_of(count.as_ref(), element);
            return [precision_warning(name, element, &bytes), unless_null(check("", &bytes))].concat();
        }
        _ => return Vec::new(),
    };
    let Some(factor) = extent.factor.as_ref().and_then(|factor| call.argument(factor)) else {
        return unless_null(check(kind, &format!("{count}{}", bytes(extent))));
    };
    let sizes = format!("{count}{name}Bytes");
    let is_lacking = format!("if (!DeviceExtents.holds{kind}({name}, {sizes}) && {})", is_not_zero(factor));
    [vec![format!("long {name}Bytes = {};", bytes(extent))], block(&is_lacking, vec![check(kind, &sizes)])].concat()
}

fn is_not_zero(factor: &Argument) -> String {
    let name = &factor.java.name;
    match &factor.passing {
        Passing::Memory { count, element, place: Place::Chosen(place), .. } => {
            let bytes = bytes_of(count.as_ref(), element);
            format!("!{place}.mayBeZero(frame, {}, {name}At, {bytes})", pointer_to(factor))
        }
        Passing::Complex => format!("({name}.x != 0 || {name}.y != 0)"),
        _ => format!("{name} != 0"),
    }
}

fn precision_warning(name: &str, element: &Shape, bytes: &str) -> Vec<String> {
    let part = if let Shape::Array(part, _) = element { part } else { element };
    let size = match part {
        Shape::Scalar(Scalar::Float) => String::new(),
        Shape::Void => format!("{bytes}, "),
        _ => return Vec::new(),
    };
    vec![format!("FloatScalars.warnOfDoubles({name}, {size}function, \"{name}\");")]
}
