//! The object API's array for each element type.

use super::template::{add_class, filled};
use crate::output::Files;

const PRIMITIVE: &str = include_str!("../../templates/TypedArray.java.in");
const HALF: &str = include_str!("../../templates/HalfArray.java.in");

pub fn add(files: &mut Files) {
    for name in ["Byte", "Short", "Int", "Long", "Float", "Double"] {
        let words = [("$Name", name), ("$type", &name.to_lowercase())];
        add_class(files, &format!("{name}Array"), &filled(PRIMITIVE, &words));
    }
    for (name, about) in [("Float16", "IEEE half precision"), ("BFloat16", "the upper 16 bits of a {@code float}")] {
        let words =
            [("$Name", name), ("$type", &name.to_lowercase()), ("$TYPE", &name.to_uppercase()), ("$about", about)];
        add_class(files, &format!("{name}Array"), &filled(HALF, &words));
    }
}
