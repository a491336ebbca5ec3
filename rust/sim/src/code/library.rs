//! Libraries: PTX that becomes a module in each context that uses it.

use std::collections::HashMap;
use std::ffi::c_char;
use std::sync::Arc;

use super::function::{Entry, Function, check_cache_config};
use super::jit::{self, Options};
use super::module::{kernel_index, write_variable};
use crate::abi::entry::Finish;
use crate::abi::prelude::*;

const LIBRARY_OPTION_COUNT: u32 = 2;

pub struct Library {
    ptx: Arc<ferrule_ptx::Module>,
    kernels: Vec<Handle>,
    /// By context. An entry outlives its module if the context is destroyed.
    modules: HashMap<Handle, Handle>,
    managed: Vec<u64>,
}

pub struct Kernel {
    library: Handle,
    /// By device.
    entries: Vec<Entry>,
}

impl Driver {
    fn module_of_library(&mut self, handle: Handle, context: Handle) -> Result<Handle> {
        let library = self.libraries.get(handle, INVALID_HANDLE)?;
        if let Some(&module) = library.modules.get(&context).filter(|&&module| self.modules.find(module).is_some()) {
            return Ok(module);
        }
        let (ptx, mut managed) = (library.ptx.clone(), library.managed.clone());
        let module = self.load(&ptx, context, Some(&mut managed))?;
        self.libraries[handle].managed = managed;
        self.libraries[handle].modules.insert(context, module);
        Ok(module)
    }

    /// The function for a handle that may be a `CUkernel`, which is then loaded into `context` or the current one.
    pub fn as_function(&mut self, handle: Handle, context: Handle) -> Result<Handle> {
        let Some(kernel) = self.kernels.find(handle) else { return self.function(handle).map(|_| handle) };
        let (library, index) = (kernel.library, kernel.entries[0].index);
        let module = self.module_of_library(library, self.given_or_current(context)?)?;
        Ok(self.module(module)?.functions[index])
    }

    /// The library kernel that a function was made from, as it is set for the function's device.
    pub(super) fn kernel_behind(&self, function: &Function) -> Option<&Entry> {
        let module = Some(&self.modules[function.module]).filter(|module| module.in_library)?;
        let library = self.libraries.values().find(|library| Arc::ptr_eq(&library.ptx, &module.image.ptx))?;
        Some(&self.kernels[library.kernels[function.entry.index]].entries[self.contexts[module.context].device])
    }

    fn kernel_on(&mut self, kernel: Handle, device: i32) -> Result<&mut Entry> {
        let device = self.ordinal(device)?;
        Ok(&mut self.kernels.get_mut(kernel, INVALID_HANDLE)?.entries[device])
    }
}

