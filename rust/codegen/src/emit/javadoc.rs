//! The comment of a public function: what it calls, and each parameter's direction, nullability and length.

use crate::cudarc::OLDEST_VERSION;
use crate::declarations::{Scalar, Shape};
use crate::model::Model;
use crate::model::methods::{Body, Method, Returns};
use crate::model::passing::{Argument, Direction, Passing};

pub fn of(method: &Method, model: &Model) -> Vec<String> {
    let name = &method.signature.head.name;
    if let Body::Removed(reason) = &method.body {
        return vec![format!("Throws {{@link UnsupportedOperationException}}: {reason}.")];
    }
    let mut summary: Vec<String> =
        method.call().iter().map(|call| format!("Calls {{@code {}}}.", call.export)).collect();
    summary.extend(method.doc.clone());
    if summary.is_empty() {
        summary.push(format!("Does what CUDA's {{@code {name}}} does."));
    }
    let mut paragraphs = vec![summary.join(" "), String::new()];
    let visible = method.arguments().iter().filter(|it| it.is_visible());
    paragraphs.extend(visible.map(|it| format!("@param {} {}", it.java.name, parameter(it))));
    paragraphs.extend((method.returns == Returns::Status).then(|| "@return the status".to_owned()));
    let declared = model.declarations.functions.get(name).map(|function| function.since);
    let follows_cuda = model.library.cudarc.as_ref().is_none_or(|it| it.version >= OLDEST_VERSION);
    if let Some(since) = method.call().map(|call| call.since).or(declared).filter(|_| follows_cuda) {
        let or_earlier = if since == OLDEST_VERSION { " or earlier" } else { "" };
        paragraphs.push(format!("@since CUDA {}.{}{or_earlier}", since / 1000, since % 1000 / 10));
    }
    let page = model.library.reference.replace("{}", &method.section.page);
    paragraphs.push(format!("@see <a href=\"{page}\">NVIDIA's reference</a>"));
    paragraphs
}

fn is_written_by_kernels(argument: &Argument) -> bool {
    argument.is_device_memory() && matches!(argument.shape, Shape::Pointer { constant: false, .. })
}

fn parameter(argument: &Argument) -> String {
    let mut facts = vec![
        match argument.direction {
            Direction::In if argument.ending().is_some() => "in, and refused afterwards",
            Direction::In if is_written_by_kernels(argument) => "in and out",
            Direction::In => "in",
            Direction::Out => "out",
            Direction::InOut => "in and out",
        }
        .to_owned(),
    ];
    let java_type = argument.java.java_type.as_str();
    if argument.is_needed_by_count {
        facts.push("may be null if none of it is used".into());
    } else if !matches!(argument.shape, Shape::Scalar(_)) {
        facts.push(if argument.nullable { "may be null" } else { "not null" }.into());
    }
    let target = if let Shape::Pointer { to, .. } = &argument.shape { Some(&**to) } else { None };
    let unit = if matches!(target, Some(Shape::Void | Shape::Scalar(Scalar::Char))) { "bytes" } else { "elements" };
    match argument.count() {
        _ if argument.doc.is_some() => {}
        _ if matches!(argument.passing, Passing::TextBuffer { .. } | Passing::TextResult) => {
            facts.push("receives the text at index 0".into())
        }
        Some(extent) if extent.calls_a_method() => {
            facts.push(format!("as many {unit} as the other arguments call for"))
        }
        Some(extent) => facts.push(format!("at least {{@code {extent}}} {unit}")),
        None if java_type.ends_with("[]") => facts.push("one element".into()),
        None if argument.passing == Passing::Address => facts.push("an address, not a Java array".into()),
        None if argument.is_device_memory() => facts.push("memory that the device can reach".into()),
        None => {}
    }
    if let Passing::KeptBy { handle, .. } = &argument.passing {
        facts.push(format!("kept by {{@code {handle}}}"));
    }
    facts.extend(argument.doc.clone());
    facts.join("; ")
}
