//! One instruction.

use std::collections::BTreeMap;
use std::mem::take;

use super::state::{Kind, NULL, Payload, Slot};
use super::{Lowered, Lowering, Stop, refusals};
use crate::class::descriptor::{JavaType, Signature};
use crate::class::{Code, Constant, Instruction};
use crate::contract::{Frame, Invocation};
use crate::ir::{Binary, Place, Relation, Type};

impl Lowering<'_> {
    pub(super) fn arrive(&mut self, code: &Code, at: usize) -> Lowered {
        let call = self.call();
        call.at = at;
        let (caller, line) = (call.caller, code.lines[at]);
        let (class, method, file) = (call.class.name.clone(), call.method.name.clone(), call.class.file.clone());
        let frame = Frame { class, method, file, line };
        if !self.kernel.places.get(self.place).is_some_and(|place| place.caller == caller && place.frame == frame) {
            self.place = self.kernel.places.len();
            self.kernel.places.push(Place { frame, caller });
        }
        self.spend(1)
    }

    /// After a refusal in the user's code, goes on with a made-up result so that the rest is looked at too.
    pub(super) fn step(&mut self, instruction: &Instruction) -> Lowered {
        let height = self.path.slots.len();
        let result = self.execute(instruction);
        if result == Err(Stop::Refused)
            && !refusals::is_library(&self.call().class.name)
            && let Some((operands, result)) = effect(instruction)
            && let Some(rest) = height.checked_sub(operands).filter(|&rest| rest <= self.path.slots.len())
        {
            self.path.slots.truncate(rest);
            self.top(0)?;
            let result = result.map(|ty| self.made_up(&ty));
            self.path.slots.extend(result);
            return Ok(());
        }
        result
    }

    fn execute(&mut self, instruction: &Instruction) -> Lowered {
        match instruction {
            Instruction::Invoke(invocation, method) => self.invoke(*invocation, method),
            Instruction::InvokeDynamic(call) => self.invoke_dynamic(call),
            Instruction::Constant(constant) => self.push_constant(constant),
            Instruction::Throw => self.throw(),
            Instruction::GetStatic(field) => self.get_static(field),
            Instruction::PutStatic(field) => Err(self.refuse_write(field)),
            Instruction::GetField(field) => self.get_field(field),
            Instruction::PutField(field) => self.put_field(field),
            Instruction::New(class) => self.new_object(class),
            Instruction::NewArray(descriptor, lengths) => self.new_array(descriptor, *lengths),
            Instruction::ArrayLength => self.array_length(),
            Instruction::ArrayLoad(_) => self.array_load(),
            Instruction::ArrayStore => self.array_store(),
            Instruction::Cast(class) => self.cast(class),
            Instruction::InstanceOf(class) => self.instance_of(class),
            Instruction::Monitor => Err(self.refuse_lock()),
            _ => self.execute_on_operands(instruction),
        }
    }

    /// Apart from [`Self::execute`], whose frame is on the stack once for each inlined call.
    #[inline(never)]
    fn execute_on_operands(&mut self, instruction: &Instruction) -> Lowered {
        let base = self.call().base;
        let result = match *instruction {
            Instruction::Null => self.reference(Kind::Null, Payload::NONE),
            Instruction::Load(local) => self.path.slots[base + local].clone(),
            Instruction::Store(local) => {
                self.path.slots[base + local] = self.pop()?;
                return Ok(());
            }
            Instruction::Increment(local, by) => {
                let (old, by) = (self.number(&self.path.slots[base + local].clone(), Type::Int)?, self.int(by));
                self.path.slots[base + local] = Slot::Number(self.binary(Binary::Add, old, by));
                return Ok(());
            }
            Instruction::Pop(words) => {
                let count = self.operands_in(words)?;
                return self.pop_many(count).map(drop);
            }
            Instruction::Duplicate(words, under) => {
                let (copied, passed) = (self.operands_in(words)?, self.operands_in(under)?);
                let (from, to) = (self.top(copied)?, self.top(passed)?);
                self.path.slots.extend_from_within(from..);
                self.path.slots[to..].rotate_right(copied);
                return Ok(());
            }
            Instruction::Swap => {
                let at = self.top(2)?;
                self.path.slots.remove(at)
            }
            Instruction::Binary(binary, ty) => {
                let shifts = matches!(binary, Binary::ShiftLeft | Binary::ShiftRight | Binary::ShiftRightUnsigned);
                let (b, a) = (self.pop_number(if shifts { Type::Int } else { ty })?, self.pop_number(ty)?);
                if ty.is_integer() && matches!(binary, Binary::Divide | Binary::Remainder) {
                    self.check_divisor(b)?;
                }
                Slot::Number(self.binary(binary, a, b))
            }
            Instruction::Negate(ty) => Slot::Number(self.pop_number(ty).map(|it| self.negate(it))?),
            Instruction::Convert(from, to) => Slot::Number(self.pop_number(from).map(|it| self.convert(it, to))?),
            Instruction::Narrow(to) => Slot::Number(self.pop_number(Type::Int).map(|it| self.narrow(it, to))?),
            Instruction::Order(ty, if_nan) => {
                let (b, a) = (self.pop_number(ty)?, self.pop_number(ty)?);
                Slot::Number(self.order(a, b, if_nan))
            }
            _ => return self.transfer(instruction),
        };
        self.push(result);
        Ok(())
    }

    fn transfer(&mut self, instruction: &Instruction) -> Lowered {
        let (condition, target) = match *instruction {
            Instruction::Goto(target) => return self.goto(target),
            Instruction::Restart(ref parameters) => {
                let base = self.call().base;
                for (local, argument) in parameters.iter().zip(self.pop_many(parameters.len())?) {
                    self.path.slots[base + local] = argument;
                }
                return self.goto(0);
            }
            Instruction::Return { with_value } => return self.leave_method(with_value),
            Instruction::Switch(ref cases, default) => return self.jump_by_key(cases, default),
            Instruction::IfNull(is_null, target) => return self.jump_if_null(is_null, target),
            Instruction::IfZero(relation, target) => {
                let value = self.pop_number(Type::Int)?;
                (self.compare_with_zero(relation, value), target)
            }
            Instruction::IfCompare(relation, target) => {
                let (b, a) = (self.pop_number(Type::Int)?, self.pop_number(Type::Int)?);
                (self.compare(relation, a, b), target)
            }
            Instruction::IfSame(wanted, target) => {
                self.same_object()?;
                let same = self.pop_number(Type::Int)?;
                (self.compare_with_zero(if wanted { Relation::NotEqual } else { Relation::Equal }, same), target)
            }
            _ => return Ok(()),
        };
        self.leave_if(condition, |this| this.goto(target))
    }

    fn jump_if_null(&mut self, is_null: bool, target: usize) -> Lowered {
        let reference = self.peek(0)?;
        self.pop()?;
        let null = self.is_null(&reference);
        let jumps = self.compare_with_zero(if is_null { Relation::NotEqual } else { Relation::Equal }, null);
        self.leave_if(jumps, |this| {
            this.narrow_alike(&reference, |tag| (tag == NULL) == is_null);
            this.goto(target)
        })?;
        self.narrow_alike(&reference, |tag| (tag == NULL) != is_null);
        Ok(())
    }

    fn jump_by_key(&mut self, cases: &[(i32, usize)], default: usize) -> Lowered {
        if !cases.is_sorted_by(|a, b| a.0 < b.0) {
            return Err(self.invalid("the keys of a switch are out of order"));
        }
        let selector = self.pop_number(Type::Int)?;
        let mut keys: BTreeMap<usize, Vec<i32>> = BTreeMap::new();
        cases.iter().filter(|case| case.1 != default).for_each(|case| keys.entry(case.1).or_default().push(case.0));
        let (targets, groups): (Vec<_>, Vec<_>) = keys.into_iter().chain([(default, Vec::new())]).unzip();
        self.switch(selector, &groups, &mut |this, group| this.goto(targets[group]))
    }

    fn leave_method(&mut self, with_value: bool) -> Lowered {
        let result = self.pop_many(with_value.into())?;
        let mut path = take(&mut self.path);
        path.slots.truncate(self.call().base);
        path.slots.extend(result);
        self.call().returned.push(path);
        Err(Stop::Ended)
    }

    /// How many operands the top words are.
    fn operands_in(&mut self, words: usize) -> Lowered<usize> {
        let (mut count, mut seen) = (0, 0);
        while seen < words {
            count += 1;
            let at = self.top(count)?;
            seen += 1 + usize::from(self.is_wide(&self.path.slots[at]));
        }
        Ok(count)
    }

    pub(super) fn push_constant(&mut self, constant: &Constant) -> Lowered {
        let slot = match constant {
            Constant::Number(ty, bits) => Slot::Number(self.constant(*ty, *bits)),
            Constant::String(text) => self.literal(text),
            Constant::Class(class) => self.reference(Kind::Class(class.clone()), Payload::NONE),
            Constant::Dynamic(call) if &*call.name == "$jacocoData" => self.reference(Kind::Probes, Payload::NONE),
            _ => {
                return Err(
                    self.refuse("A method handle or dynamic constant is used".to_owned(), refusals::CALL_DIRECTLY)
                );
            }
        };
        self.push(slot);
        Ok(())
    }
}

