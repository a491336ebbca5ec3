//! From the parser's view of a method to [`Code`].

use std::cell::Cell;
use std::rc::Rc;

use noak::reader::attributes::{ArrayType, BootstrapMethod, RawInstruction};
use noak::reader::cpool::{self, ConstantPool, Index, Item, MethodKind};
use noak::reader::{self, AttributeContent};

use super::code::Handler;
use super::descriptor::{JavaType, Signature};
use super::{Code, Constant, DynamicCall, Instruction, Unreadable, text};
use crate::contract::{Invocation, Member, Name, Primitive};
use crate::ir::{self, Relation, Type};
use crate::limits;

type Result<T> = std::result::Result<T, Unreadable>;

/// Dynamic constants name each other, and may do so in a circle.
const CONSTANT_DEPTH: usize = 4;
const BOOTSTRAP_ARGUMENTS: usize = 20_000;

pub fn method(bytes: &[u8], index: usize, own: &Member) -> Result<Code> {
    let class = reader::Class::new(bytes)?;
    let pool = class.pool();
    let mut decoder = Decoder { pool, bootstraps: Vec::new(), arguments: Cell::new(0) };
    for attribute in class.attributes() {
        if let Ok(AttributeContent::BootstrapMethods(table)) = attribute?.read_content(pool) {
            decoder.bootstraps = table.methods().into_iter().collect::<std::result::Result<_, _>>()?;
        }
    }
    let method = class.methods().into_iter().nth(index).ok_or("the method is missing")??;
    let code: reader::attributes::Code = method.attributes().find_attribute(pool)?.ok_or("there is no code")?;
    let within = |count: usize, limit: usize, what: &str| match count <= limit {
        true => Ok(()),
        false => Err(Unreadable::Unsupported(format!("it has more than {limit} {what}"))),
    };
    within(code.max_locals().into(), limits::METHOD_LOCALS, "local variables")?;
    within(code.exception_handlers().count(), limits::METHOD_HANDLERS, "exception handlers")?;

    let (mut offsets, mut instructions, mut size) = (Vec::new(), Vec::new(), 0);
    for raw in code.raw_instructions() {
        let (offset, raw) = raw?;
        offsets.push(offset.as_u32() as usize);
        let mut instruction = decoder.instruction(raw, offset.as_u32())?;
        size += instruction.targets_mut().len().max(1);
        within(size, limits::METHOD_INSTRUCTIONS, "instructions")?;
        instructions.push(instruction);
    }
    let exactly_at = |offset: usize| offsets.binary_search(&offset).map_err(|_| "a jump leads to no instruction");
    let first_from = |offset: u32| offsets.partition_point(|&it| it < offset as usize);
    for target in instructions.iter_mut().flat_map(Instruction::targets_mut) {
        *target = exactly_at(*target)?;
    }
    let mut handlers = Vec::new();
    for handler in code.exception_handlers() {
        handlers.push(Handler {
            covers: first_from(handler.start().as_u32())..first_from(handler.end().as_u32()),
            target: exactly_at(handler.handler().as_u32() as usize)?,
            class: handler.catch_type().map(|class| decoder.class(class)).transpose()?,
        });
    }
    let mut lines = vec![None; instructions.len()];
    for attribute in code.attributes() {
        let attribute = attribute?;
        if pool.retrieve(attribute.name())?.as_bytes() != b"LineNumberTable" {
            continue;
        }
        // Read here because the parser takes the two-byte offsets for four-byte ones.
        for &[a, b, c, d] in attribute.content().get(2..).unwrap_or_default().as_chunks().0 {
            if let Some(line) = lines.get_mut(first_from(u16::from_be_bytes([a, b]).into())) {
                *line = Some(u16::from_be_bytes([c, d]));
            }
        }
    }
    (1..lines.len()).for_each(|at| lines[at] = lines[at].or(lines[at - 1]));
    if handlers.is_empty() {
        loop_tail_calls(&mut instructions, own, code.max_locals().into());
    }
    Code::new(instructions, lines, handlers, code.max_locals().into())
}

