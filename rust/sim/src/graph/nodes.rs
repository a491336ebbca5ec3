//! Adding nodes, and reading and changing their parameters.

use super::params::{AnyParams, Params};
use super::topology::{EdgeData, require_plain_edges};
use crate::abi::prelude::*;
use crate::abi::structs::{AllocParams, AttributeValue, Copy3d, HostCall, KernelParams, KernelParamsV2, Memset};
use crate::code::launch::{ATTRIBUTE_COOPERATIVE, ATTRIBUTE_PRIORITY, KernelCall};
use crate::stream::operation::Operation;

impl Driver {
    fn add_node(
        &mut self,
        out: Ptr<Handle>,
        graph: Handle,
        after: Ptr<Handle>,
        count: usize,
        params: Params,
    ) -> Result {
        let dependencies = self.read_dependencies(graph, after, count)?;
        out.require()?;
        ensure(!matches!(params, Params::Child(child) if child == graph), INVALID_VALUE)?;
        let operation = self.operation(params)?;
        if let Operation::Free(address) = operation {
            self.check_free_node(graph, address)?;
        }
        out.write(self.insert_node(graph, dependencies, operation))
    }

    fn kernel_node(&self, node: Handle) -> Result<KernelCall> {
        match &self.node(node)?.operation {
            Operation::Kernel(call) => Ok(call.clone()),
            _ => Err(INVALID_VALUE),
        }
    }
}

fn add(out: Ptr<Handle>, graph: Handle, after: Ptr<Handle>, count: usize, params: Params) -> Code {
    call(|driver| driver.add_node(out, graph, after, count, params))
}

fn set(node: Handle, params: Params) -> Code {
    call(|driver| {
        let old = driver.node(node)?.operation.clone();
        driver.nodes[node].operation = driver.replacement(&old, params)?;
        driver.discard(old);
        Ok(())
    })
}

/// Writes what `$value` makes of a node that matches `$pattern`.
macro_rules! get {
    ($node:expr, $out:expr, $pattern:pat => $value:expr) => {
        call(|driver| match &driver.node($node)?.operation {
            $pattern => $out.write($value),
            _ => Err(INVALID_VALUE),
        })
    };
}

