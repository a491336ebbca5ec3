//! Writes out the overlay's shorthand, so that each function has a statement of its own.

use crate::declarations::{CType, Declarations};
use crate::overlay::Statement;

/// Expands braces in the names of functions and parameters, and applies the `defaults` in force.
pub fn expand(statements: Vec<Statement>, declarations: &Declarations) -> Vec<Statement> {
    let mut defaults = Statement::default();
    let mut expanded = Vec::new();
    for mut statement in statements {
        let members = std::mem::take(&mut statement.members).into_iter();
        statement.members =
            members.flat_map(|(names, it)| choices(&names).into_iter().map(move |name| (name, it.clone()))).collect();
        for first in choices(statement.words.first().map_or("", String::as_str)) {
            let mut one = statement.clone();
            one.words.splice(..one.words.len().min(1), [first.clone()]);
            if first == "defaults" {
                defaults = one;
                continue;
            }
            if let Some(function) = declarations.functions.get(&first) {
                let no_numbers = function.parameters.iter().filter(|(_, it)| !matches!(it, CType::Scalar(_)));
                no_numbers.for_each(|(name, _)| apply(&defaults, name, &mut one));
                one.options = one.options.or(&defaults.options).map_text(|text| text.replace('$', &first));
            }
            expanded.push(one);
        }
    }
    expanded
}

fn apply(defaults: &Statement, name: &str, statement: &mut Statement) {
    let attributes = statement.member(name).or(&defaults.member(name));
    statement.members.retain(|(it, _)| it != name);
    statement.members.push((name.to_owned(), attributes));
}

/// `a{b,c}{,d}` is `ab`, `abd`, `ac` and `acd`. Braces nest.
fn choices(pattern: &str) -> Vec<String> {
    let Some((head, rest)) = pattern.split_once('{') else { return vec![pattern.to_owned()] };
    let (mut depth, mut start, mut alternatives) = (0, 0, Vec::new());
    for (index, character) in rest.char_indices() {
        if depth == 0 && [',', '}'].contains(&character) {
            alternatives.push(&rest[start..index]);
            start = index + 1;
        }
        depth += i32::from(character == '{') - i32::from(character == '}');
        if depth < 0 {
            return alternatives.iter().flat_map(|it| choices(&format!("{head}{it}{}", &rest[start..]))).collect();
        }
    }
    vec![pattern.to_owned()]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::declarations::{Function, Scalar};

    #[test]
    fn a_family_is_one_line() {
        assert_eq!(choices("f{S,D}x{,_64}"), ["fSx", "fSx_64", "fDx", "fDx_64"]);
        assert_eq!(choices("f{{S,D}x,XEx}y"), ["fSxy", "fDxy", "fXExy"]);
    }

    #[test]
    fn a_line_adds_to_the_defaults_of_its_parameters() {
        let pointer = |name: &str| (name.to_owned(), CType::Pointer { to: Box::new(CType::Void), constant: false });
        let parameters = vec![("n".into(), CType::Scalar(Scalar::Int)), pointer("a"), pointer("x"), pointer("y")];
        let function = Function { parameters, returns: CType::Void, since: 0 };
        let declarations = Declarations { functions: [("f".into(), function)].into(), ..Declarations::default() };
        let text = "defaults {a,b}:in,placed[p] {x,n}:device before[g()]\nf a:in[4] y:out as[$_new]\ndefaults\nf";
        let expanded = expand(crate::overlay::parse(text).unwrap(), &declarations);
        let [with, without] = expanded.as_slice() else { panic!("{expanded:?}") };
        assert_eq!((with.member("a").text("in"), with.member("a").text("placed")), (Some("4"), Some("p")));
        assert!(with.member("x").has("device") && !with.member("y").has("device") && !with.member("n").has("device"));
        assert_eq!((with.options.text("as"), with.options.text("before")), (Some("f_new"), Some("g()")));
        assert!(!without.member("x").has("device") && !without.options.has("before"));
    }
}
