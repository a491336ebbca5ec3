//! What the function form promises to the kernels that call it, and what it refuses.

use ferrule_translator::{HostFailed, Refusal, Translation, wire};

use crate::host::{FUNCTION, Fixtures};

fn translate(function: &str) -> Result<Translation, Vec<Refusal>> {
    Fixtures::default().translate(&format!("fixtures/Functions {function}"), FUNCTION)
}

#[test]
fn the_entries_are_the_methods_that_exist() {
    let (guarded, plain) = (translate("weighted F [F").unwrap(), translate("ports").unwrap());
    assert_eq!((&*guarded.checked_entry, guarded.fast_entry.as_deref()), ("checked", Some("fast")));
    assert_eq!((&*plain.checked_entry, plain.fast_entry), ("checked", None));
}

#[test]
fn every_way_to_change_a_captured_array_is_refused() {
    for function in ["stores [F", "storesInRow [[F", "storesInEither [F", "copies [F", "adds [F"] {
        let refusals = translate(function).unwrap_err();
        let [Refusal { what, stack, .. }] = &refusals[..] else { panic!("{function}: {refusals:?}") };
        assert!(what.contains("changes an array"), "{function}: {what}");
        assert_eq!(function.split(' ').next(), Some(&*stack[0].method));
    }
}

#[test]
fn its_own_arrays_may_be_changed() {
    assert_eq!(translate("digits").unwrap().written, []);
}

#[test]
fn there_is_no_block_to_wait_for() {
    let refusals = translate("waitsForBlock").unwrap_err();
    assert!(refusals[0].what.starts_with("ferrule.Block.barrier is used"), "{refusals:?}");
}

#[test]
fn ports_weigh_nothing_and_a_loop_the_most() {
    let weights = ["ports", "root", "digits"].map(|function| translate(function).unwrap().weight);
    assert_eq!(weights, [2, 16, i32::MAX]);
}

#[test]
fn the_calling_kernel_keeps_room_for_its_parameters() {
    let fields: Vec<_> = (0..494).map(|at| format!("field{at}")).collect();
    let method = |name: &str, fields: &[String]| {
        let additions: String = fields.iter().map(|field| format!("sum += {field};")).collect();
        format!("static void {name}(long x) {{ long sum = 0; {additions} if (sum == x) throw new Error(); }}")
    };
    // The extent, the fault record and the tag take 20 bytes, so 493 longs fit in 3968.
    let methods = method("fits", &fields[..493]) + &method("exceeds", &fields);
    let mut host = Fixtures::with_generated("functions", &format!("static long {}; {methods}", fields.join(", ")));
    assert_eq!(host.translate("Generated fits", FUNCTION).unwrap().parameters.len(), 493 + 3);
    let refusals = host.translate("Generated exceeds", FUNCTION).unwrap_err();
    assert_eq!(refusals[0].what, "The captured values take more than 3968 bytes");
}

#[test]
fn a_request_for_a_function_has_a_long_index() {
    let reply = |dimensions, index| {
        let request = [dimensions, index, 0, 0, 0, 0, 4, 0, 0, 0, 1, b'A'];
        wire::translate(&request, &mut |_| Err(HostFailed))
    };
    assert_eq!(reply(FUNCTION, b'J'), Err(wire::Error::HostFailed), "it gets as far as a question");
    assert_eq!(reply(FUNCTION, b'I'), Err(wire::Error::Malformed));
    assert_eq!(reply(FUNCTION + 1, b'J'), Err(wire::Error::Malformed));
}
