//! The functions and variables of the texts being linked.

use std::collections::HashMap;

use super::tokens::{Result, Tokens};
use crate::code::{Builtin, Definition, SymbolId};
use crate::{ParseError, ParseErrorKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Linkage {
    Internal,
    Visible,
    Extern,
    /// May be defined more than once; the first definition counts unless a visible one follows.
    Weak,
}

struct Symbol<'a> {
    name: &'a str,
    definition: Definition,
    weak: bool,
    first_use: Option<u32>,
    address_taken: bool,
}

#[derive(Default)]
pub struct Symbols<'a> {
    all: Vec<Symbol<'a>>,
    exported: HashMap<&'a str, SymbolId>,
    in_this_text: HashMap<&'a str, SymbolId>,
}

impl<'a> Symbols<'a> {
    pub fn start_text(&mut self) {
        self.in_this_text.clear();
    }

    pub fn find(&self, name: &str) -> Option<SymbolId> {
        self.in_this_text.get(name).copied()
    }

    /// A symbol that `find` does not know, for a variable inside a function.
    pub fn add(&mut self, name: &'a str) -> SymbolId {
        self.all.push(Symbol {
            name,
            definition: Definition::Missing,
            weak: false,
            first_use: None,
            address_taken: false,
        });
        self.all.len() - 1
    }

    pub fn declare(&mut self, name: &'a str, linkage: Linkage) -> SymbolId {
        let exported = linkage != Linkage::Internal;
        let known = self.find(name).or_else(|| self.exported.get(name).copied().filter(|_| exported));
        let id = known.unwrap_or_else(|| self.add(name));
        self.in_this_text.insert(name, id);
        if exported {
            self.exported.entry(name).or_insert(id);
        }
        id
    }

    /// Returns false if an earlier definition stays in force.
    pub fn define(&mut self, id: SymbolId, definition: Definition, linkage: Linkage, at: &Tokens<'_>) -> Result<bool> {
        let symbol = &mut self.all[id];
        match (symbol.definition, definition) {
            (Definition::Missing, _) | (Definition::DynamicShared { .. }, Definition::DynamicShared { .. }) => {}
            _ if linkage == Linkage::Weak => return Ok(false),
            _ if symbol.weak => {}
            _ => return Err(at.invalid(format!("`{}` is defined twice", symbol.name))),
        }
        symbol.definition = definition;
        symbol.weak = linkage == Linkage::Weak;
        Ok(true)
    }

    pub fn definition(&self, id: SymbolId) -> Definition {
        self.all[id].definition
    }

    pub fn is_shared(&self, id: SymbolId) -> bool {
        matches!(self.all[id].definition, Definition::Shared { .. } | Definition::DynamicShared { .. })
    }

    pub fn note_use(&mut self, id: SymbolId, line: u32, address_taken: bool) {
        self.all[id].first_use.get_or_insert(line);
        self.all[id].address_taken |= address_taken;
    }

    /// The functions that an indirect call might reach.
    pub fn indirect_targets(&self) -> Vec<SymbolId> {
        let is_target =
            |symbol: &Symbol<'_>| symbol.address_taken && matches!(symbol.definition, Definition::Function(_));
        (0..self.all.len()).filter(|&id| is_target(&self.all[id])).collect()
    }

    pub fn resolve(&self) -> Result<Vec<Definition>> {
        let resolve = |symbol: &Symbol<'_>| match (symbol.definition, symbol.first_use) {
            (Definition::Missing, Some(line)) => provided(symbol.name, line).map(Definition::Builtin),
            (definition, _) => Ok(definition),
        };
        self.all.iter().map(resolve).collect()
    }
}

fn provided(name: &str, line: u32) -> Result<Builtin> {
    let (kind, message) = match name {
        "vprintf" => return Ok(Builtin::Printf),
        "__assertfail" => return Ok(Builtin::AssertFail),
        "malloc" => return Ok(Builtin::Malloc),
        "free" => return Ok(Builtin::Free),
        _ if name.starts_with("__cudaCDP") || name.starts_with("cudaLaunchDevice") => {
            (ParseErrorKind::Unsupported, format!("`{name}` (dynamic parallelism) is not supported by the simulator"))
        }
        _ => (ParseErrorKind::Unresolved, format!("`{name}` is used but never defined")),
    };
    Err(ParseError { kind, line, message })
}
