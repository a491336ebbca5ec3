//! Binds each overlay line to a C function and to the Java method that calls it.

use super::java_type;
use crate::declarations::{Declarations, Scalar, Shape};
use crate::libraries::Library;
use crate::listing::{self, Class, Member, Variable};
use crate::overlay::{Attributes, Statement};
use anyhow::{Context, Result, bail, ensure};

const OPTIONS: &[&str] = &[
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
    "plain",
    "status",
    "shortcut",
    "unless",
    "contextless",
];
const ATTRIBUTES: &[&str] = &[
    "in", "out", "inout", "new", "of", "retain", "unlisted", "end", "address", "by", "fixed", "type", "select",
    "nullable", "copied", "doc", "device", "placed",
];
const OTHER_STATEMENTS: &[&str] =
    &["integer-handles", "same", "hand-written", "value", "struct", "converts", "wraps", "summary", "flags"];
const STREAMS: &[&str] = &["CUstream", "cudaStream_t"];

/// A C function that the bridge can call.
#[derive(Debug)]
pub struct Entry {
    pub export: String,
    pub since: u32,
    pub parameters: Vec<(String, Shape)>,
    pub returns: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    In,
    Out,
    InOut,
}

/// One C parameter. Expressions in its attributes use the Java names.
#[derive(Debug)]
pub struct Argument {
    pub java: Variable,
    pub shape: Shape,
    pub direction: Direction,
    /// How many elements, or bytes behind a `void` pointer.
    pub extent: Option<String>,
    pub nullable: bool,
    pub attributes: Attributes,
}

#[derive(Clone, Debug, Default)]
pub struct Section {
    pub name: String,
    pub page: String,
}

#[derive(Debug)]
pub struct Method {
    pub signature: Member,
    pub section: Section,
    /// The export and its first CUDA version, where the parameters match a C function's one to one.
    pub export: Option<(String, u32)>,
    pub arguments: Vec<Argument>,
    pub options: Attributes,
}

#[derive(Default)]
pub struct Functions {
    pub entries: Vec<Entry>,
    pub methods: Vec<Method>,
    /// The listed methods that no line has taken yet.
    unbound: Vec<Member>,
}

pub fn bind(
    library: &Library,
    statements: &[Statement],
    declarations: &Declarations,
    facade: &Class,
) -> Result<Functions> {
    let mut functions = Functions { unbound: facade.methods.clone(), ..Functions::default() };
    functions.unbound.retain(|it| !["setLogLevel", "setExceptionsEnabled"].contains(&it.head.name.as_str()));
    let mut section = Section::default();
    for statement in statements {
        functions
            .add(statement, &mut section, declarations)
            .with_context(|| format!("overlay/{}.txt line {}", library.name, statement.line))?;
    }
    Ok(functions)
}

impl Functions {
    fn add(&mut self, statement: &Statement, section: &mut Section, declarations: &Declarations) -> Result<()> {
        match statement.word(0)? {
            word if OTHER_STATEMENTS.contains(&word) => {}
            "section" => *section = Section { name: statement.word(1)?.into(), page: statement.word(2)?.into() },
            "native" => {
                for export in &statement.words[1..] {
                    self.entry(export, declarations)?;
                }
            }
            "java" => self.add_hand_written(statement, section)?,
            export => self.add_bound(export, statement, section, declarations)?,
        }
        Ok(())
    }

    fn entry(&mut self, export: &str, declarations: &Declarations) -> Result<&Entry> {
        if let Some(index) = self.entries.iter().position(|entry| entry.export == export) {
            return Ok(&self.entries[index]);
        }
        let function = declarations.functions.get(export).with_context(|| format!("{export} is not declared"))?;
        let parameters = function.parameters.iter().map(|(name, it)| Ok((name.clone(), declarations.shape(it)?)));
        self.entries.push(Entry {
            export: export.to_owned(),
            since: function.since,
            parameters: parameters.collect::<Result<_>>()?,
            returns: declarations.shape(&function.returns)?,
        });
        Ok(&self.entries[self.entries.len() - 1])
    }

