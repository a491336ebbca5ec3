//! Maps C structs and unions to Java classes, field by field.
//!
//! As in JCuda, the members of a nameless inner struct or union become fields of the outer class:
//! `res.linear.devPtr` is `linear_devPtr`.

use super::constants::is_enum;
use super::fields::{self, Condition, Field, Place, Selector, Storage};
use super::innermost;
use crate::declarations::{CType, Declarations, Shape};
use crate::layout::{self, Layout, PerAbi, per_abi};
use crate::listing::{Class, Variable};
use crate::overlay::{Attributes, Statement};
use anyhow::{Context, Result, bail, ensure};
use std::collections::BTreeMap;

const PADDING: &[&str] = &["reserved", "pad", "_"];

#[derive(Debug)]
pub struct Struct {
    pub class: Class,
    pub fields: Vec<Field>,
    /// Absent for a class that is never passed to C.
    pub layout: Option<Layout>,
    /// Whether C knows it under the class's name.
    pub named_in_c: bool,
    /// The hand-written class with the bodies of the methods that JCuda's class has.
    pub methods_by: Option<String>,
    /// The first part of the overlay that passes it.
    pub part: Option<String>,
}

impl Struct {
    /// Whether its user says which member of the union is meant.
    pub fn needs_selector(&self) -> bool {
        let mut conditions = self.fields.iter().flat_map(|field| &field.place).flat_map(|place| &place.conditions);
        conditions.any(|condition| condition.selector == Selector::Given)
    }

    /// Whether a call that takes the struct also writes some of its fields.
    pub fn has_results(&self) -> bool {
        self.fields.iter().any(|field| field.is_result || field.holds_results)
    }
}

struct Builder<'a> {
    described: &'a BTreeMap<String, &'a Statement>,
    declarations: &'a Declarations,
    listed: &'a [Class],
    built: BTreeMap<String, Struct>,
    part: Option<String>,
}

/// The way from the outer struct to an inner one.
#[derive(Clone, Default)]
struct Within {
    path: String,
    java_prefix: String,
    offset: PerAbi,
    conditions: Vec<Condition>,
}

pub fn build<'a>(
    used: impl Iterator<Item = (&'a Shape, &'a Option<String>)>,
    part_at: impl Fn(&Statement) -> Option<String>,
    described: &BTreeMap<String, &Statement>,
    declarations: &Declarations,
    listed: &[Class],
) -> Result<Vec<Struct>> {
    let mut builder = Builder { described, declarations, listed, built: BTreeMap::new(), part: None };
    for (shape, part) in used {
        builder.part.clone_from(part);
        builder.add_struct_in(shape)?;
    }
    for (name, statement) in described.iter().filter(|(_, statement)| statement.options.has("passed")) {
        builder.part = part_at(statement);
        builder.add(name, name)?;
    }
    let is_data = |class: &&Class| {
        !is_enum(class) && !class.is_interface && (class.superclass.is_none() || !class.fields.is_empty())
    };
    for class in listed.iter().filter(is_data) {
        if !builder.built.contains_key(&class.name) {
            let mut fields = builder.with_listed_fields(class, Vec::new()).context(class.name.clone())?;
            for (name, attributes) in described.get(&class.name).map_or(&[][..], |it| &it.members) {
                if let Some(java_type) = attributes.text("java-only") {
                    let java = Variable { java_type: java_type.into(), name: name.clone() };
                    let length = builder.plain_length(&class.name, &java)?;
                    fields.push(Field { length, ..Field::new(java, None, attributes) });
                }
            }
            let methods_by = described.get(&class.name).and_then(|it| it.options.text("by")).map(String::from);
            let plain =
                Struct { class: class.clone(), fields, layout: None, named_in_c: false, methods_by, part: None };
            builder.built.insert(class.name.clone(), plain);
        }
    }
    Ok(builder.built.into_values().collect())
}

