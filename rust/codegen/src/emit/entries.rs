//! The two sides of JNI: Java's native methods, which take only primitives, and the bridge's entries for them.

use super::NOTICE;
use super::java::JavaFile;
use crate::cudarc::OLDEST_VERSION;
use crate::declarations::{Declarations, Scalar, Shape};
use crate::model::Model;
use crate::model::functions::Entry;
use crate::output::Files;
use anyhow::{Context, Result, bail, ensure};

const FOLDER: &str = "rust/bridge/src/generated";

fn with_entries(models: &[Model]) -> impl Iterator<Item = &Model> {
    models.iter().filter(|model| !model.entries.is_empty())
}

pub fn java(model: &Model) -> Option<JavaFile> {
    model.entries.first()?;
    let library = model.library;
    let mut file = JavaFile::new(&library.internal_package(), &format!("{}Native", library.prefix), library.name);
    file.utility_class("The C functions, unchecked. Pointers, and structs passed by value, are given by address.");
    for entry in &model.entries {
        let mut parameters: Vec<String> =
            entry.parameters.iter().map(|(name, it)| format!("{} {name}", it.carrier().java())).collect();
        let by_address = matches!(entry.returns, Shape::Array(..));
        parameters.extend(by_address.then(|| "long resultAt".to_owned()));
        let returns = if entry.returns == Shape::Void || by_address { "void" } else { entry.returns.carrier().java() };
        file.line(format!("public static native {returns} {}({});", entry.export, parameters.join(", ")));
    }
    file.close();
    Some(file)
}

pub fn rust(models: &[Model], files: &mut Files) -> Result<()> {
    for model in with_entries(models) {
        let mut source = format!("{NOTICE}\n");
        for entry in &model.entries {
            source += &rust_entry(entry, model).context(entry.export.clone())?;
        }
        files.add(format!("{FOLDER}/{}.rs", model.library.name), source);
    }
    Ok(())
}

pub fn rust_module(models: &[Model], hash: i64, files: &mut Files) {
    let mut names: Vec<&str> = with_entries(models).map(|model| model.library.name).collect();
    names.sort();
    let modules: String = names.iter().map(|name| format!("#[rustfmt::skip]\nmod {name};\n")).collect();
    files.add(format!("{FOLDER}/mod.rs"), format!("{NOTICE}\n{modules}\npub const MODEL_HASH: i64 = {hash:#x};\n"));
}

fn rust_entry(entry: &Entry, model: &Model) -> Result<String> {
    let library = model.library;
    Ok(format!(
        "entry!(Java_ferrule_internal_{}_{}Native_{}, {}, c\"{}\", {},\n    {});\n",
        library.name,
        library.prefix,
        entry.export.replace('_', "_1"),
        library.opened_as.0,
        entry.export,
        if entry.since == OLDEST_VERSION { 0 } else { entry.since },
        rust_signature(entry, model)?,
    ))
}

/// The C function's parameters and result, as `(name: type, ...) -> type`; `=>` marks a complex result.
pub fn rust_signature(entry: &Entry, model: &Model) -> Result<String> {
    let mut parameters = Vec::new();
    for (name, shape) in &entry.parameters {
        let escape = if crate::cudarc::RUST_KEYWORDS.contains(&name.as_str()) { "r#" } else { "" };
        parameters.push(format!("{escape}{name}: {}", c_type(shape, &model.declarations)?));
    }
    let returns = match &entry.returns {
        Shape::Void => "-> ()".to_owned(),
        Shape::Array(..) => format!("=> {}", c_type(&entry.returns, &model.declarations)?),
        other => format!("-> {}", other.carrier().rust()),
    };
    Ok(format!("({}) {returns}", parameters.join(", ")))
}

fn c_type(shape: &Shape, declarations: &Declarations) -> Result<String> {
    if !matches!(shape, Shape::Struct(_) | Shape::Array(..)) {
        return Ok(shape.carrier().rust().to_owned());
    }
    // Each supported ABI passes a struct of equal scalars like a struct with one array of them.
    let scalars = scalars(shape, declarations)?;
    ensure!(scalars.iter().all(|it| *it == scalars[0]), "a struct of mixed fields cannot be passed by value");
    let fields = format!("[{}; {}]", scalars[0].rust(), scalars.len());
    // CUDA aligns a complex number to its size, and Windows passes one of 16 bytes as the address of such a copy.
    let is_double_complex = matches!(shape, Shape::Array(..)) && scalars[0] == Scalar::Double;
    Ok(format!("crate::entry::ByValue<{}>", if is_double_complex { "crate::entry::DoubleComplex" } else { &fields }))
}

fn scalars(shape: &Shape, declarations: &Declarations) -> Result<Vec<Scalar>> {
    Ok(match shape {
        Shape::Array(element, length) => scalars(element, declarations)?.repeat(*length),
        Shape::Struct(name) if declarations.aggregate(name)?.is_union => bail!("a union cannot be passed by value"),
        Shape::Struct(name) => {
            let fields = declarations.aggregate(name)?.fields.iter();
            fields.map(|(_, it)| scalars(&declarations.shape(it)?, declarations)).collect::<Result<Vec<_>>>()?.concat()
        }
        other => vec![other.carrier()],
    })
}
