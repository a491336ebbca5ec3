//! The object API's array and atomic updates for each element type, from templates.

use super::NOTICE;
use crate::output::Files;

const PRIMITIVE: &str = include_str!("../../templates/TypedArray.java.in");
const HALF: &str = include_str!("../../templates/HalfArray.java.in");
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
    let mut add = |template: &str, name: &str, words: &[(&str, &str)]| {
        let source = words.iter().fold(template.replace("$Name", name), |text, (from, to)| text.replace(from, to));
        files.add(format!("java/ferrule/src/generated/java/ferrule/{name}Array.java"), format!("{NOTICE}{source}"));
    };
    for name in ["Byte", "Short", "Int", "Long", "Float", "Double"] {
        add(PRIMITIVE, name, &[("$type", &name.to_lowercase())]);
    }
    for (name, about) in [("Float16", "IEEE half precision"), ("BFloat16", "the upper 16 bits of a {@code float}")] {
        add(HALF, name, &[("$type", &name.to_lowercase()), ("$TYPE", &name.to_uppercase()), ("$about", about)]);
    }
    files.add("java/ferrule/src/generated/java/ferrule/Atomics.java".to_owned(), format!("{NOTICE}{}", atomics()));
}

fn atomics() -> String {
    let mut methods = String::new();
    for [update, summary, operands, result] in UPDATES {
        let names: &[&str] = if update == "add" { &["Int", "Long", "Float", "Double"] } else { &["Int", "Long"] };
        for name in names {
            methods += &ATOMIC_UPDATE
                .replace("$update", update)
                .replace("$summary", summary)
                .replace("$operands", operands)
                .replace("$result", result)
                .replace("$Name", name)
                .replace("$type", &name.to_lowercase());
        }
    }
    ATOMICS.replace("$methods\n", &methods)
}
