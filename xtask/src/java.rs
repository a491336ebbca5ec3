//! Running Maven and the JDK's tools.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Cmd, Shell, cmd};

use crate::{VERSION, root};

/// Maven, on the build in `java/`.
pub fn maven(sh: &Shell) -> Cmd<'_> {
    let mvn = if cfg!(windows) { "mvn.cmd" } else { "mvn" };
    cmd!(sh, "{mvn} --batch-mode --no-transfer-progress --file java/pom.xml")
}

/// A tool of the JDK that Maven uses: the one in `JAVA_HOME`, or else on the `PATH`.
pub fn tool(name: &str) -> PathBuf {
    env::var_os("JAVA_HOME").map_or(name.into(), |home| Path::new(&home).join("bin").join(name))
}

/// The jar that Maven builds for `artifact`.
pub fn jar(artifact: &str) -> PathBuf {
    let module = artifact.strip_prefix("ferrule-").filter(|&name| name != "sim").unwrap_or(artifact);
    root().join(format!("java/{module}/target/{artifact}-{VERSION}.jar"))
}

pub fn class_path(entries: impl IntoIterator<Item = PathBuf>) -> Result<OsString> {
    env::join_paths(entries).context("the checkout's path contains the class path separator")
}
