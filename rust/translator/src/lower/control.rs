//! Walks a method's instructions in an order that reaches each after all that lead to it, and forks paths.

use std::collections::BTreeMap;
use std::mem::{replace, take};

use super::state::{Kind, Path, Slot, Tag};
use super::{Activation, Lowered, Lowering, Stop};
use crate::class::Code;
use crate::ir::{Exit, Value};

/// Lets through only the stops that end the whole translation.
pub fn unless_fatal(result: Lowered) -> Lowered {
    if let Err(Stop::Ended | Stop::Refused) = result { Ok(()) } else { result }
}

impl Lowering<'_> {
    pub(super) fn call(&mut self) -> &mut Activation {
        self.calls.last_mut().expect("instructions run only within a call")
    }

    pub(super) fn walk(&mut self, code: &Code, mut run: &[usize]) -> Lowered {
        self.spend(run.len() / 8)?;
        while let Some(&at) = run.first() {
            let nodes = code.flow.loop_at(at);
            if self.call().waiting.contains_key(&at) {
                self.arrive(code, at)?;
                let paths = self.take_waiting(code, at, nodes.is_some());
                self.merge(paths)?;
                match nodes {
                    Some(nodes) => self.run_loop(code, nodes)?,
                    None => self.run_instruction(code, at)?,
                }
            }
            run = &run[nodes.map_or(1, <[usize]>::len)..];
        }
        Ok(())
    }

    pub(super) fn take_waiting(&mut self, code: &Code, at: usize, for_loop: bool) -> Vec<Path> {
        let call = self.call();
        let mut paths = call.waiting.remove(&at).unwrap_or_default();
        if for_loop || paths.len() > 1 {
            paths.iter_mut().for_each(|path| forget_dead_locals(path, code, call.base, at));
        }
        paths
    }

    pub(super) fn run_instruction(&mut self, code: &Code, at: usize) -> Lowered {
        self.arrive(code, at)?;
        unless_fatal(self.step(&code.instructions[at]).and_then(|()| self.goto(at + 1)))
    }

    pub(super) fn goto(&mut self, target: usize) -> Lowered {
        let path = take(&mut self.path);
        self.call().waiting.entry(target).or_default().push(path);
        Err(Stop::Ended)
    }

    /// Runs `leave`, which ends its path, where the condition holds. Goes on where it does not.
    pub(super) fn leave_if(&mut self, condition: Value, leave: impl FnOnce(&mut Self) -> Lowered) -> Lowered {
        match self.kernel.constant(condition) {
            Some(0) => Ok(()),
            Some(_) => leave(self),
            None => {
                self.spend(self.path.size())?;
                let (then, otherwise) = (self.new_block(), self.new_block());
                self.kernel.blocks[replace(&mut self.path.block, then)].exit = Exit::Branch(condition, then, otherwise);
                let rest = Path { block: otherwise, ..self.path.clone() };
                unless_fatal(leave(self))?;
                self.path = rest;
                Ok(())
            }
        }
    }

    /// Runs `case` for each group of keys, with its number, and merges what goes on. The last group is the default.
    pub(super) fn switch(
        &mut self,
        selector: Value,
        groups: &[Vec<i32>],
        case: &mut dyn FnMut(&mut Self, usize) -> Lowered,
    ) -> Lowered {
        let last = groups.len() - 1;
        match self.kernel.constant(selector) {
            Some(key) => return case(self, groups.iter().position(|it| it.contains(&(key as i32))).unwrap_or(last)),
            None if last == 0 => return case(self, 0),
            None => {}
        }
        let start = take(&mut self.path);
        let blocks: Vec<_> = groups.iter().map(|_| self.new_block()).collect();
        let cases = groups[..last].iter().cloned().zip(blocks.iter().copied()).collect();
        self.kernel.blocks[start.block].exit = Exit::Switch(selector, cases, blocks[last]);
        let times_refused = self.times_refused;
        let mut survivors = Vec::new();
        for (group, block) in blocks.into_iter().enumerate() {
            self.spend(start.size())?;
            self.path = Path { block, ..start.clone() };
            match case(self, group) {
                Ok(()) => survivors.push(take(&mut self.path)),
                stopped => unless_fatal(stopped)?,
            }
        }
        if survivors.is_empty() && self.times_refused > times_refused {
            self.path = start;
            return Err(Stop::Refused);
        }
        self.merge(survivors)
    }

    /// Runs `action` once for each group of a reference's options that have the same key, with the operand narrowed.
    pub(super) fn split_by<K: Ord>(
        &mut self,
        depth: usize,
        key: impl Fn(Tag, &Kind) -> K,
        action: &mut dyn FnMut(&mut Self) -> Lowered,
    ) -> Lowered {
        let reference = self.peek(depth)?;
        let at = self.top(depth + 1)?;
        let mut groups: BTreeMap<K, Vec<Tag>> = BTreeMap::new();
        for &(tag, _) in &reference.options {
            groups.entry(key(tag, &self.kind(tag))).or_default().push(tag);
        }
        let groups: Vec<_> = groups.into_values().collect();
        self.switch(reference.tag, &groups, &mut |this, group| {
            this.path.slots[at] = reference.narrowed(|tag| groups[group].contains(&tag));
            action(this)
        })
    }

    pub(super) fn split(&mut self, depth: usize, action: &mut dyn FnMut(&mut Self) -> Lowered) -> Lowered {
        self.split_by(depth, |tag, _| tag, action)
    }

    /// Splits until each reference among the top `count` operands has one option.
    pub(super) fn split_all(&mut self, count: usize, action: &mut dyn FnMut(&mut Self) -> Lowered) -> Lowered {
        let start = self.top(count)?;
        let is_open = |slot: &Slot| matches!(slot, Slot::Reference(reference) if reference.options.len() != 1);
        match self.path.slots[start..].iter().rev().position(is_open) {
            Some(depth) => self.deeper(|this| this.split(depth, &mut |this| this.split_all(count, action))),
            None => action(self),
        }
    }
}

pub fn forget_dead_locals(path: &mut Path, code: &Code, base: usize, at: usize) {
    for local in (0..code.locals).filter(|&local| !code.is_live(at, local)) {
        path.slots[base + local] = Slot::Empty;
    }
}
