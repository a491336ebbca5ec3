//! The generated files as a whole: written to the tree, or compared with it.

use anyhow::{Result, ensure};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// Contents by path from the project's root. Each path lies in a folder named `generated`.
#[derive(Default)]
pub struct Files(pub BTreeMap<PathBuf, String>);

impl Files {
    pub fn add(&mut self, path: impl Into<PathBuf>, content: String) {
        self.0.insert(path.into(), content);
    }

    pub fn write(&self, root: &Path) -> Result<()> {
        for path in self.outdated(root) {
            let file = root.join(&path);
            match self.0.get(&path) {
                Some(content) => {
                    fs::create_dir_all(file.parent().unwrap_or(root))?;
                    fs::write(file, content)?;
                }
                None => fs::remove_file(file)?,
            }
        }
        Ok(())
    }

    pub fn check(&self, root: &Path) -> Result<()> {
        let outdated: Vec<String> = self.outdated(root).iter().map(|path| path.display().to_string()).collect();
        ensure!(outdated.is_empty(), "run `cargo xtask codegen`; these are out of date:\n{}", outdated.join("\n"));
        Ok(())
    }

    /// The files that are missing, different or left over.
    fn outdated(&self, root: &Path) -> Vec<PathBuf> {
        let mut folders: Vec<&Path> =
            self.0.keys().filter_map(|path| path.ancestors().find(|it| it.ends_with("generated"))).collect();
        folders.dedup();
        let present = folders.iter().flat_map(|folder| WalkDir::new(root.join(folder))).flatten();
        let left_over = present
            .filter(|entry| entry.file_type().is_file())
            .filter_map(|entry| Some(entry.path().strip_prefix(root).ok()?.to_owned()))
            .filter(|path| !self.0.contains_key(path));
        let different =
            self.0.iter().filter(|(path, content)| fs::read_to_string(root.join(path)).ok().as_ref() != Some(content));
        different.map(|(path, _)| path.clone()).chain(left_over).collect()
    }
}
