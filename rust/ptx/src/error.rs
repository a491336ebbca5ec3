//! What goes wrong when a module is loaded or a kernel runs.

use std::fmt;

/// Why a module was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParseErrorKind {
    /// The text is not valid PTX.
    Invalid,
    /// The text uses an instruction or directive that is not modelled, or exceeds a limit.
    Unsupported,
    /// A function or variable is used but defined nowhere.
    Unresolved,
}

/// A refused module. Displays as `line 12: message`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError {
    pub kind: ParseErrorKind,
    /// Counted from 1.
    pub line: u32,
    pub message: String,
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.message)
    }
}

impl std::error::Error for ParseError {}

/// Why a kernel stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    /// An access outside every allocation, or outside the shared, local or parameter memory in use.
    IllegalAddress,
    /// An access whose address is not a multiple of its size.
    Misaligned,
    /// An operation on a state space that does not allow it, such as an atomic on local memory.
    InvalidAddressSpace,
    /// An indirect call or branch to something that is not a fitting target.
    InvalidProgramCounter,
    /// An operand that the hardware rejects, such as barrier number 16.
    IllegalInstruction,
    /// `trap` or `brkpt`.
    Trap,
    /// A failed device `assert`.
    Assert,
    /// Every remaining thread of a block waits for something that cannot happen.
    Deadlock,
    /// A thread's calls need more than the stack limit.
    StackOverflow,
    /// [`Launch::cancel`](crate::Launch::cancel) was set.
    Cancelled,
}

/// A kernel's failure. Displays as a one-line report with every field.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub kind: FaultKind,
    pub kernel: String,
    pub block: [u32; 3],
    pub thread: [u32; 3],
    /// The PTX line, counted from 1.
    pub line: u32,
    /// The file and line of CUDA C++, if the PTX was compiled with line information.
    pub source: Option<String>,
    /// What happened, with the address and the allocation for a bad access.
    pub detail: String,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ([bx, by, bz], [tx, ty, tz]) = (self.block, self.thread);
        write!(f, "kernel {}, block ({bx},{by},{bz}), thread ({tx},{ty},{tz}), ", self.kernel)?;
        match &self.source {
            Some(source) => write!(f, "PTX line {} ({source}): {}", self.line, self.detail),
            None => write!(f, "PTX line {}: {}", self.line, self.detail),
        }
    }
}

impl std::error::Error for Fault {}
