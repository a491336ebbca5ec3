//! Ferrule's build commands. Each has a module; `docs/building.md` is the manual.

mod api_check;
mod api_coverage;
mod bench;
mod build;
mod codegen;
mod cross;
mod demo;
mod files;
mod gpu_kit;
mod java;
mod layouts;
#[rustfmt::skip]
#[path = "generated/libraries.rs"]
mod libraries;
mod lint;
mod native;
mod platform;
mod platforms;
mod release;
mod starters;
mod test;
mod test_install;
mod tools;

use std::env;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::LazyLock;

use anyhow::Result;
use xshell::Shell;

const VERSION: &str = env!("FERRULE_VERSION");

mod flags {
    use std::path::PathBuf;

    use crate::platform::Platform;
    use crate::platforms::Jvm;

    xflags::xflags! {
        /// Builds, tests and releases Ferrule.
        cmd xtask {
            /// Writes the jars for this platform to dist/.
            cmd build {}
            /// Runs the README's program, on the GPU if there is one and on the simulator if not.
            cmd demo {
                /// First replaces the program's committed recording and picture. This fetches NVRTC.
                optional --record
            }
            /// Checks that generated files are fresh, then runs the Rust and JVM tests.
            cmd test {}
            /// Runs rustfmt, clippy and checkstyle.
            cmd lint {}
            /// Regenerates the bindings.
            cmd codegen {
                /// Writes nothing, and fails if a generated file is stale.
                optional --check
            }
            /// Measures Ferrule beside native code and other bindings, and writes to target/bench-results.
            cmd bench {
                /// Only these groups of measurements: see docs/performance.md.
                repeated groups: String
                /// The `java` of a JDK 25, for the comparison with java.lang.foreign.
                optional --jdk25 java: PathBuf
                /// Measures nothing, and puts table and plot of this results.tsv into docs/.
                optional --publish results: PathBuf
            }
            /// Writes target/gpu-kit, which runs the tests on a GPU host without Java, Rust or a network.
            cmd gpu-kit {
                /// The JDK to make the kit's runtime from, 17 or later.
                optional --jdk folder: PathBuf
            }
            /// Checks that the jar still has the public API of every release.
            cmd api-check {}
            /// Writes docs/api-coverage.md from the API calls that a run of the GPU kit recorded.
            cmd api-coverage {
                repeated recording: PathBuf
            }
            /// Writes the jars for all platforms, with sources, Javadoc, POMs, natives and Maven Central's bundle, to dist/.
            cmd release {
                /// Only linux-x86, linux-x86_64, linux-aarch64, windows-x86 or windows-x86_64.
                repeated --target platform: Platform
            }
            /// Makes a release and runs it on the simulator under other JVMs.
            cmd platforms {
                /// Only java8, java17, java25, x86, aarch64 or windows.
                repeated --jvm name: Jvm
            }
            /// Checks struct layouts and function signatures against NVIDIA's headers.
            cmd layouts {}
            /// Installs the last commit from a fresh clone, and builds and runs the Maven starter on it.
            cmd test-install {
                /// Takes Ferrule from this bundle for Maven Central, and not from a clone.
                optional --bundle zip: PathBuf
                /// Also the Gradle starter, which takes minutes.
                optional --gradle
            }
            /// For Maven: builds one native library for this platform into target/natives.
            cmd native {
                required package: String
            }
            /// For Maven: fetches and builds what the JVM tests need.
            cmd test-tools {}
        }
    }
}

fn main() -> ExitCode {
    if let Err(error) = run(flags::Xtask::from_env_or_exit()) {
        eprintln!("error: {error:#}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn run(flags: flags::Xtask) -> Result<()> {
    use flags::XtaskCmd as Command;

    let sh = &Shell::new()?;
    sh.change_dir(root());
    match flags.subcommand {
        Command::Build(_) => build::run(sh),
        Command::Demo(flags) => demo::run(sh, flags.record),
        Command::Test(_) => test::run(sh),
        Command::Lint(_) => lint::run(sh),
        Command::Codegen(flags) => codegen::run(sh, flags.check),
        Command::Bench(flags) => bench::run(sh, &flags),
        Command::GpuKit(flags) => gpu_kit::run(sh, flags.jdk.as_deref()),
        Command::ApiCheck(_) => api_check::run(sh),
        Command::ApiCoverage(flags) => api_coverage::run(sh, &flags.recording),
        Command::Release(flags) => release::run(sh, &flags.target),
        Command::Platforms(flags) => platforms::run(sh, &flags.jvm),
        Command::Layouts(_) => layouts::run(sh),
        Command::TestInstall(flags) => test_install::run(sh, flags.bundle.as_deref(), flags.gradle),
        Command::Native(flags) => native::run(sh, &flags.package),
        Command::TestTools(_) => test::prepare_tools(sh),
    }
}

/// The checkout. Cargo names it at each run, since it does not compile xtask again for one that was moved or copied.
fn root() -> &'static Path {
    static XTASK: LazyLock<PathBuf> =
        LazyLock::new(|| env::var_os("CARGO_MANIFEST_DIR").expect("xtask is started by cargo").into());
    XTASK.parent().expect("xtask is a folder of the checkout")
}
