//! What the marshalling tests need: the exports of `rust/echo`, and the model as tables that the tests walk.

use super::NOTICE;
use super::entries::rust_signature;
use crate::declarations::Shape;
use crate::model::Model;
use crate::model::functions::{Argument, Method, extent};
use crate::model::structs::{Field, Struct};
use crate::output::Files;
use crate::overlay::Attributes;
use anyhow::Result;
use std::collections::BTreeMap;

pub fn add(models: &[Model], files: &mut Files) -> Result<()> {
    let mut exports = BTreeMap::new();
    for model in models {
        for entry in &model.entries {
            let signature = rust_signature(entry, model)?;
            exports.insert(&entry.export, format!("export!({0}, c\"{0}\", {signature});\n", entry.export));
        }
    }
    files.add("rust/echo/src/generated/exports.rs", format!("{NOTICE}\n{}", exports.into_values().collect::<String>()));

    let functions = models.iter().flat_map(|model| model.methods.iter().filter_map(|it| function_row(it, model)));
    let structs = models.iter().flat_map(|model| model.structs.iter().filter_map(|it| struct_row(it, model)));
    let source = format!(
        "{NOTICE}package ferrule.marshalling;\n\n/** The generator's model, in the form that {{@link Row}} reads. */\n\
         final class Tables {{\n{}\n{}\n    private Tables() {{ }}\n}}\n",
        table("FUNCTIONS", functions),
        table("STRUCTS", structs),
    );
    files.add("tests/src/generated/java/ferrule/marshalling/Tables.java", source);
    Ok(())
}

fn table(name: &str, rows: impl Iterator<Item = String>) -> String {
    let rows: String = rows.map(|row| format!("        {row:?},\n")).collect();
    format!("    static final String[] {name} = {{\n{rows}    }};\n")
}

fn function_row(method: &Method, model: &Model) -> Option<String> {
    let (export, _) = method.export.as_ref()?;
    let library = model.library;
    let head =
        format!("name={};class={}.{};export={export}", method.signature.head.name, library.package, library.facade?);
    Some([head].into_iter().chain(method.arguments.iter().map(argument_cell)).collect::<Vec<_>>().join("|"))
}

fn argument_cell(argument: &Argument) -> String {
    let (name, java_type) = (&argument.java.name, &argument.java.java_type);
    let extent = argument.extent.as_ref().map(|it| format!(";extent={}", plain(it))).unwrap_or_default();
    let facts = facts(&argument.attributes);
    format!("name={name};java={java_type};c={};way={:?}{extent}{facts}", shape(&argument.shape), argument.direction)
}

fn struct_row(it: &Struct, model: &Model) -> Option<String> {
    it.layout.as_ref()?;
    let (name, library) = (&it.class.name, model.library);
    let head =
        format!("name={name};class={}.{name};codec={}.codecs.{name}Codec", library.package, library.internal_package());
    Some([head].into_iter().chain(it.fields.iter().filter_map(field_cell)).collect::<Vec<_>>().join("|"))
}

fn field_cell(field: &Field) -> Option<String> {
    let place = field.place.as_ref()?;
    let extent = extent(&field.attributes).map(|it| format!(";extent={it}")).unwrap_or_default();
    let condition = place.conditions.last().map(|condition| {
        let values: Vec<String> = condition.values.iter().map(i32::to_string).collect();
        format!(";if={};is={}", condition.selector, values.join(","))
    });
    let [a, b, c] = place.offset;
    let (name, facts) = (&field.java.name, facts(&field.attributes));
    Some(format!(
        "name={name};c={};at={a},{b},{c}{extent}{}{facts}",
        shape(&place.shape),
        condition.unwrap_or_default()
    ))
}

fn facts(attributes: &Attributes) -> String {
    let present = ["by", "fixed", "select", "result", "address", "device", "placed"]
        .into_iter()
        .filter(|word| attributes.has(word));
    present.map(|word| format!(";{word}={}", plain(attributes.text(word).unwrap_or_default()))).collect()
}

fn plain(expression: &str) -> String {
    expression.replace(['|', ';'], " ")
}

fn shape(it: &Shape) -> String {
    match it {
        Shape::Void => "Void".into(),
        Shape::Struct(_) => "Struct".into(),
        Shape::Pointer { to, .. } => format!("*{}", shape(to)),
        Shape::Array(element, _) => format!("[]{}", shape(element)),
        other => other.carrier().accessor(),
    }
}
