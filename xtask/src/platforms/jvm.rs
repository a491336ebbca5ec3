//! JVMs of other platforms and versions, all of which run on a Debian x86_64 host.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::platform::Platform;
use crate::{cross, tools};

#[derive(Clone, Copy, Debug)]
pub struct Jvm {
    pub name: &'static str,
    pub platform: Platform,
    source: Source,
}

#[derive(Clone, Copy, Debug)]
enum Source {
    Conda(&'static str),
    DebianI386,
    DebianArm64UnderQemu,
    CondaUnderWine(&'static str),
}

/// How to start a JVM.
pub struct Launcher {
    pub command: Vec<OsString>,
    pub environment: Vec<(&'static str, OsString)>,
}

impl Jvm {
    pub const ALL: [Self; 6] = [
        Self { name: "java8", platform: Platform::LINUX_X86_64, source: Source::Conda("openjdk=8.0.472") },
        Self { name: "java17", platform: Platform::LINUX_X86_64, source: Source::Conda("openjdk=17.0.18") },
        Self { name: "java25", platform: Platform::LINUX_X86_64, source: Source::Conda("openjdk=25.0.2") },
        Self { name: "x86", platform: Platform::LINUX_X86, source: Source::DebianI386 },
        Self { name: "aarch64", platform: Platform::LINUX_AARCH64, source: Source::DebianArm64UnderQemu },
        Self { name: "windows", platform: Platform::WINDOWS_X86_64, source: Source::CondaUnderWine("openjdk=17.0.18") },
    ];

    /// The program that it runs under, with its Debian package.
    pub fn emulator(self) -> Option<(String, String)> {
        match self.source {
            Source::DebianArm64UnderQemu => Some(("qemu-aarch64-static".into(), "qemu-user-static".into())),
            Source::CondaUnderWine(_) => Some(("wine".into(), "wine wine64".into())),
            Source::Conda(_) | Source::DebianI386 => None,
        }
    }

    pub fn install(self, sh: &Shell) -> Result<Launcher> {
        let mut environment = Vec::new();
        let command = match self.source {
            Source::Conda(package) => vec![tools::conda(sh, "linux-64", package)?.join("bin/java").into()],
            Source::DebianI386 => {
                let (system, java) = debian_jre(sh, "i386")?;
                let folders = ["lib/i386-linux-gnu", "usr/lib/i386-linux-gnu"].map(|folder| system.join(folder));
                let loader = folders[0].join("ld-linux.so.2");
                vec![loader.into(), "--library-path".into(), std::env::join_paths(folders)?, java.into()]
            }
            Source::DebianArm64UnderQemu => {
                let (system, java) = debian_jre(sh, "arm64")?;
                vec!["qemu-aarch64-static".into(), "-L".into(), system.into(), java.into()]
            }
            Source::CondaUnderWine(package) => {
                let java = tools::conda(sh, "win-64", package)?.join("Library/lib/jvm/bin/java.exe");
                environment = wine_environment(&wine_prefix(sh)?);
                vec!["wine".into(), java.into()]
            }
        };
        Ok(Launcher { command, environment })
    }
}

impl FromStr for Jvm {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = Self::ALL.into_iter().find(|jvm| jvm.name == name);
        found.with_context(|| format!("{name} is not one of {}", Self::ALL.map(|jvm| jvm.name).join(", ")))
    }
}

/// Unpacks Debian's JRE with all that it depends on, and leaves the system's packages alone.
/// Returns the root of that tree and its `java`.
fn debian_jre(sh: &Shell, architecture: &str) -> Result<(PathBuf, PathBuf)> {
    const PACKAGE: &str = "default-jre-headless";
    let system = tools::cached(sh, &format!("debian-jre-{architecture}"), PACKAGE, |system| {
        let state = sh.create_temp_dir()?;
        let state = state.path();
        sh.create_dir(state.join("lists/partial"))?;
        sh.create_dir(state.join("archives/partial"))?;
        sh.write_file(state.join("status"), "")?;
        let options = &[
            format!("-oAPT::Architecture={architecture}"),
            format!("-oAPT::Architectures={architecture}"),
            format!("-oDir::State::lists={}/lists", state.display()),
            format!("-oDir::State::status={}/status", state.display()),
            format!("-oDir::Cache={}", state.display()),
        ];
        cmd!(sh, "apt-get -qq {options...} update").run()?;
        cmd!(sh, "apt-get -qq {options...} install --download-only --no-install-recommends {PACKAGE}").run()?;
        for package in sh.read_dir(state.join("archives"))? {
            if package.extension().is_some_and(|extension| extension == "deb") {
                cmd!(sh, "dpkg --extract {package} {system}").quiet().run()?;
            }
        }
        for link in cmd!(sh, "find {system} -lname '/*'").read()?.lines() {
            let target = system.join(fs::read_link(link)?.strip_prefix("/")?);
            cmd!(sh, "ln --symbolic --relative --force --no-target-directory {target} {link}").quiet().run()?;
        }
        Ok(())
    })?;
    let java = system.join("usr/lib/jvm/default-java/bin/java");
    Ok((system, java))
}

fn wine_prefix(sh: &Shell) -> Result<PathBuf> {
    tools::cached(sh, "wine-prefix", &cmd!(sh, "wine --version").ignore_stderr().read()?, |prefix| {
        cmd!(sh, "wine wineboot --init").envs(wine_environment(prefix)).run()?;
        let dll = prefix.join("drive_c/windows/system32/bcryptprimitives.dll");
        if !dll.exists() {
            let compiler = cross::c_compiler(sh, Platform::WINDOWS_X86_64)?;
            compiler.args(["-shared", "xtask/assets/process_prng.c", "-o"]).arg(dll).run()?;
        }
        Ok(())
    })
}

fn wine_environment(prefix: &Path) -> Vec<(&'static str, OsString)> {
    // The overrides keep wine from offering to download .NET and a browser.
    vec![("WINEPREFIX", prefix.into()), ("WINEDEBUG", "-all".into()), ("WINEDLLOVERRIDES", "mscoree,mshtml=".into())]
}
