//! The simulator through its C ABI, opened as the bridge opens it. What Java can reach, and what must agree with a GPU,
//! is tested from Java.

#[path = "../library/mod.rs"]
#[macro_use]
mod library;
mod fixture;
mod graphs;
mod memory;
mod modules;
