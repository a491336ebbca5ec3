//! Joins a library's C declarations, JCuda's listing and the overlay into what the emitters write.

mod arguments;
pub mod constants;
pub mod entries;
pub mod expression;
pub mod extents;
mod families;
pub mod fields;
mod functions;
pub mod methods;
pub mod passing;
pub mod structs;
pub mod workspaces;

use crate::declarations::{Constant, Declarations, Shape};
use crate::inputs::Inputs;
use crate::libraries::{Binary, Library};
use crate::listing::{self, Class, Member};
use crate::overlay::Statement;
use anyhow::{Context, Result, ensure};
use entries::Entry;
use methods::Method;
use std::collections::{BTreeMap, BTreeSet};

pub struct Model {
    pub library: Library,
    /// The prefix of the library whose native methods it calls: its own, or that of the one that it is built on.
    pub native_prefix: String,
    /// Where its functions are; None if it has none.
    pub binary: Option<Binary>,
    pub has_listing: bool,
    pub declarations: Declarations,
    pub entries: Vec<Entry>,
    pub methods: Vec<Method>,
    /// Opens the Javadoc of the facade.
    pub summary: Option<String>,
    pub facade_constants: Vec<Constant>,
    /// The facade's fields that hold an object, each with the Java expression of its value.
    pub facade_values: Vec<(Member, String)>,
    pub enums: Vec<constants::Enum>,
    pub handles: Vec<Class>,
    pub interfaces: Vec<Class>,
    pub structs: Vec<structs::Struct>,
    /// Handle classes that hold a `NativePointerObject` instead of being one, and the class that takes it out.
    pub wrappers: BTreeMap<String, String>,
}

impl Model {
    pub fn build(library: &Library, inputs: Inputs, earlier: &[Model]) -> Result<Self> {
        let Inputs { mut declarations, statements, facade, mut listed, has_listing } = inputs;
        let statements = families::expand(statements, &declarations);
        let of_kind =
            |kind: &'static str| statements.iter().filter(move |it| it.word(0).is_ok_and(|word| word == kind));
        declarations.integer_handles.extend(of_kind("integer-handles").flat_map(|it| it.words[1..].to_vec()));
        for statement in of_kind("same") {
            let (name, other) = (statement.word(1)?, statement.word(2)?);
            ensure!(declarations.aggregate(name)? == declarations.aggregate(other)?, "{name} differs from {other}");
            declarations.synonyms.insert(name.to_owned(), other.to_owned());
        }

        let hand_written: BTreeSet<&String> = of_kind("hand-written").flat_map(|it| &it.words[1..]).collect();
        listed.retain(|class| !hand_written.contains(&class.name) && !class.name.contains('$'));

        let named = |name: Option<&str>| earlier.iter().find(|it| Some(it.library.name.as_str()) == name);
        let base = named(library.built_on.as_deref());
        let binary = library.binary.clone().or_else(|| named(library.base())?.binary.clone());
        let exports = base.map_or(&declarations, |it| &it.declarations);
        let (mut entries, methods) = functions::bind(library, &statements, exports, &facade)?;
        ensure!(
            methods.is_empty() && entries.is_empty() || binary.is_some(),
            "functions need a [binary], built-on or part-of"
        );
        if let Some(base) = base {
            for Entry { export, .. } in entries.drain(..) {
                ensure!(base.entries.iter().any(|it| it.export == export), "{} lacks {export}", base.library.name);
            }
        }
        let facade_values = facade.fields.iter().map(|field| {
            let value = of_kind("value").find_map(|it| it.options.text(&field.head.name));
            Ok((field.clone(), value.with_context(|| format!("{} needs a `value`", field.head.name))?.to_owned()))
        });
        let facade_values = facade_values.collect::<Result<_>>()?;

        let mut described: BTreeMap<String, &Statement> = BTreeMap::new();
        for statement in of_kind("struct") {
            described.extend(
                statement.words[1..]
                    .iter()
                    .filter(|word| !word.contains('[') && *word != "passed")
                    .map(|name| (name.clone(), statement)),
            );
        }
        let own_methods = if base.is_some() { &[][..] } else { &methods };
        let used = || own_methods.iter().flat_map(Method::arguments).map(|argument| &argument.shape);
        let in_parts = own_methods
            .iter()
            .flat_map(|method| method.arguments().iter().map(|argument| (&argument.shape, &method.section.part)));
        let part_at = |at: &Statement| of_kind("part").rfind(|it| it.line < at.line)?.words.get(1).cloned();
        let structs = structs::build(in_parts, part_at, &described, &declarations, &listed)?;
        let all_shapes = used().chain(structs.iter().flat_map(|it| &it.fields).filter_map(|it| it.shape()));
        let mut handles = handles(all_shapes, &listed, library, &structs);
        for statement in of_kind("converts") {
            let (from, to) = (statement.word(1)?, statement.word(2)?);
            let class = handles.iter_mut().find(|it| it.name == to).with_context(|| format!("{to} is no handle"))?;
            class.constructors.push(listing::member(&format!("public {to}({from} other)"))?);
        }
        let mut enums = constants::enums(library, &listed, &declarations);
        for name in of_kind("flags").flat_map(|it| &it.words[1..]) {
            let class = enums.iter_mut().find(|it| it.name == *name);
            class.with_context(|| format!("{name} is no class of constants"))?.is_flags = true;
        }
        let wrappers = of_kind("wraps").map(|it| Ok((it.word(1)?.to_owned(), it.word(2)?.to_owned())));
        Ok(Self {
            library: library.clone(),
            binary,
            has_listing,
            summary: of_kind("summary").find_map(|it| it.options.text("doc")).map(String::from),
            wrappers: wrappers.collect::<Result<_>>()?,
            native_prefix: base.map_or(library, |it| &it.library).prefix.clone(),
            entries,
            methods,
            facade_constants: constants::of_facade(library, &facade, &declarations),
            facade_values,
            enums,
            handles,
            interfaces: listed.iter().filter(|class| class.is_interface).cloned().collect(),
            structs,
            declarations,
        })
    }

