//! The object API's array for each element type, from one template.

use super::NOTICE;
use crate::output::Files;

const PRIMITIVE: &str = include_str!("../../templates/TypedArray.java.in");
const HALF: &str = include_str!("../../templates/HalfArray.java.in");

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
}
