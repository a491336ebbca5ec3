//! A context with a stream and a kernel.

use std::ffi::CStr;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Mutex, MutexGuard, PoisonError};

pub const NULL: usize = 0;
pub const INVALID_VALUE: u32 = 1;
pub const OUT_OF_MEMORY: u32 = 2;
pub const INVALID_HANDLE: u32 = 400;
pub const NOT_READY: u32 = 600;
pub const NOT_SUPPORTED: u32 = 801;

/// `append(p, digit)` makes `*p = *p * 10 + digit`, which shows the order of launches.
pub const PTX: &CStr = c".version 8.0
.target sm_75
.address_size 64
.global .align 4 .u32 counter = 7;
.global .attribute(.managed) .align 4 .u32 everywhere = 9;
.visible .entry append(.param .u64 p, .param .u32 digit) {
    .reg .b64 address;
    .reg .b32 old, new;
    ld.param.u64 address, [p];
    ld.param.u32 new, [digit];
    ld.global.u32 old, [address];
    mad.lo.u32 new, old, 10, new;
    st.global.u32 [address], new;
    ret;
}";

pub struct Fixture {
    pub context: usize,
    pub stream: usize,
    pub module: usize,
    pub append: usize,
    /// Four zero bytes on the device.
    pub cell: usize,
    /// Free memory and captures concern the whole process, so tests take turns.
    _turn: MutexGuard<'static, ()>,
}

impl Fixture {
    pub fn new() -> Fixture {
        static TURN: Mutex<()> = Mutex::new(());
        let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        ok!(cuInit(0));
        let context = make!(cuCtxCreate_v2(0, 0));
        let module = make!(cuModuleLoadData(PTX.as_ptr()));
        let append = make!(cuModuleGetFunction(module, c"append".as_ptr()));
        Fixture {
            context,
            stream: make!(cuStreamCreate(0)),
            module,
            append,
            cell: make!(cuMemAlloc_v2(4usize)),
            _turn: turn,
        }
    }
}

impl Drop for Fixture {
    fn drop(&mut self) {
        status!(cuCtxDestroy_v2(self.context));
    }
}

pub fn launch(function: usize, stream: usize, cell: usize, digit: u32) -> u32 {
    let address = cell as u64;
    let arguments = [(&raw const address).cast::<u8>(), (&raw const digit).cast()];
    status!(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream, arguments.as_ptr(), NULL))
}

pub fn read(cell: usize) -> u32 {
    let mut value = 0;
    ok!(cuMemcpyDtoH_v2(&raw mut value, cell, 4usize));
    value
}

pub fn free_memory() -> usize {
    make!(cuMemGetInfo_v2(NULL))
}

/// Holds up `stream` until the result is dropped.
pub fn gate(stream: usize) -> Sender<()> {
    extern "system" fn wait(opened: Box<Receiver<()>>) {
        opened.recv().unwrap_err();
    }
    let (open, opened) = channel();
    ok!(cuLaunchHostFunc(stream, wait as extern "system" fn(_), Box::new(opened)));
    open
}

/// What the driver logs while `body` runs.
pub fn logged(body: impl FnOnce()) -> String {
    let (mut position, mut text, mut size) = (0u32, [0u8; 2048], 2048usize);
    ok!(cuLogsCurrent(&raw mut position, 0));
    body();
    ok!(cuLogsDumpToMemory(&raw mut position, text.as_mut_ptr(), &raw mut size, 0));
    String::from_utf8_lossy(&text[..size]).into_owned()
}
