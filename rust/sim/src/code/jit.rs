//! Turns an image into a checked module, and reports through the JIT options.

use std::io::Read;
use std::sync::Arc;
use std::time::Instant;

use ferrule_ptx::{ParseError, ParseErrorKind};

use crate::abi::prelude::*;
use crate::device::attributes::{ARCHITECTURE, CONSTANT_MEMORY, SHARED_PER_BLOCK};
use crate::settings::settings;

/// The linker's output is its inputs, with this between them.
pub const UNIT_SEPARATOR: &str = "\n// ferrule-sim: next linked unit\n";
const MAX_FILE_BYTES: u64 = 256 << 20;
const BINARY_MAGICS: [&[u8]; 3] = [b"\x7fELF", b"\x50\xed\x55\xba", b"\xb1\x43\x62\x46"];

const WALL_TIME: u32 = 2;
const INFO_LOG: u32 = 3;
const INFO_LOG_SIZE: u32 = 4;
const ERROR_LOG: u32 = 5;
const ERROR_LOG_SIZE: u32 = 6;
const GLOBAL_SYMBOL_COUNT: u32 = 19;
const OPTION_COUNT: u32 = 35;

/// One log's buffer, and where its length is written back.
#[derive(Clone, Copy, Default)]
struct LogBuffer {
    address: usize,
    capacity: usize,
    length_slot: usize,
}

impl LogBuffer {
    fn write(self, text: &str) {
        if let Ok(length) = Ptr::from_caller(self.address).write_text(text, self.capacity) {
            Ptr::from_caller(self.length_slot).write_if_given(length);
        }
    }
}

/// The outputs among the JIT options. The other options steer code generation, which an interpreter does not do.
#[derive(Clone, Copy, Default)]
pub struct Options {
    info: LogBuffer,
    error: LogBuffer,
    wall_time_slot: usize,
}

impl Options {
    pub fn read(count: u32, names: Ptr<u32>, values: Ptr<usize>) -> Result<Options> {
        let mut options = Options::default();
        let pairs = names.read_all(count as usize)?.into_iter().zip(values.read_all(count as usize)?);
        for (index, (name, value)) in pairs.enumerate() {
            let slot = values.at(index).address();
            match name {
                WALL_TIME => options.wall_time_slot = slot,
                INFO_LOG => options.info.address = value,
                ERROR_LOG => options.error.address = value,
                INFO_LOG_SIZE => (options.info.capacity, options.info.length_slot) = (value as u32 as usize, slot),
                ERROR_LOG_SIZE => (options.error.capacity, options.error.length_slot) = (value as u32 as usize, slot),
                GLOBAL_SYMBOL_COUNT if value as u32 > 0 => {
                    return Err(NOT_SUPPORTED.because("the simulator does not model CU_JIT_GLOBAL_SYMBOL_NAMES"));
                }
                _ => ensure(name < OPTION_COUNT, INVALID_VALUE)?,
            }
        }
        Ok(options)
    }

    /// Runs a compilation step, and fills in the logs and the time.
    pub fn reporting<T>(&self, step: impl FnOnce() -> Result<T>) -> Result<T> {
        let start = Instant::now();
        let outcome = step();
        self.info.write("");
        self.error.write(outcome.as_ref().err().and_then(|error| error.reason.as_deref()).unwrap_or_default());
        Ptr::from_caller(self.wall_time_slot).write_if_given(start.elapsed().as_secs_f32() * 1000.0);
        outcome
    }
}

pub fn read_file(path: Text) -> Result<Vec<u8>> {
    let (path, mut image) = (path.path()?, Vec::new());
    std::fs::File::open(&path)
        .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut image))
        .map_err(|error| status::FILE_NOT_FOUND.because(format!("{}: {error}", path.display())))?;
    ensure(image.len() as u64 <= MAX_FILE_BYTES, status::INVALID_IMAGE.because("the file is larger than 256 MiB"))?;
    Ok(image)
}

/// The newest PTX that a driver version accepts.
fn newest_ptx(driver_version: u32) -> (u32, u32) {
    let (major, minor) = (driver_version / 1000, driver_version % 1000 / 10);
    (major.saturating_sub(4), if major == 12 && minor >= 6 { minor - 1 } else { minor })
}

/// Applies the checks that come before parsing. Like the real driver, it refuses a BOM and any non-ASCII byte.
pub fn ptx_text(image: &[u8]) -> Result<&str> {
    if BINARY_MAGICS.iter().any(|magic| image.starts_with(magic)) {
        return Err(NOT_SUPPORTED.because("the simulator runs only PTX, and this is a cubin or a fatbin"));
    }
    let image = image.split(|&byte| byte == 0).next().unwrap_or_default();
    if !ferrule_ptx::is_ptx(image) {
        return Err(status::INVALID_IMAGE.because("the image is not PTX: it does not begin with .version"));
    }
    if let Some(line) = image.split(|&byte| byte == b'\n').position(|line| !line.is_ascii()) {
        return Err(status::INVALID_PTX.because(format!("PTX line {}: a character is not ASCII", line + 1)));
    }
    let text = str::from_utf8(image).map_err(|_| status::INVALID_PTX)?;
    let newest = newest_ptx(settings()?.driver_version);
    // If the version is malformed, the parser says so.
    match ferrule_ptx::declared_version(image) {
        Some((major, minor)) if (major, minor) > newest => Err(status::UNSUPPORTED_PTX_VERSION.because(format!(
            "the PTX has .version {major}.{minor}, but the simulated driver accepts up to {}.{} \
             (FERRULE_SIM_DRIVER_VERSION)",
            newest.0, newest.1
        ))),
        _ => Ok(text),
    }
}

pub fn parse_error(error: ParseError) -> Error {
    let status = if error.kind == ParseErrorKind::Unsupported { NOT_SUPPORTED } else { status::INVALID_PTX };
    status.because(format!("PTX {error}"))
}

pub fn compile(image: &[u8]) -> Result<Arc<ferrule_ptx::Module>> {
    let units: Vec<_> = ptx_text(image)?.split(UNIT_SEPARATOR).map(str::as_bytes).collect();
    let module = ferrule_ptx::Module::link(&units).map_err(parse_error)?;
    let too_much_shared = module.kernels().iter().find(|kernel| kernel.shared_bytes > SHARED_PER_BLOCK as usize);
    let problem = if module.target() > ARCHITECTURE {
        format!("the PTX has .target sm_{}, but the simulated device is sm_{ARCHITECTURE}", module.target())
    } else if module.const_bytes() > CONSTANT_MEMORY.into() {
        format!("the module has {} bytes of constants, but the limit is {CONSTANT_MEMORY}", module.const_bytes())
    } else if let Some(kernel) = too_much_shared {
        let (name, bytes) = (&kernel.name, kernel.shared_bytes);
        format!("kernel {name} has {bytes} bytes of static shared memory, but the limit is {SHARED_PER_BLOCK}")
    } else {
        return Ok(Arc::new(module));
    };
    Err(status::INVALID_PTX.because(problem))
}
