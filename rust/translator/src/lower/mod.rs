//! From bytecode to the IR, by running it on symbols: calls are inlined, and objects dissolve into their fields.

mod arrays;
mod build;
mod calls;
mod captured;
mod classes;
mod control;
mod dynamic;
mod exceptions;
mod experts;
mod loops;
mod math;
mod merge;
mod objects;
mod operands;
mod records;
pub mod refusals;
mod state;
mod step;
mod text;

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use crate::class::{Class, Code};
use crate::contract::{
    Captured, Failure, Host, HostFailed, Input, Invocation, Member, Name, Node, Primitive, Refusal, Request, Site,
};
use crate::ir::{Kernel, Op, Type, Value};
use captured::Question;
use state::{Kind, Path, Slot, Tag};

/// Why the current path does not reach the next instruction.
#[derive(Debug, PartialEq, Eq)]
enum Stop {
    /// It has jumped, returned or thrown.
    Ended,
    /// Something was refused. The path may go on with a made-up result, to find more that is wrong.
    Refused,
    /// A refusal after which nothing can go on.
    Abandoned,
    /// The translation must start again with [`Lowering::separate_rows`].
    RowReplaced,
    HostFailed,
}

impl From<HostFailed> for Stop {
    fn from(_: HostFailed) -> Self {
        Self::HostFailed
    }
}

type Lowered<T = ()> = Result<T, Stop>;

/// A call in progress.
struct Activation {
    class: Rc<Class>,
    method: Member,
    code: Rc<Code>,
    /// Where its locals start in [`Path::slots`].
    base: usize,
    at: usize,
    caller: Option<usize>,
    /// The paths that wait at each instruction.
    waiting: BTreeMap<usize, Vec<Path>>,
    returned: Vec<Path>,
}

struct Lowering<'a> {
    request: &'a Request,
    host: &'a mut dyn Host,
    kernel: Kernel,
    path: Path,
    calls: Vec<Activation>,
    call_depth: usize,
    loop_depth: usize,
    place: usize,
    work: usize,
    refusals: Vec<Refusal>,
    /// Repeats included.
    times_refused: usize,
    floating: HashMap<(Op, Type), Value>,
    kinds: Vec<Rc<Kind>>,
    tags: HashMap<Rc<Kind>, Tag>,
    sites: HashMap<Site, usize>,
    classes: HashMap<Name, Result<Rc<Class>, Name>>,
    answers: HashMap<Question, Captured>,
    enums: HashMap<Name, std::ops::Range<Tag>>,
    tables: Vec<(Node, Primitive)>,
    /// A local array of arrays is one block, unless the kernel turns out to replace a row.
    separate_rows: bool,
}

pub struct Program {
    pub kernel: Kernel,
    /// The one-dimensional arrays in `static final` fields.
    pub tables: Vec<(Node, Primitive)>,
}

pub fn lower(request: &Request, host: &mut dyn Host) -> Result<Program, Failure> {
    let mut lowering = Lowering {
        request,
        host,
        kernel: Kernel::default(),
        path: Path::default(),
        calls: Vec::new(),
        call_depth: 0,
        loop_depth: 0,
        place: usize::MAX,
        work: 0,
        refusals: Vec::new(),
        times_refused: 0,
        floating: HashMap::new(),
        kinds: Vec::new(),
        tags: HashMap::new(),
        sites: HashMap::new(),
        classes: HashMap::new(),
        answers: HashMap::new(),
        enums: HashMap::new(),
        tables: Vec::new(),
        separate_rows: false,
    };
    lowering.tag(Kind::Null);
    let mut result = lowering.run_body();
    if result == Err(Stop::RowReplaced) {
        lowering.start_again();
        lowering.separate_rows = true;
        result = lowering.run_body();
    }
    match result {
        Err(Stop::HostFailed) => Err(Failure::Host),
        _ if lowering.refusals.is_empty() => Ok(Program { kernel: lowering.kernel, tables: lowering.tables }),
        _ => Err(Failure::Refused(lowering.refusals)),
    }
}

impl Lowering<'_> {
    /// Keeps only what the host has said.
    fn start_again(&mut self) {
        (self.path, self.calls, self.floating, self.sites, self.refusals) = Default::default();
        (self.kernel, self.place, self.loop_depth) = (Kernel::default(), usize::MAX, 0);
    }

    fn run_body(&mut self) -> Lowered {
        let request = self.request;
        self.path.block = self.new_block();
        let objects = self.constant(Type::Long, 0);
        self.push(Slot::Number(objects));
        let body = self.captured(&request.body)?;
        self.push(body);
        let (ty, letter) = if request.long_indexes { (Type::Long, "J") } else { (Type::Int, "I") };
        for dimension in 0..request.dimensions {
            let index = self.floating(Op::Index(dimension), ty);
            self.push(Slot::Number(index));
            let extent = self.floating(Op::Input(Input::Extent(dimension)), ty);
            self.kernel.extents.push(extent);
        }
        let class = self.only(request.dimensions.into())?.0.class();
        let descriptor = format!("({})V", letter.repeat(request.dimensions.into())).into();
        self.invoke(Invocation::Virtual, &Member { class, name: "run".into(), descriptor })
    }
}
