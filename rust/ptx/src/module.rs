//! A loaded module: its kernels and variables as the embedder sees them.

use std::collections::HashMap;
use std::fmt;

use crate::ParseError;
use crate::code::{Definition, Function, Initial, Origin, SourceLine, SymbolId, window};
use crate::run::Heap;

/// Where a kernel argument lies in the parameter bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub offset: usize,
    pub size: usize,
}

/// An `.entry` function.
#[derive(Clone, Debug, Default)]
pub struct Kernel {
    pub name: String,
    pub parameters: Vec<Parameter>,
    /// The end of the last parameter.
    pub parameter_bytes: usize,
    /// Static shared memory, including that of the functions it can call.
    pub shared_bytes: usize,
    /// Local memory per thread in the kernel's own frame.
    pub local_bytes: usize,
    /// `.maxntid`: the product bounds the threads of a block.
    pub max_threads: Option<[u32; 3]>,
    /// `.reqntid`: the only block shape allowed.
    pub required_threads: Option<[u32; 3]>,
    pub(crate) function: usize,
    /// The offset of each shared variable that the kernel can reach.
    pub(crate) shared_layout: Vec<(SymbolId, u64)>,
}

/// The state space of a module's variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableSpace {
    Global,
    Const,
}

/// A `.global` or `.const` variable, for which the embedder provides storage.
#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub space: VariableSpace,
    /// Never 0. It comes from the text, so check it against the device's memory before allocating.
    pub size: u64,
    /// A power of two.
    pub alignment: u64,
    pub managed: bool,
}

/// Parsed and decoded PTX. Launches may share it.
#[derive(Default)]
pub struct Module {
    pub(crate) target: u32,
    pub(crate) kernels: Vec<Kernel>,
    pub(crate) variables: Vec<Variable>,
    /// The initial value of each variable.
    pub(crate) initials: Vec<Vec<Initial>>,
    pub(crate) functions: Vec<Function>,
    pub(crate) symbols: Vec<Definition>,
    /// The names of the source files, by text and number.
    pub(crate) files: HashMap<(u32, u32), String>,
    pub(crate) heap: Heap,
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Module").field("kernels", &self.kernels).finish_non_exhaustive()
    }
}

impl Module {
    /// Parses PTX text, without its terminating NUL.
    pub fn parse(text: &[u8]) -> Result<Module, ParseError> {
        Module::link(&[text])
    }

    /// Parses several texts into one module, resolving each one's `.extern` names in the others.
    pub fn link(texts: &[&[u8]]) -> Result<Module, ParseError> {
        crate::parse::link(texts)
    }

    /// The number in `.target`: 75 for `sm_75`.
    pub fn target(&self) -> u32 {
        self.target
    }

    pub fn kernels(&self) -> &[Kernel] {
        &self.kernels
    }

    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// The total size of the `.const` variables.
    pub fn const_bytes(&self) -> u64 {
        self.variables.iter().filter(|v| v.space == VariableSpace::Const).map(|v| v.size).sum()
    }

    /// Writes the initial value of variable `index` into `storage`, which is zeroed and has the variable's size.
    /// `addresses` holds the address of every variable, because initial values may point to them.
    pub fn initialize(&self, index: usize, addresses: &[u64], storage: &mut [u8]) {
        for initial in &self.initials[index] {
            let base = initial.symbol.map_or(0, |symbol| self.address_of(symbol, addresses));
            let bytes = (base.wrapping_add(initial.value) >> initial.shift).to_le_bytes();
            let size = initial.size as usize;
            storage[initial.offset as usize..][..size].copy_from_slice(&bytes[..size]);
        }
    }

    pub(crate) fn describe_source(&self, origin: Origin) -> Option<String> {
        let [own, outer] = origin.source.map(|SourceLine { file, line }| {
            self.files.get(&(origin.text, file)).filter(|_| line != 0).map(|name| format!("{name}:{line}"))
        });
        Some(own? + &outer.map_or(String::new(), |outer| format!(", inlined at {outer}")))
    }

    /// The address of a variable or function. Shared variables get theirs from the kernel's layout.
    pub(crate) fn address_of(&self, symbol: SymbolId, variables: &[u64]) -> u64 {
        match self.symbols[symbol] {
            Definition::Variable(index) => variables[index],
            _ => window::FUNCTION + symbol as u64,
        }
    }
}
