//! The driver's whole state, and the tables that give handles their meaning.

use std::collections::HashMap;
use std::ops::{Index, IndexMut};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use crate::abi::status::{Error, Result};
use crate::code::function::Function;
use crate::code::library::{Kernel, Library};
use crate::code::link::Link;
use crate::code::module::Module;
use crate::context::Context;
use crate::device::Device;
use crate::graph::exec::Exec;
use crate::graph::user_object::UserObject;
use crate::graph::{Graph, Node};
use crate::memory::pool::Pool;
use crate::memory::space::AddressSpace;
use crate::stream::Stream;
use crate::stream::capture::Capture;
use crate::stream::event::Event;

/// Any of the driver's opaque pointers.
pub type Handle = usize;

#[derive(Default)]
pub struct Driver {
    /// Empty until `cuInit` succeeds.
    pub devices: Vec<Device>,
    pub contexts: Table<Context>,
    pub memory: AddressSpace,
    pub pools: Table<Pool>,
    pub streams: Table<Stream>,
    pub events: Table<Event>,
    pub captures: Table<Capture>,
    pub modules: Table<Module>,
    pub functions: Table<Function>,
    pub libraries: Table<Library>,
    pub kernels: Table<Kernel>,
    pub links: Table<Link>,
    pub graphs: Table<Graph>,
    pub nodes: Table<Node>,
    pub execs: Table<Exec>,
    pub user_objects: Table<UserObject>,
}

impl Driver {
    pub fn lock() -> MutexGuard<'static, Driver> {
        static DRIVER: LazyLock<Mutex<Driver>> = LazyLock::new(Mutex::default);
        lock(&DRIVER)
    }
}

/// Locks `mutex`. A panic has been reported as a status already, and must not fail every later call too.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A handle that no object of any kind has had.
pub fn new_handle() -> Handle {
    static NEXT: AtomicUsize = AtomicUsize::new(0x1000_0000);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// The live objects of one kind. `get` is for a caller's handle, indexing for one that is known to be live.
pub struct Table<T>(HashMap<Handle, T>);

impl<T> Default for Table<T> {
    fn default() -> Self {
        Table(HashMap::new())
    }
}

impl<T> Table<T> {
    pub fn add(&mut self, object: T) -> Handle {
        let handle = new_handle();
        self.insert(handle, object);
        handle
    }

    pub fn insert(&mut self, handle: Handle, object: T) {
        self.0.insert(handle, object);
    }

    pub fn find(&self, handle: Handle) -> Option<&T> {
        self.0.get(&handle)
    }

    pub fn find_mut(&mut self, handle: Handle) -> Option<&mut T> {
        self.0.get_mut(&handle)
    }

    pub fn get(&self, handle: Handle, otherwise: Error) -> Result<&T> {
        self.find(handle).ok_or(otherwise)
    }

    pub fn get_mut(&mut self, handle: Handle, otherwise: Error) -> Result<&mut T> {
        self.find_mut(handle).ok_or(otherwise)
    }

    pub fn remove(&mut self, handle: Handle) -> Option<T> {
        self.0.remove(&handle)
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.0.values()
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.values_mut()
    }

    pub fn handles_where(&self, wanted: impl Fn(&T) -> bool) -> Vec<Handle> {
        self.0.iter().filter(|(_, object)| wanted(object)).map(|(&handle, _)| handle).collect()
    }

    pub fn retain(&mut self, keep: impl Fn(&T) -> bool) {
        self.0.retain(|_, object| keep(object));
    }
}

impl<T> Index<Handle> for Table<T> {
    type Output = T;

    fn index(&self, handle: Handle) -> &T {
        &self.0[&handle]
    }
}

impl<T> IndexMut<Handle> for Table<T> {
    fn index_mut(&mut self, handle: Handle) -> &mut T {
        self.find_mut(handle).expect("the driver holds a handle to a destroyed object")
    }
}
