//! Launches: checking one, and handing it to the interpreter.

use std::io::Write;
use std::sync::Arc;

use ferrule_ptx::{FaultKind, Launch};

use super::arguments::{Arguments, read_arguments};
use super::function::{Entry, threads_in};
use super::occupancy::blocks_per_multiprocessor;
use crate::abi::prelude::*;
use crate::abi::structs::{KernelParams, LaunchConfig, Shape};
use crate::device::attributes::{MAX_BLOCK, MAX_GRID, MULTIPROCESSORS};
use crate::memory::view::KernelView;
use crate::stream::operation::Operation;
use crate::stream::queue::{Wait, Work};

pub const ATTRIBUTE_COOPERATIVE: u32 = 2;
pub const ATTRIBUTE_PRIORITY: u32 = 8;

/// A checked launch, with its own copy of the arguments.
#[derive(Clone)]
pub struct KernelCall {
    pub function: Handle,
    pub context: Handle,
    pub shape: Shape,
    pub arguments: Arc<Arguments>,
    pub cooperative: bool,
    pub priority: i32,
}

fn check_shape(entry: &Entry, Shape { grid, block, shared_bytes }: Shape) -> Result {
    let within = |shape: [u32; 3], limits: [u32; 3]| (0..3).all(|axis| (1..=limits[axis]).contains(&shape[axis]));
    let (max_threads, max_shared) = (entry.max_threads(), entry.max_dynamic_shared());
    let problem = if !within(grid, MAX_GRID) {
        format!("the grid is {grid:?}, but must be from [1, 1, 1] to {MAX_GRID:?}")
    } else if !within(block, MAX_BLOCK) || threads_in(block) > max_threads {
        format!(
            "the block is {block:?}, but must be from [1, 1, 1] to {MAX_BLOCK:?} with at most {max_threads} threads"
        )
    } else if let Some(required) = entry.kernel().required_threads.filter(|&required| required != block) {
        format!("the block is {block:?}, but must be {required:?}")
    } else if shared_bytes > max_shared {
        format!("{shared_bytes} bytes of dynamic shared memory are more than its limit of {max_shared}")
    } else {
        return Ok(());
    };
    Err(INVALID_VALUE.because(format!("kernel {}: {problem}", entry.kernel().name)))
}

fn status_of(fault: FaultKind) -> Error {
    match fault {
        FaultKind::IllegalAddress => status::ILLEGAL_ADDRESS,
        FaultKind::Misaligned => status::MISALIGNED_ADDRESS,
        FaultKind::InvalidAddressSpace => status::INVALID_ADDRESS_SPACE,
        FaultKind::InvalidProgramCounter => status::INVALID_PC,
        FaultKind::IllegalInstruction => status::ILLEGAL_INSTRUCTION,
        FaultKind::Assert => status::ASSERT,
        FaultKind::Deadlock => status::LAUNCH_TIMEOUT,
        FaultKind::StackOverflow => status::HARDWARE_STACK_ERROR,
        FaultKind::Trap | FaultKind::Cancelled => status::LAUNCH_FAILED,
    }
}

fn print(text: &[u8], to_standard_error: bool) {
    let stream: &mut dyn Write = if to_standard_error { &mut std::io::stderr() } else { &mut std::io::stdout() };
    let _ = stream.write_all(text).and_then(|()| stream.flush());
}

impl Driver {
    /// Checks a launch. `context` is where a `CUkernel` is to run; 0 is the current context.
    pub fn kernel_call(&mut self, params: KernelParams, context: Handle) -> Result<KernelCall> {
        let function = self.as_function(params.function, context)?;
        let entry = self.entry(function)?;
        check_shape(&entry, params.shape)?;
        let arguments = Arc::new(read_arguments(entry.kernel(), params.arguments, params.extra)?);
        let context = self.modules[self.functions[function].module].context;
        Ok(KernelCall { function, context, shape: params.shape, arguments, cooperative: false, priority: 0 })
    }

