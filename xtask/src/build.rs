//! `cargo xtask build`: the jars for this platform.

use anyhow::Result;
use xshell::Shell;

use crate::java;

/// The Maven artifacts that users get. Each holds the library of the cargo package with the same name.
pub const ARTIFACTS: [&str; 2] = ["ferrule", "ferrule-sim"];

pub fn run(sh: &Shell) -> Result<()> {
    jars(sh)?;
    // Whatever a release left there, such as checksums, would not match these jars.
    sh.remove_path("dist")?;
    let dist = sh.create_dir("dist")?;
    for artifact in ARTIFACTS {
        sh.copy_file(java::jar(artifact), &dist)?;
    }
    println!("The jars are in {}", dist.display());
    Ok(())
}

/// Builds the library, the simulator and the examples, each in its module's `target` folder.
pub fn jars(sh: &Shell) -> Result<()> {
    Ok(java::maven(sh).args(["--quiet", "--projects", "ferrule,ferrule-sim,examples", "process-classes"]).run()?)
}
