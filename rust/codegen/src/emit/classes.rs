//! The public data classes: constants, handles, callback interfaces and structs.

use super::java::{JavaFile, give_back, head, parameter_list};
use crate::listing::Class;
use crate::model::Model;
use crate::model::constants::Enum;
use crate::model::fields::{Field, Selector, Storage};
use crate::model::structs::Struct;

pub fn all(model: &Model, models: &[Model]) -> Vec<JavaFile> {
    let file = |name: &str| JavaFile::new(&model.library.package(), name, &model.library.name);
    let enums = model.enums.iter().map(|it| enum_class(file(&it.name), it));
    let handles = model.handles.iter().map(|it| handle_class(file(&it.name), it));
    let interfaces = model.interfaces.iter().map(|it| interface(file(&it.name), it));
    let structs = model.structs.iter().map(|it| struct_class(file(&it.class.name), it, models));
    enums.chain(handles).chain(interfaces).chain(structs).collect()
}

fn enum_class(mut file: JavaFile, it: &Enum) -> JavaFile {
    let name = &it.name;
    file.doc(&[format!("The values of CUDA's {{@code {name}}}.")]);
    file.open(format!("public class {name}"));
    file.constants(&it.constants);
    file.line(format!("private {name}() {{ }}"));
    file.blank();
    file.doc(&[
        if it.is_flags {
            "Names a value, or each flag of a combination, with spaces between."
        } else {
            "Names a value."
        },
        "",
        "@param n the value",
        "@return the constant's name, or a text that starts with INVALID",
    ]);
    file.open("public static String stringFor(int n)");
    if it.is_flags {
        file.lines(&combinations(it));
    }
    file.open("switch (n)");
    for constant in &it.preferred {
        file.case(&constant.name, format!("return \"{}\";", constant.name));
    }
    file.line(format!("default: return \"INVALID {name}: \" + n;"));
    (0..3).for_each(|_| file.close());
    file
}

/// Takes the highest flag off a combination, until what is left has a name.
fn combinations(it: &Enum) -> Vec<String> {
    let values = || it.preferred.iter().map(|constant| constant.value);
    let flags: i32 = values().filter(|value| value.count_ones() == 1).sum();
    let unnamed: String = values().filter(|value| value.count_ones() > 1).map(|it| format!(" && n != {it}")).collect();
    vec![
        format!("if (Integer.bitCount(n) > 1 && (n & ~{flags:#x}) == 0{unnamed}) {{"),
        "return stringFor(n - Integer.highestOneBit(n)) + \" \" + stringFor(Integer.highestOneBit(n));".into(),
        "}".into(),
    ]
}

fn handle_class(mut file: JavaFile, class: &Class) -> JavaFile {
    let name = &class.name;
    file.doc(&[format!(
        "CUDA's handle {{@code {name}}}. A function that yields one writes it into the object passed in."
    )]);
    file.open(format!("public class {name} extends NativePointerObject"));
    file.doc(&["Creates the null handle."]);
    file.line(format!("public {name}() {{ }}"));
    file.blank();
    for constructor in class.constructors.iter().filter(|it| !it.parameters.is_empty()) {
        let other = &constructor.parameters[0].name;
        file.doc(&["Refers to the same object as another handle.", "", &format!("@param {other} the other handle")]);
        file.method(
            format!("public {name}({})", parameter_list(&constructor.parameters)),
            &[format!("super({other});")],
        );
    }
    for method in class.methods.iter().filter(|it| it.head.name == "asConst") {
        let view = &method.head.java_type;
        file.doc(&["Returns another handle to the same object, for the functions that do not change it."]);
        file.method(head("public", method), &[format!("return Handles.copy(this, new {view}());")]);
    }
    file.line("@Override");
    let text = format!("return \"{name}[nativePointer=0x\" + Long.toHexString(getNativePointer()) + \"]\";");
    file.method("public String toString()", &[text]);
    file.close();
    file
}

fn interface(mut file: JavaFile, class: &Class) -> JavaFile {
    file.doc(&[format!(
        "CUDA's callback {{@code {}}}. It may run on a driver thread, and must not call CUDA.",
        class.name
    )]);
    file.open(format!("public interface {}", class.name));
    for method in &class.methods {
        if method.modifiers.contains("abstract") {
            file.line(format!("{};", head("", method).trim_start()));
        } else {
            file.doc(&["Does nothing unless it is overridden."]);
            file.line(format!("{} {{ }}", head("default", method)));
        }
    }
    file.close();
    file
}

