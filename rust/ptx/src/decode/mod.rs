//! Turns one instruction into an [`Op`]. Each family takes the modifiers it knows, and any left over are refused.

mod bits;
mod collective;
mod compare;
mod control;
mod convert;
mod float;
mod integer;
mod memory;
mod operands;
mod special;
mod video;

use crate::ParseError;
use crate::code::{Instruction, Op, Origin, lanewise};
use crate::parse::scope::Scopes;
use crate::parse::symbols::Symbols;
use crate::parse::tokens::{Result, Token, Tokens};
use crate::real::{NEAREST, Round};
use crate::types::{Class, Type};

const MAX_MODIFIERS: usize = 16;

/// Instructions of the PTX ISA that are not modelled, as opposed to misspellings.
const NOT_MODELLED: &str = "applypriority clusterlaunchcontrol createpolicy discard elect getctarank griddepcontrol \
    istypep ldmatrix mapa mbarrier mma movmatrix multimem setmaxnreg stmatrix suld suq sured sust tcgen05 tensormap \
    tex tld4 txq vmad vshl vshr wgmma wmma";

struct Decoder<'p, 'a> {
    tokens: &'p mut Tokens<'a>,
    scopes: &'p mut Scopes<'a>,
    symbols: &'p mut Symbols<'a>,
    opcode: &'a str,
    /// Each with whether it has been taken.
    modifiers: Vec<(&'a str, bool)>,
    at_first_operand: bool,
    polls: bool,
}

pub fn instruction<'a>(
    tokens: &mut Tokens<'a>,
    scopes: &mut Scopes<'a>,
    symbols: &mut Symbols<'a>,
    origin: Origin,
) -> Result<Instruction> {
    let mut decoder =
        Decoder { tokens, scopes, symbols, opcode: "@", modifiers: Vec::new(), at_first_operand: true, polls: false };
    let guard = if decoder.tokens.accept_mark(b'@') { Some(decoder.guard()?) } else { None };
    decoder.opcode = decoder.tokens.name()?;
    while let Token::Dotted(modifier) = decoder.tokens.next
        && decoder.modifiers.len() < MAX_MODIFIERS
    {
        decoder.modifiers.push((modifier, false));
        decoder.tokens.take();
    }
    let op = decoder.op()?;
    decoder.require(decoder.modifiers.iter().all(|&(_, taken)| taken))?;
    decoder.tokens.expect_mark(b';')?;
    Ok(Instruction { op, guard, origin, labelled: false, polls: decoder.polls })
}

