//! Finds the checks that cannot fail: ever, in a launch that passes a guard, or in a loop that passes a test.

mod algebra;
mod counters;
mod facts;
mod intervals;

use std::collections::{BTreeMap, BTreeSet};

use crate::contract::Step;
use crate::ir::{Binary, BlockId, Exit, Kernel, Op, Relation, Type, Value};
use crate::simplify::{Graph, operations_in};
use algebra::Sum;
pub use counters::Counter;
use facts::Facts;
use intervals::{Intervals, Needs, Test};

const KERNEL_FUEL: usize = 40_000;
const LOOP_FUEL: usize = 1000;
/// The host tests the guard at each launch, and a thread tests a loop's at each entry.
const LAUNCH_REQUIREMENTS: usize = 48;
const LAUNCH_STEPS: usize = 600;
const LOOP_REQUIREMENTS: usize = 12;
/// A loop with a fast copy is compiled twice.
const COPIED_OPERATIONS: usize = 300;
/// Past this size, NVRTC takes seconds, and a second entry would double them.
const COPIED_KERNEL: usize = 5000;
const COPIED_LOOPS: usize = 16;
const TRIED_LOOPS: usize = 256;

/// What code may take for granted.
#[derive(Clone, Default)]
pub struct Proofs {
    /// Checks that pass.
    pub passing: BTreeSet<Value>,
    /// Arithmetic that does not wrap around. Signed arithmetic lets NVRTC step and fold addresses.
    pub exact: BTreeSet<Value>,
    /// What must be tested first. A parameter is the number of a value.
    pub guard: Vec<Step>,
}

/// A copy of an innermost loop without branches for its checks.
pub struct FastLoop {
    pub proofs: Proofs,
    /// Indexes that are forced into bounds. If one had to be, the loop is run again as written, to find the fault.
    pub clamped: Vec<Value>,
}

#[derive(Default)]
pub struct Plan {
    pub proofs: Proofs,
    pub loops: BTreeMap<BlockId, FastLoop>,
}

pub struct Plans {
    pub checked: Plan,
    pub fast: Option<Plan>,
}

pub fn plan(kernel: &Kernel, graph: &Graph) -> Plans {
    let facts = Facts::new(kernel, graph);
    let analysis = Analysis { kernel, graph, facts: &facts };
    let always = analysis.prove(Test::Never, &graph.flow.order, &Proofs::default());
    if kernel.operations().count() > COPIED_KERNEL {
        return Plans { checked: analysis.with_loops(always), fast: None };
    }
    let guarded = analysis.prove(Test::AtLaunch, &graph.flow.order, &always);
    if guarded.passing == always.passing || guarded.guard.len() > LAUNCH_STEPS {
        return Plans { checked: analysis.with_loops(always), fast: None };
    }
    Plans { checked: Plan { proofs: always, ..Plan::default() }, fast: Some(analysis.with_loops(guarded)) }
}

struct Analysis<'a> {
    kernel: &'a Kernel,
    graph: &'a Graph,
    facts: &'a Facts,
}

/// The least constant that each sum of terms is required with.
#[derive(Clone, Default)]
struct Requirements(BTreeMap<BTreeMap<usize, i128>, i128>);

impl Requirements {
    fn admit(&mut self, needs: Needs, limit: usize) -> bool {
        let fits = self.0.len() + needs.iter().filter(|need| !self.0.contains_key(&need.terms)).count() <= limit;
        for need in needs.into_iter().filter(|_| fits) {
            let constant = self.0.entry(need.terms).or_insert(need.constant);
            *constant = need.constant.min(*constant);
        }
        fits
    }
}

