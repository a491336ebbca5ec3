//! The least that an embedder does: one buffer, the module's variables, and captured output.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use ferrule_ptx::{Allocation, Fault, Launch, Memory, Module};

pub const HEADER: &str = ".version 8.0\n.target sm_80\n.address_size 64\n";

/// A kernel with the usual registers, its buffer in `%out`, its thread's index in `%t` and the address of that
/// thread's word in `%own`. The first line of `body` is line 6 plus the lines of `declarations`.
pub fn kernel_text(declarations: &str, body: &str) -> String {
    format!(
        "{HEADER}{declarations}.visible .entry k(.param .u64 p) {{ .reg .pred %p<9>; .reg .b32 %r<9>, %t; \
         .reg .b64 %rd<9>, %out, %own;\n\
         ld.param.u64 %out, [p]; mov.u32 %t, %tid.x; mad.wide.u32 %own, %t, 4, %out;\n{body}\n}}"
    )
}

pub fn kernel(declarations: &str, body: &str) -> Module {
    Module::parse(kernel_text(declarations, body).as_bytes()).unwrap()
}

#[repr(align(256))]
struct Page([AtomicU32; 64]);

struct Buffer {
    pages: Vec<Page>,
    size: usize,
}

impl Buffer {
    fn new(size: usize) -> Buffer {
        Buffer { pages: (0..size.div_ceil(256)).map(|_| Page([const { AtomicU32::new(0) }; 64])).collect(), size }
    }

    fn allocation(&self) -> Allocation {
        Allocation { base: self.pages.as_ptr().expose_provenance() as u64, size: self.size as u64, writable: true }
    }

    fn words(&self) -> impl Iterator<Item = &AtomicU32> {
        self.pages.iter().flat_map(|page| &page.0).take(self.size.div_ceil(4))
    }
}

struct Buffers(Vec<Buffer>);

// SAFETY: the buffers consist of atomics and outlive the launch.
unsafe impl Memory for Buffers {
    fn find(&self, address: u64) -> Option<Allocation> {
        self.0.iter().map(Buffer::allocation).find(|found| address.wrapping_sub(found.base) < found.size)
    }

    fn describe(&self, address: u64) -> String {
        format!("byte {} of the buffer", address.wrapping_sub(self.0[0].allocation().base) as i64)
    }
}

#[derive(Default)]
pub struct Run {
    pub blocks: u32,
    pub threads: u32,
    /// The length of the buffer, whose address every 8 bytes of the parameters hold.
    pub words: usize,
    pub cooperative: bool,
    pub cancel: AtomicBool,
    pub output: Mutex<Vec<u8>>,
}

impl Run {
    pub fn new(blocks: u32, threads: u32) -> Run {
        Run { blocks, threads, words: threads as usize, ..Run::default() }
    }

    /// Runs the module's first kernel and returns the buffer.
    pub fn launch(&self, module: &Module) -> Result<Vec<u32>, Fault> {
        let sizes = module.variables().iter().map(|variable| variable.size as usize);
        let buffers = Buffers([self.words * 4].into_iter().chain(sizes).map(Buffer::new).collect());
        let addresses: Vec<u64> = buffers.0.iter().map(|buffer| buffer.allocation().base).collect();
        for (index, buffer) in buffers.0[1..].iter().enumerate() {
            let mut bytes = vec![0; buffer.size.next_multiple_of(4)];
            module.initialize(index, &addresses[1..], &mut bytes[..buffer.size]);
            let words = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
            buffer.words().zip(words).for_each(|(cell, word)| cell.store(word, Relaxed));
        }
        let parameters = addresses[0].to_le_bytes().into_iter().cycle().take(module.kernels()[0].parameter_bytes);
        module.launch(&Launch {
            kernel: 0,
            grid: [self.blocks, 1, 1],
            block: [self.threads, 1, 1],
            dynamic_shared_bytes: 64,
            parameters: &parameters.collect::<Vec<u8>>(),
            variables: &addresses[1..],
            memory: &buffers,
            print: &|text, _| self.output.lock().unwrap().extend(text),
            cooperative: self.cooperative,
            cancel: &self.cancel,
        })?;
        Ok(buffers.0[0].words().map(|word| word.load(Relaxed)).collect())
    }
}
