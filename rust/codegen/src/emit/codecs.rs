//! One class for each struct, which moves it between Java fields and C memory.

use super::java::JavaFile;
use super::lowering::{assign_found, element_loop, narrowed};
use crate::declarations::{Scalar, Shape};
use crate::layout::{Layout, PerAbi};
use crate::model::Model;
use crate::model::fields::{Field, Place, Selector, Storage};
use crate::model::passing::Found;
use crate::model::structs::Struct;

pub fn all(model: &Model) -> Vec<JavaFile> {
    model.structs.iter().filter_map(|it| Some(codec(it, it.layout.as_ref()?, model))).collect()
}

pub fn package(it: &Struct, model: &Model) -> String {
    format!("{}.codecs", model.library.package_of(&it.part))
}

pub fn name(class: &str) -> String {
    format!("{class}Codec")
}

fn number(value: PerAbi) -> String {
    match value {
        [a, b, c] if a == b && b == c => a.to_string(),
        [a, b, c] => format!("Abi.choose({a}, {b}, {c})"),
    }
}

fn codec(it: &Struct, layout: &Layout, model: &Model) -> JavaFile {
    let class = &it.class.name;
    let placed: Vec<(&Field, &Place)> =
        it.fields.iter().filter_map(|field| Some((field, field.place.as_ref()?))).collect();
    let (selector, select) = if it.needs_selector() { (", int selector", ", selector") } else { ("", "") };
    let mut file = JavaFile::new(&package(it, model), &name(class), &model.library.name);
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
    write.extend(statements(placed.iter(), write_field));
    file.method(format!("public static void write(Frame frame, long at, {class} value{selector})"), &write);

    // What lies behind a pointer is read last, once its count or its function is known.
    let mut in_reading_order = placed.clone();
    in_reading_order.sort_by_key(|(_, place)| matches!(place.shape, Shape::Pointer { .. } | Shape::Callback));
    let mut read = vec![format!("{class} value = existing == null ? new {class}() : existing;")];
    read.extend(statements(in_reading_order.iter(), read_field));
    read.push("return value;".into());
    file.method(format!("public static {class} read(Frame frame, long at, {class} existing{selector})"), &read);

    if it.has_results() {
        let results =
            statements(placed.iter().filter(|(field, _)| field.is_result || field.holds_results), read_result);
        file.method(format!("public static void readResults(Frame frame, long at, {class} value{selector})"), &results);
    }
    file.close();
    file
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
        "count && i < values.length",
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
    of_field: fn(&Field, &Place) -> Vec<String>,
) -> Vec<String> {
    let mut lines = Vec::new();
    let mut open = None;
    for (field, place) in fields {
        // The innermost condition implies the outer ones.
        let condition = place.conditions.last();
        if condition != open {
            lines.extend(open.map(|_| "}".to_owned()));
            lines.extend(condition.map(|it| format!("if ({}) {{", test(&it.selector, &it.values))));
            open = condition;
        }
        lines.extend(of_field(field, place));
    }
    lines.extend(open.map(|_| "}".to_owned()));
    lines
}

fn test(selector: &Selector, values: &[i32]) -> String {
    let selector = match selector {
        Selector::Given => "selector".to_owned(),
        Selector::Field(name) => format!("value.{name}"),
    };
    values.iter().map(|it| format!("{selector} == {it}")).collect::<Vec<_>>().join(" || ")
}

fn address(field: &Field) -> String {
    format!("at + {}", offset_name(field))
}

fn selection(selector: &Option<String>) -> String {
    selector.as_ref().map(|selector| format!(", value.{selector}")).unwrap_or_default()
}

/// For the field `srcHost` it is `Class.writeSrcHost` or `Class.readSrcHost`.
fn hand_written(class: &str, verb: &str, field: &Field) -> String {
    let (first, rest) = field.java.name.split_at(1);
    format!("{class}.{verb}{}{rest}", first.to_uppercase())
}

