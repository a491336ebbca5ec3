//! Each check fails on a real library with that defect, and on no other.

use xshell::{Shell, TempDir, cmd};

use super::*;
use crate::java;
use crate::release::native_methods;

const SOUND: &str = "#include <stdio.h>\nint greet(const char *name) { return puts(name); }";
const CALLS_CUDA: &str = "int cuInit(unsigned); int start(void) { return cuInit(0); }";
const DRIVER: &str = "int cuInit(unsigned flags) { return flags; }";

struct Workshop {
    sh: Shell,
    compiler: &'static str,
    _folder: TempDir,
}

impl Workshop {
    fn new(compiler: &'static str) -> Self {
        let sh = Shell::new().unwrap();
        let folder = sh.create_temp_dir().unwrap();
        sh.change_dir(folder.path());
        Self { sh, compiler, _folder: folder }
    }

    fn library(&self, name: &str, source: &str, links: &[&str]) -> Binary {
        let compiler = self.compiler;
        self.sh.write_file("source.c", source).unwrap();
        cmd!(self.sh, "{compiler} -shared -fPIC -fno-stack-protector source.c -o {name} {links...}").run().unwrap();
        Binary::parse(&self.sh.read_binary_file(name).unwrap()).unwrap()
    }

    fn problems(&self, source: &str, links: &[&str]) -> Vec<String> {
        problems(&self.library("libsubject.so", source, links), Platform::host().unwrap(), &[])
    }
}

#[test]
fn a_sound_library_passes_for_its_own_platform_only() {
    let library = Workshop::new("cc").library("libsound.so", SOUND, &[]);
    for platform in Platform::ALL {
        let found = problems(&library, platform, &[]);
        if platform == Platform::host().unwrap() {
            assert_eq!(found, [""; 0]);
        } else {
            assert!(found[0].starts_with("wrong architecture: Elf for "), "{found:?}");
        }
    }
}

#[test]
fn an_undefined_symbol_fails() {
    let found = Workshop::new("cc").problems("void Pointer_buffer(void); void f(void) { Pointer_buffer(); }", &[]);
    assert_eq!(found, ["undefined symbol outside the system's libraries: Pointer_buffer"]);
}

#[test]
fn a_link_to_another_library_fails() {
    let workshop = Workshop::new("cc");
    for (name, verdict) in [("libcuda.so.1", "NVIDIA's"), ("libhelper.so", "no system library")] {
        workshop.library(name, DRIVER, &[]);
        let found = workshop.problems(CALLS_CUDA, &[name]);
        assert_eq!(found[0], format!("links {name}, which is {verdict}"));
    }
}

#[test]
fn a_newer_glibc_fails() {
    let source = "#include <sys/random.h>\nlong fill(void *bytes) { return getrandom(bytes, 1, 0); }";
    assert_eq!(Workshop::new("cc").problems(source, &[]), ["needs more than glibc 2.17: GLIBC_2.25 (getrandom)"]);
}

#[test]
fn glibc_versions_compare_as_numbers() {
    assert!(["GLIBC_2.2.5", "GLIBC_2.9", "GLIBC_2.17"].iter().all(|version| !is_too_new(version)));
    assert!(["GLIBC_2.18", "GLIBC_2.100", "GLIBC_ABI_DT_RELR"].iter().all(|version| is_too_new(version)));
}

#[test]
fn a_native_method_without_its_implementation_fails() {
    let workshop = Workshop::new("cc");
    let (sh, javac) = (&workshop.sh, java::tool("javac"));
    let class = "package a.b; class Calls<T> { static native int cuMemAlloc_v2(long p); native void forgotten();
        native void copy(byte[] b, String s); native void copy(int i); native void both(); native void both(int i);
        void notNative() {} static class Inner { private native void run() throws Exception; } }";
    sh.write_file("Calls.java", class).unwrap();
    cmd!(sh, "{javac} -d classes Calls.java").run().unwrap();
    let methods = native_methods::declared_in(sh, &sh.current_dir().join("classes")).unwrap();
    assert_eq!(methods.len(), 7);

    let symbols = ["cuMemAlloc_1v2", "copy___3BLjava_lang_String_2", "copy__I", "both", "00024Inner_run"];
    let source = symbols.map(|symbol| format!("void Java_a_b_Calls_{symbol}(void) {{}}")).join("\n");
    let found = problems(&workshop.library("libcalls.so", &source, &[]), Platform::host().unwrap(), &methods);
    let missing = ["forgotten", "both", "both"];
    assert_eq!(found, missing.map(|name| format!("no implementation of the native method a.b.Calls.{name}")));
}

#[test]
#[ignore = "needs mingw-w64"]
fn dlls_are_held_to_the_same_rules() {
    let workshop = Workshop::new("x86_64-w64-mingw32-gcc");
    let driver = workshop.library("nvcuda.dll", DRIVER, &[]);
    assert_eq!(problems(&driver, Platform::WINDOWS_X86_64, &[]), [""; 0]);
    assert!(driver.exports.contains("cuInit"));
    assert_eq!(problems(&driver, Platform::WINDOWS_X86, &[]), ["wrong architecture: Pe for X86_64, not windows-x86"]);

    let linked = workshop.library("linked.dll", CALLS_CUDA, &["nvcuda.dll"]);
    assert_eq!(
        problems(&linked, Platform::WINDOWS_X86_64, &[]),
        ["links nvcuda.dll, which is NVIDIA's", "undefined symbol outside the system's libraries: cuInit"]
    );
}