fn struct_class(mut file: JavaFile, it: &Struct, models: &[Model]) -> JavaFile {
    let name = &it.class.name;
    file.doc(&[format!("CUDA's {{@code {name}}}. A new one is all zero, with its inner structs and arrays in place.")]);
    let extends = it.class.superclass.as_ref().map(|it| format!(" extends {it}")).unwrap_or_default();
    file.open(format!("public class {name}{extends}"));
    for field in &it.fields {
        file.member_doc(field_doc(field), field.deprecated);
        let value = initial_value(field, models).map(|value| format!(" = {value}")).unwrap_or_default();
        file.line(format!("{} {} {}{value};", field.modifiers, field.java.java_type, field.java.name));
    }
    file.blank();
    file.line(format!("public {name}() {{ }}"));
    file.blank();
    for constructor in it.class.constructors.iter().filter(|it| !it.parameters.is_empty()) {
        let assignments: Vec<String> =
            constructor.parameters.iter().map(|it| format!("this.{0} = {0};", it.name)).collect();
        file.method(format!("public {name}({})", parameter_list(&constructor.parameters)), &assignments);
    }
    for (method, class) in
        it.class.methods.iter().filter(|it| !it.head.name.starts_with("to")).zip(it.methods_by.iter().cycle())
    {
        let arguments: String = method.parameters.iter().map(|it| format!(", {}", it.name)).collect();
        file.method(
            head("public", method),
            &[give_back(method, &format!("{class}.{}(this{arguments})", method.head.name))],
        );
    }
    let fields: String = it.fields.iter().map(name_and_value).collect();
    file.line("@Override");
    file.method("public String toString()", &[format!("return FieldLists.inOneLine(\"{name}\"{fields});")]);
    if it.class.methods.iter().any(|method| method.head.name == "toFormattedString") {
        let text = format!("return FieldLists.inLines(\"{name}\"{fields});");
        file.method("public String toFormattedString()", &[text]);
    }
    file.close();
    file
}

/// Two arguments for `FieldLists`. The bytes of a name are printed as text.
fn name_and_value(field: &Field) -> String {
    let name = &field.java.name;
    if name == "name" && field.java.java_type == "byte[]" {
        return format!(", \"{name}\", Texts.ofCString({name})");
    }
    format!(", \"{name}\", {name}")
}

fn field_doc(field: &Field) -> Vec<String> {
    let mut sentences: Vec<String> = field.doc.clone().into_iter().collect();
    sentences.extend(field.count().map(|count| format!("Has {{@code {count}}} elements.")));
    sentences.extend(field.initial.as_ref().map(|value| format!("Starts as {value}, not as zero.")));
    sentences.extend(field.is_result.then(|| "The call writes it.".to_owned()));
    for condition in field.place.iter().flat_map(|place| &place.conditions) {
        let values: Vec<String> = condition.values.iter().map(i32::to_string).collect();
        let selector = match &condition.selector {
            Selector::Given => "the attribute".into(),
            Selector::Field(name) => format!("{{@code {name}}}"),
        };
        sentences.push(format!("Counts when {selector} is {}.", values.join(" or ")));
    }
    if sentences.is_empty() { sentences } else { vec![sentences.join(" ")] }
}

fn initial_value(field: &Field, models: &[Model]) -> Option<String> {
    let java_type = &field.java.java_type;
    if let Some(value) = &field.initial {
        return Some(value.to_owned());
    }
    if let Some(element) = java_type.strip_suffix("[]") {
        return field.length.map(|length| format!("new {element}[{length}]"));
    }
    let is_class = |model: &Model| {
        model.handles.iter().chain(model.structs.iter().map(|it| &it.class)).any(|class| class.name == *java_type)
    };
    let is_optional = matches!(field.storage(), Some(Storage::StructBehind { .. }));
    let can_be_made = ["Pointer", "CUdeviceptr"].contains(&java_type.as_str()) || models.iter().any(is_class);
    (can_be_made && !is_optional).then(|| format!("new {java_type}()"))
}
