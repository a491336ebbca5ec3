//! User objects: reference counts that graphs, their executables and their launches share with the user.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use crate::abi::prelude::*;
use crate::abi::structs::HostFunction;
use crate::driver::new_handle;
use crate::stream::callback::CallbackThread;

const NO_DESTRUCTOR_SYNC: u32 = 1;
const MOVE: u32 = 1;

/// Calls the user's destructor, on a thread of its own, when the last holder lets go.
struct Destructor {
    object: Handle,
    function: HostFunction,
    data: usize,
}

impl Drop for Destructor {
    fn drop(&mut self) {
        static THREAD: CallbackThread = CallbackThread::new();
        let Destructor { object, function, data } = *self;
        THREAD.post(move || {
            Driver::lock().user_objects.remove(object);
            // SAFETY: the caller gave this function for this data, and this is its only call.
            unsafe { function(data) }
        });
    }
}

/// The references of one holder, by object.
#[derive(Clone, Default)]
pub struct Holdings(HashMap<Handle, (u64, Arc<Destructor>)>);

impl Holdings {
    fn retain(&mut self, destructor: Arc<Destructor>, count: u32) {
        self.0.entry(destructor.object).or_insert((0, destructor)).0 += u64::from(count);
    }

    fn release(&mut self, object: Handle, count: u32) -> Result {
        let too_many = || INVALID_VALUE.because("more references are released than are held");
        let (held, _) = self.0.get_mut(&object).ok_or_else(too_many)?;
        *held = held.checked_sub(count.into()).ok_or_else(too_many)?;
        if *held == 0 {
            self.0.remove(&object);
        }
        Ok(())
    }
}

pub struct UserObject {
    destructor: Weak<Destructor>,
    held_by_user: Holdings,
}

fn check_count(count: u32) -> Result {
    ensure(count > 0 && count <= i32::MAX as u32, INVALID_VALUE)
}

impl Driver {
    fn destructor(&self, object: Handle, count: u32) -> Result<Arc<Destructor>> {
        check_count(count)?;
        self.user_objects.get(object, INVALID_VALUE)?.destructor.upgrade().ok_or(INVALID_VALUE)
    }
}

#[unsafe(no_mangle)]
extern "system" fn cuUserObjectCreate(
    out: Ptr<Handle>,
    data: usize,
    function: Option<HostFunction>,
    count: u32,
    flags: u32,
) -> Code {
    call(|driver| {
        check_count(count)?;
        let function = function.filter(|_| flags == NO_DESTRUCTOR_SYNC).ok_or(INVALID_VALUE)?;
        let object = new_handle();
        out.write(object)?;
        let destructor = Arc::new(Destructor { object, function, data });
        let mut created = UserObject { destructor: Arc::downgrade(&destructor), held_by_user: Holdings::default() };
        created.held_by_user.retain(destructor, count);
        driver.user_objects.insert(object, created);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuUserObjectRetain(object: Handle, count: u32) -> Code {
    call(|driver| {
        let destructor = driver.destructor(object, count)?;
        driver.user_objects[object].held_by_user.retain(destructor, count);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuUserObjectRelease(object: Handle, count: u32) -> Code {
    call(|driver| {
        driver.destructor(object, count)?;
        driver.user_objects[object].held_by_user.release(object, count)
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphRetainUserObject(graph: Handle, object: Handle, count: u32, flags: u32) -> Code {
    call(|driver| {
        let destructor = driver.destructor(object, count)?;
        let graph = driver.graphs.get_mut(graph, INVALID_VALUE)?;
        ensure(flags <= MOVE, INVALID_VALUE)?;
        if flags == MOVE {
            driver.user_objects[object].held_by_user.release(object, count)?;
        }
        graph.user_objects.retain(destructor, count);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuGraphReleaseUserObject(graph: Handle, object: Handle, count: u32) -> Code {
    call(|driver| {
        driver.destructor(object, count)?;
        driver.graphs.get_mut(graph, INVALID_VALUE)?.user_objects.release(object, count)
    })
}
