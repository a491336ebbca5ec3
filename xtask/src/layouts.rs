//! `cargo xtask layouts`: has a C compiler for each platform check the Java side's struct layouts.

use anyhow::{Result, ensure};
use xshell::Shell;

use crate::platform::Platform;
use crate::{cross, tools};

/// Static assertions of every size and offset, against NVIDIA's headers.
const ASSERTIONS: &str = "tests/layout/generated/layouts.c";

pub fn run(sh: &Shell) -> Result<()> {
    cross::require_tools(sh, &Platform::ALL)?;
    let headers = tools::cuda_home(sh, None)?.join("include");
    let scratch = sh.create_temp_dir()?;
    let mut failed = Vec::new();
    for platform in Platform::ALL {
        let compile = cross::c_compiler(sh, platform)?.args(["-std=c11", "-c", ASSERTIONS, "-isystem"]).arg(&headers);
        if compile.arg("-o").arg(scratch.path().join("layouts.o")).run().is_err() {
            failed.push(platform.to_string());
        }
    }
    ensure!(failed.is_empty(), "{ASSERTIONS} does not hold on {}", failed.join(", "));
    println!("The struct layouts agree with NVIDIA's headers on all {} platforms.", Platform::ALL.len());
    Ok(())
}
