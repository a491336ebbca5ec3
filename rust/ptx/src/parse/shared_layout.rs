//! Places the shared variables that each kernel can reach.

use std::collections::BTreeSet;

use super::tokens::Result;
use crate::code::{Definition, Function, Op, Source, SymbolId};
use crate::{Module, ParseError, ParseErrorKind};

/// Far above any device's limit, which the embedder applies.
const MAX_SHARED_BYTES: u64 = 1 << 24;
/// Bounds the search, which can grow with the square of the text.
const MAX_STEPS: usize = 1 << 24;

fn calls_indirectly(function: &Function) -> bool {
    function.code.iter().any(|i| matches!(&i.op, Op::Call(call) if !matches!(call.target, Source::Symbol(..))))
}

pub fn assign(module: &mut Module, indirect_targets: &[SymbolId]) -> Result<()> {
    let indirect: Vec<bool> = module.functions.iter().map(calls_indirectly).collect();
    let mut steps = 0;
    for kernel in &mut module.kernels {
        let line = module.functions[kernel.function].code[0].origin.line;
        let mut reached = BTreeSet::new();
        let mut pending = vec![kernel.function];
        while let Some(function) = pending.pop() {
            let targets = if indirect[function] { indirect_targets } else { &[] };
            for &symbol in module.functions[function].uses.iter().chain(targets) {
                steps += 1;
                if let (true, Definition::Function(callee)) = (reached.insert(symbol), module.symbols[symbol]) {
                    pending.push(callee);
                }
            }
            if steps > MAX_STEPS {
                let message = "the module's call graph is too large for the simulator".to_owned();
                return Err(ParseError { kind: ParseErrorKind::Unsupported, line, message });
            }
        }

        let (mut end, mut dynamic, mut dynamic_alignment) = (0u64, Vec::new(), 1);
        for symbol in reached {
            match module.symbols[symbol] {
                Definition::Shared { size, alignment } => {
                    let offset = end.next_multiple_of(alignment);
                    kernel.shared_layout.push((symbol, offset));
                    end = offset + size;
                }
                Definition::DynamicShared { alignment } => {
                    dynamic.push(symbol);
                    dynamic_alignment = alignment.max(dynamic_alignment).max(16);
                }
                _ => {}
            }
            if end > MAX_SHARED_BYTES {
                let message =
                    format!("kernel `{}` uses more than {MAX_SHARED_BYTES} bytes of shared memory", kernel.name);
                return Err(ParseError { kind: ParseErrorKind::Invalid, line, message });
            }
        }
        end = end.next_multiple_of(dynamic_alignment);
        kernel.shared_layout.extend(dynamic.into_iter().map(|symbol| (symbol, end)));
        kernel.shared_bytes = end as usize;
    }
    Ok(())
}