    /// `java NAME...` takes every listed overload of each name; `java signature[...]` adds a method.
    fn add_hand_written(&mut self, statement: &Statement, section: &Section) -> Result<()> {
        let options = &statement.options;
        ensure!(options.has("by") || options.has("removed"), "a `java` line needs by[Class] or removed[reason]");
        for (option, _) in statement.words.iter().filter_map(|word| word.split_once('[')) {
            ensure!(["by", "removed", "signature", "doc"].contains(&option), "a `java` line has no option `{option}`");
        }
        let mut signatures = Vec::new();
        if let Some(signature) = options.text("signature") {
            let mut signature = listing::member(&format!("public static {signature}"))?;
            let types = |it: &Member| it.parameters.iter().map(|it| it.java_type.clone()).collect::<Vec<_>>();
            let same = |it: &Member| it.head.name == signature.head.name && types(it) == types(&signature);
            if let Some(index) = self.unbound.iter().position(same) {
                signature = self.unbound.remove(index);
            }
            signatures.push(signature);
        }
        for name in statement.words[1..].iter().filter(|word| !word.contains('[') && *word != "plain") {
            let before = signatures.len();
            signatures.extend(self.unbound.extract_if(.., |it| it.head.name == *name));
            ensure!(signatures.len() > before, "{name} is not listed, or is bound already");
        }
        self.methods.extend(signatures.into_iter().map(|signature| Method {
            signature,
            section: section.clone(),
            export: None,
            arguments: Vec::new(),
            options: options.clone(),
        }));
        Ok(())
    }

    fn add_bound(
        &mut self,
        export: &str,
        statement: &Statement,
        section: &Section,
        declarations: &Declarations,
    ) -> Result<()> {
        statement.options.only(OPTIONS)?;
        let entry = self.entry(export, declarations)?;
        let (parameters, since, returns) = (entry.parameters.clone(), entry.since, entry.returns.clone());
        for (name, attributes) in &statement.members {
            ensure!(parameters.iter().any(|(it, _)| it == name), "{export} has no parameter {name}");
            attributes.only(ATTRIBUTES)?;
        }
        let name = statement.options.text("as").unwrap_or(without_version(export));
        let visible = || parameters.iter().filter(|(name, _)| !statement.member(name).has("fixed"));
        let listed =
            self.unbound.iter().position(|it| it.head.name == name && it.parameters.len() == visible().count());
        let signature = match listed {
            Some(index) => self.unbound.remove(index),
            None => Member {
                modifiers: "public static".into(),
                head: Variable { java_type: return_type(&returns).into(), name: name.into() },
                parameters: visible().map(|(name, shape)| derived(name, shape, &statement.member(name))).collect(),
                deprecated: false,
            },
        };
        let names: Vec<(&String, &Variable)> = visible().map(|(name, _)| name).zip(&signature.parameters).collect();
        let java_of = |c_name: &str| names.iter().find(|(it, _)| *it == c_name).map(|(_, java)| (*java).clone());
        let translate = |expression: &str| rename(expression, |word| java_of(word).map(|java| java.name));
        let arguments = parameters.iter().map(|(name, shape)| {
            let attributes = statement.member(name).map_text(translate);
            let java = java_of(name).unwrap_or_else(|| derived(name, shape, &attributes));
            argument(java, shape, attributes).with_context(|| format!("{export}: {name}"))
        });
        self.methods.push(Method {
            arguments: arguments.collect::<Result<_>>()?,
            options: statement.options.map_text(translate),
            section: section.clone(),
            export: Some((export.to_owned(), since)),
            signature: signature.clone(),
        });
        Ok(())
    }
}

fn argument(java: Variable, shape: &Shape, attributes: Attributes) -> Result<Argument> {
    let any = |words: &[&str]| words.iter().any(|word| attributes.has(word));
    let direction = match shape {
        _ if any(&["inout"]) => Direction::InOut,
        _ if any(&["out", "new", "of", "retain"]) => Direction::Out,
        _ if any(&["in", "end", "address", "device", "by", "fixed"]) => Direction::In,
        // `const` says that one struct or one string is read; every other pointer needs a word.
        Shape::Pointer { to, constant: true } if matches!(**to, Shape::Struct(_) | Shape::Scalar(Scalar::Char)) => {
            Direction::In
        }
        Shape::Pointer { .. } | Shape::Callback => bail!("nothing classifies this pointer"),
        _ => Direction::In,
    };
    let nullable =
        attributes.has("nullable") || (STREAMS.contains(&java.java_type.as_str()) && direction == Direction::In);
    Ok(Argument {
        extent: extent(&attributes).map(Into::into),
        shape: if ["int", "int[]"].contains(&java.java_type.as_str()) { numbered(shape) } else { shape.clone() },
        java,
        direction,
        nullable,
        attributes,
    })
}

