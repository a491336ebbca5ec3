//! The two sides of JNI: Java's native methods, which take only primitives, and the bridge's entries for them.
//!
//! The jar has the bridge once for each platform. So that it stays small, functions of one signature share an entry,
//! which takes the function's address first, unless their manifest gives them their own.

use super::NOTICE;
use super::java::JavaFile;
use crate::cudarc::{OLDEST_VERSION, RUST_KEYWORDS};
use crate::declarations::Scalar;
use crate::model::Model;
use crate::model::entries::{Entry, Value};
use crate::output::Files;
use std::collections::BTreeMap;

const FOLDER: &str = "rust/bridge/src/generated";

fn with_own_entries(models: &[Model]) -> impl Iterator<Item = &Model> {
    models.iter().filter(|model| model.library.own_entries)
}

/// One function of each signature, by the name of the entry.
fn shared(models: &[Model]) -> BTreeMap<String, &Entry> {
    let entries = models.iter().filter(|model| !model.library.own_entries).flat_map(|model| &model.entries);
    entries.map(|entry| (shared_name(entry), entry)).collect()
}

/// A letter for the result, then a capital for each parameter: `iPIF` is `int f(void *, int, float)`.
pub fn shared_name(entry: &Entry) -> String {
    let letter = |scalar| match scalar {
        Scalar::Char | Scalar::Byte => 'B',
        Scalar::Short => 'S',
        Scalar::Int => 'I',
        Scalar::Long => 'L',
        Scalar::Word => 'P',
        Scalar::Float => 'F',
        Scalar::Double => 'D',
    };
    let code = |value| match value {
        Value::Scalar(scalar) => letter(scalar).to_string(),
        Value::Struct(scalar, count) => format!("{}{count}", letter(scalar)),
        Value::DoubleComplex => "Z".to_owned(),
    };
    let parameters: String = entry.parameters.iter().map(|it| code(it.value)).collect();
    entry.returns.map_or("v".to_owned(), code).to_lowercase() + &parameters
}

fn own_names(entry: &Entry) -> Vec<String> {
    entry.parameters.iter().map(|it| it.name.clone()).collect()
}

fn numbered_names(entry: &Entry) -> Vec<String> {
    (0..entry.parameters.len()).map(|index| format!("a{index}")).collect()
}

fn since(entry: &Entry) -> u32 {
    if entry.since == OLDEST_VERSION { 0 } else { entry.since }
}

fn java_head(entry: &Entry, name: &str, first: Option<&str>, names: &[String]) -> String {
    let typed = entry.parameters.iter().zip(names).map(|(it, name)| format!("{} {name}", it.value.carrier().java()));
    let last = entry.returns_struct().then(|| "long resultAt".to_owned());
    let parameters: Vec<String> = first.map(String::from).into_iter().chain(typed).chain(last).collect();
    let returns = entry.returned_scalar().map_or("void", Scalar::java);
    format!("{returns} {name}({})", parameters.join(", "))
}

pub fn java(model: &Model) -> Option<JavaFile> {
    model.entries.first()?;
    let library = &model.library;
    let mut file = JavaFile::new(&library.internal_package(), &format!("{}Native", library.prefix), &library.name);
    file.utility_class("The C functions, unchecked. Pointers, and structs passed by value, are given by address.");
    if !library.own_entries {
        let (binary, count) = (model.binary().constant(), model.entries.len());
        file.line(format!("private static final Exports EXPORTS = new Exports(CudaLibrary.{binary}, {count});"));
        file.blank();
    }
    for (index, entry) in model.entries.iter().enumerate() {
        let mut arguments = own_names(entry);
        let head = java_head(entry, &entry.export, None, &arguments);
        if library.own_entries {
            file.line(format!("public static native {head};"));
            continue;
        }
        let successor = entry.successor.as_ref().map(|it| format!(", {it:?}")).unwrap_or_default();
        arguments.insert(0, format!("EXPORTS.address({index}, \"{}\", {}{successor})", entry.export, since(entry)));
        arguments.extend(entry.returns_struct().then(|| "resultAt".to_owned()));
        let verb = if entry.returned_scalar().is_some() { "return " } else { "" };
        let call = format!("{verb}SharedNative.{}({});", shared_name(entry), arguments.join(", "));
        file.method(format!("public static {head}"), &[call]);
    }
    file.close();
    Some(file)
}

pub fn shared_java(models: &[Model]) -> JavaFile {
    let mut file = JavaFile::new("ferrule.internal.core", "SharedNative", "core");
    file.utility_class("Each calls the C function at an address. Its name spells the result and then the parameters.");
    for (name, entry) in shared(models) {
        let head = java_head(entry, &name, Some("long address"), &numbered_names(entry));
        file.line(format!("public static native {head};"));
    }
    file.close();
    file
}

pub fn rust(models: &[Model], files: &mut Files) {
    for model in with_own_entries(models) {
        let entries: String = model.entries.iter().map(|entry| own_entry(entry, model)).collect();
        files.add(format!("{FOLDER}/{}.rs", model.library.name), format!("{NOTICE}\n{entries}"));
    }
    let entries = shared(models).into_iter().map(|(name, entry)| {
        let signature = signature_with(entry, &numbered_names(entry));
        format!("shared_entry!(Java_ferrule_internal_core_SharedNative_{name},\n    {signature});\n")
    });
    files.add(format!("{FOLDER}/shared.rs"), format!("{NOTICE}\n{}", entries.collect::<String>()));
}

pub fn rust_module(models: &[Model], hash: i64, files: &mut Files) {
    let names = with_own_entries(models).map(|model| model.library.name.as_str()).chain(["shared"]);
    let modules: String = names.map(|name| format!("#[rustfmt::skip]\nmod {name};\n")).collect();
    let source =
        format!("{NOTICE}\n#[rustfmt::skip]\npub mod libraries;\n{modules}\npub const MODEL_HASH: i64 = {hash:#x};\n");
    files.add(format!("{FOLDER}/mod.rs"), source);
}

fn own_entry(entry: &Entry, model: &Model) -> String {
    format!(
        "entry!(Java_ferrule_internal_{}_{}Native_{}, {}, c\"{}\", {},\n    {});\n",
        model.library.name,
        model.library.prefix,
        entry.export.replace('_', "_1"),
        model.binary().name,
        entry.export,
        since(entry),
        rust_signature(entry),
    )
}

/// The C function's parameters and result, as `(name: type, ...) -> type`; `=>` marks a complex result.
pub fn rust_signature(entry: &Entry) -> String {
    signature_with(entry, &own_names(entry))
}

fn signature_with(entry: &Entry, names: &[String]) -> String {
    let parameters = entry.parameters.iter().zip(names).map(|(it, name)| {
        let escape = if RUST_KEYWORDS.contains(&name.as_str()) { "r#" } else { "" };
        format!("{escape}{name}: {}", rust_type(it.value))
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
