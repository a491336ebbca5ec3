//! Binds each overlay line to a C function and to the Java method that calls it.

use super::arguments::{self, Classifier, Parameter, derived};
use super::entries::{CParameter, Entry};
use super::expression::rename;
use super::methods::{self, Body, Call, Method, Returns, Section};
use super::workspaces::{Asker, SizeQuery};
use crate::declarations::{CType, Declarations, Shape};
use crate::libraries::Library;
use crate::listing::{self, Class, Member, Variable};
use crate::overlay::Statement;
use anyhow::{Context, Result, bail, ensure};

const OTHER_STATEMENTS: &[&str] =
    &["integer-handles", "same", "hand-written", "value", "struct", "converts", "wraps", "summary", "flags"];

struct Binder<'a> {
    library: &'a Library,
    declarations: &'a Declarations,
    section: Section,
    entries: Vec<Entry>,
    methods: Vec<Method>,
    /// The listed methods that no line has taken yet.
    unbound: Vec<Member>,
}

pub fn bind(
    library: &Library,
    statements: &[Statement],
    declarations: &Declarations,
    facade: &Class,
) -> Result<(Vec<Entry>, Vec<Method>)> {
    let mut unbound = facade.methods.clone();
    unbound.retain(|it| !["setLogLevel", "setExceptionsEnabled"].contains(&it.head.name.as_str()));
    let mut binder =
        Binder { library, declarations, section: Section::default(), entries: vec![], methods: vec![], unbound };
    for statement in statements {
        binder.add(statement).with_context(|| format!("overlay.txt line {}", statement.line))?;
    }
    Ok((binder.entries, binder.methods))
}

