//! The source of the function form: a struct of the captured values, whose methods a hand-written kernel calls.

use super::{Entries, Unit, body};
use crate::ir::{Binary, Op};
use crate::ranges::{Plan, Plans};

const CHECKED: &str = "checked";
const FAST: &str = "fast";

/// What a library function or a division becomes, against a plain operation.
const LONG_OPERATION: usize = 16;

impl Unit<'_> {
    pub(super) fn functions(&self, plans: &Plans) -> Entries {
        let fields: String = self.declarations.iter().map(|field| format!("    {field};\n")).collect();
        let names: Vec<_> = self.declarations.iter().filter_map(|field| field.rsplit(' ').next()).collect();
        let methods = self.method(CHECKED, &plans.checked)
            + &plans.fast.as_ref().map(|plan| self.method(FAST, plan)).unwrap_or_default();
        let (parameters, arguments) = (self.declarations.join(", "), names.join(", "));
        let macros = format!("#define CAPTURED_PARAMETERS {parameters}\n#define CAPTURED_ARGUMENTS {arguments}");
        Entries {
            code: format!("\n{macros}\n\nstruct Captured {{\n{fields}{methods}}};\n"),
            checked: CHECKED.to_owned(),
            fast: plans.fast.as_ref().map(|_| FAST.to_owned()),
        }
    }

    fn method(&self, name: &str, plan: &Plan) -> String {
        let head = format!("template <class Ports> __device__ __forceinline__ void {name}(Ports& ports, const i64 x)");
        format!("\n{head} const {{\n{}}}\n", body::body(self, plan))
    }

    /// About how many instructions a call runs. With a loop, it could be any number.
    pub(super) fn weight(&self) -> i32 {
        let has_loop = self.graph.innermost_loops().next().is_some();
        let weights = self.kernel.operations().map(|value| match self.kernel[value].op {
            Op::Function(name) | Op::Collective(name) if name.starts_with("ports.") => 0,
            Op::Clear(_) | Op::Copy(_) | Op::Relocate(..) => LONG_OPERATION * LONG_OPERATION,
            Op::Function(_) | Op::Binary(Binary::Divide | Binary::Remainder) => LONG_OPERATION,
            _ => 1,
        });
        i32::try_from(weights.sum::<usize>()).ok().filter(|_| !has_loop).unwrap_or(i32::MAX)
    }
}
