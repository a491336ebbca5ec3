//! Kernels and device functions: signature, tuning directives and body.

use super::scope::{Binding, Scopes};
use super::symbols::Linkage;
use super::tokens::{Result, Token, Tokens};
use super::{Parser, replace_or_push};
use crate::code::{Definition, Dest, Instruction, Op, Slot};
use crate::{Kernel, Parameter, decode};

/// The hardware's limit.
const MAX_PARAMETER_BYTES: u64 = 32764;

impl<'a> Parser<'a> {
    /// Parses what follows `.entry`.
    pub(super) fn kernel(&mut self, linkage: Linkage) -> Result<()> {
        let name = self.tokens.name()?;
        let symbol = self.symbols.declare(name, linkage);
        let mut kernel = Kernel { name: name.to_owned(), ..Kernel::default() };
        let mut scopes = Scopes::new();
        if self.tokens.accept_mark(b'(') {
            self.tokens.list(b')', |tokens| kernel_parameter(tokens, &mut kernel, &mut scopes))?;
        }
        self.tuning(&mut kernel)?;
        if self.tokens.accept_mark(b';') {
            return Ok(());
        }
        let index = match self.symbols.definition(symbol) {
            Definition::Kernel(earlier) => earlier,
            _ => self.module.kernels.len(),
        };
        let counts = self.symbols.define(symbol, Definition::Kernel(index), linkage, &self.tokens)?;
        kernel.local_bytes = self.body(&mut scopes)?;
        if counts {
            kernel.function = self.module.functions.len();
            self.module.functions.push(scopes.function);
            replace_or_push(&mut self.module.kernels, index, kernel);
        }
        Ok(())
    }

    /// Parses what follows `.func`.
    pub(super) fn function(&mut self, linkage: Linkage) -> Result<()> {
        let mut scopes = Scopes::new();
        scopes.function.results = slots(&mut self.tokens, &mut scopes)?;
        let symbol = self.symbols.declare(self.tokens.name()?, linkage);
        scopes.function.parameters = slots(&mut self.tokens, &mut scopes)?;
        self.tuning(&mut Kernel::default())?;
        if !self.tokens.accept_mark(b';') {
            self.symbols.define(symbol, Definition::Function(self.module.functions.len()), linkage, &self.tokens)?;
            self.body(&mut scopes)?;
            self.module.functions.push(scopes.function);
        }
        Ok(())
    }

    fn tuning(&mut self, kernel: &mut Kernel) -> Result<()> {
        while let Token::Dotted(directive) = self.tokens.next {
            let token = self.tokens.take();
            match directive {
                "maxntid" => kernel.max_threads = Some(self.extent()?),
                "reqntid" => kernel.required_threads = Some(self.extent()?),
                "minnctapersm" | "maxnctapersm" | "maxnreg" | "maxclusterrank" => drop(self.tokens.plain_integer()?),
                "noreturn" => {}
                "pragma" => self.tokens.skip_past(b';')?,
                "reqnctapercluster" | "explicitcluster" => return Err(self.tokens.unsupported(token)),
                _ => return Err(self.tokens.invalid(format!("expected `{{` or `;`, found {token}"))),
            }
        }
        Ok(())
    }

    fn extent(&mut self) -> Result<[u32; 3]> {
        let mut extent = [1; 3];
        for (axis, length) in extent.iter_mut().enumerate() {
            if axis == 0 || self.tokens.accept_mark(b',') {
                let value = u16::try_from(self.tokens.plain_integer()?).ok().filter(|&value| value != 0);
                *length = value.ok_or_else(|| self.tokens.invalid("a block size must be from 1 to 65535"))?.into();
            }
        }
        Ok(extent)
    }

    /// Returns the size of the `.local` variables.
    fn body(&mut self, scopes: &mut Scopes<'a>) -> Result<usize> {
        self.tokens.expect_mark(b'{')?;
        scopes.enter(&self.tokens)?;
        self.origin.source = Default::default();
        let mut local_bytes = 0;
        while scopes.in_body() {
            self.origin.line = self.tokens.line;
            if !matches!(self.tokens.next, Token::Mark(b'{' | b'}' | b'@' | b';') | Token::Dotted(_) | Token::Name(_)) {
                return Err(self.tokens.expected("an instruction or `}`"));
            }
            let start = self.tokens.clone();
            match self.tokens.take() {
                Token::Mark(b'{') => scopes.enter(&self.tokens)?,
                Token::Mark(b'}') => scopes.leave()?,
                Token::Mark(b';') => {}
                Token::Dotted("reg") => self.registers(scopes)?,
                Token::Dotted("local") => local_bytes += self.frame_variables(scopes)?,
                Token::Dotted("param") => drop(self.frame_variables(scopes)?),
                Token::Dotted(space @ ("shared" | "global" | "const")) => {
                    self.variables(space, Linkage::Internal, Some(scopes))?;
                }
                Token::Dotted(directive) => self.annotation(directive)?,
                Token::Name(name) if self.tokens.accept_mark(b':') => self.label(name, scopes)?,
                _ => {
                    self.tokens = start;
                    let instruction = decode::instruction(&mut self.tokens, scopes, &mut self.symbols, self.origin)?;
                    scopes.function.code.push(instruction);
                }
            }
        }
        let function = &mut scopes.function;
        function.code.push(Instruction {
            op: Op::Return,
            guard: None,
            origin: self.origin,
            labelled: false,
            polls: false,
        });
        for &position in &function.labels {
            function.code[position].labelled = true;
        }
        function.uses.sort_unstable();
        function.uses.dedup();
        Ok(local_bytes.min(function.frame_bytes.into()) as usize)
    }

