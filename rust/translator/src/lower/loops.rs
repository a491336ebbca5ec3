//! A loop is translated on the guess that its objects keep their shape, and again with a wider guess if they do not.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;

use super::state::{Path, Slot};
use super::{Lowered, Lowering};
use crate::class::{Code, Instruction};
use crate::ir::{BlockId, Exit, Op, Origin, Space, Type, Value};
use crate::limits;

/// Each `new` has one storage. An array that outlives its iteration moves to a second, before the next overwrites it.
#[derive(Default)]
struct Survivors {
    refuges: BTreeMap<usize, usize>,
    /// The pointers that are live on each back edge.
    pointers: Vec<BTreeSet<Value>>,
}

impl Lowering<'_> {
    pub(super) fn run_loop(&mut self, code: &Code, nodes: &[usize]) -> Lowered {
        if self.loop_depth == limits::LOOP_DEPTH {
            return Err(self.past_limit(format!("Loops are nested more than {} deep", limits::LOOP_DEPTH)));
        }
        let header = nodes[0];
        let entry = take(&mut self.path);
        let mut meeting = self.meeting(&entry);
        self.expect_changes(code, nodes, &mut meeting.state);
        let (first_block, first_storage) = (self.kernel.blocks.len(), self.kernel.storage.len());
        for _ in 0..limits::LOOP_ATTEMPTS {
            self.path = Path { block: self.new_block(), ..meeting.state.clone() };
            self.kernel.blocks[meeting.state.block].exit = Exit::Jump(self.path.block, Vec::new());
            self.loop_depth += 1;
            self.run_instruction(code, header)?;
            self.walk(code, &nodes[1..])?;
            self.loop_depth -= 1;

            self.arrive(code, header)?;
            let mut survivors = Survivors::default();
            let mut paths = vec![entry.clone()];
            for path in self.take_waiting(code, header, true) {
                paths.push(self.rescue_arrays(path, first_storage, &mut survivors)?);
            }
            if !self.settle(&mut meeting, &paths)? {
                return self.check_survivors(&survivors);
            }
            self.roll_back(first_block, first_storage);
        }
        Err(self.abandon(
            "This loop builds a chain of objects or a string, whose size is not known in advance".to_owned(),
            "Keep the data in an array of primitives",
        ))
    }

    /// Spares most loops a second attempt.
    fn expect_changes(&mut self, code: &Code, nodes: &[usize], state: &mut Path) {
        let base = self.call().base;
        let stored = nodes.iter().filter_map(|&at| match code.instructions[at] {
            Instruction::Store(local) | Instruction::Increment(local, _) => Some(base + local),
            _ => None,
        });
        for at in stored.chain([0]).collect::<BTreeSet<_>>() {
            if let Slot::Number(value) = &mut state.slots[at] {
                *value = self.phi(self.kernel[*value].ty);
            }
        }
    }

    fn roll_back(&mut self, first_block: BlockId, first_storage: usize) {
        self.kernel.blocks.truncate(first_block);
        self.kernel.storage.truncate(first_storage);
        for call in &mut self.calls {
            call.returned.retain(|path| path.block < first_block);
            call.waiting.retain(|_, paths| {
                paths.retain(|path| path.block < first_block);
                !paths.is_empty()
            });
        }
    }

    fn rescue_arrays(&mut self, path: Path, first_storage: usize, survivors: &mut Survivors) -> Lowered<Path> {
        if self.kernel.storage.len() == first_storage {
            return Ok(path);
        }
        self.spend(self.kernel.values.len())?;
        let origins = self.kernel.origins();
        let mut path = self.without_garbage(path);
        self.path.block = path.block;
        let mut moved = BTreeMap::new();
        path.map_payloads(|pointer| {
            *moved.entry(pointer).or_insert_with(|| {
                origins.of(&self.kernel, pointer).into_iter().fold(pointer, |pointer, origin| match origin {
                    Origin::Storage(from) if from >= first_storage => {
                        let to = *survivors.refuges.entry(from).or_insert_with(|| {
                            self.kernel.storage.push(self.kernel.storage[from].clone());
                            self.kernel.storage.len() - 1
                        });
                        self.emit(Op::Relocate(from, to), Type::Pointer, &[pointer])
                    }
                    _ => pointer,
                })
            })
        });
        survivors.pointers.push(moved.into_keys().collect());
        Ok(path)
    }

    fn check_survivors(&mut self, survivors: &Survivors) -> Lowered {
        if survivors.refuges.is_empty() {
            return Ok(());
        }
        let origins = self.kernel.origins();
        for (&from, &to) in &survivors.refuges {
            let collides = survivors.pointers.iter().any(|pointers| {
                let into = |storage| {
                    let points_there = |it: &&Value| origins.of(&self.kernel, **it).contains(&Origin::Storage(storage));
                    pointers.iter().filter(points_there).collect::<Vec<_>>()
                };
                let older = into(to);
                into(from).iter().any(|new| older.iter().any(|old| old != new))
            });
            if collides || self.kernel.storage[from].space == Space::Shared {
                self.place = self.kernel.storage[from].place;
                self.refuse(
                    "Arrays that this line makes in different iterations of a loop are in use at once".to_owned(),
                    "Make the arrays before the loop, and copy or swap them in it",
                );
            }
        }
        Ok(())
    }
}
