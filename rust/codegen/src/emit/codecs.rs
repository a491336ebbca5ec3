//! One class for each struct, which moves it between Java fields and C memory.

use super::java::JavaFile;
use super::lowering::{assign_found, element_loop, narrowed};
use crate::declarations::{Scalar, Shape};
use crate::layout::PerAbi;
use crate::model::Model;
use crate::model::functions::extent;
use crate::model::structs::{Field, Place, Struct};
use anyhow::{Context, Result, bail};

pub fn all(model: &Model) -> Result<Vec<JavaFile>> {
    let passed_to_c = model.structs.iter().filter(|it| it.layout.is_some());
    passed_to_c.map(|it| codec(it, model).context(it.class.name.clone())).collect()
}

pub fn name(class: &str) -> String {
    format!("{class}Codec")
}

pub fn find<'a>(model: &'a Model, class: &str) -> Result<&'a Struct> {
    model.structs.iter().find(|it| it.class.name == class).with_context(|| format!("{class} is no struct"))
}

/// Whether a call that takes the struct also writes some of its fields.
pub fn has_results(it: &Struct, model: &Model) -> bool {
    it.fields.iter().any(|field| is_result(field, model))
}

fn is_result(field: &Field, model: &Model) -> bool {
    field.attributes.has("result")
        || matches!(field.shape(), Some(Shape::Struct(inner)) if find(model, inner).is_ok_and(|it| has_results(it, model)))
}

fn number(value: PerAbi) -> String {
    match value {
        [a, b, c] if a == b && b == c => a.to_string(),
        [a, b, c] => format!("Abi.choose({a}, {b}, {c})"),
    }
}

fn codec(it: &Struct, model: &Model) -> Result<JavaFile> {
    let class = &it.class.name;
    let layout = it.layout.as_ref().context("no layout")?;
    let placed: Vec<(&Field, &Place)> =
        it.fields.iter().filter_map(|field| Some((field, field.place.as_ref()?))).collect();
    let (selector, select) = if it.needs_selector() { (", int selector", ", selector") } else { ("", "") };
    let mut file =
        JavaFile::new(&format!("{}.codecs", model.library.internal_package()), &name(class), model.library.name);
    file.utility_class(&format!("Moves a {{@code {class}}} to and from its C layout."));
    file.line(format!("public static final int SIZE = {};", number(layout.size)));
    for (field, place) in &placed {
        file.line(format!("public static final int {} = {};", offset_name(field), number(place.offset)));
    }
    file.blank();

    let alignment = layout.alignment[0];
    let allocate = format!(
        "return frame.allocate(count * SIZE{});",
        if alignment > 16 { format!(", {alignment}") } else { String::new() }
    );
    file.method("public static long allocate(Frame frame, long count)", &[allocate]);
    let lower = [
        "if (value == null) {",
        "return 0;",
        "}",
        "long at = allocate(frame, 1);",
        &format!("write(frame, at, value{select});"),
        "return at;",
    ];
    file.method(format!("public static long lower(Frame frame, {class} value{selector})"), &lower.map(String::from));
    if !it.needs_selector() {
        array_methods(&mut file, class);
    }

    let mut write = vec!["if (value == null) {".to_owned(), "return;".to_owned(), "}".to_owned()];
    write.extend(statements(placed.iter(), write_field)?);
    file.method(format!("public static void write(Frame frame, long at, {class} value{selector})"), &write);

    // What lies behind a pointer is read last, once its count or its function is known.
    let mut in_reading_order = placed.clone();
    in_reading_order.sort_by_key(|(_, place)| matches!(place.shape, Shape::Pointer { .. } | Shape::Callback));
    let mut read = vec![format!("{class} value = existing == null ? new {class}() : existing;")];
    read.extend(statements(in_reading_order.iter(), read_field)?);
    read.push("return value;".into());
    file.method(format!("public static {class} read(Frame frame, long at, {class} existing{selector})"), &read);

    if has_results(it, model) {
        let results = statements(placed.iter().filter(|(field, _)| is_result(field, model)), read_result)?;
        file.method(format!("public static void readResults(Frame frame, long at, {class} value{selector})"), &results);
    }
    file.close();
    Ok(file)
}

fn array_methods(file: &mut JavaFile, class: &str) {
    let mut lower = ["if (!frame.holds(values, name, count)) {", "return 0;", "}", "long at = allocate(frame, count);"]
        .map(String::from)
        .to_vec();
    lower.extend(element_loop(
        "count",
        vec!["write(frame, at + (long) i * SIZE, frame.element(values, name, i));".into()],
    ));
    lower.push("return at;".into());
    file.method(format!("public static long lowerAll(Frame frame, {class}[] values, String name, long count)"), &lower);
    let mut read = element_loop(
        "values.length && i < count",
        vec!["values[i] = read(frame, at + (long) i * SIZE, values[i]);".into()],
    );
    read.push("return values;".into());
    file.method(format!("public static {class}[] readAll(Frame frame, long at, {class}[] values, long count)"), &read);
}

fn offset_name(field: &Field) -> String {
    format!("AT_{}", field.java.name)
}

/// The statements for each field, those of one union member under one `if`.
fn statements<'a>(
    fields: impl Iterator<Item = &'a (&'a Field, &'a Place)>,
    of_field: fn(&Field, &Shape, &str) -> Result<Vec<String>>,
) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    let mut open = String::new();
    for (field, place) in fields {
        let test = test(place);
        if test != open {
            lines.extend((!open.is_empty()).then(|| "}".to_owned()));
            lines.extend((!test.is_empty()).then(|| format!("if ({test}) {{")));
            open = test;
        }
        lines.extend(
            of_field(field, &place.shape, &format!("at + {}", offset_name(field))).context(field.java.name.clone())?,
        );
    }
    lines.extend((!open.is_empty()).then(|| "}".to_owned()));
    Ok(lines)
}

