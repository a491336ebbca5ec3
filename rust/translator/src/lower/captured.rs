//! Values from the host. Their shape is part of the translation, and their numbers and addresses are parameters.

use std::ops::Range;
use std::rc::Rc;

use noak::AccessFlags;

use super::refusals::{COPY_OUT, ON_THE_HOST, USE_A_SCOPE};
use super::state::{ArrayType, Kind, Payload, Reference, Slot, Tag};
use super::{Lowered, Lowering};
use crate::class::descriptor::source_name;
use crate::contract::{Captured, Input, Member, Name, Node, Shape};
use crate::ir::{Binary, Op, Type};
use crate::limits;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Question {
    Field(Node, Member),
    Static(Member),
    Element(Node, usize),
}

impl Lowering<'_> {
    pub(super) fn ask(&mut self, question: Question) -> Lowered<Slot> {
        let answer = self.answer(question)?;
        self.captured(&answer)
    }

    fn answer(&mut self, question: Question) -> Lowered<Captured> {
        if let Some(known) = self.answers.get(&question) {
            return Ok(known.clone());
        }
        self.spend(256)?;
        let answer = match &question {
            Question::Field(node, field) => self.host.field(*node, field),
            Question::Static(field) => self.host.static_field(field),
            Question::Element(node, index) => self.host.element(*node, *index),
        }?;
        self.answers.insert(question, answer.clone());
        Ok(answer)
    }

    pub(super) fn get_static(&mut self, field: &Member) -> Lowered {
        if matches!(&*field.descriptor, "Ljava/io/PrintStream;" | "Ljava/util/logging/Logger;" | "Lorg/slf4j/Logger;") {
            // The call that follows is refused, with better advice than could be given here.
            let unused = self.reference(Kind::Unavailable("it prints or logs".into(), ON_THE_HOST), Payload::NONE);
            self.push(unused);
            return Ok(());
        }
        let (field, flags) = self.resolve_field(field)?;
        let answer = self.answer(Question::Static(field.clone()))?;
        if let Shape::Array { element, dimensions: 1 } = answer.shape
            && flags.contains(AccessFlags::FINAL)
            && !self.tables.contains(&(answer.node, element))
        {
            self.tables.push((answer.node, element));
        }
        let value = self.captured(&answer)?;
        self.push_field(value, &field)
    }

    pub(super) fn push_field(&mut self, value: Slot, field: &Member) -> Lowered {
        self.push(value.clone());
        if field.descriptor.len() == 1 && matches!(value, Slot::Reference(_)) {
            self.only(0)?;
        }
        let ty = self.java_type(&field.descriptor)?;
        self.expect(&value, &ty)
    }

    pub(super) fn captured(&mut self, captured: &Captured) -> Lowered<Slot> {
        let node = captured.node;
        let kind = match captured.shape.clone() {
            Shape::Primitive { primitive, fixed } => {
                return Ok(Slot::Number(match fixed {
                    Some(bits) => self.constant(primitive.into(), bits),
                    None => self.floating(Op::Input(Input::Value(node)), primitive.into()),
                }));
            }
            Shape::Array { element, dimensions } => {
                return Ok(self.captured_array(node, ArrayType::plain(element, dimensions.into(), &[]), Type::Int));
            }
            Shape::DeviceArray { class } => match ArrayType::device(&class) {
                Some(array) => return Ok(self.captured_array(node, array, Type::Long)),
                None => Kind::Unavailable(
                    format!("{} is no typed array, such as FloatArray", source_name(&class)).into(),
                    USE_A_SCOPE,
                ),
            },
            Shape::Enum { class, fixed } => return self.captured_enum(node, &class, fixed),
            Shape::String(text) => return Ok(self.literal(&text)),
            Shape::Null => Kind::Null,
            Shape::Object { class } => Kind::Captured { node, class },
            Shape::Lambda(lambda) => Kind::CapturedLambda { node, lambda: Rc::new(lambda) },
            Shape::Objects { descriptor, length } => Kind::CapturedObjects { node, descriptor, length },
            Shape::Unavailable(why) => Kind::Unavailable(why, COPY_OUT),
        };
        Ok(self.reference(kind, Payload::NONE))
    }

    fn captured_array(&mut self, node: Node, array: ArrayType, length: Type) -> Slot {
        let address = self.floating(Op::Input(Input::Address(node)), Type::Pointer);
        let length = self.floating(Op::Input(Input::Length(node)), length);
        self.reference(Kind::Array(array), Payload::Values(vec![address, length]))
    }

    fn captured_enum(&mut self, node: Node, class: &Name, fixed: Option<usize>) -> Lowered<Slot> {
        let mut tags = self.enum_tags(class)?;
        self.spend(tags.len())?;
        let tag = match fixed {
            Some(ordinal) => {
                let tag = tags.nth(ordinal).ok_or_else(|| self.invalid("an enum lacks a constant"))?;
                tags = tag..tag + 1;
                self.int(tag)
            }
            None => {
                let (ordinal, first) = (self.floating(Op::Input(Input::Value(node)), Type::Int), self.int(tags.start));
                self.binary(Binary::Add, ordinal, first)
            }
        };
        Ok(Slot::Reference(Rc::new(Reference { tag, options: tags.map(|tag| (tag, Payload::NONE)).collect() })))
    }

    fn enum_tags(&mut self, class: &Name) -> Lowered<Range<Tag>> {
        if !self.enums.contains_key(class) {
            let first = self.kinds.len() as Tag;
            for (ordinal, constant) in (0..).zip(self.host.enum_constants(class)?) {
                let class = if let Shape::Object { class } = constant.shape { class } else { class.clone() };
                self.tag(Kind::Constant { node: constant.node, class, ordinal });
            }
            self.enums.insert(class.clone(), first..self.kinds.len() as Tag);
        }
        let tags = self.enums[class].clone();
        if tags.len() > limits::CHOICES {
            let what = format!("The enum {} has more than {} constants", source_name(class), limits::CHOICES);
            return Err(self.refuse(what, "Capture its ordinal instead"));
        }
        Ok(tags)
    }

    /// What the lambda that has `depth` operands above it has captured.
    pub(super) fn captures(&mut self, depth: usize) -> Lowered<Vec<Slot>> {
        let (kind, payload) = self.only(depth)?;
        match (&*kind, payload) {
            (Kind::CapturedLambda { node, lambda }, _) => {
                (0..lambda.captures).map(|index| self.ask(Question::Element(*node, index))).collect()
            }
            (_, Payload::Object(object)) => Ok(self.path.heap[object].fields.clone()),
            _ => Err(self.invalid("an operand is no lambda")),
        }
    }

    pub(super) fn constant_name(&mut self, node: Node) -> Lowered<Name> {
        let name =
            Member { class: "java/lang/Enum".into(), name: "name".into(), descriptor: "Ljava/lang/String;".into() };
        match self.answer(Question::Field(node, name))?.shape {
            Shape::String(name) => Ok(name),
            _ => Err(self.refuse_unavailable("the name of an enum's constant cannot be read", COPY_OUT)),
        }
    }
}
