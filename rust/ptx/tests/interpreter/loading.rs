//! What a module exposes, and why one is refused.

use ferrule_ptx::ParseErrorKind::{Invalid, Unresolved, Unsupported};
use ferrule_ptx::{Module, Parameter, ParseErrorKind, declared_version, is_ptx};

use crate::device::{HEADER, Run, kernel, kernel_text};

#[track_caller]
fn assert_refused(text: &str, kind: ParseErrorKind, report: &str) {
    let error = Module::parse(text.as_bytes()).unwrap_err();
    assert!(error.kind == kind && error.to_string().contains(report), "{error:?}");
}

#[test]
fn kernels_describe_their_parameters_and_memory() {
    let text = format!(
        "{HEADER}.shared .align 8 .b8 used[20]; .shared .b32 unused[99]; .const .f32 table[3];
        .func helper() {{ st.shared.u8 [used], 0; }}
        .entry k(.param .u8 a, .param .align 16 .b8 b[24], .param .u64 .ptr .global .align 128 c) .maxntid 64, 2
        {{ .local .b16 l[5]; .shared .b32 own; st.shared.u32 [own], 0; call helper; }}"
    );
    let module = Module::parse(text.as_bytes()).unwrap();
    assert_eq!((module.target(), module.const_bytes()), (80, 12));
    let kernel = &module.kernels()[0];
    assert_eq!(kernel.parameters, [(0, 1), (16, 24), (40, 8)].map(|(offset, size)| Parameter { offset, size }));
    assert_eq!((kernel.parameter_bytes, kernel.shared_bytes, kernel.local_bytes), (48, 24, 10));
    assert_eq!((kernel.max_threads, kernel.required_threads), (Some([64, 2, 1]), None));
}

#[test]
fn the_version_is_read_without_the_rest() {
    assert_eq!(declared_version(b"// a\r\n/* b */ .version 99.1// c\n?"), Some((99, 1)));
    assert!(is_ptx(b".version x") && declared_version(b".version x").is_none());
    assert!(!is_ptx(b"/* .version 8.0") && !is_ptx(b"8.0"));
}

#[test]
fn initial_values_hold_numbers_rows_and_addresses() {
    let declarations = ".global .s16 rows[][2] = {{-1}, {2 * 3, 010}}; .const .f32 half = 0.5;
        .global .u64 pointer = generic(rows) + 4; .global .u8 packed[3] = {7, 0xff(half), 0xff00(half)};\n";
    let module = kernel(declarations, "");
    let initial = |index: usize| {
        let mut bytes = vec![0; module.variables()[index].size as usize];
        module.initialize(index, &[0x100, 0x1234, 0, 0], &mut bytes);
        bytes
    };
    assert_eq!(initial(0), [255, 255, 0, 0, 6, 0, 8, 0]);
    assert_eq!(initial(1), 0.5f32.to_le_bytes());
    assert_eq!(initial(2), 0x104u64.to_le_bytes());
    assert_eq!(initial(3), [7, 0x34, 0x12]);
}

#[test]
fn files_load_as_editors_save_them() {
    let text = kernel_text(".file 1 \"C:\\\\Müll\\\\a \\\"b\\\".cu\" /* größer\n✓ */\n", "st.u32 [%own], 3; // é");
    let saved = [text.replace('\n', "\r\n").as_bytes(), b"// Latin-1: \xe9"].concat();
    assert_eq!(Run::new(1, 2).launch(&Module::parse(&saved).unwrap()).unwrap(), [3, 3]);
    assert_refused(&kernel_text("/*\n*/", "oops;").replace('\n', "\r\n"), Invalid, "line 7:");
}

#[test]
fn inner_scopes_have_their_own_registers_and_labels() {
    let part = "{ .reg .v2 .b32 v; mov.b32 v.y, 2; bra skip; mov.b32 v.y, 9; skip: add.u32 %r1, %r1, v.y; }";
    let module = kernel("", &format!("mov.b32 %r1, 0; {part} {part} st.u32 [%own], %r1;"));
    assert_eq!(Run::new(1, 1).launch(&module).unwrap(), [4]);
}