impl Binder<'_> {
    fn add(&mut self, statement: &Statement) -> Result<()> {
        match statement.word(0)? {
            word if OTHER_STATEMENTS.contains(&word) => {}
            "part" => self.section.part = Some(statement.word(1)?.into()),
            "section" => {
                (self.section.name, self.section.page) = (statement.word(1)?.into(), statement.word(2)?.into())
            }
            "native" => {
                for export in statement.words[1..].iter().filter(|word| !word.contains('[')) {
                    self.entry(export, statement)?;
                }
            }
            "java" => self.add_hand_written(statement)?,
            export => self.add_bound(export, statement)?,
        }
        Ok(())
    }

    fn entry(&mut self, export: &str, statement: &Statement) -> Result<&Entry> {
        let index = self.entries.iter().position(|entry| entry.export == export).unwrap_or(self.entries.len());
        if index == self.entries.len() {
            self.entries.push(Entry::new(export, self.declarations)?);
        }
        if let Some(successor) = statement.options.text("successor") {
            ensure!(!self.library.own_entries, "only a shared entry can name a successor");
            self.entries[index].successor = Some(successor.to_owned());
        }
        Ok(&self.entries[index])
    }

    /// `java NAME...` takes every listed overload of each name; `java signature[...]` adds a method.
    fn add_hand_written(&mut self, statement: &Statement) -> Result<()> {
        let options = &statement.options;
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
        for signature in signatures {
            let body = match (options.text("removed"), options.text("by")) {
                (Some(reason), _) => Body::Removed(reason.to_owned()),
                (None, Some(class)) => Body::HandWritten(class.to_owned()),
                (None, None) => bail!("a `java` line needs by[Class] or removed[reason]"),
            };
            self.methods.push(Method {
                returns: Returns::of(&signature.head.java_type, !options.has("plain")),
                signature,
                section: self.section.clone(),
                doc: options.text("doc").map(String::from),
                body,
            });
        }
        Ok(())
    }

    fn add_bound(&mut self, export: &str, statement: &Statement) -> Result<()> {
        statement.options.only(methods::OPTIONS)?;
        let entry = self.entry(export, statement)?;
        let (in_c, since) = (entry.parameters.clone(), entry.since);
        for (name, words) in &statement.members {
            ensure!(in_c.iter().any(|it| it.name == *name), "{export} has no parameter {name}");
            words.only(arguments::WORDS)?;
        }
        let visible: Vec<&CParameter> = in_c.iter().filter(|it| !statement.member(&it.name).has("fixed")).collect();
        let signature = self.signature(export, &visible, statement)?;
        let java_of = |c_name: &str| Some(&signature.parameters[visible.iter().position(|it| it.name == c_name)?]);
        let translate = |text: &str| rename(text, |word| java_of(word).map(|java| java.name.clone()));

        let parameter = |CParameter { name, shape, .. }: &CParameter| {
            let words = statement.member(name).map_text(translate);
            Parameter::new(java_of(name).cloned().unwrap_or_else(|| derived(name, shape, &words)), shape, words)
        };
        let parameters: Vec<Parameter> = in_c.iter().map(parameter).collect();
        let options = statement.options.map_text(translate);
        let is_built_on = self.library.built_on.is_some();
        let classifier = Classifier {
            parameters: &parameters,
            borrows_handles: is_built_on,
            has_hand_written_body: options.has("by"),
        };
        let arguments = parameters.iter().zip(&in_c).map(|(parameter, CParameter { name, .. })| {
            classifier.argument(parameter).with_context(|| format!("{export}: {name}"))
        });
        let mut call = Call::new(export, since, arguments.collect::<Result<_>>()?, &options, is_built_on);
        call.verify()?;
        if parameters.iter().any(|it| it.words.has("lent")) {
            let query = self.entries.iter().find(|it| Some(it.export.as_str()) == options.text("sized"));
            let query = query.with_context(|| format!("{export}: `lent` needs `sized` to name an earlier function"))?;
            let asker = Asker { in_c: &in_c, parameters: &parameters, arguments: &call.arguments };
            call.size_query = Some(SizeQuery::new(query, &asker)?);
        }
        self.methods.push(Method {
            returns: Returns::of(&signature.head.java_type, self.returns_status(export)),
            section: self.section.clone(),
            doc: options.text("doc").map(String::from),
            body: Body::Bound(Box::new(call)),
            signature: signature.clone(),
        });
        Ok(())
    }

    /// The first listed signature that fits and is free, or else one that follows from C.
    fn signature(&mut self, export: &str, visible: &[&CParameter], statement: &Statement) -> Result<Member> {
        let name = statement.options.text("as").unwrap_or(without_version(export));
        let listed = self.unbound.iter().position(|it| it.head.name == name && it.parameters.len() == visible.len());
        if let Some(index) = listed {
            let mut signature = self.unbound.remove(index);
            signature.parameters.iter_mut().for_each(|it| it.name = arguments::local_name(&it.name));
            return Ok(signature);
        }
        let java_type = match self.declarations.shape(&self.declarations.functions[export].returns)? {
            Shape::Void => "void",
            Shape::Pointer { .. } => "String",
            other => other.carrier().java(),
        };
        Ok(Member {
            modifiers: "public static".into(),
            head: Variable { java_type: java_type.into(), name: name.into() },
            parameters: visible.iter().map(|it| derived(&it.name, &it.shape, &statement.member(&it.name))).collect(),
            deprecated: false,
        })
    }

    fn returns_status(&self, export: &str) -> bool {
        let definition = |name| self.declarations.definition(name);
        match (&self.declarations.functions[export].returns, &self.library.status) {
            (CType::Named(returned), Some(status)) => definition(returned) == definition(&status.c_type),
            _ => false,
        }
    }
}

fn without_version(export: &str) -> &str {
    export.rsplit_once("_v").filter(|(_, number)| number.parse::<u8>().is_ok()).map_or(export, |(name, _)| name)
}

#[cfg(test)]
mod tests {
    use crate::model::Model;
    use crate::model::methods::Returns;

    const C: &str = "unsafe fn f_v2(count: *mut c_int) -> status {} unsafe fn level() -> c_int {}";

    #[test]
    fn derives_the_java_shape() {
        let signature = &Model::sample(C, "f_v2 count:out").unwrap().methods[0].signature;
        assert_eq!((signature.head.name.as_str(), signature.parameters[0].java_type.as_str()), ("f", "int[]"));
    }

    #[test]
    fn only_the_manifests_type_is_a_status() {
        let methods = Model::sample(C, "f_v2 count:out\nlevel").unwrap().methods;
        assert_eq!((methods[0].returns, methods[1].returns), (Returns::Status, Returns::Value));
    }

    #[test]
    fn stops_at_what_it_cannot_classify() {
        let failure = |line| format!("{:#}", Model::sample(C, line).err().unwrap());
        assert_eq!(failure("f_v2"), "overlay.txt line 1: f_v2: count: nothing classifies this pointer");
        assert!(failure("java f by[F] docs[text]").ends_with("has no option `docs`"));
        assert!(failure("f_v2 size:out").ends_with("f_v2 has no parameter size"));
        assert!(failure("f_v2 count:outt").contains("`outt` is not one of"));
        assert!(failure("f_v2 count:out,type[Object]").contains("cannot pass a Object as"));
    }
}
