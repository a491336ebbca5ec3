//! Strings. A kernel can build a message for an exception, and can compare and switch on strings that are known.

use super::calls::Call;
use super::state::{Kind, Payload, Slot};
use super::{Lowered, Lowering, Stop};
use crate::class::descriptor::{JavaType, source_name};
use crate::contract::{Name, Part, Primitive};
use crate::ir::{Op, Type, Value};
use crate::limits;

const LONGEST: usize = 1 << 16;

/// A string that is being built. The values are bits, as in the fault record.
#[derive(Default)]
pub struct Text {
    pub parts: Vec<Part>,
    pub values: Vec<Value>,
}

impl Text {
    pub fn add_literal(&mut self, literal: &str) {
        let full = self.parts.len() >= limits::MESSAGE_PARTS;
        match self.parts.last_mut() {
            Some(Part::Literal(last)) if last.len() < LONGEST => *last = format!("{last}{literal}").into(),
            _ if !full => self.parts.push(Part::Literal(literal.into())),
            _ => {}
        }
    }

    fn add_value(&mut self, primitive: Primitive, bits: Value, format: &str) {
        if self.values.len() == limits::FAULT_VALUES {
            return self.add_literal("?");
        }
        self.parts.push(Part::Value { primitive, index: self.values.len(), format: format.into() });
        self.values.push(bits);
    }
}

pub fn known_string(kind: &Kind) -> Option<&Name> {
    if let Kind::Text(parts) = kind
        && let [Part::Literal(literal)] = &parts[..]
    {
        Some(literal)
    } else {
        None
    }
}

