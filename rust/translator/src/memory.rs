//! Which arrays a kernel writes, which become tables in its source, and whether its own arrays fit.

use std::collections::BTreeSet;

use crate::contract::{Failure, Host, Input, Node, Primitive, Refusal};
use crate::ir::{Kernel, Op, Origin, Space, Storage};
use crate::limits;

/// Returns the captured arrays that may be written. Unless `may_write`, there must be none.
pub fn place(
    kernel: &mut Kernel,
    tables: &[(Node, Primitive)],
    may_write: bool,
    host: &mut dyn Host,
) -> Result<Vec<Node>, Failure> {
    let mut refusals = Vec::new();
    let written = written(kernel, may_write, &mut refusals);
    for (space, name, limit) in
        [(Space::Local, "local", limits::LOCAL_BYTES), (Space::Shared, "shared", limits::SHARED_BYTES)]
    {
        let storage = kernel.storage.iter().filter(|storage| storage.space == space);
        if storage.clone().map(|it| it.bytes().next_multiple_of(16)).fold(0, usize::saturating_add) > limit {
            refusals.push(Refusal {
                what: format!("The kernel's {name} arrays take more than {limit} bytes"),
                instead: "Make them smaller, or use parts of a captured array",
                stack: kernel.stack(storage.max_by_key(|it| it.bytes()).map_or(0, |it| it.place)),
            });
        }
    }
    if !refusals.is_empty() {
        return Err(Failure::Refused(refusals));
    }
    for &(node, element) in tables.iter().filter(|table| !written.contains(&table.0)) {
        if let Some(contents) = host.table(node).map_err(|_| Failure::Host)? {
            embed(kernel, node, element, contents);
        }
    }
    Ok(written.into_iter().collect())
}

fn written(kernel: &Kernel, may_write: bool, refusals: &mut Vec<Refusal>) -> BTreeSet<Node> {
    let origins = kernel.origins();
    let mut written = BTreeSet::new();
    for operation in kernel.operations().map(|value| &kernel[value]) {
        let (Op::Store(_) | Op::Copy(_) | Op::Atomic(..)) = operation.op else { continue };
        for origin in origins.of(kernel, operation.operands[0]) {
            match (origin, operation.op) {
                (Origin::Captured(_), _) if !may_write && refusals.is_empty() => refusals.push(Refusal {
                    what: "A pipeline's lambda changes an array, but may run more than once for a value".to_owned(),
                    instead: "Return the value and end the pipeline with copyInto, or use forEach",
                    stack: kernel.stack(operation.place),
                }),
                (Origin::Captured(node), _) => drop(written.insert(node)),
                (Origin::Storage(it), Op::Atomic(..))
                    if kernel.storage[it].space == Space::Local && refusals.is_empty() =>
                {
                    refusals.push(Refusal {
                        what: "An atomic operation is used on a local array".to_owned(),
                        instead: "Update it directly, since no other thread sees it, or make it a shared array",
                        stack: kernel.stack(operation.place),
                    });
                }
                _ => {}
            }
        }
    }
    written
}

fn embed(kernel: &mut Kernel, node: Node, element: Primitive, contents: Vec<i64>) {
    let length = contents.len();
    for value in &mut kernel.values {
        if value.op == Op::Input(Input::Address(node)) {
            value.op = Op::Storage(kernel.storage.len());
        } else if value.op == Op::Input(Input::Length(node)) {
            value.op = Op::Constant(length as i64);
        }
    }
    kernel.storage.push(Storage { space: Space::Table(contents), element, length, place: 0 });
}