/// The innermost condition implies the outer ones.
fn test(place: &Place) -> String {
    let Some(condition) = place.conditions.last() else { return String::new() };
    let selector =
        if condition.selector == "selector" { "selector".into() } else { format!("value.{}", condition.selector) };
    condition.values.iter().map(|it| format!("{selector} == {it}")).collect::<Vec<_>>().join(" || ")
}

fn selection(field: &Field) -> String {
    field.attributes.text("select").map(|selector| format!(", value.{selector}")).unwrap_or_default()
}

/// `by[Class]` on the field `srcHost` calls `Class.writeSrcHost` and `Class.readSrcHost`.
fn hand_written(field: &Field, verb: &str) -> Option<String> {
    let (first, rest) = field.java.name.split_at(1);
    Some(format!("{}.{verb}{}{rest}", field.attributes.text("by")?, first.to_uppercase()))
}

fn write_field(field: &Field, shape: &Shape, at: &str) -> Result<Vec<String>> {
    let name = &field.java.name;
    let value = format!("value.{name}");
    let put = |lowered: String| vec![format!("frame.put{}({at}, {lowered});", shape.carrier().accessor())];
    if let Some(method) = hand_written(field, "write") {
        return Ok(put(format!("{method}(frame, value)")));
    }
    Ok(match shape {
        Shape::Struct(inner) => vec![format!("{}.write(frame, {at}, {value}{});", self::name(inner), selection(field))],
        _ if field.attributes.has("result") => Vec::new(),
        Shape::Scalar(Scalar::Word) => put(format!("Check.size({value}, frame.function(), \"{name}\")")),
        Shape::Scalar(scalar) => put(narrowed(&value, &field.java.java_type, scalar.java())),
        Shape::Handle { width, .. } => {
            put(narrowed(&format!("Handles.optional({value}, frame.function(), \"{name}\")"), "long", width.java()))
        }
        Shape::Array(element, length) => {
            vec![format!(
                "ScalarArrays.write(frame, {at}, {value}, \"{name}\", {length}, {});",
                element.carrier().java_size()
            )]
        }
        Shape::Pointer { to, .. } if !field.attributes.has("address") => match (&**to, extent(&field.attributes)) {
            (Shape::Struct(inner), None) => put(format!("{}.lower(frame, {value})", self::name(inner))),
            (Shape::Struct(inner), Some(count)) => {
                put(format!("{}.lowerAll(frame, {value}, \"{name}\", value.{count})", self::name(inner)))
            }
            (Shape::Handle { width, .. }, Some(count)) => {
                put(format!("HandleArrays.lower(frame, {value}, \"{name}\", value.{count}, {})", width.java_size()))
            }
            _ => bail!("this pointer needs `address` or `by`"),
        },
        _ => put(format!("Pointers.address(frame, {value}, \"{name}\")")),
    })
}

fn read_field(field: &Field, shape: &Shape, at: &str) -> Result<Vec<String>> {
    let java_type = &field.java.java_type;
    let value = format!("value.{}", field.java.name);
    let got = format!("frame.get{}({at})", shape.carrier().accessor());
    let set = |read: String| vec![format!("{value} = {read};")];
    if let Some(method) = hand_written(field, "read") {
        return Ok(vec![format!("{method}(frame, value, {got});")]);
    }
    // Handles are replaced, not overwritten: the old object may be one that the caller still uses.
    Ok(match shape {
        Shape::Struct(inner) => {
            let read = format!("{}.read(frame, {at}, {value}{})", name(inner), selection(field));
            if field.modifiers.contains("final") { vec![format!("{read};")] } else { set(read) }
        }
        Shape::Scalar(scalar) => set(narrowed(&got, scalar.java(), java_type)),
        Shape::Array(element, length) => {
            let mut lines = set(format!("new {}[{length}]", java_type.trim_end_matches("[]")));
            lines
                .push(format!("ScalarArrays.read(frame, {at}, {value}, {length}, {});", element.carrier().java_size()));
            lines
        }
        Shape::Pointer { to, .. } if !field.attributes.has("address") => {
            let element = java_type.trim_end_matches("[]");
            let count = extent(&field.attributes).map(|count| format!("value.{count}"));
            match (&**to, count) {
                (Shape::Struct(inner), None) => {
                    let codec = name(inner);
                    set(format!("{got} == 0 ? null : {codec}.read(frame, frame.copyOf({got}, {codec}.SIZE), null)"))
                }
                (Shape::Struct(inner), Some(count)) => {
                    let codec = name(inner);
                    let copy = format!("frame.copyOf({got}, (long) {codec}.SIZE * {count})");
                    set(format!("{codec}.readAll(frame, {copy}, new {element}[Math.toIntExact({count})], {count})"))
                }
                (_, count) => set(format!(
                    "HandleArrays.copyOf(frame, {got}, new {element}[{}], {element}::new)",
                    count.context("no count")?
                )),
            }
        }
        _ => set(assign_found(&format!("new {java_type}()"), java_type, shape, &got)),
    })
}

fn read_result(field: &Field, shape: &Shape, at: &str) -> Result<Vec<String>> {
    match shape {
        Shape::Struct(inner) => Ok(vec![format!(
            "{}.readResults(frame, {at}, value.{}{});",
            name(inner),
            field.java.name,
            selection(field)
        )]),
        _ => read_field(field, shape, at),
    }
}
