// Declarations that cudarc lacks or has wrong. The generator reads this file; nothing compiles it.

// C has these two handles as `void *`.
pub struct Opaque {
    _unused: [u8; 0],
}
pub type cudaLibMgGrid_t = *mut Opaque;
pub type cudaLibMgMatrixDesc_t = *mut Opaque;
