//! The driver's structs. Addresses that outlive a call are plain numbers.

use super::pointer::Ptr;
use crate::driver::Handle;

pub const MEMORY_HOST: u32 = 1;
pub const MEMORY_DEVICE: u32 = 2;
pub const MEMORY_ARRAY: u32 = 3;
pub const MEMORY_UNIFIED: u32 = 4;

pub const LOCATION_DEVICE: u32 = 1;
pub const LOCATION_HOST: u32 = 2;

/// `CUhostFn`.
pub type HostFunction = unsafe extern "system" fn(data: usize);

/// The source or destination half of `CUDA_MEMCPY2D`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Side2d {
    pub x: usize,
    pub y: usize,
    pub memory_type: u32,
    pub host: usize,
    pub device: usize,
    pub array: Handle,
    pub pitch: usize,
}

/// `CUDA_MEMCPY2D`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Copy2d {
    pub source: Side2d,
    pub destination: Side2d,
    pub width: usize,
    pub height: usize,
}

/// The source or destination half of `CUDA_MEMCPY3D`.
#[repr(C)]
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Side3d {
    pub x: usize,
    pub y: usize,
    pub z: usize,
    pub level: usize,
    pub memory_type: u32,
    pub host: usize,
    pub device: usize,
    pub array: Handle,
    /// Reserved, except in `CUDA_MEMCPY3D_PEER`.
    pub context: Handle,
    pub pitch: usize,
    pub height: usize,
}

/// `CUDA_MEMCPY3D` and `CUDA_MEMCPY3D_PEER`.
#[repr(C)]
#[derive(Clone, Copy, PartialEq)]
pub struct Copy3d {
    pub source: Side3d,
    pub destination: Side3d,
    pub width: usize,
    pub height: usize,
    pub depth: usize,
}

/// `CUDA_MEMSET_NODE_PARAMS`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Memset {
    pub address: usize,
    pub pitch: usize,
    pub value: u32,
    pub element_size: u32,
    pub width: usize,
    pub height: usize,
}

/// `CUDA_HOST_NODE_PARAMS`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct HostCall {
    pub function: Option<HostFunction>,
    pub data: usize,
}

/// The dimensions that every description of a launch has, in this order.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Shape {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub shared_bytes: u32,
}

/// `CUDA_KERNEL_NODE_PARAMS_v1`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct KernelParams {
    pub function: Handle,
    pub shape: Shape,
    pub arguments: Ptr<usize>,
    pub extra: Ptr<usize>,
}

/// `CUDA_KERNEL_NODE_PARAMS_v2` and `_v3`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct KernelParamsV2 {
    pub params: KernelParams,
    pub kernel: Handle,
    pub context: Handle,
}

/// `CUlaunchAttribute`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct LaunchAttribute {
    pub id: u32,
    padding: u32,
    pub value: AttributeValue,
}

/// `CUlaunchAttributeValue`.
pub type AttributeValue = [u32; 16];

/// `CUlaunchConfig`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct LaunchConfig {
    pub shape: Shape,
    pub stream: Handle,
    pub attributes: Ptr<LaunchAttribute>,
    pub attribute_count: u32,
}

/// `CUmemLocation`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Location {
    pub kind: u32,
    pub id: i32,
}

/// `CUmemAccessDesc`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Access {
    pub location: Location,
    pub flags: u32,
}

/// `CUmemPoolProps`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PoolProperties {
    pub allocation_type: u32,
    pub handle_types: u32,
    pub location: Location,
    pub security_attributes: usize,
    pub max_size: usize,
    pub usage_and_reserved: [u8; 56],
}

/// `CUDA_MEM_ALLOC_NODE_PARAMS`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AllocParams {
    pub pool: PoolProperties,
    pub access: usize,
    pub access_count: usize,
    pub bytes: usize,
    pub address: usize,
}

/// `CUDA_GRAPH_INSTANTIATE_PARAMS`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct InstantiateParams {
    pub flags: u64,
    pub upload_stream: Handle,
    pub error_node: Handle,
    pub result: u32,
}

/// `CUgraphExecUpdateResultInfo`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct UpdateResult {
    pub result: u32,
    pub error_node: Handle,
    pub error_from_node: Handle,
}

/// `CUctxCreateParams`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ContextParams {
    pub affinities: usize,
    pub affinity_count: i32,
    pub graphics: usize,
}
