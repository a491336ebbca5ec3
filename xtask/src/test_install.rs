//! `cargo xtask test-install`: does what a new user does. It fills an empty Maven repository from a clone of the last
//! commit, or from the bundle for Maven Central, then builds the starters elsewhere and runs them without NVRTC.

use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::platform::Platform;
use crate::starters::{self, Starter};
use crate::{VERSION, java, root};

pub fn run(sh: &Shell, bundle: Option<&Path>, gradle: bool) -> Result<()> {
    let scratch = sh.create_temp_dir()?;
    // People's folders have spaces in their names.
    let home = sh.create_dir(scratch.path().join("new user"))?;
    let repository = sh.create_dir(home.join("repository"))?;
    match bundle {
        // A relative path is the user's, not the checkout's.
        Some(bundle) => java::unpack(sh, &path::absolute(bundle)?, &repository)?,
        None => install_from_clone(sh, &home.join("ferrule"), &repository)?,
    }
    let pom = sh.read_file(installed(&repository, "ferrule", "pom"))?;
    ensure!(!pom.contains("<dependency>"), "a project should get one jar, but Ferrule's POM has dependencies");

    let driver = simulator(sh, &repository, &home.join("simulator"))?;
    for starter in [Starter::Maven].into_iter().chain(gradle.then_some(Starter::Gradle)) {
        starters::run_without_nvrtc(sh, &starter.build(sh, &home, &repository)?, &driver)?;
    }
    Ok(())
}

fn install_from_clone(sh: &Shell, clone: &Path, repository: &Path) -> Result<()> {
    let checkout = root();
    cmd!(sh, "git clone --quiet file://{checkout} {clone}").run()?;
    {
        let _in_clone = sh.push_dir(clone);
        java::maven(sh).args(["--quiet", &starters::repository_option(repository), "install", "-DskipTests"]).run()?;
    }
    ensure!(!clone.join("target/tools").exists(), "`mvn install -DskipTests` fetched tools that only tests need");
    Ok(sh.remove_path(clone)?)
}

fn installed(repository: &Path, artifact: &str, extension: &str) -> PathBuf {
    repository.join(format!("io/ferrule/{artifact}/{VERSION}/{artifact}-{VERSION}.{extension}"))
}

/// Returns this platform's library from the simulator's jar.
fn simulator(sh: &Shell, repository: &Path, folder: &Path) -> Result<PathBuf> {
    java::unpack(sh, &installed(repository, "ferrule-sim", "jar"), folder)?;
    let library = folder.join("ferrule/native").join(Platform::host()?.packed_library("ferrule-sim"));
    library.canonicalize().context("the simulator's jar has no library for this platform")
}
