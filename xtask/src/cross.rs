//! Compilers for every platform, on a Linux x86_64 host.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use xshell::{Cmd, Shell, cmd};

use crate::platform::{Arch, Os, Platform};
use crate::{root, tools};

/// The oldest glibc that the Linux libraries work with.
pub const GLIBC: &str = "2.17";

/// Fails with the one command that installs whatever is missing to build for `platforms`.
pub fn require_tools(sh: &Shell, platforms: &[Platform]) -> Result<()> {
    ensure!(Platform::host()? == Platform::LINUX_X86_64, "cross builds need a linux-x86_64 host");
    let windows = platforms.iter().filter(|platform| platform.os == Os::Windows);
    let programs: Vec<_> = windows
        .map(|&platform| (mingw(platform), format!("gcc-mingw-w64-{}-win32", cpu(platform).replace('_', "-"))))
        .collect();
    tools::require_programs(sh, &programs)
}

pub fn c_compiler(sh: &Shell, platform: Platform) -> Result<Cmd<'_>> {
    Ok(match platform.os {
        Os::Windows => sh.cmd(mingw(platform)),
        Os::Linux => {
            let zig = tools::wheels(sh, "zig", None)?.join("ziglang/zig");
            let target = format!("{}-linux-gnu.{GLIBC}", cpu(platform).replace("i686", "x86"));
            cmd!(sh, "{zig} cc -target {target}")
        }
    })
}

/// Builds the cdylibs of `packages`, and returns the folder that holds them.
pub fn build(sh: &Shell, platform: Platform, packages: &[&str]) -> Result<PathBuf> {
    let triple = triple(platform);
    let mut rustflags = path_remapping(sh)?;
    let mut cargo = match platform.os {
        Os::Linux => {
            let zig = tools::wheels(sh, "zig", None)?;
            let zigbuild = zig.join("bin/cargo-zigbuild");
            cmd!(sh, "{zigbuild} zigbuild --target {triple}.{GLIBC}").env("PYTHONPATH", zig)
        }
        Os::Windows => {
            // Left alone, the linker writes the time and a hash of the output's path into the DLL.
            rustflags.push("-Clink-arg=-Wl,--no-insert-timestamp,--disable-auto-image-base".into());
            if platform.arch == Arch::X86 {
                // Exports stdcall functions under their plain names.
                rustflags.push("-Clink-arg=-Wl,--kill-at".into());
            }
            cmd!(sh, "cargo build --target {triple}")
        }
    };
    let mut target_dir = root().join("target/cross");
    if !install_std(sh, &triple)? {
        let source = std_source(sh)?;
        // A folder of its own, because toggling RUSTC_BOOTSTRAP rebuilds every proc-macro.
        target_dir.set_file_name("cross-build-std");
        rustflags.push(format!("--remap-path-prefix={}=/rust", source.display()));
        if platform == Platform::WINDOWS_X86 {
            let startup = sh.create_dir(target_dir.join("rtstartup"))?;
            for name in ["rsbegin", "rsend"] {
                let file = source.join(format!("rtstartup/{name}.rs"));
                cmd!(sh, "rustc --cfg bootstrap --target {triple} --emit=obj -O --out-dir {startup} {file}")
                    .env("RUSTC_BOOTSTRAP", "1")
                    .run()?;
            }
            rustflags.push(format!("-L{}", startup.display()));
        }
        cargo = cargo
            .arg("-Zbuild-std=std,panic_unwind")
            .env("RUSTC_BOOTSTRAP", "1")
            .env("__CARGO_TESTS_ONLY_SRC_ROOT", source);
    }
    // mingw's linker orders a DLL's imports by the paths of their libraries, some of which are in the target folder.
    // Seen through a link in the temporary folder, those sort the same wherever the checkout is.
    let scratch = sh.create_temp_dir()?;
    let (real, link) = (sh.create_dir(&target_dir)?, scratch.path().join("target"));
    cmd!(sh, "ln --symbolic {real} {link}").quiet().run()?;
    cargo
        .args(["--locked", "--lib", "--release", "--target-dir"])
        .arg(if platform.os == Os::Windows { link } else { real })
        .args(packages.iter().map(|package| format!("--package={package}")))
        .env("CARGO_ENCODED_RUSTFLAGS", rustflags.join("\x1f"))
        .run()?;
    Ok(target_dir.join(triple).join("release"))
}

/// Keeps this machine's folders out of panic messages, where they would make builds differ.
fn path_remapping(sh: &Shell) -> Result<Vec<String>> {
    let folders = [(root().to_owned(), "/ferrule"), (cargo_home(sh)?, "/cargo"), (sysroot(sh)?, "/rust")];
    Ok(folders.map(|(from, to)| format!("--remap-path-prefix={}={to}", from.display())).into())
}

/// Whether Rust's standard library for `triple` is there, after asking rustup for it if it was not.
fn install_std(sh: &Shell, triple: &str) -> Result<bool> {
    let folder = sysroot(sh)?.join("lib/rustlib").join(triple);
    Ok(folder.exists() || cmd!(sh, "rustup target add {triple}").run().is_ok() && folder.exists())
}

fn std_source(sh: &Shell) -> Result<PathBuf> {
    const LIBRARY: &str = "lib/rustlib/src/rust/library";
    let installed = sysroot(sh)?.join(LIBRARY);
    if installed.exists() {
        return Ok(installed);
    }
    let version = cmd!(sh, "rustc --version").read()?;
    let version = version.split(' ').nth(1).context("rustc printed no version")?;
    let prefix = tools::conda(sh, "linux-64", &format!("rust-src={version}"))
        .context("rustup cannot add the target, and building Rust's standard library needs its source (rust-src)")?;
    Ok(prefix.join(LIBRARY))
}

pub fn cargo_home(sh: &Shell) -> Result<PathBuf> {
    let default = || env::home_dir().map(|home| home.join(".cargo"));
    sh.var_os("CARGO_HOME").map(PathBuf::from).or_else(default).context("neither CARGO_HOME nor a home folder is set")
}

fn sysroot(sh: &Shell) -> Result<PathBuf> {
    Ok(cmd!(sh, "rustc --print sysroot").read()?.into())
}

fn cpu(platform: Platform) -> &'static str {
    match platform.arch {
        Arch::X86 => "i686",
        Arch::X86_64 => "x86_64",
        Arch::Aarch64 => "aarch64",
    }
}

pub fn triple(platform: Platform) -> String {
    match platform.os {
        Os::Linux => format!("{}-unknown-linux-gnu", cpu(platform)),
        Os::Windows => format!("{}-pc-windows-gnu", cpu(platform)),
    }
}

fn mingw(platform: Platform) -> String {
    format!("{}-w64-mingw32-gcc", cpu(platform))
}
