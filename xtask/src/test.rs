//! `cargo xtask test`: every test that needs neither a GPU nor another platform.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::{codegen, java, native, tools};

pub fn run(sh: &Shell) -> Result<()> {
    codegen::run(sh, true)?;
    prepare_tools(sh)?;
    // xtask is running, and Windows would not let cargo replace it.
    let exclude = cfg!(windows).then_some("--exclude=xtask");
    cmd!(sh, "cargo test --workspace {exclude...}").run()?;
    Ok(java::maven(sh).arg("test").run()?)
}

/// Fetches and builds what `tests/pom.xml` hands to the tests.
pub fn prepare_tools(sh: &Shell) -> Result<()> {
    tools::cuda_home(sh, None)?;
    tools::wheels(sh, "cuda12", None)?;
    native::run(sh, native::ECHO)
}
