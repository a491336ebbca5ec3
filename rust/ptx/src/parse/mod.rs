//! Reads PTX in one pass. This file has the directives at a module's top level.

mod annotation;
mod constant;
mod declaration;
mod function;
pub mod scope;
mod shared_layout;
pub mod symbols;
pub mod tokens;

use crate::code::{Definition, Origin};
use crate::{Module, Variable, VariableSpace};
use scope::{Binding, Scopes};
use symbols::{Linkage, Symbols};
use tokens::{Result, Token, Tokens};

const MAX_TEXT_BYTES: usize = 64 << 20;

struct Parser<'a> {
    tokens: Tokens<'a>,
    symbols: Symbols<'a>,
    module: Module,
    /// What the last `.loc` said.
    origin: Origin,
}

pub fn link(texts: &[&[u8]]) -> Result<Module> {
    let mut parser = Parser {
        tokens: Tokens::new(b""),
        symbols: Symbols::default(),
        module: Module::default(),
        origin: Origin::default(),
    };
    if texts.iter().map(|text| text.len()).sum::<usize>() > MAX_TEXT_BYTES {
        return Err(parser.tokens.unsupported(format_args!("more than {} MiB of PTX", MAX_TEXT_BYTES >> 20)));
    }
    for (index, text) in (0..).zip(texts) {
        parser.origin.text = index;
        parser.tokens = Tokens::new(text);
        parser.symbols.start_text();
        parser.header()?;
        while parser.tokens.next != Token::End {
            parser.directive()?;
        }
    }
    parser.module.symbols = parser.symbols.resolve()?;
    shared_layout::assign(&mut parser.module, &parser.symbols.indirect_targets())?;
    Ok(parser.module)
}

/// Whether the first thing in `text` after any comments is `.version`.
pub fn is_ptx(text: &[u8]) -> bool {
    Tokens::new(text).next == Token::Dotted("version")
}

/// The major and minor `.version`, without parsing the rest: PTX that is too new may have syntax that is unknown here.
pub fn declared_version(text: &[u8]) -> Option<(u32, u32)> {
    let mut tokens = Tokens::new(text);
    tokens.accept(Token::Dotted("version")).then(|| version(tokens.next))?
}

fn version(token: Token<'_>) -> Option<(u32, u32)> {
    let Token::Number(text) = token else { return None };
    let (major, minor) = text.split_once('.')?;
    Some((major.parse().ok()?, minor.parse().ok()?))
}

/// A visible definition takes the place of a weak one, so that a search by name finds the one in force.
fn replace_or_push<T>(list: &mut Vec<T>, index: usize, item: T) {
    match list.get_mut(index) {
        Some(weak) => *weak = item,
        None => list.push(item),
    }
}

impl<'a> Parser<'a> {
    fn header(&mut self) -> Result<()> {
        let tokens = &mut self.tokens;
        if !tokens.accept(Token::Dotted("version")) {
            return Err(tokens.expected("`.version` at the start of the PTX"));
        }
        version(tokens.next).ok_or_else(|| tokens.expected("a version such as 8.0"))?;
        tokens.take();

        if !tokens.accept(Token::Dotted("target")) {
            return Err(tokens.expected("`.target`"));
        }
        let name = tokens.name()?;
        let number = name.strip_prefix("sm_").or_else(|| name.strip_prefix("compute_"));
        let target = number.and_then(|number| number.trim_end_matches(['a', 'f']).parse().ok());
        let target = target.ok_or_else(|| tokens.invalid(format!("`{name}` is no target such as sm_75")))?;
        self.module.target = self.module.target.max(target);
        while tokens.accept_mark(b',') {
            match tokens.name()? {
                "debug" | "texmode_unified" | "texmode_independent" => {}
                option => return Err(tokens.invalid(format!("unknown target option `{option}`"))),
            }
        }

        let address_size = if tokens.accept(Token::Dotted("address_size")) { tokens.plain_integer()? } else { 32 };
        match address_size {
            64 => Ok(()),
            32 => Err(tokens.unsupported("PTX without `.address_size 64`")),
            other => Err(tokens.invalid(format!("{other} is no address size"))),
        }
    }

    fn directive(&mut self) -> Result<()> {
        let linkage = match self.tokens.next {
            Token::Dotted("visible") => Linkage::Visible,
            Token::Dotted("extern") => Linkage::Extern,
            Token::Dotted("weak" | "common") => Linkage::Weak,
            _ => Linkage::Internal,
        };
        if linkage != Linkage::Internal {
            self.tokens.take();
        }
        let Token::Dotted(directive) = self.tokens.next else { return Err(self.tokens.expected("a directive")) };
        let token = self.tokens.take();
        match directive {
            "entry" => self.kernel(linkage),
            "func" => self.function(linkage),
            "global" | "const" | "shared" => self.variables(directive, linkage, None),
            "section" => self.tokens.skip_past(b'}'),
            "tex" | "alias" => Err(self.tokens.unsupported(token)),
            _ => self.annotation(directive),
        }
    }

    /// Parses global, const or shared variables, inside a function if `scopes` is given.
    fn variables(&mut self, space: &str, linkage: Linkage, mut scopes: Option<&mut Scopes<'a>>) -> Result<()> {
        let Parser { tokens, symbols, module, .. } = self;
        let layout = tokens.layout()?;
        let alignment = layout.alignment;
        tokens.list(b';', |tokens| {
            let mut declarator = tokens.declarator(layout)?;
            let name = declarator.name;
            let symbol = if scopes.is_some() { symbols.add(name) } else { symbols.declare(name, linkage) };
            if let Some(scopes) = &mut scopes {
                scopes.bind(name, Binding::Symbol(symbol), tokens)?;
            }
            let initialized = space != "shared" && tokens.accept_mark(b'=');
            let initials = if initialized { tokens.initializer(layout.ty, &mut declarator, symbols)? } else { vec![] };
            let index = match symbols.definition(symbol) {
                Definition::Variable(earlier) => earlier,
                _ => module.variables.len(),
            };
            let definition = match (space, linkage) {
                ("shared", Linkage::Extern) if declarator.size == 0 => Definition::DynamicShared { alignment },
                ("shared", Linkage::Extern) => {
                    let definition = Definition::Shared { size: declarator.size, alignment };
                    return symbols.define(symbol, definition, Linkage::Weak, tokens).map(drop);
                }
                ("shared", _) => Definition::Shared { size: declarator.size, alignment },
                (_, Linkage::Extern) => return Ok(()),
                _ => Definition::Variable(index),
            };
            if symbols.define(symbol, definition, linkage, tokens)? && space != "shared" {
                let space = if space == "const" { VariableSpace::Const } else { VariableSpace::Global };
                let size = declarator.size.max(1);
                let variable = Variable { name: name.to_owned(), space, size, alignment, managed: layout.managed };
                replace_or_push(&mut module.variables, index, variable);
                replace_or_push(&mut module.initials, index, initials);
            }
            Ok(())
        })?;
        Ok(())
    }
}
