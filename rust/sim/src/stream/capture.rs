//! Stream capture, and the rules whose breach invalidates one.

use std::cell::Cell;
use std::collections::HashSet;
use std::thread::{self, ThreadId};

use super::Stream;
use super::operation::Operation;
use crate::abi::prelude::*;
use crate::graph::topology::{EdgeData, require_plain_edges};
use crate::graph::{Graph, Owner};

const MODE_GLOBAL: u32 = 0;
const MODE_RELAXED: u32 = 2;

const STATUS_NONE: u32 = 0;
const STATUS_ACTIVE: u32 = 1;
const STATUS_INVALIDATED: u32 = 2;

const SET_DEPENDENCIES: u32 = 1;

thread_local! {
    static THREAD_MODE: Cell<u32> = const { Cell::new(MODE_GLOBAL) };
}

pub struct Capture {
    pub graph: Handle,
    /// The nodes that the graph had before, if the user supplied it.
    earlier_nodes: Option<Vec<Handle>>,
    /// The stream that began the capture, then those that joined it.
    streams: Vec<Handle>,
    mode: u32,
    thread: ThreadId,
    invalidated: bool,
}

/// A stream's part in a capture.
pub struct Member {
    capture: Handle,
    /// The nodes that the next captured operation depends on.
    frontier: Vec<Handle>,
    /// Backs the array that `cuStreamGetCaptureInfo_v3` returns.
    edge_data: Vec<EdgeData>,
}

impl Member {
    fn new(capture: Handle, frontier: Vec<Handle>) -> Option<Member> {
        Some(Member { capture, frontier, edge_data: Vec::new() })
    }
}

pub(super) fn finished_capture() -> Error {
    INVALID_VALUE.because("the event was last recorded in a capture that has ended")
}

impl Driver {
    /// The capture that work given to `stream` now belongs to, if any.
    pub fn active_capture(&mut self, stream: Handle) -> Result<Option<Handle>> {
        let implied = self.captures_implied_by(stream);
        self.invalidate_all(implied, status::STREAM_CAPTURE_IMPLICIT)?;
        let Some(member) = &self.streams[stream].capture else { return Ok(None) };
        ensure(!self.captures[member.capture].invalidated, status::STREAM_CAPTURE_INVALIDATED)?;
        Ok(Some(member.capture))
    }

    /// The captures that `stream` would synchronise with because it is the legacy stream.
    fn captures_implied_by(&self, stream: Handle) -> Vec<Handle> {
        let context = self.streams[stream].context;
        let is_legacy = self.is_legacy(stream);
        self.captures_with(|member| is_legacy && member.context == context && member.is_blocking())
    }

    fn captures_with(&self, wanted: impl Fn(&Stream) -> bool) -> Vec<Handle> {
        self.captures.handles_where(|capture| capture.streams.iter().any(|&stream| wanted(&self.streams[stream])))
    }

    pub fn invalidate(&mut self, capture: Handle, error: Error) -> Error {
        self.captures[capture].invalidated = true;
        error
    }

    fn invalidate_all(&mut self, captures: Vec<Handle>, error: Error) -> Result {
        for &capture in &captures {
            self.captures[capture].invalidated = true;
        }
        ensure(captures.is_empty(), error)
    }

    /// For operations that cannot be captured.
    pub fn refuse_if_capturing(&mut self, stream: Handle) -> Result {
        let capture = self.active_capture(stream)?;
        self.invalidate_all(Vec::from_iter(capture), status::STREAM_CAPTURE_UNSUPPORTED)
    }

    pub fn refuse_if_context_captures(&mut self, context: Handle) -> Result {
        let captures = self.captures_with(|stream| stream.context == context);
        self.invalidate_all(captures, status::STREAM_CAPTURE_UNSUPPORTED)
    }

    /// For calls such as `cuMemAlloc`, which a graph would not replay. The capture modes say when they are allowed.
    pub fn refuse_unsafe_call(&mut self) -> Result {
        let thread_mode = THREAD_MODE.get();
        let captures = self.captures.handles_where(|capture| {
            let own = capture.thread == thread::current().id() && capture.mode != MODE_RELAXED;
            thread_mode != MODE_RELAXED && (own || (thread_mode == MODE_GLOBAL && capture.mode == MODE_GLOBAL))
        });
        self.invalidate_all(captures, status::STREAM_CAPTURE_UNSUPPORTED)
    }

    pub(super) fn frontier(&mut self, stream: Handle) -> &mut Vec<Handle> {
        &mut self.streams[stream].capture.as_mut().expect("the stream is capturing").frontier
    }

