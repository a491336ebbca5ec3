//! The translator alone. That its output computes what the JVM does is tested from Java, in `ferrule.lambdas`.

mod damage;
mod functions;
mod host;
mod limits;
mod snapshots;

/// Each kernel and its number of dimensions.
const KERNELS: &[(&str, u8)] = &[
    ("fixtures/Numeric saxpy F [F [F", 1),
    ("fixtures/Numeric stencil I I [F [F", 2),
    ("fixtures/Numeric sparse [I [I [F [F [F", 1),
    ("fixtures/Numeric reduction [F [F", 0),
    ("fixtures/Numeric rows [[D [D [D", 1),
    ("fixtures/Numeric neighbors [I [I", 1),
    ("fixtures/Numeric periodic I [I [I", 1),
    ("fixtures/Numeric inclusive I [I [I", 1),
    ("fixtures/Numeric waiting [I", 1),
    ("fixtures/Language records Lfixtures/Language$Complex; [I", 1),
    ("fixtures/Language arithmetic J F [J", 1),
    ("fixtures/Language switches Lfixtures/Language$Mode; [I", 1),
    ("fixtures/Language exceptions [I", 1),
    ("fixtures/Language mixed Lfixtures/Language$Mode; Ljava/lang/Object; [[C [I", 1),
    ("fixtures/Language mistakes Lfixtures/Language$Complex; [[I [I", 1),
    ("fixtures/Language recursion [I", 1),
    ("fixtures/Functions weighted F [F", host::FUNCTION),
    ("fixtures/Functions ports", host::FUNCTION),
];