impl Builder<'_> {
    fn add_struct_in(&mut self, shape: &Shape) -> Result<()> {
        if let Shape::Struct(name) = innermost(shape) { self.add(name, name) } else { Ok(()) }
    }

    fn add(&mut self, name: &str, c_name: &str) -> Result<()> {
        if self.built.contains_key(name) {
            return Ok(());
        }
        let listed = self.listed.iter().find(|class| class.name == name).cloned();
        let class = listed.unwrap_or_else(|| Class { name: name.to_owned(), ..Class::default() });
        let mut fields = Vec::new();
        self.flatten(name, c_name, &Within::default(), &mut fields).context(name.to_owned())?;
        for (path, attributes) in self.described.get(name).map_or(&[][..], |it| &it.members) {
            attributes.only(fields::WORDS).context(name.to_owned())?;
            let mut places = fields.iter().flat_map(|field| &field.place);
            let exists = places.any(|place| format!("{}.", place.path).starts_with(&format!("{path}.")));
            ensure!(exists || attributes.has("skip") || attributes.has("java-only"), "{name} has no field {path}");
            if let Some(java_type) = attributes.text("java-only") {
                fields.push(Field::new(Variable { java_type: java_type.into(), name: path.clone() }, None, attributes));
            }
        }
        let fields = self.with_listed_fields(&class, fields).context(name.to_owned())?;
        let layout = Some(layout::of(&Shape::Struct(c_name.to_owned()), self.declarations)?);
        let (named_in_c, part) = (name == c_name, self.part.clone());
        self.built.insert(name.to_owned(), Struct { class, fields, layout, named_in_c, methods_by: None, part });
        Ok(())
    }

    fn attributes(&self, class: &str, path: &str) -> Attributes {
        self.described.get(class).map(|statement| statement.member(path)).unwrap_or_default()
    }

    fn flatten(&mut self, class: &str, c_name: &str, within: &Within, fields: &mut Vec<Field>) -> Result<()> {
        let aggregate = self.declarations.aggregate(c_name)?;
        let offsets = layout::of(&Shape::Struct(c_name.to_owned()), self.declarations)?.offsets;
        for ((name, c_type), offset) in aggregate.fields.iter().zip(offsets) {
            let nameless = name.starts_with("__bindgen_anon");
            let path = if nameless { within.path.clone() } else { format!("{}{name}.", within.path) };
            let attributes =
                if nameless { Attributes::default() } else { self.attributes(class, path.trim_end_matches('.')) };
            let is_padding = !nameless && PADDING.iter().any(|start| name.starts_with(start));
            if attributes.has("skip") || (is_padding && !attributes.has("keep")) {
                continue;
            }
            let mut inner = Within { path, offset: per_abi(|abi| within.offset[abi] + offset[abi]), ..within.clone() };
            inner.conditions.extend(attributes.text("if").map(Condition::parse).transpose()?);
            let mut shape = self.declarations.shape(c_type)?;
            let own_class = format!("{class}_{name}");
            match &shape {
                Shape::Struct(nested) if self.listed.iter().any(|it| it.name == own_class) => {
                    self.add(&own_class, nested)?;
                    shape = Shape::Struct(own_class);
                }
                Shape::Struct(nested) if nested.starts_with(&format!("{}_", self.declarations.definition(c_name))) => {
                    let is_outer_union = within.path.is_empty() && self.declarations.aggregate(nested)?.is_union;
                    if !nameless && !is_outer_union {
                        inner.java_prefix += &format!("{name}_");
                    }
                    self.flatten(class, nested, &inner, fields)?;
                    continue;
                }
                _ => self.add_struct_in(&shape)?,
            }
            let name = format!("{}{}", within.java_prefix, name.trim_start_matches('_'));
            let java = Variable { java_type: fields::java_type_of(&shape, &attributes).context(name.clone())?, name };
            let storage = Storage::of(&shape, &attributes).context(java.name.clone())?;
            let holds_results = matches!(&shape, Shape::Struct(nested) if self.built[nested].has_results());
            let path = inner.path.trim_end_matches('.').to_owned();
            let place = Place { path, shape, offset: inner.offset, conditions: inner.conditions, storage };
            fields.push(Field { holds_results, ..Field::new(java, Some(place), &attributes) });
        }
        Ok(())
    }

    /// Gives the fields that JCuda has their listed type, and adds those that C lacks.
    fn with_listed_fields(&self, class: &Class, mut fields: Vec<Field>) -> Result<Vec<Field>> {
        let is_passed_to_c = !fields.is_empty();
        for listed in &class.fields {
            let name = &listed.head.name;
            if fields.iter().all(|field| field.java.name != *name) {
                ensure!(!is_passed_to_c, "JCuda's field {name} has no place in C");
                let length = self.plain_length(&class.name, &listed.head)?;
                fields.push(Field {
                    length,
                    ..Field::new(listed.head.clone(), None, &self.attributes(&class.name, name))
                });
            }
            for field in fields.iter_mut().filter(|field| field.java.name == *name) {
                field.java = listed.head.clone();
                field.is_final = listed.modifiers.split(' ').any(|it| it == "final");
                field.modifiers = listed.modifiers.clone();
                field.deprecated = listed.deprecated;
            }
        }
        Ok(fields)
    }

    fn plain_length(&self, class: &str, java: &Variable) -> Result<Option<usize>> {
        if let Some(length) = self.attributes(class, &java.name).text("length") {
            return Ok(Some(length.parse()?));
        }
        let in_c = self.declarations.aggregate(class).ok().and_then(|it| it.fields.iter().find(|it| it.0 == java.name));
        match in_c {
            Some((_, CType::Array(_, length))) => Ok(Some(*length)),
            _ if java.java_type.ends_with("[]") => bail!("{} needs a length", java.name),
            _ => Ok(None),
        }
    }
}
