use std::sync::mpsc::{Sender, TryRecvError, channel};
use std::time::Duration;

use crate::fixture::*;

fn capture(stream: usize, body: impl FnOnce()) -> usize {
    let mut graph = NULL;
    ok!(cuStreamBeginCapture_v2(stream, 0));
    body();
    ok!(cuStreamEndCapture(stream, &raw mut graph));
    graph
}

fn instantiate(graph: usize) -> usize {
    make!(cuGraphInstantiateWithFlags(graph, 0u64))
}

fn nodes<const N: usize>(graph: usize) -> [usize; N] {
    let (mut nodes, mut count) = ([NULL; N], N);
    ok!(cuGraphGetNodes(graph, nodes.as_mut_ptr(), &raw mut count));
    assert_eq!(count, N);
    nodes
}

fn appending(fixture: &Fixture, digits: &[u32]) -> usize {
    capture(fixture.stream, || {
        digits.iter().for_each(|&digit| assert_eq!(launch(fixture.append, fixture.stream, fixture.cell, digit), 0));
    })
}

#[test]
fn nodes_run_in_the_order_of_the_edges_and_not_of_their_creation() {
    let fixture = Fixture::new();
    let graph = make!(cuGraphCreate(0));
    let [one, two] =
        [1, 2].map(|digit| make!(cuGraphAddChildGraphNode(graph, NULL, NULL, appending(&fixture, &[digit]))));
    ok!(cuGraphAddDependencies(graph, &raw const two, &raw const one, 1usize));
    ok!(cuGraphLaunch(instantiate(make!(cuGraphClone(graph))), fixture.stream));
    assert_eq!(read(fixture.cell), 21);
}

#[test]
fn an_update_changes_later_launches_only_and_keeps_disabled_nodes() {
    let fixture = Fixture::new();
    let graph = appending(&fixture, &[1, 2]);
    let (exec, gate, mut result) = (instantiate(graph), gate(fixture.stream), [NULL; 3]);
    ok!(cuGraphLaunch(exec, fixture.stream));
    ok!(cuGraphNodeSetEnabled(exec, nodes::<2>(graph)[0], 0));
    ok!(cuGraphExecUpdate_v2(exec, appending(&fixture, &[3, 4]), result.as_mut_ptr()));
    ok!(cuGraphLaunch(exec, fixture.stream));
    assert_eq!(status!(cuGraphExecUpdate_v2(exec, appending(&fixture, &[5]), result.as_mut_ptr())), 910);
    drop(gate);
    assert_eq!((read(fixture.cell), result[0]), (124, 2));
}

#[test]
fn a_graph_allocation_is_usable_in_every_launch_and_costs_nothing_between_them() {
    let fixture = Fixture::new();
    let (stream, before) = (fixture.stream, free_memory());
    let mut scratch = NULL;
    let exec = instantiate(capture(stream, || {
        scratch = make!(cuMemAllocAsync(1024usize, stream));
        ok!(cuMemcpyDtoDAsync_v2(scratch, fixture.cell, 4usize, stream));
        assert_eq!(launch(fixture.append, stream, scratch, 5), 0);
        ok!(cuMemcpyDtoDAsync_v2(fixture.cell, scratch, 4usize, stream));
        ok!(cuMemFreeAsync(scratch, stream));
    }));
    let gate = gate(stream);
    (0..3).for_each(|_| ok!(cuGraphLaunch(exec, stream)));
    drop(gate);
    assert_eq!((read(fixture.cell), free_memory()), (555, before));
    assert_eq!(status!(cuMemsetD8_v2(scratch, 0u8, 1usize)), INVALID_VALUE);
}

#[test]
fn a_user_object_outlives_its_graph_its_executable_and_their_launches() {
    extern "system" fn destroy(destroyed: Box<Sender<()>>) {
        destroyed.send(()).unwrap();
    }
    let fixture = Fixture::new();
    let (sender, destroyed) = channel::<()>();
    let object = make!(cuUserObjectCreate(Box::new(sender), destroy as extern "system" fn(_), 1, 1));
    let graph = appending(&fixture, &[1]);
    ok!(cuGraphRetainUserObject(graph, object, 1, 1));
    let (exec, gate) = (instantiate(graph), gate(fixture.stream));
    ok!(cuGraphDestroy(graph));
    ok!(cuGraphLaunch(exec, fixture.stream));
    ok!(cuGraphExecDestroy(exec));
    ok!(cuUserObjectRetain(object, 1));
    ok!(cuUserObjectRelease(object, 1));
    assert_eq!(destroyed.try_recv(), Err(TryRecvError::Empty));
    drop(gate);
    destroyed.recv_timeout(Duration::from_secs(60)).unwrap();
    assert_eq!(status!(cuUserObjectRetain(object, 1)), INVALID_VALUE);
}

#[test]
fn a_graph_whose_memory_is_gone_is_refused_at_launch() {
    let fixture = Fixture::new();
    let exec = instantiate(capture(fixture.stream, || ok!(cuMemsetD32Async(fixture.cell, 1, 1usize, fixture.stream))));
    ok!(cuMemFree_v2(fixture.cell));
    assert_eq!(status!(cuGraphLaunch(exec, fixture.stream)), INVALID_VALUE);
}
