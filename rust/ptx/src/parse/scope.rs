//! The names inside one function: registers, variables and labels, in nested braces.

use std::collections::HashMap;
use std::ops::Range;

use super::tokens::{Result, Tokens};
use crate::code::{Dest, Function, MAX_REGISTERS, MAX_STACK_BYTES, SymbolId};
use crate::{ParseError, ParseErrorKind};

const MAX_DEPTH: usize = 64;

#[derive(Clone)]
pub enum Binding {
    /// A vector's elements are in consecutive registers.
    Register {
        first: u32,
        bits: u32,
        vector: u32,
    },
    Frame {
        offset: u32,
        size: u32,
    },
    KernelParameter(u64),
    Symbol(SymbolId),
    /// A `.branchtargets` list, as a range of label uses.
    Targets(Range<usize>),
}

#[derive(Default)]
struct Scope<'a> {
    names: HashMap<&'a str, Binding>,
    /// Declarations such as `%r<9>`, with their count, bits and vector length. Registers are numbered on first use.
    families: HashMap<&'a str, (u64, u32, u32)>,
    labels: HashMap<&'a str, usize>,
    /// The name, index and line of each label use that is still open.
    label_uses: Vec<(&'a str, usize, u32)>,
    frame_start: u32,
}

/// A function under construction.
pub struct Scopes<'a> {
    pub function: Function,
    open: Vec<Scope<'a>>,
    frame_end: u32,
}

impl<'a> Scopes<'a> {
    pub fn new() -> Self {
        let function = Function { registers: Dest::CARRY.register + 1, frame_alignment: 16, ..Function::default() };
        Scopes { function, open: vec![Scope::default()], frame_end: 0 }
    }

    fn innermost(&mut self) -> &mut Scope<'a> {
        self.open.last_mut().expect("the scope of the parameters stays open")
    }

    pub fn in_body(&self) -> bool {
        self.open.len() > 1
    }

    pub fn enter(&mut self, at: &Tokens<'_>) -> Result<()> {
        if self.open.len() > MAX_DEPTH {
            return Err(at.unsupported(format_args!("nesting more than {MAX_DEPTH} deep")));
        }
        self.open.push(Scope { frame_start: self.frame_end, ..Scope::default() });
        Ok(())
    }

    pub fn leave(&mut self) -> Result<()> {
        let scope = self.open.pop().expect("only an entered scope is left");
        self.frame_end = scope.frame_start;
        for (name, index, line) in scope.label_uses {
            match scope.labels.get(name) {
                Some(&position) => self.function.labels[index] = position,
                None if self.in_body() => self.innermost().label_uses.push((name, index, line)),
                None => {
                    let message = format!("label `{name}` is not defined");
                    return Err(ParseError { kind: ParseErrorKind::Invalid, line, message });
                }
            }
        }
        Ok(())
    }

    pub fn bind(&mut self, name: &'a str, binding: Binding, at: &Tokens<'_>) -> Result<()> {
        match self.innermost().names.insert(name, binding) {
            Some(_) if name != "_" => Err(at.invalid(format!("`{name}` is declared twice"))),
            _ => Ok(()),
        }
    }

    pub fn bind_family(&mut self, prefix: &'a str, count: u64, bits: u32, vector: u32) {
        self.innermost().families.insert(prefix, (count, bits, vector));
    }

    pub fn new_registers(&mut self, count: u32, at: &Tokens<'_>) -> Result<u32> {
        let first = self.function.registers;
        self.function.registers += count;
        if self.function.registers > MAX_REGISTERS {
            return Err(at.unsupported(format_args!("a function with more than {MAX_REGISTERS} registers")));
        }
        Ok(first)
    }

    /// Returns the offset of a new variable in the frame.
    pub fn reserve(&mut self, size: u64, alignment: u64, at: &Tokens<'_>) -> Result<u32> {
        let offset = u64::from(self.frame_end).next_multiple_of(alignment);
        if offset + size > MAX_STACK_BYTES.into() {
            return Err(at.invalid(format!("a function may use at most {MAX_STACK_BYTES} bytes of local memory")));
        }
        self.frame_end = (offset + size) as u32;
        self.function.frame_bytes = self.function.frame_bytes.max(self.frame_end);
        self.function.frame_alignment = self.function.frame_alignment.max(alignment as u32);
        Ok(offset as u32)
    }

    pub fn find(&mut self, name: &'a str, at: &Tokens<'_>) -> Result<Option<Binding>> {
        let prefix = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let number = name[prefix.len()..].parse::<u64>().unwrap_or(u64::MAX);
        for depth in (0..self.open.len()).rev() {
            if let Some(binding) = self.open[depth].names.get(name) {
                return Ok(Some(binding.clone()));
            }
            if let Some(&(count, bits, vector)) = self.open[depth].families.get(prefix)
                && number < count
            {
                let binding = Binding::Register { first: self.new_registers(vector, at)?, bits, vector };
                self.open[depth].names.insert(name, binding.clone());
                return Ok(Some(binding));
            }
        }
        Ok(None)
    }

    /// Labels the next instruction.
    pub fn define_label(&mut self, name: &'a str, at: &Tokens<'_>) -> Result<()> {
        let position = self.function.code.len();
        match self.innermost().labels.insert(name, position) {
            Some(_) => Err(at.invalid(format!("label `{name}` is defined twice"))),
            None => Ok(()),
        }
    }

    /// Reads a label's name and returns its index in [`Function::labels`].
    pub fn use_label(&mut self, tokens: &mut Tokens<'a>) -> Result<usize> {
        let (line, index) = (tokens.line, self.function.labels.len());
        let name = tokens.name()?;
        self.function.labels.push(0);
        self.innermost().label_uses.push((name, index, line));
        Ok(index)
    }
}
