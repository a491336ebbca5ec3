//! Calls. Each is inlined, once for each class that its receiver may have.

use std::collections::BTreeMap;

use noak::AccessFlags;

use super::classes::{Method, OBJECT};
use super::control::forget_dead_locals;
use super::refusals::{ON_THE_HOST, REBUILD, SPLIT, member_name};
use super::state::{Kind, Path, Payload, Slot};
use super::{Activation, Lowered, Lowering, Stop};
use crate::class::Unreadable;
use crate::class::descriptor::{JavaType, Signature};
use crate::contract::{Invocation, Lambda, Member, Name, Primitive};
use crate::ir::{Binary, Type};
use crate::limits;

/// A call that is being translated. Its operands are on the stack.
pub struct Call<'a> {
    pub method: &'a Member,
    pub signature: Signature,
}

impl Call<'_> {
    pub fn arguments(&self) -> usize {
        self.signature.parameters.len()
    }
}

impl Lowering<'_> {
    pub(super) fn invoke(&mut self, invocation: Invocation, method: &Member) -> Lowered {
        let call = Call { method, signature: self.signature(&method.descriptor)? };
        let start = self.top(call.arguments())?;
        for (at, parameter) in call.signature.parameters.iter().enumerate() {
            self.expect(&self.path.slots[start + at].clone(), parameter)?;
        }
        self.deeper(|this| {
            if invocation == Invocation::Static {
                return this.invoke_static(&call);
            }
            if method.class.starts_with("java/io/Print") {
                this.refuse_if_foreign(method)?;
            }
            this.require_non_null(call.arguments())?;
            // The constants of an enum share their code.
            let target = |tag, kind: &Kind| (kind.class(), if let Kind::Constant { .. } = kind { 0 } else { tag });
            this.split_by(call.arguments(), target, &mut |this| this.invoke_on_receiver(invocation, &call))
        })
    }

    /// Bounds the translator's own stack.
    pub(super) fn deeper<T>(&mut self, action: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<T> {
        if self.call_depth == limits::CALL_DEPTH {
            return Err(self.refuse_depth());
        }
        self.call_depth += 1;
        let result = action(self);
        self.call_depth -= 1;
        result
    }

    /// Recursion is found only here, since a method may call itself on another object, or to a known depth.
    #[cold]
    fn refuse_depth(&mut self) -> Stop {
        let calls = &self.calls;
        let times = |call: &Activation| calls.iter().filter(|other| other.method == call.method).count();
        let Some(first) = calls.iter().position(|call| times(call) > 3) else {
            return self.past_limit(format!("Calls are nested more than {} deep", limits::CALL_DEPTH));
        };
        let name = member_name(&calls[first].method);
        let again = calls[first + 1..].iter().find(|call| call.method == calls[first].method);
        self.place = again.and_then(|call| call.caller).unwrap_or(self.place);
        self.abandon(format!("{name} is recursive"), "Use a loop, with a local array as its stack if it needs one")
    }

    fn invoke_static(&mut self, call: &Call) -> Lowered {
        if self.math(call)? || self.expert(call)? || self.static_text(call)? || self.runtime_support(call)? {
            return Ok(());
        }
        if &*call.method.name != "values" {
            self.refuse_if_foreign(call.method)?;
        }
        let method = self.resolve_method(call.method)?;
        self.inline(&method, call, false)
    }

    /// Static methods whose code is native, or does more than a kernel needs.
    fn runtime_support(&mut self, call: &Call) -> Lowered<bool> {
        match (&*call.method.class, &*call.method.name, &call.signature.parameters[..]) {
            ("java/lang/System", "arraycopy", [_, _, _, _, _]) => self.array_copy()?,
            ("jdk/internal/util/ArraysSupport", "vectorizedMismatch", [_, _, _, _, _, _]) => {
                // The complement of the length tells the caller to compare every element itself.
                let length = self.pop_many(6)?.remove(4);
                let (length, ones) = (self.number(&length, Type::Int)?, self.int(-1));
                let remaining = self.binary(Binary::Xor, length, ones);
                self.push_number(remaining)?;
            }
            ("java/util/Arrays", "copyOf", [JavaType::Reference(array), _]) if array.len() == 2 => self.copy_of()?,
            ("java/util/Objects", "equals", [_, _]) => self.objects_equal()?,
            (_, "$jacocoInit", []) => {
                let probes = self.reference(Kind::Probes, Payload::NONE);
                self.push(probes);
            }
            ("java/util/Objects", "checkIndex", [JavaType::Primitive(_), JavaType::Primitive(_)]) => {
                let [index, length] = self.pop_numbers(&call.signature.parameters)?[..] else { return Ok(false) };
                self.check_index_of_any_length(index, length)?;
                self.push_number(index)?;
            }
            ("kotlin/jvm/internal/Intrinsics", name, [_, rest @ ..])
                if name.starts_with("checkNotNull") || name.ends_with("IsNotNull") =>
            {
                self.require_non_null(rest.len())?;
                self.pop_many(call.arguments())?;
            }
            (class, "valueOf", &[JavaType::Primitive(primitive)]) if primitive.box_class() == class => {
                self.box_top(primitive)?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn invoke_on_receiver(&mut self, invocation: Invocation, call: &Call) -> Lowered {
        let (kind, _) = self.only(call.arguments())?;
        if self.built_in_method(&kind, call)? {
            return Ok(());
        }
        if !matches!(*kind, Kind::Constant { .. }) {
            self.refuse_if_foreign(&Member { class: kind.class(), ..call.method.clone() })?;
        }
        let method = match invocation {
            Invocation::Virtual => self.select_method(&kind.class(), call.method)?,
            _ => Some(self.resolve_method(call.method)?),
        };
        match (method.filter(|method| !method.is(AccessFlags::ABSTRACT)), &*kind) {
            (Some(method), _) => self.inline(&method, call, true),
            (None, Kind::Lambda(lambda) | Kind::CapturedLambda { lambda, .. }) => self.run_lambda(lambda, call),
            (None, _) => Err(self.missing(&Member { class: kind.class(), ..call.method.clone() })),
        }
    }

    #[inline(never)]
    fn built_in_method(&mut self, kind: &Kind, call: &Call) -> Lowered<bool> {
        match (kind, &*call.method.name, &*call.method.descriptor) {
            (_, "<init>", "()V") if matches!(&*call.method.class, OBJECT | "java/lang/Record") => drop(self.pop()?),
            (_, "getClass", "()Ljava/lang/Class;") => {
                self.pop()?;
                let class = self.reference(Kind::Class(kind.class()), Payload::NONE);
                self.push(class);
            }
            (Kind::Array(array), ..) if array.is_device() => self.device_array_method(array, call)?,
            (Kind::Array(_) | Kind::Objects { .. } | Kind::CapturedObjects { .. }, "clone", "()Ljava/lang/Object;") => {
                self.clone_array()?;
            }
            (Kind::Text(_) | Kind::Builder, ..) => self.text_method(call)?,
            (Kind::Exception(class), ..) => self.exception_method(class, call)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn inline(&mut self, method: &Method, call: &Call, has_receiver: bool) -> Lowered {
        let (place, times_refused) = (self.place, self.times_refused);
        let before = self.enter(method, call, has_receiver)?;
        let code = self.call().code.clone();
        let walked = self.walk(&code, &code.flow.order);
        let returned = self.calls.pop().map(|call| call.returned).unwrap_or_default();
        self.place = place;
        walked?;
        if returned.is_empty() && self.times_refused > times_refused {
            self.path = before;
            return Err(Stop::Refused);
        }
        self.merge(returned)?;
        match (&call.signature.result, &self.path.slots[before.slots.len()..]) {
            (None, []) => Ok(()),
            (Some(ty), [result]) => self.expect(&result.clone(), ty),
            _ => Err(self.invalid("a method returns the wrong type")),
        }
    }

    /// Starts an activation, and returns the caller's path without the arguments.
    #[inline(never)]
    fn enter(&mut self, method: &Method, call: &Call, has_receiver: bool) -> Lowered<Path> {
        let member = &method.declaration().member;
        let name = || member_name(member);
        if method.is(AccessFlags::STATIC) == has_receiver {
            return Err(self.invalid("a static method is confused with one of an object"));
        } else if method.is(AccessFlags::SYNCHRONIZED) {
            return Err(self.refuse_lock());
        } else if method.is(AccessFlags::NATIVE) {
            let instead = if &*member.class == "java/lang/StrictMath" { "Use java.lang.Math" } else { ON_THE_HOST };
            return Err(self.refuse(format!("{} is a native method", name()), instead));
        }
        self.spend(method.class.decoding_cost(method.index))?;
        let code = method.class.code(method.index).map_err(|unreadable| match unreadable {
            Unreadable::Damaged(why) => self.abandon(format!("The code of {} is damaged: {why}", name()), REBUILD),
            Unreadable::Unsupported(why) => self.refuse(format!("{} cannot be translated: {why}", name()), SPLIT),
        })?;
        let arguments = self.pop_many(call.arguments() + usize::from(has_receiver))?;
        if let Some(caller) = self.calls.last() {
            forget_dead_locals(&mut self.path, &caller.code, caller.base, caller.at);
        }
        self.spend(self.path.size() + code.locals)?;
        let mut path = self.path.clone();
        let base = path.slots.len();
        for argument in arguments {
            let padding = self.is_wide(&argument).then_some(Slot::Empty);
            path.slots.extend([argument].into_iter().chain(padding));
        }
        path.slots.resize(base + code.locals, Slot::Empty);
        let caller = (self.place != usize::MAX).then_some(self.place);
        let (class, waiting) = (method.class.clone(), BTreeMap::from([(0, vec![path])]));
        let method = member.clone();
        self.calls.push(Activation { class, method, code, base, at: 0, caller, waiting, returned: Vec::new() });
        Ok(std::mem::take(&mut self.path))
    }

    /// Does what the class that the JVM makes for a lambda would.
    fn run_lambda(&mut self, lambda: &Lambda, call: &Call) -> Lowered {
        let target = self.signature(&lambda.target.descriptor)?;
        let owner = JavaType::Reference(lambda.target.class.clone());
        let constructs = lambda.invocation == Invocation::Constructor;
        let receiver = (!constructs && lambda.invocation != Invocation::Static).then(|| owner.clone());
        let wanted: Vec<_> = receiver.into_iter().chain(target.parameters).collect();
        if wanted.len() != lambda.captures + call.arguments() {
            return Err(self.invalid("a lambda does not fit its interface"));
        }
        let captures = self.captures(call.arguments())?;
        let arguments = self.pop_many(call.arguments())?;
        self.pop()?;
        let start = self.path.slots.len();
        self.path.slots.extend(captures.into_iter().chain(arguments));
        for ty in &wanted {
            self.path.slots[start..].rotate_left(1);
            self.adapt(ty, None)?;
        }
        if constructs {
            self.new_object(&lambda.target.class)?;
            self.path.slots.extend_from_within(start + wanted.len()..);
            self.path.slots[start..].rotate_right(2);
        }
        self.invoke(lambda.invocation, &lambda.target)?;
        match (if constructs { Some(owner) } else { target.result }, &call.signature.result) {
            (Some(given), Some(wanted)) => self.adapt(wanted, Some(&given)),
            (Some(_), None) => self.pop().map(drop),
            (None, None) => Ok(()),
            (None, Some(_)) => Err(self.invalid("a lambda does not fit its interface")),
        }
    }

    /// Widens, boxes or unboxes the top operand.
    fn adapt(&mut self, wanted: &JavaType, given: Option<&JavaType>) -> Lowered {
        let at = self.top(1)?;
        match (self.path.slots[at].clone(), wanted) {
            (Slot::Number(value), JavaType::Primitive(primitive)) => {
                self.path.slots[at] = Slot::Number(self.convert(value, (*primitive).into()));
                Ok(())
            }
            (Slot::Number(value), JavaType::Reference(class)) => {
                let natural = Primitive::ALL.into_iter().rfind(|&it| self.kernel[value].ty == it.into());
                let given = if let Some(&JavaType::Primitive(given)) = given { Some(given) } else { None };
                self.box_top(given.or(Primitive::in_box(class)).or(natural).unwrap_or(Primitive::Int))
            }
            (_, JavaType::Primitive(_)) => {
                self.require_non_null(0)?;
                self.split(0, &mut |this| {
                    this.unbox_top()?;
                    this.adapt(wanted, None)
                })
            }
            _ => Ok(()),
        }
    }

    fn box_top(&mut self, primitive: Primitive) -> Lowered {
        let value = self.pop_number(primitive.into())?;
        let boxed = self.allocate(Kind::Instance(primitive.box_class().into()), vec![Slot::Number(value)]);
        self.push(boxed);
        Ok(())
    }

    /// The operand has one option.
    pub(super) fn unbox_top(&mut self) -> Lowered<Primitive> {
        let class: Name = self.only(0)?.0.class();
        let primitive = Primitive::in_box(&class).ok_or_else(|| self.invalid("an object is used as a number"))?;
        let descriptor = char::from(primitive.letter()).to_string().into();
        self.get_field(&Member { class, name: "value".into(), descriptor })?;
        Ok(primitive)
    }
}
