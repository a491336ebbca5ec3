//! The type, name and initial value in the declaration of a variable or parameter.

use super::symbols::Symbols;
use super::tokens::{Result, Token, Tokens};
use crate::code::{Initial, SymbolId};
use crate::types::Type;

const MAX_ALIGNMENT: u64 = 1 << 16;
const MAX_VARIABLE_BYTES: u64 = 1 << 40;
const MAX_DIMENSIONS: usize = 16;

/// What stands between the state space and the name.
#[derive(Clone, Copy)]
pub struct Layout {
    pub ty: Type,
    /// The length of a vector type, or 1.
    pub vector: u32,
    pub alignment: u64,
    pub managed: bool,
}

pub struct Declarator<'a> {
    pub name: &'a str,
    /// In bytes; 0 for an array without a length.
    pub size: u64,
    /// Outermost first, with a vector's length last.
    dimensions: Vec<u64>,
}

impl<'a> Tokens<'a> {
    pub fn layout(&mut self) -> Result<Layout> {
        let (mut ty, mut vector, mut alignment, mut managed, mut pointer) = (None, 1, 1, false, false);
        while let Token::Dotted(word) = self.next {
            let token = self.take();
            match word {
                "align" => {
                    let value = self.plain_integer()?;
                    if !value.is_power_of_two() || value > MAX_ALIGNMENT {
                        return Err(self.invalid(format!("alignment {value} is no power of two up to {MAX_ALIGNMENT}")));
                    }
                    // After `.ptr` it describes the memory pointed to.
                    alignment = if pointer { alignment } else { value };
                }
                "v2" => vector = 2,
                "v4" => vector = 4,
                "ptr" => pointer = true,
                "global" | "shared" | "const" | "local" if pointer => {}
                "attribute" => {
                    self.expect_mark(b'(')?;
                    managed = self.next == Token::Dotted("managed");
                    self.skip_past(b')')?;
                }
                "texref" | "surfref" | "samplerref" | "b128" => return Err(self.unsupported(token)),
                _ if ty.is_none() && Type::named(word).is_some() => ty = Type::named(word),
                _ => return Err(self.invalid(format!("unexpected {token} in a declaration"))),
            }
        }
        let ty = ty.ok_or_else(|| self.expected("a type"))?;
        Ok(Layout { ty, vector, alignment: alignment.max((ty.bytes() * vector).into()), managed })
    }

    pub fn declarator(&mut self, layout: Layout) -> Result<Declarator<'a>> {
        let name = self.name()?;
        let mut dimensions = Vec::new();
        while dimensions.len() < MAX_DIMENSIONS && self.accept_mark(b'[') {
            dimensions.push(if self.next == Token::Mark(b']') { 0 } else { self.integer()? });
            self.expect_mark(b']')?;
        }
        dimensions.extend((layout.vector > 1).then_some(u64::from(layout.vector)));
        let bytes = u64::from(layout.ty.bytes());
        if dimensions.iter().fold(bytes, |size, &length| size.saturating_mul(length.max(1))) > MAX_VARIABLE_BYTES {
            return Err(self.invalid(format!("`{name}` is larger than {MAX_VARIABLE_BYTES} bytes")));
        }
        Ok(Declarator { name, size: bytes * dimensions.iter().product::<u64>(), dimensions })
    }

    /// Parses what follows `=`, and gives an array without a length its size.
    pub fn initializer(
        &mut self,
        ty: Type,
        declarator: &mut Declarator<'a>,
        symbols: &mut Symbols<'a>,
    ) -> Result<Vec<Initial>> {
        let mut initializer = Initializer { ty, symbols, initials: Vec::new() };
        let end = initializer.value(self, &declarator.dimensions, 0)?;
        declarator.size = declarator.size.max(end);
        Ok(initializer.initials)
    }
}

struct Initializer<'s, 'a> {
    ty: Type,
    symbols: &'s mut Symbols<'a>,
    initials: Vec<Initial>,
}

impl<'a> Initializer<'_, 'a> {
    /// Returns the offset after the last element given.
    fn value(&mut self, tokens: &mut Tokens<'a>, dimensions: &[u64], mut offset: u64) -> Result<u64> {
        let Some((&length, inner)) = dimensions.split_first() else { return self.scalar(tokens, offset) };
        let stride = u64::from(self.ty.bytes()) * inner.iter().product::<u64>();
        let end = if length == 0 { MAX_VARIABLE_BYTES } else { offset + length * stride };
        tokens.expect_mark(b'{')?;
        tokens.list(b'}', |tokens| {
            if stride == 0 || offset >= end {
                return Err(tokens.invalid("more initial values than the array holds"));
            }
            self.value(tokens, inner, offset)?;
            offset += stride;
            Ok(())
        })?;
        Ok(offset)
    }

    fn scalar(&mut self, tokens: &mut Tokens<'a>, offset: u64) -> Result<u64> {
        let mut ahead = tokens.clone();
        // `0xff00(address)` picks one byte of an address.
        let (shift, (symbol, value)) = if matches!(ahead.take(), Token::Number(_)) && ahead.accept_mark(b'(') {
            let shift = tokens.plain_integer()?.trailing_zeros() % 64;
            tokens.take();
            let masked = self.address_or_constant(tokens, Type::B64)?;
            tokens.expect_mark(b')')?;
            (shift, masked)
        } else {
            (0, self.address_or_constant(tokens, self.ty)?)
        };
        if symbol.is_some() || value != 0 {
            self.initials.push(Initial { offset, size: self.ty.bytes(), value, symbol, shift });
        }
        Ok(offset + u64::from(self.ty.bytes()))
    }

    fn address_or_constant(&mut self, tokens: &mut Tokens<'a>, ty: Type) -> Result<(Option<SymbolId>, u64)> {
        if tokens.at_constant() {
            return Ok((None, tokens.constant(ty)?));
        }
        let mut name = tokens.name()?;
        if name == "generic" && tokens.accept_mark(b'(') {
            name = tokens.name()?;
            tokens.expect_mark(b')')?;
        }
        let symbol = self.symbols.find(name).ok_or_else(|| tokens.invalid(format!("`{name}` is not declared")))?;
        self.symbols.note_use(symbol, tokens.line, true);
        Ok((Some(symbol), tokens.offset()?))
    }
}