fn write_field(field: &Field, place: &Place) -> Vec<String> {
    let (field_name, at) = (&field.java.name, address(field));
    let value = format!("value.{field_name}");
    let put = |lowered: String| format!("frame.put{}({at}, {lowered});", place.shape.carrier().accessor());
    vec![match &place.storage {
        Storage::HandWritten(class) => put(format!("{}(frame, value)", hand_written(class, "write", field))),
        Storage::Struct { class, selector } => {
            format!("{}.write(frame, {at}, {value}{});", name(class), selection(selector))
        }
        _ if field.is_result => return Vec::new(),
        Storage::Number(Scalar::Word) => put(format!("Check.size({value}, frame.function(), \"{field_name}\")")),
        Storage::Number(scalar) => put(narrowed(&value, &field.java.java_type, scalar.java())),
        Storage::Handle(width) => {
            let handle = format!("Handles.optional({value}, frame.function(), \"{field_name}\")");
            put(narrowed(&handle, "long", width.java()))
        }
        Storage::Numbers { element, length } => {
            format!("ScalarArrays.write(frame, {at}, {value}, \"{field_name}\", {length}, {});", element.java_size())
        }
        Storage::StructBehind { class } => put(format!("{}.lower(frame, {value})", name(class))),
        Storage::StructsBehind { class, count } => {
            put(format!("{}.lowerAll(frame, {value}, \"{field_name}\", value.{count})", name(class)))
        }
        Storage::HandlesBehind { width, count } => {
            put(format!("HandleArrays.lower(frame, {value}, \"{field_name}\", value.{count}, {})", width.java_size()))
        }
        Storage::Address => put(format!("Pointers.address(frame, {value}, \"{field_name}\")")),
    }]
}

fn read_field(field: &Field, place: &Place) -> Vec<String> {
    let (java_type, at) = (&field.java.java_type, address(field));
    let element = java_type.trim_end_matches("[]");
    let value = format!("value.{}", field.java.name);
    let got = format!("frame.get{}({at})", place.shape.carrier().accessor());
    let set = |read: String| vec![format!("{value} = {read};")];
    match &place.storage {
        Storage::HandWritten(class) => vec![format!("{}(frame, value, {got});", hand_written(class, "read", field))],
        Storage::Struct { class, selector } => {
            let read = format!("{}.read(frame, {at}, {value}{})", name(class), selection(selector));
            if field.is_final { vec![format!("{read};")] } else { set(read) }
        }
        Storage::Number(scalar) => set(narrowed(&got, scalar.java(), java_type)),
        Storage::Numbers { element: scalar, length } => {
            let fill = format!("ScalarArrays.read(frame, {at}, {value}, {length}, {});", scalar.java_size());
            [set(format!("new {element}[{length}]")), vec![fill]].concat()
        }
        Storage::StructBehind { class } => {
            let codec = name(class);
            set(format!("{got} == 0 ? null : {codec}.read(frame, frame.copyOf({got}, {codec}.SIZE), null)"))
        }
        Storage::StructsBehind { class, count } => {
            let (codec, count) = (name(class), format!("value.{count}"));
            let copy = format!("frame.copyOf({got}, (long) {codec}.SIZE * {count})");
            set(format!("{codec}.readAll(frame, {copy}, new {element}[Math.toIntExact({count})], {count})"))
        }
        Storage::HandlesBehind { count, .. } => {
            set(format!("HandleArrays.copyOf(frame, {got}, new {element}[value.{count}], {element}::new)"))
        }
        // Handles are replaced, not overwritten: the old object may be one that the caller still uses.
        Storage::Handle(_) | Storage::Address => {
            set(assign_found(&format!("new {java_type}()"), &Found::of(&place.shape, java_type), &got))
        }
    }
}

fn read_result(field: &Field, place: &Place) -> Vec<String> {
    match &place.storage {
        Storage::Struct { class, selector } => {
            let (at, value) = (address(field), &field.java.name);
            vec![format!("{}.readResults(frame, {at}, value.{value}{});", name(class), selection(selector))]
        }
        _ => read_field(field, place),
    }
}