    /// Adds a node for a stream whose capture is active.
    pub(super) fn capture(&mut self, stream: Handle, operation: Operation) {
        let Some(member) = &self.streams[stream].capture else { return };
        let dependencies = member.frontier.iter().copied().filter(|&node| self.nodes.find(node).is_some()).collect();
        let node = self.insert_node(self.captures[member.capture].graph, dependencies, operation);
        *self.frontier(stream) = vec![node];
    }

    fn extend_frontier(&mut self, stream: Handle, nodes: &[Handle]) {
        let frontier = self.frontier(stream);
        for node in nodes {
            if !frontier.contains(node) {
                frontier.push(*node);
            }
        }
    }

    /// Makes `stream` wait for captured nodes, which draws it into their capture.
    pub(super) fn join(&mut self, stream: Handle, capture: Handle, nodes: &[Handle]) -> Result {
        if self.captures.find(capture).is_none() {
            let own = self.active_capture(stream)?;
            return self.invalidate_all(Vec::from_iter(own), finished_capture()).and(Err(finished_capture()));
        }
        ensure(!self.captures[capture].invalidated, status::STREAM_CAPTURE_INVALIDATED)?;
        match self.active_capture(stream)? {
            Some(own) if own == capture => self.extend_frontier(stream, nodes),
            Some(own) => return self.invalidate_all(vec![own, capture], status::STREAM_CAPTURE_MERGE),
            None if self.is_legacy(stream) => return Err(self.invalidate(capture, status::STREAM_CAPTURE_IMPLICIT)),
            None => {
                self.streams[stream].capture = Member::new(capture, nodes.to_vec());
                self.captures[capture].streams.push(stream);
            }
        }
        Ok(())
    }

    /// Takes a stream that is being destroyed out of its capture.
    pub(super) fn abandon_capture(&mut self, stream: Handle) {
        let Some(member) = self.streams[stream].capture.take() else { return };
        let streams = &mut self.captures[member.capture].streams;
        if streams[0] == stream {
            self.close_capture(member.capture, false);
        } else {
            streams.retain(|&other| other != stream);
        }
    }

    fn close_capture(&mut self, handle: Handle, succeeded: bool) {
        let Some(capture) = self.captures.remove(handle) else { return };
        for stream in capture.streams {
            self.streams[stream].capture = None;
        }
        self.graphs[capture.graph].owner = Owner::User;
        if !succeeded && capture.earlier_nodes.is_none() {
            self.remove_graph(capture.graph);
        }
    }

    /// Whether the stream that began the capture follows everything that the other streams added.
    fn is_joined(&self, capture: &Capture) -> bool {
        let frontier = |stream: &Handle| self.streams[*stream].capture.iter().flat_map(|member| &member.frontier);
        let mut reached: HashSet<_> = self.ancestors(frontier(&capture.streams[0]).copied());
        reached.extend(capture.earlier_nodes.iter().flatten());
        capture.streams.iter().flat_map(frontier).all(|node| reached.contains(node) || self.nodes.find(*node).is_none())
    }

    fn begin_capture(&mut self, stream: Handle, mode: u32, target: Option<(Handle, Vec<Handle>)>) -> Result {
        let stream = self.resolve_stream(stream)?;
        ensure(mode <= MODE_RELAXED, INVALID_VALUE)?;
        if self.is_legacy(stream) {
            return Err(status::STREAM_CAPTURE_UNSUPPORTED.because("the legacy default stream cannot be captured"));
        }
        ensure(self.streams[stream].capture.is_none(), status::ILLEGAL_STATE)?;
        let earlier_nodes = target.as_ref().map(|(graph, _)| self.graphs[*graph].nodes.clone());
        let (graph, frontier) = target.unwrap_or_else(|| (self.graphs.add(Graph::default()), Vec::new()));
        self.graphs[graph].owner = Owner::Capture;
        let thread = thread::current().id();
        let capture = Capture { graph, earlier_nodes, streams: vec![stream], mode, thread, invalidated: false };
        self.streams[stream].capture = Member::new(self.captures.add(capture), frontier);
        Ok(())
    }
}

#[unsafe(no_mangle)]
extern "system" fn cuStreamBeginCapture_v2(stream: Handle, mode: u32) -> Code {
    call(|driver| driver.begin_capture(stream, mode, None))
}

