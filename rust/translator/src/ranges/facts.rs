//! What the branches on the way to a block say about integers.

use std::collections::HashMap;

use crate::ir::{BlockId, Exit, Kernel, Op, Relation, Value};
use crate::simplify::Graph;

/// A value stands in this relation to `other`, wherever `holds_from` dominates.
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
        for &tested_in in &graph.flow.order {
            if let Exit::Branch(condition, then, otherwise) = kernel.blocks[tested_in].exit
                && let (Op::Compare(relation), &[a, b]) = (kernel[condition].op, &kernel[condition].operands[..])
                && kernel[a].ty.is_integer()
            {
                for (relation, holds_from) in [(relation, then), (relation.negated(), otherwise)] {
                    for (value, relation, other) in [(a, relation, b), (b, relation.swapped(), a)] {
                        let fact = Fact { relation, other, tested_in, holds_from };
                        facts.about.entry(facts.canonical(value)).or_default().push(fact);
                    }
                }
            }
        }
        facts
    }

    fn canonical(&self, value: Value) -> Value {
        self.canonical[value.0 as usize]
    }

    /// Outer branches come first.
    pub fn about(&self, value: Value) -> &[Fact] {
        self.about.get(&self.canonical(value)).map_or(&[], Vec::as_slice)
    }
}
