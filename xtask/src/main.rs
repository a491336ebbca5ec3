//! Ferrule's build commands. Each has a module; `docs/building.md` is the manual.

mod build;
mod codegen;
mod demo;
mod java;
mod lint;
mod native;
mod platform;
mod test;
mod tools;

use std::path::Path;

use anyhow::Result;
use xshell::Shell;

const VERSION: &str = env!("CARGO_PKG_VERSION");

mod flags {
    xflags::xflags! {
        /// Builds, tests and releases Ferrule.
        cmd xtask {
            /// Writes the jars for this platform to dist/.
            cmd build {}
            /// Runs three examples, on the GPU if there is one and on the simulator if not.
            cmd demo {}
            /// Checks that generated files are fresh, then runs the Rust and JVM tests.
            cmd test {}
            /// Runs rustfmt, clippy and checkstyle.
            cmd lint {}
            /// Regenerates the bindings.
            cmd codegen {
                /// Writes nothing, and fails if a generated file is stale.
                optional --check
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

fn main() -> Result<()> {
    use flags::XtaskCmd as Command;

    let flags = flags::Xtask::from_env_or_exit();
    let sh = &Shell::new()?;
    sh.change_dir(root());
    match flags.subcommand {
        Command::Build(_) => build::run(sh),
        Command::Demo(_) => demo::run(sh),
        Command::Test(_) => test::run(sh),
        Command::Lint(_) => lint::run(sh),
        Command::Codegen(flags) => codegen::run(sh, flags.check),
        Command::Native(flags) => native::run(sh, &flags.package),
        Command::TestTools(_) => test::prepare_tools(sh),
    }
}

/// The checkout.
fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is a folder of the checkout")
}
