//! The platforms that Ferrule ships for, and what their files are called.

use std::env::consts;
use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Os {
    Linux,
    Windows,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arch {
    X86,
    X86_64,
    Aarch64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Platform {
    pub os: Os,
    pub arch: Arch,
}

impl Platform {
    pub const LINUX_X86: Self = Self { os: Os::Linux, arch: Arch::X86 };
    pub const LINUX_X86_64: Self = Self { os: Os::Linux, arch: Arch::X86_64 };
    pub const LINUX_AARCH64: Self = Self { os: Os::Linux, arch: Arch::Aarch64 };
    pub const WINDOWS_X86: Self = Self { os: Os::Windows, arch: Arch::X86 };
    pub const WINDOWS_X86_64: Self = Self { os: Os::Windows, arch: Arch::X86_64 };
    pub const ALL: [Self; 5] =
        [Self::LINUX_X86, Self::LINUX_X86_64, Self::LINUX_AARCH64, Self::WINDOWS_X86, Self::WINDOWS_X86_64];

    pub fn host() -> Result<Self> {
        format!("{}-{}", consts::OS, consts::ARCH).parse()
    }

    /// The name that cargo gives the cdylib of `package`.
    pub fn cargo_library(self, package: &str) -> String {
        self.library(&package.replace('-', "_"))
    }

    /// The name of that library in a jar.
    pub fn packed_library(self, package: &str) -> String {
        self.library(&format!("{package}-{self}"))
    }

    fn library(self, stem: &str) -> String {
        match self.os {
            Os::Linux => format!("lib{stem}.so"),
            Os::Windows => format!("{stem}.dll"),
        }
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{:?}-{:?}", self.os, self.arch).to_lowercase())
    }
}

impl FromStr for Platform {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|platform| platform.to_string() == name).with_context(|| {
            format!("{name} is not one of Ferrule's platforms: {}", Self::ALL.map(|p| p.to_string()).join(", "))
        })
    }
}
