//! `cargo xtask bench`: builds the benchmarks into one folder, and runs them.

use std::path::{self, Path};

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::platform::Platform;
use crate::{build, files, flags, java, root};

const PACKAGE: &str = "ferrule-bench";

pub fn run(sh: &Shell, flags: &flags::Bench) -> Result<()> {
    let folder = root().join("target/bench");
    assemble(sh, &folder)?;
    let class_path = java::class_path([folder.join("*")].into_iter().chain(build::ARTIFACTS.map(java::jar)))?;
    let (java, out) = (java::tool("java"), root().join("target/bench-results"));
    let mut main = cmd!(sh, "{java} -cp {class_path} ferrule.bench.Main --out {out}").args(&flags.groups);
    if let Some(java) = &flags.jdk25 {
        main = main.arg("--jdk25").arg(path::absolute(java)?);
    }
    if let Some(results) = &flags.publish {
        main = main.arg("--publish").arg(path::absolute(results)?).arg("--docs").arg(root().join("docs"));
    }
    Ok(main.quiet().run()?)
}

/// Fills `folder` with all that the benchmarks need apart from Ferrule's two jars: their own, JMH, the native floor,
/// and the parts of the peers that they call.
pub fn assemble(sh: &Shell, folder: &Path) -> Result<()> {
    let host = Platform::host()?;
    java::maven(sh)
        .args(["--quiet", "--activate-profiles", "bench", "--projects", "ferrule,ferrule-sim,bench", "process-classes"])
        .run()?;
    cmd!(sh, "cargo build --release --package {PACKAGE} --target-dir target").run()?;
    sh.remove_path(folder)?;
    files::copy_tree(sh, &root().join("java/bench/target/parts"), folder, &[])?;
    sh.copy_file(java::jar(PACKAGE), folder)?;
    Ok(sh.copy_file(root().join("target/release").join(host.cargo_library(PACKAGE)), folder)?)
}
