//! Compiles a Java lambda from its class files to CUDA C++. The README has the contract with the host.
