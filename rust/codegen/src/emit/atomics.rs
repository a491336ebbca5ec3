//! The class `ferrule.Atomics`, with each update for each element type that has it.

use super::template::{add_class, filled};
use crate::output::Files;

const ATOMICS: &str = include_str!("../../templates/Atomics.java.in");
const ATOMIC_UPDATE: &str = include_str!("../../templates/AtomicUpdate.java.in");

/// Each update's name, summary, operands and new value. Only the first is for floating point too.
const UPDATES: [[&str; 4]; 8] = [
    ["add", "Adds to an element", "$type value", "old + value"],
    ["min", "Lowers an element to the value", "$type value", "Math.min(old, value)"],
    ["max", "Raises an element to the value", "$type value", "Math.max(old, value)"],
    ["and", "Clears the bits of an element that the value lacks", "$type value", "old & value"],
    ["or", "Sets the value's bits in an element", "$type value", "old | value"],
    ["xor", "Flips the value's bits in an element", "$type value", "old ^ value"],
    ["exchange", "Sets an element", "$type value", "value"],
    [
        "compareAndExchange",
        "Sets an element if it is as expected",
        "$type expected, $type value",
        "old == expected ? value : old",
    ],
];

pub fn add(files: &mut Files) {
    let mut methods = String::new();
    for [update, summary, operands, result] in UPDATES {
        let names: &[&str] = if update == "add" { &["Int", "Long", "Float", "Double"] } else { &["Int", "Long"] };
        for name in names {
            let of_update = [("$update", update), ("$summary", summary), ("$operands", operands), ("$result", result)];
            let of_type = [("$Name", *name), ("$type", &name.to_lowercase())];
            methods += &filled(&filled(ATOMIC_UPDATE, &of_update), &of_type);
        }
    }
    add_class(files, "Atomics", &filled(ATOMICS, &[("$methods\n", methods)]));
}
