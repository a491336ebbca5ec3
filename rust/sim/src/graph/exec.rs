//! Executable graphs. A launch issues the nodes to the stream one after another, in an order that the edges allow.

use std::collections::HashMap;

use super::Owner;
use super::user_object::Holdings;
use crate::abi::prelude::*;
use crate::abi::structs::InstantiateParams;
use crate::stream::operation::Operation;
use crate::stream::queue::{Signal, Wait, Work};

const AUTO_FREE_ON_LAUNCH: u64 = 1;
const UPLOAD: u64 = 2;
const DEVICE_LAUNCH: u64 = 4;
const ALL_FLAGS: u64 = 15;

const INSTANTIATE_ERROR: u32 = 1;
const INSTANTIATE_INVALID_STRUCTURE: u32 = 2;

pub struct Exec {
    pub(super) plan: Plan,
    graph: Handle,
    flags: u64,
    /// Launches of one executable graph never overlap.
    last_launch: Option<Signal>,
}

/// A snapshot of a graph.
pub struct Plan {
    pub steps: Vec<Step>,
    order: Vec<usize>,
    pub user_objects: Holdings,
}

pub struct Step {
    pub node: Handle,
    /// Positions in the plan.
    pub dependencies: Vec<usize>,
    pub operation: Operation,
    pub child: Option<Plan>,
    pub enabled: bool,
}

impl Plan {
    pub fn step(&mut self, node: Handle) -> Option<&mut Step> {
        self.steps
            .iter_mut()
            .find_map(|step| if step.node == node { Some(step) } else { step.child.as_mut()?.step(node) })
    }

    fn flatten(&self, operations: &mut Vec<Operation>, user_objects: &mut Vec<Holdings>) {
        user_objects.push(self.user_objects.clone());
        for step in self.order.iter().map(|&position| &self.steps[position]).filter(|step| step.enabled) {
            match &step.child {
                Some(child) => child.flatten(operations, user_objects),
                None => operations.push(step.operation.clone()),
            }
        }
    }
}

impl Driver {
    pub(super) fn plan(&self, handle: Handle) -> Result<Plan> {
        let graph = self.graph(handle)?;
        let order = self.running_order(handle).ok_or_else(|| INVALID_VALUE.because("the graph has a cycle"))?;
        let positions: HashMap<_, _> = graph.nodes.iter().zip(0..).collect();
        let step = |&node: &Handle| {
            let operation = self.nodes[node].operation.clone();
            let child = if let Operation::Child(child) = operation { Some(self.plan(child)?) } else { None };
            let dependencies = self.nodes[node].dependencies.iter().map(|dependency| positions[dependency]).collect();
            Ok(Step { node, dependencies, operation, child, enabled: true })
        };
        Ok(Plan {
            steps: graph.nodes.iter().map(step).collect::<Result<_>>()?,
            order,
            user_objects: graph.user_objects.clone(),
        })
    }

    fn instantiate(&mut self, out: Ptr<Handle>, graph: Handle, flags: u64) -> Result {
        self.current()?;
        ensure(flags & !ALL_FLAGS == 0 && flags & UPLOAD == 0 && !out.is_null(), INVALID_VALUE)?;
        ensure(
            flags & DEVICE_LAUNCH == 0,
            NOT_SUPPORTED.because("the simulator does not model launches from kernels"),
        )?;
        self.refuse_unsafe_call()?;
        let is_child = self.graph(graph)?.owner == Owner::ChildNode;
        ensure(!is_child, NOT_SUPPORTED.because("CUDA cannot instantiate the graph of a child graph node"))?;
        let plan = self.plan(graph)?;
        if self.execs.values().any(|exec| exec.graph == graph) {
            self.refuse_memory_nodes(graph)?;
        }
        out.write(self.execs.add(Exec { plan, graph, flags, last_launch: None }))
    }

