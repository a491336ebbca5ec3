//! Hand-written PTX through the public interface. The JVM suite compares results with a GPU's.

mod device;
mod faults;
mod loading;
mod mutation;
mod scheduling;
