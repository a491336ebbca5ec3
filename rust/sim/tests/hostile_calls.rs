//! Calls every modelled export with null, stale, mistyped, negative and huge arguments, in a seeded random order. Java's
//! own checks keep most of these from the driver, so they are made here.
#![cfg(all(unix, target_pointer_width = "64"))]

#[macro_use]
mod library;

use std::collections::HashSet;
use std::path::Path;

const CALLS: usize = 150_000;
const PANICKED: u32 = 999;
const RELAXED_CAPTURE: u32 = 2;
const NUMBERS: [usize; 12] = [0, 0, 0, 1, 1, 1, 2, 4, 8, 1 << 31, usize::MAX / 2, usize::MAX];
const PTX: &str = ".version 8.0\n.target sm_75\n.address_size 64\n.global .u32 k;\n.entry e() { ret; }\0";

/// These ABIs pass integers and pointers alike, and let a callee ignore surplus arguments.
type AnyExport = extern "C" fn(usize, usize, usize, usize, usize, usize, usize, usize, usize, usize, usize) -> u32;
type Buffer = [usize; 64];

struct Export {
    name: String,
    function: AnyExport,
    /// As `name: Type`.
    parameters: Vec<String>,
}

fn exports_under(path: &Path, exports: &mut Vec<Export>) {
    if path.is_dir() {
        let children = path.read_dir().unwrap().map(|entry| entry.unwrap().path());
        return children.filter(|child| !child.ends_with("generated")).for_each(|child| exports_under(&child, exports));
    }
    for declaration in std::fs::read_to_string(path).unwrap().split("\nextern \"system\" fn ").skip(1) {
        let (name, rest) = declaration.split_once('(').unwrap();
        let parameters = rest.split_once(") ->").unwrap().0.split(',').map(str::trim).filter(|p| !p.is_empty());
        exports.push(Export {
            name: name.into(),
            function: library::export(name),
            parameters: parameters.map(Into::into).collect(),
        });
    }
}

extern "system" fn callback() -> usize {
    0
}

struct Caller {
    random: u64,
    handles: Vec<usize>,
    addresses: Vec<usize>,
}

impl Caller {
    fn below(&mut self, bound: usize) -> usize {
        self.random = self.random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.random >> 33) as usize % bound
    }

    fn number(&mut self) -> usize {
        NUMBERS[self.below(NUMBERS.len())]
    }

    /// Mostly a recent handle, which may be stale or of the wrong kind.
    fn handle(&mut self) -> usize {
        let age = self.below(24).min(self.handles.len() - 1);
        if self.below(6) == 0 { self.number() } else { self.handles[self.handles.len() - 1 - age] }
    }

    fn address(&mut self) -> usize {
        let age = self.below(8).min(self.addresses.len() - 1);
        match self.below(6) {
            0 => self.below(2).wrapping_neg(),
            1 => self.addresses[self.addresses.len() - 1 - age] + self.below(16),
            _ => self.addresses[self.addresses.len() - 1 - age],
        }
    }

    /// A count never exceeds its array, unless so absurdly that the driver can tell.
    fn size(&mut self) -> usize {
        Some(self.number()).filter(|&size| size != 1 << 31).unwrap_or(1 << 50)
    }

    fn fill(&mut self, pointee: &str, buffer: &mut Buffer) {
        match pointee {
            "Handle" => buffer.fill_with(|| self.handle()),
            "usize" | "u64" => buffer[0] = self.size(),
            "u32" => buffer[0] = self.number(),
            "Memset" => buffer[..5].copy_from_slice(&[self.address(), self.size(), 1 << 32, self.size(), self.size()]),
            "KernelParams" | "KernelParamsV2" => {
                buffer[..4].copy_from_slice(&[self.handle(), 1 << 32 | 1, 1 << 32 | 1, 1 << 32 | 1])
            }
            "HostCall" => buffer[0] = callback as *const () as usize,
            "PoolProperties" | "AllocParams" => (buffer[0], buffer[1], buffer[13]) = (1, 1, self.size()),
            "Copy3d" => {
                for side in buffer[..22].chunks_mut(11) {
                    (side[0], side[4], side[6], side[9]) =
                        (self.size() >> self.below(64), 2, self.address(), self.size());
                }
                buffer[22..25].fill_with(|| self.size());
            }
            _ => {}
        }
    }

    fn argument(&mut self, parameter: &str, buffer: &mut Buffer) -> usize {
        let (name, kind) = parameter.split_once(": ").unwrap();
        let is_pointer =
            kind.starts_with("Ptr<") || kind.starts_with("Option<") || ["Text", "AnyParams"].contains(&kind);
        match (name, kind) {
            _ if is_pointer && self.below(8) == 0 => 0,
            ("path", _) => c"no/such/folder/file".as_ptr() as usize,
            ("image", "Text") => PTX.as_ptr() as usize,
            (_, "Text") => [c"e", c"k", c""][self.below(3)].as_ptr() as usize,
            ("arguments" | "extra", _) => buffer.as_mut_ptr() as usize * self.below(2),
            _ if kind.starts_with("Option<") => callback as *const () as usize,
            _ if is_pointer => {
                self.fill(kind.trim_start_matches("Ptr<").trim_end_matches('>'), buffer);
                buffer.as_mut_ptr() as usize
            }
            (_, "Handle") => self.handle(),
            ("address" | "to" | "from", "usize") => self.address(),
            // These count elements of an array, but are too narrow to be absurd.
            ("count" | "jit_count", "u32") => self.below(3),
            (_, "usize") => self.size(),
            _ if name.starts_with("grid_") || name.starts_with("block_") => self.number().max(self.below(2)),
            _ => self.number(),
        }
    }
}

