//! The Java that the overlay has in brackets.

use std::fmt;

/// An expression or a statement, and the variables that it reads.
#[derive(Clone, Debug, PartialEq)]
pub struct Expression {
    text: String,
    variables: Vec<String>,
}

impl Expression {
    pub fn new(text: &str) -> Self {
        let variables = pieces(text).filter_map(|(word, _)| word).map(String::from).collect();
        Self { text: text.to_owned(), variables }
    }

    pub fn uses(&self, variable: &str) -> bool {
        self.variables.iter().any(|it| it == variable)
    }

    /// Whether it is one name or number, which costs nothing to repeat.
    pub fn is_simple(&self) -> bool {
        self.text.chars().all(is_in_word)
    }

    pub fn statements(&self) -> impl Iterator<Item = String> {
        self.text.split("; ").map(|statement| format!("{statement};"))
    }

    pub fn calls_a_method(&self) -> bool {
        self.text.contains('(')
    }
}

impl fmt::Display for Expression {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

/// Replaces the variables of a Java expression.
pub fn rename(text: &str, replacement: impl Fn(&str) -> Option<String>) -> String {
    let renamed = |(variable, piece): (Option<&str>, &str)| match variable.and_then(|it| Some((it, replacement(it)?))) {
        Some((old, new)) => new + &piece[old.len()..],
        None => piece.to_owned(),
    };
    pieces(text).map(renamed).collect()
}

/// Splits after each word. A word after a dot is a member, and any other may be a variable.
fn pieces(text: &str) -> impl Iterator<Item = (Option<&str>, &str)> {
    let mut after_dot = false;
    text.split_inclusive(|it| !is_in_word(it)).map(move |piece| {
        let word = piece.trim_end_matches(|it| !is_in_word(it));
        let is_member = std::mem::replace(&mut after_dot, piece.ends_with('.'));
        ((!is_member && !word.is_empty()).then_some(word), piece)
    })
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_member_is_no_variable() {
        let expression = Expression::new("Sizes.frame(config.function, count[0])");
        assert!(expression.uses("config") && expression.uses("count"));
        assert!(!expression.uses("frame") && !expression.uses("function"));
        assert_eq!(rename("f(n, a.n, n1)", |it| (it == "n").then(|| "size".into())), "f(size, a.n, n1)");
    }
}