#[test]
fn linking_joins_visible_names_and_keeps_the_rest_apart() {
    let declarations = ".extern .func (.reg .b32 r) get(); .global .u32 own = 1;\n";
    let user =
        kernel_text(declarations, "call (%r1), get; ld.u32 %r2, [own]; add.u32 %r1, %r1, %r2; st.u32 [%own], %r1;");
    let library = format!("{HEADER}.global .u32 own = 20; .visible .func (.reg .b32 r) get() {{ ld.u32 r, [own]; }}");
    let module = Module::link(&[user.as_bytes(), library.as_bytes()]).unwrap();
    assert_eq!(Run::new(1, 1).launch(&module).unwrap(), [21]);
    assert_refused(&user, Unresolved, "line 7: `get` is used but never defined");
    let twice = Module::link(&[library.as_bytes(); 2]).unwrap_err();
    assert_eq!(twice.message, "`get` is defined twice");
}

#[test]
fn a_visible_definition_replaces_a_weak_one_in_either_order() {
    let unit = |linkage: &str, value: u32| {
        format!(
            "{HEADER}{linkage} .global .u32 v = {value}; {linkage} .entry k(.param .u64 p) {{ .reg .b64 a; .reg .b32 r;
            ld.param.u64 a, [p]; ld.u32 r, [v]; mad.lo.u32 r, r, 10, {value}; st.u32 [a], r; }}"
        )
    };
    let (weak, visible) = (unit(".weak", 1), unit(".visible", 2));
    for texts in [[&weak, &visible], [&visible, &weak]] {
        let module = Module::link(&texts.map(String::as_bytes)).unwrap();
        assert_eq!(Run::new(1, 1).launch(&module).unwrap(), [22]);
        assert_eq!((module.kernels().len(), module.variables().len()), (1, 1));
    }
}

#[test]
fn what_is_not_modelled_is_refused_by_name_and_line() {
    let refused = |body, report| assert_refused(&kernel_text("", body), Unsupported, report);
    refused("tex.1d.v4.s32.s32 {%r1,%r2,%r3,%r4}, [%out, {%t}];", "line 6: instruction `tex.1d.v4.s32.s32` is not");
    refused("\nadd.fancy.s32 %r1, %r1, 1;", "line 7: instruction `add.fancy.s32` is not");
    refused("mov.u32 %r1, %pm0;", "special register `%pm0`");
    assert_refused(".version 6.0 .target sm_50 .address_size 32", Unsupported, "`.address_size 64`");
}

#[test]
fn mistakes_are_explained() {
    let invalid = |body, report| assert_refused(&kernel_text("", body), Invalid, report);
    invalid("frobnicate.u32 %r1;", "line 6: unknown instruction `frobnicate.u32`");
    invalid("add.u32 %r9, %r1, 1;", "`%r9` is not declared");
    invalid("add.u32 %r1, %rd1, 1;", "`add.u32` needs a 32-bit register, not a 64-bit register");
    invalid("add.u32 %r1, %r1;", "expected `,`, found `;`");
    invalid("bra nowhere;\n\n", "line 6: label `nowhere` is not defined");
    invalid("/* open", "a comment or string without an end");
    assert_refused("", Invalid, "line 1: expected `.version`");
    assert_refused("\x7fELF", Invalid, "the byte 0x7f");
}

#[test]
fn sizes_in_the_text_cost_nothing_until_they_are_used() {
    let module = kernel(".global .b8 huge[1000000000000] = {1};\n", ".reg .b32 %many<4000000000>; mov.b32 %many77, 1;");
    assert_eq!(module.variables()[0].size, 1_000_000_000_000);
    assert_refused(&kernel_text(".global .b64 x[1 << 62][8];", ""), Invalid, "larger than");
    assert_refused(&kernel_text("", ".local .b8 x[1000000];"), Invalid, "local memory");
    assert_refused(&kernel_text("", &"{".repeat(100_000)), Unsupported, "nesting");
    assert_refused(&kernel_text("", &format!("mov.b32 %r1, {}", "(-".repeat(100_000))), Unsupported, "nested");
    assert_refused(&" ".repeat(65 << 20), Unsupported, "more than 64 MiB");
}
