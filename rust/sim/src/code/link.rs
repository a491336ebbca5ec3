//! The linker, for PTX inputs. Its output is text that only the simulator can load.

use std::ffi::CString;

use ferrule_ptx::ParseErrorKind;

use super::jit::{self, Options, UNIT_SEPARATOR};
use crate::abi::prelude::*;

const INPUT_PTX: u32 = 1;
const INPUT_TYPES: u32 = 6;
const EMPTY_MODULE: &str = ".version 6.3\n.target sm_75\n.address_size 64\n";

pub struct Link {
    pub context: Handle,
    options: Options,
    units: Vec<String>,
    /// Each output stays valid until the link is destroyed.
    outputs: Vec<CString>,
}

fn add(link: Handle, input_type: u32, read: impl FnOnce() -> Result<Vec<u8>>) -> Result {
    let options = locked(|driver| Ok(driver.links.get(link, INVALID_HANDLE)?.options))?;
    ensure(input_type < INPUT_TYPES, INVALID_VALUE)?;
    let input = read()?;
    let text = options.reporting(|| {
        ensure(input_type == INPUT_PTX, NOT_SUPPORTED.because("the simulator links only PTX"))?;
        let text = jit::ptx_text(&input)?;
        match ferrule_ptx::Module::parse(text.as_bytes()) {
            Err(error) if error.kind != ParseErrorKind::Unresolved => Err(jit::parse_error(error)),
            _ => Ok(text.to_owned()),
        }
    })?;
    locked(|driver| driver.links.get_mut(link, INVALID_HANDLE).map(|link| link.units.push(text)))
}

#[unsafe(no_mangle)]
extern "system" fn cuLinkCreate_v2(count: u32, names: Ptr<u32>, values: Ptr<usize>, out: Ptr<Handle>) -> Code {
    call(|driver| {
        let (context, options) = (driver.current()?, Options::read(count, names, values)?);
        out.require()?;
        out.write(driver.links.add(Link { context, options, units: Vec::new(), outputs: Vec::new() }))
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuLinkAddData_v2(
    link: Handle,
    input_type: u32,
    data: Ptr<u8>,
    size: usize,
    _name: Text,
    count: u32,
    names: Ptr<u32>,
    values: Ptr<usize>,
) -> Code {
    guard(|| {
        Options::read(count, names, values)?;
        add(link, input_type, || ensure(size > 0, INVALID_VALUE).and_then(|()| data.read_all(size)))
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuLinkAddFile_v2(
    link: Handle,
    input_type: u32,
    path: Text,
    count: u32,
    names: Ptr<u32>,
    values: Ptr<usize>,
) -> Code {
    guard(|| {
        Options::read(count, names, values)?;
        add(link, input_type, || jit::read_file(path))
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuLinkComplete(link: Handle, image: Ptr<*const u8>, size: Ptr<usize>) -> Code {
    call(|driver| {
        let link = driver.links.get_mut(link, INVALID_HANDLE)?;
        image.require()?;
        let text = if link.units.is_empty() { EMPTY_MODULE.to_owned() } else { link.units.join(UNIT_SEPARATOR) };
        let output = CString::new(text).map_err(|_| status::INVALID_PTX)?;
        // Each unit has parsed, so what fails here is the linking, for which the real driver has no better status.
        let outcome = link.options.reporting(|| jit::compile(output.as_bytes()));
        outcome.map_err(|error| {
            if error.code == status::INVALID_PTX.code { Error { code: status::UNKNOWN.code, ..error } } else { error }
        })?;
        size.write_if_given(output.as_bytes_with_nul().len());
        image.write_if_given(output.as_ptr().cast());
        link.outputs.push(output);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuLinkDestroy(link: Handle) -> Code {
    call(|driver| driver.links.remove(link).map(drop).ok_or(INVALID_HANDLE))
}