    pub fn binary(&self) -> &Binary {
        self.binary.as_ref().expect("a library with functions has a binary")
    }

    pub fn struct_named(&self, class: &str) -> Option<&structs::Struct> {
        self.structs.iter().find(|it| it.class.name == class)
    }
}

#[cfg(test)]
impl Model {
    /// A library `sample` with the public class `JSample`, whose status type is `status`.
    pub fn sample(c: &str, overlay: &str) -> Result<Self> {
        let manifest = "prefix = 'Sample'
            status = { type = 'status' }
            api = { package = 'sample', class = 'JSample', all-constants = true }
            [binary]
            name = 'Sample'
            title = 'The sample'
            markers = ['a', 'b']
            needs = ['b', 'c']
            cuda-version = { first-of-13 = 10040 }
            version = { property = 'sampleGetProperty' }
            linux = { cuda12 = ['old.so', 'older.so'], cuda13 = ['new.so'] }
            windows = { cuda12 = [], cuda13 = ['new.dll'], companions = { cuda12 = 'x12', cuda13 = 'x13' } }";
        let mut declarations = Declarations::default();
        crate::cudarc::read(&format!("enum status {{ OK = 0 }} {c}"), 0, &mut declarations)?;
        let statements = crate::overlay::parse(overlay)?;
        let inputs = Inputs { declarations, statements, facade: Class::default(), listed: vec![], has_listing: false };
        Self::build(&Library { name: "sample".into(), ..crate::libraries::parse(manifest)? }, inputs, &[])
    }
}

/// The listed handle classes, and those that only the newer functions need.
fn handles<'a>(
    shapes: impl Iterator<Item = &'a Shape>,
    listed: &[Class],
    library: &Library,
    structs: &[structs::Struct],
) -> Vec<Class> {
    let is_handle = |class: &&Class| class.superclass.is_some() && structs.iter().all(|it| it.class.name != class.name);
    let mut handles: Vec<Class> = listed.iter().filter(is_handle).cloned().collect();
    for shape in shapes.filter(|_| library.all_constants()) {
        if let Shape::Handle { class, .. } = innermost(shape)
            && handles.iter().all(|known| known.name != *class)
        {
            handles.push(Class { name: class.clone(), ..Class::default() });
        }
    }
    handles
}

pub fn innermost(shape: &Shape) -> &Shape {
    match shape {
        Shape::Pointer { to: inner, .. } | Shape::Array(inner, _) => innermost(inner),
        _ => shape,
    }
}

/// The Java type for a value of this shape where the listing has none.
pub fn java_type(shape: &Shape) -> String {
    match shape {
        Shape::Scalar(scalar) => scalar.java().to_owned(),
        Shape::Handle { class, .. } | Shape::Struct(class) => class.clone(),
        Shape::DevicePointer => "CUdeviceptr".to_owned(),
        Shape::Array(element, _) => format!("{}[]", java_type(element)),
        Shape::Void | Shape::Callback | Shape::Pointer { .. } => "Pointer".to_owned(),
    }
}
