//! `cargo xtask native`: builds a native library for this platform, for Maven to pack.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::platform::Platform;
use crate::root;

/// The crate whose library records the arguments of each call. Only tests use it.
pub const ECHO: &str = "ferrule-echo";

pub fn run(sh: &Shell, package: &str) -> Result<()> {
    let host = Platform::host()?;
    // The folder is named, so that a CARGO_TARGET_DIR or `build.target-dir` of the user's cannot hide the result.
    cmd!(sh, "cargo build --release --lib --package {package} --target-dir target").run()?;
    let built = sh.read_binary_file(root().join("target/release").join(host.cargo_library(package)))?;
    let copy = path(package)?;
    // An untouched file spares Maven the repacking.
    if fs::read(&copy).ok().as_ref() != Some(&built) {
        sh.write_file(copy, built)?;
    }
    Ok(())
}

/// Where [`run`] puts the library of `package`.
pub fn path(package: &str) -> Result<PathBuf> {
    let host = Platform::host()?;
    let name = if package == ECHO { host.cargo_library(package) } else { host.packed_library(package) };
    Ok(root().join("target/natives").join(package).join(name))
}
