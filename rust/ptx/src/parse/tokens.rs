//! Splits PTX text into tokens. It works on bytes, so comments and strings may be in any encoding.

use std::fmt;

use crate::{ParseError, ParseErrorKind};

pub type Result<T> = std::result::Result<T, ParseError>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    Name(&'a str),
    /// A directive, modifier or component, without its dot.
    Dotted(&'a str),
    Number(&'a str),
    /// A string, with its escapes as they are.
    Text(&'a [u8]),
    Mark(u8),
    /// A comment or string that lacks its end.
    Unterminated,
    End,
}

impl fmt::Display for Token<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Token::Name(text) | Token::Number(text) => write!(f, "`{text:.80}`"),
            Token::Dotted(text) => write!(f, "`.{text:.80}`"),
            Token::Text(_) => f.write_str("a string"),
            Token::Mark(byte) if byte.is_ascii_graphic() => write!(f, "`{}`", char::from(*byte)),
            Token::Mark(byte) => write!(f, "the byte {byte:#04x}"),
            Token::Unterminated => f.write_str("a comment or string without an end"),
            Token::End => f.write_str("the end of the text"),
        }
    }
}

#[derive(Clone)]
pub struct Tokens<'a> {
    rest: &'a [u8],
    pub next: Token<'a>,
    /// The line of `next`.
    pub line: u32,
    /// The line of the last token taken.
    last_line: u32,
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        let mut tokens = Tokens { rest: text, next: Token::End, line: 1, last_line: 1 };
        tokens.take();
        tokens
    }

    pub fn take(&mut self) -> Token<'a> {
        self.last_line = self.line;
        let following = self.scan();
        std::mem::replace(&mut self.next, following)
    }

    fn scan(&mut self) -> Token<'a> {
        loop {
            let rest = self.rest;
            let blank = match rest {
                [] => return Token::End,
                [byte, ..] if byte.is_ascii_whitespace() => 1,
                [b'/', b'/', ..] => rest.iter().position(|&byte| byte == b'\n').unwrap_or(rest.len()),
                [b'/', b'*', body @ ..] => match body.windows(2).position(|pair| pair == b"*/") {
                    Some(length) => length + 4,
                    None => return Token::Unterminated,
                },
                [b'"', ..] => return self.scan_text(),
                [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', b'0'..=b'9' | b';' | b',', ..] => return self.scan_number(),
                [b'.', byte, ..] if is_name_byte(*byte) => return Token::Dotted(&self.scan_word(true)[1..]),
                [b'%', byte, ..] | [byte, ..] if is_name_byte(*byte) => return Token::Name(self.scan_word(false)),
                [byte, tail @ ..] => {
                    self.rest = tail;
                    return Token::Mark(*byte);
                }
            };
            self.line += rest[..blank].iter().filter(|&&byte| byte == b'\n').count() as u32;
            self.rest = &rest[blank..];
        }
    }

    fn cut(&mut self, length: usize) -> &'a str {
        let (word, rest) = self.rest.split_at(length);
        self.rest = rest;
        str::from_utf8(word).expect("words are ASCII")
    }

    fn scan_word(&mut self, qualified: bool) -> &'a str {
        let mut length = 1;
        loop {
            length += match self.rest[length..] {
                [byte, ..] if is_name_byte(byte) => 1,
                [b':', b':', ..] if qualified => 2,
                _ => return self.cut(length),
            };
        }
    }

    fn scan_number(&mut self) -> Token<'a> {
        let decimal = !matches!(self.rest, [b'0', b'x' | b'X' | b'f' | b'F' | b'd' | b'D', ..]);
        let continues = |pair: &&[u8]| match **pair {
            [b'e' | b'E', b'+' | b'-'] => decimal,
            _ => pair[1].is_ascii_alphanumeric() || pair[1] == b'.',
        };
        Token::Number(self.cut(1 + self.rest.windows(2).take_while(continues).count()))
    }

    fn scan_text(&mut self) -> Token<'a> {
        let mut rest = &self.rest[1..];
        loop {
            rest = match rest {
                [] | [b'\n', ..] => return Token::Unterminated,
                [b'"', tail @ ..] => {
                    let text = &self.rest[1..self.rest.len() - rest.len()];
                    self.rest = tail;
                    return Token::Text(text);
                }
                [b'\\', b'"' | b'\\', tail @ ..] | [_, tail @ ..] => tail,
            };
        }
    }

    pub fn accept(&mut self, token: Token<'_>) -> bool {
        let found = self.next == token;
        if found {
            self.take();
        }
        found
    }

    pub fn accept_mark(&mut self, mark: u8) -> bool {
        self.accept(Token::Mark(mark))
    }

    pub fn expect_mark(&mut self, mark: u8) -> Result<()> {
        if self.accept_mark(mark) { Ok(()) } else { Err(self.expected(Token::Mark(mark))) }
    }

    pub fn name(&mut self) -> Result<&'a str> {
        let Token::Name(name) = self.next else { return Err(self.expected("a name")) };
        self.take();
        Ok(name)
    }

    /// Parses `item, item, ...` and the closing mark.
    pub fn list<T>(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.accept_mark(close) {
            if !items.is_empty() && !self.accept_mark(b',') {
                return Err(self.expected(format_args!("`,` or {}", Token::Mark(close))));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Skips to just after the next `mark`.
    pub fn skip_past(&mut self, mark: u8) -> Result<()> {
        while !matches!(self.next, Token::End | Token::Unterminated) && self.next != Token::Mark(mark) {
            self.take();
        }
        self.expect_mark(mark)
    }

    pub fn expected(&self, what: impl fmt::Display) -> ParseError {
        let line = if self.next == Token::End { self.last_line } else { self.line };
        ParseError { kind: ParseErrorKind::Invalid, line, message: format!("expected {what}, found {}", self.next) }
    }

    /// An error in what was just taken.
    pub fn invalid(&self, message: impl Into<String>) -> ParseError {
        ParseError { kind: ParseErrorKind::Invalid, line: self.last_line, message: message.into() }
    }

    pub fn unsupported(&self, what: impl fmt::Display) -> ParseError {
        let message = format!("{what} is not supported by the simulator");
        ParseError { kind: ParseErrorKind::Unsupported, line: self.last_line, message }
    }
}
