//! `cargo xtask lint`: formatting and lints, for tests and generated code too.

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::java;

pub fn run(sh: &Shell) -> Result<()> {
    let linters = [
        ("rustfmt", cmd!(sh, "cargo fmt --all --check")),
        ("clippy", cmd!(sh, "cargo clippy --workspace --all-targets --keep-going -- --deny warnings")),
        ("checkstyle", java::maven(sh).args(["--non-recursive", "checkstyle:check"])),
    ];
    let failed: Vec<_> = linters.into_iter().filter(|(_, run)| run.run().is_err()).map(|(name, _)| name).collect();
    ensure!(failed.is_empty(), "failed: {}", failed.join(", "));
    Ok(())
}
