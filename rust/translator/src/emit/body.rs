//! The statements of one entry. Loops are `for`, and other control flow is `goto`.

use std::collections::{BTreeMap, BTreeSet};

use super::Unit;
use super::conditions::{Conjunction, Conjunctions};
use super::expressions::{AXES, element_type, relation_sign, unsigned_type, value_type};
use super::listing::Listing;
use crate::contract::Frame;
use crate::ir::{BlockId, Exit, Kernel, Op, Relation, Space, Type, Value};
use crate::ranges::{FastLoop, Plan, Proofs};
use crate::simplify::operations_in;

/// How many operations one expression may have.
const EXPRESSION_SIZE: usize = 12;

pub(super) struct Body<'a> {
    pub(super) unit: &'a Unit<'a>,
    plan: &'a Plan,
    /// The loop whose fast copy is being written.
    copy: Option<(BlockId, &'a FastLoop)>,
    /// Values that are written where they are used, with their sizes.
    inlined: BTreeMap<Value, usize>,
    conjunctions: Conjunctions,
    listing: Listing<'a>,
    variables: BTreeMap<&'static str, BTreeSet<(usize, String)>>,
    /// The type of each value of the fault record, once something faults. A wide one would widen the checks too.
    details: Option<Vec<Type>>,
}

pub(super) fn body(unit: &Unit, plan: &Plan) -> String {
    let (inlined, conjunctions, listing, variables) = Default::default();
    let mut body = Body { unit, plan, copy: None, inlined, conjunctions, listing, variables, details: None };
    body.choose_inlined();
    body.conjunctions = Conjunctions::find(unit.kernel, &unit.graph.flow.order, |value| body.is_inlined(value));
    if !unit.request.is_function {
        body.start();
    }
    body.blocks(&unit.graph.flow.order, None);
    body.report_fault();
    body.declarations() + &body.listing.text()
}

