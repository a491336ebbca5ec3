//! Checks, `throw` and `catch`. An exception is a site and some numbers, from which the host makes the real one.

use std::mem::take;

use super::calls::Call;
use super::state::{Kind, Payload, Slot};
use super::text::Text;
use super::{Lowered, Lowering, Stop};
use crate::class::descriptor::{JavaType, source_name};
use crate::contract::{Name, Part, Primitive, Site};
use crate::ir::{Binary, Exit, Op, Relation, Type, Value};
use crate::limits;

const WITH_MESSAGE: &str = "(Ljava/lang/String;)V";
const OUT_OF_BOUNDS: &str = "Index {} out of bounds for length {}";

impl Lowering<'_> {
    pub(super) fn check(&mut self, allowed: Value, exception: &str, message: &str) -> Lowered {
        self.check_with(allowed, exception, message, &[])
    }

    /// Throws unless `allowed` holds. Each `{}` in the message stands for one of the integers.
    pub(super) fn check_with(&mut self, allowed: Value, exception: &str, message: &str, values: &[Value]) -> Lowered {
        let known = self.kernel.constant(allowed);
        if known.is_some_and(|known| known != 0) {
            return Ok(());
        }
        let exception = Name::from(exception);
        let site = self.simple_site(&exception, message, values.len())?;
        if known.is_none() && self.handler(&exception)?.is_none() {
            self.emit(Op::Check(site), Type::Void, &[&[allowed], values].concat());
            return Ok(());
        }
        let fails = self.compare_with_zero(Relation::Equal, allowed);
        self.leave_if(fails, |this| {
            let values: Vec<_> = values.iter().map(|&value| this.convert(value, Type::Long)).collect();
            let fields = this.exception_fields(site, &values);
            let thrown = this.allocate(Kind::Exception(exception), fields);
            this.push(thrown);
            this.throw()
        })
    }

    pub(super) fn check_divisor(&mut self, divisor: Value) -> Lowered {
        let allowed = self.compare_with_zero(Relation::NotEqual, divisor);
        self.check(allowed, "java/lang/ArithmeticException", "/ by zero")
    }

    /// Returns the index, for the access to use. The length is not negative.
    pub(super) fn check_index(&mut self, index: Value, length: Value, exception: &str) -> Lowered<Value> {
        let is_known = self.kernel.constant(index).and(self.kernel.constant(length)).is_some();
        if is_known || self.handler(&exception.into())?.is_some() {
            return self.check_both_ends(index, length, exception).map(|()| index);
        }
        let site = self.simple_site(&exception.into(), OUT_OF_BOUNDS, 2)?;
        let index = self.kernel.unwidened(index);
        Ok(self.emit(Op::CheckIndex(site), self.kernel[index].ty, &[index, length]))
    }

    pub(super) fn check_index_of_any_length(&mut self, index: Value, length: Value) -> Lowered {
        if self.kernel[index].ty != self.kernel[length].ty || !self.kernel[index].ty.is_integer() {
            return Err(self.invalid("an operand has the wrong type"));
        }
        self.check_both_ends(index, length, "java/lang/IndexOutOfBoundsException")
    }

    fn check_both_ends(&mut self, index: Value, length: Value, exception: &str) -> Lowered {
        let (natural, below) =
            (self.compare_with_zero(Relation::AtLeast, index), self.compare(Relation::Less, index, length));
        let allowed = self.binary(Binary::And, natural, below);
        self.check_with(allowed, exception, OUT_OF_BOUNDS, &[index, length])
    }

    fn simple_site(&mut self, exception: &Name, message: &str, values: usize) -> Lowered<usize> {
        let mut parts = Vec::new();
        for (index, literal) in message.splitn(values + 1, "{}").enumerate() {
            parts.extend((!literal.is_empty()).then(|| Part::Literal(literal.into())));
            parts.extend((index < values).then(|| Part::Value {
                primitive: Primitive::Long,
                index,
                format: "".into(),
            }));
        }
        self.site(exception, WITH_MESSAGE.into(), vec![parts])
    }

    fn site(&mut self, exception: &Name, constructor: Name, arguments: Vec<Vec<Part>>) -> Lowered<usize> {
        let site = Site { exception: exception.clone(), constructor, arguments, stack: self.kernel.stack(self.place) };
        self.spend(4 * site.stack.len())?;
        Ok(*self.sites.entry(site).or_insert_with_key(|site| {
            self.kernel.sites.push(site.clone());
            self.kernel.sites.len() - 1
        }))
    }

    fn exception_fields(&mut self, site: usize, values: &[Value]) -> Vec<Slot> {
        let mut fields = [&[self.int(site as i32)], values].concat();
        fields.resize(1 + limits::FAULT_VALUES, self.constant(Type::Long, 0));
        fields.into_iter().map(Slot::Number).collect()
    }

    pub(super) fn new_exception(&mut self, class: &Name) -> Slot {
        // It has no site until its constructor is called.
        self.allocate(Kind::Exception(class.clone()), vec![Slot::Empty; 1 + limits::FAULT_VALUES])
    }

    pub(super) fn exception_method(&mut self, class: &Name, call: &Call) -> Lowered {
        match (&*call.method.name, call.arguments()) {
            ("<init>", count) => self.split_all(count, &mut |this| this.construct_exception(class, call)),
            ("toString" | "getMessage" | "getLocalizedMessage", 0) => {
                self.pop()?;
                let text = self.literal(&source_name(class));
                self.push(text);
                Ok(())
            }
            ("addSuppressed", 1) => self.pop_many(2).map(drop),
            _ => Err(self.refuse_call(call.method, "In a kernel, only throw and catch an exception")),
        }
    }

    /// The constructor runs later, on the host.
    fn construct_exception(&mut self, class: &Name, call: &Call) -> Lowered {
        let mut text = Text::default();
        let mut arguments = Vec::new();
        for (argument, ty) in self.pop_many(call.arguments())?.iter().zip(&call.signature.parameters) {
            let is_message = |class: &str| matches!(class, "java/lang/String" | "java/lang/Object");
            let is_null = matches!(argument, Slot::Reference(it) if it.option(super::state::NULL).is_some());
            if !is_null && !matches!(ty, JavaType::Reference(class) if !is_message(class)) {
                self.append(&mut text, argument, ty, "")?;
            }
            arguments.push(take(&mut text.parts));
        }
        let site = self.site(class, call.method.descriptor.clone(), arguments)?;
        let Payload::Object(object) = self.only(0)?.1 else { return Err(self.invalid("an operand is no exception")) };
        for (at, field) in self.exception_fields(site, &text.values).into_iter().enumerate() {
            self.set_field(object, at, field)?;
        }
        self.pop().map(drop)
    }

    /// The call that catches such an exception here, and where.
    fn handler(&mut self, exception: &Name) -> Lowered<Option<(usize, usize)>> {
        for depth in (0..self.calls.len()).rev() {
            let (code, at) = (self.calls[depth].code.clone(), self.calls[depth].at);
            self.work += code.handlers.len() / 8;
            for handler in code.handlers.iter().filter(|handler| handler.covers.contains(&at)) {
                if handler.class.as_ref().map_or(Ok(true), |class| self.is_subtype(exception, class))? {
                    return Ok(Some((depth, handler.target)));
                }
            }
        }
        Ok(None)
    }

    pub(super) fn throw(&mut self) -> Lowered {
        self.require_non_null(0)?;
        self.split(0, &mut |this| {
            let (kind, payload) = this.only(0)?;
            let (Kind::Exception(class), Payload::Object(object)) = (&*kind, payload) else {
                let what = "An exception is thrown that was made outside the kernel".to_owned();
                return Err(this.refuse(what, "Make it with new where it is thrown"));
            };
            if let Some((depth, target)) = this.handler(class)? {
                let thrown = this.pop()?;
                let (mut path, call) = (take(&mut this.path), &mut this.calls[depth]);
                path.slots.truncate(call.base + call.code.locals);
                path.slots.push(thrown);
                call.waiting.entry(target).or_default().push(path);
            } else {
                let fields = this.path.heap[object].fields.clone();
                let types = [Type::Int].into_iter().chain(std::iter::repeat(Type::Long));
                let values = fields.iter().zip(types).map(|(field, ty)| this.number(field, ty));
                this.kernel.blocks[this.path.block].exit = Exit::Fault(values.collect::<Lowered<_>>()?);
            }
            Err(Stop::Ended)
        })
    }
}
