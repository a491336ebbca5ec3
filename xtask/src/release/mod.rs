//! `cargo xtask release`: builds and inspects the natives of every platform, and packs them into `dist/`.

mod binary;
mod bundle;
mod inspect;
mod native_methods;
mod notices;
mod publisher;
mod signer;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use self::bundle::Bundler;
use crate::build::ARTIFACTS;
use crate::platform::Platform;
use crate::{VERSION, cross, java, root};

const JAR_SIZE_LIMIT: u64 = 12_000_000;
/// Maven's build folder in each module. Apart from the usual one, so that neither packs the other's natives.
const MAVEN_TARGET: &str = "target/release";

pub fn run(sh: &Shell, platforms: &[Platform]) -> Result<()> {
    let platforms = if platforms.is_empty() { &Platform::ALL } else { platforms };
    cross::require_tools(sh, platforms)?;
    // A failed release must not leave the last one looking like its result.
    sh.remove_path("dist")?;
    let bundler = Bundler::from_environment(sh)?;

    let natives = root().join("target/cross/natives");
    sh.remove_path(&natives)?;
    for &platform in platforms {
        let built = cross::build(sh, platform, &ARTIFACTS)?;
        for artifact in ARTIFACTS {
            let copy = sh.create_dir(natives.join(artifact))?.join(platform.packed_library(artifact));
            sh.copy_file(built.join(platform.cargo_library(artifact)), copy)?;
        }
    }
    for artifact in ARTIFACTS {
        let file = natives.join("notices").join(artifact).join("THIRD-PARTY.txt");
        sh.write_file(file, notices::text(sh, artifact, platforms)?)?;
    }
    pack(sh, &natives)?;
    inspect_all(sh, platforms, &natives)?;
    fill_dist(sh, &natives, &bundler)?;
    if let Some(shortfall) = bundler.shortfall() {
        println!("The bundle serves as a Maven repository, but Maven Central would refuse it: {shortfall}.");
    }
    Ok(())
}

/// The jar of `artifact` in `dist/`.
pub fn jar(artifact: &str) -> PathBuf {
    root().join(format!("dist/{artifact}-{VERSION}.jar"))
}

fn maven_output(artifact: &str) -> PathBuf {
    root().join("java").join(artifact).join(MAVEN_TARGET)
}

fn pack(sh: &Shell, natives: &Path) -> Result<()> {
    for artifact in ARTIFACTS {
        sh.remove_path(maven_output(artifact))?;
    }
    java::maven(sh)
        .args(["--quiet", "--activate-profiles", "release", "--projects", &ARTIFACTS.join(","), "package"])
        .args(["-Dmaven.test.skip", "-Dferrule.natives.prebuilt", &format!("-Dferrule.target={MAVEN_TARGET}")])
        .arg(format!("-Dferrule.natives={}", natives.display()))
        .run()?;
    let size = maven_output("ferrule").join(format!("ferrule-{VERSION}.jar")).metadata()?.len();
    ensure!(size < JAR_SIZE_LIMIT, "the jar has {size} bytes, and must stay under {JAR_SIZE_LIMIT}");
    Ok(())
}

fn inspect_all(sh: &Shell, platforms: &[Platform], natives: &Path) -> Result<()> {
    let declared = native_methods::declared_in(sh, &maven_output("ferrule").join("classes"))?;
    ensure!(!declared.is_empty(), "javap listed no native method, so none could be checked");
    let mut problems = Vec::new();
    for &platform in platforms {
        for artifact in ARTIFACTS {
            let name = platform.packed_library(artifact);
            let bytes = sh.read_binary_file(natives.join(artifact).join(&name))?;
            let binary = binary::Binary::parse(&bytes).with_context(|| format!("cannot read {name}"))?;
            let methods = if artifact == "ferrule" { &declared[..] } else { &[] };
            problems.extend(inspect::problems(&binary, platform, methods).iter().map(|text| format!("{name}: {text}")));
        }
    }
    ensure!(problems.is_empty(), "the natives cannot be released:\n{}", problems.join("\n"));
    println!("The natives passed inspection, with {} native methods each.", declared.len());
    Ok(())
}

fn fill_dist(sh: &Shell, natives: &Path, bundler: &Bundler) -> Result<()> {
    let dist = sh.create_dir("dist")?;
    let mut files = Vec::new();
    for artifact in ARTIFACTS {
        for suffix in bundle::SUFFIXES {
            files.push(maven_output(artifact).join(format!("{artifact}-{VERSION}{suffix}")));
        }
        files.extend(sh.read_dir(natives.join(artifact))?);
    }
    for file in &files {
        sh.copy_file(file, &dist)?;
    }
    files.push(bundler.write(&dist)?);
    let _in_dist = sh.push_dir(&dist);
    let names = files.iter().filter_map(|file| file.file_name());
    sh.write_file("SHA256SUMS", cmd!(sh, "sha256sum {names...}").read()? + "\n")?;
    for file in sh.read_dir(&dist)? {
        println!("{:>9}  {}", file.metadata()?.len(), file.strip_prefix(root())?.display());
    }
    Ok(())
}
