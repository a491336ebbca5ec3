//! What the marshalling tests need: the exports of `rust/echo`, and the model as tables that the tests walk.

use super::NOTICE;
use super::calls::class_of;
use super::entries::rust_signature;
use crate::declarations::Shape;
use crate::model::Model;
use crate::model::expression::Expression;
use crate::model::fields::{Field, Selector, Storage};
use crate::model::methods::Method;
use crate::model::passing::{Argument, Origin, Passing, Place};
use crate::model::structs::Struct;
use crate::output::Files;
use std::collections::BTreeMap;

pub fn add(models: &[Model], files: &mut Files) {
    let mut exports = BTreeMap::new();
    for model in models {
        for entry in &model.entries {
            let signature = rust_signature(entry);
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
}

fn table(name: &str, rows: impl Iterator<Item = String>) -> String {
    let rows: String = rows.map(|row| format!("        {row:?},\n")).collect();
    format!("    static final String[] {name} = {{\n{rows}    }};\n")
}

fn function_row(method: &Method, model: &Model) -> Option<String> {
    let (call, library) = (method.call()?, &model.library);
    let class = library.facade().map_or_else(|| class_of(method), String::from);
    let head = format!(
        "name={};class={}.{class};export={};binary={}",
        method.signature.head.name,
        library.package(),
        call.export,
        model.binary().constant()
    );
    Some([head].into_iter().chain(call.arguments.iter().map(argument_cell)).collect::<Vec<_>>().join("|"))
}

fn argument_cell(argument: &Argument) -> String {
    let (name, java_type) = (&argument.java.name, &argument.java.java_type);
    let extent = argument.count().map(|it| fact("extent", it)).unwrap_or_default();
    let facts = match &argument.passing {
        Passing::Converted(lowering) | Passing::HandWritten(lowering) => fact("by", lowering),
        Passing::Fixed(value) => fact("fixed", value),
        Passing::Struct { selector: Some(selector), .. } => fact("select", selector),
        Passing::OneHandle { origin: Origin::New { .. }, .. } => ";new=".to_owned(),
        Passing::Structs { filled: Some(filled), .. } => fact("filled", filled),
        Passing::Address => ";address=".to_owned(),
        Passing::DeviceMemory { .. } | Passing::KeptBy { .. } => ";device=".to_owned(),
        Passing::Memory { place: Place::Chosen(place), .. } => fact("placed", place),
        _ => String::new(),
    };
    format!("name={name};java={java_type};c={};way={:?}{extent}{facts}", shape(&argument.shape), argument.direction)
}

fn fact(key: &str, expression: &Expression) -> String {
    format!(";{key}={}", expression.to_string().replace(['|', ';'], " "))
}

fn struct_row(it: &Struct, model: &Model) -> Option<String> {
    it.layout.as_ref()?;
    let (name, package, codecs) = (&it.class.name, model.library.package(), super::codecs::package(it, model));
    let head = format!("name={name};class={package}.{name};codec={codecs}.{name}Codec");
    Some([head].into_iter().chain(it.fields.iter().filter_map(field_cell)).collect::<Vec<_>>().join("|"))
}

fn field_cell(field: &Field) -> Option<String> {
    let place = field.place.as_ref()?;
    let [a, b, c] = place.offset;
    let mut cell = format!("name={};c={};at={a},{b},{c}", field.java.name, shape(&place.shape));
    cell.extend(field.count().map(|count| format!(";extent={count}")));
    if let Some(condition) = place.conditions.last() {
        let selector = if let Selector::Field(name) = &condition.selector { name } else { "selector" };
        let values: Vec<String> = condition.values.iter().map(i32::to_string).collect();
        cell += &format!(";if={selector};is={}", values.join(","));
    }
    match &place.storage {
        Storage::HandWritten(class) => cell += &format!(";by={class}"),
        Storage::Struct { selector: Some(selector), .. } => cell += &format!(";select={selector}"),
        Storage::Address if place.shape != Shape::DevicePointer => cell += ";address=",
        _ => {}
    }
    cell.extend(field.is_result.then_some(";result="));
    Some(cell)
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
