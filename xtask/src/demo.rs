//! `cargo xtask demo`: three examples, on the GPU if there is one.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::{build, java, root, tools};

pub fn run(sh: &Shell) -> Result<()> {
    build::jars(sh)?;
    let java = java::tool("java");
    let class_path = java::class_path(["ferrule", "ferrule-sim", "ferrule-examples"].map(java::jar))?;
    let run = || cmd!(sh, "{java} --enable-native-access=ALL-UNNAMED -cp {class_path}").quiet();
    let cuda_home = format!("-Dferrule.cuda.home={}", tools::cuda_home(sh, None)?.display());
    let png = sh.create_dir(root().join("target/demo"))?.join("julia.png");
    for (example, argument) in [("DeviceQuery", None), ("VectorAdd", None), ("JuliaSet", Some(&png))] {
        println!("\n== {example}");
        run()
            .arg("-Dferrule.driver=sim")
            .arg(&cuda_home)
            .arg(format!("ferrule.examples.{example}"))
            .args(argument)
            .run()?;
    }
    Ok(())
}
