//! `cargo xtask codegen`: runs the generator.

use anyhow::Result;
use xshell::{Shell, cmd};

pub fn run(sh: &Shell, check: bool) -> Result<()> {
    let check = check.then_some("--check");
    Ok(cmd!(sh, "cargo run --quiet --package ferrule-codegen -- {check...}").run()?)
}
