//! What the branches on the way to a block say about integers.

use std::collections::HashMap;

use crate::ir::{BlockId, Exit, Kernel, Op, Relation, Value};
use crate::simplify::Graph;

const INHERITED: usize = 32;

/// A value stands in this relation to `other`, wherever `holds_from` dominates.
#[derive(Clone, Copy)]
pub struct Fact {
    pub relation: Relation,
    pub other: Value,
    pub tested_in: BlockId,
    pub holds_from: BlockId,
}

pub struct Facts {
    /// For each value, the first that is computed in the same way.
    canonical: Vec<Value>,
    about: HashMap<Value, Vec<Fact>>,
}

impl Facts {
    pub fn new(kernel: &Kernel, graph: &Graph) -> Self {
        let mut facts = Self { canonical: Vec::new(), about: HashMap::new() };
        let mut seen = HashMap::new();
        for (value, operation) in (0..).map(Value).zip(&kernel.values) {
            let canonical = if kernel.unwidened(value) != value {
                facts.canonical(kernel.unwidened(value))
            } else if operation.op.is_pure() && operation.ty.is_integer() && graph.live[value.0 as usize] {
                let operands: Vec<_> =
                    operation.operands.iter().map(|&it| (facts.canonical(it), kernel[it].ty)).collect();
                *seen.entry((operation.op, operation.ty, operands)).or_insert(value)
            } else {
                value
            };
            facts.canonical.push(canonical);
        }
        facts.gather(kernel, graph);
        facts
    }

    fn gather(&mut self, kernel: &Kernel, graph: &Graph) {
        let mut entering: HashMap<BlockId, Vec<(Value, Fact)>> = HashMap::new();
        for &tested_in in &graph.flow.order {
            let Exit::Branch(condition, then, otherwise) = kernel.blocks[tested_in].exit else { continue };
            let (Op::Compare(relation), &[a, b]) = (kernel[condition].op, &kernel[condition].operands[..]) else {
                continue;
            };
            if !kernel[a].ty.is_integer() {
                continue;
            }
            for (relation, holds_from) in [(relation, then), (relation.negated(), otherwise)] {
                let fact = |relation, other| Fact { relation, other, tested_in, holds_from };
                let mut found = vec![(a, fact(relation, b)), (b, fact(relation.swapped(), a))];
                if let Some(source) = only_source(kernel, graph, a, relation, b) {
                    let passed = graph.flow.dominators(source).take_while(|&it| !graph.flow.dominates(it, tested_in));
                    let inherited = passed.take(INHERITED).filter_map(|block| entering.get(&block)).flatten();
                    found.extend(inherited.take(INHERITED).map(|&(value, fact)| (value, Fact { holds_from, ..fact })));
                }
                found.iter().for_each(|&(value, fact)| self.about.entry(self.canonical(value)).or_default().push(fact));
                entering.insert(holds_from, found);
            }
        }
    }

    fn canonical(&self, value: Value) -> Value {
        self.canonical[value.0 as usize]
    }

    /// Outer branches come first.
    pub fn about(&self, value: Value) -> &[Fact] {
        self.about.get(&self.canonical(value)).map_or(&[], Vec::as_slice)
    }
}

/// A `boolean` is a phi of constants. If just one of them passes the test, the path came through its block.
fn only_source(kernel: &Kernel, graph: &Graph, phi: Value, relation: Relation, other: Value) -> Option<BlockId> {
    let (sources, other) = (graph.sources.get(&phi)?, kernel.constant(other)?);
    let home = graph.home(phi).filter(|&home| graph.flow.loop_at(home).is_none())?;
    let mut passing =
        sources.iter().filter(|it| kernel.constant(it.1).is_none_or(|value| relation.holds(value, other)));
    let is_complete = sources.len() == graph.flow.predecessors[home].len();
    passing.next().filter(|_| is_complete && passing.next().is_none()).map(|source| source.0)
}
