//! Reads a `listing.txt`, the signatures that programs built against JCuda rely on.

use crate::declarations::Constant;
use anyhow::{Context, Result};

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// Without its package.
    pub java_type: String,
    pub name: String,
}

#[derive(Clone, Debug)]
pub struct Member {
    pub modifiers: String,
    /// A field, or a method's return type and name; a constructor has an empty type.
    pub head: Variable,
    pub parameters: Vec<Variable>,
    pub deprecated: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Class {
    pub name: String,
    pub is_interface: bool,
    pub superclass: Option<String>,
    pub constants: Vec<Constant>,
    pub fields: Vec<Member>,
    pub constructors: Vec<Member>,
    pub methods: Vec<Member>,
}

pub fn parse(text: &str) -> Result<Vec<Class>> {
    let mut classes: Vec<Class> = Vec::new();
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        if line.starts_with(' ') {
            add_member(line, classes.last_mut().context("a member before any class")?).context(line.to_owned())?;
            continue;
        }
        let words: Vec<&str> = line.split_whitespace().collect();
        let after =
            |word| words.iter().position(|it| *it == word).and_then(|at| words.get(at + 1)).map(|it| simple(it));
        classes.push(Class {
            name: after("class").or(after("interface")).context(line.to_owned())?,
            is_interface: words.contains(&"interface"),
            superclass: after("extends"),
            ..Class::default()
        });
    }
    Ok(classes)
}

fn add_member(line: &str, class: &mut Class) -> Result<()> {
    if let Some((declaration, value)) = line.split_once(" = ") {
        let field = member(declaration)?;
        if field.head.java_type == "double" {
            // The overlay gives its `value`.
            class.fields.push(field);
            return Ok(());
        }
        let value = value.split_whitespace().next().context("no value")?.parse()?;
        class.constants.push(Constant { name: field.head.name, value, deprecated: line.contains("[deprecated]") });
        return Ok(());
    }
    let member = member(line)?;
    match (line.contains('('), member.head.java_type.is_empty()) {
        (false, _) => class.fields.push(member),
        (true, true) => class.constructors.push(member),
        (true, false) => class.methods.push(member),
    }
    Ok(())
}

/// Reads one Java declaration, such as `public static int f(long[] size)  [deprecated]`.
pub fn member(line: &str) -> Result<Member> {
    let declaration = line.replace("[deprecated]", "");
    let (head, parameters) = declaration.split_once('(').unwrap_or((&declaration, ""));
    let (modifiers, head): (Vec<&str>, Vec<&str>) =
        head.split_whitespace().partition(|word| ["public", "protected", "static", "final", "abstract"].contains(word));
    let parameters = parameters.trim().trim_end_matches(')').split(',').filter(|it| !it.trim().is_empty());
    Ok(Member {
        modifiers: modifiers.join(" "),
        head: variable(&head.join(" "))?,
        parameters: parameters.map(variable).collect::<Result<_>>()?,
        deprecated: line.contains("[deprecated]"),
    })
}

fn variable(text: &str) -> Result<Variable> {
    let mut words = text.split_whitespace().rev();
    let name = simple(words.next().context("no name")?);
    Ok(Variable { java_type: words.next().map(simple).unwrap_or_default(), name })
}

fn simple(qualified: &str) -> String {
    let without_dots = qualified.trim_end_matches('.');
    qualified[without_dots.rfind('.').map_or(0, |dot| dot + 1)..].to_owned()
}
