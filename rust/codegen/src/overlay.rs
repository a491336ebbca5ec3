//! Splits an overlay file into statements. `libraries/README.md` describes the language.

use anyhow::{Context, Result, ensure};

/// A word with an optional text in brackets: `out`, `in[count]`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attributes(Vec<(String, Option<String>)>);

impl Attributes {
    pub fn has(&self, word: &str) -> bool {
        self.0.iter().any(|(it, _)| it == word)
    }

    pub fn text(&self, word: &str) -> Option<&str> {
        self.0.iter().find(|(it, _)| it == word).and_then(|(_, text)| text.as_deref())
    }

    pub fn only(&self, known: &[&str]) -> Result<()> {
        let unknown = self.0.iter().find(|(word, _)| !known.contains(&word.as_str()));
        unknown.map_or(Ok(()), |(word, _)| anyhow::bail!("`{word}` is not one of {}", known.join(", ")))
    }

    /// Adds the words of `defaults` that are not there yet; one direction stands in for another.
    pub fn or(&self, defaults: &Self) -> Self {
        let directions = ["in", "out", "inout"];
        let is_there = |word: &str| {
            self.has(word) || directions.contains(&word) && directions.iter().any(|direction| self.has(direction))
        };
        Self(self.0.iter().chain(defaults.0.iter().filter(|(word, _)| !is_there(word))).cloned().collect())
    }

    /// Rewrites the text in every bracket.
    pub fn map_text(&self, rewrite: impl Fn(&str) -> String) -> Self {
        Self(self.0.iter().map(|(word, text)| (word.clone(), text.as_deref().map(&rewrite))).collect())
    }

    fn add(&mut self, token: &str) -> Result<()> {
        self.0.push(match token.split_once('[') {
            Some((word, rest)) => {
                (word.to_owned(), Some(rest.strip_suffix(']').context("text after a bracket")?.to_owned()))
            }
            None => (token.to_owned(), None),
        });
        Ok(())
    }
}

#[derive(Clone, Debug, Default)]
pub struct Statement {
    pub line: usize,
    /// The tokens without a colon, as they were written.
    pub words: Vec<String>,
    /// The same tokens, less the first, as attributes of the statement.
    pub options: Attributes,
    /// What `name:attribute,attribute` says of a parameter or field; a closing `?` is the attribute `nullable`.
    pub members: Vec<(String, Attributes)>,
}

impl Statement {
    pub fn word(&self, index: usize) -> Result<&str> {
        self.words.get(index).map(String::as_str).context("the statement is too short")
    }

    /// All that the statement says of one name, the earlier words first.
    pub fn member(&self, name: &str) -> Attributes {
        let named = self.members.iter().filter(|(it, _)| it == name);
        named.fold(Attributes::default(), |all, (_, more)| all.or(more))
    }
}

pub fn parse(text: &str) -> Result<Vec<Statement>> {
    let mut joined: Vec<(usize, String)> = Vec::new();
    for (index, line) in text.lines().enumerate() {
        match joined.last_mut() {
            _ if line.trim().is_empty() || line.trim_start().starts_with('#') => {}
            Some((_, previous)) if line.starts_with(' ') => *previous += &format!(" {}", line.trim()),
            _ => joined.push((index + 1, line.to_owned())),
        }
    }
    joined
        .iter()
        .map(|(line, text)| statement(*line, text).with_context(|| format!("overlay.txt line {line}")))
        .collect()
}

fn statement(line: usize, text: &str) -> Result<Statement> {
    let mut statement = Statement { line, ..Statement::default() };
    for token in split_outside_brackets(text, ' ')? {
        let Some((name, list)) = token.split_once(':').filter(|(name, _)| !name.contains('[')) else {
            if !statement.words.is_empty() {
                statement.options.add(token)?;
            }
            statement.words.push(token.to_owned());
            continue;
        };
        let mut attributes = Attributes::default();
        for attribute in split_outside_brackets(list.trim_end_matches('?'), ',')? {
            attributes.add(attribute)?;
        }
        if list.ends_with('?') {
            attributes.add("nullable")?;
        }
        statement.members.push((name.to_owned(), attributes));
    }
    Ok(statement)
}

fn split_outside_brackets(text: &str, separator: char) -> Result<Vec<&str>> {
    let mut depth = 0i32;
    let is_separator = |character| {
        depth += i32::from(character == '[') - i32::from(character == ']');
        character == separator && depth == 0
    };
    let parts = text.split(is_separator).filter(|part| !part.is_empty()).collect();
    ensure!(depth == 0, "the brackets do not match");
    Ok(parts)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    #[test]
    fn reads_members_options_and_continued_lines() {
        let statements =
            parse("# note\r\nf nodes:out[count[0]],of[graph]? stream:?\r\n  after[a(b, c ? d : e)]").unwrap();
        let [statement] = statements.as_slice() else { panic!("{statements:?}") };
        assert_eq!(statement.line, 2);
        assert_eq!(statement.member("nodes").text("out"), Some("count[0]"));
        assert_eq!(statement.member("nodes").text("of"), Some("graph"));
        assert!(statement.member("stream").has("nullable"));
        assert_eq!(statement.options.text("after"), Some("a(b, c ? d : e)"));
    }

    #[test]
    fn names_the_line_with_an_open_bracket() {
        assert_eq!(format!("{:#}", parse("f\ng x:in[n").unwrap_err()), "overlay.txt line 2: the brackets do not match");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn keeps_any_text_in_brackets(text in "[a-z :,?.()é]{0,30}") {
            let statements = parse(&format!("f x:in[{text}] doc[{text}]")).unwrap();
            let member = statements[0].member("x");
            prop_assert_eq!(member.text("in"), Some(text.as_str()));
            prop_assert_eq!(statements[0].options.text("doc"), Some(text.as_str()));
        }
    }
}
