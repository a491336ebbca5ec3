//! The Java that checks one argument, turns it into a number, and writes its result back.

use super::codecs;
use crate::declarations::{Scalar, Shape};
use crate::model::functions::{Argument, Direction, Method};
use crate::model::{Model, innermost};
use anyhow::{Context, Result, bail};

#[derive(Default)]
pub struct Lowered {
    /// Runs before the call.
    pub prepare: Vec<String>,
    /// What the native method gets.
    pub value: String,
    /// Runs after a call that succeeded.
    pub finish: Vec<String>,
}

pub fn narrowed(value: &str, from: &str, to: &str) -> String {
    if from == to || to == "long" { value.to_owned() } else { format!("({to}) {value}") }
}

pub fn element_loop(limit: &str, body: Vec<String>) -> Vec<String> {
    [vec![format!("for (int i = 0; i < {limit}; i++) {{")], body, vec!["}".into()]].concat()
}

/// An expression that writes a value which the call did not create into `target`, and yields `target`.
pub fn assign_found(target: &str, class: &str, shape: &Shape, value: &str) -> String {
    match shape {
        Shape::Handle { width: Scalar::Int, .. } => format!("Handles.assign({target}, {value}, null)"),
        Shape::Handle { .. } => format!("Handles.found({target}, {class}.class, {value})"),
        _ => format!("Pointers.found({target}, {value})"),
    }
}

struct Lowering<'a> {
    argument: &'a Argument,
    method: &'a Method,
    model: &'a Model,
    name: &'a str,
    java_type: &'a str,
    /// The local variable with the lowered value.
    local: String,
    result: Lowered,
}

pub fn lower(argument: &Argument, method: &Method, model: &Model) -> Result<Lowered> {
    let (name, java_type) = (argument.java.name.as_str(), argument.java.java_type.as_str());
    let local = format!("{name}{}", if matches!(argument.shape, Shape::Pointer { .. }) { "At" } else { "Value" });
    let result = Lowered { value: local.clone(), ..Lowered::default() };
    let mut lowering = Lowering { argument, method, model, name, java_type, local, result };
    lowering.any().with_context(|| format!("{}: {name}", method.signature.head.name))?;
    Ok(lowering.result)
}

