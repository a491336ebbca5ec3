//! Changing an executable graph, node by node or from a graph of the same shape.

use super::exec::{Plan, Step};
use super::params::{AnyParams, Params};
use crate::abi::prelude::*;
use crate::abi::structs::{Copy3d, HostCall, KernelParams, KernelParamsV2, Memset, UpdateResult};
use crate::stream::operation::Operation;

const TOPOLOGY_CHANGED: u32 = 2;
const NODE_TYPE_CHANGED: u32 = 3;
const PARAMETERS_CHANGED: u32 = 5;
const UNSUPPORTED_FUNCTION_CHANGE: u32 = 7;
const ATTRIBUTES_CHANGED: u32 = 8;

/// Why one operation cannot be updated to another of its type.
fn obstacle(old: &Operation, new: &Operation) -> Option<u32> {
    match (old, new) {
        (Operation::Kernel(old), Operation::Kernel(new)) if old.context != new.context => {
            Some(UNSUPPORTED_FUNCTION_CHANGE)
        }
        (Operation::Kernel(old), Operation::Kernel(new)) => {
            (old.cooperative != new.cooperative).then_some(ATTRIBUTES_CHANGED)
        }
        (Operation::Copy(old), Operation::Copy(new)) => {
            let linear = |copy: &Copy3d| (copy.height, copy.depth) == (1, 1);
            let kinds = |copy: &Copy3d| (copy.source.memory_type, copy.destination.memory_type);
            let allowed = old == new || (linear(old) && linear(new) && kinds(old) == kinds(new));
            (!allowed).then_some(PARAMETERS_CHANGED)
        }
        (Operation::Memset(old), Operation::Memset(new)) => {
            let shape = |memset: &Memset| (memset.height > 1).then_some((memset.width, memset.height, memset.pitch));
            (shape(old) != shape(new)).then_some(PARAMETERS_CHANGED)
        }
        _ => None,
    }
}

/// The first difference that an update cannot bridge. Nodes are paired in the order of their creation.
fn difference(old: &Plan, new: &Plan) -> Option<UpdateResult> {
    if old.steps.len() != new.steps.len() {
        return Some(UpdateResult { result: TOPOLOGY_CHANGED, ..UpdateResult::default() });
    }
    old.steps.iter().zip(&new.steps).find_map(|(old_step, step)| {
        let at = |result, error_from_node| UpdateResult { result, error_node: step.node, error_from_node };
        if old_step.dependencies != step.dependencies {
            let changed = old_step.dependencies.iter().zip(&step.dependencies).find(|(old, new)| old != new);
            return Some(at(TOPOLOGY_CHANGED, changed.map_or(0, |(_, &position)| new.steps[position].node)));
        }
        if old_step.operation.node_type() != step.operation.node_type() {
            return Some(at(NODE_TYPE_CHANGED, 0));
        }
        let inside = || difference(old_step.child.as_ref()?, step.child.as_ref()?);
        obstacle(&old_step.operation, &step.operation).map(|result| at(result, 0)).or_else(inside)
    })
}

/// Takes the parameters of `new`. The steps keep their original nodes' names, and whether they are enabled.
fn adopt(old: &mut Plan, new: Plan) {
    for (old, new) in old.steps.iter_mut().zip(new.steps) {
        old.operation = new.operation;
        if let (Some(old), Some(new)) = (&mut old.child, new.child) {
            adopt(old, new);
        }
    }
    old.user_objects = new.user_objects;
}

impl Driver {
    fn step(&mut self, exec: Handle, node: Handle) -> Result<&mut Step> {
        self.node(node)?;
        self.execs.get_mut(exec, INVALID_VALUE)?.plan.step(node).ok_or(INVALID_VALUE)
    }

    fn switchable_step(&mut self, exec: Handle, node: Handle) -> Result<&mut Step> {
        let step = self.step(exec, node)?;
        let switchable = matches!(step.operation, Operation::Kernel(_) | Operation::Copy(_) | Operation::Memset(_));
        ensure(switchable, INVALID_VALUE).map(|()| step)
    }

    fn update(&mut self, exec: Handle, graph: Handle, report: impl FnOnce(UpdateResult) -> Result) -> Result {
        let new = self.plan(graph)?;
        let old = &mut self.execs.get_mut(exec, INVALID_VALUE)?.plan;
        let difference = difference(old, &new);
        report(difference.unwrap_or_default())?;
        ensure(difference.is_none(), status::GRAPH_EXEC_UPDATE_FAILURE)?;
        adopt(old, new);
        Ok(())
    }
}

fn set(exec: Handle, node: Handle, params: Params) -> Code {
    call(|driver| {
        let old = driver.step(exec, node)?.operation.clone();
        let new = driver.replacement(&old, params)?;
        if let Operation::Child(graph) = new {
            let plan = driver.plan(graph);
            driver.discard(new);
            let (old, new) = (driver.step(exec, node)?.child.as_mut().ok_or(INVALID_VALUE)?, plan?);
            ensure(difference(old, &new).is_none(), INVALID_VALUE.because("the child graph has another shape"))?;
            adopt(old, new);
        } else {
            ensure(obstacle(&old, &new).is_none(), INVALID_VALUE.because("this change needs a new instantiation"))?;
            driver.step(exec, node)?.operation = new;
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphExecUpdate(exec: Handle, graph: Handle, node: Ptr<Handle>, result: Ptr<u32>) -> Code {
    call(|driver| driver.update(exec, graph, |report| node.write(report.error_node).and(result.write(report.result))))
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphExecUpdate_v2(exec: Handle, graph: Handle, out: Ptr<UpdateResult>) -> Code {
    call(|driver| driver.update(exec, graph, |report| out.write(report)))
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphNodeGetEnabled(exec: Handle, node: Handle, out: Ptr<u32>) -> Code {
    call(|driver| out.write(driver.switchable_step(exec, node)?.enabled.into()))
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphNodeSetEnabled(exec: Handle, node: Handle, enabled: u32) -> Code {
    call(|driver| driver.switchable_step(exec, node).map(|step| step.enabled = enabled != 0))
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphExecKernelNodeSetParams(exec: Handle, node: Handle, params: Ptr<KernelParams>) -> Code {
    set(exec, node, Params::Kernel(params))
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphExecKernelNodeSetParams_v2(exec: Handle, node: Handle, params: Ptr<KernelParamsV2>) -> Code {
    set(exec, node, Params::KernelV2(params))
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphExecMemcpyNodeSetParams(
    exec: Handle,
    node: Handle,
    params: Ptr<Copy3d>,
    context: Handle,
) -> Code {
    set(exec, node, Params::Copy(params, context))
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphExecMemsetNodeSetParams(
    exec: Handle,
    node: Handle,
    params: Ptr<Memset>,
    context: Handle,
) -> Code {
    set(exec, node, Params::Memset(params, context))
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphExecHostNodeSetParams(exec: Handle, node: Handle, params: Ptr<HostCall>) -> Code {
    set(exec, node, Params::Host(params))
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphExecChildGraphNodeSetParams(exec: Handle, node: Handle, child: Handle) -> Code {
    set(exec, node, Params::Child(child))
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphExecEventRecordNodeSetEvent(exec: Handle, node: Handle, event: Handle) -> Code {
    set(exec, node, Params::RecordEvent(event))
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphExecEventWaitNodeSetEvent(exec: Handle, node: Handle, event: Handle) -> Code {
    set(exec, node, Params::WaitEvent(event))
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphExecNodeSetParams(exec: Handle, node: Handle, params: AnyParams) -> Code {
    set(exec, node, Params::Any(params))
}
