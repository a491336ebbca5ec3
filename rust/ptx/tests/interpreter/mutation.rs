//! Damaged PTX is refused with a line number, or else runs without harm to the host.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use ferrule_ptx::Module;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::device::Run;

const SAMPLE: &str = include_str!("sample.ptx");
const NUMBERS: [&str; 12] =
    ["0", "1", "3", "31", "33", "64", "255", "65536", "-1", "4294967295", "0x8000000000000000", "99999999999999999999"];

/// The sample, cut so that each word and each other character stands alone.
fn pieces() -> Vec<&'static [u8]> {
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"%_$".contains(byte);
    SAMPLE.as_bytes().chunk_by(|a, b| in_word(a) && in_word(b)).collect()
}

#[derive(Clone, Debug)]
enum Edit {
    Delete,
    Byte(u8),
    Number(&'static str),
    /// Takes another word that starts alike, which often leaves the text valid.
    Similar(Index),
    Any(Index),
}

fn edits() -> impl Strategy<Value = Vec<(Index, Edit)>> {
    let edit = prop_oneof![
        1 => Just(Edit::Delete),
        1 => any::<u8>().prop_map(Edit::Byte),
        3 => select(&NUMBERS[..]).prop_map(Edit::Number),
        4 => any::<Index>().prop_map(Edit::Similar),
        1 => any::<Index>().prop_map(Edit::Any),
    ];
    vec((any::<Index>(), edit), 1..4)
}

fn mutate(edits: &[(Index, Edit)]) -> Vec<u8> {
    let original = pieces();
    let positions =
        |test: &dyn Fn(u8) -> bool| (0..original.len()).filter(|&i| test(original[i][0])).collect::<Vec<_>>();
    let mut mutant = original.clone();
    for (place, edit) in edits {
        let place = *place.get(&match edit {
            Edit::Number(_) => positions(&|first| first.is_ascii_digit()),
            Edit::Similar(_) => positions(&|first| first.is_ascii_alphabetic() || first == b'%'),
            _ => positions(&|first| !first.is_ascii_whitespace()),
        });
        mutant[place] = match edit {
            Edit::Delete => &[],
            Edit::Byte(byte) => std::slice::from_ref(byte),
            Edit::Number(number) => number.as_bytes(),
            Edit::Similar(other) => original[*other.get(&positions(&|first| first == original[place][0]))],
            Edit::Any(other) => other.get::<&[u8]>(&original),
        };
    }
    mutant.concat()
}

fn load_and_run(text: &[u8]) {
    let lines = text.split(|&byte| byte == b'\n').count() as u32;
    let line = match Module::parse(text) {
        Err(error) => error.line,
        // A device would refuse these for their size.
        Ok(module) if module.variables().iter().any(|variable| variable.size > 1 << 20) => return,
        Ok(module) if module.kernels().is_empty() => return,
        Ok(module) => {
            let run = &Run::new(1, 40);
            let (finished, wait) = mpsc::channel::<()>();
            thread::scope(|scope| {
                // A mutant may loop for ever.
                scope.spawn(move || {
                    let _ = wait.recv_timeout(Duration::from_millis(50));
                    run.cancel.store(true, Relaxed);
                });
                let outcome = run.launch(&module);
                drop(finished);
                outcome.map_or_else(|fault| fault.line, |_| 1)
            })
        }
    };
    assert!((1..=lines).contains(&line), "line {line} of {lines}");
}

#[test]
fn the_sample_itself_runs() {
    let run = Run::new(1, 40);
    assert_eq!(run.launch(&Module::parse(SAMPLE.as_bytes()).unwrap()).unwrap()[1], 20 * 120);
    assert_eq!(*run.output.lock().unwrap(), b"  12 0.167(null)\n");
}

#[test]
fn every_cut_inside_the_kernel_is_refused() {
    let kernel = SAMPLE.find(".visible").unwrap() + 1..SAMPLE.find("}\n.file").unwrap() + 1;
    for length in 0..SAMPLE.len() {
        let text = &SAMPLE.as_bytes()[..length];
        assert!(!kernel.contains(&length) || Module::parse(text).is_err(), "cut at {length}");
        load_and_run(text);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 4000,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn mutants_do_no_harm(edits in edits()) {
        load_and_run(&mutate(&edits));
    }
}