impl Analysis<'_> {
    fn prove(&self, test: Test, blocks: &[BlockId], given: &Proofs) -> Proofs {
        let (fuel, limit) = match test {
            Test::BeforeLoop(_) => (LOOP_FUEL, LOOP_REQUIREMENTS),
            _ => (KERNEL_FUEL, LAUNCH_REQUIREMENTS),
        };
        let mut intervals = Intervals::new(self.kernel, self.graph, self.facts, test, fuel);
        let (mut proofs, mut requirements) = (given.clone(), Requirements::default());
        let mut indexes = Vec::new();
        for check in operations_in(self.kernel, blocks).into_iter().filter(|&it| self.kernel[it].op.is_check()) {
            if given.passing.contains(&check)
                || self.needs(&mut intervals, check).is_some_and(|it| requirements.admit(it, limit))
            {
                proofs.passing.insert(check);
                indexes.push(self.kernel[check].operands[0]);
            }
        }
        for value in self.addends(indexes) {
            if let Some(block) = self.graph.home(value).filter(|_| !given.exact.contains(&value))
                && !matches!(test, Test::BeforeLoop(header) if self.graph.is_invariant(header, value))
                && intervals.without_overflow(value, block).is_some_and(|it| requirements.admit(it.needs, limit))
            {
                proofs.exact.insert(value);
            }
        }
        let required: Vec<_> = requirements.0.into_iter().map(|(terms, constant)| Sum { terms, constant }).collect();
        proofs.guard = intervals.algebra.program(without_implied(&intervals, required));
        proofs
    }

    /// What must be required for a check to pass.
    fn needs(&self, intervals: &mut Intervals, check: Value) -> Option<Needs> {
        let (block, operands) = (self.graph.home(check)?, &self.kernel[check].operands);
        let mut needs = Needs::new();
        if let Op::CheckIndex(_) = self.kernel[check].op {
            let (index, length) = (intervals.of(operands[0], block), intervals.of(operands[1], block));
            intervals.at_least(0, &index, &mut needs)?;
            intervals.require(&index.high?.plus(1), &length.low?, &mut needs)?;
            needs.extend(length.needs);
        } else if let (Op::Compare(Relation::NotEqual), &[divisor, zero]) =
            (self.kernel[operands[0]].op, &self.kernel[operands[0]].operands[..])
            && self.kernel[divisor].ty.is_integer()
            && self.kernel.constant(zero) == Some(0)
        {
            let divisor = intervals.of(divisor, block);
            intervals.at_least(1, &divisor, &mut needs)?;
        } else {
            return None;
        }
        Some(needs)
    }

    /// The arithmetic that these indexes are sums and products of.
    fn addends(&self, mut open: Vec<Value>) -> BTreeSet<Value> {
        let mut seen = BTreeSet::new();
        while let Some(value) = open.pop() {
            let operation = &self.kernel[value];
            if operation.ty.is_integer() && seen.insert(value) {
                match operation.op {
                    Op::Binary(
                        Binary::Add
                        | Binary::Subtract
                        | Binary::Multiply
                        | Binary::ShiftLeft
                        | Binary::Min
                        | Binary::Max,
                    )
                    | Op::Convert => open.extend(&operation.operands),
                    Op::CheckIndex(_) => open.push(operation.operands[0]),
                    _ => open.extend(self.graph.sources.get(&value).into_iter().flatten().map(|source| source.1)),
                }
            }
        }
        seen
    }

    fn with_loops(&self, proofs: Proofs) -> Plan {
        let loops = self
            .graph
            .innermost_loops()
            .take(TRIED_LOOPS)
            .filter_map(|blocks| Some((blocks[0], self.fast_loop(blocks, &proofs)?)));
        Plan { loops: loops.take(COPIED_LOOPS).collect(), proofs }
    }

    fn fast_loop(&self, blocks: &[BlockId], given: &Proofs) -> Option<FastLoop> {
        let (kernel, header) = (self.kernel, blocks[0]);
        let operations = operations_in(kernel, blocks);
        let open = |proofs: &Proofs| -> Vec<_> {
            operations.iter().copied().filter(|it| kernel[*it].op.is_check() && !proofs.passing.contains(it)).collect()
        };
        // Threads that took different copies would not meet at the same barrier.
        let is_collective = operations.iter().any(|&it| matches!(kernel[it].op, Op::Collective(_) | Op::Clear(_)));
        if is_collective || operations.len() > COPIED_OPERATIONS || open(given).is_empty() {
            return None;
        }
        let proofs = self.prove(Test::BeforeLoop(header), blocks, given);
        let left = open(&proofs);
        let can_clamp = |&check: &Value| {
            matches!(kernel[check].op, Op::CheckIndex(_)) && self.graph.is_invariant(header, kernel[check].operands[1])
        };
        let can_repeat = operations.iter().all(|&it| !kernel[it].op.has_effect()) && self.is_counted(blocks, &proofs);
        let clamped = if can_repeat && left.iter().all(can_clamp) { left.clone() } else { Vec::new() };
        (left.len() < open(given).len() || !clamped.is_empty()).then_some(FastLoop { proofs, clamped })
    }

    /// Whether the loop ends whatever it reads, and does not rely on a fault to end it.
    fn is_counted(&self, blocks: &[BlockId], proofs: &Proofs) -> bool {
        let (kernel, header) = (self.kernel, blocks[0]);
        let Exit::Branch(condition, then, otherwise) = kernel.blocks[header].exit else { return false };
        let (Op::Compare(relation), &[a, b]) = (kernel[condition].op, &kernel[condition].operands[..]) else {
            return false;
        };
        let stays = match [then, otherwise].map(|block| self.graph.flow.is_in_loop(header, block)) {
            [true, false] => relation,
            [false, true] => relation.negated(),
            _ => return false,
        };
        [(a, stays, b), (b, stays.swapped(), a)].into_iter().any(|(counter, stays, bound)| {
            let phi = kernel.unwidened(counter);
            let counter = Counter::of(kernel, self.graph, phi).filter(|_| self.graph.home(phi) == Some(header));
            let ends = |counter: Counter| {
                let step = i128::from(kernel.constant(counter.step)?);
                let step = match counter.binary {
                    Binary::Add => step,
                    Binary::Subtract => -step,
                    _ => return None,
                };
                let (approaches, cannot_skip) = match stays {
                    Relation::Less | Relation::AtMost => (step > 0, step == 1 && stays == Relation::Less),
                    Relation::Greater | Relation::AtLeast => (step < 0, step == -1 && stays == Relation::Greater),
                    _ => return None,
                };
                let is_exact = counter.latches.iter().all(|latch| proofs.exact.contains(&latch.1));
                Some(approaches && (is_exact || cannot_skip && kernel[phi].ty == Type::Int))
            };
            self.graph.is_invariant(header, bound) && counter.and_then(ends) == Some(true)
        })
    }
}

/// Leaves out each requirement that follows from another.
fn without_implied(intervals: &Intervals, mut required: Vec<Sum>) -> Vec<Sum> {
    for at in (0..required.len()).rev() {
        let others = required.iter().enumerate().filter(|other| other.0 != at);
        if others.map(|other| other.1).any(|other| intervals.algebra.proves(other, &required[at])) {
            required.remove(at);
        }
    }
    required
}