fn load(out: Ptr<Handle>, options: Options, library_options: &[u32], image: &[u8]) -> Result {
    locked(|_| out.require())?;
    ensure(library_options.iter().all(|&option| option < LIBRARY_OPTION_COUNT), INVALID_VALUE)?;
    let ptx = options.reporting(|| jit::compile(image))?;
    locked(|driver| {
        let library = Library { ptx: ptx.clone(), kernels: Vec::new(), modules: HashMap::new(), managed: Vec::new() };
        let library = driver.libraries.add(library);
        for index in 0..ptx.kernels().len() {
            let entries = vec![Entry::new(&ptx, index); driver.devices.len()];
            driver.libraries[library].kernels.push(driver.kernels.add(Kernel { library, entries }));
        }
        out.write(library)
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuLibraryLoadData(
    out: Ptr<Handle>,
    image: Text,
    jit_names: Ptr<u32>,
    jit_values: Ptr<usize>,
    jit_count: u32,
    names: Ptr<u32>,
    _values: Ptr<usize>,
    count: u32,
) -> Code {
    guard(|| {
        load(out, Options::read(jit_count, jit_names, jit_values)?, &names.read_all(count as usize)?, image.bytes()?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuLibraryLoadFromFile(
    out: Ptr<Handle>,
    path: Text,
    jit_names: Ptr<u32>,
    jit_values: Ptr<usize>,
    jit_count: u32,
    names: Ptr<u32>,
    _values: Ptr<usize>,
    count: u32,
) -> Code {
    guard(|| {
        let options = Options::read(jit_count, jit_names, jit_values)?;
        load(out, options, &names.read_all(count as usize)?, &jit::read_file(path)?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuLibraryUnload(handle: Handle) -> Code {
    guard(|| {
        let idle: Vec<_> = locked(|driver| {
            driver.refuse_unsafe_call()?;
            let contexts = driver.libraries.get(handle, INVALID_HANDLE)?.modules.keys();
            Ok(contexts.map(|&context| driver.idle(context).ignoring_faults()).collect())
        })?;
        idle.into_iter().try_for_each(Finish::finish)?;
        locked(|driver| {
            let library = driver.libraries.remove(handle).ok_or(INVALID_HANDLE)?;
            library.modules.into_values().for_each(|module| driver.remove_module(module));
            library.managed.into_iter().for_each(|address| driver.release(address as usize));
            driver.kernels.retain(|kernel| kernel.library != handle);
            Ok(())
        })
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuLibraryGetKernel(out: Ptr<Handle>, library: Handle, name: Text) -> Code {
    call(|driver| {
        let library = driver.libraries.get(library, INVALID_HANDLE)?;
        out.write(library.kernels[kernel_index(&library.ptx, name)?])
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuLibraryGetKernelCount(out: Ptr<u32>, library: Handle) -> Code {
    call(|driver| out.write(driver.libraries.get(library, INVALID_HANDLE)?.kernels.len() as u32))
}

#[unsafe(no_mangle)]
extern "system" fn cuLibraryEnumerateKernels(out: Ptr<Handle>, capacity: u32, library: Handle) -> Code {
    call(|driver| {
        let kernels = &driver.libraries.get(library, INVALID_HANDLE)?.kernels;
        out.write_all(&kernels[..kernels.len().min(capacity as usize)])
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuLibraryGetModule(out: Ptr<Handle>, library: Handle) -> Code {
    call(|driver| out.write(driver.module_of_library(library, driver.current()?)?))
}

#[unsafe(no_mangle)]
extern "system" fn cuLibraryGetGlobal(address: Ptr<usize>, size: Ptr<usize>, library: Handle, name: Text) -> Code {
    call(|driver| {
        let module = driver.module_of_library(library, driver.current()?)?;
        write_variable(driver.modules[module].variable(name)?, address, size)
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuLibraryGetManaged(address: Ptr<usize>, size: Ptr<usize>, library: Handle, name: Text) -> Code {
    call(|driver| {
        let module = driver.module_of_library(library, driver.current()?)?;
        let found = driver.modules[module].variable(name)?;
        ensure(found.1.managed, status::NOT_FOUND.because("the variable is not managed"))?;
        write_variable(found, address, size)
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuKernelGetFunction(out: Ptr<Handle>, kernel: Handle) -> Code {
    call(|driver| {
        driver.kernels.get(kernel, INVALID_HANDLE)?;
        out.write(driver.as_function(kernel, 0)?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuKernelGetLibrary(out: Ptr<Handle>, kernel: Handle) -> Code {
    call(|driver| out.write(driver.kernels.get(kernel, INVALID_HANDLE)?.library))
}

#[unsafe(no_mangle)]
extern "system" fn cuKernelGetName(out: Ptr<*const c_char>, kernel: Handle) -> Code {
    call(|driver| driver.kernel_on(kernel, 0)?.write_name(out))
}

#[unsafe(no_mangle)]
extern "system" fn cuKernelGetParamInfo(kernel: Handle, index: usize, offset: Ptr<usize>, size: Ptr<usize>) -> Code {
    call(|driver| driver.kernel_on(kernel, 0)?.write_parameter(index, offset, size))
}

#[unsafe(no_mangle)]
extern "system" fn cuKernelGetAttribute(out: Ptr<i32>, attribute: u32, kernel: Handle, device: i32) -> Code {
    call(|driver| out.write(driver.kernel_on(kernel, device)?.attribute(attribute)?))
}

#[unsafe(no_mangle)]
extern "system" fn cuKernelSetAttribute(attribute: u32, value: i32, kernel: Handle, device: i32) -> Code {
    call(|driver| driver.kernel_on(kernel, device)?.set_attribute(attribute, value))
}

#[unsafe(no_mangle)]
extern "system" fn cuKernelSetCacheConfig(kernel: Handle, config: u32, device: i32) -> Code {
    call(|driver| driver.kernel_on(kernel, device).and_then(|_| check_cache_config(config)))
}
