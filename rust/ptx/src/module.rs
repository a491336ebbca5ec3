//! A loaded module: its kernels and variables as the embedder sees them.

use crate::{ParseError, ParseErrorKind};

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

/// Parsed and decoded PTX. It is immutable, so launches may share it.
#[derive(Debug, Default)]
pub struct Module {
    pub(crate) version: (u32, u32),
    pub(crate) target: u32,
    pub(crate) kernels: Vec<Kernel>,
    pub(crate) variables: Vec<Variable>,
}

impl Module {
    /// Parses PTX text, without its terminating NUL.
    pub fn parse(text: &[u8]) -> Result<Module, ParseError> {
        Module::link(&[text])
    }

    /// Parses several texts into one module, resolving each one's `.extern` names in the others.
    pub fn link(_texts: &[&[u8]]) -> Result<Module, ParseError> {
        Err(ParseError { kind: ParseErrorKind::Unsupported, line: 1, message: "the parser is not built yet".into() })
    }

    /// `.version`, as major and minor.
    pub fn version(&self) -> (u32, u32) {
        self.version
    }

    /// The number in `.target`: 75 for `sm_75`.
    pub fn target(&self) -> u32 {
        self.target
    }

    /// `.address_size`. Modules with any other than 64 are refused, on 32-bit hosts too.
    pub fn address_size(&self) -> u32 {
        64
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
    pub fn initialize(&self, _index: usize, _addresses: &[u64], _storage: &mut [u8]) {}
}
