//! The Java that checks one argument, turns it into a number, and writes its result back.

use super::codecs;
use super::java::block;
use crate::declarations::{Scalar, Shape};
use crate::model::Model;
use crate::model::expression::Expression;
use crate::model::passing::{Argument, Direction, Ending, Found, Origin, Owner, Passing, Place};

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
    block(&format!("for (int i = 0; i < {limit}; i++)"), body)
}

/// An expression that writes a value which the call did not create into `target`, and yields `target`.
pub fn assign_found(target: &str, found: &Found, value: &str) -> String {
    match found {
        Found::Number => format!("Handles.assign({target}, {value}, null)"),
        Found::Object { kind } => format!("Handles.found({target}, {kind}.class, {value})"),
        Found::Address => format!("Pointers.found({target}, {value})"),
    }
}

/// The size of `count` elements, or of one.
pub fn bytes_of(count: Option<&Expression>, element: &Shape) -> String {
    match (count, element) {
        (Some(count), Shape::Void) => count.to_string(),
        (Some(count), _) => format!("Check.times({count}, {})", element.java_size()),
        (None, _) => element.java_size(),
    }
}

pub fn pointer_to(memory: &Argument) -> String {
    let name = &memory.java.name;
    if memory.is_pointer_object() { name.clone() } else { format!("Pointer.to({name})") }
}

struct Lowering<'a> {
    argument: &'a Argument,
    model: &'a Model,
    name: &'a str,
    java_type: &'a str,
    /// The local variable with the lowered value.
    local: &'a str,
    result: Lowered,
}

pub fn lower(argument: &Argument, model: &Model) -> Lowered {
    let (name, java_type) = (argument.java.name.as_str(), argument.java.java_type.as_str());
    let local = &format!("{name}{}", if matches!(argument.shape, Shape::Pointer { .. }) { "At" } else { "Value" });
    let result = Lowered { value: local.clone(), ..Lowered::default() };
    let mut lowering = Lowering { argument, model, name, java_type, local, result };
    lowering.any();
    if let Some(ending) = argument.ending() {
        lowering.end(ending);
    }
    lowering.result
}

