//! The driver's error log, which `cuLogs*` read.

use std::collections::VecDeque;
use std::io::Write;
use std::sync::Mutex;

use crate::abi::prelude::*;
use crate::driver::{lock, new_handle};

const KEPT_MESSAGES: usize = 100;
const LEVEL_ERROR: u32 = 0;

type Listener = unsafe extern "system" fn(data: usize, level: u32, message: *mut u8, length: usize);

struct Log {
    lines: VecDeque<String>,
    /// The number of messages so far, which is what an iterator counts.
    next: u32,
    listeners: Vec<(Handle, Listener, usize)>,
}

static LOG: Mutex<Log> = Mutex::new(Log { lines: VecDeque::new(), next: 0, listeners: Vec::new() });

/// Writes to standard error, for what a user must see even if no status is ever checked.
pub fn print(message: &str) {
    let _ = std::io::stderr().write_all(format!("ferrule-sim: {message}\n").as_bytes());
}

/// Logs `message`. The driver must not be locked, because listeners run here.
pub fn record(message: &str) {
    let listeners = {
        let mut log = lock(&LOG);
        if log.lines.len() == KEPT_MESSAGES {
            log.lines.pop_front();
        }
        log.lines.push_back(format!("[CUDA][E] {message}\n"));
        log.next = log.next.wrapping_add(1);
        log.listeners.clone()
    };
    for (_, listener, data) in listeners {
        let mut text = [message.as_bytes(), &[0]].concat();
        // SAFETY: the caller registered this function for this data, and `text` outlives the call.
        unsafe { listener(data, LEVEL_ERROR, text.as_mut_ptr(), message.len()) }
    }
}

/// The lines from `iterator` on, or all of them, and the position after the last.
fn lines_since(iterator: Ptr<u32>) -> (Vec<String>, u32) {
    let log = lock(&LOG);
    let wanted = iterator.read().map_or(usize::MAX, |position| log.next.wrapping_sub(position) as usize);
    (log.lines.iter().skip(log.lines.len().saturating_sub(wanted)).cloned().collect(), log.next)
}

#[unsafe(no_mangle)]
extern "system" fn cuLogsCurrent(iterator: Ptr<u32>, flags: u32) -> Code {
    guard(|| {
        ensure(flags == 0, INVALID_VALUE)?;
        iterator.write(lock(&LOG).next)
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuLogsDumpToMemory(iterator: Ptr<u32>, buffer: Ptr<u8>, size: Ptr<usize>, flags: u32) -> Code {
    guard(|| {
        ensure(flags == 0 && !buffer.is_null(), INVALID_VALUE)?;
        let capacity = size.read()?;
        let (lines, end) = lines_since(iterator);
        size.write(0)?;
        let mut fitting = &lines[..];
        while fitting.iter().map(String::len).sum::<usize>() >= capacity {
            ensure(fitting.len() > 1, INVALID_VALUE)?;
            fitting = &fitting[1..];
        }
        size.write(buffer.write_text(&fitting.concat(), capacity)?)?;
        iterator.write_if_given(end);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuLogsDumpToFile(iterator: Ptr<u32>, path: Text, flags: u32) -> Code {
    guard(|| {
        ensure(flags == 0, INVALID_VALUE)?;
        let (lines, end) = lines_since(iterator);
        std::fs::write(path.path()?, lines.concat()).map_err(|_| status::OPERATING_SYSTEM)?;
        iterator.write_if_given(end);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuLogsRegisterCallback(listener: Option<Listener>, data: usize, out: Ptr<Handle>) -> Code {
    guard(|| {
        let (handle, listener) = (new_handle(), listener.ok_or(INVALID_VALUE)?);
        lock(&LOG).listeners.push((handle, listener, data));
        out.write_if_given(handle);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuLogsUnregisterCallback(handle: Handle) -> Code {
    guard(|| {
        let listeners = &mut lock(&LOG).listeners;
        listeners.remove(listeners.iter().position(|listener| listener.0 == handle).ok_or(INVALID_VALUE)?);
        Ok(())
    })
}
