//! The ways in which a caller describes a node, and how each becomes a checked operation.

use super::Owner;
use crate::abi::prelude::*;
use crate::abi::structs::{AllocParams, Copy3d, HostCall, KernelParams, KernelParamsV2, Memset};
use crate::stream::operation::Operation;

/// `CUgraphNodeParams`: the node type, then a union of the types' parameters from the fifth word.
pub type AnyParams = Ptr<u32>;

/// `CUDA_MEMCPY_NODE_PARAMS`.
#[repr(C)]
#[derive(Clone, Copy)]
struct CopyNodeParams {
    flags_and_reserved: [u32; 2],
    context: Handle,
    copy: Copy3d,
}

/// `CUDA_CHILD_GRAPH_NODE_PARAMS`.
#[repr(C)]
#[derive(Clone, Copy)]
struct ChildParams {
    graph: Handle,
    moves_ownership: u32,
}

#[derive(Clone, Copy)]
pub enum Params {
    Kernel(Ptr<KernelParams>),
    KernelV2(Ptr<KernelParamsV2>),
    Copy(Ptr<Copy3d>, Handle),
    Memset(Ptr<Memset>, Handle),
    Host(Ptr<HostCall>),
    Child(Handle),
    Empty,
    WaitEvent(Handle),
    RecordEvent(Handle),
    Allocate(Ptr<AllocParams>),
    Free(usize),
    Any(AnyParams),
}

fn select(params: AnyParams) -> Result<Params> {
    let member = params.at(4);
    Ok(match params.read()? {
        0 => Params::KernelV2(member.cast()),
        1 => {
            let copy = member.cast::<u8>().at(std::mem::offset_of!(CopyNodeParams, copy));
            Params::Copy(copy.cast(), member.cast::<CopyNodeParams>().read()?.context)
        }
        2 => Params::Memset(member.cast(), member.cast::<Memset>().at(1).cast().read()?),
        3 => Params::Host(member.cast()),
        4 => {
            let child: ChildParams = member.cast().read()?;
            ensure(child.moves_ownership == 0, NOT_SUPPORTED.because("the simulator only clones child graphs"))?;
            Params::Child(child.graph)
        }
        5 => Params::Empty,
        6 => Params::WaitEvent(member.cast().read()?),
        7 => Params::RecordEvent(member.cast().read()?),
        10 => Params::Allocate(member.cast()),
        11 => Params::Free(member.cast().read()?),
        kind @ (8 | 9 | 12 | 13) => {
            return Err(NOT_SUPPORTED.because(format!("the simulator does not model graph nodes of type {kind}")));
        }
        _ => return Err(INVALID_VALUE),
    })
}

impl Driver {
    /// The caller owns the result, and must store or discard it.
    pub(super) fn operation(&mut self, params: Params) -> Result<Operation> {
        let event = |event| self.events.get(event, INVALID_VALUE).map(|_| event);
        Ok(match params {
            Params::Kernel(params) => Operation::Kernel(self.kernel_call(params.read()?, 0)?),
            Params::KernelV2(params) => {
                let KernelParamsV2 { params, kernel, context } = params.read()?;
                let (function, context) = if params.function == 0 { (kernel, context) } else { (params.function, 0) };
                Operation::Kernel(self.kernel_call(KernelParams { function, ..params }, context)?)
            }
            Params::Copy(copy, context) => {
                let copy = copy.read()?;
                self.given_or_current(context)?;
                self.transfer(&copy)?.ok_or(INVALID_VALUE)?;
                Operation::Copy(copy)
            }
            Params::Memset(memset, context) => {
                let memset = memset.read()?;
                self.given_or_current(context)?;
                self.fill(&memset)?.ok_or(INVALID_VALUE)?;
                Operation::Memset(memset)
            }
            Params::Host(call) => {
                let call = call.read()?;
                ensure(call.function.is_some(), INVALID_VALUE)?;
                Operation::Host(call)
            }
            Params::Child(graph) => Operation::Child(self.clone_graph(graph, Owner::ChildNode)?),
            Params::Empty => Operation::Empty,
            Params::WaitEvent(handle) => Operation::WaitEvent(event(handle)?),
            Params::RecordEvent(handle) => Operation::RecordEvent(event(handle)?),
            Params::Allocate(params) => Operation::Allocate(self.reserve_as_asked(params)?),
            Params::Free(address) => Operation::Free(address),
            Params::Any(params) => self.operation(select(params)?)?,
        })
    }

    /// An operation that may take the place of `old`. A kernel node keeps its attributes.
    pub(super) fn replacement(&mut self, old: &Operation, params: Params) -> Result<Operation> {
        let mut new = self.operation(params)?;
        if new.node_type() != old.node_type() || matches!(new, Operation::Allocate(_) | Operation::Free(_)) {
            self.discard(new);
            return Err(INVALID_VALUE.because("the node is of another type, or cannot be changed"));
        }
        if let (Operation::Kernel(new), Operation::Kernel(old)) = (&mut new, old) {
            (new.cooperative, new.priority) = (old.cooperative, old.priority);
        }
        Ok(new)
    }
}
