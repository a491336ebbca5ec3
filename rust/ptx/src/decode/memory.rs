//! Loads, stores, atomics and address conversions. Cache hints are accepted and have no effect.

use super::operands::Fit;
use super::{Decoder, arithmetic, untyped};
use crate::code::{Atomic, Dest, Op, Source, Space, Special, Update, lanewise, window};
use crate::parse::tokens::Result;
use crate::real::{Arithmetic, Format, NEAREST};
use crate::types::{Type, on_halves};

const SCOPES: [&str; 4] = ["cta", "cluster", "gpu", "sys"];

impl Decoder<'_, '_> {
    fn space(&mut self) -> Space {
        let space = self.modifier(|name| match name {
            "global" => Some(Space::Global),
            "const" => Some(Space::Const),
            "shared" | "shared::cta" | "shared::cluster" => Some(Space::Shared),
            "local" => Some(Space::Local),
            "param" | "param::entry" | "param::func" => Some(Space::Parameter),
            _ => None,
        });
        space.unwrap_or(Space::Generic)
    }

    pub fn vector_length(&mut self) -> u32 {
        self.modifier(|name| name.strip_prefix('v')?.parse().ok().filter(|n| matches!(n, 2 | 4 | 8))).unwrap_or(1)
    }

    /// Takes the ordering and cache modifiers. Every access acquires or releases, which satisfies all orderings.
    fn access_hints(&mut self) {
        let orderings = ["volatile", "relaxed", "acquire", "release", "acq_rel", "cg", "cv"];
        while self.one_of(&orderings).is_some() {
            self.polls = true;
        }
        let is_cache_level = |name: &str| name.starts_with("L1::") || name.starts_with("L2::");
        while self.modifier(|name| (is_cache_level(name) && name != "L2::cache_hint").then_some(())).is_some() {}
        while self.one_of(&["weak", "mmio", "nc", "ca", "cs", "lu", "wb", "wt"]).is_some() {}
        self.one_of(&SCOPES);
    }

    fn cache_policy(&mut self) -> Result<()> {
        if self.flag("L2::cache_hint") { self.source(Type::B64).map(drop) } else { Ok(()) }
    }

    pub fn load_or_store(&mut self) -> Result<Op> {
        let (space, count, ty) = (self.space(), self.vector_length(), self.ty(|ty| ty != Type::PRED)?);
        self.access_hints();
        let op = if self.opcode == "st" {
            self.require(space != Space::Const)?;
            Op::Store { address: self.address(space)?, ty, sources: self.source_vector(count, ty, Fit::AtLeast)? }
        } else {
            Op::Load { dests: self.dest_vector(count, ty, Fit::AtLeast)?, address: self.address(space)?, ty }
        };
        self.cache_policy().map(|()| op)
    }

    /// `atom` and `red`.
    pub fn atomic(&mut self) -> Result<Op> {
        let (space, count, ty) = (self.space(), self.vector_length(), self.ty(|ty| ty.bits >= 16)?);
        self.require(matches!(space, Space::Generic | Space::Global | Space::Shared))?;
        self.access_hints();
        self.polls = self.opcode == "atom";
        let operation = self.need_one_of(&["add", "and", "or", "xor", "exch", "cas", "inc", "dec", "min", "max"])?;
        let update: Update = match (operation, ty.format()) {
            ("add", Some(format)) => self.atomic_real_add(ty, format),
            ("add", None) if arithmetic(ty) => Box::new(|[old, a, _], _| old.wrapping_add(a)),
            ("inc", None) if arithmetic(ty) => Box::new(|[old, limit, _], _| if old >= limit { 0 } else { old + 1 }),
            ("dec", None) if arithmetic(ty) => {
                Box::new(|[old, limit, _], _| if old == 0 || old > limit { limit } else { old - 1 })
            }
            ("min", None) if arithmetic(ty) => Box::new(move |[old, a, _], _| ty.number(old).min(ty.number(a)) as u64),
            ("max", None) if arithmetic(ty) => Box::new(move |[old, a, _], _| ty.number(old).max(ty.number(a)) as u64),
            ("and", _) if untyped(ty) => Box::new(|[old, a, _], _| old & a),
            ("or", _) if untyped(ty) => Box::new(|[old, a, _], _| old | a),
            ("xor", _) if untyped(ty) => Box::new(|[old, a, _], _| old ^ a),
            ("exch", _) if untyped(ty) => Box::new(|[_, a, _], _| a),
            ("cas", _) if untyped(ty) => Box::new(|[old, expected, new], _| if old == expected { new } else { old }),
            _ => return Err(self.refusal()),
        };
        let dests = match self.opcode {
            "atom" => self.dest_vector(count, ty, Fit::Exact)?,
            _ => vec![Dest::SINK; count as usize],
        };
        let address = self.address(space)?;
        let operands = self.source_vector(count, ty, Fit::Exact)?;
        let second = if operation == "cas" { self.source(ty)? } else { Source::Immediate(0) };
        self.cache_policy()?;
        let elements = dests.into_iter().zip(operands).map(|(dest, first)| (dest, [first, second])).collect();
        Ok(Op::Atomic(Box::new(Atomic { address, ty, elements, update })))
    }

