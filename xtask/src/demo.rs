//! `cargo xtask demo`: three examples, on the GPU if there is one.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::java::{self, DOCTOR, NATIVE_ACCESS};
use crate::{build, root};

pub fn run(sh: &Shell) -> Result<()> {
    build::jars(sh)?;
    let java = java::tool("java");
    let library = java::jar("ferrule");
    let probe = cmd!(sh, "{java} {NATIVE_ACCESS...} -cp {library} {DOCTOR} devices").ignore_status().output()?;
    let driver = if probe.status.success() {
        println!("\nUsing the GPU.");
        None
    } else {
        let explanation = String::from_utf8_lossy(&[probe.stdout, probe.stderr].concat()).into_owned();
        println!("\nUsing the simulator, because no GPU can be used: {}", explanation.lines().next().unwrap_or(""));
        Some("-Dferrule.driver=sim")
    };

    let class_path = java::class_path(["ferrule", "ferrule-sim", "ferrule-examples"].map(java::jar))?;
    let png = sh.create_dir(root().join("target/demo"))?.join("julia.png");
    for (example, argument) in [("DeviceQuery", None), ("VectorAdd", None), ("JuliaSet", Some(&png))] {
        println!("\n== {example}");
        cmd!(sh, "{java} {NATIVE_ACCESS...} {driver...} -cp {class_path} ferrule.examples.{example} {argument...}")
            .quiet()
            .run()?;
    }
    println!("\nThe picture is {}", png.display());
    Ok(())
}
