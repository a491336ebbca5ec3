//! Writes the CUDA C++ source, and lists its parameters.

mod body;
mod conditions;
mod expressions;
mod function;
mod kernel;
mod listing;

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::contract::{Input, Node, Parameter, Primitive, Refusal, Request, Step, Translation};
use crate::ir::{Exit, Kernel, Op, Space, Type, Value};
use crate::limits;
use crate::ranges::Plans;
use crate::simplify::Graph;
use expressions::{AXES, element_type, literal, value_type};

/// What the kernel that calls a function may add to its parameters.
const CALLERS_PARAMETER_BYTES: usize = 128;

/// Functions in sections, each of which is included only if its name is used.
const PRELUDE: &str = include_str!("prelude.cuh");

pub fn emit(
    request: &Request,
    kernel: Kernel,
    graph: &Graph,
    plans: &Plans,
    written: Vec<Node>,
) -> Result<Translation, Refusal> {
    let unit = Unit::new(request, &kernel, graph, plans)?;
    let entries = if request.is_function { unit.functions(plans) } else { unit.kernels(plans) };
    let guard = plans.fast.iter().flat_map(|plan| &plan.proofs.guard).map(|&step| match step {
        Step::Parameter(value) => Step::Parameter(unit.positions[&Value(value as u32)]),
        other => other,
    });
    Ok(Translation {
        source: with_prelude(&(unit.tables() + &entries.code)),
        options: vec!["--fmad=false", "-lineinfo", "-w"],
        checked_entry: entries.checked,
        fast_entry: entries.fast,
        guard: guard.collect(),
        weight: unit.weight(),
        parameters: unit.parameters,
        written,
        sites: kernel.sites,
    })
}

fn with_prelude(code: &str) -> String {
    let is_used = |name: &str| {
        let name = format!("java::{name}");
        code.match_indices(&name).any(|(at, _)| code[at + name.len()..].starts_with(['(', '*']))
    };
    let sections = PRELUDE.split("//> ").filter_map(|section| section.split_once('\n'));
    let used: String = sections.filter(|(name, _)| is_used(name.trim())).map(|(_, text)| text).collect();
    let types = "typedef unsigned u32;\ntypedef long long i64;\ntypedef unsigned long long u64;\n";
    format!("// Translated from Java by Ferrule.\n{types}\nnamespace java {{\n{used}}}\n{code}")
}

/// The code of the checked entry and the fast one, and their names.
struct Entries {
    code: String,
    checked: String,
    fast: Option<String>,
}

/// What the entries have in common.
struct Unit<'a> {
    request: &'a Request,
    kernel: &'a Kernel,
    graph: &'a Graph,
    parameters: Vec<Parameter>,
    declarations: Vec<String>,
    /// Of each input among the parameters.
    positions: BTreeMap<Value, usize>,
}

impl<'a> Unit<'a> {
    fn new(request: &'a Request, kernel: &'a Kernel, graph: &'a Graph, plans: &Plans) -> Result<Self, Refusal> {
        let (parameters, declarations, positions) = Default::default();
        let mut unit = Self { request, kernel, graph, parameters, declarations, positions };
        for (value, operation) in (0..).map(Value).zip(&kernel.values) {
            if let Op::Input(input) = operation.op
                && (graph.live[value.0 as usize] || kernel.extents.contains(&value))
            {
                unit.positions.insert(value, unit.parameters.len());
                unit.add(input, operation.ty, format!("{} {}", value_type(operation.ty), unit.input_name(value)));
            }
        }
        let has_origin = |axis| (axis > 0 || request.long_indexes) && !request.is_function;
        for (axis, &extent) in kernel.extents.iter().enumerate().filter(|&(axis, _)| has_origin(axis)) {
            let ty = kernel[extent].ty;
            unit.add(Input::Origin(axis as u8), ty, format!("{} origin_{}", value_type(ty), AXES[axis]));
        }
        let checks =
            kernel.operations().any(|it| kernel[it].op.is_check() && !plans.checked.proofs.passing.contains(&it));
        if checks || kernel.blocks.iter().any(|block| matches!(block.exit, Exit::Fault(_))) {
            unit.add(Input::FaultRecord, Type::Pointer, "java::Fault* fault".to_owned());
            unit.add(Input::FaultTag, Type::Int, "int tag".to_owned());
        }
        let room = limits::PARAMETER_BYTES - if request.is_function { CALLERS_PARAMETER_BYTES } else { 0 };
        if unit.parameter_bytes() > room {
            return Err(Refusal {
                what: format!("The captured values take more than {room} bytes"),
                instead: "Put numbers into an array, and arrays into an array of arrays",
                stack: kernel.stack(0),
            });
        }
        Ok(unit)
    }

    fn parameter_bytes(&self) -> usize {
        self.parameters
            .iter()
            .map(|it| if Type::from(it.primitive).is_wide() { 8 } else { 4 })
            .fold(0, |end: usize, size| end.next_multiple_of(size) + size)
    }

    fn add(&mut self, input: Input, ty: Type, declaration: String) {
        let primitive = match ty {
            Type::Int => Primitive::Int,
            Type::Float => Primitive::Float,
            Type::Double => Primitive::Double,
            _ => Primitive::Long,
        };
        self.parameters.push(Parameter { input, primitive });
        self.declarations.push(declaration);
    }

    fn can_fault(&self) -> bool {
        self.parameters.last().is_some_and(|parameter| parameter.input == Input::FaultTag)
    }

    fn input_name(&self, value: Value) -> String {
        match self.kernel[value].op {
            Op::Input(Input::Extent(axis)) => format!("extent_{}", AXES[usize::from(axis)]),
            Op::Input(Input::Address(_)) => format!("array{}", self.positions[&value]),
            Op::Input(Input::Length(_)) => format!("length{}", self.positions[&value]),
            _ => format!("value{}", self.positions[&value]),
        }
    }

    fn tables(&self) -> String {
        let mut text = String::new();
        for (number, storage) in self.kernel.storage.iter().enumerate() {
            let Space::Table(contents) = &storage.space else { continue };
            let element = element_type(storage.element);
            let _ = write!(text, "\nstatic __device__ const {element} table{number}[{}] = {{", storage.length.max(1));
            for row in contents.chunks(8) {
                text += "\n   ";
                text.extend(row.iter().map(|&bits| format!(" {},", literal(storage.element.into(), bits))));
            }
            text += "\n};\n";
        }
        text
    }
}
