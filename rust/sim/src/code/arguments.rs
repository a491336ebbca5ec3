//! A launch's own copy of its arguments, taken from `kernelParams` or `extra`.

use crate::abi::prelude::*;
use crate::memory::pages;

const EXTRA_END: usize = 0;
const EXTRA_BUFFER: usize = 1;
const EXTRA_SIZE: usize = 2;

pub struct Arguments {
    pub bytes: Vec<u8>,
    /// The address of each argument in `bytes`, which a kernel node hands out as its `kernelParams`.
    pub addresses: Vec<usize>,
}

/// The buffer that `extra` describes.
fn read_extra(extra: Ptr<usize>, parameter_bytes: usize) -> Result<Vec<u8>> {
    let (mut buffer, mut size) = (Ptr::NULL, 0);
    for pair in (0..).map(|index| extra.at(2 * index)) {
        match pair.read()? {
            EXTRA_END => break,
            EXTRA_BUFFER => buffer = Ptr::from_caller(pair.at(1).read()?),
            EXTRA_SIZE => size = Ptr::from_caller(pair.at(1).read()?).read_all(1)?[0],
            _ => return Err(INVALID_VALUE),
        }
    }
    ensure(size > 0 || parameter_bytes == 0, INVALID_VALUE)?;
    if size > parameter_bytes {
        let reason =
            format!("the argument buffer has {size} bytes, but the kernel's parameters take {parameter_bytes}");
        return Err(status::LAUNCH_OUT_OF_RESOURCES.because(reason));
    }
    buffer.read_all(size)
}

pub fn read_arguments(kernel: &ferrule_ptx::Kernel, each: Ptr<usize>, extra: Ptr<usize>) -> Result<Arguments> {
    ensure(each.is_null() || extra.is_null(), INVALID_VALUE.because("both kernelParams and extra are given"))?;
    let mut bytes = if extra.is_null() { Vec::new() } else { read_extra(extra, kernel.parameter_bytes)? };
    bytes.resize(kernel.parameter_bytes, 0);
    if extra.is_null() {
        for (parameter, address) in kernel.parameters.iter().zip(each.read_all(kernel.parameters.len())?) {
            // With too few arguments, this is whatever follows the caller's list.
            ensure(pages::is_mapped(address, parameter.size), INVALID_VALUE)?;
            let value = Ptr::from_caller(address).read_all(parameter.size)?;
            bytes[parameter.offset..][..parameter.size].copy_from_slice(&value);
        }
    }
    let start = bytes.as_mut_ptr().expose_provenance();
    Ok(Arguments { addresses: kernel.parameters.iter().map(|parameter| start + parameter.offset).collect(), bytes })
}
