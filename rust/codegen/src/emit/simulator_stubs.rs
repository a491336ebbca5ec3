//! The simulator's exports for the driver functions that it does not model.

use super::NOTICE;
use crate::output::Files;
use anyhow::{Context, Result, ensure};
use std::collections::BTreeSet;
use std::fs::read_to_string;
use std::path::Path;
use walkdir::WalkDir;

pub fn add(root: &Path, files: &mut Files) -> Result<()> {
    let mut modelled = modelled_exports(&root.join("rust/sim/src"))?;
    let mut source = format!("{NOTICE}\nuse crate::abi::entry::stub;\n\n");
    for line in read_to_string(root.join("rust/codegen/libraries/driver/exports.txt"))?
        .lines()
        .filter(|it| !it.starts_with('#'))
    {
        let (name, bytes) =
            line.split_once(' ').with_context(|| format!("driver/exports.txt has no size in `{line}`"))?;
        if !modelled.remove(name) {
            source += &format!("stub!({name}{});\n", ", u32".repeat(bytes.parse::<usize>()? / 4));
        }
    }
    modelled.retain(|name| !name.starts_with("ferruleSim"));
    ensure!(modelled.is_empty(), "the simulator exports {modelled:?}, which driver/exports.txt does not list");
    files.add("rust/sim/src/generated/mod.rs", source);
    Ok(())
}

fn modelled_exports(folder: &Path) -> Result<BTreeSet<String>> {
    let mut names = BTreeSet::new();
    for entry in WalkDir::new(folder).into_iter().filter_entry(|entry| entry.file_name() != "generated") {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "rs") {
            let items = syn::parse_file(&read_to_string(&path)?).with_context(|| path.display().to_string())?.items;
            names.extend(items.iter().filter_map(|item| match item {
                syn::Item::Fn(function) if function.sig.abi.is_some() => Some(function.sig.ident.to_string()),
                _ => None,
            }));
        }
    }
    Ok(names)
}
