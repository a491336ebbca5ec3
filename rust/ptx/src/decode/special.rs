//! The special registers.

use crate::code::{Source, Special};

/// The shared memory that the driver sets aside for cooperative groups. Here it is a variable of kernels that name it.
pub const RESERVED_SHARED: &str = "%reserved_smem_offset_1";

pub fn register(name: &str, component: Option<usize>) -> Option<Source> {
    let special = match (name, component) {
        ("%tid", Some(axis @ 0..3)) => Special::Thread(axis),
        ("%ntid", Some(axis @ 0..3)) => Special::BlockSize(axis),
        // Every block is a cluster of its own.
        ("%ctaid" | "%clusterid", Some(axis @ 0..3)) => Special::Block(axis),
        ("%nctaid" | "%nclusterid", Some(axis @ 0..3)) => Special::GridSize(axis),
        ("%cluster_ctaid", Some(0..3)) | ("%cluster_ctarank" | "%smid", None) => return Some(Source::Immediate(0)),
        ("%cluster_nctaid", Some(0..3)) | ("%cluster_nctarank" | "%nsmid", None) => return Some(Source::Immediate(1)),
        (_, Some(_)) => return None,
        ("%laneid", _) => Special::Lane(|lane| lane),
        ("%lanemask_eq", _) => Special::Lane(|lane| 1 << lane),
        ("%lanemask_lt", _) => Special::Lane(|lane| (1 << lane) - 1),
        ("%lanemask_le", _) => Special::Lane(|lane| (2 << lane) - 1),
        ("%lanemask_ge", _) => Special::Lane(|lane| u64::from(u32::MAX << lane)),
        ("%lanemask_gt", _) => Special::Lane(|lane| u64::from((u32::MAX - 1) << lane)),
        ("%warpid", _) => Special::Warp,
        ("%nwarpid", _) => return Some(Source::Immediate(64)),
        ("%clock" | "%clock64" | "%globaltimer" | "%globaltimer_lo", _) => Special::Clock(0),
        ("%clock_hi" | "%globaltimer_hi", _) => Special::Clock(32),
        ("%dynamic_smem_size", _) => Special::DynamicSharedBytes,
        ("%total_smem_size", _) => Special::TotalSharedBytes,
        // Cooperative groups find the grid's barrier through these two.
        ("%envreg1", _) => Special::GridWorkspace(32),
        ("%envreg2", _) => Special::GridWorkspace(0),
        _ => return None,
    };
    Some(Source::Special(special))
}

pub fn is_not_modelled(name: &str) -> bool {
    let prefixes = ["%envreg", "%pm", "%gridid", "%reserved_smem", "%aggr_smem", "%is_explicit", "%current_graph"];
    prefixes.iter().any(|prefix| name.starts_with(prefix))
}
