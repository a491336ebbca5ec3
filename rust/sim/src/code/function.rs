//! A kernel in a context, and its attributes.

use std::ffi::{CString, c_char};
use std::sync::Arc;

use crate::abi::prelude::*;
use crate::device::attributes::{ARCHITECTURE, MAX_THREADS_PER_BLOCK, SHARED_PER_BLOCK, SHARED_PER_BLOCK_OPT_IN};

const MAX_DYNAMIC_SHARED: u32 = 8;
const CARVEOUT: u32 = 9;
const LAST_CACHE_CONFIG: u32 = 3;
const LAST_BANK_CONFIG: u32 = 2;
const STATE_LOADED: u32 = 1;
/// An interpreter allocates no registers. This many lets a full multiprocessor of threads run.
const REGISTERS: u32 = 32;

/// What a `CUfunction` and a `CUkernel` have in common.
#[derive(Clone)]
pub struct Entry {
    ptx: Arc<ferrule_ptx::Module>,
    pub index: usize,
    name: Arc<CString>,
    max_dynamic_shared: Option<u32>,
    carveout: Option<i32>,
}

pub struct Function {
    pub module: Handle,
    pub entry: Entry,
}

impl Entry {
    pub fn new(ptx: &Arc<ferrule_ptx::Module>, index: usize) -> Entry {
        let name = Arc::new(CString::new(ptx.kernels()[index].name.as_str()).unwrap_or_default());
        Entry { ptx: ptx.clone(), index, name, max_dynamic_shared: None, carveout: None }
    }

    pub fn kernel(&self) -> &ferrule_ptx::Kernel {
        &self.ptx.kernels()[self.index]
    }

    pub fn max_threads(&self) -> u32 {
        let bound = self.kernel().max_threads.or(self.kernel().required_threads);
        bound.map_or(u32::MAX, threads_in).min(MAX_THREADS_PER_BLOCK)
    }

    pub fn static_shared(&self) -> u32 {
        self.kernel().shared_bytes as u32
    }

    pub fn max_dynamic_shared(&self) -> u32 {
        self.max_dynamic_shared.unwrap_or(SHARED_PER_BLOCK - self.static_shared())
    }

    /// Takes the kernel's settings, except where the function has its own.
    pub fn inherit(&self, kernel: &Entry) -> Entry {
        let max_dynamic_shared = self.max_dynamic_shared.or(kernel.max_dynamic_shared);
        Entry { max_dynamic_shared, carveout: self.carveout.or(kernel.carveout), ..self.clone() }
    }

    pub fn attribute(&self, attribute: u32) -> Result<i32> {
        let value = match attribute {
            0 => self.max_threads(),
            1 => self.static_shared(),
            2 => self.ptx.const_bytes() as u32,
            3 => self.kernel().local_bytes as u32,
            4 => REGISTERS,
            5 => self.ptx.target(),
            6 => ARCHITECTURE,
            MAX_DYNAMIC_SHARED => self.max_dynamic_shared(),
            CARVEOUT => return Ok(self.carveout.unwrap_or(-1)),
            7 | 10..=15 => 0, // the cache mode, and clusters
            _ => return Err(INVALID_VALUE),
        };
        Ok(value as i32)
    }

    pub fn set_attribute(&mut self, attribute: u32, value: i32) -> Result {
        match attribute {
            MAX_DYNAMIC_SHARED if value as u32 <= SHARED_PER_BLOCK_OPT_IN - self.static_shared() => {
                self.max_dynamic_shared = Some(value as u32);
            }
            CARVEOUT if (-1..=100).contains(&value) => self.carveout = Some(value),
            11..=15 => return Err(NOT_SUPPORTED.because("the simulator does not model clusters")),
            _ => return Err(INVALID_VALUE),
        }
        Ok(())
    }

    pub fn write_name(&self, out: Ptr<*const c_char>) -> Result {
        out.write(self.name.as_ptr())
    }

    pub fn write_parameter(&self, index: usize, offset: Ptr<usize>, size: Ptr<usize>) -> Result {
        let parameter = self.kernel().parameters.get(index).ok_or(INVALID_VALUE)?;
        size.write_if_given(parameter.size);
        offset.write(parameter.offset)
    }
}

pub fn threads_in(dimensions: [u32; 3]) -> u32 {
    dimensions.into_iter().fold(1, u32::saturating_mul)
}

pub fn check_bank_config(config: u32) -> Result {
    ensure(config <= LAST_BANK_CONFIG, INVALID_VALUE)
}

pub fn check_cache_config(config: u32) -> Result {
    ensure(config <= LAST_CACHE_CONFIG, INVALID_VALUE)
}

impl Driver {
    pub fn function(&self, handle: Handle) -> Result<&Function> {
        let function = self.functions.get(handle, INVALID_HANDLE)?;
        self.module(function.module).map(|_| function)
    }

    /// A function with the settings that apply to it.
    pub fn entry(&self, handle: Handle) -> Result<Entry> {
        let function = self.function(handle)?;
        Ok(self.kernel_behind(function).map_or_else(|| function.entry.clone(), |kernel| function.entry.inherit(kernel)))
    }
}

#[unsafe(no_mangle)]
extern "system" fn cuFuncGetAttribute(out: Ptr<i32>, attribute: u32, function: Handle) -> Code {
    call(|driver| out.write(driver.entry(function)?.attribute(attribute)?))
}

#[unsafe(no_mangle)]
extern "system" fn cuFuncSetAttribute(function: Handle, attribute: u32, value: i32) -> Code {
    call(|driver| {
        driver.function(function)?;
        driver.functions[function].entry.set_attribute(attribute, value)
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuFuncSetCacheConfig(function: Handle, config: u32) -> Code {
    call(|driver| driver.function(function).and_then(|_| check_cache_config(config)))
}

#[unsafe(no_mangle)]
extern "system" fn cuFuncSetSharedMemConfig(function: Handle, config: u32) -> Code {
    call(|driver| driver.function(function).and_then(|_| check_bank_config(config)))
}

#[unsafe(no_mangle)]
extern "system" fn cuFuncGetModule(out: Ptr<Handle>, function: Handle) -> Code {
    call(|driver| out.write(driver.function(function)?.module))
}

#[unsafe(no_mangle)]
extern "system" fn cuFuncGetName(out: Ptr<*const c_char>, function: Handle) -> Code {
    call(|driver| {
        ensure(function != 0, INVALID_VALUE)?;
        driver.function(function)?.entry.write_name(out)
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuFuncGetParamInfo(function: Handle, index: usize, offset: Ptr<usize>, size: Ptr<usize>) -> Code {
    call(|driver| {
        ensure(function != 0, INVALID_VALUE)?;
        driver.function(function)?.entry.write_parameter(index, offset, size)
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuFuncIsLoaded(out: Ptr<u32>, function: Handle) -> Code {
    call(|driver| driver.function(function).and_then(|_| out.write(STATE_LOADED)))
}

#[unsafe(no_mangle)]
extern "system" fn cuFuncLoad(function: Handle) -> Code {
    call(|driver| driver.function(function).map(drop))
}
