//! A Java method, and all that happens around its C call.

use super::expression::Expression;
use super::passing::{Argument, Passing};
use super::workspaces::SizeQuery;
use crate::listing::Member;
use crate::overlay::Attributes;
use anyhow::{Result, ensure};

pub const OPTIONS: &[&str] = &[
    "as",
    "by",
    "before",
    "after",
    "failed",
    "async",
    "keeps",
    "writes",
    "always",
    "doc",
    "status",
    "shortcut",
    "unless",
    "contextless",
    "touches",
    "check",
    "successor",
    "sized",
];

#[derive(Clone, Debug, Default)]
pub struct Section {
    pub name: String,
    pub page: String,
    /// The subpackage of a library that is too large for one.
    pub part: Option<String>,
}

#[derive(Debug)]
pub struct Method {
    pub signature: Member,
    pub section: Section,
    pub doc: Option<String>,
    pub returns: Returns,
    pub body: Body,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Returns {
    Status,
    Nothing,
    /// A number or an object that needs no conversion.
    Value,
    Text,
    Complex,
}

#[derive(Debug)]
pub enum Body {
    /// It throws, for this reason.
    Removed(String),
    /// The method of the same name in this class.
    HandWritten(String),
    Bound(Box<Call>),
}

/// A call whose parameters match a C function's one to one.
#[derive(Debug)]
pub struct Call {
    pub export: String,
    /// The first CUDA version with the export.
    pub since: u32,
    pub arguments: Vec<Argument>,
    /// The class that makes the call in place of generated code.
    pub made_by: Option<String>,
    pub preparation: Preparation,
    /// Yields the status, or -1 if the call must be made after all.
    pub shortcut: Option<Expression>,
    /// When it holds, the call succeeds without CUDA.
    pub unless: Option<Expression>,
    /// Unless it holds, the library touches no device memory.
    pub touches: Option<Expression>,
    /// A hand-written check of extents.
    pub further_check: Option<Expression>,
    /// Tells whether a workspace must be replaced.
    pub size_query: Option<SizeQuery>,
    pub before: Option<Expression>,
    pub after: Option<Expression>,
    pub failed: Option<Expression>,
    /// The status of a function that returns none.
    pub status: Option<Expression>,
    /// The stream that uses host memory after the call returns.
    pub stream: Option<Stream>,
    /// The graph node, after its executable if there is one, that keeps the host memory and the callbacks.
    pub graph_node: Option<Expression>,
    pub writes_host_memory: bool,
    pub outputs_after_failure: bool,
}

/// What the runtime API needs before it calls the driver.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Preparation {
    Nothing,
    Driver,
    Context,
}

#[derive(Debug)]
pub enum Stream {
    Parameter(String),
    Computed(Expression),
}

impl Method {
    pub fn call(&self) -> Option<&Call> {
        match &self.body {
            Body::Bound(call) => Some(call),
            _ => None,
        }
    }

    pub fn arguments(&self) -> &[Argument] {
        self.call().map_or(&[], |call| &call.arguments)
    }
}

impl Returns {
    pub fn of(java_type: &str, is_status: bool) -> Self {
        match java_type {
            "int" if is_status => Self::Status,
            "void" => Self::Nothing,
            "String" => Self::Text,
            "cuComplex" | "cuDoubleComplex" => Self::Complex,
            _ => Self::Value,
        }
    }
}

impl Call {
    pub fn new(export: &str, since: u32, arguments: Vec<Argument>, options: &Attributes, is_built_on: bool) -> Self {
        let expression = |word| options.text(word).map(Expression::new);
        let stream =
            |it: Expression| if it.is_simple() { Stream::Parameter(it.to_string()) } else { Stream::Computed(it) };
        Self {
            export: export.to_owned(),
            since,
            made_by: options.text("by").map(String::from),
            preparation: match (is_built_on, options.has("contextless")) {
                (false, _) => Preparation::Nothing,
                (true, true) => Preparation::Driver,
                (true, false) => Preparation::Context,
            },
            shortcut: expression("shortcut"),
            unless: expression("unless"),
            touches: expression("touches"),
            further_check: expression("check"),
            size_query: None,
            before: expression("before"),
            after: expression("after"),
            failed: expression("failed"),
            status: expression("status"),
            stream: expression("async").map(stream),
            graph_node: expression("keeps"),
            writes_host_memory: options.has("writes") || arguments.iter().any(Argument::writes_memory),
            outputs_after_failure: options.has("always"),
            arguments,
        }
    }

    pub fn argument(&self, name: &str) -> Option<&Argument> {
        self.arguments.iter().find(|it| it.java.name == name)
    }

    /// A factor must be a number that the checks can read.
    pub fn verify(&self) -> Result<()> {
        for factor in self.arguments.iter().filter_map(|it| it.extent()?.factor.as_ref()) {
            let is_number =
                |it: &Argument| it.place().is_some() || matches!(it.passing, Passing::Number(_) | Passing::Complex);
            ensure!(self.argument(factor).is_some_and(is_number), "{}: {factor} cannot be a factor", self.export);
        }
        Ok(())
    }

    /// Whether memory may stand in for an argument, in which case the call must wait for its stream.
    pub fn may_have_stand_ins(&self) -> bool {
        self.size_query.is_some() || self.arguments.iter().any(|it| it.place().is_some())
    }

    fn hooks(&self) -> impl Iterator<Item = &Expression> {
        [&self.unless, &self.further_check, &self.before, &self.after, &self.failed].into_iter().flatten()
    }

    pub fn needs_frame(&self, returns: Returns) -> bool {
        returns == Returns::Complex
            || self.stream.is_some()
            || self.graph_node.is_some()
            || self.size_query.is_some()
            || self.writes_host_memory
            || self.arguments.iter().any(Argument::needs_frame)
            || self.hooks().any(|hook| hook.uses("frame"))
    }

    /// Whether anything in it needs the function's name for a message.
    pub fn needs_name(&self, returns: Returns) -> bool {
        self.needs_frame(returns)
            || self.arguments.iter().any(Argument::can_be_refused)
            || self.hooks().chain(&self.shortcut).any(|hook| hook.uses("function"))
    }
}
