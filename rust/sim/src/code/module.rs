//! Modules: PTX loaded into a context, with storage for its variables.

use std::ptr::with_exposed_provenance_mut;
use std::sync::Arc;

use super::function::{Entry, Function};
use super::jit::{self, Options};
use crate::abi::entry::Finish;
use crate::abi::prelude::*;
use crate::memory::pages::PAGE;
use crate::memory::space::Kind;

const EAGER_LOADING: u32 = 1;

/// What a launch needs of its module. It outlives the module if work is still queued.
pub struct Image {
    pub ptx: Arc<ferrule_ptx::Module>,
    /// The address of each variable.
    pub variables: Vec<u64>,
}

pub struct Module {
    pub context: Handle,
    pub image: Arc<Image>,
    pub functions: Vec<Handle>,
    pub in_library: bool,
}

impl Module {
    /// A variable, with its address.
    pub fn variable(&self, name: Text) -> Result<(usize, &ferrule_ptx::Variable)> {
        let name = name.string()?;
        let mut variables = self.image.variables.iter().zip(self.image.ptx.variables());
        let found =
            variables.find(|(_, variable)| variable.name == name).map(|(&at, variable)| (at as usize, variable));
        found.ok_or_else(|| status::NOT_FOUND.because(format!("the module has no variable {name}")))
    }
}

pub fn kernel_index(ptx: &ferrule_ptx::Module, name: Text) -> Result<usize> {
    let name = name.string()?;
    ensure(!name.is_empty(), INVALID_VALUE)?;
    ptx.kernels().iter().position(|kernel| kernel.name == name).ok_or_else(|| {
        let names: Vec<_> = ptx.kernels().iter().map(|kernel| kernel.name.as_str()).collect();
        status::NOT_FOUND.because(format!("there is no kernel {name}; the kernels are [{}]", names.join(", ")))
    })
}

pub fn write_variable(found: (usize, &ferrule_ptx::Variable), address: Ptr<usize>, size: Ptr<usize>) -> Result {
    ensure(!address.is_null() || !size.is_null(), INVALID_VALUE)?;
    address.write_if_given(found.0);
    size.write_if_given(found.1.size as usize);
    Ok(())
}

impl Driver {
    pub fn module(&self, handle: Handle) -> Result<&Module> {
        let module = self.modules.get(handle, INVALID_HANDLE)?;
        self.usable(module.context).map(|_| module)
    }

    fn allocate_variable(&mut self, variable: &ferrule_ptx::Variable, context: Handle, owner: Handle) -> Result<u64> {
        ensure(variable.alignment <= PAGE as u64, NOT_SUPPORTED.because("a variable is aligned to more than a page"))?;
        let kind = if variable.managed { Kind::Managed(Default::default()) } else { Kind::Device };
        let size = usize::try_from(variable.size).unwrap_or(usize::MAX);
        let allocation = self.allocate(size, kind, self.contexts[context].device, owner)?;
        allocation.variable = Some(variable.name.clone());
        Ok(allocation.base as u64)
    }

    /// Loads `ptx` into `context`. A library passes its managed variables, which all of its modules share and which the
    /// first load fills in.
    pub fn load(
        &mut self,
        ptx: &Arc<ferrule_ptx::Module>,
        context: Handle,
        shared: Option<&mut Vec<u64>>,
    ) -> Result<Handle> {
        let (mut variables, mut fresh) = (Vec::new(), Vec::new());
        let mut existing = shared.as_deref().into_iter().flatten();
        for (index, variable) in ptx.variables().iter().enumerate() {
            let of_library = variable.managed && shared.is_some();
            if let Some(&address) = of_library.then(|| existing.next()).flatten() {
                variables.push(address);
                continue;
            }
            let address = self.allocate_variable(variable, context, if of_library { 0 } else { context });
            variables.push(
                address.inspect_err(|_| fresh.iter().for_each(|&i: &usize| self.release(variables[i] as usize)))?,
            );
            fresh.push(index);
        }
        for index in fresh {
            let (address, size) = (variables[index] as usize, ptx.variables()[index].size as usize);
            // SAFETY: this allocation has just been made with this size, and nothing else knows it yet.
            let storage = unsafe { std::slice::from_raw_parts_mut(with_exposed_provenance_mut(address), size) };
            ptx.initialize(index, &variables, storage);
        }
        let in_library = shared.is_some();
        if let Some(shared) = shared {
            *shared = ptx.variables().iter().zip(&variables).filter(|(v, _)| v.managed).map(|(_, &at)| at).collect();
        }
        let image = Arc::new(Image { ptx: ptx.clone(), variables });
        let module = self.modules.add(Module { context, image, functions: Vec::new(), in_library });
        for index in 0..ptx.kernels().len() {
            let function = self.functions.add(Function { module, entry: Entry::new(ptx, index) });
            self.modules[module].functions.push(function);
        }
        Ok(module)
    }

