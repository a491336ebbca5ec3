//! Puts `a && b` together again. From two separate branches, NVRTC makes slower loops.

use std::collections::{BTreeMap, BTreeSet};

use crate::ir::{BlockId, Exit, Kernel, Value};

/// Goes to `passed` if each value is as stated, and else to `failed`.
pub struct Conjunction {
    pub tests: Vec<(Value, bool)>,
    pub passed: BlockId,
    pub failed: BlockId,
}

#[derive(Default)]
pub struct Conjunctions {
    pub ending: BTreeMap<BlockId, Conjunction>,
    /// The blocks that have become part of a condition.
    pub absorbed: BTreeSet<BlockId>,
}

const LONGEST: usize = 8;

impl Conjunctions {
    pub fn find(kernel: &Kernel, order: &[BlockId], is_inlined: impl Fn(Value) -> bool) -> Self {
        let is_only_test = |block: BlockId| kernel.blocks[block].operations.iter().all(|&value| is_inlined(value));
        let mut found = Self::default();
        for &block in order {
            if found.absorbed.contains(&block) {
                continue;
            }
            for (first, mut passed, failed) in ways(kernel, block) {
                let mut tests = vec![first];
                while tests.len() < LONGEST
                    && is_only_test(passed)
                    && let Some((test, next, alike)) =
                        ways(kernel, passed).find(|way| do_the_same(kernel, failed, way.2))
                {
                    tests.push(test);
                    found.absorbed.extend([passed, alike]);
                    passed = next;
                }
                if tests.len() > 1 {
                    found.ending.insert(block, Conjunction { tests, passed, failed });
                    break;
                }
            }
        }
        found
    }
}

/// Both readings of a branch: a test, where it goes if that passes, and where if not.
fn ways(kernel: &Kernel, block: BlockId) -> impl Iterator<Item = ((Value, bool), BlockId, BlockId)> {
    let ways = match kernel.blocks[block].exit {
        Exit::Branch(value, then, otherwise) => {
            Some([((value, true), then, otherwise), ((value, false), otherwise, then)])
        }
        _ => None,
    };
    ways.into_iter().flatten()
}

fn do_the_same(kernel: &Kernel, a: BlockId, b: BlockId) -> bool {
    let (a, b) = (&kernel.blocks[a], &kernel.blocks[b]);
    let jump_alike =
        matches!((&a.exit, &b.exit), (Exit::Jump(to, moves), Exit::Jump(other, same)) if (to, moves) == (other, same));
    jump_alike && a.operations.is_empty() && b.operations.is_empty()
}
