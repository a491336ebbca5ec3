//! A method's instructions, with their control flow and the variables that are live at each.

use std::ops::Range;
use std::rc::Rc;

use super::Unreadable;
use crate::contract::{Invocation, Member, Name, Primitive};
use crate::flow::{Flow, Tangle};
use crate::ir::{Binary, Relation, Type};
use crate::limits;

#[derive(Clone, Debug)]
pub enum Constant {
    Number(Type, i64),
    String(Name),
    Class(Name),
    Handle(Invocation, Member),
    Getter(Member),
    Dynamic(Rc<DynamicCall>),
    Other,
}

#[derive(Debug)]
pub struct DynamicCall {
    pub name: Name,
    pub descriptor: Name,
    pub bootstrap: Member,
    pub arguments: Vec<Constant>,
}

/// The JVM's instructions, by family. A target is an index into [`Code::instructions`]; no type means a reference.
#[derive(Clone, Debug)]
pub enum Instruction {
    Nop,
    Null,
    Constant(Constant),
    Load(usize),
    Store(usize),
    Increment(usize, i32),
    /// So many words.
    Pop(usize),
    /// Copies the first number of words to below the second.
    Duplicate(usize, usize),
    Swap,
    Binary(Binary, Type),
    Negate(Type),
    Convert(Type, Type),
    Narrow(Primitive),
    Order(Type, i8),
    IfZero(Relation, usize),
    IfCompare(Relation, usize),
    IfSame(bool, usize),
    IfNull(bool, usize),
    Goto(usize),
    /// A static method's last call, if it is to itself: the arguments go to these locals, and it starts again.
    Restart(Vec<usize>),
    Switch(Vec<(i32, usize)>, usize),
    Return {
        with_value: bool,
    },
    Throw,
    GetStatic(Member),
    PutStatic(Member),
    GetField(Member),
    PutField(Member),
    Invoke(Invocation, Member),
    InvokeDynamic(Rc<DynamicCall>),
    New(Name),
    /// The array's descriptor, and how many lengths are given.
    NewArray(Name, usize),
    ArrayLength,
    ArrayLoad(Option<Type>),
    ArrayStore,
    Cast(Name),
    InstanceOf(Name),
    Monitor,
}

impl Instruction {
    pub(super) fn targets_mut(&mut self) -> Vec<&mut usize> {
        match self {
            Self::IfZero(_, to) | Self::IfCompare(_, to) | Self::IfSame(_, to) | Self::IfNull(_, to) => vec![to],
            Self::Goto(to) => vec![to],
            Self::Switch(cases, default) => cases.iter_mut().map(|(_, to)| to).chain([default]).collect(),
            _ => Vec::new(),
        }
    }

    fn falls_through(&self) -> bool {
        !matches!(self, Self::Goto(_) | Self::Restart(_) | Self::Switch(..) | Self::Return { .. } | Self::Throw)
    }

    fn can_throw(&self) -> bool {
        use Instruction::*;
        matches!(self, Binary(self::Binary::Divide | self::Binary::Remainder, _) | Throw | Cast(_) | NewArray(..))
            || matches!(self, GetField(_) | PutField(_) | Invoke(..) | InvokeDynamic(_))
            || matches!(self, ArrayLength | ArrayLoad(_) | ArrayStore)
    }
}

pub struct Handler {
    pub covers: Range<usize>,
    pub target: usize,
    /// `None` catches everything.
    pub class: Option<Name>,
}

pub struct Code {
    pub instructions: Vec<Instruction>,
    pub lines: Vec<Option<u16>>,
    pub handlers: Vec<Handler>,
    pub locals: usize,
    pub flow: Flow,
    /// A bit for each local, in a row for each instruction.
    live: Vec<u64>,
}

impl Code {
    pub(super) fn new(
        mut instructions: Vec<Instruction>,
        lines: Vec<Option<u16>>,
        handlers: Vec<Handler>,
        locals: usize,
    ) -> Result<Self, Unreadable> {
        let count = instructions.len();
        let mut successors = Vec::new();
        for (at, instruction) in instructions.iter_mut().enumerate() {
            let mut next = Vec::from_iter(instruction.falls_through().then_some(at + 1));
            next.extend(instruction.targets_mut().into_iter().map(|to| *to));
            if let Instruction::Restart(_) = instruction {
                next.push(0);
            }
            if instruction.can_throw() {
                next.extend(handlers.iter().filter(|it| it.covers.contains(&at)).map(|it| it.target));
            }
            if next.iter().any(|&to| to >= count) {
                return Err("the code runs past its end".into());
            }
            if let Instruction::Load(local) | Instruction::Store(local) | Instruction::Increment(local, _) = instruction
                && *local >= locals
            {
                return Err("a local variable does not exist".into());
            }
            successors.push(next);
        }
        if count == 0 {
            return Err("there is no code".into());
        }
        let flow = Flow::new(&successors).map_err(|tangle| {
            Unreadable::Unsupported(match tangle {
                Tangle::Irreducible => "it jumps into the middle of a loop, as a coroutine does".to_owned(),
                Tangle::TooDeep => format!("its loops are nested more than {} deep", limits::LOOP_DEPTH),
            })
        })?;
        let mut code = Self { instructions, lines, handlers, locals, flow, live: Vec::new() };
        code.find_live_locals(&successors);
        Ok(code)
    }

    pub fn is_live(&self, at: usize, local: usize) -> bool {
        self.live[at * self.locals.div_ceil(64) + local / 64] >> (local % 64) & 1 == 1
    }

    fn find_live_locals(&mut self, successors: &[Vec<usize>]) {
        let words = self.locals.div_ceil(64);
        self.live = vec![0; words * self.instructions.len()];
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &at in self.flow.order.iter().rev() {
                for word in 0..words {
                    let mut bits = successors[at].iter().fold(0, |bits, next| bits | self.live[next * words + word]);
                    match self.instructions[at] {
                        Instruction::Load(local) | Instruction::Increment(local, _) if local / 64 == word => {
                            bits |= 1 << (local % 64);
                        }
                        Instruction::Store(local) if local / 64 == word => bits &= !(1 << (local % 64)),
                        _ => {}
                    }
                    changed |= std::mem::replace(&mut self.live[at * words + word], bits) != bits;
                }
            }
        }
    }
}
