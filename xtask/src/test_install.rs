//! `cargo xtask test-install`: does what a new user does. It clones the last commit through a git URL, installs it into
//! an empty Maven repository, and runs a project elsewhere that declares only `io.ferrule:ferrule`.

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::java::{self, NATIVE_ACCESS};
use crate::platform::Platform;
use crate::{VERSION, root};

pub fn run(sh: &Shell) -> Result<()> {
    let scratch = sh.create_temp_dir()?;
    // People's folders have spaces in their names.
    let home = sh.create_dir(scratch.path().join("new user"))?;
    let (clone, project) = (home.join("ferrule"), home.join("project"));
    let repository = format!("-Dmaven.repo.local={}", home.join("repository").display());

    let checkout = root();
    cmd!(sh, "git clone --quiet file://{checkout} {clone}").run()?;
    sh.change_dir(&clone);
    java::maven(sh).args(["--quiet", &repository, "install", "-DskipTests"]).run()?;
    ensure!(!sh.path_exists("target/tools"), "`mvn install -DskipTests` fetched tools that only tests need");

    // The project declares no simulator, so its library is handed over like any other driver.
    let host = Platform::host()?;
    let driver = home.join(host.cargo_library("ferrule-sim"));
    sh.copy_file(clone.join("target/release").join(host.cargo_library("ferrule-sim")), &driver)?;
    std::fs::rename(clone.join("tests/consumer"), &project)?;
    sh.change_dir(&project);
    sh.remove_path(&clone)?;

    java::maven_for(sh, "pom.xml")
        .args(["--quiet", &repository, "compile", "dependency:build-classpath", "-Dmdep.outputFile=class-path.txt"])
        .run()?;
    let dependencies = sh.read_file("class-path.txt")?;
    let jar = home.join(format!("repository/io/ferrule/ferrule/{VERSION}/ferrule-{VERSION}.jar"));
    ensure!(jar.as_os_str() == dependencies.as_str(), "the project should get one jar, but got {dependencies}");

    let (java, class_path) = (java::tool("java"), java::class_path([jar, "target/classes".into()])?);
    cmd!(sh, "{java} {NATIVE_ACCESS...} -Dferrule.driver={driver} -cp {class_path} consumer.VectorAdd").run()?;
    Ok(())
}
