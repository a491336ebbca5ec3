//! Code past a limit is refused by name, and code just within it is translated.

use crate::host::{Fixtures, on_translators_stack};

fn repeat(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

#[test]
fn each_limit_is_named() {
    let chain = |name: &str, count, body: &str| {
        let link = |at: usize| {
            format!("static int {name}{at}(int x) {{ {} }}", body.replace('@', &format!("{name}{}", at + 1)))
        };
        repeat(count, link) + &format!("static int {name}{count}(int x) {{ return x * x; }}")
    };
    let nest = |count| repeat(count, |at| format!("for (int i{at} = 0; i{at} < x; i{at}++) ")) + "out[x]++;";
    let cases = [
        ("out[0] = deep20(x);".to_owned(), None),
        ("out[0] = deep0(x);".to_owned(), Some("Calls are nested more than 48 deep")),
        ("out[0] = wide18(x);".to_owned(), None),
        ("out[0] = wide14(x);".to_owned(), Some("more than 30000 operations")),
        ("out[0] = wide0(x);".to_owned(), Some("too large to translate")),
        (nest(24), None),
        (nest(25), Some("nested more than 24 deep")),
        ("out[0] = looping0(x);".to_owned(), Some("nested more than 24 deep")),
        ("x ^= x + 1;".repeat(4000), Some("more than 20000 instructions")),
        ("out[0] = (new int[8192])[x];".to_owned(), None),
        ("out[0] = (new int[8193])[x];".to_owned(), Some("local arrays take more than 32768 bytes")),
        ("out[0] = (new int[1 << 30][1 << 30][1 << 30])[x][x][x];".to_owned(), Some("local arrays")),
        ("out[0] = (new Object[257]).length;".to_owned(), Some("may have 256")),
        ("out[0] = (new Object[256][256][256][256]).length;".to_owned(), Some("too large to translate")),
        (repeat(1100, |at| format!("out[0] += field{at};")), Some("more than 4096 bytes")),
    ];
    let members = chain("deep", 60, "return @(x) + 1;")
        + &chain("wide", 28, "return @(x) ^ @(x + 1);")
        + &chain("looping", 30, "while (x > 0) x = @(x); return x;")
        + &repeat(1100, |at| format!("static int field{at};"))
        + &repeat(cases.len(), |at| format!("static void case{at}(int[] out, int x) {{ {} }}", cases[at].0));
    on_translators_stack(move || {
        let mut host = Fixtures::with_generated("limits", &members);
        for (at, (_, expected)) in cases.into_iter().enumerate() {
            let start = std::time::Instant::now();
            let refusal = host.translate(&format!("Generated case{at} [I"), 1).err().map(|it| it[0].what.clone());
            println!("case {at}: {:?}", start.elapsed());
            assert_eq!(refusal.is_some(), expected.is_some(), "case {at}: {refusal:?}");
            assert!(refusal.iter().zip(expected).all(|(it, words)| it.contains(words)), "case {at}: {refusal:?}");
        }
    });
}