    pub fn remove_module(&mut self, handle: Handle) {
        let Some(module) = self.modules.remove(handle) else { return };
        for function in module.functions {
            self.functions.remove(function);
        }
        for (variable, &address) in module.image.ptx.variables().iter().zip(&module.image.variables) {
            if !(variable.managed && module.in_library) {
                self.release(address as usize);
            }
        }
    }
}

/// Compiles outside the lock. Like the real driver, it waits for the context's work.
fn load(out: Ptr<Handle>, options: Options, image: impl FnOnce() -> Result<Vec<u8>>) -> Result {
    let idle = locked(|driver| Ok(driver.idle(driver.current()?)))?;
    out.require()?;
    let image = image()?;
    let ptx = options.reporting(|| jit::compile(&image))?;
    idle.finish()?;
    locked(|driver| out.write(driver.load(&ptx, driver.current()?, None)?))
}

#[unsafe(no_mangle)]
extern "system" fn cuModuleLoad(out: Ptr<Handle>, path: Text) -> Code {
    guard(|| load(out, Options::default(), || jit::read_file(path)))
}

#[unsafe(no_mangle)]
extern "system" fn cuModuleLoadData(out: Ptr<Handle>, image: Text) -> Code {
    cuModuleLoadDataEx(out, image, 0, Ptr::NULL, Ptr::NULL)
}

#[unsafe(no_mangle)]
extern "system" fn cuModuleLoadFatBinary(out: Ptr<Handle>, image: Text) -> Code {
    cuModuleLoadData(out, image)
}

#[unsafe(no_mangle)]
extern "system" fn cuModuleLoadDataEx(
    out: Ptr<Handle>,
    image: Text,
    count: u32,
    names: Ptr<u32>,
    values: Ptr<usize>,
) -> Code {
    guard(|| load(out, Options::read(count, names, values)?, || image.bytes().map(Vec::from)))
}

#[unsafe(no_mangle)]
extern "system" fn cuModuleUnload(handle: Handle) -> Code {
    guard(|| {
        let idle = locked(|driver| {
            let &Module { context, in_library, .. } = driver.module(handle)?;
            ensure(!in_library, status::NOT_PERMITTED.because("the module belongs to a library"))?;
            driver.refuse_unsafe_call()?;
            Ok(driver.idle(context))
        })?;
        idle.finish()?;
        locked(|driver| {
            driver.remove_module(handle);
            Ok(())
        })
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuModuleGetLoadingMode(out: Ptr<u32>) -> Code {
    call(|_| out.write(EAGER_LOADING))
}

#[unsafe(no_mangle)]
extern "system" fn cuModuleGetFunction(out: Ptr<Handle>, module: Handle, name: Text) -> Code {
    call(|driver| {
        let module = driver.module(module)?;
        out.write(module.functions[kernel_index(&module.image.ptx, name)?])
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuModuleGetFunctionCount(out: Ptr<u32>, module: Handle) -> Code {
    call(|driver| out.write(driver.module(module)?.functions.len() as u32))
}

#[unsafe(no_mangle)]
extern "system" fn cuModuleEnumerateFunctions(out: Ptr<Handle>, capacity: u32, module: Handle) -> Code {
    call(|driver| {
        let functions = &driver.module(module)?.functions;
        out.write_all(&functions[..functions.len().min(capacity as usize)])
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuModuleGetGlobal_v2(address: Ptr<usize>, size: Ptr<usize>, module: Handle, name: Text) -> Code {
    call(|driver| write_variable(driver.module(module)?.variable(name)?, address, size))
}
