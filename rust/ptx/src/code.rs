//! Decoded functions: what the parser produces and the interpreter runs.

use crate::types::Type;

pub const WARP_SIZE: usize = 32;

/// One value for each lane of a warp.
pub type Row = [u64; WARP_SIZE];

/// Generic addresses that are not host addresses. Each window spans 4 GiB, above every user-space address.
pub mod window {
    pub const SHARED: u64 = 0xfff1 << 48;
    pub const LOCAL: u64 = 0xfff2 << 48;
    pub const PARAMETER: u64 = 0xfff3 << 48;
    pub const FUNCTION: u64 = 0xfff4 << 48;
    pub const OFFSET: u64 = 0xffff_ffff;

    pub fn of(address: u64) -> u64 {
        address & !OFFSET
    }
}

/// The most registers in all of a thread's frames together.
pub const MAX_REGISTERS: u32 = 1 << 18;
/// The most local memory of a thread, as on the hardware.
pub const MAX_STACK_BYTES: u32 = 512 << 10;

/// The numbers of the lanes in `mask`, lowest first.
#[inline]
pub fn lanes_of(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize % WARP_SIZE);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// Computes a result for the lanes in the mask from up to four operands.
pub type LaneFunction = Box<dyn Fn(u32, [&Row; 4], &mut Row) + Send + Sync>;

/// Lifts a function of one thread's operands to a warp, so that dispatch is paid once for 32 threads.
pub fn lanewise(function: impl Fn([u64; 4]) -> u64 + Send + Sync + 'static) -> LaneFunction {
    Box::new(move |mask, [a, b, c, d], results| {
        let compute = |lane: usize| results[lane] = function([a[lane], b[lane], c[lane], d[lane]]);
        if mask == u32::MAX { (0..WARP_SIZE).for_each(compute) } else { lanes_of(mask).for_each(compute) }
    })
}

/// An index into the module's symbols.
pub type SymbolId = usize;

#[derive(Clone, Copy, Debug)]
pub enum Source {
    Register(u32),
    /// The opposite of a predicate register.
    Not(u32),
    Immediate(u64),
    /// A symbol's address plus an offset.
    Symbol(SymbolId, u64),
    /// The generic address at this offset in the current frame.
    Frame(u64),
    Special(Special),
}

#[derive(Clone, Copy, Debug)]
pub enum Special {
    Thread(usize),
    BlockSize(usize),
    Block(usize),
    GridSize(usize),
    /// A function of the lane's number.
    Lane(fn(u64) -> u64),
    Warp,
    ActiveMask,
    StackEnd,
    /// Nanoseconds, shifted right.
    Clock(u32),
    DynamicSharedBytes,
    TotalSharedBytes,
    /// The address of the grid barrier's memory, shifted right.
    GridWorkspace(u32),
}

#[derive(Clone, Copy, Debug)]
pub struct Dest {
    pub register: u32,
    /// The register's width: registers hold zeros above it.
    pub mask: u64,
}

impl Dest {
    /// Where unwanted results go. Every function has this register and the next.
    pub const SINK: Dest = Dest { register: 0, mask: 0 };
    pub const CARRY: Dest = Dest { register: 1, mask: 1 };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Generic,
    Global,
    Const,
    Shared,
    Local,
    Parameter,
}

#[derive(Clone, Copy, Debug)]
pub struct Address {
    pub space: Space,
    pub base: Source,
    pub offset: u64,
}

/// Where an argument or result of a call is kept.
#[derive(Clone, Copy, Debug)]
pub enum Slot {
    Frame { offset: u32, size: u32 },
    Register(Dest),
    Immediate(u64),
}

/// Gives the new value from the old one, the two operands, and whether the memory is global.
pub type Update = Box<dyn Fn([u64; 3], bool) -> u64 + Send + Sync>;

pub struct Atomic {
    pub address: Address,
    pub ty: Type,
    /// The destination and two operands of each vector element.
    pub elements: Vec<(Dest, [Source; 2])>,
    pub update: Update,
}

pub struct Call {
    pub target: Source,
    pub arguments: Vec<Slot>,
    pub results: Vec<Slot>,
}

/// What `bar.red` and `vote` compute from the threads' predicates.
#[derive(Clone, Copy, Debug)]
pub enum Tally {
    Count,
    All,
    Any,
    Uniform,
}

impl Tally {
    pub fn of(self, agreeing: u32, total: u32) -> u64 {
        match self {
            Tally::Count => u64::from(agreeing),
            Tally::All => u64::from(agreeing == total),
            Tally::Any => u64::from(agreeing != 0),
            Tally::Uniform => u64::from(agreeing == 0 || agreeing == total),
        }
    }
}

