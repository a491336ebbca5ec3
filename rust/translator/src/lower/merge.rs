//! Where paths meet: one state that stands for all of them, with a phi wherever they differ.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use super::state::{NULL, Object, Path, Payload, Reference, Slot, Tag};
use super::{Lowered, Lowering, Stop};
use crate::ir::{Exit, Op, Value};

/// The state at the start of a block with several predecessors.
pub struct Meeting {
    pub state: Path,
    /// The phis from this value on are the block's own.
    pub first_value: Value,
}

impl Lowering<'_> {
    pub(super) fn meeting(&mut self, first: &Path) -> Meeting {
        let state = Path { block: self.new_block(), ..first.clone() };
        Meeting { state, first_value: Value(self.kernel.values.len() as u32) }
    }

    /// Goes on with the union of the paths.
    pub(super) fn merge(&mut self, mut paths: Vec<Path>) -> Lowered {
        self.path = if paths.len() > 1 {
            let mut meeting = self.meeting(&paths[0]);
            self.settle(&mut meeting, &paths)?;
            meeting.state
        } else {
            paths.pop().ok_or(Stop::Ended)?
        };
        Ok(())
    }

    /// Widens the meeting until it covers each path, and makes them jump to it. Returns whether it had to widen.
    pub(super) fn settle(&mut self, meeting: &mut Meeting, paths: &[Path]) -> Lowered<bool> {
        let mut widened = false;
        loop {
            let mut changed = false;
            for path in paths {
                if path.slots.len() != meeting.state.slots.len() {
                    return Err(self.invalid("two paths meet with different numbers of operands"));
                }
                self.spend(path.size())?;
                let mut join = Join::new(self, meeting, path);
                let state = join.run();
                changed |= join.changed;
                let moves = join.moves;
                meeting.state = state;
                self.kernel.blocks[path.block].exit = Exit::Jump(meeting.state.block, moves);
            }
            if !changed {
                return Ok(widened);
            }
            widened = true;
        }
    }

    /// The same path without the objects that nothing refers to.
    pub(super) fn without_garbage(&mut self, path: Path) -> Path {
        let meeting = Meeting { state: path, first_value: Value(u32::MAX) };
        Join::new(self, &meeting, &meeting.state).run()
    }
}

/// An object of the meeting and one of the path. One is missing if only the other side can refer to such an object.
type Pair = (Option<usize>, Option<usize>);

struct Join<'a, 'host> {
    lowering: &'a mut Lowering<'host>,
    meeting: &'a Meeting,
    path: &'a Path,
    /// The objects of the new heap.
    pairs: Vec<Pair>,
    numbers: HashMap<Pair, usize>,
    values: HashMap<(Value, Value), Value>,
    bound: BTreeSet<Value>,
    moves: Vec<(Value, Value)>,
    changed: bool,
}

impl<'a, 'host> Join<'a, 'host> {
    fn new(lowering: &'a mut Lowering<'host>, meeting: &'a Meeting, path: &'a Path) -> Self {
        let (pairs, numbers, values, bound, moves) = Default::default();
        Self { lowering, meeting, path, pairs, numbers, values, bound, moves, changed: false }
    }

    fn run(&mut self) -> Path {
        let (meeting, path) = (&self.meeting.state, self.path);
        let twins = self.pair_objects();
        let slots = meeting.slots.iter().zip(&path.slots).map(|(a, b)| self.slot(Some(a), Some(b))).collect();
        let mut heap = Vec::new();
        while let Some(&(a, b)) = self.pairs.get(heap.len()) {
            let (a, b) = (a.map(|a| &*meeting.heap[a]), b.map(|b| &*path.heap[b]));
            let (count, tag) = a.or(b).map_or((0, NULL), |object| (object.fields.len(), object.tag));
            let identity = self.slot(a.map(|a| &a.identity), b.map(|b| &b.identity));
            let fields = (0..count).map(|at| self.slot(a.map(|a| &a.fields[at]), b.map(|b| &b.fields[at]))).collect();
            let had_twin = a.is_some_and(|a| a.may_have_twin);
            let may_have_twin = had_twin || b.is_some_and(|b| b.may_have_twin) || twins.contains(&heap.len());
            self.changed |= may_have_twin != had_twin;
            heap.push(Rc::new(Object { fields, tag, identity, may_have_twin }));
        }
        Path { block: meeting.block, slots, heap }
    }

