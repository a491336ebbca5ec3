//! The rules that a released library keeps, so that it loads on any machine of its platform.

use object::{Architecture, BinaryFormat};

use super::binary::Binary;
use super::native_methods::NativeMethod;
use crate::cross::GLIBC;
use crate::platform::{Arch, Os, Platform};

const LINUX_LIBRARIES: &[&str] = &[
    "ld-linux-aarch64.so.1",
    "ld-linux-x86-64.so.2",
    "ld-linux.so.2",
    "libc.so.6",
    "libdl.so.2",
    "libm.so.6",
    "libpthread.so.0",
    "librt.so.1",
    "libutil.so.1",
];
const WINDOWS_LIBRARIES: &[&str] = &[
    "advapi32.dll",
    "api-ms-win-core-synch-l1-2-0.dll",
    "bcryptprimitives.dll",
    "kernel32.dll",
    "msvcrt.dll",
    "ntdll.dll",
    "userenv.dll",
    "ws2_32.dll",
];

/// Everything that is wrong with `binary` as the library for `platform` that implements `methods`.
pub fn problems(binary: &Binary, platform: Platform, methods: &[NativeMethod]) -> Vec<String> {
    let (format, system) = match platform.os {
        Os::Linux => (BinaryFormat::Elf, LINUX_LIBRARIES),
        Os::Windows => (BinaryFormat::Pe, WINDOWS_LIBRARIES),
    };
    let architecture = match platform.arch {
        Arch::X86 => Architecture::I386,
        Arch::X86_64 => Architecture::X86_64,
        Arch::Aarch64 => Architecture::Aarch64,
    };
    if (binary.format, binary.architecture) != (format, architecture) {
        return vec![format!("wrong architecture: {:?} for {:?}, not {platform}", binary.format, binary.architecture)];
    }

    let mut problems = Vec::new();
    for library in binary.libraries.iter().filter(|library| !system.contains(&library.as_str())) {
        let stem = library.trim_start_matches("lib");
        let is_nvidias = stem.starts_with("cu") || stem.starts_with("nv");
        problems
            .push(format!("links {library}, which is {}", if is_nvidias { "NVIDIA's" } else { "no system library" }));
    }
    for import in &binary.imports {
        if !import.library.as_deref().is_some_and(|library| system.contains(&library)) {
            problems.push(format!("undefined symbol outside the system's libraries: {}", import.symbol));
        }
    }
    for version in binary.versions.iter().filter(|version| is_too_new(version)) {
        let users = binary.imports.iter().filter(|import| import.version.as_ref() == Some(version));
        let symbols: Vec<_> = users.map(|import| import.symbol.as_str()).collect();
        problems.push(format!("needs more than glibc {GLIBC}: {version} ({})", symbols.join(", ")));
    }
    for method in methods.iter().filter(|method| !method.is_among(&binary.exports)) {
        problems.push(format!("no implementation of the native method {}.{}", method.class, method.name));
    }
    problems
}

fn is_too_new(version: &str) -> bool {
    let numbers = |text: &str| text.split('.').map(str::parse).collect::<Result<Vec<u32>, _>>().ok();
    // Versions without a number, such as GLIBC_ABI_DT_RELR, are recent or private.
    version
        .strip_prefix("GLIBC_")
        .is_some_and(|release| numbers(release).is_none() || numbers(release) > numbers(GLIBC))
}

#[cfg(all(test, target_os = "linux"))]
mod tests;
