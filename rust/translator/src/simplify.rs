//! Tidies the IR as far as the range analysis needs. All other optimization is left to NVRTC.

use std::collections::BTreeMap;
use std::mem::take;

use crate::contract::Refusal;
use crate::flow::Flow;
use crate::ir::{BlockId, Exit, Kernel, Op, Value};
use crate::limits;
use crate::lower::refusals::SPLIT;

/// The shape of the finished IR.
pub struct Graph {
    pub flow: Flow,
    /// Whether anything needs each value.
    pub live: Vec<bool>,
    /// The block of each value that has one.
    pub home: Vec<Option<BlockId>>,
    /// What each phi is given, and by which block.
    pub sources: BTreeMap<Value, Vec<(BlockId, Value)>>,
}

impl Graph {
    pub fn home(&self, value: Value) -> Option<BlockId> {
        self.home[value.0 as usize]
    }

    pub fn is_invariant(&self, header: BlockId, value: Value) -> bool {
        self.home(value).is_none_or(|block| !self.flow.is_in_loop(header, block))
    }

    /// The one block that enters a loop.
    pub fn preheader(&self, header: BlockId) -> BlockId {
        let mut outside = self.flow.predecessors[header].iter().filter(|&&it| !self.flow.is_in_loop(header, it));
        *outside.next().expect("a loop is entered")
    }

    pub fn innermost_loops(&self) -> impl Iterator<Item = &[BlockId]> {
        let loops = self.flow.order.iter().filter_map(|&block| self.flow.loop_at(block));
        loops.filter(|blocks| blocks[1..].iter().all(|&block| self.flow.loop_at(block).is_none()))
    }
}

pub fn operations_in(kernel: &Kernel, blocks: &[BlockId]) -> Vec<Value> {
    blocks.iter().flat_map(|&block| kernel.blocks[block].operations.iter().copied()).collect()
}

pub fn simplify(kernel: &mut Kernel) -> Result<Graph, Refusal> {
    let too_large = |kernel: &Kernel, what: String| Refusal { what, instead: SPLIT, stack: kernel.stack(0) };
    join_blocks(kernel);
    let successors: Vec<_> = kernel.blocks.iter().map(|block| block.exit.targets()).collect();
    let flow =
        Flow::new(&successors).map_err(|_| too_large(kernel, "The kernel's loops are too tangled".to_owned()))?;
    let mut graph = Graph { flow, live: Vec::new(), home: vec![None; kernel.values.len()], sources: BTreeMap::new() };
    for &block in &graph.flow.order {
        kernel.blocks[block].operations.iter().for_each(|value| graph.home[value.0 as usize] = Some(block));
        if let Exit::Jump(target, moves) = &kernel.blocks[block].exit {
            for &(phi, value) in moves {
                graph.home[phi.0 as usize] = Some(*target);
                graph.sources.entry(phi).or_default().push((block, value));
            }
        }
    }
    remove_dead_code(kernel, &mut graph);
    if graph.flow.order.iter().map(|&block| size(kernel, block)).sum::<usize>() > limits::OPERATIONS {
        let what = format!("The kernel has more than {} operations, with every call inlined", limits::OPERATIONS);
        return Err(too_large(kernel, what));
    }
    for blocks in graph.innermost_loops().map(<[_]>::to_vec).collect::<Vec<_>>() {
        hoist_from_header(kernel, &mut graph, &blocks);
    }
    Ok(graph)
}

fn size(kernel: &Kernel, block: BlockId) -> usize {
    kernel.blocks[block].operations.len() + kernel.blocks[block].exit.operands().len()
}

fn join_blocks(kernel: &mut Kernel) {
    let mut predecessors = vec![0; kernel.blocks.len()];
    kernel.blocks.iter().flat_map(|block| block.exit.targets()).for_each(|target| predecessors[target] += 1);
    for block in 0..kernel.blocks.len() {
        while let Exit::Jump(target, ref moves) = kernel.blocks[block].exit
            && moves.is_empty()
            && predecessors[target] == 1
            && target != block
        {
            let next = take(&mut kernel.blocks[target]);
            kernel.blocks[block].operations.extend(next.operations);
            kernel.blocks[block].exit = next.exit;
        }
    }
}

fn remove_dead_code(kernel: &mut Kernel, graph: &mut Graph) {
    let mut open: Vec<_> =
        kernel.operations().filter(|&it| kernel[it].op.has_effect() || kernel[it].op.is_check()).collect();
    let exits = kernel.blocks.iter().map(|block| &block.exit).filter(|exit| !matches!(exit, Exit::Jump(..)));
    open.extend(exits.flat_map(Exit::operands));
    graph.live = vec![false; kernel.values.len()];
    while let Some(value) = open.pop() {
        if !std::mem::replace(&mut graph.live[value.0 as usize], true) {
            open.extend(&kernel[value].operands);
            open.extend(graph.sources.get(&value).into_iter().flatten().map(|source| source.1));
        }
    }
    for block in &mut kernel.blocks {
        block.operations.retain(|value| graph.live[value.0 as usize]);
        if let Exit::Jump(_, moves) = &mut block.exit {
            moves.retain(|(phi, _)| graph.live[phi.0 as usize]);
        }
    }
}

/// Makes the bound in `k < ends[row]` invariant. A header runs whenever its loop is entered, so it may fault earlier.
fn hoist_from_header(kernel: &mut Kernel, graph: &mut Graph, blocks: &[BlockId]) {
    let (header, preheader) = (blocks[0], graph.preheader(blocks[0]));
    let writes = operations_in(kernel, blocks).iter().any(|&value| kernel[value].op.has_effect());
    let mut in_order = true;
    for value in take(&mut kernel.blocks[header].operations) {
        let op = kernel[value].op;
        let movable = if let Op::Load(_) = op { !writes } else { !op.has_effect() };
        let moves = in_order && movable && kernel[value].operands.iter().all(|&it| graph.is_invariant(header, it));
        in_order &= moves || !(op.is_check() || op.has_effect());
        let home = if moves { preheader } else { header };
        graph.home[value.0 as usize] = Some(home);
        kernel.blocks[home].operations.push(value);
    }
}
