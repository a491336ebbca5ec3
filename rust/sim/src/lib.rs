//! A simulated GPU behind the CUDA driver's C ABI.

/// Reports that no device is modelled.
#[unsafe(export_name = "cuInit")]
extern "system" fn init(_flags: u32) -> u32 {
    100
}
