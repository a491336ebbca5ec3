//! The operand stack and references. Types are checked at each use, which stands in for the JVM's verifier.

use std::rc::Rc;

use super::state::{Kind, NULL, Object, Payload, Reference, Slot, Tag};
use super::{Lowered, Lowering, Stop};
use crate::class::descriptor::{JavaType, Signature};
use crate::ir::{Binary, Type, Value};

impl Lowering<'_> {
    pub(super) fn push(&mut self, slot: Slot) {
        self.path.slots.push(slot);
    }

    pub(super) fn push_number(&mut self, value: Value) -> Lowered {
        self.push(Slot::Number(value));
        Ok(())
    }

    /// Where the top `count` operands start.
    pub(super) fn top(&mut self, count: usize) -> Lowered<usize> {
        let floor = self.calls.last().map_or(1, |call| call.base + call.code.locals);
        let start = self.path.slots.len().checked_sub(count).filter(|&start| start >= floor);
        start.ok_or_else(|| self.invalid("an operand is missing"))
    }

    pub(super) fn pop_many(&mut self, count: usize) -> Lowered<Vec<Slot>> {
        let start = self.top(count)?;
        Ok(self.path.slots.split_off(start))
    }

    pub(super) fn pop(&mut self) -> Lowered<Slot> {
        let at = self.top(1)?;
        Ok(self.path.slots.remove(at))
    }

    pub(super) fn pop_number(&mut self, ty: Type) -> Lowered<Value> {
        let slot = self.pop()?;
        self.number(&slot, ty)
    }

    pub(super) fn pop_numbers(&mut self, types: &[JavaType]) -> Lowered<Vec<Value>> {
        let slots = self.pop_many(types.len())?;
        let numbers = slots.iter().zip(types).map(|(slot, ty)| match ty {
            JavaType::Primitive(primitive) => self.number(slot, (*primitive).into()),
            JavaType::Reference(_) => Err(self.invalid("an operand has the wrong type")),
        });
        numbers.collect()
    }

    pub(super) fn number(&mut self, slot: &Slot, ty: Type) -> Lowered<Value> {
        match *slot {
            Slot::Number(value) if self.kernel[value].ty == ty => Ok(value),
            _ => Err(self.invalid("an operand has the wrong type")),
        }
    }

    pub(super) fn expect(&mut self, slot: &Slot, ty: &JavaType) -> Lowered {
        match (slot, ty) {
            (_, JavaType::Primitive(primitive)) => self.number(slot, (*primitive).into()).map(drop),
            (Slot::Reference(_), _) => Ok(()),
            _ => Err(self.invalid("an operand has the wrong type")),
        }
    }

    pub(super) fn is_wide(&self, slot: &Slot) -> bool {
        matches!(*slot, Slot::Number(value) if self.kernel[value].ty.is_wide())
    }

    /// The reference that has `depth` operands above it.
    pub(super) fn peek(&mut self, depth: usize) -> Lowered<Rc<Reference>> {
        let at = self.top(depth + 1)?;
        match &self.path.slots[at] {
            Slot::Reference(reference) if reference.options.is_empty() && self.times_refused > 0 => Err(Stop::Refused),
            Slot::Reference(reference) if !reference.options.is_empty() => Ok(reference.clone()),
            _ => Err(self.invalid("an operand is no reference")),
        }
    }

    /// Like [`Self::peek`], once the reference has been narrowed to options that are alike.
    pub(super) fn only(&mut self, depth: usize) -> Lowered<(Rc<Kind>, Payload)> {
        let (tag, payload) = self.peek(depth)?.options[0].clone();
        match &*self.kind(tag) {
            Kind::Unavailable(why, instead) => Err(self.refuse_unavailable(why, instead)),
            _ => Ok((self.kind(tag), payload)),
        }
    }

    pub(super) fn signature(&mut self, descriptor: &str) -> Lowered<Signature> {
        Signature::parse(descriptor).ok_or_else(|| self.invalid("a method's descriptor is malformed"))
    }

    pub(super) fn java_type(&mut self, descriptor: &str) -> Lowered<JavaType> {
        JavaType::parse(descriptor).ok_or_else(|| self.invalid("a type's descriptor is malformed"))
    }

    pub(super) fn tag(&mut self, kind: Kind) -> Tag {
        *self.tags.entry(Rc::new(kind)).or_insert_with_key(|kind| {
            self.kinds.push(kind.clone());
            self.kinds.len() as Tag - 1
        })
    }

    pub(super) fn kind(&self, tag: Tag) -> Rc<Kind> {
        self.kinds[tag as usize].clone()
    }

    pub(super) fn tag_of(&mut self, reference: &Reference) -> Value {
        if let [(tag, _)] = reference.options[..] { self.int(tag) } else { reference.tag }
    }

    pub(super) fn reference(&mut self, kind: Kind, payload: Payload) -> Slot {
        let tag = self.tag(kind);
        Slot::Reference(Rc::new(Reference { tag: self.int(tag), options: vec![(tag, payload)] }))
    }

    pub(super) fn allocate(&mut self, kind: Kind, fields: Vec<Slot>) -> Slot {
        self.work += fields.len();
        if let Slot::Number(count) = self.path.slots[0] {
            let one = self.constant(Type::Long, 1);
            self.path.slots[0] = Slot::Number(self.binary(Binary::Add, count, one));
        }
        let (tag, identity) = (self.tag(kind.clone()), self.path.slots[0].clone());
        self.path.heap.push(Rc::new(Object { fields, tag, identity, may_have_twin: false }));
        self.reference(kind, Payload::Object(self.path.heap.len() - 1))
    }

    pub(super) fn zero(&mut self, ty: &JavaType) -> Slot {
        match ty {
            JavaType::Primitive(primitive) => Slot::Number(self.constant((*primitive).into(), 0)),
            JavaType::Reference(_) => self.reference(Kind::Null, Payload::NONE),
        }
    }

    /// Stands for the result of something that was refused.
    pub(super) fn made_up(&mut self, ty: &JavaType) -> Slot {
        match ty {
            JavaType::Primitive(primitive) => Slot::Number(self.phi((*primitive).into())),
            JavaType::Reference(_) => Slot::Reference(Rc::new(Reference { tag: self.int(NULL), options: Vec::new() })),
        }
    }
}
