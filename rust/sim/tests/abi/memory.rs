use crate::fixture::*;
use crate::library::MEMORY;

#[test]
fn the_stated_memory_can_be_used_to_the_last_byte() {
    let _fixture = Fixture::new();
    let free = free_memory();
    assert_eq!(free, MEMORY - 8, "the cell and one variable are allocated");
    let mut address = NULL;
    let log = logged(|| assert_eq!(status!(cuMemAlloc_v2(&raw mut address, free + 1)), OUT_OF_MEMORY));
    assert!(log.contains("FERRULE_SIM_MEMORY"), "{log}");
    let everything = make!(cuMemAlloc_v2(free));
    assert_eq!(status!(cuMemAllocAsync(&raw mut address, 1usize, NULL)), OUT_OF_MEMORY);
    ok!(cuMemFree_v2(everything));
    assert_eq!(free_memory(), free);
}

#[test]
fn destroying_a_context_releases_all_that_it_owns() {
    let _fixture = Fixture::new();
    let (before, context) = (free_memory(), make!(cuCtxCreate_v2(0, 0)));
    let (memory, stream, event) = (make!(cuMemAlloc_v2(4096usize)), make!(cuStreamCreate(0)), make!(cuEventCreate(0)));
    let module = make!(cuModuleLoadData(PTX.as_ptr()));
    let mut registered = [0u8; 64];
    ok!(cuMemHostRegister_v2(registered.as_mut_ptr(), 64usize, 0));
    ok!(cuCtxDestroy_v2(context));
    assert_eq!(free_memory(), before);
    assert_eq!(status!(cuMemFree_v2(memory)), INVALID_VALUE);
    assert_eq!(status!(cuStreamQuery(stream)), INVALID_HANDLE);
    assert_eq!(status!(cuEventQuery(event)), INVALID_HANDLE);
    assert_eq!(status!(cuModuleUnload(module)), INVALID_HANDLE);
    assert_eq!(status!(cuMemHostUnregister(registered.as_mut_ptr())), 713);
}

#[test]
fn a_freed_address_is_not_mistaken_for_pageable_memory() {
    let fixture = Fixture::new();
    let freed = make!(cuMemAlloc_v2(16usize));
    ok!(cuMemFree_v2(freed));
    let log = logged(|| assert_eq!(status!(cuMemcpy(freed + 4, fixture.cell, 4usize)), INVALID_VALUE));
    assert!(
        log.contains(&format!("offset 4 of the 16-byte device allocation at {freed:#x}, which has been freed")),
        "{log}"
    );
}

#[test]
#[cfg(target_pointer_width = "64")]
fn a_pinned_allocation_can_exceed_four_gibibytes() {
    let fixture = Fixture::new();
    let size = 5usize << 30;
    let pinned = make!(cuMemAllocHost_v2(size));
    assert_eq!(launch(fixture.append, NULL, pinned + size - 4, 3), 0);
    assert_eq!(read(pinned + size - 4), 3);
    ok!(cuMemFreeHost(pinned));
}

#[test]
fn queued_work_keeps_stream_ordered_memory_that_is_already_refunded() {
    let fixture = Fixture::new();
    let (before, gate) = (free_memory(), gate(fixture.stream));
    for digit in 1..=3 {
        let most = make!(cuMemAllocAsync(before, fixture.stream));
        ok!(cuMemcpyDtoDAsync_v2(most, fixture.cell, 4usize, fixture.stream));
        assert_eq!(launch(fixture.append, fixture.stream, most, digit), 0);
        ok!(cuMemcpyDtoDAsync_v2(fixture.cell, most, 4usize, fixture.stream));
        ok!(cuMemFreeAsync(most, fixture.stream));
    }
    assert_eq!(status!(cuStreamQuery(fixture.stream)), NOT_READY);
    drop(gate);
    assert_eq!((read(fixture.cell), free_memory()), (123, before));
}

#[test]
fn a_second_device_has_its_own_memory_and_can_be_a_peer() {
    let fixture = Fixture::new();
    let other = make!(cuCtxCreate_v2(0, 1));
    assert_eq!(free_memory(), MEMORY);
    let remote = make!(cuMemAlloc_v2(4usize));
    ok!(cuMemsetD32_v2(remote, 4, 1usize));
    ok!(cuCtxPopCurrent_v2(NULL));
    ok!(cuMemcpyPeer(fixture.cell, fixture.context, remote, other, 4usize));
    ok!(cuCtxEnablePeerAccess(other, 0));
    assert_eq!(status!(cuCtxEnablePeerAccess(other, 0)), 704);
    assert_eq!(launch(fixture.append, NULL, remote, 2), 0);
    assert_eq!((read(fixture.cell), read(remote)), (4, 42));
    ok!(cuCtxDestroy_v2(other));
}
