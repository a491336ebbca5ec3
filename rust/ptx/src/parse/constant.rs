//! Literals and integer constant expressions.

use super::tokens::{Result, Token, Tokens};
use crate::code::WARP_SIZE;
use crate::real::{Format, NEAREST};
use crate::types::{Class, Type};

const MAX_NESTING: u32 = 32;

/// Operators that bind more tightly come later.
const OPERATORS: [&[u8]; 6] = [b"|", b"^", b"&", b"<>", b"+-", b"*/"];

#[derive(Clone, Copy)]
enum Constant {
    Integer(u64),
    Real(Format, u64),
}

fn literal(text: &str) -> Option<Constant> {
    let integer = |digits: &str, radix| u64::from_str_radix(digits.strip_suffix('U').unwrap_or(digits), radix).ok();
    match text.as_bytes() {
        [b'0', b'f' | b'F', ..] if text.len() == 10 => Some(Constant::Real(Format::Single, integer(&text[2..], 16)?)),
        [b'0', b'd' | b'D', ..] if text.len() == 18 => Some(Constant::Real(Format::Double, integer(&text[2..], 16)?)),
        [b'0', b'x' | b'X', ..] => integer(&text[2..], 16).map(Constant::Integer),
        [b'0', b'b' | b'B', ..] => integer(&text[2..], 2).map(Constant::Integer),
        _ if text.contains(['.', 'e', 'E']) => {
            Some(Constant::Real(Format::Double, text.parse::<f64>().ok()?.to_bits()))
        }
        [b'0', ..] => integer(text, 8).map(Constant::Integer),
        _ => integer(text, 10).map(Constant::Integer),
    }
}

impl Tokens<'_> {
    pub fn at_constant(&self) -> bool {
        matches!(self.next, Token::Number(_) | Token::Mark(b'-' | b'+' | b'~' | b'(') | Token::Name("WARP_SZ"))
    }

    pub fn integer(&mut self) -> Result<u64> {
        self.constant(Type::B64)
    }

    /// One integer without operators, where `>` or `(` may follow.
    pub fn plain_integer(&mut self) -> Result<u64> {
        match self.operand(0)? {
            Constant::Integer(value) => Ok(value),
            Constant::Real(..) => Err(self.invalid("expected an integer, found a floating-point number")),
        }
    }

    /// The bits of a constant of the given type.
    pub fn constant(&mut self, ty: Type) -> Result<u64> {
        match (self.expression(0, 0)?, ty.class) {
            (Constant::Integer(value), Class::Predicate) => Ok(u64::from(value != 0)),
            (Constant::Integer(value), Class::Real(format)) => {
                Ok(format.encode_integer((value as i64).into(), NEAREST))
            }
            (Constant::Integer(value), _) => Ok(value & ty.mask()),
            (Constant::Real(from, bits), Class::Real(to)) if from != to => Ok(to.encode(from.decode(bits), NEAREST)),
            (Constant::Real(from, bits), Class::Real(_) | Class::Bits) if from.bits() == ty.bits => Ok(bits),
            (Constant::Real(from, bits), Class::Bits) if ty.bits == 32 => {
                Ok(Format::Single.encode(from.decode(bits), NEAREST))
            }
            _ => Err(self.invalid("expected an integer, found a floating-point number")),
        }
    }

    /// `+N` or `-N` after a name, or 0.
    pub fn offset(&mut self) -> Result<u64> {
        if matches!(self.next, Token::Mark(b'+' | b'-')) { self.integer() } else { Ok(0) }
    }

    fn expression(&mut self, level: usize, depth: u32) -> Result<Constant> {
        let Some(operators) = OPERATORS.get(level) else { return self.operand(depth) };
        let mut left = self.expression(level + 1, depth)?;
        while let Token::Mark(operator) = self.next
            && operators.contains(&operator)
        {
            self.take();
            if matches!(operator, b'<' | b'>') {
                self.expect_mark(operator)?;
            }
            let (Constant::Integer(a), Constant::Integer(b)) = (left, self.expression(level + 1, depth)?) else {
                return Err(self.unsupported("arithmetic on floating-point constants"));
            };
            left = Constant::Integer(match operator {
                b'|' => a | b,
                b'^' => a ^ b,
                b'&' => a & b,
                b'<' => a.unbounded_shl(b as u32),
                b'>' => (a as i64).unbounded_shr(b as u32) as u64,
                b'+' => a.wrapping_add(b),
                b'-' => a.wrapping_sub(b),
                b'*' => a.wrapping_mul(b),
                _ => (a as i64).checked_div(b as i64).ok_or_else(|| self.invalid("division by zero"))? as u64,
            });
        }
        Ok(left)
    }

    fn operand(&mut self, depth: u32) -> Result<Constant> {
        if depth > MAX_NESTING {
            return Err(self.unsupported(format_args!("an expression nested more than {MAX_NESTING} deep")));
        }
        if !self.at_constant() {
            return Err(self.expected("a number"));
        }
        match self.take() {
            token @ Token::Number(text) => literal(text).ok_or_else(|| self.invalid(format!("{token} is no number"))),
            Token::Mark(b'(') => {
                let inner = self.expression(0, depth + 1)?;
                self.expect_mark(b')').map(|()| inner)
            }
            Token::Mark(operator) => match (operator, self.operand(depth + 1)?) {
                (b'+', inner) => Ok(inner),
                (b'-', Constant::Integer(value)) => Ok(Constant::Integer(value.wrapping_neg())),
                (b'-', Constant::Real(format, bits)) => Ok(Constant::Real(format, bits ^ format.sign())),
                (_, Constant::Integer(value)) => Ok(Constant::Integer(!value)),
                (_, Constant::Real(..)) => Err(self.invalid("`~` needs an integer")),
            },
            _ => Ok(Constant::Integer(WARP_SIZE as u64)),
        }
    }
}
