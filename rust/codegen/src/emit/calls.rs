//! The classes that check and marshal each call and return its status, one for each section of the overlay.
//!
//! They never throw for a status, so the runtime and object APIs can build on them.

use super::java::{JavaFile, forward, give_back, head};
use super::lowering::{Lowered, lower};
use crate::listing::Variable;
use crate::model::Model;
use crate::model::functions::Method;
use anyhow::Result;

pub fn class_of(method: &Method) -> String {
    format!("{}Calls", method.section.name)
}

/// A method with no C function behind it goes from the facade straight to its hand-written class.
pub fn has_call(method: &Method) -> bool {
    method.export.is_some()
}

pub fn all(model: &Model) -> Result<Vec<JavaFile>> {
    let methods: Vec<&Method> = model.methods.iter().filter(|it| has_call(it)).collect();
    let mut classes: Vec<String> = methods.iter().map(|it| class_of(it)).collect();
    classes.sort();
    classes.dedup();
    let class = |name: &String| {
        let mut file = JavaFile::new(&model.library.internal_package(), name, model.library.name);
        file.utility_class("Checks and marshals arguments, and returns the status without throwing for it.");
        for method in methods.iter().filter(|it| class_of(it) == *name) {
            let (mut signature, mut lines) = (method.signature.clone(), Vec::new());
            for Variable { java_type, name } in &mut signature.parameters {
                if let Some(class) = model.wrappers.get(java_type) {
                    lines.push(format!("NativePointerObject {name} = {class}.handleOf({name}Wrapper);"));
                    *name += "Wrapper";
                }
            }
            lines.extend(body(method, model)?);
            file.method(head("public static", &signature), &lines);
        }
        file.close();
        Ok(file)
    };
    classes.iter().map(class).collect()
}

/// The runtime API answers with a status when there is no driver, so it needs only the bridge.
pub fn require_library(model: &Model) -> String {
    match model.library.built_on {
        Some(_) => "Bridge.require();".into(),
        None => format!("CudaLibrary.{}.require();", model.library.opened_as.1),
    }
}

fn body(method: &Method, model: &Model) -> Result<Vec<String>> {
    let mut lines = vec![require_library(model)];
    if let Some(class) = method.options.text("by") {
        lines.push(give_back(&method.signature, &forward(class, &method.signature)));
        return Ok(lines);
    }
    let mut work = marshalled_call(method, model)?;
    let mentions =
        |work: &[String], words: &[&str]| work.iter().any(|line| words.iter().any(|word| line.contains(word)));
    if mentions(&work, &["frame.", "(frame"]) {
        work.insert(0, "try (Frame frame = Frame.open(function)) {".into());
        work.push("}".into());
    }
    if let Some(shortcut) = method.options.text("shortcut") {
        let attempt = [&format!("int shortcut = {shortcut};"), "if (shortcut >= 0) {", "return shortcut;", "}"];
        work.splice(..0, attempt.map(String::from));
    }
    if mentions(&work, &["function,", "function)"]) {
        lines.push(format!("final String function = \"{}\";", method.signature.head.name));
    }
    lines.extend(work);
    Ok(lines)
}

fn marshalled_call(method: &Method, model: &Model) -> Result<Vec<String>> {
    let options = &method.options;
    let hook = |word: &str| options.text(word).map(|statement| format!("{statement};"));
    let lowered: Vec<Lowered> = method.arguments.iter().map(|it| lower(it, method, model)).collect::<Result<_>>()?;
    let stream = options
        .text("async")
        .map(|stream| if stream.contains('(') { stream.to_owned() } else { format!("{stream}Value") });

    let mut lines = Vec::new();
    lines.extend(options.has("keeps").then(|| "frame.keptByGraph();".to_owned()));
    lines.extend(stream.as_ref().map(|_| "frame.usedAfterReturn();".to_owned()));
    // An extent or a hand-written lowering may use other arguments, so those are checked first.
    let mut in_order: Vec<_> = method.arguments.iter().zip(&lowered).collect();
    in_order.sort_by_key(|(argument, _)| argument.extent.is_some() || argument.attributes.has("by"));
    lines.extend(in_order.iter().flat_map(|(_, it)| it.prepare.clone()));
    if model.library.built_on.is_some() {
        let step = if options.has("contextless") { "initialize" } else { "enter" };
        lines.push(format!("int ready = CurrentDevice.{step}();"));
        lines.extend(["if (ready != 0) {", "return ready;", "}"].map(String::from));
    }
    lines.extend(stream.as_ref().map(|stream| format!("StreamWork.prepare(frame, {stream});")));
    lines.extend(hook("before"));

    let mut values: Vec<&str> = lowered.iter().map(|it| it.value.as_str()).collect();
    let returned = method.signature.head.java_type.as_str();
    let returns_complex = returned.ends_with("Complex");
    if returns_complex {
        lines.push("long resultAt = frame.allocate(16);".into());
        values.push("resultAt");
    }
    let export = method.export.as_ref().map_or("", |(export, _)| export);
    let skip = options.text("unless").map(|condition| format!("{condition} ? 0 : ")).unwrap_or_default();
    let call = format!("{skip}{}Native.{export}({})", model.native.prefix, values.join(", "));

    let mut finish: Vec<String> = lowered.iter().flat_map(|it| it.finish.clone()).collect();
    let writes_host_memory =
        lines.iter().any(|line| line.contains(".destination(") || line.contains(".copyDestination("));
    finish.extend((writes_host_memory || options.has("writes")).then(|| "frame.writeBack();".to_owned()));
    finish.extend(
        options.text("keeps").map(|holder_and_node| format!("GraphReferences.keep(frame, {holder_and_node});")),
    );
    let (always, mut on_success) = if options.has("always") { (finish, Vec::new()) } else { (Vec::new(), finish) };
    on_success.extend(hook("after"));

    let call = match &stream {
        Some(stream) => format!("StreamWork.submitted(frame, {stream}, {call})"),
        None if method.signature.head.java_type == "String" => format!("Strings.read({call})"),
        None if method.arguments.iter().any(|it| it.attributes.has("placed")) => {
            format!("MemoryPlace.settle(frame, {call})")
        }
        None => call,
    };
    if returns_complex || returned == "void" {
        lines.push(format!("{call};"));
        lines.extend(always.into_iter().chain(on_success));
        lines.extend(returns_complex.then(|| format!("return Complexes.{returned}At(frame, resultAt);")));
        return Ok(lines);
    }
    if always.is_empty() && on_success.is_empty() && !options.has("failed") {
        lines.push(give_back(&method.signature, &call));
        return Ok(lines);
    }
    lines.push(format!("int outcome = {call};"));
    lines.extend(always);
    for (test, statements) in [("==", on_success), ("!=", hook("failed").into_iter().collect())] {
        if !statements.is_empty() {
            lines.extend([vec![format!("if (outcome {test} 0) {{")], statements, vec!["}".into()]].concat());
        }
    }
    lines.push("return outcome;".into());
    Ok(lines)
}
