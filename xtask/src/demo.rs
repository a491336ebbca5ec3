//! `cargo xtask demo`: the README's program and its picture, on the GPU if there is one. It needs no NVRTC.

use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::java::{self, DOCTOR, NATIVE_ACCESS};
use crate::{build, root, tools};

const SOURCE: &str = "java/examples/src/main/java/ferrule/examples/Mandelbrot.java";
const MAIN: &str = "ferrule.examples.Mandelbrot";
const PICTURE: &str = "mandelbrot.png";
const SIMULATOR: &str = "-Dferrule.driver=sim";

pub fn run(sh: &Shell, record: bool) -> Result<()> {
    build::jars(sh)?;
    let folder = sh.create_dir(root().join("target/demo"))?;
    if record {
        record_again(sh, &folder)?;
        build::jars(sh)?;
    }
    let java = java::tool("java");
    let library = java::jar("ferrule");
    let probe = cmd!(sh, "{java} {NATIVE_ACCESS...} -cp {library} {DOCTOR} devices").ignore_status().output()?;

    println!("\n== {SOURCE}\n\n{}", sh.read_file(SOURCE)?);
    let driver = if probe.status.success() {
        println!("== Running it on the GPU\n");
        None
    } else {
        let explanation = String::from_utf8_lossy(&[probe.stdout, probe.stderr].concat()).into_owned();
        println!("== Running it on the simulator. {}\n", explanation.lines().next().unwrap_or(""));
        Some(SIMULATOR)
    };
    let _in_folder = sh.push_dir(&folder);
    let (class_path, preview) = (class_path()?, root().join("xtask/assets/Preview.java"));
    cmd!(sh, "{java} {NATIVE_ACCESS...} {driver...} -cp {class_path} {MAIN}").quiet().run()?;
    cmd!(sh, "{java} {preview} {PICTURE}").quiet().run()?;
    println!("\nThe picture is {}", folder.join(PICTURE).display());
    Ok(())
}

/// Replaces the committed recording and picture, which `MandelbrotTest` holds against the code.
fn record_again(sh: &Shell, folder: &Path) -> Result<()> {
    const RECORDINGS: &str = "META-INF/ferrule";
    let (java, class_path, cuda) = (java::tool("java"), class_path()?, tools::cuda_home(sh, None)?);
    let fresh = sh.create_temp_dir()?;
    let fresh = fresh.path();
    {
        let _in_folder = sh.push_dir(folder);
        cmd!(sh, "{java} {NATIVE_ACCESS...} {SIMULATOR} -Dferrule.cuda.home={cuda} -Dferrule.record={fresh}")
            .arg("-cp")
            .arg(class_path)
            .arg(MAIN)
            .run()?;
    }
    let committed = root().join("java/examples/src/main/resources").join(RECORDINGS);
    sh.remove_path(&committed)?;
    // Maven leaves there what it has once copied.
    sh.remove_path(root().join("java/examples/target/classes").join(RECORDINGS))?;
    sh.create_dir(&committed)?;
    for recording in sh.read_dir(fresh.join(RECORDINGS))? {
        sh.copy_file(recording, &committed)?;
    }
    Ok(sh.copy_file(folder.join(PICTURE), root().join("docs"))?)
}

fn class_path() -> Result<OsString> {
    java::class_path(["ferrule", "ferrule-sim", "ferrule-examples"].map(java::jar))
}
