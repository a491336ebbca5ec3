//! What the fixtures become. After a deliberate change, run with `INSTA_UPDATE=always` and read the difference.

use std::fmt::Write;

use ferrule_translator::{Frame, Refusal, Step, Translation};

use crate::KERNELS;
use crate::host::Fixtures;

fn translate(method: &str) -> Result<Translation, Vec<Refusal>> {
    let (kernel, dimensions) = KERNELS.iter().find(|kernel| kernel.0.split(' ').nth(1) == Some(method)).unwrap();
    Fixtures::default().translate(kernel, *dimensions)
}

fn stack(frames: &[Frame]) -> String {
    frames.iter().map(|it| format!("    at {}.{}({}:{})\n", it.class, it.method, it.file, it.line.unwrap())).collect()
}

fn step(translation: &Translation, at: usize) -> String {
    match translation.guard[at] {
        Step::Constant(value) => value.to_string(),
        Step::Parameter(index) => format!("{:?}", translation.parameters[index].input),
        Step::Compute(how, a, b) => format!("{how:?}({}, {})", step(translation, a), step(translation, b)),
        Step::RequireAtMost(a, b) => format!("{} <= {}", step(translation, a), step(translation, b)),
        size => format!("{size:?}"),
    }
}

fn describe(translation: &Translation) -> String {
    let inputs: Vec<_> = translation.parameters.iter().map(|parameter| parameter.input).collect();
    let mut text = format!("parameters: {inputs:?}\nwritten: {:?}\n", translation.written);
    for at in (0..translation.guard.len()).filter(|&at| matches!(translation.guard[at], Step::RequireAtMost(..))) {
        writeln!(text, "requires {}", step(translation, at)).unwrap();
    }
    text + "\n" + &translation.source
}

/// These use none of the JDK's bytecode, and none that differs between versions of javac.
#[test]
fn sources() {
    for method in ["saxpy", "stencil", "sparse", "reduction", "rows", "waiting", "records", "arithmetic", "switches"] {
        insta::assert_snapshot!(method, describe(&translate(method).unwrap()));
    }
}

#[test]
fn functions() {
    for method in ["weighted", "ports"] {
        insta::assert_snapshot!(method, describe(&translate(method).unwrap()));
    }
}

#[test]
fn refusals() {
    let refusals = ["mistakes", "recursion"].into_iter().flat_map(|method| translate(method).unwrap_err());
    let text: String = refusals.map(|it| format!("{}. {}.\n{}", it.what, it.instead, stack(&it.stack))).collect();
    insta::assert_snapshot!(text);
}

#[test]
fn fault_sites() {
    let sites = translate("exceptions").unwrap().sites;
    let text: String =
        sites.iter().map(|it| format!("{} {:?}\n{}", it.exception, it.arguments, stack(&it.stack))).collect();
    insta::assert_snapshot!(text);
}

#[test]
fn common_patterns_need_no_check_in_the_fast_entry() {
    for method in ["saxpy", "stencil", "reduction", "neighbors", "periodic", "inclusive", "records"] {
        let Translation { source, checked_entry, fast_entry, .. } = translate(method).unwrap();
        let fast = &source[..source.find(&checked_entry).unwrap()];
        assert!(fast_entry.is_some() && !fast.contains("goto failed"), "{source}");
    }
}

#[test]
fn the_same_classes_give_the_same_source() {
    assert_eq!(translate("mixed").unwrap().source, translate("mixed").unwrap().source);
}

#[test]
fn a_file_name_cannot_become_code() {
    let mut host = Fixtures::default();
    host.translate(KERNELS[0].0, 1).unwrap();
    let file = host.files.get_mut("fixtures/Numeric").unwrap();
    let at = file.windows(12).position(|name| name == b"Numeric.java").unwrap();
    file[at..at + 12].copy_from_slice(b"\"\n#error ??/");
    let source = host.translate(KERNELS[0].0, 1).unwrap().source;
    assert!(source.contains("#line 9 \"fixtures/") && !source.contains("#error") && !source.contains("??"), "{source}");
}
