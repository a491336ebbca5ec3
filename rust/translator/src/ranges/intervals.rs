//! The least and greatest value of an integer at a block, and what must be required for that to hold.

use std::collections::{BTreeSet, HashMap};

use super::algebra::{Algebra, Outline, Sum};
use super::facts::Facts;
use crate::contract::{Arithmetic, Input, Step};
use crate::ir::{Binary, BlockId, Element, Kernel, Op, Register, Relation, Type, Value};
use crate::simplify::Graph;

const DEPTH: usize = 40;
const NEEDS: usize = 32;

/// When requirements can be tested.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Test {
    Never,
    /// By the host, from the parameters.
    AtLaunch,
    /// By each thread, from the values that this loop does not change.
    BeforeLoop(BlockId),
}

/// Sums that must be at least 0.
pub type Needs = BTreeSet<Sum>;

/// A missing end is that of the type.
#[derive(Clone, Default)]
pub struct Interval {
    pub low: Option<Sum>,
    pub high: Option<Sum>,
    pub needs: Needs,
}

impl Interval {
    fn exactly(sum: Sum) -> Self {
        Self { low: Some(sum.clone()), high: Some(sum), needs: Needs::new() }
    }

    pub fn exact(&self) -> Option<&Sum> {
        self.low.as_ref().filter(|_| self.low == self.high)
    }

    /// The ends, with those of the type for the missing ones.
    fn ends(&self, ty: Type) -> (Sum, Sum) {
        let (least, most) = limits(ty);
        (self.low.clone().unwrap_or(least.into()), self.high.clone().unwrap_or(most.into()))
    }
}

pub fn limits(ty: Type) -> (i128, i128) {
    if ty == Type::Int { (i32::MIN.into(), i32::MAX.into()) } else { (i64::MIN.into(), i64::MAX.into()) }
}

pub struct Intervals<'a> {
    pub kernel: &'a Kernel,
    pub graph: &'a Graph,
    pub facts: &'a Facts,
    pub test: Test,
    pub algebra: Algebra,
    pub known: HashMap<(Value, BlockId), Interval>,
    pub counters: HashMap<Value, Interval>,
    /// When this runs out, nothing more is proved.
    pub fuel: usize,
    depth: usize,
}

impl<'a> Intervals<'a> {
    pub fn new(kernel: &'a Kernel, graph: &'a Graph, facts: &'a Facts, test: Test, fuel: usize) -> Self {
        let (algebra, known, counters) = Default::default();
        Self { kernel, graph, facts, test, algebra, known, counters, fuel, depth: 0 }
    }

    /// Sees to it that `a <= b`. Declines what an ordinary launch would fail, since that would cost all other gains.
    pub fn require(&self, a: &Sum, b: &Sum, needs: &mut Needs) -> Option<()> {
        if self.algebra.proves(a, b) {
            return Some(());
        }
        let mut room = b.minus(a);
        room.constant = room.constant.min(i64::MAX.into());
        let testable = match self.test {
            Test::Never => false,
            Test::AtLaunch => true,
            Test::BeforeLoop(_) => self.algebra.never_overflows(&room, 3),
        };
        let likely = self.algebra.outline(&room).typical.iter().any(|&room| room >= 0);
        (testable && likely && room.is_modest() && needs.len() < NEEDS).then(|| needs.extend([room]))
    }

    pub fn at_least(&self, least: i128, interval: &Interval, needs: &mut Needs) -> Option<Sum> {
        let low = interval.low.clone()?;
        self.require(&least.into(), &low, needs)?;
        needs.extend(interval.needs.iter().cloned());
        Some(low)
    }

