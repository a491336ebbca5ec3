//! The intervals of phis: values that several paths give, and counters that a loop moves in one direction.

use std::mem::take;

use super::algebra::Sum;
use super::intervals::{Interval, Intervals, limits};
use crate::contract::Arithmetic;
use crate::ir::{Binary, BlockId, Kernel, Op, Relation, Value};
use crate::simplify::Graph;

/// A phi of a loop's header, to which each iteration applies the same operation.
pub struct Counter {
    pub preheader: BlockId,
    pub start: Value,
    pub binary: Binary,
    pub step: Value,
    /// The blocks that jump back, and the next value in each.
    pub latches: Vec<(BlockId, Value)>,
}

impl Counter {
    pub fn of(kernel: &Kernel, graph: &Graph, phi: Value) -> Option<Self> {
        let (header, sources) = (graph.home(phi)?, graph.sources.get(&phi)?);
        let (latches, entries): (Vec<_>, Vec<_>) = sources.iter().partition(|it| graph.flow.is_in_loop(header, it.0));
        let &[(preheader, start)] = &entries[..] else { return None };
        let update = |&(_, next): &(BlockId, Value)| match (kernel[next].op, &kernel[next].operands[..]) {
            (Op::Binary(binary), &[counter, step]) if counter == phi => Some((binary, step)),
            (Op::Binary(binary @ (Binary::Add | Binary::Multiply)), &[step, counter]) if counter == phi => {
                Some((binary, step))
            }
            _ => None,
        };
        let (binary, step) = update(latches.first()?)?;
        latches.iter().all(|it| update(it) == Some((binary, step))).then_some(Self {
            preheader,
            start,
            binary,
            step,
            latches,
        })
    }
}

