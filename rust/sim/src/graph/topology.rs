//! A graph's edges, and the queries that list its nodes.

use std::collections::{HashMap, HashSet};

use crate::abi::prelude::*;

/// `CUgraphEdgeData`. Only the ordinary edge, all zeros, is modelled.
pub type EdgeData = [u8; 8];

pub fn require_plain_edges(data: Ptr<EdgeData>, count: usize) -> Result {
    let plain = data.is_null() || data.read_all(count)?.iter().all(|edge| *edge == EdgeData::default());
    ensure(plain, NOT_SUPPORTED.because("the simulator does not model programmatic edges"))
}

/// The driver's convention for lists: without an array it gives the length; with one it fills it, padding with nulls.
fn write_lists(lists: &[(Ptr<Handle>, &[Handle])], data: Ptr<EdgeData>, count: Ptr<usize>) -> Result {
    let length = lists[0].1.len();
    if lists.iter().all(|(out, _)| out.is_null()) {
        ensure(data.is_null(), INVALID_VALUE)?;
        return count.write(length);
    }
    let capacity = count.read()?;
    ensure(capacity > 0, INVALID_VALUE)?;
    lists.iter().try_for_each(|(out, _)| out.require_all(capacity))?;
    for (out, list) in lists {
        (0..capacity).try_for_each(|index| out.at(index).write(list.get(index).copied().unwrap_or(0)))?;
    }
    if !data.is_null() {
        data.write_all(&vec![EdgeData::default(); capacity])?;
    }
    count.write(length.min(capacity))
}

impl Driver {
    fn read_nodes(&self, graph: Handle, nodes: Ptr<Handle>, count: usize) -> Result<Vec<Handle>> {
        self.graph(graph)?;
        let nodes = nodes.read_all(count)?;
        let inside = nodes.iter().all(|&node| self.nodes.find(node).is_some_and(|node| node.graph == graph));
        ensure(inside, INVALID_VALUE.because("a node is not in this graph")).map(|()| nodes)
    }

    pub fn read_dependencies(&self, graph: Handle, nodes: Ptr<Handle>, count: usize) -> Result<Vec<Handle>> {
        let nodes = self.read_nodes(graph, nodes, count)?;
        let distinct = nodes.iter().collect::<HashSet<_>>().len() == count;
        ensure(distinct, INVALID_VALUE.because("a dependency is given twice")).map(|()| nodes)
    }

    /// The given nodes and all that they depend on.
    pub fn ancestors(&self, nodes: impl Iterator<Item = Handle>) -> HashSet<Handle> {
        let (mut reached, mut pending) = (HashSet::new(), Vec::from_iter(nodes));
        while let Some(node) = pending.pop() {
            if reached.insert(node) {
                pending.extend(self.nodes.find(node).into_iter().flat_map(|node| &node.dependencies));
            }
        }
        reached
    }

    /// The positions of a graph's nodes in an order that respects its edges, or `None` if it has a cycle.
    pub(super) fn running_order(&self, graph: Handle) -> Option<Vec<usize>> {
        let nodes = &self.graphs[graph].nodes;
        let mut unmet: Vec<_> = nodes.iter().map(|&node| self.nodes[node].dependencies.len()).collect();
        let mut dependents: HashMap<Handle, Vec<usize>> = HashMap::new();
        for (position, &node) in nodes.iter().enumerate() {
            for &dependency in &self.nodes[node].dependencies {
                dependents.entry(dependency).or_default().push(position);
            }
        }
        let mut order: Vec<_> = (0..nodes.len()).filter(|&position| unmet[position] == 0).collect();
        for next in 0..nodes.len() {
            for dependent in dependents.remove(&nodes[*order.get(next)?]).unwrap_or_default() {
                unmet[dependent] -= 1;
                order.extend((unmet[dependent] == 0).then_some(dependent));
            }
        }
        Some(order)
    }