pub struct Barrier {
    pub number: Source,
    /// The whole block if absent.
    pub threads: Option<Source>,
    /// False for `bar.arrive`.
    pub waits: bool,
    pub reduction: Option<(Tally, Dest, Source)>,
}

/// What one lane sees of a warp-wide operation.
pub struct Meeting<'a> {
    pub lane: usize,
    pub members: u32,
    /// What each member brought.
    pub values: &'a Row,
    pub operands: [u64; 2],
}

/// Gives a lane's result and predicate.
pub type Combine = Box<dyn Fn(&Meeting<'_>) -> (u64, bool) + Send + Sync>;

/// A shuffle, vote, match, reduction or barrier within a warp.
pub struct Collective {
    /// The active lanes if absent.
    pub members: Option<Source>,
    pub value: Source,
    pub operands: [Source; 2],
    pub dests: [Dest; 2],
    pub combine: Combine,
}

pub enum Op {
    Compute {
        dest: Dest,
        sources: Vec<Source>,
        function: LaneFunction,
    },
    /// Up to four results, all computed before any is written.
    ComputeMany {
        results: Vec<(Dest, LaneFunction)>,
        sources: Vec<Source>,
    },
    Load {
        address: Address,
        ty: Type,
        dests: Vec<Dest>,
    },
    Store {
        address: Address,
        ty: Type,
        sources: Vec<Source>,
    },
    Atomic(Box<Atomic>),
    /// Writes `size` bytes: the first `valid` from `from`, then zeros.
    Copy {
        to: Box<Address>,
        from: Box<Address>,
        size: u32,
        valid: Source,
    },
    /// `alloca`, with its alignment. The lanes of a path all get the greatest size that one asks for.
    GrowStack {
        dest: Dest,
        size: Source,
        alignment: u16,
    },
    ShrinkStack(Source),
    IsConstant {
        dest: Dest,
        address: Source,
    },
    Fence,
    Nothing,
    /// The target is an index into [`Function::labels`].
    Branch(usize),
    BranchIndexed {
        index: Source,
        labels: std::ops::Range<usize>,
    },
    Call(Box<Call>),
    Return,
    Exit,
    Trap,
    Barrier(Box<Barrier>),
    Collective(Box<Collective>),
}

/// Line 0 means that it is not known.
#[derive(Clone, Copy, Default)]
pub struct SourceLine {
    pub file: u32,
    pub line: u32,
}

/// Where an instruction comes from.
#[derive(Clone, Copy, Default)]
pub struct Origin {
    /// Which of the linked texts, and the line in it.
    pub text: u32,
    pub line: u32,
    /// The line of CUDA C++, and the one into which it was inlined.
    pub source: [SourceLine; 2],
}

pub struct Instruction {
    pub op: Op,
    pub guard: Option<Source>,
    pub origin: Origin,
    /// Diverged lanes may be waiting here.
    pub labelled: bool,
    /// Typical of a loop that waits for another thread.
    pub polls: bool,
}

#[derive(Default)]
pub struct Function {
    /// Ends with a return.
    pub code: Vec<Instruction>,
    /// The instruction that each use of a label stands for.
    pub labels: Vec<usize>,
    pub parameters: Vec<Slot>,
    pub results: Vec<Slot>,
    pub registers: u32,
    /// Local variables and the parameters of calls.
    pub frame_bytes: u32,
    pub frame_alignment: u32,
    /// The symbols that the code names.
    pub uses: Vec<SymbolId>,
}

/// The functions that the driver provides.
#[derive(Clone, Copy, Debug)]
pub enum Builtin {
    Printf,
    AssertFail,
    Malloc,
    Free,
}

#[derive(Clone, Copy, Debug)]
pub enum Definition {
    Missing,
    /// An index into the module's variables.
    Variable(usize),
    Shared {
        size: u64,
        alignment: u64,
    },
    DynamicShared {
        alignment: u64,
    },
    /// An index into the module's functions.
    Function(usize),
    /// An index into the module's kernels.
    Kernel(usize),
    Builtin(Builtin),
}

/// One scalar of a variable's initial value: `(value + the symbol's address) >> shift`.
#[derive(Clone, Copy, Debug)]
pub struct Initial {
    pub offset: u64,
    pub size: u32,
    pub value: u64,
    pub symbol: Option<SymbolId>,
    pub shift: u32,
}
