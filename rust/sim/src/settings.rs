//! The environment variables that shape the simulated machine.

use std::sync::LazyLock;

use crate::abi::status::{INVALID_VALUE, Result};
use crate::log;

const MAX_DEVICES: usize = 16;
const DEFAULT_MEMORY: usize = (if usize::BITS == 32 { 1 } else { 4 }) << 30;

pub struct Settings {
    pub devices: usize,
    /// The bytes of each device.
    pub memory: usize,
    /// As `cuDriverGetVersion` gives it.
    pub driver_version: u32,
}

/// The settings, read once.
pub fn settings() -> Result<&'static Settings> {
    static SETTINGS: LazyLock<Result<Settings>> = LazyLock::new(|| {
        Ok(Settings {
            devices: read("FERRULE_SIM_DEVICES", "a number from 0 to 16", parse_devices)?.unwrap_or(1),
            memory: read("FERRULE_SIM_MEMORY", "a size such as 65536, 512M or 2G", parse_size)?
                .unwrap_or(DEFAULT_MEMORY),
            driver_version: read("FERRULE_SIM_DRIVER_VERSION", "a CUDA version such as 12.4", parse_version)?
                .unwrap_or(13_000),
        })
    });
    SETTINGS.as_ref().map_err(Clone::clone)
}

fn read<T>(name: &str, expected: &str, parse: fn(&str) -> Option<T>) -> Result<Option<T>> {
    let value = std::env::var_os(name).unwrap_or_default();
    let value = value.to_string_lossy();
    if value.trim().is_empty() {
        return Ok(None);
    }
    parse(value.trim()).map(Some).ok_or_else(|| {
        let reason = format!("{name} is \"{value}\", but must be {expected}");
        log::print(&reason);
        INVALID_VALUE.because(reason)
    })
}

fn parse_devices(text: &str) -> Option<usize> {
    text.parse().ok().filter(|&count| count <= MAX_DEVICES)
}

fn parse_size(text: &str) -> Option<usize> {
    let (digits, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let shift = match unit.trim().to_ascii_uppercase().as_str() {
        "" => 0,
        "K" | "KB" | "KIB" => 10,
        "M" | "MB" | "MIB" => 20,
        "G" | "GB" | "GIB" => 30,
        _ => return None,
    };
    digits.parse::<usize>().ok()?.checked_mul(1 << shift).filter(|&bytes| bytes > 0)
}

fn parse_version(text: &str) -> Option<u32> {
    let (major, minor) = text.split_once('.')?;
    let (major, minor) = (major.parse::<u32>().ok()?, minor.parse::<u32>().ok()?);
    ((1..100).contains(&major) && minor < 100).then(|| major * 1000 + minor * 10)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_take_binary_units() {
        assert_eq!(parse_size("65536"), Some(65536));
        assert_eq!(parse_size("512m"), Some(512 << 20));
        assert_eq!(parse_size("1 GiB"), Some(1 << 30));
        for bad in ["0", "-1", "G", "1.5G", "1T", "99999999999999G", "１G"] {
            assert_eq!(parse_size(bad), None, "{bad}");
        }
    }

    #[test]
    fn versions_are_major_dot_minor() {
        assert_eq!(parse_version("12.4"), Some(12_040));
        for bad in ["12", "12040", "12.", "0.1", "12.4.1", "4294967295.0"] {
            assert_eq!(parse_version(bad), None, "{bad}");
        }
    }

    #[test]
    fn the_device_count_is_bounded() {
        assert_eq!((parse_devices("0"), parse_devices("16"), parse_devices("17")), (Some(0), Some(16), None));
    }
}