#[unsafe(no_mangle)]
extern "system" fn cuStreamBeginCaptureToGraph(
    stream: Handle,
    graph: Handle,
    dependencies: Ptr<Handle>,
    edge_data: Ptr<EdgeData>,
    count: usize,
    mode: u32,
) -> Code {
    call(|driver| {
        let dependencies = driver.read_dependencies(graph, dependencies, count)?;
        require_plain_edges(edge_data, count)?;
        ensure(driver.graphs[graph].owner == Owner::User, status::ILLEGAL_STATE)?;
        driver.begin_capture(stream, mode, Some((graph, dependencies)))
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuStreamEndCapture(stream: Handle, out: Ptr<Handle>) -> Code {
    call(|driver| {
        let stream = driver.resolve_stream(stream)?;
        out.write_if_given(0);
        let handle = driver.streams[stream].capture.as_ref().ok_or(status::ILLEGAL_STATE)?.capture;
        let capture = &driver.captures[handle];
        if capture.streams[0] != stream {
            return Err(driver.invalidate(handle, status::STREAM_CAPTURE_UNMATCHED));
        }
        let right_thread = capture.mode == MODE_RELAXED || capture.thread == thread::current().id();
        let outcome = ensure(right_thread, status::STREAM_CAPTURE_WRONG_THREAD)
            .and(ensure(!capture.invalidated, status::STREAM_CAPTURE_INVALIDATED))
            .and(ensure(driver.is_joined(capture), status::STREAM_CAPTURE_UNJOINED));
        if outcome.is_ok() {
            out.write_if_given(capture.graph);
        }
        driver.close_capture(handle, outcome.is_ok() && !out.is_null());
        outcome
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuThreadExchangeStreamCaptureMode(mode: Ptr<u32>) -> Code {
    call(|_| {
        let wanted = mode.read()?;
        ensure(wanted <= MODE_RELAXED, INVALID_VALUE)?;
        mode.write(THREAD_MODE.replace(wanted))
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuStreamIsCapturing(stream: Handle, status: Ptr<u32>) -> Code {
    cuStreamGetCaptureInfo(stream, status, Ptr::NULL)
}

#[unsafe(no_mangle)]
extern "system" fn cuStreamGetCaptureInfo(stream: Handle, status: Ptr<u32>, id: Ptr<u64>) -> Code {
    cuStreamGetCaptureInfo_v2(stream, status, id, Ptr::NULL, Ptr::NULL, Ptr::NULL)
}

#[unsafe(no_mangle)]
extern "system" fn cuStreamGetCaptureInfo_v2(
    stream: Handle,
    status: Ptr<u32>,
    id: Ptr<u64>,
    graph: Ptr<Handle>,
    dependencies: Ptr<*const Handle>,
    count: Ptr<usize>,
) -> Code {
    cuStreamGetCaptureInfo_v3(stream, status, id, graph, dependencies, Ptr::NULL, count)
}

#[unsafe(no_mangle)]
extern "system" fn cuStreamGetCaptureInfo_v3(
    stream: Handle,
    status: Ptr<u32>,
    id: Ptr<u64>,
    graph: Ptr<Handle>,
    dependencies: Ptr<*const Handle>,
    edge_data: Ptr<*const EdgeData>,
    count: Ptr<usize>,
) -> Code {
    call(|driver| {
        let stream = driver.resolve_stream(stream)?;
        ensure(driver.captures_implied_by(stream).is_empty(), status::STREAM_CAPTURE_IMPLICIT)?;
        let Some(member) = &mut driver.streams[stream].capture else { return status.write(STATUS_NONE) };
        let capture = &driver.captures[member.capture];
        if capture.invalidated {
            return status.write(STATUS_INVALIDATED);
        }
        member.edge_data.resize(member.frontier.len(), EdgeData::default());
        id.write_if_given(member.capture as u64);
        graph.write_if_given(capture.graph);
        dependencies.write_if_given(member.frontier.as_ptr());
        edge_data.write_if_given(member.edge_data.as_ptr());
        count.write_if_given(member.frontier.len());
        status.write(STATUS_ACTIVE)
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuStreamUpdateCaptureDependencies(
    stream: Handle,
    nodes: Ptr<Handle>,
    count: usize,
    flags: u32,
) -> Code {
    cuStreamUpdateCaptureDependencies_v2(stream, nodes, Ptr::NULL, count, flags)
}

#[unsafe(no_mangle)]
extern "system" fn cuStreamUpdateCaptureDependencies_v2(
    stream: Handle,
    nodes: Ptr<Handle>,
    edge_data: Ptr<EdgeData>,
    count: usize,
    flags: u32,
) -> Code {
    call(|driver| {
        let stream = driver.resolve_stream(stream)?;
        ensure(flags <= SET_DEPENDENCIES, INVALID_VALUE)?;
        let capture = driver.active_capture(stream)?.ok_or(status::ILLEGAL_STATE)?;
        let nodes = driver.read_dependencies(driver.captures[capture].graph, nodes, count)?;
        require_plain_edges(edge_data, count)?;
        if flags == SET_DEPENDENCIES {
            driver.frontier(stream).clear();
        }
        driver.extend_frontier(stream, &nodes);
        Ok(())
    })
}