fn kernel_params(call: &KernelCall) -> KernelParams {
    let addresses = &call.arguments.addresses;
    let arguments = if addresses.is_empty() { Ptr::NULL } else { Ptr::lend(addresses) };
    KernelParams { function: call.function, shape: call.shape, arguments, extra: Ptr::NULL }
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphAddKernelNode(
    out: Ptr<Handle>,
    graph: Handle,
    after: Ptr<Handle>,
    count: usize,
    params: Ptr<KernelParams>,
) -> Code {
    add(out, graph, after, count, Params::Kernel(params))
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphAddKernelNode_v2(
    out: Ptr<Handle>,
    graph: Handle,
    after: Ptr<Handle>,
    count: usize,
    params: Ptr<KernelParamsV2>,
) -> Code {
    add(out, graph, after, count, Params::KernelV2(params))
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphKernelNodeGetParams(node: Handle, out: Ptr<KernelParams>) -> Code {
    get!(node, out, Operation::Kernel(kernel) => kernel_params(kernel))
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphKernelNodeGetParams_v2(node: Handle, out: Ptr<KernelParamsV2>) -> Code {
    get!(node, out, Operation::Kernel(kernel) => {
        KernelParamsV2 { params: kernel_params(kernel), kernel: 0, context: kernel.context }
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphKernelNodeSetParams(node: Handle, params: Ptr<KernelParams>) -> Code {
    set(node, Params::Kernel(params))
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphKernelNodeSetParams_v2(node: Handle, params: Ptr<KernelParamsV2>) -> Code {
    set(node, Params::KernelV2(params))
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphKernelNodeGetAttribute(node: Handle, attribute: u32, out: Ptr<AttributeValue>) -> Code {
    call(|driver| {
        let kernel = driver.kernel_node(node)?;
        match attribute {
            ATTRIBUTE_COOPERATIVE => out.cast::<i32>().write(kernel.cooperative.into()),
            ATTRIBUTE_PRIORITY => out.cast().write(kernel.priority),
            _ => Err(unmodelled_attribute(attribute)),
        }
    })
}

fn unmodelled_attribute(attribute: u32) -> Error {
    match attribute {
        1 | 4 | 5 | 9..=11 | 13 | 14 | 16 => {
            NOT_SUPPORTED.because(format!("the simulator does not model kernel node attribute {attribute}"))
        }
        _ => INVALID_VALUE,
    }
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphKernelNodeSetAttribute(node: Handle, attribute: u32, value: Ptr<AttributeValue>) -> Code {
    call(|driver| {
        let mut kernel = driver.kernel_node(node)?;
        ensure([ATTRIBUTE_COOPERATIVE, ATTRIBUTE_PRIORITY].contains(&attribute), unmodelled_attribute(attribute))?;
        driver.set_launch_attribute(&mut kernel, attribute, value.cast().read()?)?;
        driver.nodes[node].operation = Operation::Kernel(kernel);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphKernelNodeCopyAttributes(destination: Handle, source: Handle) -> Code {
    call(|driver| {
        let KernelCall { cooperative, priority, .. } = driver.kernel_node(source)?;
        let kernel = KernelCall { cooperative, priority, ..driver.kernel_node(destination)? };
        driver.nodes[destination].operation = Operation::Kernel(kernel);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphAddMemcpyNode(
    out: Ptr<Handle>,
    graph: Handle,
    after: Ptr<Handle>,
    count: usize,
    params: Ptr<Copy3d>,
    context: Handle,
) -> Code {
    add(out, graph, after, count, Params::Copy(params, context))
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphMemcpyNodeGetParams(node: Handle, out: Ptr<Copy3d>) -> Code {
    get!(node, out, Operation::Copy(params) => *params)
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphMemcpyNodeSetParams(node: Handle, params: Ptr<Copy3d>) -> Code {
    set(node, Params::Copy(params, 0))
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphAddMemsetNode(
    out: Ptr<Handle>,
    graph: Handle,
    after: Ptr<Handle>,
    count: usize,
    params: Ptr<Memset>,
    context: Handle,
) -> Code {
    add(out, graph, after, count, Params::Memset(params, context))
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphMemsetNodeGetParams(node: Handle, out: Ptr<Memset>) -> Code {
    get!(node, out, Operation::Memset(params) => *params)
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphMemsetNodeSetParams(node: Handle, params: Ptr<Memset>) -> Code {
    set(node, Params::Memset(params, 0))
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphAddHostNode(
    out: Ptr<Handle>,
    graph: Handle,
    after: Ptr<Handle>,
    count: usize,
    params: Ptr<HostCall>,
) -> Code {
    add(out, graph, after, count, Params::Host(params))
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphHostNodeGetParams(node: Handle, out: Ptr<HostCall>) -> Code {
    get!(node, out, Operation::Host(params) => *params)
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphHostNodeSetParams(node: Handle, params: Ptr<HostCall>) -> Code {
    set(node, Params::Host(params))
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphAddChildGraphNode(
    out: Ptr<Handle>,
    graph: Handle,
    after: Ptr<Handle>,
    count: usize,
    child: Handle,
) -> Code {
    add(out, graph, after, count, Params::Child(child))
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphChildGraphNodeGetGraph(node: Handle, out: Ptr<Handle>) -> Code {
    get!(node, out, Operation::Child(child) => *child)
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphAddEmptyNode(out: Ptr<Handle>, graph: Handle, after: Ptr<Handle>, count: usize) -> Code {
    add(out, graph, after, count, Params::Empty)
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphAddEventRecordNode(
    out: Ptr<Handle>,
    graph: Handle,
    after: Ptr<Handle>,
    count: usize,
    event: Handle,
) -> Code {
    add(out, graph, after, count, Params::RecordEvent(event))
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphEventRecordNodeGetEvent(node: Handle, out: Ptr<Handle>) -> Code {
    get!(node, out, Operation::RecordEvent(event) => *event)
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphEventRecordNodeSetEvent(node: Handle, event: Handle) -> Code {
    set(node, Params::RecordEvent(event))
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphAddEventWaitNode(
    out: Ptr<Handle>,
    graph: Handle,
    after: Ptr<Handle>,
    count: usize,
    event: Handle,
) -> Code {
    add(out, graph, after, count, Params::WaitEvent(event))
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphEventWaitNodeGetEvent(node: Handle, out: Ptr<Handle>) -> Code {
    get!(node, out, Operation::WaitEvent(event) => *event)
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphEventWaitNodeSetEvent(node: Handle, event: Handle) -> Code {
    set(node, Params::WaitEvent(event))
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphAddMemAllocNode(
    out: Ptr<Handle>,
    graph: Handle,
    after: Ptr<Handle>,
    count: usize,
    params: Ptr<AllocParams>,
) -> Code {
    add(out, graph, after, count, Params::Allocate(params))
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphMemAllocNodeGetParams(node: Handle, out: Ptr<AllocParams>) -> Code {
    get!(node, out, Operation::Allocate(reservation) => reservation.params)
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphAddMemFreeNode(
    out: Ptr<Handle>,
    graph: Handle,
    after: Ptr<Handle>,
    count: usize,
    address: usize,
) -> Code {
    add(out, graph, after, count, Params::Free(address))
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphMemFreeNodeGetParams(node: Handle, out: Ptr<usize>) -> Code {
    get!(node, out, Operation::Free(address) => *address)
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphAddNode(
    out: Ptr<Handle>,
    graph: Handle,
    after: Ptr<Handle>,
    count: usize,
    params: AnyParams,
) -> Code {
    add(out, graph, after, count, Params::Any(params))
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphAddNode_v2(
    out: Ptr<Handle>,
    graph: Handle,
    after: Ptr<Handle>,
    edges: Ptr<EdgeData>,
    count: usize,
    params: AnyParams,
) -> Code {
    call(|driver| {
        require_plain_edges(edges, count)?;
        driver.add_node(out, graph, after, count, Params::Any(params))
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphNodeSetParams(node: Handle, params: AnyParams) -> Code {
    set(node, Params::Any(params))
}