    fn atomic_real_add(&mut self, ty: Type, format: Format) -> Update {
        let flushes_globally = format == Format::Single && !self.flag("noftz");
        self.flag("noftz");
        let add = move |[a, b]: [u64; 2]| format.compute(Arithmetic::Add, [a, b, 0], NEAREST);
        Box::new(move |[old, a, _], global| match ty.packed {
            true => on_halves([old, a], add),
            false if flushes_globally && global => format.flush(add([format.flush(old), format.flush(a)])),
            false => add([old, a]),
        })
    }

    /// `cvta` and `isspacep`. Only shared addresses differ from their generic form.
    pub fn address_space(&mut self) -> Result<Op> {
        let space = self.space();
        let base = match space {
            Space::Generic => return Err(self.refusal()),
            Space::Shared => window::SHARED,
            Space::Local => window::LOCAL,
            Space::Parameter => window::PARAMETER,
            Space::Global | Space::Const => 0,
        };
        if self.opcode == "isspacep" {
            if space == Space::Const {
                return Ok(Op::IsConstant { dest: self.dest(Type::PRED)?, address: self.source(Type::B64)? });
            }
            return self.compute(Type::PRED, &[Type::B64], move |[address, ..]| match window::of(address) {
                found if base != 0 => u64::from(found == base),
                found => u64::from(found != window::SHARED && found != window::LOCAL),
            });
        }
        let ty = self.ty(|ty| ty.is_integer() && ty.bits == 64)?;
        match (space, self.flag("to")) {
            (Space::Shared, true) => self.compute(ty, &[ty], move |[a, ..]| a.wrapping_sub(base)),
            (Space::Shared | Space::Local, false) => self.compute(ty, &[ty], move |[a, ..]| base | a & window::OFFSET),
            _ => self.compute(ty, &[ty], |[a, ..]| a),
        }
    }

    /// `alloca`, `stacksave` and `stackrestore`.
    pub fn stack(&mut self) -> Result<Op> {
        let ty = self.ty(|ty| ty.is_integer() && ty.bits >= 32)?;
        if self.opcode == "stackrestore" {
            return self.source(ty).map(Op::ShrinkStack);
        }
        let dest = self.dest(ty)?;
        if self.opcode == "stacksave" {
            let sources = vec![Source::Special(Special::StackEnd)];
            return Ok(Op::Compute { dest, sources, function: lanewise(|[end, ..]| end) });
        }
        let size = self.source(ty)?;
        let alignment = if self.has_more_operands() { self.immediate()? } else { 8 };
        let alignment = u16::try_from(alignment.max(8)).map_err(|_| self.refusal())?;
        Ok(Op::GrowStack { dest, size, alignment })
    }

    /// `cp.async`, which copies at once, so that waiting for it does nothing.
    pub fn async_copy(&mut self) -> Result<Op> {
        self.need_one_of(&["async"])?;
        match self.one_of(&["commit_group", "wait_all", "wait_group", "ca", "cg"]) {
            Some("commit_group" | "wait_all") => return Ok(Op::Nothing),
            Some("wait_group") => return self.immediate().map(|_| Op::Nothing),
            mode => self.require(mode.is_some())?,
        }
        let spaces = (self.space(), self.space());
        self.require(spaces == (Space::Shared, Space::Global))?;
        self.access_hints();
        let (to, from) = (Box::new(self.address(Space::Shared)?), Box::new(self.address(Space::Global)?));
        let size = self.immediate()?;
        self.require(matches!(size, 4 | 8 | 16))?;
        let valid = if self.has_more_operands() { self.source(Type::B32)? } else { Source::Immediate(size) };
        Ok(Op::Copy { to, from, size: size as u32, valid })
    }

    /// Fences, prefetches, `nanosleep` and `pmevent`.
    pub fn hint(&mut self) -> Result<Op> {
        match self.opcode {
            "membar" | "fence" => {
                self.one_of(&["sc", "acq_rel", "acquire", "release"]);
                let scoped = self.flag("gl") || self.one_of(&SCOPES).is_some();
                self.polls = true;
                return self.require(scoped).map(|()| Op::Fence);
            }
            "nanosleep" => {
                self.ty(|ty| ty.bits == 32)?;
                self.source(Type::B32)?;
                self.polls = true;
            }
            "pmevent" => {
                self.flag("mask");
                self.immediate()?;
            }
            _ => {
                let space = self.space();
                self.one_of(&["L1", "L2"]);
                self.access_hints();
                self.address(space)?;
            }
        }
        Ok(Op::Nothing)
    }
}
