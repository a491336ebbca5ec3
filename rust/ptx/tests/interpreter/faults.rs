//! Each fault has its kind, its place and a report that explains it.

use std::sync::atomic::Ordering::Relaxed;

use ferrule_ptx::{Fault, FaultKind};

use crate::device::{Run, kernel};

#[track_caller]
fn assert_fault(declarations: &str, body: &str, kind: FaultKind, detail: &str) -> Fault {
    let fault = Run::new(1, 64).launch(&kernel(declarations, body)).unwrap_err();
    assert!(fault.kind == kind && fault.detail.contains(detail), "{fault:?}");
    fault
}

#[test]
fn the_report_names_kernel_block_thread_line_and_allocation() {
    let module = kernel("", "mov.u32 %r1, %ctaid.x; setp.eq.u32 %p1, %r1, 2;\n@%p1 st.global.u32 [%own+8], 1;");
    let report = Run::new(4, 40).launch(&module).unwrap_err().to_string();
    assert!(
        report.starts_with("kernel k, block (2,0,0), thread (38,0,0), PTX line 7: 4-byte write is out"),
        "{report}"
    );
    assert!(report.ends_with("byte 160 of the buffer"), "{report}");
}

#[test]
fn line_information_adds_the_source_line() {
    let files = ".file 1 \"größe.cu\" .file 2 \"C:\\\\lib.h\"\n";
    let source = |body| assert_fault(files, body, FaultKind::Trap, "trap").to_string();
    assert!(source(".loc 1 12 3\ntrap;").contains("PTX line 8 (größe.cu:12): "));
    let inlined = source(".loc 2 5 1, function_name $L__name, inlined_at 1 12 3\ntrap;");
    assert!(inlined.contains(r"(C:\lib.h:5, inlined at größe.cu:12)"), "{inlined}");
}

#[test]
fn every_state_space_is_bounded() {
    let outside = |body, detail| assert_fault("", body, FaultKind::IllegalAddress, detail);
    outside("ld.global.u32 %r1, [%out+-4];", "byte -4 of");
    outside("ld.u32 %r1, [0];", "0x0,");
    outside(".shared .b32 s[4]; ld.shared.u32 %r1, [s+80];", "offset 80 in the 80 bytes of the block's shared");
    outside(".shared .b32 s[4]; cvta.shared.u64 %rd1, s; st.u32 [%rd1+80], 1;", "shared memory");
    outside(".local .b32 l[4]; st.local.u32 [l+16], 1;", "offset 16 in the 16 bytes of the thread's local");
    outside("ld.param.u32 %r1, [p+8];", "parameters");
}

#[test]
fn an_access_that_starts_inside_an_allocation_must_end_there() {
    let fault = Run::new(1, 3).launch(&kernel("", "ld.global.u64 %rd1, [%out+8];")).unwrap_err();
    assert_eq!(fault.kind, FaultKind::IllegalAddress);
}

#[test]
fn a_vector_needs_the_alignment_of_its_whole_size() {
    assert_fault("", "ld.global.v2.u32 {%r1, %r2}, [%out+4];", FaultKind::Misaligned, "8-byte read");
    assert_fault("", "atom.global.add.u32 %r1, [%out+2], 1;", FaultKind::Misaligned, "4-byte atomic");
}

#[test]
fn atomics_do_not_work_on_local_memory() {
    let body = ".local .b32 l; cvta.local.u64 %rd1, l; atom.add.u32 %r1, [%rd1], 1;";
    assert_fault("", body, FaultKind::InvalidAddressSpace, "local");
}

#[test]
fn barriers_that_cannot_complete_are_reported() {
    let stuck = |body, detail| assert_fault("", body, FaultKind::Deadlock, detail);
    stuck("shr.u32 %r1, %t, 5; bar.sync %r1;", "32 at line 6 for barrier 0, 32 at line 6 for barrier 1");
    stuck("bar.sync 0, 96;", "64 at line 6 for barrier 0 of 96 threads");
    stuck("setp.eq.u32 %p1, %t, 0; @%p1 bar.warp.sync 3;\nbar.sync 0;", "1 at line 6 for lanes 0x00000003");
    assert_fault("", "bar.sync %t;", FaultKind::IllegalInstruction, "barrier 16");
}

#[test]
fn wild_control_flow_is_caught() {
    assert_fault(".func f() { call f; }\n", "call f;", FaultKind::StackOverflow, "1024 nested calls");
    let body = "any: .callprototype _ (); call %out, any;";
    assert_fault("", body, FaultKind::InvalidProgramCounter, "no device function");
    let body = "all: .branchtargets a, a; brx.idx %t, all; a:";
    assert_eq!(assert_fault("", body, FaultKind::InvalidProgramCounter, "index 2").thread, [2, 0, 0]);
    assert_fault("", "trap;", FaultKind::Trap, "trap");
}

#[test]
fn the_device_heap_finds_misuse() {
    let heap = ".extern .func (.param .b64 r) malloc(.param .b64 n);\n.extern .func free(.param .b64 p);\n";
    let misuse = |body: &str, detail| {
        assert_fault(heap, &format!("call (%rd1), malloc, (4); {body}"), FaultKind::IllegalAddress, detail)
    };
    misuse("st.u32 [%rd1+4], 1;", "heap");
    misuse("st.u32 [%rd1], 1; call free, (%rd1); st.u32 [%rd1], 1;", "heap");
    misuse("call free, (%rd1); call free, (%rd1);", "no live result");

    let body = "call (%rd1), malloc, (3000000); setp.ne.u64 %p1, %rd1, 0; @%p1 st.u32 [%own], 1;";
    assert_eq!(Run::new(1, 3).launch(&kernel(heap, body)).unwrap(), [1, 1, 0]);
}

#[test]
fn an_endless_kernel_can_be_cancelled() {
    let run = Run::new(4, 512);
    let fault = std::thread::scope(|scope| {
        let launch = scope.spawn(|| run.launch(&kernel("", "again: bra again;")));
        run.cancel.store(true, Relaxed);
        launch.join().unwrap().unwrap_err()
    });
    assert_eq!(fault.kind, FaultKind::Cancelled);
}

#[test]
fn a_grid_of_short_blocks_can_be_cancelled() {
    let run = Run { cancel: true.into(), ..Run::new(1000, 1) };
    assert_eq!(run.launch(&kernel("", "")).unwrap_err().kind, FaultKind::Cancelled);
}
