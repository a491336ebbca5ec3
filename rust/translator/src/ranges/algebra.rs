//! Whole numbers without overflow, as sums of terms that are unknown until a launch or until a loop is entered.

use std::collections::{BTreeMap, HashMap};

use crate::contract::{Arithmetic, Step};

/// A constant plus multiples of atoms.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Sum {
    pub terms: BTreeMap<usize, i128>,
    pub constant: i128,
}

impl From<i128> for Sum {
    fn from(constant: i128) -> Self {
        Self { terms: BTreeMap::new(), constant }
    }
}

impl Sum {
    pub fn known(&self) -> Option<i128> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn plus_times(&self, other: &Self, factor: i128) -> Self {
        let add = |to: i128, it: i128| to.saturating_add(it.saturating_mul(factor));
        let mut sum = Self { terms: self.terms.clone(), constant: add(self.constant, other.constant) };
        for (&atom, &times) in &other.terms {
            let total = add(sum.terms.remove(&atom).unwrap_or(0), times);
            sum.terms.extend((total != 0).then_some((atom, total)));
        }
        sum
    }

    pub fn plus(&self, constant: i128) -> Self {
        self.plus_times(&constant.into(), 1)
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.plus_times(other, -1)
    }

    /// Whether a guard can hold it.
    pub fn is_modest(&self) -> bool {
        let fits = |number: &i128| number.unsigned_abs() <= i64::MAX as u128;
        self.terms.len() <= 8 && self.terms.values().chain([&self.constant]).all(fits)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Atom {
    /// A step without operands. A parameter is the number of a value of the IR.
    Unknown(Step),
    Compute(Arithmetic, Sum, Sum),
}

/// What is known of an atom in advance.
#[derive(Clone, Copy)]
pub struct Outline {
    pub least: i128,
    pub most: i128,
    /// Its value in a small and in a large launch that are in no way unusual.
    pub typical: [i128; 2],
}

#[derive(Default)]
pub struct Algebra {
    atoms: Vec<(Atom, Outline)>,
    numbers: HashMap<Atom, usize>,
}

/// How many minimums and maximums a proof takes apart.
const PROOF_DEPTH: usize = 4;

impl Algebra {
    fn atom(&mut self, atom: Atom, outline: Outline) -> Sum {
        let number = *self.numbers.entry(atom).or_insert_with_key(|atom| {
            self.atoms.push((atom.clone(), outline));
            self.atoms.len() - 1
        });
        Sum { terms: BTreeMap::from([(number, 1)]), constant: 0 }
    }

    pub fn unknown(&mut self, step: Step, outline: Outline) -> Sum {
        self.atom(Atom::Unknown(step), outline)
    }

    pub fn outline(&self, sum: &Sum) -> Outline {
        let mut total = Outline { least: sum.constant, most: sum.constant, typical: [sum.constant; 2] };
        for (&atom, &times) in &sum.terms {
            let (it, add) = (self.atoms[atom].1, |to: i128, it: i128| to.saturating_add(it.saturating_mul(times)));
            let (least, most) = if times > 0 { (it.least, it.most) } else { (it.most, it.least) };
            let typical = [0, 1].map(|size| add(total.typical[size], it.typical[size]));
            total = Outline { least: add(total.least, least), most: add(total.most, most), typical };
        }
        total
    }

    /// A divisor must be positive.
    pub fn compute(&mut self, arithmetic: Arithmetic, a: &Sum, b: &Sum) -> Sum {
        use Arithmetic::*;
        match (arithmetic, a.known(), b.known()) {
            (Add, ..) => return a.plus_times(b, 1),
            (Subtract, ..) => return a.minus(b),
            (_, Some(a), Some(b)) => return apply(arithmetic, a, b).into(),
            (Multiply, Some(factor), _) => return Sum::default().plus_times(b, factor),
            (Multiply, _, Some(factor)) => return Sum::default().plus_times(a, factor),
            (Min | Max, ..) if self.proves(a, b) => return if arithmetic == Min { a } else { b }.clone(),
            (Min | Max, ..) if self.proves(b, a) => return if arithmetic == Min { b } else { a }.clone(),
            _ => {}
        }
        let (x, y) = (self.outline(a), self.outline(b));
        let corners = [(x.least, y.least), (x.least, y.most), (x.most, y.least), (x.most, y.most)];
        let corners = corners.map(|(x, y)| apply(arithmetic, x, y));
        let outline = Outline {
            least: corners.into_iter().fold(i128::MAX, i128::min),
            most: corners.into_iter().fold(i128::MIN, i128::max),
            typical: [0, 1].map(|size| apply(arithmetic, x.typical[size], y.typical[size])),
        };
        self.atom(Atom::Compute(arithmetic, a.clone(), b.clone()), outline)
    }

    /// Whether `a <= b`, whatever the unknowns are.
    pub fn proves(&self, a: &Sum, b: &Sum) -> bool {
        self.is_natural(&b.minus(a), PROOF_DEPTH)
    }

    fn is_natural(&self, sum: &Sum, depth: usize) -> bool {
        if self.outline(sum).least >= 0 {
            return true;
        }
        let choice = sum.terms.iter().rev().find_map(|(&atom, &times)| match &self.atoms[atom].0 {
            Atom::Compute(choice @ (Arithmetic::Min | Arithmetic::Max), a, b) => Some((atom, times, *choice, [a, b])),
            _ => None,
        });
        let Some((atom, times, choice, options)) = choice.filter(|_| depth > 0) else { return false };
        let mut rest = sum.clone();
        rest.terms.remove(&atom);
        let holds = |option: &Sum| self.is_natural(&rest.plus_times(option, times), depth - 1);
        if (choice == Arithmetic::Max) == (times > 0) {
            options.into_iter().any(holds)
        } else {
            options.into_iter().all(holds)
        }
    }

    /// Whether no step towards the sum can overflow 64 bits, within a few levels.
    pub fn never_overflows(&self, sum: &Sum, depth: usize) -> bool {
        let mut magnitude = sum.constant.saturating_abs();
        sum.terms.iter().all(|(&atom, &times)| {
            let (atom, outline) = &self.atoms[atom];
            let largest = outline.least.saturating_abs().max(outline.most.saturating_abs());
            magnitude = magnitude.saturating_add(largest.saturating_mul(times.saturating_abs()));
            magnitude <= i64::MAX.into()
                && match atom {
                    Atom::Unknown(_) => true,
                    Atom::Compute(_, a, b) => depth > 0 && [a, b].iter().all(|it| self.never_overflows(it, depth - 1)),
                }
        })
    }

    /// A program that requires each sum to be at least 0.
    pub fn program(&self, requirements: impl IntoIterator<Item = Sum>) -> Vec<Step> {
        let mut program = Program { algebra: self, steps: Vec::new(), numbers: HashMap::new(), atoms: HashMap::new() };
        for sum in requirements {
            // As two sides that only add, so that a bound near the largest long does not overflow.
            let side = |sign: i128| Sum {
                terms: sum
                    .terms
                    .iter()
                    .filter(|it| it.1.signum() == sign)
                    .map(|(&atom, it)| (atom, it.abs()))
                    .collect(),
                constant: (sum.constant * sign).max(0),
            };
            let requirement = Step::RequireAtMost(program.sum(&side(-1)), program.sum(&side(1)));
            program.step(requirement);
        }
        program.steps
    }
}

fn apply(arithmetic: Arithmetic, a: i128, b: i128) -> i128 {
    match arithmetic {
        Arithmetic::Add => a.saturating_add(b),
        Arithmetic::Subtract => a.saturating_sub(b),
        Arithmetic::Multiply => a.saturating_mul(b),
        Arithmetic::Divide => a / b.max(1),
        Arithmetic::Min => a.min(b),
        Arithmetic::Max => a.max(b),
    }
}

struct Program<'a> {
    algebra: &'a Algebra,
    steps: Vec<Step>,
    numbers: HashMap<Step, usize>,
    atoms: HashMap<usize, usize>,
}

impl Program<'_> {
    fn step(&mut self, step: Step) -> usize {
        *self.numbers.entry(step).or_insert_with(|| {
            self.steps.push(step);
            self.steps.len() - 1
        })
    }

    fn sum(&mut self, sum: &Sum) -> usize {
        let mut total = None;
        for (&atom, &times) in &sum.terms {
            let mut term = self.atom(atom);
            if times != 1 {
                let times = self.step(Step::Constant(times as i64));
                term = self.step(Step::Compute(Arithmetic::Multiply, term, times));
            }
            total = Some(total.map_or(term, |total| self.step(Step::Compute(Arithmetic::Add, total, term))));
        }
        if let Some(total) = total.filter(|_| sum.constant == 0) {
            return total;
        }
        let constant = self.step(Step::Constant(sum.constant as i64));
        total.map_or(constant, |total| self.step(Step::Compute(Arithmetic::Add, total, constant)))
    }

    fn atom(&mut self, atom: usize) -> usize {
        if let Some(&step) = self.atoms.get(&atom) {
            return step;
        }
        let step = match &self.algebra.atoms[atom].0 {
            Atom::Unknown(step) => *step,
            Atom::Compute(arithmetic, a, b) => Step::Compute(*arithmetic, self.sum(a), self.sum(b)),
        };
        let step = self.step(step);
        self.atoms.insert(atom, step);
        step
    }
}
