//! The directives that do not change what the code does. Line information is kept for fault reports.

use super::Parser;
use super::tokens::{Result, Token};
use crate::code::SourceLine;

impl Parser<'_> {
    pub(super) fn annotation(&mut self, directive: &str) -> Result<()> {
        match directive {
            "pragma" => self.tokens.skip_past(b';'),
            "file" => self.file(),
            "loc" => self.location(),
            _ => Err(self.tokens.invalid(format!("unexpected {}", Token::Dotted(directive)))),
        }
    }

    fn file(&mut self) -> Result<()> {
        let number = self.tokens.plain_integer()? as u32;
        let Token::Text(name) = self.tokens.next else { return Err(self.tokens.expected("a file name")) };
        self.tokens.take();
        self.module.files.insert((self.origin.text, number), String::from_utf8_lossy(name).replace(r"\\", r"\"));
        // A timestamp and a size may follow.
        while self.tokens.accept_mark(b',') {
            self.tokens.plain_integer()?;
        }
        Ok(())
    }

    fn location(&mut self) -> Result<()> {
        self.origin.source = [self.source_line()?, SourceLine::default()];
        while self.tokens.accept_mark(b',') {
            if self.tokens.name()? == "inlined_at" {
                self.origin.source[1] = self.source_line()?;
            } else {
                self.tokens.take();
                self.tokens.offset()?;
            }
        }
        Ok(())
    }

    fn source_line(&mut self) -> Result<SourceLine> {
        let (file, line) = (self.tokens.plain_integer()? as u32, self.tokens.plain_integer()? as u32);
        let _column = self.tokens.plain_integer()?;
        Ok(SourceLine { file, line })
    }
}
