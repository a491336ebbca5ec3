//! Compiles a Java lambda from its class files to CUDA C++. The README has the contract with the host.
//!
//! [`class`] reads bytecode, [`lower`] turns it into the [`ir`], [`simplify`] tidies that, [`ranges`] finds the checks
//! that cannot fail, and [`emit`] writes the source.

#![forbid(unsafe_code)]

mod class;
mod contract;
mod emit;
mod flow;
mod ir;
mod limits;
mod lower;
mod memory;
mod ranges;
mod simplify;
pub mod wire;

pub use contract::*;

pub fn translate(request: &Request, host: &mut dyn Host) -> Result<Translation, Failure> {
    let lower::Program { mut kernel, tables } = lower::lower(request, host)?;
    let graph = simplify::simplify(&mut kernel).map_err(|refusal| Failure::Refused(vec![refusal]))?;
    let written = memory::place(&mut kernel, &tables, !request.is_function, host)?;
    let plans = ranges::plan(&kernel, &graph);
    emit::emit(request, kernel, &graph, &plans, written).map_err(|refusal| Failure::Refused(vec![refusal]))
}
