//! The licences of the crates that are linked into a released library.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::cross;
use crate::platform::Platform;

/// Lists the crates in `package` for `platforms`, then each distinct licence text with the crates that carry it.
pub fn text(sh: &Shell, package: &str, platforms: &[Platform]) -> Result<String> {
    let targets = platforms.iter().map(|&platform| format!("--target={}", cross::triple(platform)));
    let tree = cmd!(sh, "cargo tree --locked --package {package} {targets...} --edges normal,no-proc-macro")
        .args(["--prefix", "none", "--no-dedupe", "--format", "{p}|{l}"])
        .read()?;
    // Ferrule's own crates are followed by their path, in brackets.
    let crates: BTreeSet<_> =
        tree.lines().filter_map(|line| line.rsplit_once('|')).filter(|(name, _)| !name.contains('(')).collect();

    let mut notices = String::from("The native libraries in this jar contain:\n\n");
    notices += "  Rust's standard library: MIT OR Apache-2.0\n";
    let mut texts: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for (name, licence) in crates {
        notices += &format!("  {name}: {licence}\n");
        for file in sh.read_dir(source_folder(sh, name)?)? {
            let file_name = file.file_name().unwrap_or_default().to_string_lossy().to_uppercase();
            if ["LICENSE", "COPYING", "NOTICE"].iter().any(|start| file_name.starts_with(start)) {
                texts.entry(sh.read_file(file)?.trim().to_owned()).or_default().push(name);
            }
        }
    }
    for (text, names) in texts {
        notices += &format!("\n==== {}\n\n{text}\n", names.join(", "));
    }
    Ok(notices)
}

/// Where cargo unpacked the crate that it calls, for one, `log v0.4.28`.
fn source_folder(sh: &Shell, name: &str) -> Result<PathBuf> {
    let registries = sh.read_dir(cross::cargo_home(sh)?.join("registry/src"))?;
    let mut folders = registries.iter().map(|registry| registry.join(name.replace(" v", "-")));
    folders.find(|folder| folder.exists()).with_context(|| format!("the source of {name} is not in cargo's cache"))
}