impl Intervals<'_> {
    pub(super) fn phi(&mut self, phi: Value) -> Option<Interval> {
        let graph = self.graph;
        if graph.flow.loop_at(graph.home(phi)?).is_none() {
            let sources = graph.sources.get(&phi).filter(|sources| sources.len() <= 8)?;
            let intervals: Vec<_> = sources.iter().map(|&(block, value)| self.of(value, block)).collect();
            return intervals.into_iter().reduce(|a, b| self.union(a, b));
        }
        if !self.counters.contains_key(&phi) {
            let counter = Counter::of(self.kernel, graph, phi)?;
            let start = self.of(counter.start, counter.preheader);
            // Meanwhile only the branches say anything of the phi, and what follows from so little is not kept.
            self.counters.insert(phi, Interval::default());
            let known = take(&mut self.known);
            let interval = self.counted(phi, &counter, start);
            self.known = known;
            self.counters.insert(phi, interval.unwrap_or_default());
        }
        Some(self.counters[&phi].clone())
    }

    fn union(&mut self, a: Interval, b: Interval) -> Interval {
        Interval {
            needs: &a.needs | &b.needs,
            low: self.choose(Arithmetic::Min, a.low, b.low, false),
            high: self.choose(Arithmetic::Max, a.high, b.high, false),
        }
    }

    fn counted(&mut self, phi: Value, counter: &Counter, start: Interval) -> Option<Interval> {
        let ty = self.kernel[phi].ty;
        let at_latches = |this: &mut Self, pick: &dyn Fn(Value) -> Value| {
            let intervals: Vec<_> = counter.latches.iter().map(|&(block, next)| this.of(pick(next), block)).collect();
            intervals.into_iter().reduce(|a, b| this.union(a, b)).unwrap_or_default()
        };
        let mut needs = start.needs.clone();
        let step = at_latches(self, &|_| counter.step);
        let factor = match counter.binary {
            Binary::Add | Binary::Subtract => None,
            Binary::ShiftRight | Binary::ShiftRightUnsigned | Binary::Divide => {
                if counter.binary == Binary::Divide {
                    self.at_least(1, &step, &mut needs)?;
                }
                self.at_least(0, &start, &mut needs)?;
                return Some(Interval { low: Some(0.into()), high: start.high, needs });
            }
            Binary::ShiftLeft => Some(self.power_of_two(counter.step, ty)?),
            Binary::Multiply => Some(step.exact()?.known().filter(|&factor| factor > 0)?),
            _ => return None,
        };
        let is_negative = step.high.as_ref().and_then(Sum::known).is_some_and(|high| high < 0);
        let stride = match factor {
            Some(_) => self.at_least(0, &start, &mut needs)?,
            None if is_negative => Sum::default().minus(step.low.as_ref()?),
            None => self.at_least(0, &step, &mut needs).and(step.high.clone())?,
        };
        needs.extend(step.needs);
        let rises = factor.is_some() || is_negative == (counter.binary == Binary::Subtract);
        let far_end = |interval: &Interval| if rises { interval.high.clone() } else { interval.low.clone() };

        if factor.is_none()
            && matches!(self.kernel.constant(counter.step), Some(1 | -1))
            && let Some(interval) = self.until_equal(phi, counter, &start, rises)
        {
            return Some(interval);
        }

        // Either the loop tests the counter before it moves, or it tests the next value.
        let before = at_latches(self, &|_| phi);
        let (last, overall) = if let Some(last) = far_end(&before) {
            needs.extend(before.needs);
            (last, None)
        } else {
            let next = at_latches(self, &|next| next);
            let all = self.union(start.clone(), next);
            let last = far_end(&all)?;
            needs.extend(all.needs);
            (last.clone(), Some(last))
        };
        let (least, most) = limits(ty);
        if rises {
            let next = factor.map_or(last.plus_times(&stride, 1), |factor| Sum::default().plus_times(&last, factor));
            self.require(&next, &most.into(), &mut needs)?;
            Some(Interval { low: start.low, high: overall, needs })
        } else {
            self.require(&least.into(), &last.minus(&stride), &mut needs)?;
            Some(Interval { low: overall, high: start.high, needs })
        }
    }

    /// A counter that moves by one and stops at a bound that it equals, as in Kotlin's `first..last`.
    fn until_equal(&mut self, phi: Value, counter: &Counter, start: &Interval, rises: bool) -> Option<Interval> {
        let (flow, facts) = (&self.graph.flow, self.facts);
        let header = self.graph.home(phi)?;
        let stop = facts.about(phi).iter().find(|fact| {
            fact.relation == Relation::NotEqual
                && counter.latches.iter().all(|latch| flow.dominates(fact.holds_from, latch.0))
                && flow.is_in_loop(header, fact.tested_in)
                && self.kernel.blocks[fact.tested_in].exit.targets().iter().any(|&it| !flow.is_in_loop(header, it))
        })?;
        let bound = self.of(stop.other, stop.tested_in);
        let (end, mut needs) = (bound.exact()?.clone(), &bound.needs | &start.needs);
        if rises {
            self.require(start.high.as_ref()?, &end, &mut needs)?;
            Some(Interval { low: start.low.clone(), high: Some(end), needs })
        } else {
            self.require(&end, start.low.as_ref()?, &mut needs)?;
            Some(Interval { low: Some(end), high: start.high.clone(), needs })
        }
    }

    /// In `for (t = 0; t < n; t += 16)`, the last `t` is a multiple of 16.
    pub(super) fn on_stride(&mut self, mut interval: Interval, value: Value) -> Interval {
        if let Some(counted) = self.counters.get(&value).filter(|counted| counted.low.is_some())
            && let Some(high) = &interval.high
            && let Some(counter) = Counter::of(self.kernel, self.graph, value).filter(|it| it.binary == Binary::Add)
            && let Some(step) = self.kernel.constant(counter.step).filter(|&step| step > 1)
            && counted.needs.is_subset(&interval.needs)
            && let Some(start) = self.of(counter.start, counter.preheader).exact()
        {
            let steps = self.algebra.compute(Arithmetic::Divide, &high.minus(start), &i128::from(step).into());
            let on_stride = start.plus_times(&steps, step.into());
            // The old end stays in sight of proofs.
            interval.high = Some(self.algebra.compute(Arithmetic::Min, high, &on_stride));
        }
        interval
    }
}
