//! Graphs and the lifetime of their nodes.

pub mod exec;
pub mod memory;
mod nodes;
mod params;
pub mod topology;
mod update;
pub mod user_object;

use std::collections::HashMap;

use crate::abi::prelude::*;
use crate::stream::operation::Operation;
use user_object::Holdings;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Owner {
    #[default]
    User,
    Capture,
    ChildNode,
}

#[derive(Default)]
pub struct Graph {
    /// In the order of their creation.
    pub nodes: Vec<Handle>,
    pub owner: Owner,
    user_objects: Holdings,
}

pub struct Node {
    graph: Handle,
    dependencies: Vec<Handle>,
    operation: Operation,
    cloned_from: Option<Handle>,
}

impl Driver {
    fn graph(&self, handle: Handle) -> Result<&Graph> {
        self.graphs.get(handle, INVALID_VALUE)
    }

    fn node(&self, handle: Handle) -> Result<&Node> {
        self.nodes.get(handle, INVALID_VALUE)
    }

    fn operations(&self, graph: Handle) -> impl Iterator<Item = &Operation> {
        self.graphs[graph].nodes.iter().map(|&node| &self.nodes[node].operation)
    }

    /// A graph with memory nodes can grow, but cannot be taken apart or copied.
    fn refuse_memory_nodes(&self, graph: Handle) -> Result {
        let found =
            self.operations(graph).any(|operation| matches!(operation, Operation::Allocate(_) | Operation::Free(_)));
        ensure(!found, NOT_SUPPORTED.because("CUDA does not allow this on a graph with allocation or free nodes"))
    }

    pub fn insert_node(&mut self, graph: Handle, dependencies: Vec<Handle>, operation: Operation) -> Handle {
        let node = self.nodes.add(Node { graph, dependencies, operation, cloned_from: None });
        self.graphs[graph].nodes.push(node);
        node
    }

    fn clone_graph(&mut self, original: Handle, owner: Owner) -> Result<Handle> {
        let graph = self.graph(original)?;
        self.refuse_memory_nodes(original)?;
        let (originals, user_objects) = (graph.nodes.clone(), graph.user_objects.clone());
        let clone = self.graphs.add(Graph { nodes: Vec::new(), owner, user_objects });
        let mut copies = HashMap::new();
        for &node in &originals {
            let operation = match self.nodes[node].operation.clone() {
                Operation::Child(child) => {
                    let child = self.clone_graph(child, Owner::ChildNode);
                    Operation::Child(child.inspect_err(|_| self.remove_graph(clone))?)
                }
                other => other,
            };
            copies.insert(node, self.insert_node(clone, Vec::new(), operation));
        }
        for node in originals {
            let dependencies = self.nodes[node].dependencies.iter().map(|dependency| copies[dependency]).collect();
            let copy = &mut self.nodes[copies[&node]];
            (copy.dependencies, copy.cloned_from) = (dependencies, Some(node));
        }
        Ok(clone)
    }

    /// Destroys what an operation owns, once no node holds it.
    fn discard(&mut self, operation: Operation) {
        match operation {
            Operation::Child(child) => self.remove_graph(child),
            Operation::Allocate(reservation) => {
                drop(reservation);
                self.release_unused_reservations();
            }
            _ => {}
        }
    }

    pub fn remove_graph(&mut self, handle: Handle) {
        for node in self.graphs.remove(handle).into_iter().flat_map(|graph| graph.nodes) {
            if let Some(node) = self.nodes.remove(node) {
                self.discard(node.operation);
            }
        }
    }
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphCreate(out: Ptr<Handle>, flags: u32) -> Code {
    call(|driver| {
        ensure(flags == 0 && !out.is_null(), INVALID_VALUE)?;
        out.write(driver.graphs.add(Graph::default()))
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphDestroy(graph: Handle) -> Code {
    call(|driver| match driver.graph(graph)?.owner {
        Owner::User => {
            driver.remove_graph(graph);
            Ok(())
        }
        Owner::Capture => Err(status::ILLEGAL_STATE.because("the graph is still being captured")),
        Owner::ChildNode => Err(INVALID_VALUE.because("the graph belongs to a child graph node")),
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphClone(out: Ptr<Handle>, graph: Handle) -> Code {
    call(|driver| {
        out.require()?;
        out.write(driver.clone_graph(graph, Owner::User)?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphNodeFindInClone(out: Ptr<Handle>, original: Handle, clone: Handle) -> Code {
    call(|driver| {
        driver.node(original)?;
        let found = driver.graph(clone)?.nodes.iter().find(|&&node| driver.nodes[node].cloned_from == Some(original));
        out.write(*found.ok_or(INVALID_VALUE)?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphNodeGetType(node: Handle, out: Ptr<u32>) -> Code {
    call(|driver| out.write(driver.node(node)?.operation.node_type()))
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphDestroyNode(handle: Handle) -> Code {
    call(|driver| {
        driver.refuse_memory_nodes(driver.node(handle)?.graph)?;
        let node = driver.nodes.remove(handle).ok_or(INVALID_VALUE)?;
        let siblings = &mut driver.graphs[node.graph].nodes;
        siblings.retain(|&sibling| sibling != handle);
        for &sibling in siblings.iter() {
            driver.nodes[sibling].dependencies.retain(|&dependency| dependency != handle);
        }
        driver.discard(node.operation);
        Ok(())
    })
}