    pub fn set_launch_attribute(&self, call: &mut KernelCall, id: u32, value: u32) -> Result {
        match id {
            ATTRIBUTE_COOPERATIVE => {
                let Shape { grid, block, shared_bytes } = call.shape;
                let entry = self.entry(call.function)?;
                let room =
                    MULTIPROCESSORS * blocks_per_multiprocessor(&entry, threads_in(block), shared_bytes as usize);
                ensure(value == 0 || threads_in(grid) <= room, status::COOPERATIVE_LAUNCH_TOO_LARGE)?;
                call.cooperative = value != 0;
            }
            ATTRIBUTE_PRIORITY => call.priority = crate::stream::clamp_priority(value as i32),
            // Hints about caches, scheduling and overlap, which a device is free to ignore.
            0 | 1 | 5 | 6 | 9 | 10 | 14 | 16 => {}
            4 | 7 | 11..=13 => {
                return Err(NOT_SUPPORTED.because(format!("the simulator does not model launch attribute {id}")));
            }
            _ => return Err(INVALID_VALUE),
        }
        Ok(())
    }

    pub fn kernel_work(&self, call: &KernelCall) -> Result<Work> {
        let function = self.function(call.function)?;
        let (image, kernel, call) = (self.modules[function.module].image.clone(), function.entry.index, call.clone());
        Ok(Work::new(move |engine| {
            let launch = Launch {
                kernel,
                grid: call.shape.grid,
                block: call.shape.block,
                dynamic_shared_bytes: call.shape.shared_bytes,
                parameters: &call.arguments.bytes,
                variables: &image.variables,
                memory: &KernelView::new(call.context),
                print: &print,
                cooperative: call.cooperative,
                cancel: &engine.cancelled,
            };
            image.ptx.launch(&launch).map_err(|fault| status_of(fault.kind).because(fault.to_string()))
        }))
    }

    fn launch(&mut self, params: KernelParams, stream: Handle, attributes: &[(u32, u32)]) -> Result<Wait> {
        let stream = self.resolve_stream(stream)?;
        let (capture, context) = (self.active_capture(stream)?, self.streams[stream].context);
        let call = self.kernel_call(params, context).and_then(|mut call| {
            ensure(
                call.context == context,
                INVALID_HANDLE.because("the kernel belongs to another context than the stream"),
            )?;
            attributes.iter().try_for_each(|&(id, value)| self.set_launch_attribute(&mut call, id, value))?;
            Ok(call)
        });
        match (call, capture) {
            (Err(error), Some(capture)) => Err(self.invalidate(capture, error)),
            (call, _) => self.submit(stream, Operation::Kernel(call?)),
        }
    }
}

#[unsafe(no_mangle)]
extern "system" fn cuLaunchKernel(
    function: Handle,
    grid_x: u32,
    grid_y: u32,
    grid_z: u32,
    block_x: u32,
    block_y: u32,
    block_z: u32,
    shared_bytes: u32,
    stream: Handle,
    arguments: Ptr<usize>,
    extra: Ptr<usize>,
) -> Code {
    let shape = Shape { grid: [grid_x, grid_y, grid_z], block: [block_x, block_y, block_z], shared_bytes };
    call(|driver| driver.launch(KernelParams { function, shape, arguments, extra }, stream, &[]))
}

#[unsafe(no_mangle)]
extern "system" fn cuLaunchCooperativeKernel(
    function: Handle,
    grid_x: u32,
    grid_y: u32,
    grid_z: u32,
    block_x: u32,
    block_y: u32,
    block_z: u32,
    shared_bytes: u32,
    stream: Handle,
    arguments: Ptr<usize>,
) -> Code {
    let shape = Shape { grid: [grid_x, grid_y, grid_z], block: [block_x, block_y, block_z], shared_bytes };
    let params = KernelParams { function, shape, arguments, extra: Ptr::NULL };
    call(|driver| driver.launch(params, stream, &[(ATTRIBUTE_COOPERATIVE, 1)]))
}

#[unsafe(no_mangle)]
extern "system" fn cuLaunchKernelEx(
    config: Ptr<LaunchConfig>,
    function: Handle,
    arguments: Ptr<usize>,
    extra: Ptr<usize>,
) -> Code {
    call(|driver| {
        let LaunchConfig { shape, stream, attributes, attribute_count } = config.read()?;
        let attributes = attributes.read_all(attribute_count as usize)?.into_iter();
        let attributes: Vec<_> = attributes.map(|attribute| (attribute.id, attribute.value[0])).collect();
        driver.launch(KernelParams { function, shape, arguments, extra }, stream, &attributes)
    })
}
