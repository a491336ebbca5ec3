//! The `native` methods of compiled classes, and the symbols that a JVM looks up for them.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::java;

#[derive(Debug)]
pub struct NativeMethod {
    pub class: String,
    pub name: String,
    /// The parameters' part of the descriptor, such as `I[BLjava/lang/String;`.
    parameters: String,
    is_overloaded: bool,
}

impl NativeMethod {
    pub fn is_among(&self, exports: &BTreeSet<String>) -> bool {
        let short = format!("Java_{}_{}", mangle(&self.class), mangle(&self.name));
        let long = format!("{short}__{}", mangle(&self.parameters));
        // A JVM tries the short name first, and would bind every overload to it.
        if exports.contains(&short) { !self.is_overloaded } else { exports.contains(&long) }
    }
}

pub fn declared_in(sh: &Shell, classes: &Path) -> Result<Vec<NativeMethod>> {
    let javap = java::tool("javap");
    let listing = cmd!(sh, "find {classes} -name '*.class' -exec {javap} -private -s '{}' +").read()?;
    Ok(parse_listing(&listing))
}

fn parse_listing(listing: &str) -> Vec<NativeMethod> {
    let mut methods: Vec<NativeMethod> = Vec::new();
    let mut class = "";
    for (line, next) in listing.lines().zip(listing.lines().skip(1)) {
        if !line.starts_with(' ') {
            let mut words = line.split([' ', '<']).skip_while(|word| !matches!(*word, "class" | "interface"));
            class = words.nth(1).unwrap_or(class);
        } else if line.contains(" native ") {
            let name = line.split('(').next().and_then(|head| head.rsplit(' ').next()).unwrap_or_default();
            let parameters = next.split(['(', ')']).nth(1).unwrap_or_default();
            let mut is_overloaded = false;
            for other in methods.iter_mut().filter(|other| other.name == name && other.class == class) {
                (other.is_overloaded, is_overloaded) = (true, true);
            }
            methods.push(NativeMethod {
                class: class.into(),
                name: name.into(),
                parameters: parameters.into(),
                is_overloaded,
            });
        }
    }
    methods
}

/// As in the JNI specification, "Resolving Native Method Names".
fn mangle(name: &str) -> String {
    name.encode_utf16()
        .map(|unit| match char::from_u32(unit.into()) {
            Some('.' | '/') => "_".into(),
            Some('_') => "_1".into(),
            Some(';') => "_2".into(),
            Some('[') => "_3".into(),
            Some(plain) if plain.is_ascii_alphanumeric() => plain.into(),
            _ => format!("_0{unit:04x}"),
        })
        .collect()
}