fn loop_tail_calls(instructions: &mut [Instruction], own: &Member, locals: usize) {
    let Some(signature) = Signature::parse(&own.descriptor) else { return };
    let (mut parameters, mut next) = (Vec::new(), 0);
    for parameter in signature.parameters {
        parameters.push(next);
        next += 1 + usize::from(matches!(parameter, JavaType::Primitive(it) if Type::from(it).is_wide()));
    }
    for at in (0..instructions.len().saturating_sub(1)).filter(|_| next <= locals) {
        let after = if let Instruction::Goto(target) = instructions[at + 1] { target } else { at + 1 };
        if matches!(&instructions[at], Instruction::Invoke(Invocation::Static, called) if called == own)
            && matches!(instructions[after], Instruction::Return { .. })
        {
            instructions[at] = Instruction::Restart(parameters.clone());
        }
    }
}

struct Decoder<'a, 'input> {
    pool: &'a ConstantPool<'input>,
    bootstraps: Vec<BootstrapMethod<'input>>,
    arguments: Cell<usize>,
}

impl<'input> Decoder<'_, 'input> {
    fn class(&self, index: Index<cpool::Class<'input>>) -> Result<Name> {
        Ok(text(self.pool.retrieve(index)?.name))
    }

    fn member<I>(&self, index: Index<I>) -> Result<Member> {
        let (class, rest) = match self.pool.get(Index::<Item>::new(index.as_u16())?)? {
            Item::FieldRef(it) => (it.class, it.name_and_type),
            Item::MethodRef(it) => (it.class, it.name_and_type),
            Item::InterfaceMethodRef(it) => (it.class, it.name_and_type),
            _ => return Err("a constant is no field or method".into()),
        };
        let rest = self.pool.retrieve(rest)?;
        Ok(Member { class: self.class(class)?, name: text(rest.name), descriptor: text(rest.descriptor) })
    }

    fn constant(&self, index: Index<Item<'input>>, depth: usize) -> Result<Constant> {
        Ok(match self.pool.get(index)? {
            Item::Integer(it) => Constant::Number(Type::Int, it.value.into()),
            Item::Long(it) => Constant::Number(Type::Long, it.value),
            Item::Float(it) => Constant::Number(Type::Float, it.value.to_bits().into()),
            Item::Double(it) => Constant::Number(Type::Double, it.value.to_bits() as i64),
            Item::String(it) => Constant::String(text(self.pool.retrieve(it.string)?)),
            Item::Class(it) => Constant::Class(text(self.pool.retrieve(it.name)?)),
            Item::MethodHandle(it) => {
                let invocation = match it.kind {
                    MethodKind::InvokeVirtual | MethodKind::InvokeInterface => Invocation::Virtual,
                    MethodKind::InvokeStatic => Invocation::Static,
                    MethodKind::InvokeSpecial => Invocation::Special,
                    MethodKind::NewInvokeSpecial => Invocation::Constructor,
                    MethodKind::GetField => return Ok(Constant::Getter(self.member(it.reference)?)),
                    _ => return Ok(Constant::Other),
                };
                Constant::Handle(invocation, self.member(it.reference)?)
            }
            Item::Dynamic(it) if depth < CONSTANT_DEPTH => {
                Constant::Dynamic(self.dynamic(it.bootstrap_method_attr, it.name_and_type, depth + 1)?)
            }
            _ => Constant::Other,
        })
    }

    fn dynamic(&self, entry: u16, rest: Index<cpool::NameAndType<'input>>, depth: usize) -> Result<Rc<DynamicCall>> {
        let method = self.bootstraps.get(usize::from(entry)).ok_or("a bootstrap method is missing")?;
        let mut arguments = Vec::new();
        for argument in method.arguments() {
            if self.arguments.replace(self.arguments.get() + 1) > BOOTSTRAP_ARGUMENTS {
                return Err(Unreadable::Unsupported("its dynamic calls have too many arguments".to_owned()));
            }
            arguments.push(self.constant(argument?, depth)?);
        }
        let bootstrap = self.member(self.pool.get(method.method_ref())?.reference)?;
        let rest = self.pool.retrieve(rest)?;
        Ok(Rc::new(DynamicCall { name: text(rest.name), descriptor: text(rest.descriptor), bootstrap, arguments }))
    }

    /// Targets are still offsets in bytes.
    fn instruction(&self, raw: RawInstruction<'input>, at: u32) -> Result<Instruction> {
        use Instruction::*;
        use RawInstruction as R;
        use Type::{Double, Float, Int, Long};
        use ir::Binary as B;
        let to = |offset: i32| at.wrapping_add_signed(offset) as usize;
        let number = |ty, bits| Constant(self::Constant::Number(ty, bits));
        Ok(match raw {
            R::Nop => Nop,
            R::AConstNull => Null,
            R::BIPush { value } => number(Int, value.into()),
            R::SIPush { value } => number(Int, value.into()),
            R::LdC { index } | R::LdCW { index } | R::LdC2W { index } => Constant(self.constant(index, 0)?),
            R::ALoad { index } | R::ILoad { index } | R::LLoad { index } | R::FLoad { index } | R::DLoad { index } => {
                Load(index.into())
            }
            R::ALoadW { index }
            | R::ILoadW { index }
            | R::LLoadW { index }
            | R::FLoadW { index }
            | R::DLoadW { index } => Load(index.into()),
            R::ALoad0 | R::ILoad0 | R::LLoad0 | R::FLoad0 | R::DLoad0 => Load(0),
            R::ALoad1 | R::ILoad1 | R::LLoad1 | R::FLoad1 | R::DLoad1 => Load(1),
            R::ALoad2 | R::ILoad2 | R::LLoad2 | R::FLoad2 | R::DLoad2 => Load(2),
            R::ALoad3 | R::ILoad3 | R::LLoad3 | R::FLoad3 | R::DLoad3 => Load(3),
            R::AStore { index }
            | R::IStore { index }
            | R::LStore { index }
            | R::FStore { index }
            | R::DStore { index } => Store(index.into()),
            R::AStoreW { index }
            | R::IStoreW { index }
            | R::LStoreW { index }
            | R::FStoreW { index }
            | R::DStoreW { index } => Store(index.into()),
            R::AStore0 | R::IStore0 | R::LStore0 | R::FStore0 | R::DStore0 => Store(0),
            R::AStore1 | R::IStore1 | R::LStore1 | R::FStore1 | R::DStore1 => Store(1),
            R::AStore2 | R::IStore2 | R::LStore2 | R::FStore2 | R::DStore2 => Store(2),
            R::AStore3 | R::IStore3 | R::LStore3 | R::FStore3 | R::DStore3 => Store(3),
            R::IConstM1 => number(Int, -1),
            R::IConst0 => number(Int, 0),
            R::IConst1 => number(Int, 1),
            R::IConst2 => number(Int, 2),
            R::IConst3 => number(Int, 3),
            R::IConst4 => number(Int, 4),
            R::IConst5 => number(Int, 5),
            R::LConst0 => number(Long, 0),
            R::LConst1 => number(Long, 1),
            R::FConst0 => number(Float, 0f32.to_bits().into()),
            R::FConst1 => number(Float, 1f32.to_bits().into()),
            R::FConst2 => number(Float, 2f32.to_bits().into()),
            R::DConst0 => number(Double, 0f64.to_bits() as i64),
            R::DConst1 => number(Double, 1f64.to_bits() as i64),
            R::IAdd => Binary(B::Add, Int),
            R::LAdd => Binary(B::Add, Long),
            R::FAdd => Binary(B::Add, Float),
            R::DAdd => Binary(B::Add, Double),
            R::ISub => Binary(B::Subtract, Int),
            R::LSub => Binary(B::Subtract, Long),
            R::FSub => Binary(B::Subtract, Float),
            R::DSub => Binary(B::Subtract, Double),
            R::IMul => Binary(B::Multiply, Int),
            R::LMul => Binary(B::Multiply, Long),
            R::FMul => Binary(B::Multiply, Float),
            R::DMul => Binary(B::Multiply, Double),
            R::IDiv => Binary(B::Divide, Int),
            R::LDiv => Binary(B::Divide, Long),
            R::FDiv => Binary(B::Divide, Float),
            R::DDiv => Binary(B::Divide, Double),
            R::IRem => Binary(B::Remainder, Int),
            R::LRem => Binary(B::Remainder, Long),
            R::FRem => Binary(B::Remainder, Float),
            R::DRem => Binary(B::Remainder, Double),
            R::IAnd => Binary(B::And, Int),
            R::LAnd => Binary(B::And, Long),
            R::IOr => Binary(B::Or, Int),
            R::LOr => Binary(B::Or, Long),
            R::IXor => Binary(B::Xor, Int),
            R::LXor => Binary(B::Xor, Long),
            R::IShL => Binary(B::ShiftLeft, Int),
            R::LShL => Binary(B::ShiftLeft, Long),
            R::IShR => Binary(B::ShiftRight, Int),
            R::LShR => Binary(B::ShiftRight, Long),
            R::IUShR => Binary(B::ShiftRightUnsigned, Int),
            R::LUShR => Binary(B::ShiftRightUnsigned, Long),
            R::INeg => Negate(Int),
            R::LNeg => Negate(Long),
            R::FNeg => Negate(Float),
            R::DNeg => Negate(Double),
            R::I2L => Convert(Int, Long),
            R::I2F => Convert(Int, Float),
            R::I2D => Convert(Int, Double),
            R::L2I => Convert(Long, Int),
            R::L2F => Convert(Long, Float),
            R::L2D => Convert(Long, Double),
            R::F2I => Convert(Float, Int),
            R::F2L => Convert(Float, Long),
            R::F2D => Convert(Float, Double),
            R::D2I => Convert(Double, Int),
            R::D2L => Convert(Double, Long),
            R::D2F => Convert(Double, Float),
            R::IfEq { offset } => IfZero(Relation::Equal, to(offset.into())),
            R::IfICmpEq { offset } => IfCompare(Relation::Equal, to(offset.into())),
            R::IfNe { offset } => IfZero(Relation::NotEqual, to(offset.into())),
            R::IfICmpNe { offset } => IfCompare(Relation::NotEqual, to(offset.into())),
            R::IfLt { offset } => IfZero(Relation::Less, to(offset.into())),
            R::IfICmpLt { offset } => IfCompare(Relation::Less, to(offset.into())),
            R::IfGe { offset } => IfZero(Relation::AtLeast, to(offset.into())),
            R::IfICmpGe { offset } => IfCompare(Relation::AtLeast, to(offset.into())),
            R::IfGt { offset } => IfZero(Relation::Greater, to(offset.into())),
            R::IfICmpGt { offset } => IfCompare(Relation::Greater, to(offset.into())),
            R::IfLe { offset } => IfZero(Relation::AtMost, to(offset.into())),
            R::IfICmpLe { offset } => IfCompare(Relation::AtMost, to(offset.into())),
            R::IfACmpEq { offset } => IfSame(true, to(offset.into())),
            R::IfACmpNe { offset } => IfSame(false, to(offset.into())),
            R::IfNull { offset } => IfNull(true, to(offset.into())),
            R::IfNonNull { offset } => IfNull(false, to(offset.into())),
            R::Goto { offset } => Goto(to(offset.into())),
            R::GotoW { offset } => Goto(to(offset)),
            R::LookupSwitch(it) => {
                Switch(it.pairs().map(|case| (case.key(), to(case.offset()))).collect(), to(it.default_offset()))
            }
            R::TableSwitch(it) => {
                // The parser's iterator does not end by itself after the largest int.
                let cases = (it.low()..=it.high()).zip(it.pairs());
                Switch(cases.map(|(key, case)| (key, to(case.offset()))).collect(), to(it.default_offset()))
            }
            R::IInc { index, value } => Increment(index.into(), value.into()),
            R::IIncW { index, value } => Increment(index.into(), value.into()),
            R::I2B => Narrow(Primitive::Byte),
            R::I2C => Narrow(Primitive::Char),
            R::I2S => Narrow(Primitive::Short),
            R::LCmp => Order(Long, 0),
            R::FCmpL => Order(Float, -1),
            R::FCmpG => Order(Float, 1),
            R::DCmpL => Order(Double, -1),
            R::DCmpG => Order(Double, 1),
            R::Pop => Pop(1),
            R::Pop2 => Pop(2),
            R::Dup => Duplicate(1, 1),
            R::DupX1 => Duplicate(1, 2),
            R::DupX2 => Duplicate(1, 3),
            R::Dup2 => Duplicate(2, 2),
            R::Dup2X1 => Duplicate(2, 3),
            R::Dup2X2 => Duplicate(2, 4),
            R::Swap => Swap,
            R::Return => Return { with_value: false },
            R::AReturn | R::IReturn | R::LReturn | R::FReturn | R::DReturn => Return { with_value: true },
            R::AThrow => Throw,
            R::GetStatic { index } => GetStatic(self.member(index)?),
            R::PutStatic { index } => PutStatic(self.member(index)?),
            R::GetField { index } => GetField(self.member(index)?),
            R::PutField { index } => PutField(self.member(index)?),
            R::InvokeVirtual { index } => Invoke(Invocation::Virtual, self.member(index)?),
            R::InvokeInterface { index, .. } => Invoke(Invocation::Virtual, self.member(index)?),
            R::InvokeSpecial { index } => Invoke(Invocation::Special, self.member(index)?),
            R::InvokeStatic { index } => Invoke(Invocation::Static, self.member(index)?),
            R::InvokeDynamic { index } => {
                let call = self.pool.get(index)?;
                InvokeDynamic(self.dynamic(call.bootstrap_method_attr, call.name_and_type, 0)?)
            }
            R::New { index } => New(self.class(index)?),
            R::NewArray { atype } => NewArray(array_descriptor(atype).into(), 1),
            R::ANewArray { index } => {
                let element = self.class(index)?;
                NewArray(
                    if element.starts_with('[') { format!("[{element}") } else { format!("[L{element};") }.into(),
                    1,
                )
            }
            R::MultiANewArray { index, dimensions } => NewArray(self.class(index)?, dimensions.into()),
            R::ArrayLength => ArrayLength,
            R::AALoad => ArrayLoad(None),
            R::BALoad | R::CALoad | R::SALoad | R::IALoad => ArrayLoad(Some(Int)),
            R::LALoad => ArrayLoad(Some(Long)),
            R::FALoad => ArrayLoad(Some(Float)),
            R::DALoad => ArrayLoad(Some(Double)),
            R::AAStore | R::BAStore | R::CAStore | R::SAStore | R::IAStore => ArrayStore,
            R::LAStore | R::FAStore | R::DAStore => ArrayStore,
            R::CheckCast { index } => Cast(self.class(index)?),
            R::InstanceOf { index } => InstanceOf(self.class(index)?),
            R::MonitorEnter | R::MonitorExit => Monitor,
            R::JSr { .. } | R::JSrW { .. } | R::Ret { .. } | R::RetW { .. } => {
                return Err(Unreadable::Unsupported(
                    "it has subroutines, from a compiler older than Java 6".to_owned(),
                ));
            }
        })
    }
}

fn array_descriptor(element: ArrayType) -> &'static str {
    match element {
        ArrayType::Boolean => "[Z",
        ArrayType::Byte => "[B",
        ArrayType::Char => "[C",
        ArrayType::Short => "[S",
        ArrayType::Int => "[I",
        ArrayType::Long => "[J",
        ArrayType::Float => "[F",
        ArrayType::Double => "[D",
    }
}