impl Lowering<'_> {
    pub(super) fn literal(&mut self, literal: &str) -> Slot {
        self.work += literal.len() / 16;
        self.reference(Kind::Text(vec![Part::Literal(literal.into())]), Payload::NONE)
    }

    pub(super) fn push_text(&mut self, mut text: Text) -> Lowered {
        if text.parts.is_empty() {
            text.add_literal("");
        }
        let size = text.parts.iter().map(|part| if let Part::Literal(it) = part { it.len() } else { 0 });
        self.spend(size.sum::<usize>() / 4)?;
        let string = self.reference(Kind::Text(text.parts), Payload::Values(text.values));
        self.push(string);
        Ok(())
    }

    /// An object other than a string, box or enum appears as the name of its class.
    pub(super) fn append(&mut self, text: &mut Text, slot: &Slot, ty: &JavaType, format: &str) -> Lowered {
        if let JavaType::Primitive(primitive) = *ty {
            let value = self.number(slot, primitive.into())?;
            let bits = match primitive {
                Primitive::Float => self.emit(Op::Function("__float_as_int"), Type::Int, &[value]),
                Primitive::Double => self.emit(Op::Function("__double_as_longlong"), Type::Long, &[value]),
                _ => value,
            };
            text.add_value(primitive, self.convert(bits, Type::Long), format);
            return Ok(());
        }
        self.push(slot.clone());
        let is_single = self.peek(0)?.options.len() == 1;
        let (kind, payload) = self.only(0)?;
        match (&*kind, payload) {
            _ if !is_single => text.add_literal("?"),
            (Kind::Null, _) => text.add_literal("null"),
            (Kind::Constant { node, .. }, _) => text.add_literal(&self.constant_name(*node)?),
            (Kind::Text(parts), Payload::Values(values)) => parts.iter().for_each(|part| match part {
                Part::Literal(literal) => text.add_literal(literal),
                Part::Value { primitive, index, format } => text.add_value(*primitive, values[*index], format),
            }),
            (Kind::Builder, Payload::Object(object)) => {
                let content = self.field(object, 0)?;
                self.append(text, &content, ty, format)?;
            }
            _ if Primitive::in_box(&kind.class()).is_some() => {
                let primitive = self.unbox_top()?;
                let value = self.pop()?;
                return self.append(text, &value, &JavaType::Primitive(primitive), format);
            }
            _ => text.add_literal(&source_name(&kind.class())),
        }
        self.pop().map(drop)
    }

    /// Replaces operands of these types with the string that joins them.
    fn join(&mut self, types: &[JavaType], format: &str) -> Lowered {
        self.split_all(types.len(), &mut |this| {
            let mut text = Text::default();
            for (slot, ty) in this.pop_many(types.len())?.iter().zip(types) {
                this.append(&mut text, slot, ty, format)?;
            }
            this.push_text(text)
        })
    }

    pub(super) fn static_text(&mut self, call: &Call) -> Lowered<bool> {
        let class = &*call.method.class;
        let is_box = Primitive::in_box(class).is_some();
        match (&*call.method.name, &call.signature.parameters[..]) {
            ("valueOf", one @ [_]) if class == "java/lang/String" => self.join(one, "")?,
            ("toString", one @ [_]) if is_box || class == "java/util/Arrays" => self.join(one, "")?,
            ("toHexString", one @ [JavaType::Primitive(Primitive::Int | Primitive::Long)]) if is_box => {
                self.join(one, "%x")?;
            }
            ("format", [_, _]) if class == "java/lang/String" => self.split_all(2, &mut Self::format)?,
            _ if class == "java/lang/String" => return Err(self.refuse_string(call)),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// The host formats each value by its own specifier.
    fn format(&mut self) -> Lowered {
        let (pattern, (_, arguments)) = (self.only(1)?.0, self.only(0)?);
        let (Some(pattern), Payload::Object(arguments)) = (known_string(&pattern), arguments) else {
            return Err(self.refuse("The format or its arguments are not known".to_owned(), "Join the message with +"));
        };
        self.pop_many(2)?;
        let mut arguments = self.path.heap[arguments].fields.clone().into_iter();
        let (mut text, mut rest) = (Text::default(), &**pattern);
        while let Some(start) = rest.find('%')
            && let Some(length) = rest[start + 1..].find(|letter: char| letter.is_ascii_alphabetic() || letter == '%')
        {
            self.spend(pattern.len() / 16)?;
            text.add_literal(&rest[..start]);
            let specifier = &rest[start..start + length + 2];
            match specifier {
                "%%" => text.add_literal("%"),
                "%n" => text.add_literal("\n"),
                _ => match arguments.next() {
                    Some(argument) => self.append(&mut text, &argument, &object(), specifier)?,
                    None => text.add_literal(specifier),
                },
            }
            rest = &rest[start + specifier.len()..];
        }
        text.add_literal(rest);
        self.push_text(text)
    }

    pub(super) fn text_method(&mut self, call: &Call) -> Lowered {
        let (kind, payload) = self.only(call.arguments())?;
        if let Payload::Object(_) = payload {
            return self.builder_method(call);
        }
        let units = known_string(&kind).map(|known| known.encode_utf16());
        let result = match (&*call.method.name, call.arguments(), units) {
            ("toString", 0, _) => return Ok(()),
            ("concat", 1, _) => return self.join(&[object(), object()], ""),
            ("formatted", 1, _) => return self.split_all(2, &mut Self::format),
            ("length", 0, Some(units)) => units.count() as i32,
            ("isEmpty", 0, Some(units)) => (units.count() == 0).into(),
            ("hashCode", 0, Some(units)) => {
                units.fold(0, |hash: i32, it| hash.wrapping_mul(31).wrapping_add(it.into()))
            }
            ("equals", 1, Some(_)) => {
                return self.split(0, &mut |this| {
                    let other = this.only(0)?.0;
                    if matches!(*other, Kind::Text(_)) && known_string(&other).is_none() {
                        return Err(this.refuse_string(call));
                    }
                    this.pop_many(2)?;
                    let equal = this.int((other == kind).into());
                    this.push_number(equal)
                });
            }
            _ => return Err(self.refuse_string(call)),
        };
        self.pop()?;
        let result = self.int(result);
        self.push_number(result)
    }

    fn builder_method(&mut self, call: &Call) -> Lowered {
        match (&*call.method.name, &call.signature.parameters[..]) {
            ("<init>", [] | [JavaType::Primitive(_)]) => self.pop_many(call.arguments() + 1).map(drop),
            (name @ ("<init>" | "append"), [ty]) => {
                let added = self.pop()?;
                self.push_content()?;
                self.push(added);
                self.join(&[object(), ty.clone()], "")?;
                let (builder, content) = (self.builder(1)?, self.pop()?);
                self.set_field(builder, 0, content)?;
                self.pop_many((name == "<init>").into()).map(drop)
            }
            ("toString", []) => {
                self.push_content()?;
                let content = self.pop_many(2)?.remove(1);
                self.push(content);
                Ok(())
            }
            _ => Err(self.refuse_string(call)),
        }
    }

    fn builder(&mut self, depth: usize) -> Lowered<usize> {
        let Payload::Object(builder) = self.only(depth)?.1 else {
            return Err(self.invalid("an operand is no builder"));
        };
        Ok(builder)
    }

    fn push_content(&mut self) -> Lowered {
        let builder = self.builder(0)?;
        self.field(builder, 0).map(|content| self.push(content))
    }

    fn refuse_string(&mut self, call: &Call) -> Stop {
        self.refuse_call(call.method, "Pass text as a char[] or byte[]. In a kernel, a string can only be a message")
    }
}

fn object() -> JavaType {
    JavaType::Reference(super::classes::OBJECT.into())
}
