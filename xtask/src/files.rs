//! Whole trees of files.

use std::path::Path;

use anyhow::Result;
use xshell::Shell;

/// Copies what is in `from`, but for the folders, at any depth, whose names are `left_out`.
pub fn copy_tree(sh: &Shell, from: &Path, to: &Path, left_out: &[&str]) -> Result<()> {
    sh.create_dir(to)?;
    for path in sh.read_dir(from)? {
        let name = path.strip_prefix(from)?;
        if path.is_file() {
            sh.copy_file(&path, to)?;
        } else if !left_out.iter().any(|it| name == Path::new(it)) {
            copy_tree(sh, &path, &to.join(name), left_out)?;
        }
    }
    Ok(())
}

pub fn size(sh: &Shell, path: &Path) -> Result<u64> {
    if path.is_dir() {
        sh.read_dir(path)?.iter().map(|entry| size(sh, entry)).sum()
    } else {
        Ok(path.metadata()?.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_lacks_only_the_folders_that_are_left_out() -> Result<()> {
        let sh = &Shell::new()?;
        let scratch = sh.create_temp_dir()?;
        let (from, to) = (scratch.path().join("from"), scratch.path().join("to"));
        for (file, bytes) in [("a", 1), ("src/build", 2), ("build/b", 4), ("src/inner/build/c", 8)] {
            sh.write_file(from.join(file), "x".repeat(bytes))?;
        }
        copy_tree(sh, &from, &to, &["build"])?;
        assert_eq!((size(sh, &from)?, size(sh, &to)?), (15, 3));
        Ok(())
    }
}