impl Lowering<'_> {
    fn any(&mut self) {
        let Self { name, java_type, local, .. } = *self;
        match &self.argument.passing {
            Passing::Opaque => unreachable!("only a function with a hand-written body has such an argument"),
            Passing::Fixed(value) => self.result.value = value.to_string(),
            Passing::Converted(value) => self.result.prepare.push(format!("{java_type} {local} = {value};")),
            Passing::HandWritten(value) => self.require_and_bind(&value.to_string()),
            Passing::Number(scalar) => self.result.value = narrowed(name, java_type, scalar.java()),
            Passing::Size => self.result.value = format!("Check.size({name}, function, \"{name}\")"),
            Passing::Complex => self.require_and_bind(&format!("Complexes.lower(frame, {name})")),
            Passing::Handle { width, .. } => {
                let how = if self.argument.nullable { "optional" } else { "required" };
                self.bind(&format!("Handles.{how}({name}, function, \"{name}\")"));
                let answer = self.model.library.status.as_ref().and_then(|it| it.null_handles.as_ref());
                if let Some(class) = answer.filter(|_| !self.argument.nullable) {
                    let refusal = format!("return {class}.status({name}, \"{name}\");");
                    self.result.prepare.extend(block(&format!("if ({local} == 0)"), vec![refusal]));
                }
                self.result.value = narrowed(local, "long", width.java());
            }
            Passing::DeviceAddress => self.require_and_bind(&format!("Pointers.device({name}, function, \"{name}\")")),
            Passing::Address => self.require_and_bind(&format!("Pointers.address(frame, {name}, \"{name}\")")),
            Passing::DeviceMemory { .. } | Passing::KeptBy { .. } => {
                self.require_and_bind(&format!("MemoryPlace.onDevice({name}, function, \"{name}\")"));
            }
            Passing::Memory { count, element, place, .. } => self.memory(&bytes_of(count.as_ref(), element), place),
            Passing::Text => self.require_and_bind(&format!("Strings.lower(frame, {name}, \"{name}\")")),
            Passing::Texts { count } => {
                self.bind_unless_null(&format!("Strings.lowerAll(frame, {name}, \"{name}\", {count})"));
            }
            Passing::TextBuffer { capacity } => {
                self.require();
                self.bind_unless_null(&format!("Strings.buffer(frame, {name}, \"{name}\", {capacity})"));
                self.finish(vec![format!("{name}[0] = Strings.read({local});")]);
            }
            Passing::TextResult => {
                self.bind_slot_for_array();
                self.finish(vec![format!("{name}[0] = Strings.read(frame.getWord({local}));")]);
            }
            Passing::NumberByAddress(scalar) => {
                self.bind("frame.slot()");
                self.result.prepare.push(format!("frame.put{}({local}, {name});", scalar.accessor()));
            }
            Passing::OneNumber(scalar) => self.one_number(*scalar),
            Passing::Numbers { element, count } => self.numbers(*element, count),
            Passing::Struct { class, selector } => self.one_struct(class, selector.as_ref()),
            Passing::Structs { class, count, filled } => self.structs(class, count, filled.as_ref()),
            Passing::OneHandle { width, origin, .. } => self.one_handle(*width, origin),
            Passing::Handles { width, origin, count } => self.handles(*width, origin, count),
        }
    }

    fn bind(&mut self, expression: &str) {
        self.result.prepare.push(format!("long {} = {expression};", self.local));
    }

    fn require_and_bind(&mut self, expression: &str) {
        self.require();
        self.bind(expression);
    }

    fn bind_unless_null(&mut self, expression: &str) {
        let guard = if self.argument.nullable { format!("{} == null ? 0 : ", self.name) } else { String::new() };
        self.bind(&format!("{guard}{expression}"));
    }

    fn bind_slot_for_array(&mut self) {
        self.require();
        self.bind_unless_null(&format!("frame.slotFor({0}.length, \"{0}\")", self.name));
    }

    fn require(&mut self) {
        if !self.argument.nullable {
            self.result.prepare.push(format!("Check.required({0}, function, \"{0}\");", self.name));
        }
    }

    fn unless_null(&self, statements: Vec<String>) -> Vec<String> {
        if self.argument.nullable { block(&format!("if ({} != null)", self.name), statements) } else { statements }
    }

    fn finish(&mut self, statements: Vec<String>) {
        if self.argument.direction != Direction::In {
            self.result.finish = self.unless_null(statements);
        }
    }

    /// Binds the element count, since the call may change what it was computed from.
    fn count(&mut self, count: &Expression) -> String {
        if count.is_simple() {
            return count.to_string();
        }
        self.result.prepare.push(format!("long {}Count = {count};", self.name));
        format!("{}Count", self.name)
    }

    /// The lifetime is looked up first: once the call returns, another thread may get the same value.
    fn end(&mut self, ending: &Ending) {
        let lookup = match ending {
            Ending::Listed { kind } => format!(", {kind}.class"),
            Ending::Unlisted => String::new(),
        };
        self.result.prepare.push(format!("Lifetime ending = Handles.known({}{lookup});", self.name));
        self.result.finish.push("Lifetimes.release(ending, function);".into());
    }

    fn one_handle(&mut self, width: Scalar, origin: &Origin) {
        let Self { name, local, .. } = *self;
        let accessor = width.accessor();
        self.require();
        self.bind_unless_null("frame.slot()");
        if self.argument.direction != Direction::Out {
            let put = format!("frame.put{accessor}({local}, Handles.optional({name}, function, \"{name}\"));");
            self.result.prepare.push(put);
        }
        self.finish(vec![assignment(name, origin, &format!("frame.get{accessor}({local})"))]);
    }

    fn handles(&mut self, width: Scalar, origin: &Origin, count: &Expression) {
        let Self { name, local, .. } = *self;
        let (count, size) = (self.count(count), width.java_size());
        if self.argument.direction == Direction::In {
            return self.bind_unless_null(&format!("HandleArrays.lower(frame, {name}, \"{name}\", {count}, {size})"));
        }
        self.bind_unless_null(&format!("frame.holds({name}, \"{name}\", {count}) ? frame.allocate({count} * 8L) : 0"));
        let value = format!("frame.get{}({local} + (long) i * {size})", width.accessor());
        let create =
            format!("{name}[i] = {name}[i] == null ? new {}() : {name}[i];", self.java_type.trim_end_matches("[]"));
        self.finish(element_loop(&count, vec![create, assignment(&format!("{name}[i]"), origin, &value)]));
    }

    fn one_number(&mut self, scalar: Scalar) {
        let Self { name, local, .. } = *self;
        let (element, accessor) = (self.java_type.trim_end_matches("[]"), scalar.accessor());
        self.bind_slot_for_array();
        if self.argument.direction != Direction::Out {
            let value = narrowed(&format!("{name}[0]"), element, scalar.java());
            self.result.prepare.extend(self.unless_null(vec![format!("frame.put{accessor}({local}, {value});")]));
        }
        let result = narrowed(&format!("frame.get{accessor}({local})"), scalar.java(), element);
        self.finish(vec![format!("{name}[0] = {result};")]);
    }

    fn numbers(&mut self, element: Scalar, count: &Expression) {
        let Self { name, local, .. } = *self;
        let (count, size) = (self.count(count), element.java_size());
        self.bind_unless_null(&format!("ScalarArrays.lower(frame, {name}, \"{name}\", {count}, {size})"));
        self.finish(vec![format!("ScalarArrays.read(frame, {local}, {name}, {count}, {size});")]);
    }

    fn memory(&mut self, bytes: &str, place: &Place) {
        let name = self.name;
        let method = match (place, self.argument.direction) {
            (Place::Host, Direction::In) => "HostPointers.source".to_owned(),
            (Place::Host, _) => "HostPointers.destination".to_owned(),
            (Place::CopyEnd, Direction::In) => "HostPointers.copySource".to_owned(),
            (Place::CopyEnd, _) => "HostPointers.copyDestination".to_owned(),
            (Place::Chosen(place), Direction::In) => format!("{place}.source"),
            (Place::Chosen(place), _) => format!("{place}.destination"),
        };
        let pointer = pointer_to(self.argument);
        // JCuda's programs spell NULL as `new Pointer()`.
        let guard = match (self.argument.nullable, self.argument.is_pointer_object(), place) {
            (true, true, Place::Chosen(_)) => format!("Pointers.isNull({name}) ? 0 : "),
            (true, false, _) => format!("{name} == null ? 0 : "),
            _ => String::new(),
        };
        self.require_and_bind(&format!("{guard}{method}(frame, {pointer}, \"{name}\", {bytes})"));
    }

    fn one_struct(&mut self, class: &str, selector: Option<&Expression>) {
        let Self { name, local, .. } = *self;
        let (codec, select) = (codecs::name(class), selector.map(|it| format!(", {it}")).unwrap_or_default());
        self.require();
        if self.argument.direction == Direction::Out {
            self.bind_unless_null(&format!("{codec}.allocate(frame, 1)"));
        } else {
            self.bind(&format!("{codec}.lower(frame, {name}{select})"));
        }
        let has_results = self.model.struct_named(class).is_some_and(|it| it.has_results());
        let read = if self.argument.direction == Direction::InOut && has_results { "readResults" } else { "read" };
        self.finish(vec![format!("{codec}.{read}(frame, {local}, {name}{select});")]);
    }

    fn structs(&mut self, class: &str, count: &Expression, filled: Option<&Expression>) {
        let Self { name, local, .. } = *self;
        let (count, codec) = (self.count(count), codecs::name(class));
        self.bind_unless_null(&match self.argument.direction {
            Direction::Out => {
                format!("frame.holds({name}, \"{name}\", {count}) ? {codec}.allocate(frame, {count}) : 0")
            }
            _ => format!("{codec}.lowerAll(frame, {name}, \"{name}\", {count})"),
        });
        let count = filled.map_or(count.clone(), |filled| format!("Math.min({count}, {filled})"));
        self.finish(vec![format!("{codec}.readAll(frame, {local}, {name}, {count});")]);
    }
}

fn assignment(target: &str, origin: &Origin, value: &str) -> String {
    match origin {
        Origin::Found(found) => format!("{};", assign_found(target, found, value)),
        Origin::New { kind, owner } => {
            format!("Handles.created({target}, {kind}.class, {value}, {});", lifetime(owner))
        }
        Origin::NewUnlisted { owner } => format!("Handles.createdUnlisted({target}, {value}, {});", lifetime(owner)),
        Origin::PartOf { kind, owner } => {
            format!("Handles.partOf({target}, {kind}.class, {value}, {});", lifetime(owner))
        }
        Origin::Retained { kind } => format!("Handles.retained({target}, {kind}.class, {value});"),
        Origin::NewDeviceMemory => format!("Handles.assign({target}, {value}, Lifetime.DEVICE_MEMORY);"),
    }
}

fn lifetime(owner: &Owner) -> String {
    match owner {
        Owner::Nothing => "null".to_owned(),
        Owner::CurrentContext => "Contexts.current()".to_owned(),
        Owner::Parameter { name, kind } => format!("Handles.lifetime({name}, {kind}.class)"),
        Owner::Computed(lifetime) => lifetime.to_string(),
    }
}