/// How many operands an instruction that can be refused takes, and what it gives.
fn effect(instruction: &Instruction) -> Option<(usize, Option<JavaType>)> {
    let object = || Some(JavaType::Reference("java/lang/Object".into()));
    let call = |descriptor: &str, receivers| {
        Signature::parse(descriptor).map(|it| (it.parameters.len() + receivers, it.result))
    };
    let number = |letter: &str| JavaType::parse(letter);
    Some(match instruction {
        Instruction::Invoke(how, method) => call(&method.descriptor, usize::from(*how != Invocation::Static))?,
        Instruction::InvokeDynamic(dynamic) => call(&dynamic.descriptor, 0)?,
        Instruction::GetStatic(field) => (0, Some(JavaType::parse(&field.descriptor)?)),
        Instruction::GetField(field) => (1, Some(JavaType::parse(&field.descriptor)?)),
        Instruction::PutStatic(_) | Instruction::Monitor => (1, None),
        Instruction::PutField(_) => (2, None),
        Instruction::New(_) => (0, object()),
        Instruction::NewArray(_, lengths) => (*lengths, object()),
        Instruction::Cast(_) => (1, object()),
        Instruction::ArrayLength | Instruction::InstanceOf(_) => (1, number("I")),
        Instruction::ArrayLoad(None) => (2, object()),
        Instruction::ArrayLoad(Some(Type::Long)) => (2, number("J")),
        Instruction::ArrayLoad(Some(Type::Float)) => (2, number("F")),
        Instruction::ArrayLoad(Some(Type::Double)) => (2, number("D")),
        Instruction::ArrayLoad(Some(_)) => (2, number("I")),
        Instruction::ArrayStore => (3, None),
        _ => return None,
    })
}