impl<'a> Body<'a> {
    pub(super) fn proofs(&self) -> &'a Proofs {
        self.copy.map_or(&self.plan.proofs, |(_, copy)| &copy.proofs)
    }

    pub(super) fn is_inlined(&self, value: Value) -> bool {
        self.inlined.contains_key(&value)
    }

    pub(super) fn is_clamped(&self, check: Value) -> bool {
        self.copy.is_some_and(|(_, copy)| copy.clamped.contains(&check))
    }

    fn kernel(&self) -> &'a Kernel {
        self.unit.kernel
    }

    fn frame(&self, value: Value) -> Option<&'a Frame> {
        self.kernel().places.get(self.kernel()[value].place).map(|place| &place.frame)
    }

    /// A pure value with one use, in its own block and line, needs no variable.
    fn choose_inlined(&mut self) {
        let (kernel, graph) = (self.kernel(), self.unit.graph);
        let mut uses: BTreeMap<Value, Vec<(BlockId, Option<&Frame>)>> = BTreeMap::new();
        for &block in &graph.flow.order {
            for &user in &kernel.blocks[block].operations {
                let is_repeated = matches!(kernel[user].op, Op::CheckIndex(_));
                for &operand in &kernel[user].operands {
                    uses.entry(operand).or_default().push((block, self.frame(user).filter(|_| !is_repeated)));
                }
            }
            for operand in kernel.blocks[block].exit.operands() {
                uses.entry(operand).or_default().push((block, self.frame(operand)));
            }
        }
        for value in operations_in(kernel, &graph.flow.order).into_iter().filter(|&it| kernel[it].op.is_pure()) {
            let size = 1 + kernel[value].operands.iter().filter_map(|it| self.inlined.get(it)).sum::<usize>();
            if let Some(&[(block, frame @ Some(_))]) = uses.get(&value).map(Vec::as_slice)
                && (Some(block), frame) == (graph.home(value), self.frame(value))
                && size <= EXPRESSION_SIZE
            {
                self.inlined.insert(value, size);
            }
        }
    }

    fn declare(&mut self, ty: &'static str, prefix: &str, number: usize) -> String {
        let name = format!("{prefix}{number}");
        self.variables.entry(ty).or_default().insert((number, name.clone()));
        name
    }

    fn variable(&mut self, value: Value) -> String {
        self.declare(value_type(self.kernel()[value].ty), "v", value.0 as usize)
    }

    fn declarations(&self) -> String {
        let mut lines = Vec::new();
        for (number, storage) in self.kernel().storage.iter().enumerate() {
            let space = match storage.space {
                Space::Local => "",
                Space::Shared => "__shared__ __align__(16) ",
                Space::Table(_) => continue,
            };
            let (element, name) = (element_type(storage.element), self.storage_name(number));
            lines.push(format!("{space}{element} {name}[{}];", storage.length.max(1)));
        }
        for (&ty, names) in &self.variables {
            let (ty, star) = ty.strip_suffix('*').map_or((ty, ""), |ty| (ty, "*"));
            let names: Vec<_> = names.iter().map(|(_, name)| format!("{star}{name}")).collect();
            lines.extend(names.chunks(12).map(|names| format!("{ty} {};", names.join(", "))));
        }
        if let Some(details) = &self.details {
            lines.push("int site;".to_owned());
            lines.extend(details.iter().enumerate().map(|(at, &ty)| format!("{} detail{at} = 0;", value_type(ty))));
        }
        lines.iter().map(|line| format!("    {line}\n")).collect()
    }

    fn start(&mut self) {
        let kernel = self.kernel();
        let mut beyond = Vec::new();
        for (number, &extent) in kernel.extents.iter().enumerate() {
            let (axis, ty) = (AXES[number], kernel[extent].ty);
            let (signed, unsigned) = (value_type(ty), unsigned_type(ty));
            let origin =
                if number > 0 || self.unit.request.long_indexes { format!(" + origin_{axis}") } else { String::new() };
            let index = format!("({unsigned})blockIdx.{axis} * blockDim.{axis} + threadIdx.{axis}{origin}");
            self.listing.statement(format!("const {signed} {axis} = {index};"), None);
            beyond.push(format!("({unsigned}){axis} >= ({unsigned})extent_{axis}"));
        }
        if !beyond.is_empty() {
            // Without a branch between them, the registers of all dimensions are read at once.
            self.listing.statement(format!("if ({}) return;", beyond.join(" | ")), None);
        }
        let shared = (0..kernel.storage.len()).filter(|&it| kernel.storage[it].space == Space::Shared);
        let clears: String = shared.map(|it| format!("java::clear_shared({}); ", self.storage_name(it))).collect();
        if !clears.is_empty() {
            self.listing.statement(clears + "__syncthreads();", None);
        }
    }

    /// Writes a run of the order, which is the body of the loop `within` if there is one.
    fn blocks(&mut self, mut run: &[BlockId], within: Option<BlockId>) {
        while let Some(&block) = run.first() {
            let inner = self.unit.graph.flow.loop_at(block).filter(|_| Some(block) != within);
            run = &run[inner.map_or(1, <[_]>::len)..];
            if Some(block) != within {
                self.listing.label(self.label(block));
            }
            match inner {
                Some(blocks) => self.versions_of_loop(blocks),
                None if self.conjunctions.absorbed.contains(&block) => {}
                None => {
                    self.kernel().blocks[block].operations.iter().for_each(|&value| self.operation(value));
                    self.exit(block, run.iter().copied().find(|next| !self.conjunctions.absorbed.contains(next)));
                }
            }
        }
    }

    fn label(&self, block: BlockId) -> String {
        let is_copied = self.copy.is_some_and(|(header, _)| self.unit.graph.flow.is_in_loop(header, block));
        format!("{}{}", if is_copied { "fast" } else { "block" }, self.unit.graph.flow.position(block))
    }

    fn versions_of_loop(&mut self, blocks: &[BlockId]) {
        let header = blocks[0];
        if let Some(copy) = self.plan.loops.get(&header) {
            let mut tests = self.requirements(&copy.proofs.guard);
            tests.extend(copy.clamped.iter().map(|&check| format!("{} != 0", self.index_and_limit(check).1)));
            self.listing
                .open(format!("if ({})", if tests.is_empty() { "true".to_owned() } else { tests.join(" && ") }));
            for &check in &copy.clamped {
                let largest = self.declare(unsigned_type(self.kernel()[check].ty), "largest", check.0 as usize);
                self.listing.statement(format!("{largest} = 0;"), self.frame(check));
            }
            self.copy = Some((header, copy));
            self.one_loop(blocks);
            self.copy = None;
            if !copy.clamped.is_empty() {
                self.listing.label(format!("again{}", self.unit.graph.flow.position(header)));
                let restart = self.moves(self.unit.graph.preheader(header));
                self.listing.statement(restart, None);
            }
            self.listing.close();
            self.listing.directive("#pragma unroll 1");
        }
        self.one_loop(blocks);
    }

    fn one_loop(&mut self, blocks: &[BlockId]) {
        self.listing.open("for (;;)".to_owned());
        self.blocks(blocks, Some(blocks[0]));
        self.listing.label(format!("{}_next", self.label(blocks[0])));
        if self.unit.can_fault() && self.waits_for_others(blocks) {
            self.listing.statement("if (fault->has_happened()) return;".to_owned(), None);
        }
        self.listing.close();
    }

    /// Whether the loop ends on the result of an atomic operation, so that it may wait for a thread that faulted.
    fn waits_for_others(&self, blocks: &[BlockId]) -> bool {
        let (kernel, flow) = (self.kernel(), &self.unit.graph.flow);
        blocks.iter().any(|&block| match kernel.blocks[block].exit {
            Exit::Branch(condition, then, otherwise)
                if !flow.is_in_loop(blocks[0], then) || !flow.is_in_loop(blocks[0], otherwise) =>
            {
                let sources = |value| self.unit.graph.sources.get(&value).into_iter().flatten().map(|source| source.1);
                let tested = kernel[condition]
                    .operands
                    .iter()
                    .flat_map(|&it| [it].into_iter().chain(kernel[it].operands.clone()).chain(sources(it)));
                tested
                    .into_iter()
                    .any(|it| matches!(kernel[it].op, Op::Atomic(..)) && !self.unit.graph.is_invariant(blocks[0], it))
            }
            _ => false,
        })
    }

    fn operation(&mut self, value: Value) {
        let operation = &self.kernel()[value];
        let statement = match operation.op {
            _ if self.is_inlined(value) || self.proofs().passing.contains(&value) => return,
            Op::CheckIndex(_) if self.is_clamped(value) => {
                let ((index, limit), largest) = (self.index_and_limit(value), format!("largest{}", value.0));
                format!("{largest} = max({largest}, {index}); {} = min({index}, {limit} - 1);", self.variable(value))
            }
            Op::CheckIndex(site) => {
                let (index, limit) = self.index_and_limit(value);
                format!("if ({index} >= {limit}) {{ {} }}", self.fault(site.to_string(), &operation.operands))
            }
            Op::Check(site) => {
                let fails = self.condition(operation.operands[0], false);
                format!("if ({fails}) {{ {} }}", self.fault(site.to_string(), &operation.operands[1..]))
            }
            _ if operation.ty == Type::Void => format!("{};", self.expression(value)),
            _ => format!("{} = {};", self.variable(value), self.expression(value)),
        };
        self.listing.statement(statement, self.frame(value));
    }

    fn condition(&self, value: Value, holds: bool) -> String {
        let kernel = self.kernel();
        match (kernel[value].op, &kernel[value].operands[..]) {
            (Op::Compare(Relation::Equal), &[test, zero])
                if self.is_inlined(value)
                    && matches!(kernel[test].op, Op::Compare(_))
                    && kernel.constant(zero) == Some(0) =>
            {
                self.condition(test, !holds)
            }
            _ if holds => self.whole(value),
            (Op::Compare(relation), &[a, b]) if self.is_inlined(value) && kernel[a].ty.is_integer() => {
                format!("{} {} {}", self.operand(a), relation_sign(relation.negated()), self.operand(b))
            }
            _ => format!("!{}", self.operand(value)),
        }
    }

    fn fault(&mut self, site: String, values: &[Value]) -> String {
        let details = values.iter().enumerate().filter(|(_, value)| self.kernel().constant(**value) != Some(0));
        let mut statements = format!("site = {site}; ");
        let mut types = self.details.clone().unwrap_or_default();
        for (at, &value) in details {
            statements += &format!("detail{at} = {}; ", self.whole(value));
            types.resize(types.len().max(at + 1), Type::Int);
            if self.kernel()[value].ty == Type::Long {
                types[at] = Type::Long;
            }
        }
        self.details = Some(types);
        statements + &self.listing.goto("failed".to_owned())
    }

    fn report_fault(&mut self) {
        let Some(count) = self.details.as_ref().map(Vec::len) else { return };
        self.listing.label("failed".to_owned());
        let details: String = (0..count).map(|at| format!("fault->values[{at}] = detail{at}; ")).collect();
        self.listing.statement(format!("if (fault->claim(tag)) {{ fault->site = site; {details}}}"), None);
    }

    fn exit(&mut self, block: BlockId, next: Option<BlockId>) {
        let exit = &self.kernel().blocks[block].exit;
        let statement = match exit {
            Exit::Return => "return;".to_owned(),
            Exit::Fault(values) => self.fault(self.whole(values[0]), &values[1..]),
            Exit::Jump(target, _) => [self.moves(block), self.jump(block, *target, next)].join(" "),
            Exit::Branch(..) if self.conjunctions.ending.contains_key(&block) => {
                let &Conjunction { ref tests, passed, failed } = &self.conjunctions.ending[&block];
                let tests: Vec<_> =
                    tests.iter().map(|&(value, holds)| format!("({})", self.condition(value, holds))).collect();
                if Some(failed) == next {
                    format!("if ({}) {}", tests.join(" && "), self.jump(block, passed, None))
                } else {
                    format!(
                        "if (!({})) {} {}",
                        tests.join(" && "),
                        self.jump(block, failed, None),
                        self.jump(block, passed, next)
                    )
                }
            }
            &Exit::Branch(condition, then, otherwise) => {
                let (holds, away, stay) =
                    if Some(then) == next { (false, otherwise, then) } else { (true, then, otherwise) };
                let condition = self.condition(condition, holds);
                format!("if ({condition}) {} {}", self.jump(block, away, None), self.jump(block, stay, next))
            }
            Exit::Switch(selector, cases, default) => {
                let mut text = format!("switch ({}) {{", self.whole(*selector));
                for (keys, target) in cases {
                    text.extend(keys.iter().map(|&key| format!(" case {}:", super::literal(Type::Int, key.into()))));
                    text += &format!(" {}", self.jump(block, *target, None));
                }
                format!("{text} default: {} }}", self.jump(block, *default, None))
            }
        };
        let computed = exit.operands().into_iter().find(|&value| self.is_inlined(value));
        self.listing.statement(statement.trim().to_owned(), computed.and_then(|value| self.frame(value)));
    }

    fn jump(&mut self, from: BlockId, to: BlockId, next: Option<BlockId>) -> String {
        let flow = &self.unit.graph.flow;
        if flow.is_in_loop(to, from) {
            let is_last = flow.loop_at(to).and_then(<[_]>::last) == Some(&from);
            return if is_last { String::new() } else { self.listing.goto(format!("{}_next", self.label(to))) };
        }
        if Some(to) == next {
            return String::new();
        }
        let goto = self.listing.goto(self.label(to));
        match self.copy {
            Some((header, copy)) if !copy.clamped.is_empty() && !flow.is_in_loop(header, to) => {
                let tests = copy.clamped.iter().map(|&it| format!("largest{} >= {}", it.0, self.index_and_limit(it).1));
                let clamped = tests.collect::<Vec<_>>().join(" || ");
                format!("{{ if ({clamped}) {} {goto} }}", self.listing.goto(format!("again{}", flow.position(header))))
            }
            _ => goto,
        }
    }

    /// Gives the phis their values, all at once.
    fn moves(&mut self, block: BlockId) -> String {
        let Exit::Jump(_, moves) = &self.kernel().blocks[block].exit else { return String::new() };
        let moves: Vec<_> = moves.iter().filter(|(phi, value)| phi != value).collect();
        let mut assigned = BTreeSet::new();
        let needs_copies = moves.iter().any(|&&(phi, value)| self.reads(value, &assigned) || !assigned.insert(phi));
        let (mut copies, mut assignments) = (String::new(), Vec::new());
        for (at, &&(phi, value)) in moves.iter().enumerate() {
            let mut source = self.whole(value);
            if needs_copies {
                copies += &format!("{} next{at} = {source}; ", value_type(self.kernel()[phi].ty));
                source = format!("next{at}");
            }
            assignments.push(format!("{} = {source};", self.variable(phi)));
        }
        if needs_copies { format!("{{ {copies}{} }}", assignments.join(" ")) } else { assignments.join(" ") }
    }

    fn reads(&self, value: Value, variables: &BTreeSet<Value>) -> bool {
        let is_spelled_out = self.is_inlined(value) || self.kernel()[value].op.is_check();
        variables.contains(&value)
            || is_spelled_out && self.kernel()[value].operands.iter().any(|&it| self.reads(it, variables))
    }
}
