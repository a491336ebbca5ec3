//! The sizes past which a kernel is refused. The README lists them.

pub const CLASS_BYTES: usize = 8 << 20;
pub const CLASSES: usize = 1024;
/// Superclasses and interfaces of one class.
pub const ANCESTORS: usize = 256;
pub const METHOD_INSTRUCTIONS: usize = 20_000;
pub const METHOD_LOCALS: usize = 2048;
pub const METHOD_HANDLERS: usize = 256;
pub const CALL_DEPTH: usize = 48;
/// Through all calls.
pub const LOOP_DEPTH: usize = 24;
/// Operations of the kernel with every call inlined.
pub const OPERATIONS: usize = 30_000;
/// Bounds the time. A unit is about one bytecode instruction, or one variable where paths part or meet.
pub const WORK: usize = 8_000_000;
/// How often a loop is translated before the objects that it carries must have settled.
pub const LOOP_ATTEMPTS: usize = 24;
pub const LOCAL_BYTES: usize = 32 << 10;
pub const SHARED_BYTES: usize = 48 << 10;
pub const PARAMETER_BYTES: usize = 4096;
/// Elements of an array of objects, and constants of an enum.
pub const CHOICES: usize = 256;
pub const FAULT_VALUES: usize = 7;
pub const MESSAGE_PARTS: usize = 64;
pub const REFUSALS: usize = 20;