impl<'a> Decoder<'_, 'a> {
    fn op(&mut self) -> Result<Op> {
        let real = self.modifiers.iter().any(|(name, _)| Type::named(name).is_some_and(|ty| ty.format().is_some()));
        match self.opcode {
            "add" | "sub" | "mul" | "mad" | "fma" | "div" if real => self.real_arithmetic(),
            "abs" | "neg" | "copysign" if real => self.real_sign(),
            "min" | "max" if real => self.real_extreme(),
            "rcp" | "sqrt" | "rsqrt" | "sin" | "cos" | "lg2" | "ex2" | "tanh" => self.real_function(),
            "add" | "sub" | "addc" | "subc" => self.add(),
            "mul" | "mad" | "madc" | "mul24" | "mad24" => self.multiply(),
            "div" | "rem" | "abs" | "neg" | "sad" => self.integer_function(),
            "min" | "max" => self.integer_extreme(),
            "dp4a" | "dp2a" => self.dot_product(),
            "and" | "or" | "xor" | "not" | "cnot" | "lop3" => self.logic(),
            "shl" | "shr" => self.shift(),
            "shf" => self.funnel_shift(),
            "popc" | "clz" | "bfind" | "brev" | "fns" => self.bit_search(),
            "bfe" | "bfi" | "bmsk" | "szext" => self.bit_field(),
            "prmt" => self.permute(),
            "set" | "setp" => self.compare(),
            "selp" | "slct" => self.select(),
            "testp" => self.classify(),
            "mov" => self.mov(),
            "cvt" => self.convert(),
            "ld" | "ldu" | "st" => self.load_or_store(),
            "atom" | "red" => self.atomic(),
            "cvta" | "isspacep" => self.address_space(),
            "alloca" | "stacksave" | "stackrestore" => self.stack(),
            "cp" => self.async_copy(),
            "membar" | "fence" | "prefetch" | "prefetchu" | "nanosleep" | "pmevent" => self.hint(),
            "bra" | "brx" | "ret" | "exit" | "trap" | "brkpt" => self.jump(),
            "call" => self.call(),
            "bar" | "barrier" => self.barrier(),
            "shfl" => self.shuffle(),
            "vote" | "match" | "redux" | "activemask" => self.survey(),
            name if NOT_MODELLED.split(' ').any(|known| known == name) => Err(self.refusal()),
            name if name.starts_with('v') => self.video(),
            _ => Err(self.unknown()),
        }
    }

    fn spelling(&self) -> String {
        self.modifiers.iter().fold(self.opcode.to_owned(), |text, (modifier, _)| text + "." + modifier)
    }

    fn unknown(&self) -> ParseError {
        self.tokens.invalid(format!("unknown instruction `{:.80}`", self.spelling()))
    }

    fn refusal(&self) -> ParseError {
        self.tokens.unsupported(format_args!("instruction `{:.200}`", self.spelling()))
    }

    /// Refuses this form of the instruction unless `condition` holds.
    fn require(&self, condition: bool) -> Result<()> {
        if condition { Ok(()) } else { Err(self.refusal()) }
    }

    /// Takes the first remaining modifier to which `meaning` gives one.
    fn modifier<T>(&mut self, meaning: impl Fn(&'a str) -> Option<T>) -> Option<T> {
        self.modifiers.iter_mut().filter(|(_, taken)| !taken).find_map(|(name, taken)| {
            let value = meaning(name);
            *taken = value.is_some();
            value
        })
    }

    fn one_of(&mut self, names: &[&'static str]) -> Option<&'static str> {
        self.modifier(|name| names.iter().copied().find(|&known| known == name))
    }

    fn need_one_of(&mut self, names: &[&'static str]) -> Result<&'static str> {
        self.one_of(names).ok_or_else(|| self.refusal())
    }

    /// Looks for a modifier without taking it.
    fn has(&self, name: &'static str) -> bool {
        self.modifiers.contains(&(name, false))
    }

    fn flag(&mut self, name: &'static str) -> bool {
        self.one_of(&[name]).is_some()
    }

    /// Takes the next type, which must be `allowed`.
    fn ty(&mut self, allowed: impl Fn(Type) -> bool) -> Result<Type> {
        self.modifier(Type::named).filter(|&ty| allowed(ty)).ok_or_else(|| self.refusal())
    }

    /// Takes `rn`, `rz`, `rm` or `rp`, followed by `suffix`.
    fn rounding(&mut self, suffix: &str) -> Option<Round> {
        self.modifier(|name| match name.strip_suffix(suffix)? {
            "rn" => Some(NEAREST),
            "rz" => Some(Round::TowardZero),
            "rm" => Some(Round::TowardNegative),
            "rp" => Some(Round::TowardPositive),
            _ => None,
        })
    }

    /// Reads a destination and sources of the given types, for an instruction that is a pure function of them.
    fn compute(
        &mut self,
        result: Type,
        operands: &[Type],
        function: impl Fn([u64; 4]) -> u64 + Send + Sync + 'static,
    ) -> Result<Op> {
        Ok(Op::Compute { dest: self.dest(result)?, sources: self.sources(operands)?, function: lanewise(function) })
    }
}

/// The types of integer arithmetic.
fn arithmetic(ty: Type) -> bool {
    ty.is_integer() && ty.bits >= 16
}

/// `b16`, `b32` and `b64`.
fn untyped(ty: Type) -> bool {
    ty.class == Class::Bits && ty.bits >= 16 && !ty.packed
}
