//! `cargo xtask layouts`: has compilers check the generator's struct layouts and signatures against NVIDIA's headers.

use std::path::Path;

use anyhow::{Result, ensure};
use xshell::Shell;

use crate::libraries::HEADER_PACKAGES;
use crate::platform::{Os, Platform};
use crate::{cross, tools};

/// Static assertions of every size and offset.
const LAYOUTS: &str = "tests/layout/generated/layouts.c";
/// Static assertions of every function's parameters and result, in a C++ file for each library.
const SIGNATURES: &str = "tests/layout/generated";

pub fn run(sh: &Shell) -> Result<()> {
    cross::require_tools(sh, &Platform::ALL)?;
    let mut includes = vec![tools::cuda_home(sh, None)?.join("include")];
    for package in HEADER_PACKAGES {
        let prefix = tools::conda(sh, "linux-64", package)?;
        includes.extend(["targets/x86_64-linux/include", "include"].map(|folder| prefix.join(folder)));
    }
    let mut signatures = sh.read_dir(SIGNATURES)?;
    signatures.retain(|file| file.extension().is_some_and(|extension| extension == "cpp"));

    let scratch = sh.create_temp_dir()?;
    let mut failed = Vec::new();
    for platform in Platform::ALL {
        let mut sources = vec![(Path::new(LAYOUTS), "-std=c11")];
        // Linux has both widths of a pointer, and its compiler also takes C++.
        if platform.os == Os::Linux {
            sources.extend(signatures.iter().map(|file| (file.as_path(), "-std=c++17")));
        }
        for (source, standard) in sources {
            let compile = cross::c_compiler(sh, platform)?.args([standard, "-c"]).arg(source).quiet();
            let compile = includes.iter().fold(compile, |compile, folder| compile.arg("-isystem").arg(folder));
            if compile.arg("-o").arg(scratch.path().join("assertions.o")).run().is_err() {
                failed.push(format!("{} on {platform}", source.display()));
            }
        }
    }
    ensure!(failed.is_empty(), "these do not hold:\n{}", failed.join("\n"));
    println!("The struct layouts and the signatures agree with NVIDIA's headers.");
    Ok(())
}
