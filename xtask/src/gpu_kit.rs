//! `cargo xtask gpu-kit`: one folder that tests Ferrule on a GPU host without Java, Rust or a network.

use std::path::{self, Path, PathBuf};

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::build::ARTIFACTS;
use crate::platform::{Os, Platform};
use crate::starters::{self, Starter};
use crate::{bench, files, java, native, root, tools};

const SIZE_LIMIT: u64 = 45_000_000;
const MODULES: &str = "java.base,java.instrument,java.logging,java.management,jdk.httpserver,jdk.jfr,jdk.management,jdk.unsupported,jdk.zipfs";

pub fn run(sh: &Shell, jdk: Option<&Path>) -> Result<()> {
    ensure!(Platform::host()?.os == Os::Linux, "the GPU kit is built on Linux, for a host of the same architecture");
    let kit = root().join("target/gpu-kit");
    sh.remove_path(&kit)?;
    sh.create_dir(&kit)?;

    java::collect_tests(sh, &kit.join("lib"))?;
    add_generated_methods(sh, &kit.join("lib"))?;
    native::run(sh, native::ECHO)?;
    sh.copy_file(native::path(native::ECHO)?, &kit)?;
    bench::assemble(sh, &kit.join("bench"))?;
    add_starter(sh, &kit)?;
    sh.write_file(kit.join("examples.txt"), java::examples(sh)?.join("\n") + "\n")?;
    let runtime = runtime(sh, jdk)?;
    sh.copy_file(runtime.join("runtime.tar.xz"), &kit)?;
    sh.copy_file(runtime.join("runtime.txt"), &kit)?;
    sh.copy_file("xtask/assets/gpu-kit.sh", kit.join("run"))?;

    let size = files::size(sh, &kit)?;
    println!("The kit is in {} ({:.1} MB). Start it with `bash run`.", kit.display(), size as f64 / 1e6);
    ensure!(size < SIZE_LIMIT, "the kit must stay under {} MB", SIZE_LIMIT / 1_000_000);
    Ok(())
}

/// The kit's runtime has no compiler, so the random methods that it compares with the GPU are compiled here.
fn add_generated_methods(sh: &Shell, lib: &Path) -> Result<()> {
    let temporary = sh.create_temp_dir()?;
    let (folder, jars) = (temporary.path(), java::class_path(sh.read_dir(lib)?)?);
    let (java, jar) = (java::tool("java"), java::tool("jar"));
    cmd!(sh, "{java} -cp {jars} ferrule.lambdas.Javac {folder}").run()?;
    Ok(cmd!(sh, "{jar} --create --file {lib}/generated-methods.jar -C {folder} .").run()?)
}

/// The Maven starter's fat jar. With the same entries stored, and xz around them, it takes half the room.
fn add_starter(sh: &Shell, kit: &Path) -> Result<()> {
    // Apart from the user's own repository, into which nothing is installed unasked.
    let home = sh.create_dir(root().join("target/kit-starter"))?;
    let repository = home.join("repository");
    java::maven(sh)
        .args(["--quiet", &starters::repository_option(&repository), "--projects", &ARTIFACTS.join(",")])
        .args(["install", "-Dmaven.test.skip"])
        .run()?;
    let entries = sh.create_temp_dir()?;
    let (entries, jar) = (entries.path(), java::tool("jar"));
    java::unpack(sh, &Starter::Maven.build(sh, &home, &repository)?, entries)?;
    cmd!(sh, "{jar} --create --no-compress --no-manifest --file {kit}/starter.jar -C {entries} .").run()?;
    cmd!(sh, "xz -9 {kit}/starter.jar").run()?;
    Ok(sh.write_file(kit.join("starter.txt"), starters::RESULT)?)
}

/// A folder with a packed jlink runtime, and a `runtime.txt` that tells it from any other.
fn runtime(sh: &Shell, jdk: Option<&Path>) -> Result<PathBuf> {
    // A relative path is the user's, not the checkout's.
    let jlink = jdk.map_or(Ok(java::tool("jlink")), |jdk| path::absolute(jdk.join("bin/jlink")))?;
    let version = cmd!(sh, "{jlink} --version").read()?;
    let recipe = format!("{version} {MODULES}\n");
    tools::cached(sh, &format!("kit-runtime-{version}"), &recipe, |folder| {
        let image = folder.join("runtime");
        cmd!(sh, "{jlink} --add-modules {MODULES} --strip-debug --no-header-files --no-man-pages --output {image}")
            .run()?;
        let archive = folder.join("runtime.tar.xz");
        // Debian's JDK links its configuration files to /etc.
        cmd!(sh, "tar --create --xz --dereference --file {archive} --directory {folder} runtime").run()?;
        sh.remove_path(image)?;
        Ok(sh.write_file(folder.join("runtime.txt"), &recipe)?)
    })
}