#[test]
fn no_call_crashes_panics_or_hangs() {
    let mut exports = Vec::new();
    exports_under(Path::new("src"), &mut exports);
    exports.sort_by(|a, b| a.name.cmp(&b.name));
    ok!(cuInit(0));
    let mut caller = Caller { random: 2026, handles: Vec::new(), addresses: Vec::new() };
    let (mut succeeded, mut contexts) = (HashSet::new(), [0; 3]);
    for round in 0..CALLS {
        if round % 200 == 0 {
            // Captures that nothing has ended must not keep these calls from succeeding.
            ok!(cuThreadExchangeStreamCaptureMode(&mut { RELAXED_CAPTURE }));
            status!(cuCtxDestroy_v2(contexts[round / 200 % contexts.len()]));
            let context = make!(cuCtxCreate_v2(0, 0));
            contexts[round / 200 % contexts.len()] = context;
            caller.handles.extend([context, make!(cuStreamCreate(0)), make!(cuGraphCreate(0))]);
            caller.addresses.push(make!(cuMemAlloc_v2(64usize)));
        }
        let export = &exports[caller.below(exports.len())];
        let (mut a, mut buffers) = ([0; 11], [[0; 64]; 11]);
        for (index, parameter) in export.parameters.iter().enumerate() {
            a[index] = caller.argument(parameter, &mut buffers[index]);
        }
        let status = (export.function)(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10]);
        assert_ne!(status, PANICKED, "call {round}: {}{a:x?}", export.name);
        if status == 0 {
            succeeded.insert(&export.name);
            let made = export.parameters.iter().position(|parameter| parameter == "out: Ptr<Handle>");
            caller.handles.extend(made.map(|index| buffers[index][0]));
            // Every failure calls every log listener, so they must not pile up.
            if export.name == "cuLogsRegisterCallback" && a[2] != 0 {
                ok!(cuLogsUnregisterCallback(buffers[2][0]));
            }
            caller.addresses.extend(export.name.contains("cuMemAlloc").then_some(buffers[0][0]));
        }
    }
    assert!(
        succeeded.len() * 3 > exports.len() * 2,
        "only {} of {} exports ever succeeded",
        succeeded.len(),
        exports.len()
    );
}
