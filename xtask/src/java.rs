//! Running Maven and the JDK's tools.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Cmd, Shell, cmd};

use crate::{VERSION, root};

/// Spares JDK 24 and later their warning about JNI. Older ones ignore it.
pub const NATIVE_ACCESS: [&str; 2] = ["-XX:+IgnoreUnrecognizedVMOptions", "--enable-native-access=ALL-UNNAMED"];
pub const DOCTOR: &str = "ferrule.internal.doctor.Main";

/// Maven, on the build in `java/`.
pub fn maven(sh: &Shell) -> Cmd<'_> {
    maven_for(sh, "java/pom.xml")
}

pub fn maven_for<'a>(sh: &'a Shell, pom: &str) -> Cmd<'a> {
    let mvn = if cfg!(windows) { "mvn.cmd" } else { "mvn" };
    cmd!(sh, "{mvn} --batch-mode -Dstyle.color=never --no-transfer-progress --file {pom}")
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

/// Unpacks a jar or another zip file.
pub fn unpack(sh: &Shell, archive: &Path, folder: &Path) -> Result<()> {
    let (jar, _in_folder) = (tool("jar"), sh.push_dir(sh.create_dir(folder)?));
    Ok(cmd!(sh, "{jar} --extract --file {archive}").run()?)
}

/// Fills `folder` with the jars that the JVM tests need: their own, the examples, Ferrule for this platform, and JUnit.
pub fn collect_tests(sh: &Shell, folder: &Path) -> Result<()> {
    maven(sh)
        .args(["--quiet", "test-compile", "dependency:copy-dependencies"])
        .arg(format!("-DoutputDirectory={}", folder.display()))
        .run()?;
    let (jar, tests) = (tool("jar"), folder.join("ferrule-tests.jar"));
    let manifest = "xtask/assets/tests.mf";
    Ok(cmd!(sh, "{jar} --create --file {tests} --manifest {manifest} -C tests/target/test-classes .").run()?)
}

/// The simple names of the example programs, but for those that need `java.desktop`, which the GPU kit lacks.
pub fn examples(sh: &Shell) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for file in sh.read_dir("java/examples/src/main/java/ferrule/examples")? {
        let source = if file.is_file() { sh.read_file(&file)? } else { String::new() };
        if source.contains("public static void main(") && !source.contains("import java.awt.") {
            names.extend(file.file_stem().map(|name| name.to_string_lossy().into_owned()));
        }
    }
    Ok(names)
}