/// The runtime API gives a device by its number where the driver has a handle.
fn numbered(shape: &Shape) -> Shape {
    match shape {
        Shape::Handle { width: Scalar::Int, .. } => Shape::Scalar(Scalar::Int),
        Shape::Pointer { to, constant } => Shape::Pointer { to: Box::new(numbered(to)), constant: *constant },
        other => other.clone(),
    }
}

pub fn extent(attributes: &Attributes) -> Option<&str> {
    ["in", "out", "inout"].iter().find_map(|word| attributes.text(word))
}

fn derived(name: &str, shape: &Shape, attributes: &Attributes) -> Variable {
    let many = extent(attributes).is_some();
    let java_type = match (attributes.text("type"), shape) {
        (Some(chosen), _) => chosen.to_owned(),
        (None, Shape::Pointer { to, .. }) if !attributes.has("address") => match &**to {
            _ if attributes.has("device") || attributes.has("placed") => "Pointer".to_owned(),
            Shape::Scalar(Scalar::Char) if !many => "String".to_owned(),
            Shape::Pointer { to, .. } if **to == Shape::Scalar(Scalar::Char) => "String[]".to_owned(),
            Shape::Void => "Pointer".to_owned(),
            element if many || matches!(element, Shape::Scalar(_)) => format!("{}[]", java_type(element)),
            element => java_type(element),
        },
        _ => java_type(shape),
    };
    // Generated methods keep their own name in a variable called `function`.
    Variable { java_type, name: if name == "function" { "func" } else { name }.to_owned() }
}

fn return_type(returns: &Shape) -> &'static str {
    match returns {
        Shape::Void => "void",
        Shape::Pointer { .. } => "String",
        other => other.carrier().java(),
    }
}

fn without_version(export: &str) -> &str {
    export.rsplit_once("_v").filter(|(_, number)| number.parse::<u8>().is_ok()).map_or(export, |(name, _)| name)
}

/// Replaces the variables of a Java expression; a word after a dot is a member and stays.
fn rename(expression: &str, replacement: impl Fn(&str) -> Option<String>) -> String {
    let ends_word = |character: char| !character.is_alphanumeric() && character != '_';
    let mut renamed = String::new();
    for piece in expression.split_inclusive(ends_word) {
        let word = piece.trim_end_matches(ends_word);
        let replaced = if renamed.ends_with('.') { None } else { replacement(word) };
        renamed += replaced.as_deref().unwrap_or(word);
        renamed += &piece[word.len()..];
    }
    renamed
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::declarations::{CType, Function};

    fn bind_one(line: &str) -> Result<Functions> {
        let pointer = CType::Pointer { to: Box::new(CType::Scalar(Scalar::Int)), constant: false };
        let function = Function { parameters: vec![("count".into(), pointer)], returns: CType::Void, since: 0 };
        let declarations = Declarations { functions: [("f_v2".into(), function)].into(), ..Declarations::default() };
        bind(&crate::libraries::ALL[1], &crate::overlay::parse(line)?, &declarations, &Class::default())
    }

    #[test]
    fn derives_the_java_shape() {
        let signature = &bind_one("f_v2 count:out").unwrap().methods[0].signature;
        assert_eq!((signature.head.name.as_str(), signature.parameters[0].java_type.as_str()), ("f", "int[]"));
    }

    #[test]
    fn stops_at_what_it_cannot_classify() {
        let failure = |line| format!("{:#}", bind_one(line).err().unwrap());
        assert_eq!(failure("f_v2"), "overlay/driver.txt line 1: f_v2: count: nothing classifies this pointer");
        assert!(failure("java f by[F] docs[text]").ends_with("has no option `docs`"));
        assert!(failure("f_v2 size:out").ends_with("f_v2 has no parameter size"));
        assert!(failure("f_v2 count:outt").contains("`outt` is not one of"));
    }
}