    pub fn of(&mut self, value: Value, at: BlockId) -> Interval {
        if let Some(constant) = self.kernel.constant(value) {
            return Interval::exactly(i128::from(constant).into());
        }
        let value = self.kernel.unwidened(value);
        if let Some(unknown) = self.unknown(value) {
            return Interval::exactly(unknown);
        }
        if let Some(known) = self.known.get(&(value, at)) {
            return known.clone();
        }
        if self.fuel == 0 || self.depth == DEPTH {
            return Interval::default();
        }
        self.fuel = self.fuel.saturating_sub(1 + self.facts.about(value).len() / 16);
        self.depth += 1;
        let computed = self.computed(value, at).unwrap_or_default();
        let mut interval = self.refined(computed, value, at);
        self.depth -= 1;
        let modest = [&interval.low, &interval.high].into_iter().flatten().all(Sum::is_modest);
        if !modest || interval.needs.len() > NEEDS || interval.low.is_none() && interval.high.is_none() {
            interval = Interval::default();
        }
        self.known.insert((value, at), interval.clone());
        interval
    }

    /// The value as an atom, if it is known when requirements are tested.
    fn unknown(&mut self, value: Value) -> Option<Sum> {
        let (op, ty) = (self.kernel[value].op, self.kernel[value].ty);
        let (least, most) = limits(ty);
        let outline = match op {
            Op::Input(Input::Length(_)) | Op::Load(Element::RowLength) => {
                Outline { least: 0, most: most.min(1 << 48), typical: [1 << 30; 2] }
            }
            Op::Register(register @ (Register::BlockSize | Register::GridSize), axis) => {
                return Some(self.size(register == Register::BlockSize, axis));
            }
            Op::Index(_) | Op::Register(..) => Outline { least: 0, most, typical: [1, 512] },
            _ => Outline { least, most, typical: [4, 1024] },
        };
        let is_known = match self.test {
            Test::BeforeLoop(header) => self.graph.is_invariant(header, value),
            _ => matches!(op, Op::Input(_)),
        };
        is_known.then(|| self.algebra.unknown(Step::Parameter(value.0 as usize), outline))
    }

    fn size(&mut self, of_block: bool, axis: u8) -> Sum {
        match of_block {
            true => self.algebra.unknown(Step::BlockSize(axis), Outline { least: 1, most: 1024, typical: [2, 16] }),
            false => self
                .algebra
                .unknown(Step::GridSize(axis), Outline { least: 1, most: i32::MAX.into(), typical: [2, 64] }),
        }
    }

    fn computed(&mut self, value: Value, at: BlockId) -> Option<Interval> {
        let kernel = self.kernel;
        let below = |end: Sum| Interval { low: Some(0.into()), high: Some(end.plus(-1)), needs: Needs::new() };
        match (kernel[value].op, &kernel[value].operands[..]) {
            (Op::Index(axis), _) => Some(below(self.unknown(kernel.extents[usize::from(axis)])?)),
            (Op::Register(register, axis), _) => Some(below(self.size(register == Register::Thread, axis))),
            (Op::Function("java::lane"), _) => Some(below(32.into())),
            (Op::Function("java::floor_mod"), &[_, modulus]) => {
                let (modulus, mut needs) = (self.of(modulus, at), Needs::new());
                self.at_least(1, &modulus, &mut needs)?;
                Some(Interval { low: Some(0.into()), high: modulus.high.map(|high| high.plus(-1)), needs })
            }
            (Op::Function("java::absolute"), &[signed]) => {
                let Interval { low, high, mut needs } = self.of(signed, at);
                let mirrored = Sum::default().minus(&low?);
                self.require(&mirrored, &limits(kernel[value].ty).1.into(), &mut needs)?;
                Some(Interval {
                    low: Some(0.into()),
                    high: self.choose(Arithmetic::Max, Some(mirrored), high, false),
                    needs,
                })
            }
            (Op::CheckIndex(_), &[index, _]) => Some(self.of(index, at)),
            (Op::Convert, &[long]) if kernel[long].ty == Type::Long => {
                let mut interval = self.of(long, at);
                self.require_fit(&interval.ends(Type::Long), Type::Int, &mut interval.needs).map(|()| interval)
            }
            (Op::Binary(_), _) => self.without_overflow(value, at).or_else(|| self.bounded(value, at)),
            (Op::Phi, _) => self.phi(value),
            _ => None,
        }
    }