    fn registers(&mut self, scopes: &mut Scopes<'a>) -> Result<()> {
        let layout = self.tokens.layout()?;
        let (bits, vector) = (layout.ty.bits, layout.vector);
        self.tokens.list(b';', |tokens| {
            let name = tokens.name()?;
            if tokens.accept_mark(b'<') {
                scopes.bind_family(name, tokens.plain_integer()?, bits, vector);
                return tokens.expect_mark(b'>');
            }
            let first = scopes.new_registers(vector, tokens)?;
            scopes.bind(name, Binding::Register { first, bits, vector }, tokens)
        })?;
        Ok(())
    }

    /// Returns their total size.
    fn frame_variables(&mut self, scopes: &mut Scopes<'a>) -> Result<u64> {
        let layout = self.tokens.layout()?;
        let sizes = self.tokens.list(b';', |tokens| {
            let declarator = tokens.declarator(layout)?;
            let offset = scopes.reserve(declarator.size, layout.alignment, tokens)?;
            scopes.bind(declarator.name, Binding::Frame { offset, size: declarator.size as u32 }, tokens)?;
            Ok(declarator.size)
        })?;
        Ok(sizes.iter().sum())
    }

    fn label(&mut self, name: &'a str, scopes: &mut Scopes<'a>) -> Result<()> {
        if self.tokens.accept(Token::Dotted("branchtargets")) {
            let first = scopes.function.labels.len();
            let count = self.tokens.list(b';', |tokens| scopes.use_label(tokens))?.len();
            scopes.bind(name, Binding::Targets(first..first + count), &self.tokens)
        } else if matches!(self.tokens.next, Token::Dotted("callprototype" | "calltargets")) {
            // An indirect call is checked against the function that it reaches.
            self.tokens.skip_past(b';')
        } else {
            scopes.define_label(name, &self.tokens)
        }
    }
}

fn kernel_parameter<'a>(tokens: &mut Tokens<'a>, kernel: &mut Kernel, scopes: &mut Scopes<'a>) -> Result<()> {
    if !tokens.accept(Token::Dotted("param")) {
        return Err(tokens.expected("`.param`"));
    }
    let layout = tokens.layout()?;
    let declarator = tokens.declarator(layout)?;
    let offset = (kernel.parameter_bytes as u64).next_multiple_of(layout.alignment);
    if offset + declarator.size > MAX_PARAMETER_BYTES {
        return Err(tokens.invalid(format!("a kernel's parameters may take at most {MAX_PARAMETER_BYTES} bytes")));
    }
    kernel.parameters.push(Parameter { offset: offset as usize, size: declarator.size as usize });
    kernel.parameter_bytes = (offset + declarator.size) as usize;
    scopes.bind(declarator.name, Binding::KernelParameter(offset), tokens)
}

/// The results or parameters of a device function, if it has any.
fn slots<'a>(tokens: &mut Tokens<'a>, scopes: &mut Scopes<'a>) -> Result<Vec<Slot>> {
    if !tokens.accept_mark(b'(') {
        return Ok(Vec::new());
    }
    tokens.list(b')', |tokens| {
        let in_register = tokens.accept(Token::Dotted("reg"));
        if !in_register && !tokens.accept(Token::Dotted("param")) {
            return Err(tokens.expected("`.param` or `.reg`"));
        }
        let layout = tokens.layout()?;
        let declarator = tokens.declarator(layout)?;
        let (binding, slot) = if in_register {
            let first = scopes.new_registers(1, tokens)?;
            let dest = Dest { register: first, mask: layout.ty.mask() };
            (Binding::Register { first, bits: layout.ty.bits, vector: 1 }, Slot::Register(dest))
        } else {
            let (offset, size) = (scopes.reserve(declarator.size, layout.alignment, tokens)?, declarator.size as u32);
            (Binding::Frame { offset, size }, Slot::Frame { offset, size })
        };
        scopes.bind(declarator.name, binding, tokens)?;
        Ok(slot)
    })
}
