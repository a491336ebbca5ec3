use std::ffi::{CStr, c_char};

use crate::fixture::*;

const HEADER: &str = ".version 8.0\n.target sm_75\n.address_size 64\n";

/// The status and the error log of loading `image`.
fn load(image: &str) -> (u32, String) {
    let (mut module, mut log) = (NULL, [0u8; 256]);
    let (image, options) = (format!("{image}\0"), [5u32, 6]);
    let mut values = [log.as_mut_ptr().expose_provenance(), log.len()];
    let status = status!(cuModuleLoadDataEx(&raw mut module, image.as_ptr(), 2, options.as_ptr(), values.as_mut_ptr()));
    (status, String::from_utf8_lossy(&log[..values[1]]).into_owned())
}

#[test]
fn a_refused_image_is_explained_in_the_jit_log() {
    let _fixture = Fixture::new();
    for (image, code, explanation) in [
        (&*format!("{HEADER}\n\nnonsense;"), 218, "line 6"),
        (&format!("{HEADER}// caf\u{e9}"), 218, "line 4: a character is not ASCII"),
        (&format!("\u{feff}{HEADER}"), 200, "not PTX"),
        (&HEADER.replace("8.0", "9.1"), 222, "FERRULE_SIM_DRIVER_VERSION"),
        (&HEADER.replace("sm_75", "sm_120"), 218, "sm_120"),
        (&format!("{HEADER}.const .b8 big[65537];"), 218, "65537"),
        ("\x7fELF", NOT_SUPPORTED, "cubin"),
    ] {
        let (status, log) = load(image);
        assert!(status == code && log.contains(explanation), "{image}: {status} {log}");
    }
}

#[test]
fn a_function_dies_with_its_module() {
    let fixture = Fixture::new();
    ok!(cuModuleUnload(fixture.module));
    assert_eq!(launch(fixture.append, NULL, fixture.cell, 1), INVALID_HANDLE);
}

#[test]
fn a_library_has_globals_per_context_and_managed_variables_once() {
    let _fixture = Fixture::new();
    let library = make!(cuLibraryLoadData(PTX.as_ptr(), NULL, NULL, 0, NULL, NULL, 0));
    let kernel = make!(cuLibraryGetKernel(library, c"append".as_ptr()));
    let append_to_both = |digit| {
        [c"counter", c"everywhere"].map(|name| {
            let variable = make!(cuLibraryGetGlobal(NULL, library, name.as_ptr()));
            assert_eq!(launch(kernel, NULL, variable, digit), 0);
            read(variable)
        })
    };
    assert_eq!(append_to_both(1), [71, 91]);
    let other = make!(cuCtxCreate_v2(0, 1));
    assert_eq!(append_to_both(2), [72, 912]);
    ok!(cuCtxDestroy_v2(other));
    assert_eq!(append_to_both(3), [713, 9123]);
    ok!(cuLibraryUnload(library));
    assert_eq!(launch(kernel, NULL, NULL, 0), INVALID_HANDLE);
}

#[test]
fn forgetting_faults_frees_stream_ordered_memory_but_no_variable_of_a_library() {
    let _fixture = Fixture::new();
    let library = make!(cuLibraryLoadData(PTX.as_ptr(), NULL, NULL, 0, NULL, NULL, 0));
    let everywhere = make!(cuLibraryGetManaged(NULL, library, c"everywhere".as_ptr()));
    let before = free_memory();
    make!(cuMemAllocAsync(1024usize, NULL));
    assert_eq!(crate::library::export::<extern "C" fn() -> u32>("ferruleSimForgetFaults")(), 0);
    assert_eq!((free_memory(), read(everywhere)), (before, 9));
    ok!(cuLibraryUnload(library));
}

#[test]
fn the_linker_resolves_a_call_into_another_input() {
    let fixture = Fixture::new();
    let caller = ".extern .func store(.param .u64 p);
        .visible .entry k(.param .u64 p) {
            .reg .b64 a; .param .u64 q; ld.param.u64 a, [p]; st.param.u64 [q], a; call store, (q); ret;
        }";
    let callee = ".visible .func store(.param .u64 p) { .reg .b64 a; ld.param.u64 a, [p]; st.u32 [a], 6; ret; }";
    let (mut link, mut image) = (NULL, NULL);
    ok!(cuLinkCreate_v2(0, NULL, NULL, &raw mut link));
    let mut add_and_complete = |body: &str| {
        let unit = format!("{HEADER}{body}");
        ok!(cuLinkAddData_v2(link, 1, unit.as_ptr(), unit.len(), NULL, 0, NULL, NULL));
        status!(cuLinkComplete(link, &raw mut image, NULL))
    };
    let log = logged(|| assert_eq!(add_and_complete(caller), 999));
    assert!(log.contains("store"), "{log}");
    assert_eq!(add_and_complete(callee), 0);
    let kernel = make!(cuModuleGetFunction(make!(cuModuleLoadData(image)), c"k".as_ptr()));
    ok!(cuLinkDestroy(link));
    assert_eq!((launch(kernel, NULL, fixture.cell, 0), read(fixture.cell)), (0, 6));
}

#[test]
fn every_code_has_a_name_and_a_description() {
    let text = |export: &str, code: u32| {
        let mut text: *const c_char = std::ptr::null();
        let status = crate::library::export::<extern "system" fn(_, _) -> u32>(export)(code, &raw mut text);
        // SAFETY: on success the driver gives a static string.
        (status == 0).then(|| unsafe { CStr::from_ptr(text) }.to_str().unwrap())
    };
    assert_eq!(text("cuGetErrorName", 0), Some("CUDA_SUCCESS"));
    assert_eq!(text("cuGetErrorName", 716), Some("CUDA_ERROR_MISALIGNED_ADDRESS"));
    assert_eq!(text("cuGetErrorName", 12345), None);
    for code in 0..1000 {
        assert_eq!(
            text("cuGetErrorName", code).is_some(),
            text("cuGetErrorString", code).is_some_and(|s| !s.is_empty())
        );
    }
}
