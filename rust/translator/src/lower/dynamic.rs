//! The uses of `invokedynamic` that compilers make: lambdas, joined strings, records' methods and switches on patterns.

use std::rc::Rc;

use super::refusals::{CALL_DIRECTLY, member_name};
use super::state::Kind;
use super::text::{Text, known_string};
use super::{Lowered, Lowering};
use crate::class::descriptor::{JavaType, Signature};
use crate::class::{Constant, DynamicCall};
use crate::contract::{Lambda, Name, Primitive};
use crate::ir::{Binary, Relation, Type, Value};

impl Lowering<'_> {
    #[inline(never)]
    pub(super) fn invoke_dynamic(&mut self, call: &DynamicCall) -> Lowered {
        let signature = self.signature(&call.descriptor)?;
        let count = signature.parameters.len();
        match (&*call.bootstrap.class, &*call.bootstrap.name, &call.arguments[..]) {
            ("java/lang/invoke/LambdaMetafactory", _, [_, Constant::Handle(invocation, target), rest @ ..]) => {
                let Some(JavaType::Reference(interface)) = signature.result else {
                    return Err(self.invalid("a lambda has no interface"));
                };
                let markers = markers(rest);
                let lambda =
                    Lambda { interface, markers, invocation: *invocation, target: target.clone(), captures: count };
                let captures = self.pop_many(count)?;
                let lambda = self.allocate(Kind::Lambda(Rc::new(lambda)), captures);
                self.push(lambda);
                Ok(())
            }
            ("java/lang/invoke/StringConcatFactory", _, [Constant::String(recipe), constants @ ..]) => {
                self.split_all(count, &mut |this| this.concatenate(&signature, recipe, constants))
            }
            ("java/lang/invoke/StringConcatFactory", ..) => {
                self.split_all(count, &mut |this| this.concatenate(&signature, &"\u{1}".repeat(count), &[]))
            }
            ("java/lang/runtime/SwitchBootstraps", "typeSwitch" | "enumSwitch", labels) => {
                self.split(1, &mut |this| this.first_match(labels))
            }
            ("java/lang/runtime/ObjectMethods", ..) if &*call.name == "toString" => {
                self.split_all(count, &mut |this| this.concatenate(&signature, "\u{1}", &[]))
            }
            ("java/lang/runtime/ObjectMethods", _, [Constant::Class(record), _, getters @ ..]) => {
                if &*call.name == "equals" { self.record_equals(record, getters) } else { self.record_hash(getters) }
            }
            _ => Err(self.refuse(format!("A call is linked by {}", member_name(&call.bootstrap)), CALL_DIRECTLY)),
        }
    }

    fn concatenate(&mut self, signature: &Signature, recipe: &str, constants: &[Constant]) -> Lowered {
        let operands = self.pop_many(signature.parameters.len())?;
        let (mut operands, mut constants) = (operands.iter().zip(&signature.parameters), constants.iter());
        let mut text = Text::default();
        for piece in recipe.split_inclusive(['\u{1}', '\u{2}']) {
            self.spend(1 + recipe.len() / 16)?;
            text.add_literal(piece.trim_end_matches(['\u{1}', '\u{2}']));
            if piece.ends_with('\u{1}')
                && let Some((operand, ty)) = operands.next()
            {
                self.append(&mut text, operand, ty, "")?;
            } else if piece.ends_with('\u{2}')
                && let Some(Constant::String(constant)) = constants.next()
            {
                text.add_literal(constant);
            }
        }
        self.push_text(text)
    }

    /// Replaces an object and the label to start at with the first label that matches, or -1 for null.
    fn first_match(&mut self, labels: &[Constant]) -> Lowered {
        let start = self.pop_number(Type::Int)?;
        let kind = self.only(0)?.0;
        let mut result = self.int(if *kind == Kind::Null { -1 } else { labels.len() as i32 });
        for (index, label) in labels.iter().enumerate().rev().filter(|_| *kind != Kind::Null) {
            self.spend(1)?;
            let matches = self.matches(&kind, label)?;
            if self.kernel.constant(matches) != Some(0) {
                let index = self.int(index as i32);
                let reached = self.compare(Relation::AtMost, start, index);
                let taken = self.binary(Binary::And, reached, matches);
                result = self.select(taken, index, result);
            }
        }
        self.pop()?;
        self.push_number(result)
    }

    fn matches(&mut self, kind: &Kind, label: &Constant) -> Lowered<Value> {
        let matches = match (label, kind) {
            (Constant::Class(class), _) => self.is_instance(kind, class)?,
            (Constant::String(name), Kind::Constant { node, .. }) => self.constant_name(*node)? == *name,
            (Constant::String(text), Kind::Text(_)) if known_string(kind).is_some() => known_string(kind) == Some(text),
            (Constant::Dynamic(description), _) if description.descriptor.ends_with("$EnumDesc;") => {
                match (&description.arguments[..], kind) {
                    ([_, Constant::Dynamic(class), Constant::String(name)], Kind::Constant { node, .. }) => {
                        let Some(Constant::String(class)) = class.arguments.last() else {
                            return Err(self.invalid("a label names no enum"));
                        };
                        self.constant_name(*node)? == *name
                            && self.is_subtype(&kind.class(), &class.replace('.', "/"))?
                    }
                    _ => false,
                }
            }
            (Constant::Number(Type::Int, key), _) if Primitive::in_box(&kind.class()).is_some() => {
                let at = self.top(1)?;
                self.path.slots.extend_from_within(at..);
                self.unbox_top()?;
                let (value, key) = (self.pop_number(Type::Int)?, self.constant(Type::Int, *key));
                return Ok(self.compare(Relation::Equal, value, key));
            }
            _ => {
                return Err(
                    self.refuse("A label of this switch cannot be tested on a GPU".to_owned(), "Use if and else")
                );
            }
        };
        Ok(self.int(matches.into()))
    }
}

/// The further interfaces that the arguments of `altMetafactory` ask for.
fn markers(arguments: &[Constant]) -> Vec<Name> {
    let is_serializable = matches!(arguments, [_, Constant::Number(_, flags), ..] if flags & 1 != 0);
    let named =
        arguments.iter().filter_map(|it| if let Constant::Class(class) = it { Some(class.clone()) } else { None });
    named.chain(is_serializable.then(|| "java/io/Serializable".into())).collect()
}