impl Lowering<'_> {
    fn any(&mut self) -> Result<()> {
        let Self { name, java_type, argument, .. } = *self;
        if let Some(expression) = argument.attributes.text("fixed") {
            self.result.value = expression.to_owned();
            return Ok(());
        }
        if let (Some(expression), Shape::Scalar(_)) = (argument.attributes.text("by"), &argument.shape)
            && argument.shape.carrier().java() == java_type
        {
            self.result.prepare.push(format!("{java_type} {} = {expression};", self.local));
            return Ok(());
        }
        if let Some(expression) = argument.attributes.text("by") {
            self.require();
            self.bind(expression);
            return Ok(());
        }
        match &argument.shape {
            Shape::Scalar(Scalar::Word) => self.result.value = format!("Check.size({name}, function, \"{name}\")"),
            Shape::Scalar(scalar) => self.result.value = narrowed(name, java_type, scalar.java()),
            Shape::Handle { width, .. } => self.handle(*width),
            Shape::Struct(class) => self.one_struct(class)?,
            Shape::Array(..) => {
                self.require();
                self.bind(&format!("Complexes.lower(frame, {name})"));
            }
            Shape::Pointer { .. } if argument.attributes.has("device") => {
                self.require();
                self.bind(&format!("MemoryPlace.onDevice({name}, function, \"{name}\")"));
            }
            Shape::Pointer { to, .. } if !argument.attributes.has("address") => self.pointer_to(to)?,
            _ => {
                self.require();
                if java_type == "CUdeviceptr" || argument.shape == Shape::DevicePointer {
                    self.bind(&format!("Pointers.device({name}, function, \"{name}\")"));
                } else {
                    self.bind(&format!("Pointers.address(frame, {name}, \"{name}\")"));
                }
            }
        }
        Ok(())
    }

    fn pointer_to(&mut self, target: &Shape) -> Result<()> {
        let Self { name, java_type, argument, .. } = *self;
        let is_array = java_type.ends_with("[]");
        match (target, argument.extent.as_deref()) {
            (_, None) if java_type == "String" => {
                self.require();
                self.bind(&format!("Strings.lower(frame, {name}, \"{name}\")"));
            }
            _ if java_type == "String[]" => self.strings(target)?,
            (_, extent) if argument.attributes.has("placed") => self.host_memory(target, extent)?,
            (Shape::Void | Shape::Scalar(_) | Shape::Array(..), extent) if java_type == "Pointer" => {
                self.host_memory(target, extent)?
            }
            (Shape::Scalar(scalar), None) if java_type == scalar.java() => {
                self.bind("frame.slot()");
                self.result.prepare.push(format!("frame.put{}({}, {name});", scalar.accessor(), self.local));
            }
            (Shape::Scalar(scalar), None) if is_array => self.one_scalar(*scalar),
            (Shape::Scalar(scalar), Some(count)) if is_array => self.scalars(*scalar, count),
            (Shape::Struct(class), None) if !is_array => self.one_struct(class)?,
            (Shape::Struct(class), Some(count)) if is_array => self.structs(class, count),
            (Shape::Handle { .. } | Shape::DevicePointer | Shape::Pointer { .. }, None) if !is_array => {
                self.one_handle(target)
            }
            (Shape::Handle { .. } | Shape::DevicePointer, Some(count)) if is_array => self.handles(target, count),
            _ => bail!("cannot pass a {java_type} as {:?}", argument.shape),
        }
        Ok(())
    }

    fn bind(&mut self, expression: &str) {
        self.result.prepare.push(format!("long {} = {expression};", self.local));
    }

    fn bind_unless_null(&mut self, expression: &str) {
        let guard = if self.argument.nullable { format!("{} == null ? 0 : ", self.name) } else { String::new() };
        self.bind(&format!("{guard}{expression}"));
    }

    fn require(&mut self) {
        if !self.argument.nullable {
            self.result.prepare.push(format!("Check.required({0}, function, \"{0}\");", self.name));
        }
    }

    fn unless_null(&self, statements: Vec<String>) -> Vec<String> {
        match self.argument.nullable {
            true => [vec![format!("if ({} != null) {{", self.name)], statements, vec!["}".into()]].concat(),
            false => statements,
        }
    }

    fn finish(&mut self, statements: Vec<String>) {
        if self.argument.direction != Direction::In {
            self.result.finish = self.unless_null(statements);
        }
    }

    /// Binds the element count, since the call may change what it was computed from.
    fn count(&mut self, expression: &str) -> String {
        if expression.chars().all(|it| it.is_alphanumeric() || it == '_') {
            return expression.to_owned();
        }
        self.result.prepare.push(format!("long {}Count = {expression};", self.name));
        format!("{}Count", self.name)
    }

    fn handle(&mut self, width: Scalar) {
        let name = self.name;
        let how = if self.argument.nullable { "optional" } else { "required" };
        self.bind(&format!("Handles.{how}({name}, function, \"{name}\")"));
        self.result.value = narrowed(&self.local, "long", width.java());
        self.ends();
    }

    /// The lifetime is looked up first: once the call returns, another thread may get the same value.
    fn ends(&mut self) {
        if self.argument.attributes.has("end") {
            let lookup = if self.argument.attributes.has("unlisted") {
                String::new()
            } else {
                format!(", {}.class", self.kind(self.argument))
            };
            self.result.prepare.push(format!("Lifetime ending = Handles.known({}{lookup});", self.name));
            self.result.finish.push("Lifetimes.release(ending, function);".into());
        }
    }

    fn one_handle(&mut self, target: &Shape) {
        let Self { name, .. } = *self;
        let (local, accessor) = (self.local.clone(), target.carrier().accessor());
        self.require();
        self.bind_unless_null("frame.slot()");
        if self.argument.direction != Direction::Out {
            self.result
                .prepare
                .push(format!("frame.put{accessor}({local}, Handles.optional({name}, function, \"{name}\"));"));
        }
        self.finish(vec![self.assignment(name, target, &format!("frame.get{accessor}({local})"))]);
        self.ends();
    }

    fn handles(&mut self, target: &Shape, count: &str) {
        let (name, local, width) = (self.name, self.local.clone(), target.carrier());
        let count = self.count(count);
        if self.argument.direction == Direction::In {
            return self.bind_unless_null(&format!(
                "HandleArrays.lower(frame, {name}, \"{name}\", {count}, {})",
                width.java_size()
            ));
        }
        self.bind_unless_null(&format!("frame.holds({name}, \"{name}\", {count}) ? frame.allocate({count} * 8L) : 0"));
        let value = format!("frame.get{}({local} + (long) i * {})", width.accessor(), width.java_size());
        let create =
            format!("{name}[i] = {name}[i] == null ? new {}() : {name}[i];", self.java_type.trim_end_matches("[]"));
        self.finish(element_loop(&count, vec![create, self.assignment(&format!("{name}[i]"), target, &value)]));
    }

    /// The class under which a handle's lifetime is listed. Runtime handles share the driver's.
    fn kind<'a>(&self, argument: &'a Argument) -> &'a str {
        match innermost(&argument.shape) {
            Shape::Handle { class, .. } if self.model.library.built_on.is_some() => class,
            _ => argument.java.java_type.trim_end_matches("[]"),
        }
    }

    fn assignment(&self, target: &str, shape: &Shape, value: &str) -> String {
        let class = self.kind(self.argument);
        let attributes = &self.argument.attributes;
        let owner = |word| match attributes.text(word) {
            None => "null".to_owned(),
            Some("context") => "Contexts.current()".to_owned(),
            Some(owner) => match self.method.arguments.iter().find(|it| it.java.name == owner) {
                Some(it) => format!("Handles.lifetime({owner}, {}.class)", self.kind(it)),
                None => owner.to_owned(),
            },
        };
        let tracked = |how: &str, owner: String| format!("Handles.{how}({target}, {class}.class, {value}, {owner});");
        match shape {
            Shape::Handle { .. } if attributes.has("unlisted") => {
                format!("Handles.createdUnlisted({target}, {value}, {});", owner("new"))
            }
            Shape::Handle { .. } if attributes.has("new") => tracked("created", owner("new")),
            Shape::Handle { .. } if attributes.has("of") => tracked("partOf", owner("of")),
            Shape::Handle { .. } if attributes.has("retain") => {
                format!("Handles.retained({target}, {class}.class, {value});")
            }
            _ if attributes.has("new") => format!("Handles.assign({target}, {value}, Lifetime.DEVICE_MEMORY);"),
            _ => format!("{};", assign_found(target, class, shape, value)),
        }
    }

    fn one_scalar(&mut self, scalar: Scalar) {
        let (name, local, accessor) = (self.name, self.local.clone(), scalar.accessor());
        let element = self.java_type.trim_end_matches("[]");
        self.require();
        self.bind_unless_null(&format!("frame.slotFor({name}.length, \"{name}\")"));
        if self.argument.direction != Direction::Out {
            let put =
                format!("frame.put{accessor}({local}, {});", narrowed(&format!("{name}[0]"), element, scalar.java()));
            self.result.prepare.extend(self.unless_null(vec![put]));
        }
        self.finish(vec![format!(
            "{name}[0] = {};",
            narrowed(&format!("frame.get{accessor}({local})"), scalar.java(), element)
        )]);
    }

    fn scalars(&mut self, scalar: Scalar, count: &str) {
        let (name, local, size) = (self.name, self.local.clone(), scalar.java_size());
        let count = self.count(count);
        self.bind_unless_null(&format!("ScalarArrays.lower(frame, {name}, \"{name}\", {count}, {size})"));
        self.finish(vec![format!("ScalarArrays.read(frame, {local}, {name}, {count}, {size});")]);
    }

    fn strings(&mut self, target: &Shape) -> Result<()> {
        let (name, local) = (self.name, self.local.clone());
        let extent = self.argument.extent.as_deref();
        if self.argument.direction == Direction::In {
            self.bind_unless_null(&format!(
                "Strings.lowerAll(frame, {name}, \"{name}\", {})",
                extent.context("no count")?
            ));
            return Ok(());
        }
        self.require();
        if *target == Shape::Scalar(Scalar::Char) {
            let capacity = extent.context("no capacity")?;
            self.bind_unless_null(&format!("Strings.buffer(frame, {name}, \"{name}\", {capacity})"));
            self.finish(vec![format!("{name}[0] = Strings.read({local});")]);
        } else {
            self.bind_unless_null(&format!("frame.slotFor({name}.length, \"{name}\")"));
            self.finish(vec![format!("{name}[0] = Strings.read(frame.getWord({local}));")]);
        }
        Ok(())
    }

    fn host_memory(&mut self, target: &Shape, extent: Option<&str>) -> Result<()> {
        let name = self.name;
        let bytes = match (target, extent) {
            (Shape::Void, extent) => extent.context("host memory needs an extent")?.to_owned(),
            (element, None) => element.java_size(),
            (element, Some(count)) => format!("Check.times({count}, {})", element.java_size()),
        };
        let how = match (self.argument.direction, self.argument.attributes.has("copied")) {
            (Direction::In, false) => "source",
            (Direction::In, true) => "copySource",
            (_, false) => "destination",
            (_, true) => "copyDestination",
        };
        self.require();
        let place = self.argument.attributes.text("placed").unwrap_or("HostPointers");
        let pointer = if self.java_type == "Pointer" { name.to_owned() } else { format!("Pointer.to({name})") };
        self.bind(&format!("{place}.{how}(frame, {pointer}, \"{name}\", {bytes})"));
        Ok(())
    }

    fn one_struct(&mut self, class: &str) -> Result<()> {
        let (name, local, codec) = (self.name, self.local.clone(), codecs::name(class));
        let select = self.argument.attributes.text("select").map(|it| format!(", {it}")).unwrap_or_default();
        self.require();
        if self.argument.direction == Direction::Out {
            self.bind_unless_null(&format!("{codec}.allocate(frame, 1)"));
        } else {
            self.bind(&format!("{codec}.lower(frame, {name}{select})"));
        }
        let only_results = self.argument.direction == Direction::InOut
            && codecs::has_results(codecs::find(self.model, class)?, self.model);
        self.finish(vec![format!(
            "{codec}.{}(frame, {local}, {name}{select});",
            if only_results { "readResults" } else { "read" }
        )]);
        Ok(())
    }

    fn structs(&mut self, class: &str, count: &str) {
        let (name, local, codec) = (self.name, self.local.clone(), codecs::name(class));
        let count = self.count(count);
        if self.argument.direction == Direction::Out {
            self.bind_unless_null(&format!(
                "frame.holds({name}, \"{name}\", {count}) ? {codec}.allocate(frame, {count}) : 0"
            ));
        } else {
            self.bind_unless_null(&format!("{codec}.lowerAll(frame, {name}, \"{name}\", {count})"));
        }
        self.finish(vec![format!("{codec}.readAll(frame, {local}, {name}, {count});")]);
    }
}
