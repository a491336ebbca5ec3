//! The classes that check and marshal each call and return its status, one for each section of the overlay.
//!
//! They never throw for a status, so the runtime and object APIs can build on them.

use super::java::{JavaFile, block, forward, give_back, head};
use super::lowering::{Lowered, lower};
use super::{extents, workspaces};
use crate::listing::Variable;
use crate::model::Model;
use crate::model::expression::Expression;
use crate::model::methods::{Call, Method, Preparation, Returns, Stream};
use std::collections::BTreeMap;

pub fn class_of(method: &Method) -> String {
    format!("{}Calls", method.section.name)
}

pub fn all(model: &Model) -> Vec<JavaFile> {
    let mut files = BTreeMap::new();
    for (method, call) in model.methods.iter().filter_map(|method| Some((method, method.call()?))) {
        let file = files.entry(class_of(method)).or_insert_with_key(|name| {
            let mut file = JavaFile::new(&model.library.package_of(&method.section.part), name, &model.library.name);
            file.utility_class("Checks and marshals arguments, and returns the status without throwing for it.");
            file
        });
        let (mut signature, mut lines) = (method.signature.clone(), Vec::new());
        for Variable { java_type, name } in &mut signature.parameters {
            if let Some(class) = model.wrappers.get(java_type) {
                lines.push(format!("NativePointerObject {name} = {class}.handleOf({name}Wrapper);"));
                *name += "Wrapper";
            }
        }
        lines.extend(body(method, call, model));
        file.method(head("public static", &signature), &lines);
    }
    files.values_mut().for_each(JavaFile::close);
    files.into_values().collect()
}

/// The runtime API answers with a status when there is no driver, so it needs only the bridge.
pub fn require_library(model: &Model) -> String {
    match model.library.built_on {
        Some(_) => "Bridge.require();".into(),
        None => format!("CudaLibrary.{}.require();", model.binary().constant()),
    }
}

pub fn body(method: &Method, call: &Call, model: &Model) -> Vec<String> {
    let mut lines = vec![require_library(model)];
    if let Some(class) = &call.made_by {
        lines.push(give_back(&method.signature, &forward(class, &method.signature)));
        return lines;
    }
    if call.needs_name(method.returns) {
        lines.push(format!("final String function = \"{}\";", method.signature.head.name));
    }
    if let Some(shortcut) = &call.shortcut {
        lines.push(format!("int shortcut = {shortcut};"));
        lines.extend(block("if (shortcut >= 0)", vec!["return shortcut;".into()]));
    }
    let lowered: Vec<Lowered> = call.arguments.iter().map(|it| lower(it, model)).collect();
    let replacements = workspaces::replacements(call, &lowered, model);
    let work = [preparation(call, &lowered), replacements, invocation(method, call, &lowered, model)].concat();
    let has_frame = call.needs_frame(method.returns);
    lines.extend(if has_frame { block("try (Frame frame = Frame.open(function))", work) } else { work });
    lines
}

fn stream_of(call: &Call) -> Option<String> {
    call.stream.as_ref().map(|stream| match stream {
        Stream::Parameter(name) => format!("{name}Value"),
        Stream::Computed(value) => value.to_string(),
    })
}

fn preparation(call: &Call, lowered: &[Lowered]) -> Vec<String> {
    let mut lines = Vec::new();
    lines.extend(call.graph_node.as_ref().map(|_| "frame.keptByGraph();".to_owned()));
    lines.extend(call.stream.as_ref().map(|_| "frame.usedAfterReturn();".to_owned()));
    let mut in_order: Vec<_> = call.arguments.iter().zip(lowered).collect();
    in_order.sort_by_key(|(argument, _)| argument.depends_on_others());
    lines.extend(in_order.iter().flat_map(|(_, it)| it.prepare.clone()));
    lines.extend(extents::checks(call));
    if call.preparation != Preparation::Nothing {
        let step = if call.preparation == Preparation::Driver { "initialize" } else { "enter" };
        lines.push(format!("int ready = CurrentDevice.{step}();"));
        lines.extend(block("if (ready != 0)", vec!["return ready;".into()]));
    }
    lines.extend(stream_of(call).map(|stream| format!("StreamWork.prepare(frame, {stream});")));
    lines.extend(call.before.iter().flat_map(Expression::statements));
    lines
}

fn native_call(method: &Method, call: &Call, lowered: &[Lowered], model: &Model) -> String {
    let mut values: Vec<&str> = lowered.iter().map(|it| it.value.as_str()).collect();
    values.extend((method.returns == Returns::Complex).then_some("resultAt"));
    let skip = call.unless.as_ref().map(|condition| format!("{condition} ? 0 : ")).unwrap_or_default();
    let bare = format!("{skip}{}Native.{}({})", model.native_prefix, call.export, values.join(", "));
    match stream_of(call) {
        Some(stream) => format!("StreamWork.submitted(frame, {stream}, {bare})"),
        None if method.returns == Returns::Text => format!("Strings.read({bare})"),
        None if call.may_have_stand_ins() => format!("MemoryPlace.settle(frame, {bare})"),
        None => bare,
    }
}

/// The C call, and what follows it.
fn invocation(method: &Method, call: &Call, lowered: &[Lowered], model: &Model) -> Vec<String> {
    let mut outputs: Vec<String> = lowered.iter().flat_map(|it| it.finish.clone()).collect();
    outputs.extend(call.writes_host_memory.then(|| "frame.writeBack();".to_owned()));
    outputs.extend(call.graph_node.iter().map(|node| format!("GraphReferences.keep(frame, {node});")));
    let (always, mut on_success) = if call.outputs_after_failure { (outputs, vec![]) } else { (vec![], outputs) };
    on_success.extend(extents::keeping(call));
    on_success.extend(call.after.iter().flat_map(Expression::statements));
    let on_failure: Vec<String> = call.failed.iter().flat_map(Expression::statements).collect();

    let (native, returned) = (native_call(method, call, lowered, model), &method.signature.head.java_type);
    let one = |line: String| vec![line];
    match method.returns {
        Returns::Nothing => [one(format!("{native};")), always, on_success].concat(),
        Returns::Complex => {
            let start = vec!["long resultAt = frame.allocate(16);".into(), format!("{native};")];
            [start, always, on_success, one(format!("return Complexes.{returned}At(frame, resultAt);"))].concat()
        }
        _ if always.is_empty() && on_success.is_empty() && on_failure.is_empty() => one(format!("return {native};")),
        Returns::Value | Returns::Text => {
            [one(format!("{returned} outcome = {native};")), always, on_success, one("return outcome;".into())].concat()
        }
        Returns::Status => {
            let when =
                |test, statements: Vec<String>| if statements.is_empty() { vec![] } else { block(test, statements) };
            let branches = [when("if (outcome == 0)", on_success), when("if (outcome != 0)", on_failure)].concat();
            [one(format!("int outcome = {native};")), always, branches, one("return outcome;".into())].concat()
        }
    }
}