    /// Numbers the objects that both sides have in the same place. Returns those that share a side with another.
    fn pair_objects(&mut self) -> BTreeSet<usize> {
        let (meeting, path) = (&self.meeting.state, self.path);
        let mut twins = BTreeSet::new();
        let mut open: Vec<_> = meeting.slots.iter().zip(&path.slots).collect();
        while let Some(slots) = open.pop() {
            let (Slot::Reference(ours), Slot::Reference(theirs)) = slots else { continue };
            for (tag, payload) in &ours.options {
                let (&Payload::Object(a), Some(&Payload::Object(b))) = (payload, theirs.option(*tag)) else { continue };
                let number = self.pairs.len();
                if *self.numbers.entry((Some(a), Some(b))).or_insert(number) == number {
                    self.pairs.push((Some(a), Some(b)));
                    open.extend(meeting.heap[a].fields.iter().zip(&path.heap[b].fields));
                    for side in [(Some(a), None), (None, Some(b))] {
                        let first = *self.numbers.entry(side).or_insert(number);
                        if first != number {
                            twins.extend([first, number]);
                            self.changed |= side.0.is_some();
                        }
                    }
                }
            }
        }
        twins
    }

    fn slot(&mut self, ours: Option<&Slot>, theirs: Option<&Slot>) -> Slot {
        self.lowering.work += 1;
        let kernel = &self.lowering.kernel;
        match (ours, theirs) {
            (Some(&Slot::Number(a)), Some(&Slot::Number(b))) if kernel[a].ty == kernel[b].ty => {
                Slot::Number(self.both(a, b))
            }
            (Some(&Slot::Number(value)), None) | (None, Some(&Slot::Number(value))) => {
                Slot::Number(self.one(value, ours.is_some()))
            }
            (Some(Slot::Reference(a)), Some(Slot::Reference(b))) => {
                let tag = self.both(a.tag, b.tag);
                self.reference(tag, Some(a), Some(b))
            }
            (Some(Slot::Reference(a)), None) => {
                let tag = self.one(a.tag, true);
                self.reference(tag, Some(a), None)
            }
            (None, Some(Slot::Reference(b))) => {
                let tag = self.one(b.tag, false);
                self.reference(tag, None, Some(b))
            }
            _ => {
                self.changed |= !matches!(ours, Some(Slot::Empty));
                Slot::Empty
            }
        }
    }

    fn reference(&mut self, tag: Value, ours: Option<&Reference>, theirs: Option<&Reference>) -> Slot {
        let tags: BTreeSet<Tag> = ours.iter().chain(&theirs).flat_map(|it| &it.options).map(|it| it.0).collect();
        self.lowering.work += tags.len();
        let options = tags
            .into_iter()
            .map(|tag| (tag, self.payload(ours.and_then(|it| it.option(tag)), theirs.and_then(|it| it.option(tag)))));
        Slot::Reference(Rc::new(Reference { tag, options: options.collect() }))
    }

    fn payload(&mut self, ours: Option<&Payload>, theirs: Option<&Payload>) -> Payload {
        self.changed |= ours.is_none();
        match (ours, theirs) {
            (Some(Payload::Values(a)), Some(Payload::Values(b))) => {
                Payload::Values(a.iter().zip(b).map(|(&a, &b)| self.both(a, b)).collect())
            }
            (Some(Payload::Values(values)), _) | (_, Some(Payload::Values(values))) => {
                Payload::Values(values.iter().map(|&value| self.one(value, ours.is_some())).collect())
            }
            _ => {
                let object = |payload| if let Some(&Payload::Object(object)) = payload { Some(object) } else { None };
                Payload::Object(*self.numbers.entry((object(ours), object(theirs))).or_insert_with_key(|&pair| {
                    self.pairs.push(pair);
                    self.pairs.len() - 1
                }))
            }
        }
    }

    fn is_own_phi(&self, value: Value) -> bool {
        value >= self.meeting.first_value && self.lowering.kernel[value].op == Op::Phi
    }

    fn both(&mut self, ours: Value, theirs: Value) -> Value {
        if ours == theirs && !self.is_own_phi(ours) {
            return ours;
        }
        if let Some(&phi) = self.values.get(&(ours, theirs)) {
            return phi;
        }
        let phi = if self.is_own_phi(ours) && self.bound.insert(ours) { ours } else { self.new_phi(ours) };
        self.values.insert((ours, theirs), phi);
        self.moves.push((phi, theirs));
        phi
    }

    /// A value that only one side has.
    fn one(&mut self, value: Value, is_ours: bool) -> Value {
        let stays = self.lowering.kernel[value].op.is_floating() || is_ours && self.is_own_phi(value);
        if stays { value } else { self.new_phi(value) }
    }

    fn new_phi(&mut self, like: Value) -> Value {
        self.changed = true;
        self.lowering.phi(self.lowering.kernel[like].ty)
    }
}