    fn require_fit(&self, (low, high): &(Sum, Sum), ty: Type, needs: &mut Needs) -> Option<()> {
        let (least, most) = limits(ty);
        self.require(&least.into(), low, needs)?;
        self.require(high, &most.into(), needs)
    }

    /// For a sum, difference, product or left shift, if it can be required not to wrap around.
    pub fn without_overflow(&mut self, value: Value, at: BlockId) -> Option<Interval> {
        let operation = &self.kernel[value];
        let Op::Binary(binary @ (Binary::Add | Binary::Subtract | Binary::Multiply | Binary::ShiftLeft)) = operation.op
        else {
            return None;
        };
        let ty = operation.ty;
        let (mut a, mut b) = (self.of(operation.operands[0], at), self.of(operation.operands[1], at));
        if binary == Binary::ShiftLeft {
            b = Interval::exactly(self.power_of_two(operation.operands[1], ty)?.into());
        }
        let scales = matches!(binary, Binary::Multiply | Binary::ShiftLeft);
        if scales && a.exact().is_some_and(|it| it.known().is_some()) {
            std::mem::swap(&mut a, &mut b);
        }
        let mut needs = &a.needs | &b.needs;
        let factor = b.exact().and_then(Sum::known);
        if binary == Binary::Subtract {
            std::mem::swap(&mut b.low, &mut b.high);
        } else if scales && factor.is_some_and(|factor| factor < 0) {
            std::mem::swap(&mut a.low, &mut a.high);
        }
        if scales {
            a.low.as_ref().and(a.high.as_ref()).and(b.low.as_ref()).and(b.high.as_ref())?;
            if factor.is_none() && a.exact().and(b.exact()).is_none() {
                self.at_least(0, &a, &mut needs).and(self.at_least(0, &b, &mut needs))?;
            }
        }
        let (ours, mut theirs) = (a.ends(ty), b.ends(ty));
        if binary == Binary::Subtract {
            theirs = (b.low.clone().unwrap_or(limits(ty).1.into()), b.high.clone().unwrap_or(limits(ty).0.into()));
        }
        let arithmetic = match binary {
            Binary::Add => Arithmetic::Add,
            Binary::Subtract => Arithmetic::Subtract,
            _ => Arithmetic::Multiply,
        };
        let ends = (
            self.algebra.compute(arithmetic, &ours.0, &theirs.0),
            self.algebra.compute(arithmetic, &ours.1, &theirs.1),
        );
        self.require_fit(&ends, ty, &mut needs)?;
        Some(Interval { low: a.low.and(b.low).and(Some(ends.0)), high: a.high.and(b.high).and(Some(ends.1)), needs })
    }

    /// What a shift by this distance multiplies or divides by.
    pub fn power_of_two(&self, distance: Value, ty: Type) -> Option<i128> {
        let bits = if ty == Type::Int { 31 } else { 63 };
        Some(self.kernel.constant(distance)? & bits).filter(|&distance| distance < bits).map(|distance| 1 << distance)
    }

