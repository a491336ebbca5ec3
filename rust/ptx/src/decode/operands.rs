//! Reads operands and checks the widths of their registers.

use super::{Decoder, special};
use crate::code::{Address, Definition, Dest, Slot, Source, Space, SymbolId, window};
use crate::parse::scope::Binding;
use crate::parse::symbols::Linkage;
use crate::parse::tokens::{Result, Token};
use crate::types::Type;

/// How a register's width must relate to the instruction's type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    Exact,
    /// Loads, stores and conversions also take wider registers.
    AtLeast,
}

/// What a name stands for, with a vector's component already picked.
enum Named {
    Register(u32, u32),
    Value(Source),
}

fn dest(register: u32, bits: u32) -> Dest {
    Dest { register, mask: u64::MAX >> (64 - bits) }
}

impl<'a> Decoder<'_, 'a> {
    /// Takes the comma before each operand but the first.
    pub fn begin_operand(&mut self) -> Result<()> {
        if std::mem::take(&mut self.at_first_operand) { Ok(()) } else { self.tokens.expect_mark(b',') }
    }

    pub fn has_more_operands(&self) -> bool {
        self.tokens.next == Token::Mark(b',')
    }

    /// The token that starts the next operand, which is not the first.
    pub fn peek_operand(&self) -> Token<'a> {
        let mut ahead = self.tokens.clone();
        ahead.take();
        ahead.next
    }

    pub fn binding(&mut self, name: &'a str) -> Result<Binding> {
        let binding = self.scopes.find(name, self.tokens)?.or_else(|| self.symbols.find(name).map(Binding::Symbol));
        binding.ok_or_else(|| match special::is_not_modelled(name) {
            true => self.tokens.unsupported(format_args!("special register `{name}`")),
            false => self.tokens.invalid(format!("{} is not declared", Token::Name(name))),
        })
    }

    pub fn use_symbol(&mut self, symbol: SymbolId, address_taken: bool) -> Source {
        self.symbols.note_use(symbol, self.tokens.line, address_taken);
        self.scopes.function.uses.push(symbol);
        Source::Symbol(symbol, 0)
    }

    fn named(&mut self) -> Result<Named> {
        let name = self.tokens.name()?;
        let component = match self.tokens.next {
            Token::Dotted(letter) => {
                let token = self.tokens.take();
                let index = ["x", "y", "z", "w", "r", "g", "b", "a"].iter().position(|&known| known == letter);
                Some(index.ok_or_else(|| self.tokens.unsupported(format_args!("operand selector {token}")))? % 4)
            }
            _ => None,
        };
        if name == special::RESERVED_SHARED {
            let symbol = self.symbols.declare(name, Linkage::Weak);
            self.symbols.define(
                symbol,
                Definition::Shared { size: 1024, alignment: 16 },
                Linkage::Weak,
                self.tokens,
            )?;
        }
        if self.scopes.find(name, self.tokens)?.is_none()
            && let Some(source) = special::register(name, component)
        {
            return Ok(Named::Value(source));
        }
        Ok(match (self.binding(name)?, component) {
            (Binding::Register { first, bits, vector: 1 }, None) => Named::Register(first, bits),
            (Binding::Register { first, bits, vector }, Some(index)) if vector > 1 && (index as u32) < vector => {
                Named::Register(first + index as u32, bits)
            }
            (Binding::Frame { offset, .. }, None) => Named::Value(Source::Frame(offset.into())),
            (Binding::KernelParameter(offset), None) => Named::Value(Source::Immediate(window::PARAMETER + offset)),
            (Binding::Symbol(symbol), None) => Named::Value(self.use_symbol(symbol, true)),
            _ => return Err(self.tokens.invalid(format!("`{name}` is no scalar operand"))),
        })
    }

    fn check_width(&self, bits: u32, ty: Type, fit: Fit) -> Result<()> {
        if bits == ty.bits || (fit == Fit::AtLeast && bits > ty.bits) {
            return Ok(());
        }
        let describe = |bits| if bits == 1 { "a predicate".to_owned() } else { format!("a {bits}-bit register") };
        Err(self.tokens.invalid(format!("`{}` needs {}, not {}", self.spelling(), describe(ty.bits), describe(bits))))
    }

    fn register(&mut self, ty: Type, fit: Fit) -> Result<(u32, u32)> {
        let token = self.tokens.next;
        match self.named()? {
            Named::Register(register, bits) => self.check_width(bits, ty, fit).map(|()| (register, bits)),
            Named::Value(_) => Err(self.tokens.invalid(format!("expected a register, found {token}"))),
        }
    }

    pub fn guard(&mut self) -> Result<Source> {
        let negated = self.tokens.accept_mark(b'!');
        let (register, _) = self.register(Type::PRED, Fit::Exact)?;
        Ok(if negated { Source::Not(register) } else { Source::Register(register) })
    }

    /// A destination without the comma before it.
    pub fn bare_dest(&mut self, ty: Type, fit: Fit) -> Result<Dest> {
        if self.tokens.accept(Token::Name("_")) {
            return Ok(Dest::SINK);
        }
        self.register(ty, fit).map(|(register, bits)| dest(register, bits))
    }

    /// A source without the comma before it.
    pub fn bare_source(&mut self, ty: Type, fit: Fit) -> Result<Source> {
        if self.tokens.at_constant() {
            return self.tokens.constant(ty).map(Source::Immediate);
        }
        if ty == Type::PRED {
            return self.guard();
        }
        Ok(match self.named()? {
            Named::Register(register, bits) => self.check_width(bits, ty, fit).map(|()| Source::Register(register))?,
            Named::Value(Source::Symbol(symbol, _)) => Source::Symbol(symbol, self.tokens.offset()?),
            Named::Value(Source::Frame(offset)) => Source::Frame(offset.wrapping_add(self.tokens.offset()?)),
            Named::Value(Source::Immediate(value)) => Source::Immediate(value.wrapping_add(self.tokens.offset()?)),
            Named::Value(source) => source,
        })
    }

    pub fn dest(&mut self, ty: Type) -> Result<Dest> {
        self.begin_operand()?;
        self.bare_dest(ty, Fit::Exact)
    }

    /// The `|p` after a destination, if there is one.
    pub fn second_dest(&mut self) -> Result<Dest> {
        if self.tokens.accept_mark(b'|') { self.bare_dest(Type::PRED, Fit::Exact) } else { Ok(Dest::SINK) }
    }

    pub fn source(&mut self, ty: Type) -> Result<Source> {
        self.begin_operand()?;
        self.bare_source(ty, Fit::Exact)
    }

    pub fn sources(&mut self, types: &[Type]) -> Result<Vec<Source>> {
        types.iter().map(|&ty| self.source(ty)).collect()
    }

    pub fn immediate(&mut self) -> Result<u64> {
        self.begin_operand()?;
        self.tokens.integer()
    }

    pub fn dest_vector(&mut self, count: u32, ty: Type, fit: Fit) -> Result<Vec<Dest>> {
        self.vector(count, ty, fit, Self::bare_dest, dest)
    }

    pub fn source_vector(&mut self, count: u32, ty: Type, fit: Fit) -> Result<Vec<Source>> {
        self.vector(count, ty, fit, Self::bare_source, |register, _| Source::Register(register))
    }

    /// `{a, b}`, a vector register, or one scalar if `count` is 1.
    fn vector<T>(
        &mut self,
        count: u32,
        ty: Type,
        fit: Fit,
        element: fn(&mut Self, Type, Fit) -> Result<T>,
        of_register: fn(u32, u32) -> T,
    ) -> Result<Vec<T>> {
        self.begin_operand()?;
        if self.tokens.accept_mark(b'{') {
            self.at_first_operand = true;
            let elements = (0..count).map(|_| self.begin_operand().and_then(|()| element(self, ty, fit)));
            let elements = elements.collect::<Result<_>>()?;
            return self.tokens.expect_mark(b'}').map(|()| elements);
        }
        if count == 1 {
            return Ok(vec![element(self, ty, fit)?]);
        }
        let name = self.tokens.name()?;
        match self.binding(name)? {
            Binding::Register { first, bits, vector } if vector == count => {
                self.check_width(bits, ty, fit)?;
                Ok((first..first + count).map(|register| of_register(register, bits)).collect())
            }
            _ => Err(self.tokens.invalid(format!("`{name}` is no vector of {count} elements"))),
        }
    }

    /// `[base]` or `[base+offset]`.
    pub fn address(&mut self, mut space: Space) -> Result<Address> {
        self.begin_operand()?;
        self.tokens.expect_mark(b'[')?;
        let base = match self.tokens.at_constant() {
            true => Source::Immediate(self.tokens.integer()?),
            false => match self.named()? {
                Named::Register(register, bits) => {
                    self.check_width(bits, Type::B32, Fit::AtLeast).map(|()| Source::Register(register))?
                }
                Named::Value(source) => source,
            },
        };
        if space == Space::Generic && matches!(base, Source::Symbol(symbol, _) if self.symbols.is_shared(symbol)) {
            space = Space::Shared;
        }
        let offset = self.tokens.offset()?;
        self.tokens.expect_mark(b']')?;
        Ok(Address { space, base, offset })
    }

    /// The parenthesized results or arguments of a call.
    pub fn slots(&mut self) -> Result<Vec<Slot>> {
        self.begin_operand()?;
        self.tokens.expect_mark(b'(')?;
        let mut slots = Vec::new();
        while !self.tokens.accept_mark(b')') {
            if !slots.is_empty() {
                self.tokens.expect_mark(b',')?;
            }
            if self.tokens.at_constant() {
                slots.push(Slot::Immediate(self.tokens.integer()?));
                continue;
            }
            let name = self.tokens.name()?;
            slots.push(match self.binding(name)? {
                Binding::Frame { offset, size } => Slot::Frame { offset, size },
                Binding::Register { first, bits, vector: 1 } => Slot::Register(dest(first, bits)),
                _ => return Err(self.tokens.invalid(format!("`{name}` cannot be passed in a call"))),
            });
        }
        Ok(slots)
    }
}
