//! The source of the kernel form, which the host launches.

use super::{Entries, Unit, body};
use crate::ranges::{Plan, Plans};

/// So many operations need few registers.
const SMALL_KERNEL: usize = 200;

impl Unit<'_> {
    pub(super) fn kernels(&self, plans: &Plans) -> Entries {
        let name = self.name();
        let (mut code, checked, fast) = match &plans.fast {
            Some(plan) => (self.entry(&name, plan, self.gathers(plan)), format!("{name}_checked"), Some(name)),
            None => (String::new(), name, None),
        };
        // Checks take registers. This way the entry fits any block that the fast one does.
        code += &self.entry(&checked, &plans.checked, self.request.dimensions == 0 || self.gathers(&plans.checked));
        Entries { code, checked, fast }
    }

    /// What a profiler shows.
    fn name(&self) -> String {
        let frame = self.kernel.places.first().map(|place| &place.frame);
        let name = frame.map(|it| format!("{}.{}", it.class.rsplit('/').next().unwrap_or_default(), it.method));
        let name = name.unwrap_or_default();
        let words = name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        words.fold("java".to_owned(), |name, word| name + "_" + word).chars().take(120).collect::<String>() + "_kernel"
    }

    /// In a small kernel, ptxas would keep to 32 registers and wait for each clamped load before it starts the next.
    fn gathers(&self, plan: &Plan) -> bool {
        self.kernel.operations().count() <= SMALL_KERNEL && plan.loops.values().any(|copy| !copy.clamped.is_empty())
    }

    fn entry(&self, name: &str, plan: &Plan, for_64_registers: bool) -> String {
        let attributes = if for_64_registers { "__launch_bounds__(1024, 1) " } else { "" };
        let (parameters, body) = (self.declarations.join(", "), body::body(self, plan));
        format!("\nextern \"C\" __global__ void {attributes}{name}(\n        {parameters}) {{\n{body}}}\n")
    }
}
