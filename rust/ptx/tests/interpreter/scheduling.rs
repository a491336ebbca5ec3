//! Threads that wait for each other get on, and diverged lanes meet again.

use crate::device::{Run, kernel};

fn run(threads: u32, body: &str) -> Vec<u32> {
    Run::new(1, threads).launch(&kernel("", body)).unwrap()
}

#[test]
fn lanes_reconverge_after_a_loop_of_different_lengths() {
    let body = "mov.u32 %r1, %t; again: setp.eq.u32 %p1, %r1, 0; @%p1 bra done; sub.u32 %r1, %r1, 1; bra again;
        done: activemask.b32 %r2; st.u32 [%own], %r2;";
    assert_eq!(run(20, body), [0xfffff; 20]);
}

#[test]
fn a_spin_lock_within_a_warp_is_fair() {
    let body = "lock: atom.cas.b32 %r1, [%out], 0, 1; setp.ne.u32 %p1, %r1, 0; @%p1 bra lock;
        ld.u32 %r2, [%out+4]; add.u32 %r2, %r2, 1; st.u32 [%out+4], %r2; atom.exch.b32 _, [%out], 0;";
    assert_eq!(run(96, body)[..2], [0, 96]);
}

#[test]
fn early_blocks_can_wait_for_late_ones() {
    let body = "red.add.u32 [%out], 1; wait: ld.volatile.u32 %r1, [%out]; setp.lt.u32 %p1, %r1, 80; @%p1 bra wait;
        red.add.u32 [%out+4], 1;";
    assert_eq!(Run::new(40, 2).launch(&kernel("", body)).unwrap(), [80, 80]);
}

#[test]
fn shuffles_in_different_branches_meet() {
    let body = "setp.eq.u32 %p1, %t, 0; @%p1 bra other; shfl.sync.bfly.b32 %r1, 7, 1, 31, 3; bra done;
        other: shfl.sync.bfly.b32 %r1, 9, 1, 31, 3; done: st.u32 [%own], %r1;";
    assert_eq!(run(2, body), [7, 9]);
}

#[test]
fn barriers_do_not_wait_for_threads_that_have_exited() {
    let body = "setp.ge.u32 %p1, %t, 40; @%p1 exit; bar.red.popc.u32 %r1, 0, !%p1; st.u32 [%own], %r1;";
    assert_eq!(run(128, body)[38..42], [40, 40, 0, 0]);
}

#[test]
fn a_producer_arrives_without_waiting() {
    let body = ".shared .b32 s; setp.lt.u32 %p1, %t, 32; @%p1 bra consume;
        st.shared.u32 [s], 5; bar.arrive 1, 64; exit;
        consume: bar.sync 1, 64; ld.shared.u32 %r1, [s]; st.u32 [%own], %r1;";
    assert_eq!(run(64, body)[31..33], [5, 0]);
}

#[test]
fn lanes_call_different_functions_through_one_pointer() {
    let functions = ".func (.reg .b32 y) twice(.reg .b32 x) { add.u32 y, x, x; }
        .func (.reg .b32 y) square(.reg .b32 x) { mul.lo.u32 y, x, x; }
        .global .u64 table[2] = {twice, square};\n";
    let body = "and.b32 %r1, %t, 1; mov.u64 %rd1, table; mad.wide.u32 %rd1, %r1, 8, %rd1; ld.global.u64 %rd2, [%rd1];
        unary: .callprototype (.reg .b32 _) _ (.reg .b32 _); call (%r2), %rd2, (%t), unary; st.u32 [%own], %r2;";
    assert_eq!(Run::new(1, 6).launch(&kernel(functions, body)).unwrap(), [0, 1, 4, 9, 8, 25]);
}

#[test]
fn a_cooperative_grid_has_memory_for_its_barrier() {
    let body = "mov.u32 %r1, %envreg1; mov.u32 %r2, %envreg2; mov.b64 %rd1, {%r2, %r1};
        setp.ne.u32 %p1, %t, 0; @%p1 bra met; red.add.u32 [%rd1+4], 1;
        wait: ld.acquire.gpu.u32 %r3, [%rd1+4]; setp.lt.u32 %p1, %r3, 64; @%p1 bra wait;
        met: bar.sync 0; red.add.u32 [%own], 1;";
    let run = Run { cooperative: true, ..Run::new(64, 1024) };
    assert_eq!(run.launch(&kernel("", body)).unwrap(), [64; 1024]);
}

#[test]
fn tiles_get_the_reserved_shared_memory() {
    let body = "mov.u32 %r1, %reserved_smem_offset_1; st.shared.u32 [%r1+1020], 6; bar.sync 0;
        ld.shared.u32 %r2, [%r1+1020]; st.u32 [%own], %r2;";
    assert_eq!(run(2, body), [6, 6]);
}
