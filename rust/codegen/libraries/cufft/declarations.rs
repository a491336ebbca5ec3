// Declarations that cudarc lacks or has wrong. The generator reads this file; nothing compiles it.

pub type cufftComplex = [f32; 2];
pub type cufftDoubleComplex = [f64; 2];