    /// For the operations that cannot overflow.
    fn bounded(&mut self, value: Value, at: BlockId) -> Option<Interval> {
        let operation = &self.kernel[value];
        let (Op::Binary(binary), &[left, right]) = (operation.op, &operation.operands[..]) else { return None };
        let (a, b) = (self.of(left, at), self.of(right, at));
        let mut needs = Needs::new();
        let (low, high) = match binary {
            Binary::Min | Binary::Max => {
                needs = &a.needs | &b.needs;
                let choice = if binary == Binary::Min { Arithmetic::Min } else { Arithmetic::Max };
                (
                    self.choose(choice, a.low, b.low, binary == Binary::Max),
                    self.choose(choice, a.high, b.high, binary == Binary::Min),
                )
            }
            Binary::And => {
                let masks = if a.exact().is_some() { [a, b] } else { [b, a] };
                let mask = masks.into_iter().find(|mask| self.at_least(0, mask, &mut needs).is_some())?;
                (Some(0.into()), mask.high)
            }
            Binary::Remainder => {
                self.at_least(1, &b, &mut needs)?;
                (self.at_least(0, &a, &mut needs).map(|_| 0.into()), b.high.map(|high| high.plus(-1)))
            }
            Binary::Divide => return self.quotient(&a, &b),
            Binary::ShiftRight | Binary::ShiftRightUnsigned => {
                let divisor = self.power_of_two(right, operation.ty)?;
                if let Some(quotient) = self.quotient(&a, &Interval::exactly(divisor.into())) {
                    return Some(quotient);
                }
                let most = (2 * limits(operation.ty).1 + 1) / divisor;
                (binary == Binary::ShiftRightUnsigned && divisor > 1).then_some(())?;
                (Some(0.into()), (most < 1 << 16).then(|| most.into()))
            }
            _ => return None,
        };
        Some(Interval { low, high, needs })
    }

    fn quotient(&mut self, a: &Interval, b: &Interval) -> Option<Interval> {
        let mut needs = Needs::new();
        let (low, least_divisor) = (self.at_least(0, a, &mut needs)?, self.at_least(1, b, &mut needs)?);
        let low = b.exact().map_or(0.into(), |divisor| self.algebra.compute(Arithmetic::Divide, &low, divisor));
        let high = a.high.as_ref().map(|high| self.algebra.compute(Arithmetic::Divide, high, &least_divisor));
        Some(Interval { low: Some(low), high, needs })
    }

    /// The lesser or greater of two ends. `one_is_enough` says that a missing end loses.
    pub fn choose(&mut self, choice: Arithmetic, a: Option<Sum>, b: Option<Sum>, one_is_enough: bool) -> Option<Sum> {
        match (a, b) {
            (Some(a), Some(b)) => Some(self.algebra.compute(choice, &a, &b)),
            (a, b) => a.or(b).filter(|_| one_is_enough),
        }
    }

    fn refined(&mut self, mut interval: Interval, value: Value, at: BlockId) -> Interval {
        let (graph, facts) = (self.graph, self.facts);
        for fact in facts.about(value).iter().filter(|fact| graph.flow.dominates(fact.holds_from, at)).take(16) {
            let other = self.of(fact.other, fact.tested_in);
            let shifted = |end: &Option<Sum>, by| end.as_ref().map(|end| end.plus(by));
            let (low, high) = match fact.relation {
                Relation::Less => (None, shifted(&other.high, -1)),
                Relation::AtMost => (None, other.high.clone()),
                Relation::Greater => (shifted(&other.low, 1), None),
                Relation::AtLeast => (other.low.clone(), None),
                Relation::Equal => (other.low.clone(), other.high.clone()),
                Relation::NotEqual => {
                    // Only an end can be taken away.
                    let is_beyond =
                        |a: Option<&Sum>, b: Option<&Sum>| a.zip(b).is_some_and(|(a, b)| self.algebra.proves(a, b));
                    let low = is_beyond(other.exact(), interval.low.as_ref()).then(|| shifted(&other.low, 1));
                    let high = is_beyond(interval.high.as_ref(), other.exact()).then(|| shifted(&other.high, -1));
                    (low.flatten(), high.flatten())
                }
            };
            if low.is_some() || high.is_some() {
                interval.low = self.choose(Arithmetic::Max, interval.low, low, true);
                interval.high = self.choose(Arithmetic::Min, interval.high, high, true);
                interval.needs.extend(other.needs);
            }
        }
        self.on_stride(interval, value)
    }
}
