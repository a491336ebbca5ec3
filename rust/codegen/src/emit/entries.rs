//! The two sides of JNI: Java's native methods, which take only primitives, and the bridge's entries for them.

use super::NOTICE;
use super::java::JavaFile;
use crate::cudarc::OLDEST_VERSION;
use crate::model::Model;
use crate::model::entries::{Entry, Value};
use crate::output::Files;

const FOLDER: &str = "rust/bridge/src/generated";

fn with_entries(models: &[Model]) -> impl Iterator<Item = &Model> {
    models.iter().filter(|model| !model.entries.is_empty())
}

pub fn java(model: &Model) -> Option<JavaFile> {
    model.entries.first()?;
    let library = &model.library;
    let mut file = JavaFile::new(&library.internal_package(), &format!("{}Native", library.prefix), &library.name);
    file.utility_class("The C functions, unchecked. Pointers, and structs passed by value, are given by address.");
    for entry in &model.entries {
        let mut parameters: Vec<String> =
            entry.parameters.iter().map(|it| format!("{} {}", it.value.carrier().java(), it.name)).collect();
        parameters.extend(entry.returns_struct().then(|| "long resultAt".to_owned()));
        let returns = if let Some(Value::Scalar(scalar)) = entry.returns { scalar.java() } else { "void" };
        file.line(format!("public static native {returns} {}({});", entry.export, parameters.join(", ")));
    }
    file.close();
    Some(file)
}

pub fn rust(models: &[Model], files: &mut Files) {
    for model in with_entries(models) {
        let entries: String = model.entries.iter().map(|entry| rust_entry(entry, model)).collect();
        files.add(format!("{FOLDER}/{}.rs", model.library.name), format!("{NOTICE}\n{entries}"));
    }
}

pub fn rust_module(models: &[Model], hash: i64, files: &mut Files) {
    let mut names: Vec<&str> = with_entries(models).map(|model| model.library.name.as_str()).collect();
    names.sort();
    let modules: String = names.iter().map(|name| format!("#[rustfmt::skip]\nmod {name};\n")).collect();
    files.add(
        format!("{FOLDER}/mod.rs"),
        format!("{NOTICE}\n#[rustfmt::skip]\npub mod libraries;\n{modules}\npub const MODEL_HASH: i64 = {hash:#x};\n"),
    );
}

fn rust_entry(entry: &Entry, model: &Model) -> String {
    let library = &model.library;
    format!(
        "entry!(Java_ferrule_internal_{}_{}Native_{}, {}, c\"{}\", {},\n    {});\n",
        library.name,
        library.prefix,
        entry.export.replace('_', "_1"),
        model.binary().name,
        entry.export,
        if entry.since == OLDEST_VERSION { 0 } else { entry.since },
        rust_signature(entry),
    )
}

/// The C function's parameters and result, as `(name: type, ...) -> type`; `=>` marks a complex result.
pub fn rust_signature(entry: &Entry) -> String {
    let parameters = entry.parameters.iter().map(|it| {
        let escape = if crate::cudarc::RUST_KEYWORDS.contains(&it.name.as_str()) { "r#" } else { "" };
        format!("{escape}{}: {}", it.name, rust_type(it.value))
    });
    let arrow = if entry.returns_struct() { "=>" } else { "->" };
    let returns = entry.returns.map_or("()".to_owned(), rust_type);
    format!("({}) {arrow} {returns}", parameters.collect::<Vec<_>>().join(", "))
}

fn rust_type(value: Value) -> String {
    match value {
        Value::Scalar(scalar) => scalar.rust().to_owned(),
        Value::Struct(scalar, count) => format!("crate::entry::ByValue<[{}; {count}]>", scalar.rust()),
        Value::DoubleComplex => "crate::entry::ByValue<crate::entry::DoubleComplex>".to_owned(),
    }
}
