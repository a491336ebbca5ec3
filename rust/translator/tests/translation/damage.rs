//! Damaged class files are translated or refused, without a panic and without delay.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use ferrule_translator::wire;

use crate::KERNELS;
use crate::host::{Fixtures, on_translators_stack};

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit
    }
}

fn damage(file: &mut Vec<u8>, random: &mut Random) {
    // The code follows the constants, and damage to it gets furthest.
    let start = if random.below(4) == 0 { 0 } else { file.len() / 2 };
    let at = start + random.below(file.len() - start);
    let other = start + random.below(file.len() - start);
    match random.below(16) {
        0 => file.truncate(at + 1),
        1 => file.insert(at, random.below(256) as u8),
        2..=4 => file[at] ^= 1 << random.below(8),
        5..=8 => file[at] = file[at].wrapping_add([1, 255, 4, 252][random.below(4)]),
        9 => file[at] = [0, 0x7f, 0x80, 0xff][random.below(4)],
        10..=12 => file[at] = file[other],
        _ => file[at] = random.below(202) as u8,
    }
}

/// `FERRULE_FUZZ_ROUNDS` sets the number of damaged copies for each kernel.
#[test]
fn damaged_class_files() {
    let rounds = std::env::var("FERRULE_FUZZ_ROUNDS").map_or(400, |rounds| rounds.parse().unwrap());
    on_translators_stack(move || {
        let (mut translated, mut refused) = (0, 0);
        for &(kernel, dimensions) in KERNELS {
            let mut host = Fixtures::default();
            let _ = host.translate(kernel, dimensions);
            let sound = host.files.clone();
            let mut names: Vec<&str> = sound.keys().map(String::as_str).collect();
            names.extend(std::iter::repeat_n(kernel.split(' ').next().unwrap(), 3 * names.len()));
            for round in 0..rounds {
                let mut random = Random(round << 16 | kernel.len() as u64);
                random.below(2);
                let name = names[random.below(names.len())];
                (0..1 + random.below(4)).for_each(|_| damage(host.files.get_mut(name).unwrap(), &mut random));
                let start = Instant::now();
                match catch_unwind(AssertUnwindSafe(|| host.translate(kernel, dimensions))) {
                    Ok(Ok(_)) => translated += 1,
                    Ok(Err(refusals)) => refused += usize::from(!refusals.is_empty()),
                    Err(_) => panic!("{kernel}, round {round}"),
                }
                assert!(start.elapsed() < Duration::from_secs(30), "{kernel}, round {round}");
                host.files.insert(name.to_owned(), sound[name].clone());
            }
        }
        println!("{translated} translated, {refused} refused");
        assert_eq!(translated + refused, rounds as usize * KERNELS.len());
        assert!(translated > refused / 10 && refused > translated / 10);
    });
}

#[test]
fn malformed_messages_are_errors() {
    let object = [1, b'I', 0, 0, 0, 0, 4, 0, 0, 0, 1, b'A'];
    for length in 0..object.len() {
        assert_eq!(wire::translate(&object[..length], &mut |_| unreachable!()), Err(wire::Error::Malformed));
    }
    assert_eq!(wire::translate(&object, &mut |_| Ok(vec![1, 0x7f, 0, 0, 0])), Err(wire::Error::Malformed));
    assert_eq!(wire::translate(&object, &mut |_| Err(ferrule_translator::HostFailed)), Err(wire::Error::HostFailed));
}