    /// Checks that the edges are distinct, and that each of them exists already or that none does.
    fn read_edges(
        &self,
        graph: Handle,
        ends: [Ptr<Handle>; 2],
        count: usize,
        existing: bool,
    ) -> Result<Vec<(Handle, Handle)>> {
        let (from, to) = (self.read_nodes(graph, ends[0], count)?, self.read_nodes(graph, ends[1], count)?);
        let edges: Vec<_> = from.into_iter().zip(to).collect();
        let valid =
            edges.iter().all(|(from, to)| from != to && self.nodes[*to].dependencies.contains(from) == existing);
        ensure(valid && edges.iter().collect::<HashSet<_>>().len() == count, INVALID_VALUE).map(|()| edges)
    }
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphAddDependencies(graph: Handle, from: Ptr<Handle>, to: Ptr<Handle>, count: usize) -> Code {
    cuGraphAddDependencies_v2(graph, from, to, Ptr::NULL, count)
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphAddDependencies_v2(
    graph: Handle,
    from: Ptr<Handle>,
    to: Ptr<Handle>,
    data: Ptr<EdgeData>,
    count: usize,
) -> Code {
    call(|driver| {
        let edges = driver.read_edges(graph, [from, to], count, false)?;
        require_plain_edges(data, count)?;
        edges.into_iter().for_each(|(from, to)| driver.nodes[to].dependencies.push(from));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphRemoveDependencies(graph: Handle, from: Ptr<Handle>, to: Ptr<Handle>, count: usize) -> Code {
    cuGraphRemoveDependencies_v2(graph, from, to, Ptr::NULL, count)
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphRemoveDependencies_v2(
    graph: Handle,
    from: Ptr<Handle>,
    to: Ptr<Handle>,
    data: Ptr<EdgeData>,
    count: usize,
) -> Code {
    call(|driver| {
        let edges = driver.read_edges(graph, [from, to], count, true)?;
        require_plain_edges(data, count)?;
        driver.refuse_memory_nodes(graph)?;
        edges.into_iter().for_each(|(from, to)| driver.nodes[to].dependencies.retain(|&other| other != from));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphGetNodes(graph: Handle, out: Ptr<Handle>, count: Ptr<usize>) -> Code {
    call(|driver| write_lists(&[(out, &driver.graph(graph)?.nodes)], Ptr::NULL, count))
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphGetRootNodes(graph: Handle, out: Ptr<Handle>, count: Ptr<usize>) -> Code {
    call(|driver| {
        let mut roots = driver.graph(graph)?.nodes.clone();
        roots.retain(|&node| driver.nodes[node].dependencies.is_empty());
        write_lists(&[(out, &roots)], Ptr::NULL, count)
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphGetEdges(graph: Handle, from: Ptr<Handle>, to: Ptr<Handle>, count: Ptr<usize>) -> Code {
    cuGraphGetEdges_v2(graph, from, to, Ptr::NULL, count)
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphGetEdges_v2(
    graph: Handle,
    from: Ptr<Handle>,
    to: Ptr<Handle>,
    data: Ptr<EdgeData>,
    count: Ptr<usize>,
) -> Code {
    call(|driver| {
        let edges_into = |&node: &Handle| driver.nodes[node].dependencies.iter().map(move |&source| (source, node));
        let (sources, targets): (Vec<_>, Vec<_>) = driver.graph(graph)?.nodes.iter().flat_map(edges_into).unzip();
        write_lists(&[(from, &sources), (to, &targets)], data, count)
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphNodeGetDependencies(node: Handle, out: Ptr<Handle>, count: Ptr<usize>) -> Code {
    cuGraphNodeGetDependencies_v2(node, out, Ptr::NULL, count)
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphNodeGetDependencies_v2(
    node: Handle,
    out: Ptr<Handle>,
    data: Ptr<EdgeData>,
    count: Ptr<usize>,
) -> Code {
    call(|driver| write_lists(&[(out, &driver.node(node)?.dependencies)], data, count))
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphNodeGetDependentNodes(node: Handle, out: Ptr<Handle>, count: Ptr<usize>) -> Code {
    cuGraphNodeGetDependentNodes_v2(node, out, Ptr::NULL, count)
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphNodeGetDependentNodes_v2(
    node: Handle,
    out: Ptr<Handle>,
    data: Ptr<EdgeData>,
    count: Ptr<usize>,
) -> Code {
    call(|driver| {
        let mut dependents = driver.graphs[driver.node(node)?.graph].nodes.clone();
        dependents.retain(|&other| driver.nodes[other].dependencies.contains(&node));
        write_lists(&[(out, &dependents)], data, count)
    })
}
