//! Parses PTX and interprets its kernels on the CPU.
//!
//! [`Module::parse`] checks and decodes every instruction. The embedder gives each of the module's [`Variable`]s
//! storage, fills it with [`Module::initialize`], and runs kernels with [`Module::launch`]. Global addresses are host
//! addresses inside allocations that the embedder describes through [`Memory`]; every access is checked against them.

mod code;
mod decode;
mod error;
mod launch;
mod module;
mod parse;
mod real;
mod run;
mod types;

pub use error::{Fault, FaultKind, ParseError, ParseErrorKind};
pub use launch::{Allocation, Launch, Memory};
pub use module::{Kernel, Module, Parameter, Variable, VariableSpace};
pub use parse::{declared_version, is_ptx};
