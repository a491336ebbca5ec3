//! The size query of a function whose library uses as much workspace as it needs, whatever size it is told.

use super::arguments::Parameter;
use super::entries::{CParameter, Entry};
use super::expression::Expression;
use super::passing::Argument;
use crate::declarations::{Scalar, Shape};
use anyhow::{Context, Result, ensure};

#[derive(Debug)]
pub struct SizeQuery {
    pub export: String,
    /// Some versions of the library have neither the query nor the function.
    pub may_be_dropped: bool,
    pub arguments: Vec<QueryArgument>,
}

#[derive(Debug)]
pub enum QueryArgument {
    /// The call's argument at this index.
    Same(usize),
    Size(Workspace),
    /// An output that the call has no use for.
    Ignored,
}

#[derive(Debug)]
pub struct Workspace {
    /// The indexes of the call's arguments with the memory and with its size.
    pub memory: usize,
    pub size: usize,
    /// What the query writes the size as.
    pub answer: Scalar,
    /// Yields the `StandIns` that wait for the call.
    pub stand_ins: Expression,
}

/// What the call is, in C, in the overlay and in the model. All three have an item for each parameter.
pub struct Asker<'a> {
    pub in_c: &'a [CParameter],
    pub parameters: &'a [Parameter],
    pub arguments: &'a [Argument],
}

impl SizeQuery {
    pub fn new(query: &Entry, asker: &Asker) -> Result<Self> {
        let arguments = query.parameters.iter().map(|it| asker.supplies(it).context(it.name.clone()));
        let arguments: Vec<QueryArgument> = arguments.collect::<Result<_>>().context(query.export.clone())?;
        let made = Self { export: query.export.clone(), may_be_dropped: query.successor.is_some(), arguments };
        let lent = asker.parameters.iter().filter(|it| it.words.has("lent")).count();
        ensure!(made.workspaces().count() == lent, "{} does not tell the size of all that is `lent`", made.export);
        Ok(made)
    }

    pub fn workspaces(&self) -> impl Iterator<Item = &Workspace> {
        self.arguments.iter().filter_map(|it| if let QueryArgument::Size(it) = it { Some(it) } else { None })
    }
}

impl Asker<'_> {
    /// Headers spell a name in either case, and may call a handle something else.
    fn supplies(&self, wanted: &CParameter) -> Result<QueryArgument> {
        let is_handle = matches!(wanted.shape, Shape::Handle { .. });
        let named = self.in_c.iter().position(|it| it.name.eq_ignore_ascii_case(&wanted.name));
        let own = named.or_else(|| self.in_c.iter().position(|it| is_handle && it.shape == wanted.shape));
        match (own.map(|index| (index, &self.in_c[index].shape)), &wanted.shape) {
            (Some((size, Shape::Scalar(_))), Shape::Pointer { to, .. }) => self.workspace(size, to.carrier()),
            (Some((index, _)), _) => Ok(QueryArgument::Same(index)),
            (None, shape) => matches!(shape, Shape::Pointer { constant: false, .. })
                .then_some(QueryArgument::Ignored)
                .context("the call has no such argument"),
        }
    }

    fn workspace(&self, size: usize, answer: Scalar) -> Result<QueryArgument> {
        let counted_by = Expression::new(&self.arguments[size].java.name);
        let is_counted = |it: &Argument| it.extent().map(|extent| &extent.count).or(it.count()) == Some(&counted_by);
        let memory = self.arguments.iter().position(is_counted).context("it is the size of no memory")?;
        let stand_ins = self.parameters[memory].expression("lent").context("its memory is not `lent`")?;
        Ok(QueryArgument::Size(Workspace { memory, size, answer, stand_ins }))
    }
}
