//! Building and checking the projects in `starters/`, as their users would.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::{files, java, root, tools};

/// What each starter's program prints first.
pub const RESULT: &str = "10000 loans take 684189 payments";
const GRADLE: &str = "gradle=9.3.1";
const BUILD_FOLDERS: [&str; 4] = ["target", "build", ".gradle", ".kotlin"];
const STALE: &str = "META-INF/ferrule/of-earlier-code.recording";

#[derive(Clone, Copy, Debug)]
pub enum Starter {
    Maven,
    Gradle,
}

impl Starter {
    /// Copies the starter to a new folder in `home`, and builds and tests it there with Ferrule
    /// from the local Maven `repository`. Returns its fat jar.
    pub fn build(self, sh: &Shell, home: &Path, repository: &Path) -> Result<PathBuf> {
        let (name, recordings, fat_jar) = match self {
            Self::Maven => ("maven", "target/classes", "target/loans-all.jar"),
            Self::Gradle => ("gradle", "build/recordings", "build/libs/loans-all.jar"),
        };
        let project = home.join(name);
        sh.remove_path(&project)?;
        files::copy_tree(sh, &root().join("starters").join(name), &project, &BUILD_FOLDERS)?;
        sh.write_file(project.join(recordings).join(STALE), "")?;

        // NVRTC has to come from the starter's own dependency, and be unpacked anew.
        let _no_toolkit =
            ["FERRULE_NVRTC", "FERRULE_CUDA_HOME", "CUDA_HOME", "CUDA_PATH"].map(|it| sh.push_env(it, ""));
        let _own_cache = sh.push_env("XDG_CACHE_HOME", home.join("cache"));
        let repository = repository_option(repository);
        match self {
            Self::Maven => {
                let _in_project = sh.push_dir(&project);
                java::maven_for(sh, "pom.xml").args(["--quiet", &repository, "package"]).run()?;
            }
            Self::Gradle => {
                let gradle = tools::conda(sh, "linux-64", GRADLE)?.join("bin/gradle");
                // Neither Gradle nor Kotlin may leave a daemon behind.
                cmd!(sh, "{gradle} --quiet --no-daemon -Pkotlin.compiler.execution.strategy=in-process {repository}")
                    // It keeps its plugins there, but nothing that it takes from a local repository.
                    .env("GRADLE_USER_HOME", root().join("target/tools/gradle-home"))
                    .arg("--project-dir")
                    .arg(&project)
                    .arg("build")
                    .run()?;
            }
        }
        let fat_jar = project.join(fat_jar);
        check_entries(sh, &fat_jar)?;
        Ok(fat_jar)
    }
}

pub fn repository_option(repository: &Path) -> String {
    format!("-Dmaven.repo.local={}", repository.display())
}

fn check_entries(sh: &Shell, fat_jar: &Path) -> Result<()> {
    let jar = java::tool("jar");
    let entries = cmd!(sh, "{jar} --list --file {fat_jar}").read()?;
    for unwanted in [STALE, "org/bytedeco/", "ferrule-sim", "org/junit/"] {
        ensure!(!entries.contains(unwanted), "{} should not have {unwanted}", fat_jar.display());
    }
    Ok(())
}

/// Runs a fat jar with NVRTC out of reach. It has no simulator, so that library is handed over like any other driver.
pub fn run_without_nvrtc(sh: &Shell, fat_jar: &Path, driver: &Path) -> Result<()> {
    let (java, absent) = (java::tool("java"), fat_jar.with_file_name("no-nvrtc"));
    let output =
        cmd!(sh, "{java} -Dferrule.driver={driver} -Dferrule.nvrtc={absent} -Dferrule.cache.mib=0 -jar {fat_jar}")
            .read()?;
    println!("{}: {output}", fat_jar.display());
    ensure!(output.starts_with(RESULT), "it should have printed {RESULT}");
    Ok(())
}
