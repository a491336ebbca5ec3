// Declarations that cudarc lacks or has wrong. The generator reads this file; nothing compiles it.

pub type cuComplex = [f32; 2];
pub type cuDoubleComplex = [f64; 2];