    fn launch_graph(&mut self, handle: Handle, stream: Handle) -> Result<Wait> {
        let (mut operations, mut user_objects) = (Vec::new(), Vec::new());
        let exec = self.execs.get(handle, INVALID_VALUE)?;
        exec.plan.flatten(&mut operations, &mut user_objects);
        let (auto_free, previous) = (exec.flags & AUTO_FREE_ON_LAUNCH != 0, exec.last_launch.clone());
        let stream = self.resolve_stream(stream)?;
        self.refuse_if_capturing(stream)?;
        let leftovers = self.still_allocated(&operations);
        if !leftovers.is_empty() && !auto_free {
            return Err(INVALID_VALUE.because("an allocation of the graph's previous launch has not been freed"));
        }
        // Only the last wait matters: each is for a place in the same queue.
        let _ = self.enqueue(stream, Work::nothing(), Vec::from_iter(previous));
        let mut operations = leftovers.into_iter().map(Operation::Free).chain(operations);
        let issued = operations.try_for_each(|operation| self.issue(stream, &operation).map(drop));
        let wait = self.enqueue(stream, Work::unconditional(move |_| drop(user_objects)), Vec::new());
        self.execs[handle].last_launch = self.tail(stream);
        issued.map(|()| wait)
    }
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphInstantiateWithFlags(out: Ptr<Handle>, graph: Handle, flags: u64) -> Code {
    call(|driver| driver.instantiate(out, graph, flags))
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphInstantiate_v2(
    out: Ptr<Handle>,
    graph: Handle,
    node: Ptr<Handle>,
    log: Ptr<u8>,
    size: usize,
) -> Code {
    call(|driver| {
        let outcome = driver.instantiate(out, graph, 0);
        node.write_if_given(0);
        let reason = outcome.as_ref().err().and_then(|error| error.reason.as_deref());
        let _ = log.write_text(reason.unwrap_or_default(), size);
        outcome
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphInstantiate(
    out: Ptr<Handle>,
    graph: Handle,
    node: Ptr<Handle>,
    log: Ptr<u8>,
    size: usize,
) -> Code {
    cuGraphInstantiate_v2(out, graph, node, log, size)
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphInstantiateWithParams(
    out: Ptr<Handle>,
    graph: Handle,
    params: Ptr<InstantiateParams>,
) -> Code {
    call(|driver| {
        let asked = params.read()?;
        driver.graph(graph)?;
        if asked.flags & UPLOAD != 0 {
            driver.resolve_stream(asked.upload_stream)?;
        }
        let outcome = driver.instantiate(out, graph, asked.flags & !UPLOAD);
        let result = match outcome {
            Ok(()) => 0,
            Err(_) if driver.running_order(graph).is_none() => INSTANTIATE_INVALID_STRUCTURE,
            Err(_) => INSTANTIATE_ERROR,
        };
        params.write(InstantiateParams { error_node: 0, result, ..asked })?;
        outcome
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphExecGetFlags(exec: Handle, out: Ptr<u64>) -> Code {
    call(|driver| out.write(driver.execs.get(exec, INVALID_VALUE)?.flags))
}

/// The simulated device reads a graph where it is, so there is nothing to upload.
#[unsafe(no_mangle)]
extern "system" fn cuGraphUpload(exec: Handle, stream: Handle) -> Code {
    call(|driver| {
        driver.execs.get(exec, INVALID_VALUE)?;
        let stream = driver.resolve_stream(stream)?;
        driver.refuse_if_capturing(stream)
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphLaunch(exec: Handle, stream: Handle) -> Code {
    call(|driver| driver.launch_graph(exec, stream))
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphExecDestroy(exec: Handle) -> Code {
    call(|driver| {
        driver.execs.get(exec, INVALID_VALUE)?;
        driver.refuse_unsafe_call()?;
        let steps = driver.execs.remove(exec).ok_or(INVALID_VALUE)?.plan.steps;
        // A child's graph belongs to the node, which may still exist.
        steps.into_iter().filter(|step| step.child.is_none()).for_each(|step| driver.discard(step.operation));
        Ok(())
    })
}
